/* The field, as the forward solvers see it.
 *
 * They work outwards from the midpoint, in the distance s = |x − ½|. Modes are even and odd about
 * the midpoint in turn, so the left side determines the right. */
#ifndef MODEL_KL_H
#define MODEL_KL_H

#include <pcebench/model.h>

enum { FWD_LEFT, FWD_RIGHT, FWD_SIDES };

/* Each mode is a Chebyshev series on each of some equal panels of s in [0, ½]. */
struct fwd_kl {
    size_t dimension;
    size_t mode_count; /* of those above rounding level */
    size_t panel_count;
    double *eigenvalues;
    double *series; /* [mode_count][fwd_kl_series_size], of φ_k on the left side */
};

size_t fwd_kl_series_size(const fwd_kl *kl);

/* The series [FWD_SIDES][fwd_kl_series_size] of Σ_k scale √λ_k φ_k ξ_k. */
void fwd_kl_combine(const fwd_kl *kl, double scale, const double *point, double *series);

/* Sums one series at `count` distances. `values` may be `distances`. */
void fwd_kl_sum(const fwd_kl *kl, const double *series, size_t count, const double *distances,
                double *values);

#endif
