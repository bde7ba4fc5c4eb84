/* A belief on its way through the stages. Each is rounds of choosing the terms and taking steps,
 * on one list of runs. */
#ifndef PCE_ADAPTIVE_STAGE_H
#define PCE_ADAPTIVE_STAGE_H

#include "pce/adaptive/belief.h"

/* Takes the belief to the end of `runs`, which are distinct, scaled and weighted. For a final fit,
 * a second start may take its place. */
pce_status pce_advance(pce_belief **belief, const pce_runs *runs, const pce_goal *goal,
                       const pce_monitor *monitor, pce_error *error);

#endif
