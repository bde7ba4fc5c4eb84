#include "pce/adaptive/belief.h"

#include "pce/adaptive/exact.h"
#include "pce/adaptive/posterior.h"
#include "pce/adaptive/suspects.h"
#include "pce/core/vectors.h"

#include <math.h>

enum { DRAWS = 24, PROBES = 2500 };

pce_status pce_belief_create(const pce_inputs *inputs, unsigned max_order, double least_noise,
                             pce_belief **belief, pce_error *error) {
    pce_arena arena = {0};
    pce_belief *made = PCE_NEW(&arena, pce_belief, 1);
    const pce_prior prior = pce_prior_create(&arena, pce_inputs_count(inputs));
    pce_rng *rng = arena.failed ? NULL : pce_rng_create(0, 0, 0);
    if (!rng) {
        return pce_arena_fail(&arena, error);
    }
    *made = (pce_belief){.arena = arena,
                         .inputs = inputs,
                         .max_order = max_order,
                         .prior = prior,
                         .noise = fmax(1e-2, least_noise),
                         .least_noise = least_noise,
                         .rng = rng};
    const pce_status status = pce_suspects_basis(inputs, max_order, &made->wide, error);
    if (status != PCE_OK) {
        pce_belief_free(made);
        return status;
    }
    *belief = made;
    return PCE_OK;
}

void pce_belief_free(pce_belief *belief) {
    if (belief) {
        pce_basis_free(belief->wide);
        pce_basis_free(belief->basis);
        pce_rng_free(belief->rng);
        pce_arena_free(&belief->prior.candidates.arena);
        pce_arena_free(&belief->arena);
    }
}

/* The unknowns are the coefficients' departures from their centres, then the trends' amplitudes.
 * With many runs the amplitudes are fitted apart, and the trends are part of the centres. */
typedef struct {
    size_t terms, trends;
    double *variances, *centres, *patterns, *rhs;
    pce_posterior posterior;
} unknowns;

static unknowns unknowns_create(pce_arena *arena, const pce_system *system, size_t draw_count) {
    const size_t terms = system->terms, trends = system->columns ? PCE_TREND_COUNT : 0;
    const size_t count = terms + trends;
    return (unknowns){.terms = terms,
                      .trends = trends,
                      .variances = PCE_NEW(arena, double, count),
                      .centres = PCE_NEW(arena, double, terms),
                      .patterns = PCE_NEW(arena, double, (terms * PCE_TREND_COUNT)),
                      .rhs = PCE_NEW(arena, double, system->rows),
                      .posterior = {.mean = PCE_NEW(arena, double, count),
                                    .resolved = PCE_NEW(arena, double, count),
                                    .unresolved = PCE_NEW(arena, double, count),
                                    .unexplained = PCE_NEW(arena, double, system->rows),
                                    .draw_count = draw_count,
                                    .draws = PCE_NEW(arena, double, (count * draw_count))}};
}

static pce_status pose(pce_belief *belief, const pce_system *system, unknowns *of,
                       pce_error *error) {
    const pce_status status =
        pce_find_trends(&belief->prior, belief->inputs, belief->trends, of->patterns, error);
    if (status != PCE_OK) {
        return status;
    }
    pce_prior_variances(&belief->prior, of->variances);
    for (size_t n = 0; n < of->terms; n++) {
        of->centres[n] = belief->prior.candidates.sites[n].centre;
    }
    for (size_t t = 0; t < PCE_TREND_COUNT; t++) {
        const double *pattern = of->patterns + t * of->terms;
        if (t < of->trends) {
            of->variances[of->terms + t] = belief->trends[t].variance;
            pce_matrix_apply(system->matrix, 1, pattern,
                             system->columns + (of->terms + t) * system->rows);
        } else {
            pce_add_scaled(of->terms, belief->trends[t].amplitude, pattern, of->centres);
        }
    }
    return pce_system_misfit(system, of->centres, system->values, of->rhs, error);
}

static pce_status solve(pce_belief *belief, const pce_system *system, unknowns *of,
                        pce_error *error) {
    const pce_regression problem = {system,        system->rows,  of->terms + of->trends,
                                    of->variances, belief->noise, of->rhs};
    if (system->columns) {
        return pce_posterior_of_few(&problem, belief->rng, &of->posterior, error);
    }
    for (size_t n = 0; n < of->terms; n++) {
        const double estimate = belief->prior.candidates.sites[n].estimate;
        of->posterior.mean[n] = estimate == 0 ? 0 : estimate - of->centres[n];
    }
    return pce_posterior_of_many(&problem, belief->rng, &of->posterior, error);
}

