/* Where some of the runs cluster, such as those that failed. */
#ifndef PCE_ANALYSIS_REGION_H
#define PCE_ANALYSIS_REGION_H

#include "pce/core/memory.h"

#include <pcebench/pce/runs.h>

typedef struct {
    const char *condition; /* such as "a > 0.9 and b < 2"; NULL if chance explains where they lie */
    double probability;    /* of the region */
    size_t inside, marked_inside, outside, marked_outside; /* runs */
} pce_region;

/* Of the runs that have `marks` [table count]. The region must gain `least_evidence` in
 * log-likelihood, beyond the cost of the search. Its text lives in `arena`. */
pce_status pce_find_region(const pce_run_table *table, const bool *marks, double least_evidence,
                           pce_arena *arena, pce_region *region, pce_error *error);

#endif
