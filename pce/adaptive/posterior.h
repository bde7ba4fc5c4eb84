/* The posterior of x ~ N(0, diag(variances)), given Φ x + e = b with e ~ N(0, noise I).
 * The variances may span the whole range of a double. */
#ifndef PCE_ADAPTIVE_POSTERIOR_H
#define PCE_ADAPTIVE_POSTERIOR_H

#include <pcebench/pce/matrix.h>
#include <pcebench/pce/random.h>

typedef struct {
    size_t rows, columns;
    const double *variances; /* [columns] */
    double noise;
    const double *rhs; /* [rows] */
} pce_regression;

typedef struct {
    double *mean; /* [columns] */
    /* [columns]: the share of a prior variance that the runs remove, γ, and 1 − γ. */
    double *resolved, *unresolved;
    double noise_ratio; /* MacKay's factor for the noise */
    size_t draw_count;
    double *draws; /* [draw_count][columns]: draws from the posterior, less its mean */
} pce_posterior;

/* For few runs, in O(rows² columns). `matrix` is Φ, [columns][rows]. */
pce_status pce_posterior_by_runs(const pce_regression *problem, const double *matrix, pce_rng *rng,
                                 pce_posterior *posterior, pce_error *error);

/* The upper triangle of ΦᵀΦ, added to `gram` [columns][columns]. */
pce_status pce_add_gram(const pce_matrix *matrix, double *gram, pce_error *error);

/* For many runs, in O(columns³). */
pce_status pce_posterior_by_terms(const pce_regression *problem, const pce_matrix *matrix,
                                  const double *gram, pce_rng *rng, pce_posterior *posterior,
                                  pce_error *error);

#endif
