/* Finding the runs that the others contradict. */
#ifndef PCE_ADAPTIVE_BLEND_OUTLIERS_H
#define PCE_ADAPTIVE_BLEND_OUTLIERS_H

#include "pce/adaptive/blend/candidate.h"

/* Given a kernel's fit of all the runs, it sets `expected` [runs] at each outlier to what the
 * others predict there. */
pce_status pce_find_outliers(const pce_candidate *kernel, double *expected, pce_error *error);

#endif
