/* Weighted ℓ1 after Adcock, Brugiapaglia and Webster: min Σ ω_λ |x_λ| with the same constraint as
 * bpdn. The weights grow with the degree, and so favour the low-order terms. */
#include "pce/core/memory.h"
#include "pce/solvers/solvers.h"

#include <math.h>

/* ‖φ_n‖∞ for a bounded input and √(2n + 1) for any other, for n ≤ degree. */
static void input_weights(const pce_input *input, unsigned degree, double *weights) {
    /* A Jacobi polynomial is largest at an end unless both shapes are under ½. Then it is largest
     * near the middle, and a Chebyshev grid finds that to a fraction of a percent. */
    const size_t count = fmax(input->shape_a, input->shape_b) >= 0.5 ? 2 : 16 * (degree + 1) + 1;
    for (unsigned n = 0; n <= degree; n++) {
        weights[n] = input->family == PCE_JACOBI ? 0 : sqrt(2.0 * n + 1);
    }
    for (size_t k = 0; k < count && input->family == PCE_JACOBI; k++) {
        const double x = pce_input_to_physical(input, cos(M_PI * (double)k / (double)(count - 1)));
        double values[PCE_MAX_DEGREE + 1];
        pce_input_polynomials(input, degree, 1, &x, values);
        for (unsigned n = 0; n <= degree; n++) {
            weights[n] = fmax(weights[n], fabs(values[n]));
        }
    }
}

/* scales[n] = 1 / ω_n. `weights` is scratch for [input count][degree + 1] values. */
static void column_scales(const pce_basis *basis, double *weights, double *scales) {
    const pce_inputs *inputs = pce_basis_inputs(basis);
    const unsigned degree = pce_basis_degree(basis);
    const size_t length = degree + 1;
    for (size_t i = 0; i < pce_inputs_count(inputs); i++) {
        input_weights(pce_inputs_at(inputs, i), degree, weights + i * length);
    }
    for (size_t n = 0; n < pce_basis_size(basis); n++) {
        const pce_factor *factors = NULL;
        const size_t count = pce_basis_term(basis, n, &factors);
        scales[n] = 1;
        for (size_t k = 0; k < count; k++) {
            scales[n] /= weights[factors[k].input * length + factors[k].degree];
        }
    }
}

static pce_status solve(const pce_problem *problem, const pce_solve_settings *settings, double *x,
                        pce_solve_info *info, pce_error *error) {
    const pce_basis *basis = problem->basis;
    if (!basis) {
        return pce_fail(
            error, PCE_INVALID,
            "the solver wl1 takes its weights from a basis, and a bare matrix has none");
    }
    const size_t weight_count =
        pce_inputs_count(pce_basis_inputs(basis)) * (pce_basis_degree(basis) + 1);
    pce_arena arena = {0};
    double *weights = PCE_NEW(&arena, double, weight_count);
    double *scales = PCE_NEW(&arena, double, pce_basis_size(basis));
    if (arena.failed) {
        return pce_arena_fail(&arena, error);
    }
    column_scales(basis, weights, scales);

    pce_matrix *scaled = NULL;
    pce_status status = pce_matrix_scale_columns(problem->matrix, scales, &scaled, error);
    if (status == PCE_OK) {
        pce_problem unweighted = *problem;
        unweighted.matrix = scaled;
        status = pce_solver_bpdn.solve(&unweighted, settings, x, info, error);
    }
    for (size_t n = 0; n < pce_basis_size(basis); n++) {
        x[n] *= scales[n];
    }
    pce_matrix_free(scaled);
    pce_arena_free(&arena);
    return status;
}

const pce_solver pce_solver_wl1 = {
    .name = "wl1",
    .summary = "weighted l1, which favours terms of low degree",
    .solve = solve,
};
