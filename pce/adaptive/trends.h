/* Trends: patterns of high-order coefficients that the low-order ones predict. Each enters the fit
 * as one more unknown, its amplitude, so it counts only as far as the runs bear it out. */
#ifndef PCE_ADAPTIVE_TRENDS_H
#define PCE_ADAPTIVE_TRENDS_H

#include "pce/adaptive/prior.h"

enum { PCE_TREND_COUNT = 30 };

/* Fills `patterns` [PCE_TREND_COUNT][candidates], which arrives as zeros, with vectors of norm 1 or
 * 0, from the sites' estimates. `variances` [PCE_TREND_COUNT] gets for each the amplitude's square
 * at which it is as large as its terms' prior. */
pce_status pce_find_trends(const pce_prior *prior, const pce_inputs *inputs, double *patterns,
                           double *variances, pce_error *error);

#endif
