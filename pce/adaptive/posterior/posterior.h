/* The posterior of x ~ N(0, diag(variances)), given Φ x + e = rhs with e ~ N(0, noise I).
 * The variances may span hundreds of orders of magnitude. */
#ifndef PCE_ADAPTIVE_POSTERIOR_H
#define PCE_ADAPTIVE_POSTERIOR_H

#include "pce/adaptive/posterior/system.h"

typedef struct {
    const pce_system *system;
    size_t columns;
    const double *extra_columns; /* [columns − the system's terms][rows] */
    const double *variances;     /* [columns] */
    double noise;
    const double *rhs; /* [rows] */
    int threads;
} pce_regression;

typedef struct {
    double *mean; /* [columns] */
    /* [columns]: the share γ of a prior variance that the runs remove, and 1 − γ. */
    double *resolved, *unresolved;
    /* [rows]: K⁻¹ rhs and the diagonal of K⁻¹, for the runs' covariance K. Their ratio is a row's
     * error when it is left out, and 1 / precision the variance of that. */
    double *unexplained, *precisions;
    double least_noise; /* that the back end can work with next time */
    size_t draw_count;
    double *draws; /* [draw_count][columns]: draws from the posterior, less its mean */
} pce_posterior;

typedef struct {
    bool exact; /* only then may there be extra columns */
    pce_status (*prepare)(pce_system *system, pce_error *error); /* may be NULL */
    /* The mean may arrive as a first guess. */
    pce_status (*solve)(const pce_regression *problem, pce_rng *rng, pce_posterior *posterior,
                        pce_error *error);
} pce_backend;

extern const pce_backend pce_few_runs;  /* exact, in O(rows² columns) */
extern const pce_backend pce_many_runs; /* approximate, in O(rows columns) */

/* Check `arena->failed` afterwards. */
pce_posterior pce_posterior_create(pce_arena *arena, size_t rows, size_t columns,
                                   size_t draw_count);

/* For Φ = Q `triangle`: the upper triangular root = R⁻¹, where [I; Φ diag(deviations) / noise_sd] =
 * Q′ R. Then root rootᵀ is the posterior covariance of x / deviations. Both are [count][count]. */
pce_status pce_posterior_root(size_t count, const double *triangle, const double *deviations,
                              double noise_sd, double *root, pce_error *error);

#endif
