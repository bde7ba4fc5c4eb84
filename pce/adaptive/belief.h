/* What is believed of one output: the prior, the noise, and the posterior that they give. */
#ifndef PCE_ADAPTIVE_BELIEF_H
#define PCE_ADAPTIVE_BELIEF_H

#include "pce/adaptive/learner.h"
#include "pce/adaptive/prior/structures.h"

/* Values, coefficients and the noise are in units in which the values vary by about 1. */
typedef struct {
    pce_arena arena;
    pce_prior prior;
    pce_trend trends[PCE_TREND_COUNT];
    double noise, least_noise; /* variances, of a value of weight 1 */
    double *slope_noises;      /* [inputs]: the same, of each input's derivative */
    double loss;    /* mean −2 log density of a value that is left out, less a constant */
    size_t learned; /* runs */
    /* The last posterior. Its arrays are in the arena of the prior's candidates. */
    pce_basis *basis;
    double *coefficients; /* [basis size]: the mean */
    double *draws;        /* [DRAWS][basis size]: of its error */
    pce_check *left_out;  /* [learned] */
    double variance;      /* the posterior's, averaged over random points */
    bool exact;           /* whether an exact fit has replaced the mean */
} pce_belief;

/* Both return NULL when out of memory. A copy has no posterior until it learns. */
pce_belief *pce_belief_create(const pce_scope *scope, double least_noise);
pce_belief *pce_belief_copy(const pce_belief *belief);
void pce_belief_free(pce_belief *belief);

/* Makes the noise of a value at least `least`, and that of a derivative as much in its own way. */
void pce_belief_raise_noise(pce_belief *belief, double least);

/* The runs on a basis, with each derivative at the weight at which it is as noisy as a value. */
pce_status pce_belief_system(const pce_belief *belief, const pce_basis *basis, const pce_runs *runs,
                             pce_system *system, pce_error *error);

/* The mean square of DRAWS expansions, at each of `count` random points. */
pce_status pce_probe_draws(const pce_basis *basis, const double *draws, size_t count, pce_rng *rng,
                           double *variances, pce_error *error);

#endif
