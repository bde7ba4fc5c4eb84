/* The machinery that the laws of several distributions share. */
#ifndef PCE_INPUTS_LAWS_LAWS_H
#define PCE_INPUTS_LAWS_LAWS_H

#include "pce/inputs/marginal.h"

#define PCE_MAX_COMPUTED_DEGREE 100

/* pce_law.recurrence for one that was computed. */
static inline void pce_stored_recurrence(const pce_marginal *m, unsigned n, double *a, double *b) {
    *a = m->a[n];
    *b = m->b[n];
}

/* Runs the recurrence (a, b) at `count` standard values: φ_n(xi[m]) goes to
 * values[(n − 1) stride + m], for 1 ≤ n ≤ degree. `xi` must not overlap `values`. */
void pce_run_recurrence(const double *a, const double *b, unsigned degree, size_t count,
                        const double *xi, size_t stride, double *values);

/* ---- classical.c: the laws whose polynomials solve (σ ρ φ_n′)′ = −λ_n ρ φ_n ---- */

/* The law at one s, where dξ/ds = σ. */
typedef struct {
    double xi;
    double log_density; /* log σ ρ */
    double probability;
} pce_place;

typedef struct pce_classical {
    double (*unfold)(double s); /* ξ */
    pce_place (*locate)(const pce_marginal *m, double s);
    /* Turns a rough ξ, which may lie outside the support, into an s, and `width` into a step in s.
     * `least` is a rough lower bound on a positive ξ. */
    double (*start)(double xi, double least, double *width);
    bool quadratic; /* λ_n = n (n + shape[0] + shape[1] − 1), and not just n */
} pce_classical;

double pce_classical_induced(const pce_marginal *m, unsigned degree, double probability);
double pce_classical_quantile(const pce_marginal *m, double probability, bool upper);

/* ---- mesh.c: any continuous law, from its density alone ---- */

/* Lays a quadrature rule over m->range for the density of m->law, and computes the recurrence.
 * A truncated input gets a law of its own. */
pce_status pce_mesh_lay(pce_marginal *m, pce_arena *arena, pce_error *error);
double pce_mesh_tail(const pce_marginal *m, double t, bool upper);
double pce_mesh_quantile(const pce_marginal *m, double probability, bool upper);
double pce_mesh_induced(const pce_marginal *m, unsigned degree, double probability);
double pce_mesh_draw(const pce_marginal *m, pce_rng *rng);
double pce_bounded_envelope(const pce_marginal *m, double xi);

/* ---- levels.c: finitely many values ---- */

/* Sets m->levels to the distinct values, ascending, each with the sum of its weights. `weights`
 * may be NULL for ones. */
pce_status pce_levels_gather(pce_marginal *m, size_t count, const double *values,
                             const double *weights, pce_arena *arena, pce_error *error);

/* Gives m the law of m->levels. Its degree stops before a polynomial passes `swing` halfway between
 * two levels. */
pce_status pce_levels_define(pce_marginal *m, double swing, pce_arena *arena, pce_error *error);

/* Then one of these gives it polynomials: its own, or Legendre's on its range. */
pce_status pce_levels_orthogonalise(pce_marginal *m, pce_arena *arena, pce_error *error);
void pce_levels_use_legendre(pce_marginal *m);

/* For levels with Legendre's polynomials: the recurrence, and the induced quantile's nearest level.
 */
void pce_legendre_recurrence(const pce_marginal *m, unsigned n, double *a, double *b);
double pce_legendre_induced(const pce_marginal *m, unsigned degree, double probability);

/* Where the recurrence is unstable at x, puts the exact φ_n(x) in values[(n − 1) stride]. */
void pce_levels_correct(const pce_marginal *m, unsigned degree, size_t count, const double *x,
                        size_t x_stride, size_t stride, double *values);

#endif
