/* Which outputs of a table share modes, and on what scale. */
#ifndef PCE_FITTING_FIELD_SHARING_H
#define PCE_FITTING_FIELD_SHARING_H

#include "pce/fitting/field/field.h"

/* Adds groups to the surrogate for the outputs that lose nothing by sharing modes, and fills in
 * their `placements` [output count]. */
pce_status pce_fit_fields(const pce_run_table *table, const pce_fit_settings *settings,
                          pce_surrogate *surrogate, pce_placement *placements, pce_error *error);

#endif
