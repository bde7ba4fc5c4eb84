/* A study's settings, turned into what its trials share. Threads only read it.
 *
 * Inside this library `error` is never NULL, so a chain of calls may end in error->status. */
#ifndef EXPERIMENTS_STUDIES_PLAN_H
#define EXPERIMENTS_STUDIES_PLAN_H

#include "experiments/studies/settings.h"

#include <pcebench/model.h>

typedef struct {
    settings_store *store;
    const study_settings *settings; /* in `store`, with every default filled in */
    pce_inputs *inputs;
    size_t dimension;
    study_methods methods;
    pce_basis *basis; /* NULL if nothing needs one */

    /* Convergence only. */
    study_model model;
    fwd_function *built_in;            /* behind `model`, or NULL */
    double *test_points, *test_values; /* see test_set.h */
    double test_norm;
} study_plan;

/* `plan` needs plan_clear even after a failure. */
pce_status plan_create(const study_settings *settings, const study_descriptors *own,
                       study_plan *plan, pce_error *error);
void plan_clear(study_plan *plan);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(study_plan, plan_clear)

const study_method *plan_method(const study_plan *plan, const char *name); /* NULL if absent */

/* Cells stand in columns by sample count and rows by sparsity, from the two lists or at the centres
 * of a grid. In a small basis, neighbours on a grid may have one size. */
void plan_cell_size(const study_settings *settings, size_t term_count, size_t column, size_t row,
                    size_t *samples, size_t *sparsity);

#endif
