#include "pce/adaptive/blend/blend.h"

#include "pce/adaptive/blend/contest.h"
#include "pce/adaptive/blend/outliers.h"
#include "pce/adaptive/blend/probes.h"
#include "pce/adaptive/blend/screen.h"
#include "pce/core/monitor.h"
#include "pce/runs/folds.h"

#include <math.h>
#include <string.h>

typedef struct {
    const pce_runs *runs;
    const pce_blend_settings *settings;
    pce_arena arena;
    size_t *first_twin;
    bool *aside, *tried, *suspect; /* [runs]; the last by distinct point */
    double *values;
    const double *probes;
    double done;
} job;

/* Fits the runs that are not `aside`; the first fit also screens them. Each takes most of what is
 * left of the progress, since most are the last. */
static pce_status fit_without(job *work, const bool *aside, pce_effort effort, pce_contest *contest,
                              pce_error *error) {
    const pce_blend_settings *given = work->settings;
    const bool first = work->done == 0;
    const pce_contest_settings settings = {{.probes = work->probes,
                                            .degree = given->degree,
                                            .effort = effort,
                                            .designed = given->designer != NULL,
                                            .learner = first ? given->designer : NULL},
                                           given->scale,
                                           first ? work->suspect : NULL};
    for (size_t m = 0; m < work->runs->count; m++) {
        work->values[m] = aside[m] ? NAN : work->runs->values[m];
        work->suspect[m] = false;
    }
    pce_runs runs = *work->runs;
    runs.values = work->values;
    const double start = work->done;
    work->done += BLEND_LAST_FIT_TIME * (1 - start);
    pce_contest_clear(contest);
    return pce_contest_hold(&runs, &settings, &PCE_PHASE(given->monitor, start, work->done),
                            contest, error);
}

/* Sets `tried` to the runs that are aside already, and those at points that seem wrong. */
static pce_status accuse(job *work, const pce_contest *fit, pce_error *error) {
    const size_t count = work->runs->count, distinct = fit->merged.runs.count;
    const bool open = fit->winner.surprises && distinct >= OUTLIER_LEAST_RUNS;
    size_t most = (size_t)(OUTLIER_MOST_SHARE * (double)distinct);
    for (size_t m = 0; m < count; m++) {
        most -= most > 0 && (work->aside[m] || work->suspect[m]);
        work->tried[m] = false;
    }
    const bool spoilt =
        open && fit->winner.left_out >
                    OUTLIER_LEAST_ERROR * pce_robust_spread(&fit->merged.runs, work->values);
    const pce_status status =
        spoilt ? pce_find_suspect_runs(distinct, fit->winner.surprises, most, work->suspect, error)
               : PCE_OK;
    for (size_t k = 0; open && k < distinct; k++) {
        work->tried[work->first_twin[fit->merged.origin[k]]] = work->suspect[k];
    }
    for (size_t m = count; m-- > 0;) {
        work->tried[m] =
            work->aside[m] || (work->tried[work->first_twin[m]] && !isnan(work->runs->values[m]));
    }
    return status;
}

static bool is_settled(const job *work) {
    return memcmp(work->tried, work->aside, work->runs->count * sizeof(bool)) == 0;
}

/* Suspects are heard by a quick fit without them. Large errors mask smaller ones, so a fit without
 * the former is examined again. */
static pce_status set_aside(job *work, pce_contest *fit, pce_error *error) {
    const size_t count = work->runs->count;
    pce_contest quick = {0};
    pce_status status = PCE_OK;
    for (size_t round = 0; status == PCE_OK && round < OUTLIER_ROUNDS; round++) {
        status = accuse(work, fit, error);
        if (status != PCE_OK || is_settled(work)) {
            break;
        }
        status = fit_without(work, work->tried, PCE_LOW_EFFORT, &quick, error);
        if (status == PCE_OK) {
            const pce_hearing hearing = {work->runs,
                                         &quick.axes,
                                         quick.winner.expansion,
                                         quick.merged.runs.count,
                                         quick.merged.origin,
                                         quick.winner.surprises};
            status = pce_hear_suspects(&hearing, work->tried, error);
        }
        if (status != PCE_OK || is_settled(work)) {
            break;
        }
        memcpy(work->aside, work->tried, count * sizeof(bool));
        status = fit_without(work, work->aside, PCE_FULL_EFFORT, fit, error);
    }
    pce_contest_clear(&quick);
    return status;
}

