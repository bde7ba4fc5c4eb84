#include "pce/inputs/beyond.h"

#include "pce/inputs/laws/laws.h"
#include "pce/inputs/marginal.h"

#include <math.h>

enum { FREE_DEGREE = 3 };

/* The error may grow to this share of the spread, and in any case by about e². Both were chosen on
 * held-out rows of exact, smooth and noisy tables. */
static const double tolerated_error = 0.03;
static const double least_growth = 2;

/* The largest n acosh |ξ| that is afforded; 0 if there is no limit. */
static double afforded_growth(const pce_input *input, double relative_error, unsigned degree) {
    return input->marginal->form->takes_file && degree > FREE_DEGREE && relative_error > 0
               ? fmax(log(tolerated_error / relative_error), least_growth)
               : 0;
}

/* The lowest degree that is held at ξ. */
static unsigned first_held(double growth, double xi) {
    const double last = fabs(xi) > 1 ? growth / acosh(fabs(xi)) : PCE_MAX_DEGREE;
    return (unsigned)fmin(fmax(last, FREE_DEGREE), PCE_MAX_DEGREE) + 1;
}

void pce_input_hold(const pce_input *input, double relative_error, const double *a, const double *b,
                    unsigned degree, size_t count, const double *xi, size_t stride,
                    double *values) {
    const double growth = afforded_growth(input, relative_error, degree);
    double held[2][PCE_MAX_DEGREE];
    unsigned known[2] = {degree + 1, degree + 1}; /* from this degree on, at each end */
    for (size_t m = 0; growth > 0 && m < count; m++) {
        const bool upper = xi[m] > 0;
        const unsigned first = first_held(growth, xi[m]);
        while (known[upper] > first) { /* downwards, since each run overwrites the lower degrees */
            const unsigned n = --known[upper];
            const double end = copysign(cosh(growth / n), xi[m]);
            pce_run_recurrence(a, b, n, 1, &end, 1, held[upper]);
        }
        for (unsigned n = first; n <= degree; n++) {
            values[(n - 1) * stride + m] = held[upper][n - 1];
        }
    }
}

void pce_input_hold_slopes(const pce_input *input, double relative_error, unsigned degree,
                           size_t count, const double *x, size_t x_stride, size_t stride,
                           double *slopes) {
    const double growth = afforded_growth(input, relative_error, degree);
    for (size_t m = 0; growth > 0 && m < count; m++) {
        const double xi = pce_input_to_standard(input, x[m * x_stride]);
        for (unsigned n = first_held(growth, xi); n <= degree; n++) {
            slopes[(n - 1) * stride + m] = 0;
        }
    }
}
