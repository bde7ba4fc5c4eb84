#include "pce/adaptive/conclusion.h"

#include "pce/adaptive/aliasing.h"
#include "pce/adaptive/tuning.h"
#include "pce/core/vectors.h"

#include <math.h>

void pce_conclusion_clear(pce_conclusion *conclusion) {
    pce_basis_free(conclusion->basis);
    pce_arena_free(&conclusion->arena);
    *conclusion = (pce_conclusion){0};
}

/* Each term's mean square. It is 1 for independent inputs, and can be far more for others. */
static pce_status measure_terms(const pce_belief *belief, const pce_runs *runs, double *squares,
                                pce_error *error) {
    const size_t count = pce_min_size(runs->count, PROBES);
    pce_matrix *matrix = NULL;
    const pce_status status =
        pce_inputs_independent(runs->inputs)
            ? PCE_OK
            : pce_matrix_design(belief->basis, count, runs->points, NULL, &matrix, error);
    if (matrix) {
        pce_matrix_column_norms(matrix, squares);
    }
    for (size_t n = 0; n < pce_basis_size(belief->basis); n++) {
        squares[n] = fmax(squares[n] * squares[n] / (double)count, 1);
    }
    pce_matrix_free(matrix);
    return status;
}

/* Sets the smallest squares to 0, as far as their sum stays within the allowance. */
static void drop_smallest(size_t count, double allowance, size_t *order, double *squares) {
    pce_order_by_size(count, squares, order);
    for (size_t k = count; k-- > 0 && (allowance -= squares[order[k]]) >= 0;) {
        squares[order[k]] = 0;
    }
}

/* From the terms' mean squares in `means`, sets it to the pruned coefficients. Adds the terms that
 * matter to them or to the draws to `kept`. An exact fit sheds all that is rounding. */
static void prune(const pce_belief *belief, double *means, double *spreads, size_t *order,
                  pce_term_set *kept) {
    const pce_term_set *terms = &belief->prior.candidates.terms;
    for (size_t n = 0; n < terms->count; n++) {
        for (size_t s = 0; s < DRAWS; s++) {
            spreads[n] += means[n] * pow(belief->draws[s * terms->count + n], 2) / (double)DRAWS;
        }
        means[n] *= belief->coefficients[n] * belief->coefficients[n];
    }
    drop_smallest(terms->count, (belief->exact ? 1 : PRUNED_SHARE) * belief->variance, order,
                  means);
    drop_smallest(terms->count, PRUNED_DRAW_SHARE * belief->variance, order, spreads);
    for (size_t n = 0; n < terms->count; n++) {
        means[n] = means[n] == 0 ? 0 : belief->coefficients[n];
        if (n == 0 || means[n] != 0 || (spreads[n] != 0 && !belief->exact)) {
            pce_term_add(kept, &terms->at[n]);
        }
    }
}

/* `scale` times some vectors on `count` terms, as vectors on the terms that are kept. */
static double *carry_over(const pce_term_set *kept, size_t count, const pce_term *terms,
                          size_t vector_count, const double *vectors, double scale,
                          pce_arena *arena) {
    double *carried = PCE_NEW(arena, double, (vector_count * kept->count));
    for (size_t n = 0; carried && n < count; n++) {
        const size_t place = pce_term_find(kept, &terms[n]);
        for (size_t s = 0; s < vector_count && place != PCE_ABSENT; s++) {
            carried[s * kept->count + place] = scale * vectors[s * count + n];
        }
    }
    return carried;
}

/* With unbounded inputs most of the error can lie in tails that no run or probe has reached. On an
 * orthonormal basis the draws' coefficients count those too. That part rests on the law of decay
 * beyond its evidence, so its logarithm has an error in proportion, which raises its mean. */
static double integrated_variance(const pce_belief *belief) {
    if (!pce_inputs_independent(belief->prior.scope->inputs) || belief->exact) {
        return belief->variance;
    }
    const size_t size = DRAWS * pce_basis_size(belief->basis);
    const double whole = pce_dot(size, belief->draws, belief->draws) / (double)DRAWS;
    return whole * pow(fmax(whole / (belief->variance + belief->noise), 1), TAIL_CAUTION);
}

