#include "pce/matrix/derivatives.h"

#include "pce/core/simd.h"
#include "pce/core/vectors.h"

#include <math.h>
#include <string.h>

enum { STRETCH = 64 };

/* A term of k factors has entries in k + 1 kinds of row. They are visited a stretch at a time. */
typedef struct {
    size_t next_point, piece; /* piece k > 0 is the derivative of factor k − 1 */
    size_t count;
    uint32_t rows[STRETCH];
    double entries[STRETCH]; /* but for the column's scale */
} stretch;

PCE_VECTORISED static bool next_stretch(const pce_matrix *matrix, size_t column, stretch *at) {
    const pce_factor *factors = NULL;
    const size_t factor_count = pce_term_factors(&matrix->basis->terms, column, &factors);
    if (at->next_point >= matrix->point_count) {
        at->next_point = 0;
        at->piece++;
    }
    if (at->piece > factor_count) {
        return false;
    }
    const size_t first = at->next_point;
    const size_t length = pce_min_size(STRETCH, matrix->point_count - first);
    memcpy(at->entries, matrix->table + first, length * sizeof(double));
    for (size_t k = 0; k < factor_count; k++) {
        const double *values = (k + 1 == at->piece ? matrix->slopes : matrix->table) + first +
                               pce_factor_part(&matrix->basis->parts, factors[k]) * matrix->stride;
#pragma omp simd
        for (size_t m = 0; m < length; m++) {
            at->entries[m] *= values[m];
        }
    }
    const size_t kind = at->piece == 0 ? 0 : factors[at->piece - 1].input + 1U;
    const uint32_t *rows = matrix->row_at + kind * matrix->stride + first;
    size_t count = 0;
    for (size_t m = 0; m < length; m++) {
        if (rows[m] != PCE_NO_ROW) {
            at->rows[count] = rows[m];
            at->entries[count++] = matrix->row_weights[rows[m]] * at->entries[m];
        }
    }
    at->count = count;
    at->next_point += length;
    return true;
}

void pce_derivatives_add_column(const pce_matrix *matrix, size_t column, double alpha, double *y) {
    for (stretch at = {0}; next_stretch(matrix, column, &at);) {
        for (size_t k = 0; k < at.count; k++) {
            y[at.rows[k]] += alpha * matrix->scales[column] * at.entries[k];
        }
    }
}

void pce_derivatives_apply(const pce_matrix *matrix, const double *x, double *y) {
    for (size_t n = matrix->columns; n-- > 0;) {
        if (x[n] != 0) {
            pce_derivatives_add_column(matrix, n, x[n], y);
        }
    }
}

void pce_derivatives_column_norms(const pce_matrix *matrix, double *norms) {
    for (size_t n = 0; n < matrix->columns; n++) {
        norms[n] = 0;
        for (stretch at = {0}; next_stretch(matrix, n, &at);) {
            norms[n] = hypot(norms[n], matrix->scales[n] * pce_norm(at.count, at.entries));
        }
    }
}

double pce_derivatives_dot(const pce_matrix *matrix, size_t column, const double *y) {
    double sum = 0;
    for (stretch at = {0}; next_stretch(matrix, column, &at);) {
        for (size_t k = 0; k < at.count; k++) {
            sum += at.entries[k] * y[at.rows[k]];
        }
    }
    return sum;
}

/* The weighted y of one kind of row. */
static void gather(const pce_matrix *matrix, const double *y, size_t kind, size_t first,
                   size_t count, double *values) {
    const uint32_t *rows = matrix->row_at + kind * matrix->stride + first;
    for (size_t m = 0; m < count; m++) {
        values[m] = rows[m] == PCE_NO_ROW ? 0 : matrix->row_weights[rows[m]] * y[rows[m]];
    }
}

PCE_VECTORISED static void fill_tangents(const pce_matrix *matrix, const double *y, size_t first,
                                         size_t count, double *tangents) {
    const pce_basis *basis = matrix->basis;
    const pce_parts *parts = &basis->parts;
    const double *table = matrix->table + first, *slopes = matrix->slopes + first;
    const size_t stride = matrix->stride;
    double *v = tangents; /* the constant's row holds each weighted y in its turn */
    for (size_t i = 0; i < pce_inputs_count(basis->inputs); i++) {
        gather(matrix, y, i + 1, first, count, v);
        for (size_t n = 0, part = parts->first_of_input[i]; n < basis->axes[i].degree;
             n++, part++) {
#pragma omp simd
            for (size_t m = 0; m < count; m++) {
                /* A slope may be infinite where there is no row. */
                tangents[part * count + m] = v[m] == 0 ? 0 : v[m] * slopes[part * stride + m];
            }
        }
    }
    for (size_t part = parts->first_compound; part < parts->count; part++) {
        const pce_part_pair pair = parts->compounds[part - parts->first_compound];
#pragma omp simd
        for (size_t m = 0; m < count; m++) {
            tangents[part * count + m] =
                tangents[pair.head * count + m] * table[pair.tail * stride + m] +
                table[pair.head * stride + m] * tangents[pair.tail * count + m];
        }
    }
    gather(matrix, y, 0, first, count, v);
    pce_set_scaled(count, 0.5, v, v);
    for (size_t part = 1; part < parts->count; part++) {
#pragma omp simd
        for (size_t m = 0; m < count; m++) {
            tangents[part * count + m] += v[m] * table[part * stride + m];
        }
    }
}

void pce_derivatives_tangents(const pce_matrix *matrix, const double *y, size_t first, size_t count,
                              double *tangents) {
    fill_tangents(matrix, y, first, count, tangents);
}
