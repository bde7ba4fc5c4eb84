/* Inside a matrix: A[m][n] = row_weights[m] · table[head of n][m] · table[tail of n][m] ·
 * scales[n].
 *
 * A design matrix tabulates the parts of its basis. A dense one has no basis: every head is row 0
 * of the table, which holds ones, and the tail of column n is row n + 1. */
#ifndef PCE_MATRIX_MATRIX_H
#define PCE_MATRIX_MATRIX_H

#include "pce/basis/basis.h"

#include <pcebench/pce/matrix.h>

struct pce_matrix {
    pce_arena arena;
    size_t rows, columns;
    const pce_basis *basis; /* or NULL */
    size_t part_count, stride;
    double *table;       /* [part_count][stride], zero past `rows` */
    double *row_weights; /* [rows] */
    double *scales;      /* [columns] */
};

#endif
