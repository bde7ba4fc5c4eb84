#include "pce/core/memory.h"

#include <pcebench/pce/expansion.h>

#include <math.h>

struct pce_expansion {
    pce_arena arena;
    pce_basis *basis;
    double *coefficients;
    double cv_error;
};

pce_status pce_expansion_create(const pce_basis *basis, const double *coefficients, double cv_error,
                                pce_expansion **expansion, pce_error *error) {
    *expansion = NULL;
    size_t count = 0;
    for (size_t n = 0; n < pce_basis_size(basis); n++) {
        if (!isfinite(coefficients[n])) {
            return pce_fail(error, PCE_INVALID, "coefficient %zu is %g", n + 1, coefficients[n]);
        }
        count += coefficients[n] != 0;
    }
    pce_arena arena = {0};
    pce_expansion *made = PCE_NEW(&arena, pce_expansion, 1);
    double *kept = PCE_NEW(&arena, double, count);
    size_t *terms = PCE_NEW(&arena, size_t, count);
    if (arena.failed) {
        return pce_arena_fail(&arena, error);
    }
    for (size_t n = 0, k = 0; k < count; n++) {
        if (coefficients[n] != 0) {
            terms[k] = n;
            kept[k++] = coefficients[n];
        }
    }
    *made = (pce_expansion){.arena = arena, .coefficients = kept, .cv_error = cv_error};
    const pce_status status = pce_basis_subset(basis, count, terms, &made->basis, error);
    if (status != PCE_OK) {
        pce_expansion_free(made);
        return status;
    }
    *expansion = made;
    return PCE_OK;
}

void pce_expansion_free(pce_expansion *expansion) {
    if (expansion) {
        pce_basis_free(expansion->basis);
        pce_arena_free(&expansion->arena);
    }
}

const pce_basis *pce_expansion_basis(const pce_expansion *expansion) {
    return expansion->basis;
}

const double *pce_expansion_coefficients(const pce_expansion *expansion) {
    return expansion->coefficients;
}

double pce_expansion_cv_error(const pce_expansion *expansion) {
    return expansion->cv_error;
}

pce_status pce_expansion_evaluate(const pce_expansion *expansion, size_t count,
                                  const double *points, double *values, pce_error *error) {
    return pce_basis_combine(expansion->basis, expansion->coefficients, count, points, values,
                             error);
}

double pce_expansion_mean(const pce_expansion *expansion) {
    const pce_factor *factors = NULL;
    for (size_t n = 0; n < pce_basis_size(expansion->basis); n++) {
        if (pce_basis_term(expansion->basis, n, &factors) == 0) {
            return expansion->coefficients[n];
        }
    }
    return 0;
}

/* The norm of the coefficients but the mean. It survives where the variance would overflow. */
double pce_expansion_deviation(const pce_expansion *expansion) {
    const pce_factor *factors = NULL;
    double deviation = 0;
    for (size_t n = pce_basis_size(expansion->basis); n-- > 0;) {
        if (pce_basis_term(expansion->basis, n, &factors) > 0) {
            deviation = hypot(deviation, expansion->coefficients[n]);
        }
    }
    return deviation;
}

double pce_expansion_variance(const pce_expansion *expansion) {
    return pow(pce_expansion_deviation(expansion), 2);
}

void pce_expansion_sobol(const pce_expansion *expansion, double *main_indices,
                         double *total_indices) {
    const double deviation = pce_expansion_deviation(expansion);
    for (size_t i = 0; i < pce_inputs_count(pce_basis_inputs(expansion->basis)); i++) {
        main_indices[i] = total_indices[i] = deviation > 0 ? 0 : NAN;
    }
    for (size_t n = 0; n < pce_basis_size(expansion->basis); n++) {
        const pce_factor *factors = NULL;
        const size_t count = pce_basis_term(expansion->basis, n, &factors);
        for (size_t k = 0; k < count; k++) {
            const double share = pow(expansion->coefficients[n] / deviation, 2);
            total_indices[factors[k].input] += share;
            main_indices[factors[k].input] += count == 1 ? share : 0;
        }
    }
}
