/* A quick guess at which outputs are hard to fit. */
#ifndef PCE_FITTING_FIELD_DIFFICULTY_H
#define PCE_FITTING_FIELD_DIFFICULTY_H

#include "pce/fitting/field/modes.h"

/* difficulties [the modes' outputs] = the share of each one's spread that least squares of a low
 * degree leaves unexplained. */
pce_status pce_find_difficulties(const pce_run_table *table, const pce_modes *modes,
                                 double *difficulties, pce_error *error);

#endif
