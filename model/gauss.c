#include "model/gauss.h"

#include <math.h>

/* Newton's method starts within 2% of a node, so this many steps reach rounding level. */
enum { NEWTON_STEPS = 5 };

double fwd_legendre(size_t degree, double t) {
    double previous = 0, current = 1;
    for (size_t k = 0; k < degree; k++) {
        const double n = (double)k;
        const double next = ((2 * n + 1) * t * current - n * previous) / (n + 1);
        previous = current;
        current = next;
    }
    return current;
}

double fwd_gauss_node(size_t count, size_t index, double *weight) {
    const double n = (double)count;
    double t = cos(M_PI * ((double)index + 0.75) / (n + 0.5));
    for (int step = 0; step < NEWTON_STEPS; step++) {
        const double value = fwd_legendre(count, t), sine_squared = (1 - t) * (1 + t);
        const double slope = n * (fwd_legendre(count - 1, t) - t * value) / sine_squared;
        *weight = 2 / (sine_squared * slope * slope);
        t -= value / slope;
    }
    return t;
}
