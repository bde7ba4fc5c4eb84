/* The prior on the coefficients, and how it learns from a posterior.
 *
 * A coefficient is N(0, exp(θ · features(λ) + u)), where u has a discrete law of its own. Each such
 * mixture is stood in for by one Gaussian, its site, by expectation propagation. */
#ifndef PCE_ADAPTIVE_PRIOR_H
#define PCE_ADAPTIVE_PRIOR_H

#include "pce/adaptive/prior/decay.h"
#include "pce/adaptive/prior/mixture.h"
#include "pce/adaptive/scope.h"

enum { PCE_MAX_SCREENED = 8, PCE_KEPT_RECURRENCE = 16 };

typedef struct {
    double centre, offset; /* the site is N(centre, exp(θ · features + offset)) */
    double estimate;       /* the last posterior mean */
    double steady;         /* a running mean of those, from which trends are made */
    bool found;            /* whether that lies clear of 0 */
} pce_site;

/* For one factor of a term, the positions of the term with that factor one degree lower, of the
 * factor alone, and of the other factors. One that is not in play has the constant's position. */
typedef struct {
    uint32_t lowered, alone, others;
} pce_parents;

/* The terms in play. The first is the constant. */
typedef struct {
    pce_arena arena;
    pce_term_set terms;
    pce_site *sites;
    pce_parents (*parents)[PCE_MAX_FACTORS];
    double *typical; /* exp(θ · features) */
} pce_candidates;

typedef struct {
    const pce_scope *scope;
    pce_decay decay;
    pce_mixture mixture;
    size_t updates;
    size_t *levels;      /* [inputs]: pce_system_visible_degrees */
    size_t most_factors; /* pce_system_visible_factors */
    double *recurrences; /* [inputs][PCE_KEPT_RECURRENCE]: the first b of pce_input_recurrence */
    pce_candidates candidates;
    pce_term screened[PCE_MAX_SCREENED]; /* terms that the next candidates must include */
    size_t screened_count;
} pce_prior;

/* The candidates have an arena of their own, which the caller frees too. */
pce_prior pce_prior_create(pce_arena *arena, const pce_scope *scope);

/* Into a prior that has just been created for the same scope. The copy's candidates have only
 * their terms and sites, which is what the next choice of terms needs. */
pce_status pce_prior_copy(const pce_prior *prior, pce_prior *copy, pce_error *error);

/* Puts `count` distinct terms in play, each with the site that it has among `old`, if any. Those
 * may be the prior's own candidates. The law of decay must be tabulated far enough for them. */
pce_status pce_prior_adopt(pce_prior *prior, size_t count, const pce_term *terms,
                           const pce_candidates *old, pce_error *error);

/* False if the runs lie on a grid that is too coarse or too sparse to tell the term from lower
 * ones. */
bool pce_prior_can_see(const pce_prior *prior, const pce_term *term);

/* The variance of each site. */
void pce_prior_variances(const pce_prior *prior, double *variances);

/* Updates the structures, θ, the mixture and the sites, from a cavity for each candidate. */
pce_status pce_prior_update(pce_prior *prior, const pce_cavity *cavities, pce_error *error);

#endif
