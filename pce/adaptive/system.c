#include "pce/adaptive/system.h"

#include "pce/core/vectors.h"

#include <gsl/gsl_cblas.h>
#include <math.h>
#include <string.h>

enum { BLOCK_ROWS = 512, MAX_KEPT_ROWS = 32768 };

double pce_weight_limit(const pce_basis *basis, double norm) {
    return 5 * sqrt((double)pce_basis_size(basis)) / norm;
}

pce_status pce_system_create(const pce_basis *basis, const pce_runs *runs, pce_system *system,
                             pce_error *error) {
    *system = (pce_system){.basis = basis,
                           .points = runs->points,
                           .rows = runs->count,
                           .terms = pce_basis_size(basis)};
    system->weights = PCE_NEW(&system->arena, double, runs->count);
    system->values = PCE_NEW(&system->arena, double, runs->count);
    double *norms = PCE_NEW(&system->arena, double, runs->count);
    if (system->arena.failed) {
        return pce_out_of_memory(error);
    }
    const pce_status status = pce_basis_norms(basis, runs->count, runs->points, norms, NULL, error);
    if (status != PCE_OK) {
        return status;
    }
    for (size_t m = 0; m < runs->count; m++) {
        if (!isfinite(norms[m])) {
            return pce_fail(error, PCE_INVALID,
                            "a run lies so far into an input's tail that the polynomials overflow");
        }
        system->weights[m] = fmin(runs->row_weights[m], pce_weight_limit(basis, norms[m]));
        system->values[m] = system->weights[m] * runs->values[m];
    }
    return runs->count > MAX_KEPT_ROWS ? PCE_OK
                                       : pce_matrix_design(basis, runs->count, runs->points,
                                                           system->weights, &system->matrix, error);
}

void pce_system_clear(pce_system *system) {
    pce_matrix_free(system->matrix);
    pce_arena_free(&system->arena);
}

/* Up to BLOCK_ROWS rows of Φ, from `first` on. */
static pce_status block_of(const pce_system *system, size_t first, pce_matrix **part,
                           pce_error *error) {
    const size_t dimension = pce_inputs_count(pce_basis_inputs(system->basis));
    return pce_matrix_design(system->basis, pce_min_size(BLOCK_ROWS, system->rows - first),
                             system->points + first * dimension, system->weights + first, part,
                             error);
}

static pce_status add_to_gram(pce_system *system, size_t first, double *scratch, pce_error *error) {
    pce_matrix *part = NULL;
    const pce_status status = block_of(system, first, &part, error);
    if (status == PCE_OK) {
        const int head = (int)system->head, count = (int)pce_matrix_row_count(part);
        pce_matrix_columns(part, system->head, NULL, scratch);
        cblas_dsyrk(CblasColMajor, CblasUpper, CblasTrans, head, count, 1, scratch, count, 1,
                    system->gram, head);
        pce_matrix_column_norms(part, scratch);
        for (size_t n = 0; n < system->terms; n++) {
            system->norms[n] = hypot(system->norms[n], scratch[n]);
        }
    }
    pce_matrix_free(part);
    return status;
}

/* The head is as large as 4e9 flops allow, within bounds. */
static pce_status store_gram(pce_system *system, pce_error *error) {
    const double affordable = fmin(fmax(sqrt(4e9 / (double)system->rows), 300), 800);
    const size_t head = system->head = pce_min_size(system->terms, (size_t)affordable);
    system->gram = PCE_NEW(&system->arena, double, (head * head));
    system->norms = PCE_NEW(&system->arena, double, system->terms);
    double *scratch = PCE_NEW(&system->arena, double, (BLOCK_ROWS * head + system->terms));
    if (system->arena.failed) {
        return pce_out_of_memory(error);
    }
    pce_status status = PCE_OK;
    for (size_t first = 0; first < system->rows && status == PCE_OK; first += BLOCK_ROWS) {
        status = add_to_gram(system, first, scratch, error);
    }
    return status;
}

pce_status pce_system_store(pce_system *system, size_t spare_columns, pce_error *error) {
    if (system->rows > PCE_FEW_RUNS) {
        return store_gram(system, error);
    }
    const size_t size = (system->terms + spare_columns) * system->rows;
    system->columns = PCE_NEW(&system->arena, double, size);
    if (!system->columns) {
        return pce_out_of_memory(error);
    }
    pce_matrix_columns(system->matrix, system->terms, NULL, system->columns);
    return PCE_OK;
}

pce_status pce_system_misfit(const pce_system *system, const double *x, const double *b,
                             double *misfit, pce_error *error) {
    const pce_status status =
        pce_basis_combine(system->basis, x, system->rows, system->points, misfit, error);
    for (size_t m = 0; m < system->rows; m++) {
        misfit[m] = (b ? b[m] : 0) - system->weights[m] * misfit[m];
    }
    return status;
}

pce_status pce_system_transposed(const pce_system *system, const double *y, double *scratch,
                                 double *x, pce_error *error) {
    if (system->matrix) {
        pce_matrix_apply_transposed(system->matrix, 1, y, x);
        return PCE_OK;
    }
    memset(x, 0, system->terms * sizeof(double));
    for (size_t first = 0; first < system->rows; first += BLOCK_ROWS) {
        pce_matrix *part = NULL;
        const pce_status status = block_of(system, first, &part, error);
        if (status != PCE_OK) {
            return status;
        }
        pce_matrix_apply_transposed(part, 1, y + first, scratch);
        pce_add_scaled(system->terms, 1, scratch, x);
        pce_matrix_free(part);
    }
    return PCE_OK;
}
