/* The operator through which solvers reach a matrix A, whether or not it is stored.
 * A matrix is immutable, so threads may share one. Blocks of vectors lie one after another. */
#ifndef PCEBENCH_PCE_MATRIX_H
#define PCEBENCH_PCE_MATRIX_H

#include <pcebench/pce/basis.h>

PCE_BEGIN_API

typedef struct pce_matrix pce_matrix;

/* A copy of `values`, [columns][rows]. */
pce_status pce_matrix_dense(size_t rows, size_t columns, const double *values, pce_matrix **matrix,
                            pce_error *error);

/* A[m][n] = row_weights[m] φ_n(points[m]), with weights of 1 for NULL. It is never stored: each
 * column is the product of two from a much smaller table. `basis` must outlive it. */
pce_status pce_matrix_design(const pce_basis *basis, size_t count, const double *points,
                             const double *row_weights, pce_matrix **matrix, pce_error *error);

/* A diag(scales). */
pce_status pce_matrix_scale_columns(const pce_matrix *matrix, const double *scales,
                                    pce_matrix **scaled, pce_error *error);
void pce_matrix_free(pce_matrix *matrix);

size_t pce_matrix_row_count(const pce_matrix *matrix);
size_t pce_matrix_column_count(const pce_matrix *matrix);

/* y = A x for `count` vectors. The cost follows the number of nonzeros of x. */
void pce_matrix_apply(const pce_matrix *matrix, size_t count, const double *x, double *y);

/* x = Aᵀ y for `count` vectors. */
void pce_matrix_apply_transposed(const pce_matrix *matrix, size_t count, const double *y,
                                 double *x);

/* block[k] = the column columns[k], for k < count. NULL stands for 0, 1, … count − 1. */
void pce_matrix_columns(const pce_matrix *matrix, size_t count, const size_t *columns,
                        double *block);

/* The 2-norm of every column. */
void pce_matrix_column_norms(const pce_matrix *matrix, double *norms);

PCE_END_API

#endif
