/* Weighted runs on one basis: the linear system Φ α ≈ b. A run has a row for its value, and then
 * one for each derivative that it knows. */
#ifndef PCE_ADAPTIVE_SYSTEM_H
#define PCE_ADAPTIVE_SYSTEM_H

#include "pce/adaptive/scope.h"
#include "pce/core/memory.h"

#include <pcebench/pce/solver.h>

typedef struct {
    pce_arena arena;
    const pce_basis *basis;
    const double *points;
    size_t runs, rows, terms;
    size_t *first_row;   /* [runs + 1] */
    size_t *kinds;       /* [rows]: 0 for a value, or 1 + the input of a derivative */
    double *weights;     /* [runs]: of the values */
    double *all_weights; /* as pce_matrix_gradient_design takes them; NULL with no derivatives */
    double *values;      /* [rows]: b */
    pce_matrix *matrix;  /* NULL where even its table would be too large to keep */
    /* Once prepared for many runs: the columns' norms, and R of Φ = Q R for the first `head` of
     * them. */
    double *norms, *triangle;
    size_t head;
    bool collinear; /* whether those are nearly dependent */
} pce_system;

/* The largest weight that a run may have, given √(Σ φ²) at its point. Where the basis is large, so
 * are the polynomials left out of it, which act as noise. */
double pce_weight_limit(const pce_scope *scope, const pce_basis *basis, double norm);

size_t pce_system_row_count(const pce_runs *runs);

/* The number of degrees of an input that runs on a grid can tell apart, or 0 if they lie on none.
 */
size_t pce_system_visible_degrees(const pce_runs *runs, size_t input);

/* If every run differs from one point in at most k inputs, as on a star or a sparse grid, terms in
 * more inputs are sums of others at the runs. Returns k, or k + 1 with derivatives. `scratch` has
 * room for 2 numbers a run. */
size_t pce_system_visible_factors(const pce_runs *runs, double *scratch);

/* What takes a derivative to one per standard deviation of its input, or NaN if it has no row. */
double pce_system_slope_unit(const pce_runs *runs, size_t run, size_t input);

/* The runs must have row weights. A derivative is taken per standard deviation of its input, and
 * has its input's `slope_weights` times its run's weight. The runs and the basis must outlive the
 * system, which is to be cleared even after a failure. */
pce_status pce_system_create(const pce_scope *scope, const pce_basis *basis, const pce_runs *runs,
                             const double *slope_weights, pce_system *system, pce_error *error);
void pce_system_clear(pce_system *system);

/* The same rows for another basis. */
pce_status pce_system_matrix(const pce_system *system, const pce_basis *basis, pce_matrix **matrix,
                             pce_error *error);

/* R of Φ = Q R for the first `count` columns, and the norms of all unless NULL. Both arrive as 0.
 */
pce_status pce_system_factorise(const pce_system *system, size_t count, double *triangle,
                                double *norms, pce_error *error);

/* misfit = b − Φ x, for any b [rows]. The two must not overlap, and NULL stands for b = 0. */
pce_status pce_system_misfit(const pce_system *system, const double *x, const double *b,
                             double *misfit, pce_error *error);

/* x = Φᵀ y. `scratch` is as long as x. */
pce_status pce_system_transposed(const pce_system *system, const double *y, double *scratch,
                                 double *x, pce_error *error);

#endif
