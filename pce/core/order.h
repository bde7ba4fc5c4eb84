#ifndef PCE_CORE_ORDER_H
#define PCE_CORE_ORDER_H

#include <stddef.h>

/* order [count] = the positions of `keys`, largest first, and equal ones by position. */
void pce_order_by_size(size_t count, const double *keys, size_t *order);

/* The position of the nearest of `count` points, and the squared distance to it. */
size_t pce_nearest(size_t dimension, size_t count, const double *points, const double *point,
                   double *least);

#endif
