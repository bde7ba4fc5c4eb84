/* One run for each distinct point. */
#ifndef PCE_RUNS_MERGE_H
#define PCE_RUNS_MERGE_H

#include "pce/runs/runs.h"

typedef struct {
    pce_runs runs;  /* in the order of their first appearance */
    size_t *origin; /* [runs.count]: the first given run at each point */
    size_t *place;  /* [given count]: where each run has gone, or SIZE_MAX if it is left out */
    double scatter; /* the standard deviation among runs at the same point */
    /* The part of it that the means no longer show. An error in predicting them, taken in
     * quadrature with this, is the error in predicting one new run. */
    double hidden_scatter;
} pce_merged_runs;

/* Different values at a point become their mean, with the weight of them all. A run that is only
 * listed again, even with fewer digits, adds nothing, and one whose value is NaN or whose weight is
 * 0 is left out. */
pce_status pce_merge_runs(const pce_runs *given, pce_arena *arena, pce_merged_runs *merged,
                          pce_error *error);

/* The scatter, as far as enough of the points were run again for it to hold at all of them. */
static inline double pce_shown_noise(const pce_merged_runs *merged) {
    return merged->scatter < 2 * merged->hidden_scatter ? merged->scatter
                                                        : 2 * merged->hidden_scatter;
}

#endif
