/* What is believed of one output: the prior, the noise, and the posterior that they give. */
#ifndef PCE_ADAPTIVE_BELIEF_H
#define PCE_ADAPTIVE_BELIEF_H

#include "pce/adaptive/system.h"
#include "pce/adaptive/trends.h"

/* Values, coefficients and the noise are in units in which the values vary by about 1. */
typedef struct {
    pce_arena arena;
    const pce_inputs *inputs;
    unsigned max_order;
    pce_prior prior;
    pce_trend trends[PCE_TREND_COUNT];
    double noise, least_noise; /* variances, at a row weight of 1 */
    pce_rng *rng;
    pce_basis *wide;  /* where suspects are sought */
    pce_basis *basis; /* of the candidates */
    /* The posterior mean [candidates], then draws of its error. In the candidates' arena. */
    double *coefficients;
    double doubt; /* the posterior variance, averaged over the inputs' density */
    bool exact;   /* an exact fit has replaced the mean, and `doubt` is its whole variance */
} pce_belief;

typedef struct {
    size_t terms;
    size_t rounds;  /* of choosing the terms anew */
    size_t updates; /* of the prior, in each round */
    bool final;     /* whether an expansion is to be taken from it */
} pce_effort;

/* `inputs` must outlive the belief. */
pce_status pce_belief_create(const pce_inputs *inputs, unsigned max_order, double least_noise,
                             pce_belief **belief, pce_error *error);
void pce_belief_free(pce_belief *belief);

/* Improves the prior and the noise, and ends with the posterior. The runs must have row weights. */
pce_status pce_belief_learn(pce_belief *belief, const pce_runs *runs, const pce_effort *effort,
                            pce_error *error);

/* Σ (error of prediction)² / (predicted variance), over runs that the belief has not seen. */
pce_status pce_belief_surprise(const pce_belief *belief, const pce_runs *runs, double *surprise,
                               pce_error *error);

#endif
