/* What an output cannot pass. Bounds count only if lo < hi, and either may be infinite. */
#ifndef PCE_RUNS_BOUNDS_H
#define PCE_RUNS_BOUNDS_H

#include <pcebench/pce/runs.h>

#include <math.h>

#define PCE_UNBOUNDED ((pce_interval){-INFINITY, INFINITY})

static inline bool pce_has_bound(pce_interval bounds) {
    return bounds.lo < bounds.hi && (isfinite(bounds.lo) || isfinite(bounds.hi));
}

/* The same bounds, with infinite ends where there are none. */
static inline pce_interval pce_open_bounds(pce_interval bounds) {
    return bounds.lo < bounds.hi ? bounds : PCE_UNBOUNDED;
}

/* A NaN stays one. */
static inline double pce_clamp(pce_interval bounds, double value) {
    const pce_interval open = pce_open_bounds(bounds);
    return value < open.lo ? open.lo : value > open.hi ? open.hi : value;
}

/* The floor and the ceiling that the runs show, infinite where there is none. Each is an extreme
 * value that at least 3 runs share exactly, and no fewer than share the next value, as they would
 * if the output were only rounded. Those runs take at least 3 values of every continuous input, so
 * that no grid or symmetry explains the tie. Values that are NaN are passed over. */
pce_interval pce_runs_bounds(const pce_runs *runs);

#endif
