/* The prior on the coefficients, and how it learns from a posterior.
 *
 * A coefficient is N(0, exp(θ · features(λ) + u)), where u has a discrete law of its own. Each such
 * mixture is stood in for by one Gaussian, its site, by expectation propagation. */
#ifndef PCE_ADAPTIVE_PRIOR_H
#define PCE_ADAPTIVE_PRIOR_H

#include "pce/adaptive/decay.h"

enum { PCE_MIXTURE_SIZE = 12, PCE_MAX_SUSPECTS = 8 };

typedef struct {
    double centre, offset; /* the site is N(centre, exp(θ · features + offset)) */
    double estimate;       /* the last posterior mean */
    bool found;            /* whether that lies three deviations from 0 */
} pce_site;

/* The terms in play. The first is the constant. */
typedef struct {
    pce_arena arena;
    pce_term_set terms;
    pce_site *sites;
} pce_candidates;

typedef struct {
    pce_decay decay;
    double mixture[PCE_MIXTURE_SIZE]; /* the law of u */
    size_t updates;
    size_t *levels; /* [inputs]: pce_runs_levels */
    pce_candidates candidates;
    pce_term suspects[PCE_MAX_SUSPECTS]; /* terms that the next candidates must include */
    size_t suspect_count;
} pce_prior;

/* What the runs and the other sites say of a coefficient: that it is N(mean, variance). */
typedef struct {
    double mean, variance;
} pce_cavity;

/* The candidates have an arena of their own, which the caller frees too. */
pce_prior pce_prior_create(pce_arena *arena, size_t dimension);

/* Replaces the candidates by the `count` terms of largest variance, or by all that there are, with
 * a total degree of at most `max_order`. */
pce_status pce_prior_select(pce_prior *prior, const pce_inputs *inputs, size_t count,
                            unsigned max_order, pce_error *error);

/* False if the runs lie on a grid that is too coarse to tell the term from lower ones. */
bool pce_prior_can_see(const pce_prior *prior, const pce_term *term);

/* exp(θ · features) of the n-th candidate. */
double pce_prior_typical(const pce_prior *prior, size_t n);

/* The variance of each site. */
void pce_prior_variances(const pce_prior *prior, double *variances);

/* Updates the symmetry, θ, the mixture and the sites, from a cavity for each candidate. */
pce_status pce_prior_update(pce_prior *prior, const pce_cavity *cavities, pce_error *error);

/* Looks for the set of inputs whose odd terms the cavities show to vanish. */
pce_status pce_prior_find_mirror(pce_prior *prior, const pce_cavity *cavities, pce_error *error);

#endif
