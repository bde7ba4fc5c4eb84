/* Inside a matrix: A[m][n] = row_weights[m] · table[head of n][m] · table[tail of n][m] ·
 * scales[n].
 *
 * A design matrix tabulates the parts of its basis. A dense one has no basis: every head is row 0
 * of the table, which holds ones, and the tail of column n is row n + 1.
 *
 * With derivative rows, several rows share a point, and so a place in the table. */
#ifndef PCE_MATRIX_MATRIX_H
#define PCE_MATRIX_MATRIX_H

#include "pce/basis/basis.h"

#include <pcebench/pce/matrix.h>

/* Kind 0 is the value at a point, and kind i + 1 the derivative in input i. */
typedef struct {
    uint32_t point, kind;
} pce_row;

#define PCE_NO_ROW UINT32_MAX

struct pce_matrix {
    pce_arena arena;
    size_t rows, columns;
    const pce_basis *basis; /* or NULL */
    size_t point_count, part_count, stride;
    double *table;       /* [part_count][stride], zero past `point_count` */
    double *row_weights; /* [rows] */
    double *scales;      /* [columns] */

    /* These are NULL without derivative rows. */
    double *slopes;   /* [first compound][stride] */
    pce_row *sources; /* [rows] */
    uint32_t *row_at; /* [kind][stride], or PCE_NO_ROW */
};

/* A design matrix with derivative rows. weights [count][1 + input count] holds, for each point, the
 * weight of its row of φ_n and then of its row of each ∂φ_n/∂x_i in physical units, or NaN where it
 * has no such row. The rows are in that order. The table has one entry a point, not a row. */
pce_status pce_matrix_gradient_design(const pce_basis *basis, size_t count, const double *points,
                                      const double *weights, pce_matrix **matrix, pce_error *error);

/* The rows `rows` [count] of `matrix`, as a matrix of their own. */
pce_status pce_matrix_select_rows(const pce_matrix *matrix, size_t count, const size_t *rows,
                                  pce_matrix **selection, pce_error *error);

#endif
