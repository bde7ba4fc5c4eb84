#include "pce/expansion/expansion.h"

#include "pce/basis/basis.h"
#include "pce/core/memory.h"
#include "pce/expansion/scale.h"
#include "pce/runs/bounds.h"

#include <math.h>
#include <string.h>

struct pce_expansion {
    pce_arena arena;
    pce_basis *basis;
    double *draws;
    pce_expansion_parts parts;
};

static bool is_used(const pce_expansion_parts *parts, size_t term) {
    bool used = parts->coefficients[term] != 0;
    for (size_t r = 0; !used && r < parts->draw_count; r++) {
        used = parts->draws[r * pce_basis_size(parts->basis) + term] != 0;
    }
    return used;
}

static pce_status check_parts(const pce_expansion_parts *parts, pce_error *error) {
    const size_t size = pce_basis_size(parts->basis);
    if (parts->draw_count == 1 || parts->draw_count > PCE_MAX_DRAWS) {
        return pce_fail(error, PCE_INVALID, "error bars take from 2 to %d draws, not %zu",
                        PCE_MAX_DRAWS, parts->draw_count);
    }
    for (size_t k = 0; k < size * (1 + parts->draw_count); k++) {
        const double number = k < size ? parts->coefficients[k] : parts->draws[k - size];
        if (!isfinite(number)) {
            return pce_fail(error, PCE_INVALID, "%scoefficient %zu is %g",
                            k < size ? "" : "the error of ", k % size + 1, number);
        }
    }
    const pce_output_scale *scale = &parts->scale;
    const bool has_pole = 1 + scale->power * scale->low < 0 || 1 + scale->power * scale->high < 0 ||
                          !isfinite(pce_scale_to_output(scale, scale->high + 1) -
                                    pce_scale_to_output(scale, scale->low - 1));
    return scale->unit == 0 || (scale->low <= scale->high && !has_pole)
               ? PCE_OK
               : pce_fail(error, PCE_INVALID, "the scale is not finite from %g to %g", scale->low,
                          scale->high);
}

/* Roughly: the coefficients' norm stands in for the spread on the scale. */
static double relative_error(const pce_expansion_parts *parts) {
    double centre = 0, spread = 0;
    for (size_t n = 0; n < pce_basis_size(parts->basis); n++) {
        const pce_factor *factors = NULL;
        if (pce_basis_term(parts->basis, n, &factors) == 0) {
            centre = parts->coefficients[n];
        } else {
            spread = hypot(spread, parts->coefficients[n]);
        }
    }
    return parts->cv_error / fabs(spread * pce_scale_slope(&parts->scale, centre));
}

pce_status pce_expansion_assemble(const pce_expansion_parts *parts, pce_expansion **expansion,
                                  pce_error *error) {
    *expansion = NULL;
    const size_t size = pce_basis_size(parts->basis);
    const pce_status checked = check_parts(parts, error);
    if (checked != PCE_OK) {
        return checked;
    }
    size_t count = 0;
    for (size_t n = 0; n < size; n++) {
        count += is_used(parts, n);
    }
    pce_arena arena = {0};
    pce_expansion *made = PCE_NEW(&arena, pce_expansion, 1);
    double *kept = PCE_NEW(&arena, double, (count * (1 + parts->draw_count)));
    size_t *terms = PCE_NEW(&arena, size_t, count);
    size_t *outliers = PCE_NEW(&arena, size_t, parts->outlier_count);
    double *left_out = PCE_NEW(&arena, double, parts->run_count);
    if (arena.failed) {
        return pce_arena_fail(&arena, error);
    }
    for (size_t n = 0, k = 0; k < count; n++) {
        if (is_used(parts, n)) {
            for (size_t r = 0; r < parts->draw_count; r++) {
                kept[(1 + r) * count + k] = parts->draws[r * size + n];
            }
            terms[k] = n;
            kept[k++] = parts->coefficients[n];
        }
    }
    for (size_t k = 0; k < parts->outlier_count; k++) {
        outliers[k] = parts->outliers[k];
    }
    for (size_t m = 0; m < parts->run_count; m++) {
        left_out[m] = parts->left_out[m];
    }
    *made = (pce_expansion){.arena = arena, .parts = *parts};
    const pce_status status = pce_basis_subset(parts->basis, count, terms, &made->basis, error);
    if (status != PCE_OK) {
        pce_expansion_free(made);
        return status;
    }
    made->basis->relative_error = relative_error(parts);
    made->parts.basis = made->basis;
    made->parts.coefficients = kept;
    made->parts.draws = made->draws = kept + count;
    made->parts.outliers = outliers;
    made->parts.left_out = left_out;
    *expansion = made;
    return PCE_OK;
}

