/* Choosing the next runs. */
#ifndef PCE_ADAPTIVE_DESIGN_H
#define PCE_ADAPTIVE_DESIGN_H

#include "pce/adaptive/belief.h"

/* Picks `count` points from a random pool, one by one. Each lowers the most what the runs at the
 * `known` points and the earlier picks leave of the prior variance, integrated over the density. */
pce_status pce_design_batch(const pce_belief *belief, pce_rng *rng, size_t known_count,
                            const double *known, size_t count, double *points, pce_error *error);

#endif
