/* The posterior of x ~ N(0, diag(variances)), given Φ x + e = rhs with e ~ N(0, noise I).
 * The variances may span hundreds of orders of magnitude. */
#ifndef PCE_ADAPTIVE_POSTERIOR_H
#define PCE_ADAPTIVE_POSTERIOR_H

#include "pce/adaptive/system.h"

typedef struct {
    const pce_system *system;
    size_t rows, columns;    /* with few runs, the system's spare columns count */
    const double *variances; /* [columns] */
    double noise;
    const double *rhs; /* [rows] */
} pce_regression;

/* The arrays arrive as zeros. */
typedef struct {
    double *mean; /* [columns] */
    /* [columns]: the share γ of a prior variance that the runs remove, and 1 − γ. */
    double *resolved, *unresolved;
    double *unexplained; /* [rows]: K⁻¹ rhs for the runs' covariance K; with few runs only */
    double noise_ratio;  /* what to multiply the noise by, to raise the marginal likelihood */
    size_t draw_count;
    double *draws; /* [draw_count][columns]: draws from the posterior, less its mean */
} pce_posterior;

/* Exact, in O(rows² columns). */
pce_status pce_posterior_of_few(const pce_regression *problem, pce_rng *rng,
                                pce_posterior *posterior, pce_error *error);

/* Approximate, in O(rows columns). Here the mean may arrive as a first guess. */
pce_status pce_posterior_of_many(const pce_regression *problem, pce_rng *rng,
                                 pce_posterior *posterior, pce_error *error);

#endif
