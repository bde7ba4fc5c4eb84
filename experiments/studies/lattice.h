/* The cells of a study, as columns of sample counts and rows of sparsities. */
#ifndef EXPERIMENTS_STUDIES_LATTICE_H
#define EXPERIMENTS_STUDIES_LATTICE_H

#include "experiments/studies/results.h"

typedef struct {
    const study_results *results;
    size_t columns, rows; /* a convergence study has one row */
} lattice;

lattice lattice_of(const study_results *results);

/* The sizes come from the two lists, or are the centres of a grid. In a small basis, neighbours on
 * a grid may have one size. */
void lattice_size(const lattice *cells, size_t column, size_t row, size_t *samples,
                  size_t *sparsity);
const study_cell *lattice_cell(const lattice *cells, const char *method, size_t column, size_t row);

/* Where a column or row lies: a fraction on a grid, and otherwise the count in its list. */
double lattice_position(size_t grid, const size_t *list, size_t index);

/* Results with every cell of the plan. */
pce_status results_lay_out(const study_plan *plan, study_results **results, pce_error *error);

#endif
