#include "pce/adaptive/blend/mixture.h"

#include "pce/adaptive/blend/probes.h"
#include "pce/adaptive/blend/scales.h"
#include "pce/core/vectors.h"
#include "pce/expansion/scale.h"

#include <gsl/gsl_statistics_double.h>
#include <math.h>

static const pce_output_scale LINEAR = {0};

pce_mixture pce_mixture_create(const pce_blend_problem *problem, const pce_output_scale *scale) {
    pce_mixture mixture = {problem, .scale = *scale, .scaled = *problem->runs, .rank = INFINITY};
    if (scale->unit != 0) {
        mixture.scaled = pce_runs_on_scale(problem->runs, scale, &mixture.arena);
    }
    return mixture;
}

void pce_mixture_clear(pce_mixture *mixture) {
    for (size_t k = 0; k < PCE_MEMBERS; k++) {
        pce_member_clear(&mixture->members[k]);
    }
    pce_arena_free(&mixture->arena);
}

/* An exact fit knows its own error. Where the inputs' law is the runs themselves, so is the
 * left-out error the one that counts. */
static pce_judgement judge(const pce_mixture *mixture, size_t which,
                           const pce_output_scale *scale) {
    const pce_member *member = &mixture->members[which];
    pce_judgement judged = pce_assess(&mixture->scaled, &member->account, scale);
    if (member->exact) {
        const pce_expansion_parts *parts = pce_expansion_parts_of(member->expansion);
        const double hidden =
            parts->cv_error > 0 ? fmin(parts->undetermined / parts->cv_error, 1) : 0;
        judged.error = judged.left_out =
            EXACT_CAUTION * judged.slope * parts->cv_error * sqrt(1 - hidden * hidden);
    } else if (pce_inputs_rows(mixture->scaled.inputs, NULL) > 0) {
        judged.error = judged.left_out;
    }
    return judged;
}

bool pce_mixture_is_open(const pce_mixture *mixture) {
    const double spread = gsl_stats_absdev(mixture->scaled.values, 1, mixture->scaled.count);
    return judge(mixture, PCE_POLYNOMIAL, &LINEAR).error > BLEND_KERNEL_REACH * spread;
}

static bool has_kernel(const pce_mixture *mixture) {
    return mixture->members[PCE_KERNEL].account.run_count > 0 && pce_mixture_is_open(mixture);
}

/* Of the better member, on the scale. */
static double scaled_error(const pce_mixture *mixture) {
    return fmin(judge(mixture, PCE_POLYNOMIAL, &LINEAR).error,
                has_kernel(mixture) ? judge(mixture, PCE_KERNEL, &LINEAR).error : INFINITY);
}

static double undetermined(const pce_mixture *mixture) {
    return mixture->judged[PCE_POLYNOMIAL].slope *
           pce_expansion_parts_of(mixture->members[PCE_POLYNOMIAL].expansion)->undetermined;
}

/* Given runs may lie otherwise than the inputs say, and then so will the next, so fits are compared
 * partly at the runs. Far runs make the left-out error far too large. */
static double rank_of(const pce_mixture *mixture, size_t which) {
    const pce_judgement *judged = &mixture->judged[which];
    const double ratio = fmin(judged->left_out / judged->error, BLEND_MOST_AT_RUNS);
    return judged->error * (mixture->problem->designed ? 1 : pow(ratio, BLEND_RANK_AT_RUNS));
}

/* The deviation of the mixture's error, given those of its members. */
static double combine(const pce_mixture *mixture, double polynomial, double kernel) {
    const double weight = mixture->weight;
    if (weight == 0 || weight == 1) {
        return weight == 0 ? polynomial : kernel;
    }
    const double correlation =
        pce_correlation(&mixture->scaled, &mixture->members[PCE_POLYNOMIAL].account,
                        &mixture->members[PCE_KERNEL].account, &mixture->scale);
    return hypot((1 - weight) * polynomial * correlation + weight * kernel,
                 (1 - weight) * polynomial * sqrt(1 - correlation * correlation));
}

/* A member with next to no weight is left out. */
static void share_out(pce_mixture *mixture) {
    const double polynomial = rank_of(mixture, PCE_POLYNOMIAL), hidden = undetermined(mixture);
    const double kernel = has_kernel(mixture) ? rank_of(mixture, PCE_KERNEL) : INFINITY;
    const double weight = 1 / (1 + pow(kernel / hypot(polynomial, hidden), BLEND_SHARPNESS));
    mixture->weight = !(weight > BLEND_LEAST_WEIGHT)    ? 0
                      : weight > 1 - BLEND_LEAST_WEIGHT ? 1
                                                        : weight;
    mixture->rank = hypot(combine(mixture, polynomial, kernel), hidden);
}

