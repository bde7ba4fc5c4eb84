/* The kernel prior, fitted to runs. The caller holds BLAS to one thread. */
#ifndef PCE_ADAPTIVE_KERNEL_KRIGING_H
#define PCE_ADAPTIVE_KERNEL_KRIGING_H

#include "pce/adaptive/kernel/process.h"

#include <pcebench/pce/expansion.h>

typedef struct {
    pce_arena arena;
    pce_runs runs; /* those that it uses: the first KRIGING_MOST_RUNS */
    pce_process process;
    double centre, spread; /* the process sees (value − centre) / spread */
    double deviance;       /* in the values' units; infinite if there is no fit */
    /* [runs]: each value less its prediction from the others, and the deviation expected of that.
     */
    double *residuals, *deviations;
} pce_kriging;

/* The runs are distinct and in random order; their gradients are not used. They and the axes must
 * outlive the fit, which is to be cleared even after a failure. The shape is sought from nothing
 * or from a `start`, and refined by so many `steps`. */
pce_status pce_kriging_fit(const pce_axes *axes, const pce_runs *runs, const pce_shape *start,
                           size_t steps, pce_kriging *kriging, pce_error *error);
void pce_kriging_clear(pce_kriging *kriging);

double pce_kriging_noise(const pce_kriging *kriging); /* the deviation of a run */

/* The posterior's mean and deviation. */
pce_status pce_kriging_predict(const pce_kriging *kriging, size_t count, const double *points,
                               double *means, double *sds, pce_error *error);

/* A run, and its left-out residual over its deviation, as the runs that remain give both. */
typedef struct {
    size_t run;
    double studentised;
} pce_deletion;

/* Takes out the run of the largest studentised residual, again and again, while that is over
 * `least`. The shape and the fit itself stay. `count` arrives as the most to take. */
pce_status pce_kriging_delete(const pce_kriging *kriging, double least, size_t *count,
                              pce_deletion *deletions, pce_error *error);

typedef struct {
    int degree;       /* a cap, or negative for none */
    double tolerance; /* of the RMS difference from the posterior mean */
    size_t probe_count, draw_count;
    const double *probes, *means; /* random points, and the posterior mean there */
    double inflation;             /* a factor on the draws */
} pce_kriging_goal;

/* The posterior mean, and draws of its error. The cv_error is the RMS difference from the mean. */
pce_status pce_kriging_expand(const pce_kriging *kriging, const pce_kriging_goal *goal,
                              pce_expansion **expansion, pce_error *error);

#endif
