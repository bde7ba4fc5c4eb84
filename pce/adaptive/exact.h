/* Recognising runs that a few terms fit exactly. A Gaussian posterior only creeps towards that. */
#ifndef PCE_ADAPTIVE_EXACT_H
#define PCE_ADAPTIVE_EXACT_H

#include "pce/adaptive/terms.h"

#include <pcebench/pce/matrix.h>

typedef struct {
    size_t count;    /* of the terms that it uses; 0 if there is no such fit */
    double variance; /* of its prediction of a new run */
} pce_exact_fit;

/* Least squares on the first k columns, by falling `priorities`, for the k that predicts best. It
 * is taken only if its variance is under `bound`, and then overwrites `coefficients`. */
pce_status pce_fit_exactly(const pce_matrix *matrix, const double *values, const double *priorities,
                           double least_noise, double bound, double *coefficients,
                           pce_exact_fit *fit, pce_error *error);

#endif
