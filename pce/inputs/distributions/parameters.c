/* What the forms share in checking and applying their parameters. */
#include "pce/inputs/distributions/distributions.h"

#include <float.h>

static const double min_shape = 1e-3;
static const double max_shape = 1e5;

pce_status pce_check_positive(const char *name, double value, pce_error *error) {
    if (value >= DBL_MIN && isfinite(value)) {
        return PCE_OK;
    }
    return pce_fail(error, PCE_INVALID, "%s must be positive, not %g", name, value);
}

pce_status pce_check_shape(double shape, pce_error *error) {
    if (shape >= min_shape && shape <= max_shape) {
        return PCE_OK;
    }
    return pce_fail(error, PCE_INVALID, "a shape must be positive, from %g to %g, not %g",
                    min_shape, max_shape, shape);
}

pce_status pce_set_bounds(pce_marginal *m, double lo, double hi, pce_error *error) {
    const double from = pce_map_forward(&m->base, lo);
    const double to = pce_map_forward(&m->base, hi);
    m->support = (pce_interval){lo, hi};
    m->base.shift = from / 2 + to / 2;
    m->base.scale = to / 2 - from / 2;
    if (!(m->base.scale >= DBL_MIN)) {
        return pce_fail(error, PCE_INVALID, "the bounds are %s: lo = %g must be below hi = %g",
                        lo > hi ? "reversed" : "equal", lo, hi);
    }
    return PCE_OK;
}

pce_status pce_set_scale(pce_marginal *m, double location, const char *name, double scale,
                         pce_error *error) {
    m->base.shift = location;
    m->base.scale = scale;
    m->support = (pce_interval){pce_map_back(&m->base, m->law->support.lo), INFINITY};
    return pce_check_positive(name, scale, error);
}

double pce_bisect(double (*function)(double s), double wanted, double lo, double hi) {
    for (double middle = (lo + hi) / 2; middle > lo && middle < hi; middle = (lo + hi) / 2) {
        if (function(middle) < wanted) {
            lo = middle;
        } else {
            hi = middle;
        }
    }
    return hi;
}
