/* The induced measure ρ Σ φ_n² / N, drawn exactly. It is an equal mixture of product densities,
 * one for each term, so any set of terms will do. */
#include "pce/sampling/strategies.h"

static pce_status draw_dependent(const pce_basis *basis, pce_rng *rng, size_t count, double *points,
                                 pce_error *error) {
    return pce_draw_tilted(basis, false, rng, count, points, error);
}

static pce_status draw(const pce_basis *basis, pce_rng *rng, size_t count, double *points,
                       pce_error *error) {
    const pce_inputs *inputs = pce_basis_inputs(basis);
    if (!pce_inputs_independent(inputs)) {
        return pce_draw_in_blocks(draw_dependent, basis, rng, count, points, error);
    }
    for (size_t m = 0; m < count; m++) {
        pce_draw_induced(basis, rng, points + m * pce_inputs_count(inputs));
    }
    return PCE_OK;
}

const pce_strategy pce_strategy_induced = {
    .name = "induced",
    .summary = "exact draws from ρ Σ φ² / N, the optimal density for least squares",
    .weighting = &pce_weighting_christoffel,
    .draw = draw,
    .follows_dependence = true,
};