pce_status pce_expansion_create(const pce_basis *basis, const double *coefficients, double cv_error,
                                pce_expansion **expansion, pce_error *error) {
    const pce_expansion_parts parts = {basis, coefficients, .cv_error = cv_error};
    return pce_expansion_assemble(&parts, expansion, error);
}

const pce_expansion_parts *pce_expansion_parts_of(const pce_expansion *expansion) {
    return &expansion->parts;
}

void pce_expansion_free(pce_expansion *expansion) {
    if (expansion) {
        pce_basis_free(expansion->basis);
        pce_arena_free(&expansion->arena);
    }
}

void pce_free_expansions(size_t count, pce_expansion *const *expansions) {
    for (size_t j = 0; j < count; j++) {
        pce_expansion_free(expansions[j]);
    }
}

const pce_basis *pce_expansion_basis(const pce_expansion *expansion) {
    return expansion->basis;
}

const double *pce_expansion_coefficients(const pce_expansion *expansion) {
    return expansion->parts.coefficients;
}

double pce_expansion_cv_error(const pce_expansion *expansion) {
    return expansion->parts.cv_error;
}

pce_status pce_expansion_evaluate(const pce_expansion *expansion, size_t count,
                                  const double *points, double *values, pce_error *error) {
    const pce_expansion_parts *parts = &expansion->parts;
    const pce_status status =
        pce_basis_combine(parts->basis, parts->coefficients, count, points, values, error);
    for (size_t m = 0; status == PCE_OK && m < count; m++) {
        values[m] = pce_clamp(parts->bounds, pce_scale_to_output(&parts->scale, values[m]));
    }
    return status;
}

/* Under an orthonormal basis, rounding each term to 10 bits adds 0.1% to the error's norm. With
 * dependent inputs, errors that are large where the inputs never go must cancel where they do. */
int pce_draw_exponent(const pce_expansion_parts *parts, size_t term) {
    const int bits = pce_inputs_independent(pce_basis_inputs(parts->basis)) ? 10 : 40;
    double largest = 0;
    for (size_t r = 0; r < parts->draw_count; r++) {
        largest = fmax(largest, fabs(parts->draws[r * pce_basis_size(parts->basis) + term]));
    }
    return largest > 0 ? ilogb(largest) + 1 - bits : 0;
}

/* Towards zero, so that the largest keeps its exponent and a second rounding changes nothing. */
void pce_expansion_round_draws(pce_expansion *expansion) {
    const size_t size = pce_basis_size(expansion->basis);
    for (size_t n = 0; n < size; n++) {
        const int exponent = pce_draw_exponent(&expansion->parts, n);
        for (size_t r = 0; r < expansion->parts.draw_count; r++) {
            double *draw = &expansion->draws[r * size + n];
            *draw = ldexp(trunc(ldexp(*draw, -exponent)), exponent);
        }
    }
}

void pce_expansion_set_bounds(pce_expansion *expansion, pce_interval bounds) {
    expansion->parts.bounds = bounds;
}

pce_status pce_constant_expansion(const pce_inputs *inputs, double value, double cv_error,
                                  pce_expansion **expansion, pce_error *error) {
    static const double no_errors[PCE_MAX_DRAWS];
    pce_basis *basis = NULL;
    pce_status status = pce_basis_create(inputs, 0, 1, &basis, error);
    if (status == PCE_OK) {
        const pce_expansion_parts parts = {basis, &value, cv_error,
                                           .draw_count = cv_error == 0 ? PCE_MAX_DRAWS : 0,
                                           .draws = no_errors};
        status = pce_expansion_assemble(&parts, expansion, error);
    }
    pce_basis_free(basis);
    return status;
}

void pce_mark_outliers(const pce_expansion *fit, size_t count, bool *marks) {
    const pce_expansion_parts *parts = pce_expansion_parts_of(fit);
    memset(marks, 0, count * sizeof(bool));
    for (size_t k = 0; k < parts->outlier_count; k++) {
        marks[pce_min_size(parts->outliers[k], count - 1)] = true;
    }
}
