/* The few columns that steer a campaign with too many outputs to learn each. */
#ifndef PCE_CAMPAIGN_GUIDES_H
#define PCE_CAMPAIGN_GUIDES_H

#include "pce/core/memory.h"

#include <pcebench/pce/runs.h>

/* A table at the same points: the outputs' leading modes, and then some of the outputs that have no
 * part in them, which take turns as the runs grow. `mode_count` tells how many are modes. A mode's
 * error is what it adds to its outputs' relative errors, as their RMS. */
pce_status pce_find_guides(const pce_run_table *runs, pce_arena *arena, pce_run_table *guides,
                           size_t *mode_count, pce_error *error);

#endif
