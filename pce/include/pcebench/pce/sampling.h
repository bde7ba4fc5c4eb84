/* Where to run the model (a strategy), and how to weight each run (a weighting). */
#ifndef PCEBENCH_PCE_SAMPLING_H
#define PCEBENCH_PCE_SAMPLING_H

#include <pcebench/pce/basis.h>

PCE_BEGIN_API

/* Row m of the system is multiplied by row_weights[m]: this is w, not w². */
typedef struct {
    const char *name;
    const char *summary;
    /* Fails, with the reason, where the weights do not exist, even if `count` is 0. */
    pce_status (*compute)(const pce_basis *basis, size_t count, const double *points,
                          double *row_weights, pce_error *error);
    bool ignores_terms; /* uses the basis for its inputs alone, so that any degree will do */
    bool normalised;    /* the mean square of w φ_n is 1, not just some constant */
} pce_weighting;

typedef struct {
    const char *name;
    const char *summary;
    const pce_weighting *weighting; /* its own weights; NULL for none */
    /* Fails, with the reason, where the strategy does not exist. NULL if it always does. */
    pce_status (*check)(const pce_inputs *inputs, pce_error *error);
    /* Fills `points`, [count][input count], in physical units. */
    pce_status (*draw)(const pce_basis *basis, pce_rng *rng, size_t count, double *points,
                       pce_error *error);
    bool ignores_terms; /* as for a weighting */
} pce_strategy;

/* The built-in descriptors, by position (NULL past the last) or by name (NULL if unknown). */
const pce_strategy *pce_strategy_at(size_t index);
const pce_strategy *pce_strategy_find(const char *name);
const pce_weighting *pce_weighting_at(size_t index);
const pce_weighting *pce_weighting_find(const char *name);

/* Draws a design. `weighting` NULL means the strategy's own; `row_weights` [count] may be NULL.
 * With a `count` of 0 it only checks that both exist for the inputs, and needs no `rng`. */
pce_status pce_sample(const pce_strategy *strategy, const pce_weighting *weighting,
                      const pce_basis *basis, pce_rng *rng, size_t count, double *points,
                      double *row_weights, pce_error *error);

/* The physical value below which the density φ_degree² ρ of one input has the given probability,
 * strictly between 0 and 1. Degree 0 gives the input's own quantile. */
double pce_input_quantile(const pce_input *input, unsigned degree, double probability);

/* The probability that the input lies farther out than x, on x's side of the median. */
double pce_input_tail(const pce_input *input, double x);

PCE_END_API

#endif