/* Where a kernel comes close, the function is no true friend of the polynomial prior, which then
 * flatters itself more. */
void pce_mixture_weigh(pce_mixture *mixture) {
    pce_scale_limit(&mixture->scale, &mixture->scaled, scaled_error(mixture));
    for (size_t k = 0; k < (has_kernel(mixture) ? PCE_MEMBERS : PCE_KERNEL); k++) {
        mixture->judged[k] = judge(mixture, k, &mixture->scale);
    }
    pce_judgement *polynomial = &mixture->judged[PCE_POLYNOMIAL];
    if (has_kernel(mixture) && !mixture->problem->designed &&
        mixture->judged[PCE_KERNEL].error < BLEND_CLOSE * polynomial->error) {
        mixture->members[PCE_POLYNOMIAL].account.record.caution *= POLYNOMIAL_CLOSE_CAUTION;
        *polynomial = judge(mixture, PCE_POLYNOMIAL, &mixture->scale);
    }
    share_out(mixture);
}

pce_status pce_mixture_project(pce_mixture *mixture, pce_error *error) {
    pce_member *kernel = &mixture->members[PCE_KERNEL];
    if (mixture->weight == 0 || kernel->expansion) {
        return PCE_OK;
    }
    const double at_runs =
        pce_left_out_error(&kernel->kriging.runs, kernel->account.residuals, &LINEAR);
    const double tolerance = BLEND_PROJECTION_SHARE * fmin(scaled_error(mixture), at_runs);
    const size_t draws =
        pce_expansion_parts_of(mixture->members[PCE_POLYNOMIAL].expansion)->draw_count;
    double shortfall = 0;
    const pce_status status =
        pce_project_kernel(mixture->problem, &mixture->scale, tolerance / mixture->weight, draws,
                           kernel, &shortfall, error);
    pce_judgement *judged = &mixture->judged[PCE_KERNEL];
    judged->error = hypot(judged->error, shortfall);
    judged->left_out = hypot(judged->left_out, shortfall);
    share_out(mixture);
    return status;
}

/* The expansions that make up the sum, with the factors on their coefficients and their draws. */
typedef struct {
    size_t count;
    pce_expansion *expansions[PCE_MEMBERS + 1];
    double shares[PCE_MEMBERS], spreads[PCE_MEMBERS];
    double remainder;
} recipe;

/* The draws are those of a member picked at random by the weights. */
static recipe list_members(const pce_mixture *mixture, pce_mixed *mixed) {
    recipe made = {0};
    for (size_t k = 0; k < PCE_MEMBERS; k++) {
        const pce_member *member = &mixture->members[k];
        const pce_judgement *judged = &mixture->judged[k];
        const double share = k == PCE_KERNEL ? mixture->weight : 1 - mixture->weight;
        if (share > 0) {
            const double spread = sqrt(share) * judged->widening;
            made.expansions[made.count] = member->expansion;
            made.shares[made.count] = share;
            made.spreads[made.count++] = spread * member->account.record.caution;
            made.remainder = hypot(made.remainder,
                                   spread * pce_expansion_parts_of(member->expansion)->remainder);
            mixed->left_out += share * judged->left_out;
            mixed->slope += share * judged->slope;
            mixed->noise += share * judged->widening * judged->slope * member->account.noise;
        }
    }
    return made;
}

/* sum [members][terms]. Each draw also holds the members' disagreement, with alternating signs. */
static void add_modes(const recipe *made, const pce_bundle *joined, double *sum) {
    const size_t size = pce_basis_size(joined->basis);
    for (size_t k = 0; k < made->count; k++) {
        const double *own = joined->coefficients + k * size;
        const double disagreement =
            BLEND_DISAGREEMENT * sqrt(made->shares[k] * (1 - made->shares[k]));
        pce_add_scaled(size, made->shares[k], own, sum);
        for (size_t r = 1; r < joined->members; r++) {
            pce_add_scaled(size, made->spreads[k], own + r * joined->mode_count * size,
                           sum + r * size);
            pce_add_scaled(size, (r + k) % 2 ? disagreement : -disagreement, own, sum + r * size);
        }
    }
}

/* Scales the draws and the remainder together, so that at the probes they come to the error.
 * Draws know too little of where the error lies, so some of it is always spread evenly. */
