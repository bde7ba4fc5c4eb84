/* What a grid hides. On k values of an input, its polynomials of degree k and up look like lower
 * ones, and no held-out run of the grid can show the error that they leave. */
#ifndef PCE_ADAPTIVE_ALIASING_H
#define PCE_ADAPTIVE_ALIASING_H

#include "pce/adaptive/belief.h"

/* A guess at the variance of the hidden terms, from the decay of those that are seen. */
double pce_hidden_variance(const pce_belief *belief);

#endif
