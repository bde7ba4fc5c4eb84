/* Statistics straight from the coefficients of an orthonormal basis. */
#ifndef PCE_ANALYSIS_EXACT_H
#define PCE_ANALYSIS_EXACT_H

#include "pce/expansion/bundle.h"

/* The *figures* of one output: these two, a main index for each input, and then a total one. */
enum { PCE_MEAN, PCE_SD, PCE_INDICES };

static inline size_t pce_figure_count(const pce_inputs *inputs) {
    return PCE_INDICES + 2 * pce_inputs_count(inputs);
}

/* Whether a bundle's statistics follow from its coefficients, but for its bounds. */
static inline bool pce_is_exact(const pce_bundle *bundle) {
    return bundle->scale.unit == 0 && pce_inputs_independent(pce_bundle_inputs(bundle));
}

void pce_exact_figures(const pce_basis *basis, const double *coefficients, double *figures);

/* As for pce_surrogate_second_order, given the standard deviation. */
void pce_exact_second_order(const pce_basis *basis, const double *coefficients, double deviation,
                            double *indices);

#endif
