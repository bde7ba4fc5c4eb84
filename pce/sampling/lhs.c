/* Latin hypercube: each input visits each of M cells of equal probability once. */
#include "pce/core/memory.h"
#include "pce/sampling/strategies.h"

static pce_status draw(const pce_basis *basis, pce_rng *rng, size_t count, double *points,
                       pce_error *error) {
    const pce_inputs *inputs = pce_basis_inputs(basis);
    const size_t dimension = pce_inputs_count(inputs);
    pce_arena arena = {0};
    size_t *cells = PCE_NEW(&arena, size_t, count);
    if (arena.failed) {
        return pce_arena_fail(&arena, error);
    }
    for (size_t i = 0; i < dimension; i++) {
        const pce_input *input = pce_inputs_at(inputs, i);
        pce_draw_permutation(rng, count, cells);
        for (size_t m = 0; m < count; m++) {
            points[m * dimension + i] = pce_draw_in_cell(input, rng, cells[m], count);
        }
    }
    pce_arena_free(&arena);
    return PCE_OK;
}

const pce_strategy pce_strategy_lhs = {
    .name = "lhs",
    .summary = "Latin hypercube: the inputs' density, stratified in each input",
    .draw = draw,
    .ignores_terms = true,
};
