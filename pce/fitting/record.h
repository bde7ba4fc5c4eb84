/* What a surrogate keeps of the runs that it was fitted to. */
#ifndef PCE_FITTING_RECORD_H
#define PCE_FITTING_RECORD_H

#include "pce/surrogate/surrogate.h"

/* Fails, naming the run, if one is outside the table's bounds. The table must have names. */
pce_status pce_check_bounds(const pce_run_table *table, pce_error *error);

/* Gives every output its bounds, its counts of runs and its evidence, before any statistic is asked
 * for. With `infer`, a side without a declared bound takes that which the runs show. */
pce_status pce_record_runs(pce_surrogate *surrogate, const pce_run_table *table, bool infer,
                           pce_error *error);

#endif