/* From a vector of the unknowns to the coefficients that it stands for. */
static void add_up(const unknowns *of, const double *x, double *coefficients) {
    pce_scale(of->terms, 1, x, coefficients);
    for (size_t t = 0; t < of->trends; t++) {
        pce_add_scaled(of->terms, x[of->terms + t], of->patterns + t * of->terms, coefficients);
    }
}

/* The posterior of an unknown, divided by its prior. */
static pce_cavity cavity_of(const unknowns *of, size_t n) {
    const double resolved = fmax(of->posterior.resolved[n], 1e-100);
    const double unresolved = fmax(of->posterior.unresolved[n], 1e-40);
    return (pce_cavity){of->posterior.mean[n] / resolved, of->variances[n] * unresolved / resolved};
}

/* Fits a trend that is not among the unknowns to the cavities, as if they were independent, and
 * takes the change out of them. */
static void refit_trend(const unknowns *of, const double *pattern, pce_trend *trend,
                        pce_cavity *cavities) {
    double precision = 1e-100, pull = 0;
    for (size_t n = 0; n < of->terms; n++) {
        const double weight = pattern[n] / (of->variances[n] + cavities[n].variance);
        precision += weight * pattern[n];
        pull += weight * cavities[n].mean;
    }
    trend->cavity = (pce_cavity){trend->amplitude + pull / precision, 1 / precision};
    const double amplitude = trend->cavity.mean / (1 + trend->cavity.variance / trend->variance);
    for (size_t n = 0; n < of->terms; n++) {
        cavities[n].mean -= (amplitude - trend->amplitude) * pattern[n];
    }
    trend->amplitude = amplitude;
}

static void record(pce_belief *belief, const unknowns *of, pce_cavity *cavities) {
    add_up(of, of->posterior.mean, belief->coefficients);
    pce_add_scaled(of->terms, 1, of->centres, belief->coefficients);
    for (size_t n = 0; n < of->terms; n++) {
        cavities[n] = cavity_of(of, n);
    }
    for (size_t t = 0; t < PCE_TREND_COUNT; t++) {
        if (t < of->trends) {
            belief->trends[t].amplitude = of->posterior.mean[of->terms + t];
            belief->trends[t].cavity = cavity_of(of, of->terms + t);
        } else {
            refit_trend(of, of->patterns + t * of->terms, &belief->trends[t], cavities);
        }
    }
    for (size_t n = 0; n < of->terms; n++) {
        pce_site *site = &belief->prior.candidates.sites[n];
        site->estimate = belief->coefficients[n];
        site->found = pow(site->estimate / 3, 2) > of->variances[n] * of->posterior.unresolved[n];
        cavities[n].mean += site->centre;
    }
    double *draws = belief->coefficients + of->terms;
    for (size_t s = 0; s < of->posterior.draw_count; s++) {
        add_up(of, of->posterior.draws + s * (of->terms + of->trends), draws + s * of->terms);
    }
    belief->doubt = pce_dot(of->posterior.draw_count * of->terms, draws, draws) / DRAWS;
}

/* What follows the posterior in a step: an update of the prior, the same after a search for
 * suspects, or draws from it. */
typedef enum { UPDATE, SEARCH, DRAW } sequel;

static pce_status step(pce_belief *belief, const pce_system *system, sequel then,
                       pce_error *error) {
    pce_arena arena = {0};
    unknowns of = unknowns_create(&arena, system, then == DRAW ? DRAWS : 0);
    pce_cavity *cavities = PCE_NEW(&arena, pce_cavity, of.terms);
    if (arena.failed) {
        return pce_arena_fail(&arena, error);
    }
    pce_status status = pose(belief, system, &of, error);
    if (status == PCE_OK) {
        status = solve(belief, system, &of, error);
    }
    if (status == PCE_OK) {
        record(belief, &of, cavities);
    }
    if (status == PCE_OK && then == SEARCH) {
        status = pce_find_suspects(belief->wide, system, of.posterior.unexplained, &belief->prior,
                                   error);
    }
    if (status == PCE_OK && then != DRAW) {
        belief->noise = fmax(belief->noise * of.posterior.noise_ratio, belief->least_noise);
        status = pce_prior_update(&belief->prior, cavities, error);
    }
    pce_arena_free(&arena);
    return status;
}

static pce_status choose_terms(pce_belief *belief, size_t count, pce_error *error) {
    pce_candidates *candidates = &belief->prior.candidates;
    const pce_status status =
        pce_prior_select(&belief->prior, belief->inputs, count, belief->max_order, error);
    if (status != PCE_OK) {
        return status;
    }
    pce_basis_free(belief->basis);
    belief->basis = NULL;
    belief->coefficients =
        PCE_NEW(&candidates->arena, double, (1 + DRAWS) * candidates->terms.count);
    return belief->coefficients
               ? pce_term_basis(belief->inputs, &candidates->terms, &belief->basis, error)
               : pce_out_of_memory(error);
}

