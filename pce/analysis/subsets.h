/* A weighted sample of one output that reaches as far into a tail as is asked, by the subset
 * simulation of Au and Beck: each level keeps its farthest tenth, and grows Markov chains from it.
 */
#ifndef PCE_ANALYSIS_SUBSETS_H
#define PCE_ANALYSIS_SUBSETS_H

#include "pce/expansion/bundle.h"
#include "pce/runs/event.h"

/* 0 if no value within the bounds is in the event, 1 if all are, and otherwise NaN. */
double pce_event_certainty(pce_event event, pce_interval bounds);

typedef struct {
    pce_event event; /* the levels move towards it */
    /* They end at the first that holds this probability in its farthest tenth; with 0, at the first
     * whose farthest tenth is inside the event. */
    double probability;
    size_t level_size, members;
} pce_subset_plan;

typedef struct {
    size_t count;
    double *values;  /* [count][members] */
    double *weights; /* [count]; they sum to 1 */
    double least;    /* the probability that the sample can just tell from 0; 0 if it is complete */
} pce_weighted_sample;

/* Of a bundle's only output. Every other draw of its error has the detail of its remainder added as
 * noise. */
pce_status pce_sample_subsets(const pce_bundle *bundle, const pce_subset_plan *plan, pce_rng *rng,
                              pce_arena *arena, pce_weighted_sample *sample, pce_error *error);

#endif
