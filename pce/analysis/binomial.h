/* What a count of independent trials shows of a probability. */
#ifndef PCE_ANALYSIS_BINOMIAL_H
#define PCE_ANALYSIS_BINOMIAL_H

#include <pcebench/pce/analysis.h>

/* The 95% interval of Clopper and Pearson. `successes` need not be whole. Without trials it is from
 * 0 to 1. */
pce_interval pce_clopper_pearson(double successes, double trials);

#endif
