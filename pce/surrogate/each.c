#include "pce/surrogate/each.h"

#include "pce/core/monitor.h"
#include "pce/runs/runs.h"

#include <math.h>

/* The progress of several fits at once. Only inside the critical section is any of it touched. */
typedef struct {
    const pce_monitor *monitor;
    size_t count;
    double done;
    size_t failed; /* the first fit that did, or `count` */
    bool cancelled;
} team;

typedef struct {
    team *all;
    size_t place;
    double done;
} member;

/* A fit after one that has failed is of no use, but an earlier one may have the error to report. */
static bool proceed(void *context, double done) {
    member *one = context;
    team *all = one->all;
    bool go_on = false;
#pragma omp critical(pce_fit_team)
    {
        all->done += (done - one->done) / (double)all->count;
        one->done = done;
        all->cancelled = all->cancelled || pce_progress(all->monitor, all->done, NULL) != PCE_OK;
        go_on = !all->cancelled && one->place < all->failed;
    }
    return go_on;
}

static pce_status fit_output(const pce_run_table *table, size_t output,
                             const pce_fit_settings *settings, pce_expansion **expansion,
                             pce_fit_info *info, pce_error *error) {
    pce_arena arena = {0};
    size_t *rows = PCE_NEW(&arena, size_t, table->count);
    size_t *outliers = PCE_NEW(&arena, size_t, table->count);
    double *left_out = PCE_NEW(&arena, double, table->count);
    const pce_runs runs =
        arena.failed ? (pce_runs){0} : pce_output_runs(table, output, rows, &arena);
    if (arena.failed) {
        return pce_arena_fail(&arena, error);
    }
    pce_expansion *fitted = NULL;
    pce_status status = runs.count == 0 ? pce_fail(error, PCE_INVALID, "every run has failed")
                                        : pce_fit(&runs, settings, &fitted, info, error);
    if (status == PCE_OK) {
        pce_expansion_parts parts = *pce_expansion_parts_of(fitted);
        for (size_t k = 0; k < parts.outlier_count; k++) {
            outliers[k] = rows[parts.outliers[k]];
        }
        for (size_t m = 0, k = 0; m < table->count; m++) {
            left_out[m] = k < parts.run_count && rows[k] == m ? parts.left_out[k++] : NAN;
        }
        parts.outliers = outliers;
        parts.run_count = table->count;
        parts.left_out = left_out;
        status = pce_expansion_assemble(&parts, expansion, error);
    }
    pce_expansion_free(fitted);
    pce_arena_free(&arena);
    return status;
}

pce_status pce_fit_each(const pce_run_table *table, size_t count, const size_t *outputs,
                        const pce_fit_settings *settings, pce_expansion **expansions,
                        pce_fit_info *infos, pce_error *error) {
    team all = {&settings->monitor, count, .failed = count};
    pce_status status = PCE_OK;
#pragma omp parallel for schedule(dynamic) if (count > 1)
    for (size_t k = 0; k < count; k++) {
        member one = {&all, k, 0};
        pce_fit_settings watched = *settings;
        watched.monitor = (pce_monitor){proceed, &one};
        pce_error cause = {0};
        if (pce_progress(&watched.monitor, 0, &cause) == PCE_OK &&
            fit_output(table, outputs[k], &watched, &expansions[k], &infos[k], &cause) == PCE_OK) {
            proceed(&one, 1);
            continue;
        }
#pragma omp critical(pce_fit_team)
        if (k < all.failed) {
            all.failed = k;
            status = pce_fail(error, cause.status, "%s", cause.message);
            if (table->names && cause.status != PCE_CANCELLED) {
                pce_error_prefix(error, "fitting '%s'", table->names[outputs[k]]);
            }
        }
    }
    return status;
}
