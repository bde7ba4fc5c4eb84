/* A polynomial chaos expansion Σ α_n φ_n of one output. Immutable, so threads may share one. */
#ifndef PCEBENCH_PCE_EXPANSION_H
#define PCEBENCH_PCE_EXPANSION_H

#include <pcebench/pce/basis.h>

PCE_BEGIN_API

typedef struct pce_expansion pce_expansion;

/* Copies the terms of `basis` whose coefficients are not zero. `cv_error` is an estimate of the
 * RMS error in the output's units, or NaN where there is none. */
pce_status pce_expansion_create(const pce_basis *basis, const double *coefficients, double cv_error,
                                pce_expansion **expansion, pce_error *error);
void pce_expansion_free(pce_expansion *expansion);

const pce_basis *pce_expansion_basis(const pce_expansion *expansion); /* may have no terms */
const double *pce_expansion_coefficients(const pce_expansion *expansion);
double pce_expansion_cv_error(const pce_expansion *expansion);

pce_status pce_expansion_evaluate(const pce_expansion *expansion, size_t count,
                                  const double *points, double *values, pce_error *error);

double pce_expansion_mean(const pce_expansion *expansion);
double pce_expansion_variance(const pce_expansion *expansion);
double pce_expansion_deviation(const pce_expansion *expansion); /* the standard deviation */

/* Main and total Sobol indices, one for each input. NaN where the variance is zero. */
void pce_expansion_sobol(const pce_expansion *expansion, double *main_indices,
                         double *total_indices);

PCE_END_API

#endif
