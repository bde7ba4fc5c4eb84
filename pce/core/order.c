#include "pce/core/order.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

_Static_assert(sizeof(size_t) == sizeof(double *), "a position has room for a pointer");

static const double *key_at(const void *place) {
    const double *key;
    memcpy(&key, place, sizeof key);
    return key;
}

static int compare_keys(const void *left, const void *right) {
    const double *a = key_at(left), *b = key_at(right);
    return *a > *b ? -1 : *a < *b ? 1 : (a > b) - (a < b);
}

/* qsort passes no context, so `order` holds pointers to the keys while it runs. */
void pce_order_by_size(size_t count, const double *keys, size_t *order) {
    for (size_t n = 0; n < count; n++) {
        const double *key = keys + n;
        memcpy(order + n, &key, sizeof key);
    }
    qsort(order, count, sizeof *order, compare_keys);
    for (size_t n = 0; n < count; n++) {
        order[n] = (size_t)(key_at(order + n) - keys);
    }
}

size_t pce_nearest(size_t dimension, size_t count, const double *points, const double *point,
                   double *least) {
    size_t found = 0;
    *least = INFINITY;
    for (size_t m = 0; m < count; m++) {
        double square = 0;
        for (size_t i = 0; i < dimension && square < *least; i++) {
            const double gap = points[m * dimension + i] - point[i];
            square += gap * gap;
        }
        found = square < *least ? m : found;
        *least = fmin(square, *least);
    }
    return found;
}
