#include "pce/solvers/shortlist.h"

#include "pce/core/vectors.h"

#include <float.h>
#include <gsl/gsl_cblas.h>
#include <gsl/gsl_sort_double.h>
#include <math.h>
#include <string.h>

void pce_shortlist_init(pce_shortlist *list, pce_arena *arena, const pce_matrix *matrix) {
    const size_t stride = pce_padded(pce_matrix_row_count(matrix));
    const size_t columns = pce_matrix_column_count(matrix);
    const size_t capacity =
        pce_min_size(columns, (size_t)fmin(16 + 0.8 * sqrt((double)columns), 256));
    *list = (pce_shortlist){.matrix = matrix,
                            .norms = PCE_NEW(arena, double, columns),
                            .correlations = PCE_NEW(arena, double, columns),
                            .near = PCE_NEW(arena, size_t, columns),
                            .scores = PCE_NEW(arena, double, columns),
                            .residual = PCE_NEW(arena, double, stride),
                            .capacity = capacity,
                            .columns = PCE_NEW(arena, size_t, capacity),
                            .entries = PCE_NEW(arena, double, (capacity * stride))};
    if (arena->failed) {
        return;
    }
    pce_matrix_column_norms(matrix, list->norms);
    double longest = DBL_MIN;
    for (size_t n = 0; n < columns; n++) {
        longest = list->norms[n] > longest ? list->norms[n] : longest;
    }
    list->scale = ldexp(1, -ilogb(longest));
    pce_set_scaled(columns, list->scale, list->norms, list->norms);
}

double pce_shortlist_correlate(pce_shortlist *list, const double *y) {
    const size_t columns = pce_matrix_column_count(list->matrix);
    pce_matrix_apply_transposed(list->matrix, 1, y, list->correlations);
    pce_set_scaled(columns, list->scale, list->correlations, list->correlations);
    return fabs(list->correlations[cblas_idamax((int)columns, list->correlations, 1)]);
}

static void update_residual(pce_shortlist *list, const pce_lasso *lasso) {
    pce_lasso_residual(lasso, list->residual);
    list->noise = 4 * DBL_EPSILON * pce_norm(lasso->qr.q_stride, list->residual);
}

/* How far the residual lies past the column's constraint |aᵀ r| ≤ bound, beyond rounding. */
static double overshoot(const pce_shortlist *list, size_t column, double correlation,
                        double bound) {
    return (fabs(correlation) - bound) / list->norms[column] - list->noise;
}

/* Lists the columns nearest to entering, or none if no column is past the bound. */
static void draw_up(pce_shortlist *list, const pce_lasso *lasso, double bound) {
    const size_t stride = lasso->qr.q_stride;
    pce_shortlist_correlate(list, list->residual);
    for (size_t k = 0; k < lasso->qr.count; k++) {
        list->correlations[lasso->qr.columns[k]] = 0;
    }
    size_t near_count = 0;
    for (size_t n = 0, columns = pce_matrix_column_count(list->matrix); n < columns; n++) {
        list->near[near_count] = n;
        near_count += fabs(list->correlations[n]) > 0.75 * bound;
    }
    bool any_past = false;
    for (size_t k = 0; k < near_count; k++) {
        list->scores[k] = overshoot(list, list->near[k], list->correlations[list->near[k]], bound);
        any_past = any_past || list->scores[k] > 0;
    }
    list->count = any_past ? pce_min_size(list->capacity, near_count) : 0;
    gsl_sort_largest_index(list->columns, list->count, list->scores, 1, near_count);
    for (size_t k = 0; k < list->count; k++) {
        double *entries = list->entries + k * stride;
        list->columns[k] = list->near[list->columns[k]];
        pce_matrix_columns(list->matrix, 1, &list->columns[k], entries);
        pce_set_scaled(stride, list->scale, entries, entries);
    }
}

size_t pce_shortlist_repair(pce_shortlist *list, pce_lasso *lasso, double tolerance) {
    const size_t stride = lasso->qr.q_stride;
    const double bound = lasso->lambda * (1 + tolerance);
    update_residual(list, lasso);
    draw_up(list, lasso, bound);
    size_t admitted = 0;
    while (list->count > 0) {
        pce_dots(stride, list->count, list->entries, stride, list->residual, list->correlations);
        size_t worst = list->count;
        double farthest = 0;
        for (size_t k = 0; k < list->count; k++) {
            const double distance = overshoot(list, list->columns[k], list->correlations[k], bound);
            if (distance > farthest) {
                farthest = distance;
                worst = k;
            }
        }
        if (worst == list->count) {
            break;
        }
        double *entries = list->entries + worst * stride;
        admitted +=
            pce_lasso_admit(lasso, list->columns[worst], entries,
                            copysign(1, list->correlations[worst]), lasso->lambda * tolerance);
        list->count--;
        list->columns[worst] = list->columns[list->count];
        memmove(entries, list->entries + list->count * stride, stride * sizeof(double));
        update_residual(list, lasso);
    }
    return admitted;
}
