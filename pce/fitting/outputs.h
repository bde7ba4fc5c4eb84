/* A judged surrogate from ready expansions. */
#ifndef PCE_FITTING_OUTPUTS_H
#define PCE_FITTING_OUTPUTS_H

#include <pcebench/pce/surrogate.h>

/* The same from `expansions` [output count] that `adaptive` has made of these runs, with outliers
 * by their row of the table. The surrogate takes them over, even on failure. */
pce_status pce_surrogate_assemble(const pce_run_table *table, pce_expansion *const *expansions,
                                  pce_surrogate **surrogate, pce_error *error);

#endif
