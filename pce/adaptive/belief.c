#include "pce/adaptive/belief.h"

#include "pce/adaptive/exact.h"
#include "pce/adaptive/posterior.h"
#include "pce/core/vectors.h"

#include <math.h>

pce_status pce_belief_create(const pce_inputs *inputs, unsigned max_order, pce_belief **belief,
                             pce_error *error) {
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
                         .noise = 1e-2,
                         .rng = rng};
    *belief = made;
    return PCE_OK;
}

void pce_belief_free(pce_belief *belief) {
    if (belief) {
        pce_basis_free(belief->basis);
        pce_rng_free(belief->rng);
        pce_arena_free(&belief->prior.candidates.arena);
        pce_arena_free(&belief->arena);
    }
}

/* The weighted runs on the present basis. */
typedef struct {
    pce_arena arena;
    size_t rows;
    pce_matrix *matrix;
    double *values;
    double *columns; /* for few runs: the matrix, with room for the trends' columns after it */
    double *gram;    /* for many */
} linear_system;

static void system_clear(linear_system *system) {
    pce_matrix_free(system->matrix);
    pce_arena_free(&system->arena);
}

/* Where the polynomials are large, so are those left out of the basis. A run's weight is therefore
 * at most a multiple of its Christoffel weight. */
static pce_status system_create(const pce_belief *belief, const pce_runs *runs,
                                linear_system *system, pce_error *error) {
    const size_t rows = system->rows = runs->count;
    double *weights = PCE_NEW(&system->arena, double, rows);
    system->values = PCE_NEW(&system->arena, double, rows);
    if (system->arena.failed) {
        return pce_out_of_memory(error);
    }
    const pce_status status =
        pce_basis_norms(belief->basis, rows, runs->points, weights, NULL, error);
    if (status != PCE_OK) {
        return status;
    }
    const double usual_norm = sqrt((double)pce_basis_size(belief->basis));
    for (size_t m = 0; m < rows; m++) {
        if (!isfinite(weights[m])) {
            return pce_fail(error, PCE_INVALID,
                            "a run lies so far into an input's tail that the polynomials overflow");
        }
        weights[m] = fmin(runs->row_weights[m], 5 * usual_norm / weights[m]);
        system->values[m] = weights[m] * runs->values[m];
    }
    return pce_matrix_design(belief->basis, rows, runs->points, weights, &system->matrix, error);
}

static pce_status system_store(linear_system *system, pce_error *error) {
    const size_t count = pce_matrix_column_count(system->matrix);
    if (system->rows > PCE_FEW_RUNS) {
        system->gram = PCE_NEW(&system->arena, double, count *count);
        return system->gram ? pce_add_gram(system->matrix, system->gram, error)
                            : pce_out_of_memory(error);
    }
    system->columns = PCE_NEW(&system->arena, double, (count + PCE_TREND_COUNT) * system->rows);
    if (!system->columns) {
        return pce_out_of_memory(error);
    }
    pce_matrix_columns(system->matrix, count, NULL, system->columns);
    return PCE_OK;
}

/* The unknowns are the terms' departures from their sites' centres, then the trends' amplitudes. */
typedef struct {
    size_t terms, trends;
    double *variances, *centres, *patterns, *rhs;
    pce_posterior posterior;
} unknowns;

static unknowns unknowns_create(pce_arena *arena, const linear_system *system, size_t draw_count) {
    const size_t terms = pce_matrix_column_count(system->matrix);
    const size_t trends = system->columns ? PCE_TREND_COUNT : 0, count = terms + trends;
    return (unknowns){.terms = terms,
                      .trends = trends,
                      .variances = PCE_NEW(arena, double, count),
                      .centres = PCE_NEW(arena, double, terms),
                      .patterns = PCE_NEW(arena, double, trends *terms),
                      .rhs = PCE_NEW(arena, double, system->rows),
                      .posterior = {.mean = PCE_NEW(arena, double, count),
                                    .resolved = PCE_NEW(arena, double, count),
                                    .unresolved = PCE_NEW(arena, double, count),
                                    .draw_count = draw_count,
                                    .draws = PCE_NEW(arena, double, draw_count *count)}};
}

static pce_status find_posterior(pce_belief *belief, const linear_system *system, unknowns *of,
                                 pce_error *error) {
    pce_prior_variances(&belief->prior, of->variances);
    for (size_t n = 0; n < of->terms; n++) {
        of->centres[n] = belief->prior.candidates.sites[n].centre;
    }
    pce_matrix_apply(system->matrix, 1, of->centres, of->rhs);
    for (size_t m = 0; m < system->rows; m++) {
        of->rhs[m] = system->values[m] - of->rhs[m];
    }
    const pce_regression problem = {system->rows, of->terms + of->trends, of->variances,
                                    belief->noise, of->rhs};
    if (system->gram) {
        return pce_posterior_by_terms(&problem, system->matrix, system->gram, belief->rng,
                                      &of->posterior, error);
    }
    const pce_status status = pce_find_trends(&belief->prior, belief->inputs, of->patterns,
                                              of->variances + of->terms, error);
    if (status != PCE_OK) {
        return status;
    }
    for (size_t t = 0; t < of->trends; t++) {
        double *variance = &of->variances[of->terms + t];
        *variance = 0.001 * *variance +
                    fmin(belief->trend_wishes[t], *variance + 10 * pow(belief->amplitudes[t], 2));
    }
    pce_matrix_apply(system->matrix, of->trends, of->patterns,
                     system->columns + of->terms * system->rows);
    return pce_posterior_by_runs(&problem, system->columns, belief->rng, &of->posterior, error);
}

