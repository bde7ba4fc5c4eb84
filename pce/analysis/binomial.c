#include "pce/analysis/binomial.h"

#include <gsl/gsl_cdf.h>
#include <math.h>

enum { BISECTIONS = 50, NEARLY_NORMAL = 1000 };
static const double TAIL = 0.025;

/* The lower quantile of beta(k, n − k + 1). GSL's own inverse aborts where it fails to converge. */
static double lower_limit(double k, double n) {
    const double share = k / n;
    if (k <= 0) {
        return 0;
    }
    if (fmin(k, n - k) > NEARLY_NORMAL) {
        return share - gsl_cdf_ugaussian_Qinv(TAIL) * sqrt(share * (1 - share) / n) - 0.5 / n;
    }
    double low = 0, high = share;
    for (int step = 0; step < BISECTIONS; step++) {
        const double middle = (low + high) / 2;
        if (gsl_cdf_beta_P(middle, k, n - k + 1) < TAIL) {
            low = middle;
        } else {
            high = middle;
        }
    }
    return low;
}

pce_interval pce_clopper_pearson(double successes, double trials) {
    return (pce_interval){lower_limit(successes, trials),
                          1 - lower_limit(trials - successes, trials)};
}
