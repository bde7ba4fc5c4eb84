#include "pce/adaptive/track.h"

#include "pce/adaptive/stage.h"
#include "pce/adaptive/tuning.h"
#include "pce/core/monitor.h"

#include <math.h>

static pce_status run_stages(pce_belief **belief, const pce_runs *runs, const pce_goal *goal,
                             const pce_monitor *monitor, pce_error *error) {
    for (size_t i = 0; i < pce_inputs_count(runs->inputs); i++) {
        (*belief)->prior.levels[i] = pce_system_visible_degrees(runs, i);
    }
    pce_arena arena = {0};
    double *scratch = PCE_NEW(&arena, double, 2 * runs->count);
    if (!scratch) {
        return pce_out_of_memory(error);
    }
    (*belief)->prior.most_factors = pce_max_size(pce_system_visible_factors(runs, scratch), 1);
    pce_arena_free(&arena);
    pce_status status = PCE_OK;
    double done = 0;
    for (bool owed = goal->final; status == PCE_OK && (owed || (*belief)->learned < runs->count);) {
        const pce_stage stage = pce_next_stage((*belief)->learned, goal);
        const double end = (double)stage.runs / (double)runs->count;
        pce_runs known = *runs;
        known.count = stage.runs;
        status = pce_run_stage(belief, &known, &stage, &PCE_PHASE(monitor, done, end), error);
        owed = owed && !stage.final;
        done = end;
    }
    return status;
}

/* The posterior's own variance, scaled by how the runs that are left out bear it out. */
static double error_variance(const pce_belief *belief) {
    double surprise = 0;
    for (size_t m = 0; m < belief->learned; m++) {
        surprise += pow(belief->left_out[m].residual / belief->left_out[m].deviation, 2);
    }
    return (belief->variance + belief->noise) *
           (belief->exact ? 1 : surprise / (double)belief->learned);
}

/* The likelihood has many maxima, and a belief that began on a small batch can be caught at a poor
 * one. So a new belief learns all the runs at once, and takes over if its error is clearly smaller.
 */
static pce_status start_afresh(pce_belief **belief, const pce_runs *runs, const pce_goal *goal,
                               const pce_monitor *monitor, pce_error *error) {
    pce_belief *other = pce_belief_create((*belief)->prior.scope, (*belief)->least_noise);
    const pce_status status =
        other ? run_stages(&other, runs, goal, monitor, error) : pce_out_of_memory(error);
    if (status == PCE_OK && error_variance(other) < CLEARLY_BETTER * error_variance(*belief)) {
        pce_belief *loser = *belief;
        *belief = other;
        other = loser;
    }
    pce_belief_free(other);
    return status;
}

pce_status pce_advance(pce_belief **belief, const pce_runs *runs, const pce_goal *goal,
                       const pce_monitor *monitor, pce_error *error) {
    const bool twice = goal->final && goal->effort == PCE_FULL_EFFORT && (*belief)->learned > 0 &&
                       pce_scope_has((*belief)->prior.scope, PCE_SECOND_START);
    const double share = twice ? 0.5 : 1;
    const pce_status status = run_stages(belief, runs, goal, &PCE_PHASE(monitor, 0, share), error);
    return status == PCE_OK && twice && !(*belief)->exact
               ? start_afresh(belief, runs, goal, &PCE_PHASE(monitor, share, 1), error)
               : status;
}
