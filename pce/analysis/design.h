/* What the layout of the runs shows, whatever their values. */
#ifndef PCE_ANALYSIS_DESIGN_H
#define PCE_ANALYSIS_DESIGN_H

#include "pce/core/memory.h"

#include <pcebench/pce/runs.h>

/* Each text is a sentence or two, or NULL if there is nothing to say. */
typedef struct {
    const char *dependence; /* the runs are not correlated as the inputs are */
    const char *mismatch;   /* they do not follow an input's distribution */
    const char *blind_spot; /* two inputs never move together, or one has only two values */
    const char *unseen;     /* levels of an input never occur, */
    double unseen_share;    /* of this probability */
    const char *coarseness; /* they lie on a coarse grid */
    size_t *levels;         /* [input count], as from pce_runs_levels; 0 for a discrete input */
} pce_design_review;

/* The review lives in `arena`. */
pce_status pce_review_design(const pce_run_table *table, pce_arena *arena,
                             pce_design_review *review, pce_error *error);

#endif
