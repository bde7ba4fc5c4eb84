#include "pce/surrogate/validation.h"

#include "pce/solvers/folds.h"

#include <math.h>
#include <string.h>

static double weight_of(const pce_runs *runs, size_t row) {
    return runs->row_weights ? runs->row_weights[row] : 1;
}

/* A copy of the runs that are inside one fold, or outside it. Check `arena->failed` afterwards. */
static pce_runs select_runs(const pce_runs *runs, const size_t *fold_of_row, size_t fold,
                            bool inside, pce_arena *arena) {
    const size_t input_count = pce_inputs_count(runs->inputs);
    double *points = PCE_NEW(arena, double, (runs->count * input_count));
    double *values = PCE_NEW(arena, double, runs->count);
    double *weights = PCE_NEW(arena, double, runs->count);
    size_t count = 0;
    for (size_t m = 0; m < runs->count && !arena->failed; m++) {
        if ((fold_of_row[m] == fold) == inside) {
            memcpy(points + count * input_count, runs->points + m * input_count,
                   input_count * sizeof(double));
            values[count] = runs->values[m];
            weights[count++] = weight_of(runs, m);
        }
    }
    return (pce_runs){runs->inputs, count, points, values, runs->row_weights ? weights : NULL};
}

static pce_status predict_fold(pce_fitter *fitter, const pce_runs *runs,
                               const pce_fit_settings *settings, const size_t *fold_of_row,
                               size_t fold, double *predictions, pce_error *error) {
    pce_arena arena = {0};
    const pce_runs training = select_runs(runs, fold_of_row, fold, false, &arena);
    const pce_runs held_out = select_runs(runs, fold_of_row, fold, true, &arena);
    double *values = PCE_NEW(&arena, double, held_out.count);
    if (arena.failed) {
        return pce_arena_fail(&arena, error);
    }
    pce_fit_settings scaled = *settings;
    if (scaled.epsilon > 0) {
        scaled.epsilon *= sqrt((double)training.count / (double)runs->count);
    }
    pce_expansion *expansion = NULL;
    pce_fit_info info = {0};
    pce_status status = fitter(&training, &scaled, &expansion, &info, error);
    if (status == PCE_OK) {
        status = pce_expansion_evaluate(expansion, held_out.count, held_out.points, values, error);
    }
    for (size_t m = 0, k = 0; status == PCE_OK && m < runs->count; m++) {
        if (fold_of_row[m] == fold) {
            predictions[m] = values[k++];
        }
    }
    pce_expansion_free(expansion);
    pce_arena_free(&arena);
    return status == PCE_INVALID ? PCE_OK : status;
}

pce_status pce_predict_held_out(pce_fitter *fitter, const pce_runs *runs,
                                const pce_fit_settings *settings, size_t folds, size_t tested,
                                double *predictions, pce_error *error) {
    pce_arena arena = {0};
    size_t *first_twin = PCE_NEW(&arena, size_t, runs->count);
    size_t *fold_of_row = PCE_NEW(&arena, size_t, runs->count);
    if (arena.failed) {
        return pce_arena_fail(&arena, error);
    }
    for (size_t m = 0; m < runs->count; m++) {
        predictions[m] = NAN;
    }
    pce_status status = pce_find_twins(runs->count, pce_inputs_count(runs->inputs), runs->points,
                                       first_twin, error);
    folds = status == PCE_OK ? pce_deal_folds(runs->count, first_twin, folds, fold_of_row) : 0;
    tested = folds > 1 ? pce_min_size(tested, folds) : 0;
#pragma omp parallel for schedule(dynamic) if (tested > 1)
    for (size_t fold = 0; fold < tested; fold++) {
        pce_error cause;
        if (predict_fold(fitter, runs, settings, fold_of_row, fold, predictions, &cause) !=
            PCE_OK) {
#pragma omp critical(pce_held_out_failure)
            status = pce_fail(error, cause.status, "%s", cause.message);
        }
    }
    pce_arena_free(&arena);
    return status;
}

double pce_weighted_rms_error(const pce_runs *runs, const double *predictions) {
    double misfit = 0, weight = 0;
    for (size_t m = 0; m < runs->count; m++) {
        if (!isnan(predictions[m])) {
            misfit = hypot(misfit, weight_of(runs, m) * (runs->values[m] - predictions[m]));
            weight = hypot(weight, weight_of(runs, m));
        }
    }
    return misfit / weight;
}

pce_status pce_merge_twins(const pce_runs *runs, pce_arena *arena, pce_runs *merged,
                           pce_error *error) {
    /* Runs that agree in point and value are twins in a table that holds both. */
    const size_t input_count = pce_inputs_count(runs->inputs), width = input_count + 1;
    double *points = PCE_NEW(arena, double, (runs->count * width));
    double *values = PCE_NEW(arena, double, runs->count);
    double *weights = PCE_NEW(arena, double, runs->count);
    size_t *first_copy = PCE_NEW(arena, size_t, runs->count);
    size_t *place = PCE_NEW(arena, size_t, runs->count);
    if (arena->failed) {
        return pce_out_of_memory(error);
    }
    for (size_t m = 0; m < runs->count; m++) {
        memcpy(points + m * width, runs->points + m * input_count, input_count * sizeof(double));
        points[m * width + input_count] = runs->values[m];
    }
    if (pce_find_twins(runs->count, width, points, first_copy, error) != PCE_OK ||
        pce_find_twins(runs->count, input_count, runs->points, place, error) != PCE_OK) {
        return PCE_NO_MEMORY;
    }
    *merged = (pce_runs){runs->inputs, 0, points, values, runs->row_weights ? weights : NULL};
    for (size_t m = 0; m < runs->count; m++) {
        const bool first = place[m] == m;
        const size_t k = place[m] = first ? merged->count++ : place[place[m]];
        if (first_copy[m] == m) {
            memcpy(points + k * input_count, runs->points + m * input_count,
                   input_count * sizeof(double));
            weights[k] = hypot(weights[k], weight_of(runs, m));
            const double share = weights[k] > 0 ? pow(weight_of(runs, m) / weights[k], 2) : 1;
            values[k] += share * (runs->values[m] - values[k]);
            merged->row_weights = first ? merged->row_weights : weights;
        }
    }
    return PCE_OK;
}
