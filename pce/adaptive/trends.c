#include "pce/adaptive/trends.h"

#include "pce/core/vectors.h"

#include <math.h>

/* Two families with a trend for each order from 2 on, and one with a trend for each number of
 * factors from 2 on. */
enum { ORDERS = 12, FIRST_PRODUCT = 2 * ORDERS, PRODUCTS = PCE_TREND_COUNT - FIRST_PRODUCT };

static double value_of(const pce_term_set *terms, const double *values, pce_term term) {
    const size_t position = pce_term_find(terms, &term);
    return position == PCE_ABSENT ? 0 : values[position];
}

/* The part of highest order in (linear part of the fit) × Σ x_λ φ_λ. If the output is a function
 * of one linear combination of its inputs, each order is near a multiple of this. */
static void times_linear(const pce_term_set *terms, const double *raising, const double *x,
                         double *product) {
    for (size_t n = 1; n < terms->count; n++) {
        const pce_term *term = &terms->at[n];
        for (size_t k = 0; k < term->count && term->order < ORDERS + 2; k++) {
            const pce_factor factor = term->factors[k];
            product[n] += raising[factor.input * (ORDERS + 2) + factor.degree] *
                          value_of(terms, x, pce_term_with(term, factor.input, factor.degree - 1U));
        }
    }
}

/* Σ_i α(factor i alone) α(the other factors). If the output is a product of functions of one input,
 * a term's coefficient is a multiple of this. */
static double split_product(const pce_term_set *terms, const double *estimates,
                            const pce_term *term) {
    const pce_term constant = {0};
    double sum = 0;
    for (size_t k = 0; k < term->count; k++) {
        const pce_factor factor = term->factors[k];
        sum += value_of(terms, estimates, pce_term_with(&constant, factor.input, factor.degree)) *
               value_of(terms, estimates, pce_term_with(term, factor.input, 0));
    }
    return sum;
}

/* raising[i][n] = the coefficient of φ_n in α_i φ_1 φ_{n−1}, for input i's linear coefficient α_i.
 */
static void find_raising(const pce_term_set *terms, const pce_inputs *inputs,
                         const double *estimates, double *raising) {
    const pce_term constant = {0};
    for (size_t i = 0; i < pce_inputs_count(inputs); i++) {
        double a[ORDERS + 2], b[ORDERS + 2];
        pce_input_recurrence(pce_inputs_at(inputs, i), ORDERS + 1, a, b);
        const double linear = value_of(terms, estimates, pce_term_with(&constant, i, 1));
        pce_scale(ORDERS + 2, linear / b[1], b, raising + i * (ORDERS + 2));
    }
}

/* Scales the pattern to norm 1. Returns the squared amplitude at which it is as large as its terms
 * typically are, or next to nothing if it has too few of them to predict any. */
static double normalise(size_t count, const double *typical, double *pattern) {
    const double norm = pce_norm(count, pattern);
    if (!(norm > 1e-100)) {
        pce_scale(count, 0, pattern, pattern);
        return 1e-60;
    }
    double members = 0, size = 0;
    for (size_t n = 1; n < count; n++) {
        pattern[n] /= norm;
        members += pattern[n] != 0;
        size += pattern[n] * pattern[n] / typical[n];
    }
    return (members < 4 ? 1e-30 : 0.5) * members / size;
}

/* A trend starts all but off. Once the runs show it clearly, it grows at a bounded pace. The
 * families overlap, so they take turns: together they would all come on, and then all go off again.
 */
static void set_variance(pce_trend *trend, double usual, bool in_turn) {
    if (in_turn) {
        const double shown = fmax(pow(trend->cavity.mean, 2) - 3 * trend->cavity.variance, 0);
        trend->earned = fmin(shown, usual + 10 * pow(trend->amplitude, 2));
    }
    trend->variance = 1e-3 * usual + trend->earned;
}

pce_status pce_find_trends(const pce_prior *prior, const pce_inputs *inputs, pce_trend *trends,
                           double *patterns, pce_error *error) {
    const pce_term_set *terms = &prior->candidates.terms;
    const size_t count = terms->count;
    pce_arena arena = {0};
    double *estimates = PCE_NEW(&arena, double, count);
    double *typical = PCE_NEW(&arena, double, count);
    double *once = PCE_NEW(&arena, double, count);
    double *twice = PCE_NEW(&arena, double, count);
    double *raising = PCE_NEW(&arena, double, pce_inputs_count(inputs) * (ORDERS + 2));
    if (arena.failed) {
        return pce_arena_fail(&arena, error);
    }
    for (size_t n = 1; n < count; n++) {
        estimates[n] = prior->candidates.sites[n].estimate;
        typical[n] = pce_prior_typical(prior, n);
    }
    find_raising(terms, inputs, estimates, raising);
    times_linear(terms, raising, estimates, once);
    times_linear(terms, raising, once, twice);
    for (size_t n = 1; n < count; n++) {
        const size_t order = terms->at[n].order, factors = terms->at[n].count;
        if (order >= 2 && order < ORDERS + 2) {
            patterns[(order - 2) * count + n] = once[n];
            patterns[(ORDERS + order - 2) * count + n] = twice[n];
        }
        if (factors >= 2 && factors < PRODUCTS + 2) {
            patterns[(FIRST_PRODUCT + factors - 2) * count + n] =
                split_product(terms, estimates, &terms->at[n]);
        }
    }
    for (size_t t = 0; t < PCE_TREND_COUNT; t++) {
        set_variance(&trends[t], normalise(count, typical, patterns + t * count),
                     t / ORDERS == prior->updates % 3);
    }
    pce_arena_free(&arena);
    return PCE_OK;
}