/* From a vector of the unknowns to the coefficients that it stands for. */
static void add_up(const unknowns *of, const double *x, double *coefficients) {
    pce_scale(of->terms, 1, x, coefficients);
    for (size_t t = 0; t < of->trends; t++) {
        pce_add_scaled(of->terms, x[of->terms + t], of->patterns + t * of->terms, coefficients);
    }
}

static void record(pce_belief *belief, const unknowns *of) {
    add_up(of, of->posterior.mean, belief->coefficients);
    pce_add_scaled(of->terms, 1, of->centres, belief->coefficients);
    for (size_t n = 0; n < of->terms; n++) {
        belief->prior.candidates.sites[n].estimate = belief->coefficients[n];
    }
    for (size_t t = 0; t < of->trends; t++) {
        const size_t n = of->terms + t;
        const double resolved = fmax(of->posterior.resolved[n], 1e-100);
        const double c = of->variances[n] * of->posterior.unresolved[n] / resolved,
                     r = of->posterior.mean[n] / resolved;
        belief->trend_wishes[t] = fmax(r * r - 3 * c, 0);
        belief->amplitudes[t] = of->posterior.mean[n];
    }
    for (size_t s = 0; s < of->posterior.draw_count; s++) {
        add_up(of, of->posterior.draws + s * (of->terms + of->trends),
               belief->coefficients + (1 + s) * of->terms);
    }
    const double *draws = belief->coefficients + of->terms;
    belief->doubt = pce_dot(of->posterior.draw_count * of->terms, draws, draws) / PCE_DRAWS;
}

/* Finds the posterior. Then it either draws from it, if it is the `last`, or updates the prior. */
static pce_status step(pce_belief *belief, const linear_system *system, bool last,
                       pce_error *error) {
    pce_arena arena = {0};
    unknowns of = unknowns_create(&arena, system, last ? PCE_DRAWS : 0);
    pce_cavity *cavities = PCE_NEW(&arena, pce_cavity, of.terms);
    if (arena.failed) {
        return pce_arena_fail(&arena, error);
    }
    pce_status status = find_posterior(belief, system, &of, error);
    if (status == PCE_OK) {
        record(belief, &of);
    }
    if (status == PCE_OK && !last) {
        for (size_t n = 0; n < of.terms; n++) {
            const double resolved = fmax(of.posterior.resolved[n], 1e-100);
            const double unresolved = fmax(of.posterior.unresolved[n], 1e-40);
            cavities[n] = (pce_cavity){of.centres[n] + of.posterior.mean[n] / resolved,
                                       of.variances[n] * unresolved / resolved};
        }
        belief->noise = fmax(belief->noise * pow(of.posterior.noise_ratio, 1), belief->least_noise);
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
        PCE_NEW(&candidates->arena, double, (1 + PCE_DRAWS) * candidates->terms.count);
    return belief->coefficients
               ? pce_term_basis(belief->inputs, &candidates->terms, &belief->basis, error)
               : pce_out_of_memory(error);
}

/* The terms are tried by their expected square. The fit must promise a hundredth of the error,
 * which chance does not give. */
static pce_status try_exact_fit(pce_belief *belief, linear_system *system, pce_error *error) {
    const size_t count = pce_basis_size(belief->basis);
    double *priorities = PCE_NEW(&system->arena, double, count);
    if (!priorities) {
        return pce_out_of_memory(error);
    }
    pce_prior_variances(&belief->prior, priorities);
    pce_exact_fit fit;
    const pce_status status =
        pce_fit_exactly(system->matrix, system->values, priorities, belief->least_noise / 16,
                        1e-4 * (belief->doubt + belief->noise), belief->coefficients, &fit, error);
    belief->exact_variance = fit.variance;
    return status;
}

pce_status pce_belief_learn(pce_belief *belief, const pce_runs *runs, size_t term_count,
                            size_t rounds, bool final, pce_error *error) {
    const size_t updates = runs->count > PCE_FEW_RUNS ? 3 : 2;
    belief->exact_variance = 0;
    pce_status status = PCE_OK;
    for (size_t round = 1; round <= rounds && status == PCE_OK; round++) {
        linear_system system = {0};
        status = choose_terms(belief, term_count, error);
        if (status == PCE_OK) {
            status = system_create(belief, runs, &system, error);
        }
        if (status == PCE_OK) {
            status = system_store(&system, error);
        }
        for (size_t k = 0; k < updates + (round == rounds) && status == PCE_OK; k++) {
            status = step(belief, &system, k == updates, error);
        }
        if (status == PCE_OK && final && round == rounds && system.columns) {
            status = try_exact_fit(belief, &system, error);
        }
        system_clear(&system);
    }
    return status;
}

pce_status pce_belief_surprise(const pce_belief *belief, const pce_runs *runs, double *surprise,
                               pce_error *error) {
    linear_system system = {0};
    double *predictions = PCE_NEW(&system.arena, double, (1 + PCE_DRAWS) * runs->count);
    const pce_status status = system_create(belief, runs, &system, error);
    if (status == PCE_OK) {
        pce_matrix_apply(system.matrix, 1 + PCE_DRAWS, belief->coefficients, predictions);
        *surprise = 0;
        for (size_t m = 0; m < runs->count; m++) {
            double variance = belief->noise;
            for (size_t s = 1; s <= PCE_DRAWS; s++) {
                variance += pow(predictions[s * runs->count + m], 2) / PCE_DRAWS;
            }
            *surprise += pow(predictions[m] - system.values[m], 2) / variance;
        }
    }
    system_clear(&system);
    return status;
}
