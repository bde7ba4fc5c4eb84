#ifndef MODEL_GAUSS_H
#define MODEL_GAUSS_H

#include <stddef.h>

/* The Legendre polynomial with L(1) = 1. */
double fwd_legendre(size_t degree, double t);

/* Node `index` of the `count`-point Gauss rule on [−1, 1], largest first, and its weight. */
double fwd_gauss_node(size_t count, size_t index, double *weight);

#endif
