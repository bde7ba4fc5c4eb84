/* What is believed of one output: the prior, the noise, and the posterior that they give. */
#ifndef PCE_ADAPTIVE_BELIEF_H
#define PCE_ADAPTIVE_BELIEF_H

#include "pce/adaptive/trends.h"

#include <pcebench/pce/solver.h>

enum {
    PCE_FEW_RUNS = 1000, /* up to here, the posterior goes through the runs' covariance */
    PCE_DRAWS = 24,
};

/* Values, coefficients and the noise are in units in which the values vary by about 1. */
typedef struct {
    pce_arena arena;
    const pce_inputs *inputs;
    unsigned max_order;
    pce_prior prior;
    double noise, least_noise;          /* variances, at a row weight of 1 */
    double amplitudes[PCE_TREND_COUNT]; /* of the trends */
    double trend_wishes[PCE_TREND_COUNT];
    pce_rng *rng;
    pce_basis *basis; /* of the candidates */
    /* [1 + PCE_DRAWS][candidates]: the posterior mean, then draws of its error. It lives in the
     * candidates' arena. */
    double *coefficients;
    double doubt; /* the posterior variance, summed over the coefficients */
    /* After a final fit, the variance of a far better exact fit that has replaced the posterior
     * mean. Otherwise 0. */
    double exact_variance;
} pce_belief;

/* `inputs` must outlive the belief. */
pce_status pce_belief_create(const pce_inputs *inputs, unsigned max_order, pce_belief **belief,
                             pce_error *error);
void pce_belief_free(pce_belief *belief);

/* Makes `rounds` rounds of choosing `term_count` terms and updating the prior on them, and ends
 * with the posterior. The runs must have row weights. */
pce_status pce_belief_learn(pce_belief *belief, const pce_runs *runs, size_t term_count,
                            size_t rounds, bool final, pce_error *error);

/* Σ (error of prediction)² / (predicted variance), over runs that the belief has not seen. */
pce_status pce_belief_surprise(const pce_belief *belief, const pce_runs *runs, double *surprise,
                               pce_error *error);

#endif
