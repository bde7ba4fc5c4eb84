/* The law of decay: a term's typical log-variance is θ · features(λ). */
#ifndef PCE_ADAPTIVE_DECAY_H
#define PCE_ADAPTIVE_DECAY_H

#include "pce/adaptive/terms.h"

typedef struct {
    size_t dimension, size;
    double *theta;                 /* [size] */
    double *start, *spread;        /* [size]: the centre and scale of θ's own prior */
    double *logs, *log_factorials; /* of 0 … PCE_MAX_DEGREE, with log 0 = 0 */
    bool *mirrored; /* [dimension]: the inputs whose joint reflection leaves the output as it is */
} pce_decay;

pce_decay pce_decay_create(pce_arena *arena, size_t dimension);

double pce_decay_log_variance(const pce_decay *decay, const pce_term *term);

/* Whether the term changes sign when the mirrored inputs are reflected. */
bool pce_decay_is_odd(const pce_decay *decay, const pce_term *term);

/* What being odd adds to a term's log-variance. */
double *pce_decay_odd_effect(const pce_decay *decay);

/* One step up the marginal likelihood. With δ_n the change in the log-variance of term n, it
 * minimises ½ Σ (expected_n δ_n + observed_n exp(−δ_n)) − log prior(θ). For a single term that is
 * MacKay's update, δ = log(observed / expected). */
pce_status pce_decay_update(pce_decay *decay, const pce_term_set *terms, const double *observed,
                            const double *expected, pce_error *error);

#endif
