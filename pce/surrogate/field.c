/* The modes are outputs themselves: those of a skeleton, which grows by the outputs that would lose
 * most without their own fit. Principal components would need fewer, but they spread the errors of
 * the hardest outputs over all the rest. */
#include "pce/surrogate/field.h"

#include "pce/core/monitor.h"
#include "pce/expansion/expansion.h"
#include "pce/surrogate/difficulty.h"
#include "pce/surrogate/each.h"
#include "pce/surrogate/settings.h"
#include "pce/surrogate/skeleton.h"

#include <math.h>

enum { BATCH = 4 }; /* members fitted side by side */

/* Estimates of an error are not good enough to tell a smaller loss than this. */
static const double TOLERATED_LOSS = 2;

typedef struct {
    const pce_run_table *table;
    pce_skeleton skeleton, plan;
    pce_expansion **expansions; /* a constant, and then the members' */
    pce_fit_info *infos;
} field_fit;

/* Adds up to a batch of members to `plan`, on the guess of their errors. */
static void plan_batch(pce_skeleton *plan) {
    for (size_t added = 0; added < BATCH && plan->count < plan->capacity; added++) {
        size_t neediest = 0;
        double most = 0;
        for (size_t k = 0; k < plan->modes->output_count; k++) {
            const double loss = pce_skeleton_loss(plan, k);
            neediest = loss > most ? k : neediest;
            most = fmax(most, loss);
        }
        if (most > TOLERATED_LOSS) {
            pce_skeleton_add(plan, neediest, pce_skeleton_own_error(plan, neediest));
        }
    }
}

static pce_status grow_skeleton(field_fit *fit, const pce_fit_settings *settings,
                                pce_error *error) {
    const pce_modes *modes = fit->skeleton.modes;
    pce_status status = pce_constant_expansion(fit->table->inputs, 1, 0, fit->expansions, error);
    /* How many batches will be needed is not known, so each is taken for a fifth of the rest. */
    double done = 0;
    for (size_t count = 1; status == PCE_OK && count > 0;) {
        const size_t first = fit->skeleton.count;
        pce_skeleton_copy(&fit->skeleton, &fit->plan);
        plan_batch(&fit->plan);
        count = fit->plan.count - first;
        size_t outputs[BATCH];
        for (size_t s = 0; s < count; s++) {
            outputs[s] = modes->outputs[fit->plan.members[first + s]];
        }
        pce_fit_settings linear = *settings;
        linear.scale = PCE_SCALE_LINEAR;
        linear.monitor = PCE_PHASE(&settings->monitor, done, done + (1 - done) / 5);
        done += (1 - done) / 5;
        status = pce_fit_each(fit->table, count, outputs, &linear, fit->expansions + 1 + first,
                              fit->infos + first, error);
        for (size_t s = first; status == PCE_OK && s < first + count; s++) {
            const size_t member = fit->plan.members[s];
            const double estimate = pce_expansion_cv_error(fit->expansions[1 + s]);
            pce_skeleton_add(&fit->skeleton, member, estimate / modes->spreads[member]);
        }
    }
    return status;
}

/* Marks the outputs that stay in the field. A member that no other is nearest to is better off
 * alone, where it may learn a scale; so is any output that a full skeleton cannot serve. */
static size_t choose_sharers(const pce_skeleton *skeleton, bool *shares) {
    size_t count = 0;
    for (size_t k = 0; k < skeleton->modes->output_count; k++) {
        const size_t nearest = skeleton->members[skeleton->nearest[k]];
        if (k != nearest && pce_skeleton_loss(skeleton, k) <= TOLERATED_LOSS) {
            count += shares[nearest] ? 1 : 2;
            shares[k] = shares[nearest] = true;
        }
    }
    return count;
}

/* loadings [1 + members] in the outputs' own units. Returns the part of the error that the members'
 * draws do not show. */
