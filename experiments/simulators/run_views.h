/* The tables that show a store to its user. */
#ifndef EXPERIMENTS_SIMULATORS_RUN_VIEWS_H
#define EXPERIMENTS_SIMULATORS_RUN_VIEWS_H

#include "experiments/simulators/run_store.h"

/* Each of these texts is empty without rows, and the caller frees it with g_free. */

/* runs.csv as it is without edits: with all the runs, or only those that it was given. */
char *run_view_runs(const run_store *store, const pce_inputs *inputs, bool only_shown);
/* The rows of `runs`, under a header that the user may have changed. */
char *run_view_rows(const run_store *store, const pce_inputs *inputs, const GPtrArray *runs,
                    const char *const *header);

/* Prints `id` and the inputs of the points with ids from `first` to `last`: all, or those out. */
void run_view_print_points(const run_store *store, const pce_inputs *inputs, size_t first,
                           size_t last, bool only_out, FILE *stream);

/* Brings asked.csv, pending.csv and failures.csv up to date. One without rows is removed. */
pce_status run_views_write(const run_store *store, const pce_inputs *inputs, pce_error *error);

const char *run_view_reason(const stored_run *run);

#endif