/* The mean square of the draws' errors at each point, added to `variances`. */
static pce_status add_doubts(const pce_belief *belief, size_t count, const double *points,
                             double *scratch, double *variances, pce_error *error) {
    pce_status status = PCE_OK;
    for (size_t s = 1; s <= DRAWS && status == PCE_OK; s++) {
        const double *draw = belief->coefficients + s * pce_basis_size(belief->basis);
        status = pce_basis_combine(belief->basis, draw, count, points, scratch, error);
        for (size_t m = 0; m < count; m++) {
            variances[m] += scratch[m] * scratch[m] / DRAWS;
        }
    }
    return status;
}

/* The sum over the coefficients is ruled by tails that no sample ever reaches, so the final doubt
 * is a mean over random points. Then an exact fit is tried. It must promise a hundredth of the
 * error, which chance does not give. */
static pce_status finish(pce_belief *belief, pce_system *system, pce_error *error) {
    double *probes = PCE_NEW(&system->arena, double, (PROBES * pce_inputs_count(belief->inputs)));
    double *scratch = PCE_NEW(&system->arena, double, PROBES);
    double *doubts = PCE_NEW(&system->arena, double, PROBES);
    double *priorities = PCE_NEW(&system->arena, double, system->terms);
    if (system->arena.failed) {
        return pce_out_of_memory(error);
    }
    pce_inputs_draw(belief->inputs, belief->rng, PROBES, probes);
    pce_status status = add_doubts(belief, PROBES, probes, scratch, doubts, error);
    belief->doubt = 0;
    for (size_t m = 0; m < PROBES; m++) {
        belief->doubt += doubts[m] / PROBES;
    }
    if (status == PCE_OK && system->columns) {
        const double before = belief->doubt;
        pce_prior_variances(&belief->prior, priorities);
        status = pce_fit_exactly(system, priorities, belief->least_noise / 16,
                                 1e-4 * (before + belief->noise), belief->coefficients,
                                 &belief->doubt, error);
        belief->exact = belief->doubt != before;
    }
    return status;
}

static pce_status learn_round(pce_belief *belief, const pce_runs *runs, const pce_effort *effort,
                              bool last, pce_error *error) {
    pce_system system;
    pce_status status = pce_system_create(belief->basis, runs, &system, error);
    if (status == PCE_OK) {
        status = pce_system_store(&system, PCE_TREND_COUNT, error);
    }
    for (size_t k = 1; k <= effort->updates && status == PCE_OK; k++) {
        status =
            step(belief, &system, k == effort->updates && system.columns ? SEARCH : UPDATE, error);
    }
    if (status == PCE_OK && last) {
        status = step(belief, &system, DRAW, error);
    }
    if (status == PCE_OK && last && effort->final) {
        status = finish(belief, &system, error);
    }
    pce_system_clear(&system);
    return status;
}

pce_status pce_belief_learn(pce_belief *belief, const pce_runs *runs, const pce_effort *effort,
                            pce_error *error) {
    belief->exact = false;
    pce_status status = PCE_OK;
    for (size_t round = 1; round <= effort->rounds && status == PCE_OK; round++) {
        status = choose_terms(belief, effort->terms, error);
        if (status == PCE_OK) {
            status = learn_round(belief, runs, effort, round == effort->rounds, error);
        }
    }
    return status;
}

pce_status pce_belief_surprise(const pce_belief *belief, const pce_runs *runs, double *surprise,
                               pce_error *error) {
    pce_system system;
    pce_status status = pce_system_create(belief->basis, runs, &system, error);
    double *misfit = PCE_NEW(&system.arena, double, runs->count);
    double *doubts = PCE_NEW(&system.arena, double, runs->count);
    if (system.arena.failed) {
        status = pce_out_of_memory(error);
    }
    if (status == PCE_OK) {
        status = add_doubts(belief, runs->count, runs->points, misfit, doubts, error);
    }
    if (status == PCE_OK) {
        status = pce_system_misfit(&system, belief->coefficients, system.values, misfit, error);
    }
    *surprise = 0;
    for (size_t m = 0; m < runs->count && status == PCE_OK; m++) {
        const double weight = system.weights[m];
        *surprise += misfit[m] * misfit[m] / (weight * doubts[m] * weight + belief->noise);
    }
    pce_system_clear(&system);
    return status;
}