static pce_status calibrate(const pce_mixture *mixture, pce_arena *arena, double *sum,
                            pce_expansion_parts *parts, pce_error *error) {
    double *means = PCE_NEW(arena, double, PCE_PROBES),
           *doubts = PCE_NEW(arena, double, PCE_PROBES);
    if (arena->failed) {
        return pce_out_of_memory(error);
    }
    const pce_bundle bundle = {parts->basis, 1 + parts->draw_count, 1, 1, .coefficients = sum};
    const pce_status status =
        pce_probe_bundle(&bundle, PCE_PROBES, mixture->problem->probes, means, doubts, error);
    const double least =
        mixture->members[PCE_POLYNOMIAL].exact ? BLEND_EXACT_REMAINDER : BLEND_LEAST_REMAINDER;
    const pce_account drawn = {.means = means, doubts, .record.caution = 1};
    const pce_judgement judged = pce_assess(&mixture->scaled, &drawn, &mixture->scale);
    const double even = judged.slope * parts->remainder;
    const double share = judged.error > 0 ? fmax(even / hypot(even, judged.error), least) : 1;
    if (!isnan(parts->cv_error)) {
        const double factor =
            share < 1 ? sqrt(1 - share * share) * parts->cv_error / judged.error : 0;
        double *draws = sum + pce_basis_size(parts->basis);
        pce_scale(parts->draw_count * pce_basis_size(parts->basis), factor, draws, draws);
        parts->remainder = share * parts->cv_error / judged.slope;
    }
    return status;
}

/* What the layout hides, and what lies in far tails, come on top: no run can calibrate them. */
static pce_status add_up(const pce_mixture *mixture, const recipe *made, const pce_bundle *joined,
                         pce_arena *arena, pce_expansion **expansion, pce_error *error) {
    const size_t size = pce_basis_size(joined->basis), modes = joined->mode_count;
    double *sum = PCE_NEW(arena, double, (joined->members * size));
    if (!sum) {
        return pce_out_of_memory(error);
    }
    add_modes(made, joined, sum);
    pce_expansion_parts parts = {
        joined->basis,
        sum,
        combine(mixture, mixture->judged[PCE_POLYNOMIAL].error, mixture->judged[PCE_KERNEL].error),
        mixture->scale,
        joined->members - 1,
        sum + size,
        made->remainder,
        .undetermined = undetermined(mixture)};
    const pce_status status = calibrate(mixture, arena, sum, &parts, error);
    for (size_t r = 1; r < joined->members && modes > made->count; r++) {
        pce_add_scaled(size, 1, joined->coefficients + (r * modes + made->count) * size,
                       sum + r * size);
    }
    const double tails = (1 - mixture->weight) * mixture->judged[PCE_POLYNOMIAL].slope *
                         mixture->members[PCE_POLYNOMIAL].tails;
    parts.cv_error = hypot(hypot(parts.cv_error, tails), parts.undetermined);
    return status == PCE_OK ? pce_expansion_assemble(&parts, expansion, error) : status;
}

/* By the member with more weight, as far as it has left runs out. */
static double *list_surprises(const pce_mixture *mixture, pce_arena *arena) {
    const size_t by_kernel =
        mixture->weight > 0.5 ? mixture->members[PCE_KERNEL].account.run_count : 0;
    double *surprises = PCE_NEW(arena, double, mixture->scaled.count);
    for (size_t m = 0; surprises && m < mixture->scaled.count; m++) {
        const pce_account *account =
            &mixture->members[m < by_kernel ? PCE_KERNEL : PCE_POLYNOMIAL].account;
        surprises[m] = account->residuals[m] / account->deviations[m];
    }
    return surprises;
}

pce_status pce_mixture_add(const pce_mixture *mixture, pce_arena *arena, pce_mixed *mixed,
                           pce_error *error) {
    const pce_member *polynomial = &mixture->members[PCE_POLYNOMIAL];
    *mixed = (pce_mixed){.surprises = polynomial->exact ? NULL : list_surprises(mixture, arena)};
    mixed->residuals = PCE_NEW(arena, double, mixture->scaled.count);
    for (size_t m = 0; mixed->residuals && m < mixture->scaled.count; m++) {
        const pce_account *kernel = &mixture->members[PCE_KERNEL].account;
        const double share = m < kernel->run_count ? mixture->weight : 0;
        mixed->residuals[m] = (1 - share) * polynomial->account.residuals[m] +
                              (share > 0 ? share * kernel->residuals[m] : 0);
    }
    recipe made = list_members(mixture, mixed);
    made.expansions[made.count] = polynomial->hidden;
    pce_arena scratch = {0};
    pce_basis *basis = NULL;
    pce_bundle joined;
    pce_status status = arena->failed
                            ? pce_out_of_memory(error)
                            : pce_bundle_join(made.count + (polynomial->hidden != NULL),
                                              made.expansions, &scratch, &basis, &joined, error);
    if (status == PCE_OK) {
        status = add_up(mixture, &made, &joined, &scratch, &mixed->expansion, error);
    }
    pce_basis_free(basis);
    pce_arena_free(&scratch);
    return status;
}
