/* Trends: patterns of high-order coefficients that the low-order ones predict. Each enters the fit
 * as one more unknown, its amplitude, so it counts only as far as the runs bear it out. */
#ifndef PCE_ADAPTIVE_TRENDS_H
#define PCE_ADAPTIVE_TRENDS_H

#include "pce/adaptive/prior.h"

enum { PCE_TREND_COUNT = 30 };

typedef struct {
    double amplitude;        /* its last posterior mean */
    pce_cavity cavity;       /* what the runs last said of it */
    double variance, earned; /* of its prior, and the part of that which the runs gave it */
} pce_trend;

/* Fills `patterns` [PCE_TREND_COUNT][candidates], which arrives as zeros, with vectors of norm 1 or
 * 0 made from the sites' estimates, and sets each trend's variance. */
pce_status pce_find_trends(const pce_prior *prior, const pce_inputs *inputs, pce_trend *trends,
                           double *patterns, pce_error *error);

#endif
