/* The law of finitely many values. Its base variable t is x itself.
 *
 * Lanczos' method, orthogonalised in full, gives the recurrence and the polynomials' values at the
 * levels. Near the highest degree the recurrence cannot reproduce those, so they are kept. */
#include "pce/core/vectors.h"
#include "pce/inputs/laws/laws.h"

#include <float.h>
#include <gsl/gsl_sort.h>
#include <gsl/gsl_statistics_double.h>
#include <math.h>

static const double least_link = 1e-12; /* a smaller b[n] is rounding */
static const double stable_error = 1e-12;

typedef struct pce_atoms {
    double total, swing;    /* the sum of the weights, and that of pce_levels_define */
    double *xi;             /* [count] */
    double *below, *above;  /* [count + 1]: the probability before each level, and from it on */
    double *vectors;        /* [max_degree + 1][count]: φ_n times the probability's root */
    unsigned stable_degree; /* up to which the recurrence is right at the levels */
} atoms;

/* How many of `count` ascending numbers are at most `limit`. */
static size_t count_up_to(size_t count, const double *numbers, double limit) {
    size_t lo = 0;
    for (size_t hi = count; lo < hi;) {
        const size_t k = (lo + hi) / 2;
        if (numbers[k] <= limit) {
            lo = k + 1;
        } else {
            hi = k;
        }
    }
    return lo;
}

static size_t nearest_level(const pce_levels *levels, double x) {
    const size_t k = count_up_to(levels->count - 1, levels->values, x);
    return k > 0 && x - levels->values[k - 1] < levels->values[k] - x ? k - 1 : k;
}

static double nearest(const pce_marginal *m, double t) {
    return m->levels.values[nearest_level(&m->levels, t)];
}

static double log_density(const pce_marginal *m, double t, double step) {
    const size_t k = nearest_level(&m->levels, t + step);
    return m->levels.values[k] == t + step ? log(m->levels.weights[k] / m->atoms->total)
                                           : -INFINITY;
}

static double tail(const pce_marginal *m, double t, bool upper) {
    return (upper ? m->atoms->above
                  : m->atoms->below)[count_up_to(m->levels.count, m->levels.values, t)];
}

/* The first level whose distribution function reaches the probability, but for rounding. */
static double quantile(const pce_marginal *m, double probability, bool upper) {
    const double limit = (upper ? 1 - probability : probability) * (1 - 4 * DBL_EPSILON);
    return m->levels.values[count_up_to(m->levels.count - 1, m->atoms->below + 1, limit)];
}

static double induced(const pce_marginal *m, unsigned degree, double probability) {
    const double *vector = m->atoms->vectors + degree * m->levels.count;
    size_t k = 0;
    while (k + 1 < m->levels.count && (probability -= vector[k] * vector[k]) > 0) {
        k++;
    }
    return m->levels.values[k];
}

#define LEVELS_LAW                                                                                 \
    .family = PCE_COMPUTED, .group = PCE_GROUP_LEVELS, .log_density = log_density, .tail = tail,   \
    .quantile = quantile, .nearest = nearest

static const pce_law law = {LEVELS_LAW, .induced = induced, .recurrence = pce_stored_recurrence};

