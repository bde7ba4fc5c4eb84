/* Quantiles of a weighted sample, without sorting it. */
#ifndef PCE_ANALYSIS_SELECTION_H
#define PCE_ANALYSIS_SELECTION_H

#include <stddef.h>

typedef struct {
    double value, weight;
} pce_weighted_value;

/* quantiles [count]: the values at which the weight, summed from the nearer end, passes each of the
 * `probabilities`. `scratch` has room for the `size` items. */
void pce_weighted_quantiles(size_t size, const pce_weighted_value *items, size_t count,
                            const double *probabilities, pce_weighted_value *scratch,
                            double *quantiles);

#endif
