/* The posterior through the precision P = I + S ΦᵀΦ S / noise of x / S, where S = diag(√variances).
 * The mean is refined against Φ itself, which restores what squaring it has lost. */
#include "pce/adaptive/posterior.h"

#include "pce/core/memory.h"
#include "pce/core/vectors.h"

#include <gsl/gsl_cblas.h>
#include <lapacke.h>
#include <math.h>

enum { BLOCK_ROWS = 512, REFINEMENTS = 3 };

pce_status pce_add_gram(const pce_matrix *matrix, double *gram, pce_error *error) {
    const size_t rows = pce_matrix_row_count(matrix), columns = pce_matrix_column_count(matrix);
    pce_arena arena = {0};
    double *block = PCE_NEW(&arena, double, BLOCK_ROWS *columns);
    if (arena.failed) {
        return pce_arena_fail(&arena, error);
    }
    pce_status status = PCE_OK;
    for (size_t first = 0; first < rows && status == PCE_OK; first += BLOCK_ROWS) {
        const size_t count = pce_min_size(BLOCK_ROWS, rows - first);
        size_t chosen[BLOCK_ROWS];
        for (size_t m = 0; m < count; m++) {
            chosen[m] = first + m;
        }
        pce_matrix *part = NULL;
        status = pce_matrix_select_rows(matrix, count, chosen, &part, error);
        if (status == PCE_OK) {
            pce_matrix_columns(part, columns, NULL, block);
            cblas_dsyrk(CblasColMajor, CblasUpper, CblasTrans, (int)columns, (int)count, 1, block,
                        (int)count, 1, gram, (int)columns);
        }
        pce_matrix_free(part);
    }
    pce_arena_free(&arena);
    return status;
}

/* inverse = R⁻¹, where P = RᵀR. */
static bool factorise(const pce_regression *problem, const double *gram, const double *scales,
                      double *inverse) {
    const size_t columns = problem->columns;
    for (size_t j = 0; j < columns; j++) {
        const double scale = scales[j] / problem->noise;
        for (size_t i = 0; i <= j; i++) {
            inverse[j * columns + i] = scales[i] * gram[j * columns + i] * scale;
        }
        inverse[j * (columns + 1)] += 1e-12 * inverse[j * (columns + 1)] + 1;
    }
    const int size = (int)columns;
    return LAPACKE_dpotrf_work(LAPACK_COL_MAJOR, 'U', size, inverse, size) == 0 &&
           LAPACKE_dtrtri_work(LAPACK_COL_MAJOR, 'U', 'N', size, inverse, size) == 0;
}

static void multiply(size_t size, const double *triangle, enum CBLAS_TRANSPOSE form, double *x) {
    cblas_dtrmv(CblasColMajor, CblasUpper, form, CblasNonUnit, (int)size, triangle, (int)size, x,
                1);
}

/* Leaves b − Φ mean in `misfit`. */
static void find_mean(const pce_regression *problem, const pce_matrix *matrix, const double *scales,
                      const double *inverse, double *misfit, double *step, double *mean) {
    pce_scale(problem->rows, 1, problem->rhs, misfit);
    for (size_t pass = 0; pass < REFINEMENTS; pass++) {
        pce_matrix_apply_transposed(matrix, 1, misfit, step);
        for (size_t n = 0; n < problem->columns; n++) {
            step[n] = scales[n] * step[n] / problem->noise - mean[n] / scales[n];
        }
        multiply(problem->columns, inverse, CblasTrans, step);
        multiply(problem->columns, inverse, CblasNoTrans, step);
        for (size_t n = 0; n < problem->columns; n++) {
            mean[n] += scales[n] * step[n];
        }
        pce_matrix_apply(matrix, 1, mean, misfit);
        for (size_t m = 0; m < problem->rows; m++) {
            misfit[m] = problem->rhs[m] - misfit[m];
        }
    }
}

/* 1 − γ is the diagonal of P⁻¹. Returns Σ γ. */
static double resolve(size_t columns, const double *inverse, pce_posterior *posterior) {
    double total = 0;
    for (size_t j = 0; j < columns; j++) {
        for (size_t i = 0; i <= j; i++) {
            posterior->unresolved[i] += inverse[j * columns + i] * inverse[j * columns + i];
        }
    }
    for (size_t n = 0; n < columns; n++) {
        posterior->resolved[n] = fmax(1 - posterior->unresolved[n], 1e-12);
        total += posterior->resolved[n];
    }
    return total;
}

pce_status pce_posterior_by_terms(const pce_regression *problem, const pce_matrix *matrix,
                                  const double *gram, pce_rng *rng, pce_posterior *posterior,
                                  pce_error *error) {
    const size_t rows = problem->rows, columns = problem->columns;
    pce_arena arena = {0};
    double *scales = PCE_NEW(&arena, double, columns);
    double *inverse = PCE_NEW(&arena, double, columns *columns);
    double *step = PCE_NEW(&arena, double, columns);
    double *misfit = PCE_NEW(&arena, double, rows);
    if (arena.failed) {
        return pce_arena_fail(&arena, error);
    }
    for (size_t n = 0; n < columns; n++) {
        scales[n] = sqrt(problem->variances[n]);
    }
    if (!factorise(problem, gram, scales, inverse)) {
        pce_arena_free(&arena);
        return pce_fail(error, PCE_FAILED, "the Gram matrix of the runs is not finite");
    }
    find_mean(problem, matrix, scales, inverse, misfit, step, posterior->mean);
    const double spare = fmax((double)rows - resolve(columns, inverse, posterior), 1e-6);
    posterior->noise_ratio = pce_dot(rows, misfit, misfit) / (problem->noise * spare);
    for (size_t s = 0; s < posterior->draw_count; s++) {
        double *draw = posterior->draws + s * columns;
        for (size_t n = 0; n < columns; n++) {
            draw[n] = pce_rng_normal(rng);
        }
        multiply(columns, inverse, CblasNoTrans, draw);
        for (size_t n = 0; n < columns; n++) {
            draw[n] *= scales[n];
        }
    }
    pce_arena_free(&arena);
    return PCE_OK;
}
