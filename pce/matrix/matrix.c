/* Making matrices, and matrices from matrices. */
#include "pce/matrix/matrix.h"

#include "pce/core/vectors.h"

#include <string.h>

/* The most values that a matrix may store: 8 GB. */
static const double max_table_size = 1e9;

/* A matrix with weights and scales of 1, whose table is still to be filled. */
static pce_status allocate(size_t rows, size_t columns, const pce_basis *basis, pce_matrix **made,
                           pce_error *error) {
    *made = NULL;
    const size_t part_count = basis ? basis->part_count : columns + 1;
    if (rows == 0 || columns == 0) {
        pce_fail(error, PCE_INVALID, "a matrix of %zu rows and %zu columns is empty", rows,
                 columns);
        return PCE_INVALID;
    }
    if ((double)rows * (double)part_count > max_table_size) {
        pce_fail(error, PCE_TOO_LARGE,
                 "a matrix of %zu rows and %zu columns needs %.1f GB; the limit is %.0f GB", rows,
                 columns, 8e-9 * (double)rows * (double)part_count, 8e-9 * max_table_size);
        return PCE_TOO_LARGE;
    }
    pce_arena arena = {0};
    pce_matrix *matrix = PCE_NEW(&arena, pce_matrix, 1);
    const size_t stride = pce_padded(rows);
    double *table = PCE_NEW(&arena, double, (part_count * stride));
    double *row_weights = PCE_NEW(&arena, double, rows);
    double *scales = PCE_NEW(&arena, double, columns);
    if (arena.failed) {
        return pce_arena_fail(&arena, error);
    }
    for (size_t m = 0; m < rows; m++) {
        row_weights[m] = table[m] = 1;
    }
    for (size_t n = 0; n < columns; n++) {
        scales[n] = 1;
    }
    *matrix =
        (pce_matrix){arena, rows, columns, basis, part_count, stride, table, row_weights, scales};
    *made = matrix;
    return PCE_OK;
}

pce_status pce_matrix_dense(size_t rows, size_t columns, const double *values, pce_matrix **matrix,
                            pce_error *error) {
    const pce_status status = allocate(rows, columns, NULL, matrix, error);
    for (size_t n = 0; status == PCE_OK && n < columns; n++) {
        memcpy((*matrix)->table + (n + 1) * (*matrix)->stride, values + n * rows,
               rows * sizeof(double));
    }
    return status;
}

pce_status pce_matrix_design(const pce_basis *basis, size_t count, const double *points,
                             const double *row_weights, pce_matrix **matrix, pce_error *error) {
    const pce_status status = allocate(count, basis->size, basis, matrix, error);
    if (status == PCE_OK) {
        pce_basis_tabulate(basis, count, points, (*matrix)->stride, (*matrix)->table);
        if (row_weights) {
            memcpy((*matrix)->row_weights, row_weights, count * sizeof(double));
        }
    }
    return status;
}

/* The rows `rows` of a matrix, or all of them for NULL. */
static pce_status copy_rows(const pce_matrix *matrix, size_t count, const size_t *rows,
                            pce_matrix **copy, pce_error *error) {
    const pce_status status = allocate(count, matrix->columns, matrix->basis, copy, error);
    if (status != PCE_OK) {
        return status;
    }
    for (size_t part = 0; part < matrix->part_count; part++) {
        const double *source = matrix->table + part * matrix->stride;
        double *target = (*copy)->table + part * (*copy)->stride;
        for (size_t m = 0; m < count; m++) {
            target[m] = source[rows ? rows[m] : m];
        }
    }
    for (size_t m = 0; m < count; m++) {
        (*copy)->row_weights[m] = matrix->row_weights[rows ? rows[m] : m];
    }
    memcpy((*copy)->scales, matrix->scales, matrix->columns * sizeof(double));
    return PCE_OK;
}

pce_status pce_matrix_select_rows(const pce_matrix *matrix, size_t count, const size_t *rows,
                                  pce_matrix **selection, pce_error *error) {
    for (size_t m = 0; m < count; m++) {
        if (rows[m] >= matrix->rows) {
            *selection = NULL;
            return pce_fail(error, PCE_INVALID, "row %zu is not in a matrix of %zu rows", rows[m],
                            matrix->rows);
        }
    }
    return copy_rows(matrix, count, rows, selection, error);
}

pce_status pce_matrix_scale_columns(const pce_matrix *matrix, const double *scales,
                                    pce_matrix **scaled, pce_error *error) {
    const pce_status status = copy_rows(matrix, matrix->rows, NULL, scaled, error);
    for (size_t n = 0; status == PCE_OK && n < matrix->columns; n++) {
        (*scaled)->scales[n] *= scales[n];
    }
    return status;
}

void pce_matrix_free(pce_matrix *matrix) {
    if (matrix) {
        pce_arena_free(&matrix->arena);
    }
}

size_t pce_matrix_row_count(const pce_matrix *matrix) {
    return matrix->rows;
}

size_t pce_matrix_column_count(const pce_matrix *matrix) {
    return matrix->columns;
}
