/* Inside a basis. */
#ifndef PCE_BASIS_BASIS_H
#define PCE_BASIS_BASIS_H

#include "pce/basis/tiles.h"

typedef struct {
    unsigned degree; /* the highest in use */
    double *a, *b;   /* the recurrence */
} pce_recurrence;

struct pce_basis {
    pce_arena arena;
    pce_inputs *inputs;
    unsigned degree;
    pce_recurrence *axes; /* one for each input */
    pce_term_list terms;
    pce_parts parts;
    pce_tiling tiling;
    double relative_error; /* of the expansion that owns it, for pce/inputs/beyond.h; else 0 */
};

/* Making a basis: allocate it, fill in its terms, and finish it.
 * The first returns NULL when out of memory. The second frees the draft if it fails. */
pce_basis *pce_basis_allocate(const pce_inputs *inputs, size_t size, size_t factor_count);
pce_status pce_basis_finish(pce_basis *draft, pce_basis **basis, pce_error *error);

/* The terms at positions `terms` [term_count] of another basis. */
pce_status pce_basis_subset(const pce_basis *basis, size_t term_count, const size_t *terms,
                            pce_basis **subset, pce_error *error);

#endif
