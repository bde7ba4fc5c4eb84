#include "pce/runs/merge.h"

#include "pce/runs/copies.h"
#include "pce/runs/folds.h"

#include <math.h>
#include <string.h>

/* The rows that say something, and that no earlier one repeats in both point and value. */
static pce_status find_informative(const pce_runs *runs, pce_arena *arena, size_t *rows,
                                   size_t *count, size_t *places, pce_error *error) {
    const size_t dimension = pce_inputs_count(runs->inputs), width = dimension + 1;
    double *table = PCE_NEW(arena, double, (runs->count * width));
    size_t *first_copy = PCE_NEW(arena, size_t, runs->count);
    if (arena->failed) {
        return pce_out_of_memory(error);
    }
    size_t usable = 0;
    for (size_t m = 0; m < runs->count; m++) {
        places[m] = SIZE_MAX;
        if (!isnan(runs->values[m]) && pce_run_weight(runs, m) != 0) {
            memcpy(table + usable * width, runs->points + m * dimension,
                   dimension * sizeof(double));
            table[usable * width + dimension] = runs->values[m];
            rows[usable++] = m;
        }
    }
    const pce_status status = pce_find_twins(usable, width, table, first_copy, error);
    *count = 0;
    for (size_t k = 0; status == PCE_OK && k < usable; k++) {
        const bool first = first_copy[k] == k;
        places[rows[k]] = first_copy[k] = first ? *count : first_copy[first_copy[k]];
        if (first) {
            rows[(*count)++] = rows[k];
        }
    }
    return status;
}

static void average_gradient(size_t dimension, double share, const double *gradient, double *mean) {
    for (size_t i = 0; i < dimension; i++) {
        if (share == 1 || isnan(mean[i])) {
            mean[i] = gradient[i];
        } else if (!isnan(gradient[i])) {
            mean[i] += share * (gradient[i] - mean[i]);
        }
    }
}

pce_status pce_merge_runs(const pce_runs *given, pce_arena *arena, pce_merged_runs *merged,
                          pce_error *error) {
    size_t *original = PCE_NEW(arena, size_t, given->count);
    const pce_runs restored = pce_restore_copies(given, arena, original), *runs = &restored;
    const size_t dimension = pce_inputs_count(runs->inputs);
    size_t *rows = PCE_NEW(arena, size_t, runs->count);
    size_t *places = PCE_NEW(arena, size_t, runs->count), count = 0;
    if (arena->failed || find_informative(runs, arena, rows, &count, places, error) != PCE_OK) {
        return pce_out_of_memory(error);
    }
    const pce_runs used = pce_select_runs(runs, count, rows, arena);
    size_t *place = PCE_NEW(arena, size_t, count);
    double *copies = PCE_NEW(arena, double, count);
    double *values = PCE_NEW(arena, double, count);
    double *weights = PCE_NEW(arena, double, count);
    double *gradients = used.gradients ? PCE_NEW(arena, double, (count * dimension)) : NULL;
    if (arena->failed || pce_find_twins(count, dimension, used.points, place, error) != PCE_OK) {
        return pce_out_of_memory(error);
    }
    size_t distinct = 0;
    double scatter = 0;
    for (size_t m = 0; m < count; m++) {
        const bool first = place[m] == m;
        const size_t k = place[m] = first ? distinct++ : place[place[m]];
        const double gap = used.values[m] - values[k];
        rows[k] = first ? rows[m] : rows[k];
        weights[k] = hypot(weights[k], pce_run_weight(&used, m));
        const double share = pow(pce_run_weight(&used, m) / weights[k], 2);
        values[k] += share * gap;
        scatter = hypot(scatter, gap * sqrt(1 - share));
        copies[k]++;
        if (gradients) {
            average_gradient(dimension, share, used.gradients + m * dimension,
                             gradients + k * dimension);
        }
    }
    for (size_t m = 0; m < runs->count; m++) {
        places[m] = places[m] == SIZE_MAX ? SIZE_MAX : place[places[m]];
    }
    for (size_t m = 0; m < runs->count; m++) {
        places[m] = places[original[m]];
    }
    double hidden_share = 0;
    for (size_t k = 0; k < distinct; k++) {
        hidden_share += (1 - 1 / copies[k]) / (double)distinct;
    }
    scatter /= sqrt((double)pce_max_size(count - distinct, 1));
    *merged = (pce_merged_runs){pce_select_runs(runs, distinct, rows, arena), rows, places, scatter,
                                scatter * sqrt(hidden_share)};
    merged->runs.values = values;
    merged->runs.row_weights = runs->row_weights || distinct < count ? weights : NULL;
    merged->runs.gradients = gradients;
    return arena->failed ? pce_out_of_memory(error) : PCE_OK;
}
