/* Sums over a basis that only the library takes. */
#ifndef PCE_BASIS_SUMS_H
#define PCE_BASIS_SUMS_H

#include <pcebench/pce/basis.h>

/* pce_basis_combine for many coefficient vectors, [vector_count][basis size], by matrix products,
 * into values [count][vector_count]. That is faster from about eight vectors on. */
pce_status pce_basis_combine_many(const pce_basis *basis, size_t vector_count,
                                  const double *coefficients, size_t count, const double *points,
                                  double *values, pce_error *error);

/* gradients[m][i] = Σ_n coefficients[n] ∂φ_n/∂x_i at points[m], exactly and in physical units. */
pce_status pce_basis_gradient(const pce_basis *basis, const double *coefficients, size_t count,
                              const double *points, double *gradients, pce_error *error);

#endif
