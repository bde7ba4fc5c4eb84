/* Sobol' points under Owen's nested scrambling.
 *
 * In each input the first 2^k points fall in different cells of width 2^−k. Scrambling therefore
 * permutes those cells, by swapping the halves of each dyadic interval at random, and leaves each
 * point uniform in its cell. GSL's sequence has 40 dimensions. More inputs go in blocks of 40 whose
 * rows are paired at random, which is Owen's Latin supercube. */
#include "pce/core/memory.h"
#include "pce/sampling/strategies.h"

#include <gsl/gsl_qrng.h>

enum { BLOCK = 40, MAX_POINTS = 1 << 30 };

/* The plain sequence, point m going to row rows[m]. GSL leaves out the first point, the origin. */
static void fill_block(gsl_qrng *sequence, size_t count, const size_t *rows, size_t stride,
                       double *block) {
    gsl_qrng_init(sequence);
    for (size_t i = 0; i < sequence->dimension; i++) {
        block[rows[0] * stride + i] = 0;
    }
    for (size_t m = 1; m < count; m++) {
        gsl_qrng_get(sequence, block + rows[m] * stride);
    }
}

/* images[c] is where cell c goes. Each round splits every cell in two. */
static void draw_nested_permutation(pce_rng *rng, size_t cell_count, size_t *images) {
    images[0] = 0;
    for (size_t size = 1; size < cell_count; size *= 2) {
        for (size_t cell = size; cell-- > 0;) {
            const size_t image = 2 * images[cell] + pce_rng_below(rng, 2);
            images[2 * cell] = image;
            images[2 * cell + 1] = image ^ 1;
        }
    }
}

static pce_status draw(const pce_basis *basis, pce_rng *rng, size_t count, double *points,
                       pce_error *error) {
    if (count > MAX_POINTS) {
        return pce_fail(error, PCE_TOO_LARGE, "sobol gives at most %d points", MAX_POINTS);
    }
    const pce_inputs *inputs = pce_basis_inputs(basis);
    const size_t dimension = pce_inputs_count(inputs);
    size_t cell_count = 1;
    while (cell_count < count) {
        cell_count *= 2;
    }
    pce_arena arena = {0};
    size_t *rows = PCE_NEW(&arena, size_t, cell_count);
    size_t *images = PCE_NEW(&arena, size_t, cell_count);
    gsl_qrng sequence = {.type = gsl_qrng_sobol,
                         .state = PCE_NEW(&arena, char, gsl_qrng_sobol->state_size(BLOCK))};
    if (arena.failed) {
        return pce_arena_fail(&arena, error);
    }
    for (size_t m = 0; m < count; m++) {
        rows[m] = m; /* the first block keeps its order, so that its leading rows are even too */
    }
    for (size_t first = 0; first < dimension; first += BLOCK) {
        sequence.dimension = (unsigned)pce_min_size(dimension - first, BLOCK);
        if (first > 0) {
            pce_draw_permutation(rng, count, rows);
        }
        fill_block(&sequence, count, rows, dimension, points + first);
    }
    for (size_t i = 0; i < dimension; i++) {
        draw_nested_permutation(rng, cell_count, images);
        for (size_t m = 0; m < count; m++) {
            double *x = &points[m * dimension + i];
            const size_t cell = images[(size_t)(*x * (double)cell_count)];
            *x = pce_draw_in_cell(pce_inputs_at(inputs, i), rng, cell, cell_count);
        }
    }
    pce_arena_free(&arena);
    return PCE_OK;
}

const pce_strategy pce_strategy_sobol = {
    .name = "sobol",
    .summary = "scrambled Sobol' points: the inputs' density, with low discrepancy",
    .draw = draw,
    .ignores_terms = true,
};