pce_status pce_levels_gather(pce_marginal *m, size_t count, const double *values,
                             const double *weights, pce_arena *arena, pce_error *error) {
    if (count == 0 || !values) {
        return pce_fail(error, PCE_INVALID, "%s needs %s", m->form->usage,
                        count == 0 ? "a value" : "numbers");
    }
    pce_levels *levels = &m->levels;
    levels->values = PCE_NEW(arena, double, count);
    levels->weights = PCE_NEW(arena, double, count);
    if (arena->failed) {
        return pce_out_of_memory(error);
    }
    for (size_t k = 0; k < count; k++) {
        levels->values[k] = values[k] + 0.0; /* without the sign of a zero */
        levels->weights[k] = weights ? weights[k] : 1;
        if (!isfinite(values[k])) {
            return pce_fail(error, PCE_INVALID, "value %zu is %g", k + 1, values[k]);
        }
        if (!(levels->weights[k] > 1e-100 && levels->weights[k] < 1e100)) {
            return pce_fail(error, PCE_INVALID, "value %zu needs a positive probability, not %g",
                            k + 1, levels->weights[k]);
        }
    }
    gsl_sort2(levels->values, 1, levels->weights, 1, count);
    levels->count = 1;
    for (size_t k = 1; k < count; k++) {
        if (levels->values[k] == levels->values[levels->count - 1]) {
            levels->weights[levels->count - 1] += levels->weights[k];
        } else {
            levels->values[levels->count] = levels->values[k];
            levels->weights[levels->count++] = levels->weights[k];
        }
    }
    levels->weighted = levels->weights[0] != 1 ||
                       !pce_same_values(levels->count - 1, levels->weights, levels->weights + 1);
    return PCE_OK;
}

/* Sets xi [count] to the levels, or their logarithms for a power of 0, moved to [−1, 1]. */
static pce_map standardise(const pce_levels *levels, double power, double *xi) {
    pce_map map = {.power = power, .scale = 1};
    const double lo = pce_map_forward(&map, levels->values[0]);
    const double hi = pce_map_forward(&map, levels->values[levels->count - 1]);
    map.shift = lo / 2 + hi / 2;
    map.scale = hi / 2 - lo / 2 >= DBL_MIN ? hi / 2 - lo / 2 : 1;
    for (size_t k = 0; k < levels->count; k++) {
        xi[k] = pce_map_forward(&map, levels->values[k]);
    }
    return map;
}

/* Levels such as 1, 10, 100 and 1000 get polynomials in log x: they span decades, and the logarithm
 * takes away most of their skewness. */
static double choose_power(const pce_levels *levels, double *xi) {
    const size_t count = levels->count;
    if (count < 3 ||
        !(levels->values[0] > 0 && levels->values[count - 1] > 30 * levels->values[0])) {
        return 1;
    }
    standardise(levels, 1, xi);
    const double plain = gsl_stats_skew(xi, 1, count);
    standardise(levels, 0, xi);
    return 3 * fabs(gsl_stats_skew(xi, 1, count)) < plain ? 0 : 1;
}

/* The largest |φ_n| halfway between two levels, and whether the recurrence is right at them. */
static void survey(const pce_marginal *m, const double *xi, double *swings, double *errors) {
    const size_t count = m->levels.count;
    const double *vectors = m->atoms->vectors;
    for (size_t k = 0; k < count; k++) {
        const double places[2] = {xi[k], (xi[k] + xi[k - (k > 0)]) / 2};
        double values[PCE_MAX_COMPUTED_DEGREE][2];
        pce_run_recurrence(m->a, m->b, m->max_degree, 2, places, 2, values[0]);
        for (unsigned n = 0; n < m->max_degree; n++) {
            const double error = fabs(values[n][0] * vectors[k] - vectors[(n + 1) * count + k]);
            errors[n] = error > errors[n] ? error : errors[n];
            swings[n] = fabs(values[n][1]) > swings[n] ? fabs(values[n][1]) : swings[n];
        }
    }
}

static void run_lanczos(pce_marginal *m, const double *xi) {
    const size_t count = m->levels.count;
    double *vectors = m->atoms->vectors;
    for (unsigned n = 0; n <= m->max_degree; n++) {
        double *next = vectors + (n + 1) * count;
        for (size_t k = 0; k < count; k++) {
            next[k] = xi[k] * vectors[n * count + k];
        }
        double components[PCE_MAX_COMPUTED_DEGREE + 1] = {0};
        for (int pass = 0; pass < 2; pass++) {
            pce_project_out(count, n + 1, vectors, count, next, components);
        }
        m->a[n] = components[n];
        m->b[n + 1] = pce_norm(count, next);
        if (m->b[n + 1] < least_link) {
            m->max_degree = n;
        } else {
            pce_set_scaled(count, 1 / m->b[n + 1], next, next);
        }
    }
}

