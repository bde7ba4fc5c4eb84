/* The forms, and what several of them share. */
#ifndef PCE_INPUTS_DISTRIBUTIONS_DISTRIBUTIONS_H
#define PCE_INPUTS_DISTRIBUTIONS_DISTRIBUTIONS_H

#include "pce/inputs/laws/laws.h"

#include <math.h>

/* Each is `const pce_form pce_form_NAME`, in NAME.c. */
#define PCE_FORMS(X)                                                                               \
    X(uniform)                                                                                     \
    X(beta)                                                                                        \
    X(normal)                                                                                      \
    X(lognormal)                                                                                   \
    X(exponential)                                                                                 \
    X(gamma)                                                                                       \
    X(gumbel)                                                                                      \
    X(weibull)                                                                                     \
    X(triangular)                                                                                  \
    X(loguniform)                                                                                  \
    X(freud)                                                                                       \
    X(integers)                                                                                    \
    X(choice)                                                                                      \
    X(constant)                                                                                    \
    X(data)

#define PCE_DECLARE_FORM(name) extern const pce_form pce_form_##name;
PCE_FORMS(PCE_DECLARE_FORM)

/* Each gives m a law that serves more than one form. The first two are those of beta(1,1) and
 * gamma(1), with the quantile in closed form. */
void pce_use_uniform(pce_marginal *m);
void pce_use_exponential(pce_marginal *m);
void pce_use_normal(pce_marginal *m);

pce_status pce_check_positive(const char *name, double value, pce_error *error);
pce_status pce_check_shape(double shape, pce_error *error);

/* Sets the support to [lo, hi], and maps [−1, 1] onto it, or onto its logarithm if m->base.power is
 * 0. */
pce_status pce_set_bounds(pce_marginal *m, double lo, double hi, pce_error *error);

/* Sets the support to that of location + scale t, for a law on the whole or the positive line. */
pce_status pce_set_scale(pce_marginal *m, double location, const char *name, double scale,
                         pce_error *error);

/* log y^exponent, which is 0 for 0⁰. */
static inline double pce_log_power(double y, double exponent) {
    return exponent == 0 ? 0 : exponent * log(y);
}

/* The s in [lo, hi] at which an increasing function reaches `wanted`; else the nearer end. */
double pce_bisect(double (*function)(double s), double wanted, double lo, double hi);

#endif