static pce_status gather(const pce_belief *belief, const pce_runs *runs, pce_hidden *hidden,
                         pce_units units, pce_conclusion *conclusion, pce_error *error) {
    const pce_term_set *terms = &belief->prior.candidates.terms;
    pce_arena *scratch = &hidden->arena, *arena = &conclusion->arena;
    pce_term_set kept = pce_term_set_create(scratch, terms->count + hidden->count);
    double *means = PCE_NEW(scratch, double, terms->count);
    double *spreads = PCE_NEW(scratch, double, terms->count);
    size_t *order = PCE_NEW(scratch, size_t, terms->count);
    const pce_status status =
        scratch->failed ? pce_out_of_memory(error) : measure_terms(belief, runs, means, error);
    if (status != PCE_OK) {
        return status;
    }
    prune(belief, means, spreads, order, &kept);
    for (size_t n = 0; n < hidden->count; n++) {
        pce_term_add(&kept, &hidden->terms[n]);
    }
    double *coefficients = carry_over(&kept, terms->count, terms->at, 1, means, units.scale, arena);
    const double *draws =
        carry_over(&kept, terms->count, terms->at, DRAWS, belief->draws, units.scale, arena);
    if (hidden->count > 0) {
        conclusion->hidden_draws = carry_over(&kept, hidden->count, hidden->terms, DRAWS,
                                              hidden->draws, units.scale, arena);
    }
    if (arena->failed) {
        return pce_out_of_memory(error);
    }
    coefficients[0] += units.centre;
    if (!isfinite(pce_norm(kept.count, coefficients) + pce_norm(DRAWS * kept.count, draws))) {
        return pce_fail(error, PCE_FAILED, "the adaptive fit is not finite");
    }
    conclusion->parts = (pce_expansion_parts){.coefficients = coefficients,
                                              .draw_count = DRAWS,
                                              .draws = draws,
                                              .undetermined = units.scale * sqrt(hidden->variance)};
    conclusion->posterior_sd = units.scale * sqrt(integrated_variance(belief));
    conclusion->noise = units.scale * sqrt(belief->noise);
    return pce_term_basis(runs->inputs, kept.count, kept.at, &conclusion->basis, error);
}

static pce_status gather_constant(const pce_inputs *inputs, double value,
                                  pce_conclusion *conclusion, pce_error *error) {
    double *coefficient = PCE_NEW(&conclusion->arena, double, 1);
    if (!coefficient) {
        return pce_out_of_memory(error);
    }
    *coefficient = value;
    conclusion->parts.coefficients = coefficient;
    return pce_basis_create(inputs, 0, 1, &conclusion->basis, error);
}

pce_status pce_conclude(const pce_belief *belief, const pce_runs *runs, pce_units units,
                        pce_conclusion *conclusion, pce_error *error) {
    const bool checked = pce_system_row_count(runs) >= LEAST_CHECKED_ROWS;
    pce_hidden hidden = {0};
    pce_status status = PCE_OK;
    if (belief && checked && pce_scope_has(belief->prior.scope, PCE_ALIASING)) {
        status = pce_find_hidden(belief, runs, &hidden, error);
    }
    if (status == PCE_OK) {
        status = belief ? gather(belief, runs, &hidden, units, conclusion, error)
                        : gather_constant(runs->inputs, units.centre, conclusion, error);
    }
    pce_arena_free(&hidden.arena);
    pce_expansion_parts *parts = &conclusion->parts;
    conclusion->exact = !belief || belief->exact;
    parts->basis = conclusion->basis;
    parts->remainder = conclusion->noise;
    if (!checked) {
        conclusion->posterior_sd = conclusion->noise = NAN;
        parts->remainder = 0;
        parts->draw_count = 0;
    }
    parts->cv_error =
        hypot(hypot(conclusion->posterior_sd, conclusion->noise), parts->undetermined);
    return status;
}