pce_status pce_levels_define(pce_marginal *m, double swing, pce_arena *arena, pce_error *error) {
    const pce_levels *levels = &m->levels;
    const size_t count = levels->count;
    m->law = &law;
    m->support = (pce_interval){levels->values[0], levels->values[count - 1]};
    m->atoms = PCE_NEW(arena, atoms, 1);
    const atoms made = {.xi = PCE_NEW(arena, double, count),
                        .below = PCE_NEW(arena, double, count + 1),
                        .above = PCE_NEW(arena, double, count + 1),
                        .swing = swing,
                        .stable_degree = PCE_MAX_DEGREE};
    if (arena->failed) {
        return pce_out_of_memory(error);
    }
    *m->atoms = made;
    for (size_t k = 0; k < count; k++) {
        m->atoms->total += levels->weights[k];
        made.below[k + 1] = m->atoms->total;
        made.above[count - 1 - k] = made.above[count - k] + levels->weights[count - 1 - k];
    }
    for (size_t k = 0; k < count; k++) {
        made.below[k + 1] /= m->atoms->total;
        made.above[k] /= m->atoms->total;
    }
    m->standard = standardise(levels, choose_power(levels, made.xi), made.xi);
    return PCE_OK;
}

pce_status pce_levels_orthogonalise(pce_marginal *m, pce_arena *arena, pce_error *error) {
    const size_t count = m->levels.count;
    atoms *own = m->atoms;
    m->max_degree = (unsigned)pce_min_size(count - 1, PCE_MAX_COMPUTED_DEGREE);
    m->a = PCE_NEW(arena, double, m->max_degree + 1);
    m->b = PCE_NEW(arena, double, m->max_degree + 2);
    own->vectors = PCE_NEW(arena, double, (m->max_degree + 2) * count);
    if (arena->failed) {
        return pce_out_of_memory(error);
    }
    for (size_t k = 0; k < count; k++) {
        own->vectors[k] = sqrt(m->levels.weights[k] / own->total);
    }
    run_lanczos(m, own->xi);

    double swings[PCE_MAX_COMPUTED_DEGREE] = {0};
    double errors[PCE_MAX_COMPUTED_DEGREE] = {0};
    survey(m, own->xi, swings, errors);
    for (unsigned n = m->max_degree; n-- > 0;) {
        m->max_degree = swings[n] > own->swing && n > 0 ? n : m->max_degree;
        own->stable_degree = errors[n] > stable_error ? n : own->stable_degree;
    }
    return PCE_OK;
}

void pce_levels_use_legendre(pce_marginal *m) {
    static const pce_law column = {LEVELS_LAW, .induced = pce_legendre_induced,
                                   .recurrence = pce_legendre_recurrence};
    m->law = &column;
    m->max_degree = (unsigned)pce_min_size(m->levels.count - 1, PCE_MAX_DEGREE);
}

void pce_levels_correct(const pce_marginal *m, unsigned degree, size_t count, const double *x,
                        size_t x_stride, size_t stride, double *values) {
    degree = degree < m->max_degree ? degree : m->max_degree;
    for (size_t j = 0; m->atoms && degree > m->atoms->stable_degree && j < count; j++) {
        const size_t k = nearest_level(&m->levels, x[j * x_stride]);
        const double *vectors = m->atoms->vectors + k;
        const double gap = fabs(x[j * x_stride] - m->levels.values[k]);
        for (unsigned n = m->atoms->stable_degree;
             n < degree && gap <= (m->discrete ? pce_marginal_slack(m, m->levels.values[k]) : 0);
             n++) {
            values[n * stride + j] = vectors[(n + 1) * m->levels.count] / vectors[0];
        }
    }
}