static double take_loadings(const field_fit *fit, size_t output, double *loadings) {
    const pce_skeleton *skeleton = &fit->skeleton;
    const pce_modes *modes = skeleton->modes;
    double unshown = pow(pce_skeleton_error(skeleton, output), 2);
    loadings[0] = modes->centres[output];
    for (size_t s = 0; s < skeleton->count; s++) {
        const size_t member = skeleton->members[s];
        const double loading = pce_skeleton_loadings(skeleton, output)[s];
        const double remainder =
            pce_expansion_parts_of(fit->expansions[1 + s])->remainder / modes->spreads[member];
        loadings[1 + s] = loading * (modes->spreads[output] / modes->spreads[member]);
        loadings[0] -= loadings[1 + s] * modes->centres[member];
        unshown += loading * loading * (pow(remainder, 2) - pow(skeleton->errors[s], 2));
    }
    return modes->spreads[output] * sqrt(fmax(unshown, 0));
}

/* It takes over the expansions. */
static pce_status add_field(const field_fit *fit, pce_arena *arena, pce_surrogate *surrogate,
                            pce_placement *placements, pce_error *error) {
    const pce_skeleton *skeleton = &fit->skeleton;
    const pce_modes *modes = skeleton->modes;
    const size_t width = 1 + skeleton->count;
    bool *shares = PCE_NEW(arena, bool, modes->output_count);
    const size_t count = shares && skeleton->count > 0 ? choose_sharers(skeleton, shares) : 0;
    double *loadings = PCE_NEW(arena, double, (count * width));
    double *remainders = PCE_NEW(arena, double, count);
    if (arena->failed || count == 0) {
        pce_free_expansions(width, fit->expansions);
        return arena->failed ? pce_out_of_memory(error) : PCE_OK;
    }
    for (size_t k = 0, place = 0; place < count; place += shares[k++]) {
        if (shares[k]) {
            remainders[place] = take_loadings(fit, k, loadings + place * width);
            placements[modes->outputs[k]] =
                (pce_placement){true,
                                surrogate->group_count,
                                place,
                                modes->spreads[k] * pce_skeleton_error(skeleton, k),
                                fit->infos[skeleton->nearest[k]],
                                1 + skeleton->nearest[k]};
        }
    }
    const pce_mixture mixture = {width, count, fit->expansions, loadings, remainders};
    return pce_surrogate_add_group(surrogate, &mixture, error);
}

/* Those who name a sparse solver want its own terms, and a given epsilon is for one output. */
static bool may_share(const pce_run_table *table, const pce_fit_settings *settings) {
    return !settings->separate && settings->scale != PCE_SCALE_LOG &&
           settings->epsilon == PCE_CROSS_VALIDATE && table->count > PCE_FEW_OUTPUTS &&
           (pce_may_be_adaptive(settings) || settings->solver == pce_solver_find("ls"));
}

pce_status pce_fit_fields(const pce_run_table *table, const pce_fit_settings *settings,
                          pce_surrogate *surrogate, pce_placement *placements, pce_error *error) {
    pce_arena arena = {0};
    pce_modes modes = {0};
    pce_status status =
        may_share(table, settings) ? pce_find_modes(table, &arena, &modes, error) : PCE_OK;
    if (status != PCE_OK || modes.output_count == 0) {
        pce_arena_free(&arena);
        return status;
    }
    double *difficulties = PCE_NEW(&arena, double, modes.output_count);
    const size_t runs = pce_run_table_distinct(table);
    field_fit fit = {table, pce_skeleton_create(&modes, difficulties, runs, &arena),
                     .plan = pce_skeleton_create(&modes, difficulties, runs, &arena)};
    fit.expansions = PCE_NEW(&arena, pce_expansion *, 1 + fit.skeleton.capacity);
    fit.infos = PCE_NEW(&arena, pce_fit_info, fit.skeleton.capacity);
    if (arena.failed) {
        return pce_arena_fail(&arena, error);
    }
    status = pce_find_difficulties(table, &modes, difficulties, error);
    if (status == PCE_OK) {
        status = grow_skeleton(&fit, settings, error);
    }
    if (status == PCE_OK) {
        status = add_field(&fit, &arena, surrogate, placements, error);
    } else {
        pce_free_expansions(1 + fit.skeleton.capacity, fit.expansions);
    }
    pce_arena_free(&arena);
    return status;
}