/* Means of repeated runs hide some of their scatter from the fit. */
static void count_noise(const job *work, const pce_contest *fit, pce_expansion_parts *parts) {
    if (work->settings->designer) {
        const double share = fmin(fit->winner.noise / parts->cv_error, 1);
        parts->cv_error *= sqrt(1 - (1 - BLEND_DESIGN_NOISE_SHARE) * share * share);
    } else if (fit->merged.scatter > 0 && !isnan(parts->cv_error)) {
        const double hidden = fit->merged.hidden_scatter;
        parts->cv_error = fmax(hypot(parts->cv_error, hidden), fit->merged.scatter);
        parts->remainder = hypot(parts->remainder, hidden / fit->winner.slope);
    }
}

static pce_status assemble(job *work, const pce_contest *fit, pce_expansion **expansion,
                           pce_error *error) {
    const size_t count = work->runs->count, *positions = work->settings->positions;
    size_t *outliers = PCE_NEW(&work->arena, size_t, count);
    if (!outliers) {
        return pce_out_of_memory(error);
    }
    pce_expansion_parts parts = *pce_expansion_parts_of(fit->winner.expansion);
    for (size_t m = 0; m < count; m++) {
        work->tried[positions ? positions[m] : m] = work->aside[m];
    }
    for (size_t m = 0; m < count; m++) {
        outliers[parts.outlier_count] = m;
        parts.outlier_count += work->tried[m];
    }
    parts.outliers = outliers;
    parts.outliers_dropped = true;
    parts.noise = fit->merged.scatter;
    for (size_t m = 0; m < count; m++) {
        work->values[m] = NAN;
    }
    for (size_t k = 0; k < fit->merged.runs.count; k++) {
        const size_t m = fit->merged.origin[k];
        const double z = pce_scale_to_polynomial(&parts.scale, fit->merged.runs.values[k]);
        work->values[positions ? positions[m] : m] =
            pce_scale_to_output(&parts.scale, z - fit->winner.residuals[k]);
    }
    parts.run_count = count;
    parts.left_out = work->values;
    count_noise(work, fit, &parts);
    return pce_expansion_assemble(&parts, expansion, error);
}

pce_status pce_blend(const pce_runs *runs, const pce_blend_settings *settings,
                     pce_expansion **expansion, pce_error *error) {
    job work = {runs, settings, .done = 0};
    work.first_twin = PCE_NEW(&work.arena, size_t, runs->count);
    work.aside = PCE_NEW(&work.arena, bool, runs->count);
    work.tried = PCE_NEW(&work.arena, bool, runs->count);
    work.suspect = PCE_NEW(&work.arena, bool, runs->count);
    work.values = PCE_NEW(&work.arena, double, runs->count);
    work.probes = pce_draw_probes(runs->inputs, &work.arena);
    if (work.arena.failed || !work.probes) {
        return pce_arena_fail(&work.arena, error);
    }
    pce_contest fit = {0};
    pce_status status = pce_find_twins(runs->count, pce_inputs_count(runs->inputs), runs->points,
                                       work.first_twin, error);
    if (status == PCE_OK) {
        status = fit_without(&work, work.aside, PCE_FULL_EFFORT, &fit, error);
    }
    if (status == PCE_OK) {
        status = set_aside(&work, &fit, error);
    }
    if (status == PCE_OK) {
        status = pce_progress(settings->monitor, 1, error);
    }
    if (status == PCE_OK) {
        status = assemble(&work, &fit, expansion, error);
    }
    pce_contest_clear(&fit);
    pce_arena_free(&work.arena);
    return status;
}
