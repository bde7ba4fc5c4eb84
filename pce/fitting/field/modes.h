/* The principal components of many outputs: whether they move together, and how. */
#ifndef PCE_FITTING_FIELD_MODES_H
#define PCE_FITTING_FIELD_MODES_H

#include "pce/core/memory.h"

#include <pcebench/pce/runs.h>

/* output k = centres[k] + spreads[k] Σ_j shapes[j][k] scores[j]. Each output is scaled by its own
 * spread, so that a small one counts as much as a large one. */
typedef struct {
    size_t output_count; /* 0 if sharing modes would gain nothing */
    size_t *outputs;     /* their places in the table */
    size_t mode_count;   /* all that are above rounding level, the largest first */
    double *centres, *spreads;
    double *shapes; /* [mode_count][output_count], orthonormal */
    double *sizes;  /* [mode_count]: the RMS of each mode's scores */
    double *scores; /* [table count][mode_count]; NaN in a run that failed */
} pce_modes;

/* An output that is constant, or missing where most are not, is left out. */
pce_status pce_find_modes(const pce_run_table *table, pce_arena *arena, pce_modes *modes,
                          pce_error *error);

#endif
