/* The usable runs, one for each distinct point. */
#ifndef PCE_ADAPTIVE_DISTINCT_H
#define PCE_ADAPTIVE_DISTINCT_H

#include "pce/core/memory.h"

#include <pcebench/pce/solver.h>

typedef struct {
    pce_arena arena;
    size_t count;
    double *points, *values, *weights;
    double scatter; /* the standard deviation among runs at the same point */
} pce_distinct_runs;

/* Leaves out runs whose value is NaN or whose weight is 0. `merged` arrives as zeros, and its arena
 * is to be freed even after a failure. */
pce_status pce_find_distinct(const pce_runs *runs, pce_distinct_runs *merged, pce_error *error);

/* Puts the last run first. There must be at least one. */
void pce_reverse_runs(pce_distinct_runs *runs, size_t dimension);

#endif
