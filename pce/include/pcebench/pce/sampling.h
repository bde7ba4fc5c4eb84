/* Where to run the model (a strategy), and how to weight each run (a weighting). */
#ifndef PCEBENCH_PCE_SAMPLING_H
#define PCEBENCH_PCE_SAMPLING_H

#include <pcebench/pce/basis.h>

PCE_BEGIN_API

/* Row m of the system is multiplied by row_weights[m]: this is w, not w². */
typedef struct {
    const char *name;
    const char *summary;
    pce_status (*compute)(const pce_basis *basis, size_t count, const double *points,
                          double *row_weights, pce_error *error);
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
} pce_strategy;

/* The built-in descriptors, by position (NULL past the last) or by name (NULL if unknown). */
const pce_strategy *pce_strategy_at(size_t index);
const pce_strategy *pce_strategy_find(const char *name);
const pce_weighting *pce_weighting_at(size_t index);
const pce_weighting *pce_weighting_find(const char *name);

/* Draws a design. `weighting` NULL means the strategy's own; `row_weights` [count] may be NULL. */
pce_status pce_sample(const pce_strategy *strategy, const pce_weighting *weighting,
                      const pce_basis *basis, pce_rng *rng, size_t count, double *points,
                      double *row_weights, pce_error *error);

PCE_END_API

#endif
