#include "pce/solvers/system.h"

#include "pce/basis/table.h"
#include "pce/core/vectors.h"
#include "pce/matrix/matrix.h"
#include "pce/runs/folds.h"
#include "pce/runs/runs.h"

#include <math.h>

/* weights [1 + input count] for the rows of one run. A derivative that the basis cannot describe,
 * as in a discrete input, gets no row. `table` is scratch for twice the parts. */
static void weigh_rows(const pce_basis *basis, const pce_runs *runs, size_t run, double *table,
                       double *weights) {
    const size_t dimension = pce_inputs_count(basis->inputs);
    const double *point = runs->points + run * dimension;
    double *slopes = table + basis->parts.count;
    pce_tabulate_parts(basis, 1, point, 1, table);
    pce_tabulate_slopes(basis, 1, point, 1, table, slopes);
    weights[0] = pce_run_weight(runs, run);
    for (size_t i = 0; i < dimension; i++) {
        const size_t first = basis->parts.first_of_input[i], degree = basis->axes[i].degree;
        const double ratio =
            hypot(1, pce_norm(degree, table + first)) / pce_norm(degree, slopes + first);
        const bool known = !isnan(runs->gradients[run * dimension + i]) &&
                           !pce_input_is_discrete(pce_inputs_at(basis->inputs, i));
        weights[i + 1] = known && isnormal(ratio) ? weights[0] * ratio : NAN;
    }
}

/* Replaces the rows of values in `system` by those of values and derivatives. */
static pce_status add_derivatives(const pce_basis *basis, const pce_runs *runs,
                                  pce_run_system *system, pce_error *error) {
    const size_t dimension = pce_inputs_count(basis->inputs), most = runs->count * (1 + dimension);
    double *weights = PCE_NEW(&system->arena, double, most);
    double *rhs = PCE_NEW(&system->arena, double, most);
    size_t *first_twin = PCE_NEW(&system->arena, size_t, most);
    size_t *first_row = PCE_NEW(&system->arena, size_t, runs->count);
    double *table = PCE_NEW(&system->arena, double, 2 * basis->parts.count);
    if (system->arena.failed) {
        return pce_out_of_memory(error);
    }
    for (size_t m = 0, row = 0; m < runs->count; m++) {
        double *own = weights + m * (1 + dimension);
        weigh_rows(basis, runs, m, table, own);
        first_row[m] = row;
        for (size_t kind = 0; kind <= dimension; kind++) {
            if (!isnan(own[kind])) {
                rhs[row] = kind == 0 ? system->problem.rhs[m]
                                     : own[kind] * runs->gradients[m * dimension + kind - 1];
                first_twin[row++] = first_row[system->problem.first_twin[m]];
            }
        }
    }
    system->problem.rhs = rhs;
    system->problem.first_twin = first_twin;
    return pce_matrix_gradient_design(basis, runs->count, runs->points, weights, &system->matrix,
                                      error);
}

pce_status pce_run_system_assemble(const pce_basis *basis, const pce_runs *runs,
                                   pce_run_system *system, pce_error *error) {
    *system = (pce_run_system){0};
    double *rhs = PCE_NEW(&system->arena, double, runs->count);
    size_t *first_twin = PCE_NEW(&system->arena, size_t, runs->count);
    if (system->arena.failed) {
        return pce_out_of_memory(error);
    }
    for (size_t m = 0; m < runs->count; m++) {
        rhs[m] = pce_run_weight(runs, m) * runs->values[m];
    }
    system->problem = (pce_problem){NULL, rhs, basis, first_twin};
    pce_status status = pce_find_twins(runs->count, pce_inputs_count(basis->inputs), runs->points,
                                       first_twin, error);
    if (status == PCE_OK) {
        status = runs->gradients ? add_derivatives(basis, runs, system, error)
                                 : pce_matrix_design(basis, runs->count, runs->points,
                                                     runs->row_weights, &system->matrix, error);
    }
    system->problem.matrix = system->matrix;
    return status;
}

void pce_run_system_free(pce_run_system *system) {
    pce_matrix_free(system->matrix);
    pce_arena_free(&system->arena);
}
