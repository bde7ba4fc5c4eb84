/* Bayesian regression on polynomial terms, as the rest of the adaptive method sees it.
 * A learner goes through a growing list of runs. */
#ifndef PCE_ADAPTIVE_LEARNER_H
#define PCE_ADAPTIVE_LEARNER_H

#include "pce/adaptive/schedule.h"
#include "pce/adaptive/scope.h"

typedef struct pce_learner pce_learner;

typedef struct {
    const pce_inputs *inputs; /* they must outlive the learner */
    int degree;               /* a cap, or PCE_ANY_DEGREE */
    unsigned without;         /* a sum of pce_addon */
} pce_learner_settings;

pce_status pce_learner_create(const pce_learner_settings *settings, pce_learner **learner,
                              pce_error *error);
void pce_learner_free(pce_learner *learner);

/* Learns from `runs`, which are in random order and begin with those of earlier calls. Runs whose
 * value is NaN or whose weight is 0 are left out. After a failure it has forgotten them all. */
pce_status pce_learner_update(pce_learner *learner, const pce_runs *runs,
                              const pce_monitor *monitor, pce_error *error);

/* The `count` points that add the most to runs at the `known` ones. They follow the density while
 * all values are equal. */
pce_status pce_learner_design(const pce_learner *learner, pce_rng *rng, size_t known_count,
                              const double *known, size_t count, double *points, pce_error *error);

/* A run's value less its prediction from all other runs, and the deviation predicted for that, with
 * the noise. It flatters, since the prior has seen the run. */
typedef struct {
    double residual, deviation;
} pce_check;

/* In the values' units. With too few runs to check the fit, posterior_sd and noise are NaN. */
typedef struct {
    pce_arena arena;
    pce_basis *basis;
    /* Its cv_error is that of a new run: the root of posterior_sd² + noise² + undetermined². */
    pce_expansion_parts parts;
    double posterior_sd, noise; /* deviations: of the fit and its draws, and of a run */
    const double *hidden_draws; /* like the parts' draws, for `undetermined`; NULL if that is 0 */
    bool exact;          /* whether a few terms fit the runs far better than the posterior mean */
    pce_check *left_out; /* [runs]; NaN for a repeat, a run not learned, or equal values */
} pce_conclusion;

/* The final fit, with more care than one that only guides a design. `runs` are as for an update,
 * but a copy of the learner learns them. The conclusion is to be cleared even after a failure. */
pce_status pce_learner_conclude(const pce_learner *learner, const pce_runs *runs, pce_effort effort,
                                const pce_monitor *monitor, pce_conclusion *conclusion,
                                pce_error *error);
void pce_conclusion_clear(pce_conclusion *conclusion);

#endif
