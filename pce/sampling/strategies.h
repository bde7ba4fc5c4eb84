/* The built-in descriptors, and the steps that several strategies share. */
#ifndef PCE_SAMPLING_STRATEGIES_H
#define PCE_SAMPLING_STRATEGIES_H

#include <pcebench/pce/sampling.h>

extern const pce_strategy pce_strategy_mc, pce_strategy_csa, pce_strategy_csa_slides,
    pce_strategy_asymptotic, pce_strategy_coherence, pce_strategy_induced, pce_strategy_lhs,
    pce_strategy_sobol;

extern const pce_weighting pce_weighting_none, pce_weighting_christoffel, pce_weighting_asymptotic,
    pce_weighting_coherence;

/* Draws the `size` standard variables of one family together, for a basis of total degree p. */
typedef void pce_group_law(pce_rng *rng, double p, size_t size, double *xi);

/* Draws each point group by group: bounded inputs from the Chebyshev density, and the others from
 * the given laws. `gamma` fills [0, 4p], as for shape 1, and is moved to suit each input's shape.
 */
void pce_draw_groups(const pce_basis *basis, pce_group_law *normal, pce_group_law *gamma,
                     pce_rng *rng, size_t count, double *points);

/* Scales xi [size] to the given 2-norm. */
void pce_set_radius(size_t size, double radius, double *xi);

/* A point in a uniformly random direction, at the given distance from the origin. */
void pce_draw_on_sphere(pce_rng *rng, size_t size, double radius, double *xi);

/* A uniform draw from cell `cell` of `cell_count` equal parts of (0, 1), as a value of `input`. */
double pce_draw_in_cell(const pce_input *input, pce_rng *rng, size_t cell, size_t cell_count);

/* Fills `order` with a random permutation of 0 … count − 1. */
void pce_draw_permutation(pce_rng *rng, size_t count, size_t *order);

#endif
