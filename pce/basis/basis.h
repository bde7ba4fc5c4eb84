/* Inside a basis.
 *
 * Each term is split into two *parts* of about equal degree, its head and its tail. Far fewer parts
 * than terms exist (441 against 10626 for 20 inputs at degree 4), so a table of the parts' values
 * stands in for the design matrix.
 *
 * Part 0 is the constant. Then come φ_1 … φ_degree of each input, and last the compound parts. */
#ifndef PCE_BASIS_BASIS_H
#define PCE_BASIS_BASIS_H

#include "pce/core/memory.h"

#include <pcebench/pce/basis.h>

typedef struct {
    uint32_t head, tail;
} pce_part_pair;

typedef struct {
    unsigned degree;     /* the highest in use */
    uint32_t first_part; /* of φ_1 */
    double *a, *b;       /* the recurrence */
} pce_axis;

/* Products with Φᵀ go tile by tile: a group of heads against a few tails, all in registers. */
enum { PCE_TILE_HEADS = 4, PCE_TILE_TAILS = 3 };
#define PCE_NO_TERM UINT32_MAX

typedef struct {
    uint32_t tails[PCE_TILE_TAILS];
    uint32_t terms[PCE_TILE_TAILS][PCE_TILE_HEADS]; /* or PCE_NO_TERM */
} pce_tile;

typedef struct {
    uint32_t heads[PCE_TILE_HEADS];
    size_t first_tile, tile_count;
} pce_head_group;

struct pce_basis {
    pce_arena arena;
    pce_inputs *inputs;
    size_t size;
    unsigned degree;
    size_t *first_factor; /* [size + 1], into `factors` */
    pce_factor *factors;

    pce_axis *axes; /* one for each input */
    size_t part_count, first_compound;
    pce_part_pair *compounds; /* each is the product of two earlier parts */
    pce_part_pair *splits;    /* [size] */

    size_t group_count;
    pce_head_group *groups;
    pce_tile *tiles;
};

/* Making a basis: allocate it, fill in `first_factor` and `factors`, and finish it.
 * The first returns NULL when out of memory. The second frees the draft if it fails. */
pce_basis *pce_basis_allocate(const pce_inputs *inputs, size_t size, size_t factor_count);
pce_status pce_basis_finish(pce_basis *draft, pce_basis **basis, pce_error *error);

/* The steps of finishing. */
pce_status pce_basis_split_terms(pce_basis *basis, pce_error *error);
pce_status pce_basis_lay_tiles(pce_basis *basis, pce_error *error);

/* table[part][m] = the part's value at points[m], for m < count ≤ stride. */
void pce_basis_tabulate(const pce_basis *basis, size_t count, const double *points, size_t stride,
                        double *table);

#endif
