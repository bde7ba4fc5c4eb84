/* Fitting outputs of a table one by one. */
#ifndef PCE_FITTING_EACH_H
#define PCE_FITTING_EACH_H

#include <pcebench/pce/fit.h>

/* Fits the `outputs` [count] side by side; one alone leaves the threads to its solver. Outliers are
 * listed by their row of the table. The caller frees `expansions` [count], even after a failure. */
pce_status pce_fit_each(const pce_run_table *table, size_t count, const size_t *outputs,
                        const pce_fit_settings *settings, pce_expansion **expansions,
                        pce_fit_info *infos, pce_error *error);

#endif
