/* How many runs each stage learns, and how hard it works on them. */
#ifndef PCE_ADAPTIVE_SCHEDULE_H
#define PCE_ADAPTIVE_SCHEDULE_H

#include "pce/adaptive/posterior/posterior.h"

enum { PCE_FEW_RUNS = 1000 }; /* up to here runs are designed */

typedef enum { PCE_FULL_EFFORT, PCE_LOW_EFFORT } pce_effort;

typedef struct {
    size_t runs, rows; /* a derivative is a row too */
    bool final;        /* whether an expansion is to be taken from its end */
    pce_effort effort;
    int threads;
} pce_goal;

typedef struct {
    size_t runs;
    size_t held_back; /* of them, until the rest have been learned */
    const pce_backend *backend;
    size_t terms;   /* beside the linear ones */
    size_t rounds;  /* of choosing the terms anew, unless the fit settles sooner */
    size_t updates; /* of the prior, in each round */
    double settled; /* the change in a round, of the loss of a run left out, under which it has */
    bool final;
    int threads;
} pce_stage;

/* The stage after one of `learned` runs. */
pce_stage pce_next_stage(size_t learned, const pce_goal *goal);

#endif
