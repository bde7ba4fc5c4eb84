/* Quantiles of the densities φ_n² ρ, by Newton's method on a closed form of their integral.
 *
 * The classical polynomials satisfy (σ ρ φ_n′)′ = −λ_n ρ φ_n, with σ = 1 − ξ² (Jacobi), 1 (Hermite)
 * or ξ (Laguerre). So, for j ≠ k,
 *
 *     I(j,k) = ∫^ξ φ_j φ_k ρ = σ ρ (φ_j φ_k′ − φ_j′ φ_k) / (λ_j − λ_k).
 *
 * Expanding ∫^ξ ξ φ_k φ_{k+1} ρ by the recurrence of either factor then climbs from I(0,0), the
 * input's own distribution function, to I(n,n):
 *
 *     b[k+1] (I(k+1,k+1) − I(k,k)) = b[k+2] I(k,k+2) + (a[k+1] − a[k]) I(k,k+1) − b[k] I(k−1,k+1).
 *
 * The search runs in s, where dξ/ds = σ: it has no bounds, and the density no singularity. */
#include "pce/inputs/laws/laws.h"

#include <float.h>
#include <math.h>

enum { MAX_TERMS = PCE_MAX_DEGREE + 2, MAX_STEPS = 200 };

typedef struct {
    const pce_marginal *m;
    unsigned degree;
    double probability;
    bool upper; /* the probability is that of the upper tail */
    double a[MAX_TERMS], b[MAX_TERMS];
} target;

/* How far s falls short of the target, in some increasing measure, and that measure's slope. */
typedef double shortfall_at(const target *of, double s, double *slope);

/* φ_k and φ_k′ for k ≤ degree + 1, divided by a factor whose logarithm is returned. */
static double evaluate(const target *of, double xi, double *values, double *slopes) {
    double log_scale = 0;
    values[0] = 1;
    slopes[0] = 0;
    for (unsigned k = 0; k <= of->degree; k++) {
        const unsigned before = k > 0 ? k - 1 : 0; /* b[0] = 0 */
        const double gap = xi - of->a[k];
        const double inverse = 1 / of->b[k + 1];
        values[k + 1] = (gap * values[k] - of->b[k] * values[before]) * inverse;
        slopes[k + 1] = (gap * slopes[k] + values[k] - of->b[k] * slopes[before]) * inverse;
        if (fabs(values[k + 1]) > 0x1p300) {
            for (unsigned j = 0; j <= k + 1; j++) {
                values[j] *= 0x1p-300;
                slopes[j] *= 0x1p-300;
            }
            log_scale += 300 * M_LN2;
        }
    }
    return log_scale;
}

/* I(j,k) / σρ. */
static double cross_integral(const pce_marginal *m, const double *values, const double *slopes,
                             unsigned j, unsigned k) {
    const double growth = m->law->classical->quadratic ? j + k + m->shape[0] + m->shape[1] - 1 : 1;
    return (values[j] * slopes[k] - slopes[j] * values[k]) / (((double)j - k) * growth);
}

/* Measured by I(n,n). */
static double induced_shortfall(const target *of, double s, double *slope) {
    const pce_place at = of->m->law->classical->locate(of->m, s);
    double values[MAX_TERMS];
    double slopes[MAX_TERMS];
    const double factor = exp(at.log_density + 2 * evaluate(of, at.xi, values, slopes));
    double climb = 0;
    double behind = 0; /* I(k−1,k+1) */
    for (unsigned k = 0; k < of->degree; k++) {
        const double ahead = cross_integral(of->m, values, slopes, k, k + 2);
        const double next = cross_integral(of->m, values, slopes, k, k + 1);
        climb += (of->b[k + 2] * ahead + (of->a[k + 1] - of->a[k]) * next - of->b[k] * behind) /
                 of->b[k + 1];
        behind = ahead;
    }
    *slope = factor * values[of->degree] * values[of->degree];
    return of->probability - (at.probability + factor * climb);
}

/* Measured by the logarithm of the law's own tail, which keeps its digits however far out. */
static double tail_shortfall(const target *of, double s, double *slope) {
    const pce_place at = of->m->law->classical->locate(of->m, s);
    const double log_tail = log(of->m->law->tail(of->m, at.xi, of->upper));
    *slope = isfinite(log_tail) ? exp(at.log_density - log_tail) : 1;
    return (of->upper ? -1 : 1) * (log(of->probability) - log_tail);
}

/* φ_n² ρ oscillates about the arcsine law of its own mean and variance. Returns that law's quantile
 * as an s, and sets `reach` to a step in s that covers about one oscillation. */
static double first_guess(const target *of, double *reach) {
    const double probability = of->upper ? 1 - of->probability : of->probability;
    const double mean = of->a[of->degree];
    const double deviation = hypot(of->b[of->degree], of->b[of->degree + 1]);
    *reach = deviation / (of->degree + 1);
    return of->m->law->classical->start(mean - M_SQRT2 * deviation * cos(M_PI * probability),
                                        fmax(mean * probability * probability / 4, DBL_MIN), reach);
}

/* Newton steps, no longer than a reach that doubles, and bisection where they leave the bracket. */
static double search(const target *of, shortfall_at *measure) {
    double reach = 0;
    double s = first_guess(of, &reach);
    const double tolerance = 1e-10 * reach;
    double lo = -INFINITY;
    double hi = INFINITY;
    for (int steps = 0; steps < MAX_STEPS && hi - lo > tolerance; steps++) {
        double slope = 0;
        const double shortfall = measure(of, s, &slope);
        double step = shortfall == 0 ? 0 : shortfall / slope;
        if (fabs(step) <= tolerance) {
            return s + step;
        }
        if (shortfall > 0) {
            lo = s;
        } else {
            hi = s;
        }
        if (fabs(step) > reach) {
            step = copysign(reach, shortfall);
            reach *= 2;
        }
        if (s + step == s) {
            break;
        }
        s = s + step > lo && s + step < hi ? s + step : (lo + hi) / 2;
    }
    return s;
}

static double solve(const pce_marginal *m, unsigned degree, double probability, bool upper,
                    shortfall_at *measure) {
    target of; /* not zeroed, which would cost more than the search */
    of.m = m;
    of.degree = degree;
    of.probability = probability;
    of.upper = upper;
    for (unsigned n = 0; n <= degree + 1; n++) {
        m->law->recurrence(m, n, &of.a[n], &of.b[n]);
    }
    const double xi = m->law->classical->unfold(search(&of, measure));
    return fabs(xi) < DBL_MIN ? 0 : xi; /* subnormal values have no accuracy left */
}

double pce_classical_induced(const pce_marginal *m, unsigned degree, double probability) {
    return solve(m, degree, probability, false, induced_shortfall);
}

double pce_classical_quantile(const pce_marginal *m, double probability, bool upper) {
    return solve(m, 0, probability, upper, tail_shortfall);
}
