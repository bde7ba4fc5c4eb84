#include "pce/adaptive/system.h"

#include <gsl/gsl_cblas.h>
#include <math.h>

enum { BLOCK_ROWS = 512 };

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
    return pce_matrix_design(basis, runs->count, runs->points, system->weights, &system->matrix,
                             error);
}

void pce_system_clear(pce_system *system) {
    pce_matrix_free(system->matrix);
    pce_arena_free(&system->arena);
}

static pce_status add_to_gram(pce_system *system, size_t first_row, double *block,
                              pce_error *error) {
    const size_t count = pce_min_size(BLOCK_ROWS, system->rows - first_row);
    size_t rows[BLOCK_ROWS];
    for (size_t m = 0; m < count; m++) {
        rows[m] = first_row + m;
    }
    pce_matrix *part = NULL;
    const pce_status status = pce_matrix_select_rows(system->matrix, count, rows, &part, error);
    if (status == PCE_OK) {
        pce_matrix_columns(part, system->head, NULL, block);
        cblas_dsyrk(CblasColMajor, CblasUpper, CblasTrans, (int)system->head, (int)count, 1, block,
                    (int)count, 1, system->gram, (int)system->head);
    }
    pce_matrix_free(part);
    return status;
}

/* The head is as large as 4e9 flops allow, within bounds. */
static pce_status store_gram(pce_system *system, pce_error *error) {
    const double affordable = fmin(fmax(sqrt(4e9 / (double)system->rows), 300), 800);
    const size_t head = system->head = pce_min_size(system->terms, (size_t)affordable);
    system->gram = PCE_NEW(&system->arena, double, head *head);
    system->norms = PCE_NEW(&system->arena, double, system->terms);
    double *block = PCE_NEW(&system->arena, double, head *BLOCK_ROWS);
    if (system->arena.failed) {
        return pce_out_of_memory(error);
    }
    pce_matrix_column_norms(system->matrix, system->norms);
    pce_status status = PCE_OK;
    for (size_t first = 0; first < system->rows && status == PCE_OK; first += BLOCK_ROWS) {
        status = add_to_gram(system, first, block, error);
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
