#include "pce/adaptive/distinct.h"

#include "pce/adaptive/terms.h"
#include "pce/core/vectors.h"
#include "pce/solvers/folds.h"

#include <gsl/gsl_cblas.h>
#include <math.h>
#include <string.h>

/* Runs at one point become their mean. Its weight grows with those that differ from the first, so
 * that listing a run twice adds nothing. `place` arrives as each run's first twin. */
static void merge(const pce_runs *runs, size_t *place, double *copies, double *sources,
                  pce_distinct_runs *merged) {
    const size_t dimension = pce_inputs_count(runs->inputs);
    double repeats = 0;
    for (size_t m = 0; m < runs->count; m++) {
        const double weight = runs->row_weights ? fabs(runs->row_weights[m]) : 1;
        const size_t twin = place[m];
        place[m] = PCE_ABSENT;
        if (isnan(runs->values[m]) || weight == 0) {
            continue;
        }
        if (place[twin] == PCE_ABSENT) {
            place[twin] = merged->count++;
            memcpy(merged->points + place[twin] * dimension, runs->points + m * dimension,
                   dimension * sizeof(double));
        }
        const size_t k = place[twin];
        const double gap = runs->values[m] - merged->values[k];
        if (copies[k] > 0) {
            merged->scatter = hypot(merged->scatter, gap * sqrt(copies[k] / (copies[k] + 1)));
            repeats += gap != 0;
        }
        sources[k] += copies[k] == 0 || gap != 0;
        merged->values[k] += gap / ++copies[k];
        merged->weights[k] = fmax(merged->weights[k], weight);
    }
    merged->scatter /= sqrt(fmax(repeats, 1));
    const double usual = pce_norm(merged->count, merged->weights) / sqrt((double)merged->count);
    for (size_t k = 0; k < merged->count; k++) {
        merged->weights[k] = merged->weights[k] / usual * sqrt(sources[k]);
    }
}

pce_status pce_find_distinct(const pce_runs *runs, pce_distinct_runs *merged, pce_error *error) {
    const size_t dimension = pce_inputs_count(runs->inputs);
    pce_arena *arena = &merged->arena;
    merged->points = PCE_NEW(arena, double, (runs->count * dimension));
    merged->values = PCE_NEW(arena, double, runs->count);
    merged->weights = PCE_NEW(arena, double, runs->count);
    size_t *place = PCE_NEW(arena, size_t, runs->count);
    double *copies = PCE_NEW(arena, double, runs->count);
    double *sources = PCE_NEW(arena, double, runs->count);
    if (arena->failed) {
        return pce_out_of_memory(error);
    }
    const pce_status status = pce_find_twins(runs->count, dimension, runs->points, place, error);
    if (status == PCE_OK) {
        merge(runs, place, copies, sources, merged);
    }
    return status;
}

void pce_reverse_runs(pce_distinct_runs *runs, size_t dimension) {
    for (size_t m = 0, n = runs->count - 1; m < n; m++, n--) {
        cblas_dswap((int)dimension, runs->points + m * dimension, 1, runs->points + n * dimension,
                    1);
        cblas_dswap(1, runs->values + m, 1, runs->values + n, 1);
        cblas_dswap(1, runs->weights + m, 1, runs->weights + n, 1);
    }
}
