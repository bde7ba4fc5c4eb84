/* Folders of formats 1 and 2, which had their tables and no store. */
#ifndef EXPERIMENTS_SIMULATORS_RUN_IMPORT_H
#define EXPERIMENTS_SIMULATORS_RUN_IMPORT_H

#include "experiments/simulators/run_store.h"

/* Gives an empty store the points and the failures. The points that had an answer count as done,
 * and are to get their values from `runs`, the text of runs.csv. That loses the rows that cannot be
 * trusted, and `remarks` then gets a line. */
pce_status run_import(run_store *store, const pce_inputs *inputs, size_t format, GString *runs,
                      GString *remarks, pce_error *error);

#endif
