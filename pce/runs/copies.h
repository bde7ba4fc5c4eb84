/* Runs that repeat another's point with fewer digits, as after a spreadsheet or single precision.
 */
#ifndef PCE_RUNS_COPIES_H
#define PCE_RUNS_COPIES_H

#include "pce/runs/runs.h"

/* The runs, with each rounded copy at the point that it was rounded from. If that move explains the
 * difference of their values, the copy's becomes NaN, and `original` [count] names the other run.
 * Elsewhere it names the run itself. Check `arena->failed` afterwards. */
pce_runs pce_restore_copies(const pce_runs *runs, pce_arena *arena, size_t *original);

#endif
