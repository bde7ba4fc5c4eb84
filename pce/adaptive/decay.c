#include "pce/adaptive/decay.h"

#include "pce/core/vectors.h"

#include <math.h>
#include <string.h>

/* The layout of θ: the shared features, one for each low order, a block for each input, and one for
 * each pair of inputs. */
enum {
    LEVEL,
    ORDER,
    LOG_ORDER,
    LOG_ORDER_FACTORIAL,
    ODD_UNDER_MIRROR,
    PAST_ONE_FACTOR,
    PAST_TWO_FACTORS,
    PAST_ORDER_ONE,
    PAST_ORDER_TWO,
    PAST_ORDER_THREE,
    FIRST_FACTOR_FEATURE,
};
/* What one factor contributes, both to the shared features and to its input's block. */
enum {
    PRESENT,
    DEGREE,
    ODD,
    LOG_DEGREE,
    LOG_FACTORIAL,
    PAST_DEGREE_ONE,
    PAST_DEGREE_TWO,
    FACTOR_FEATURES
};
enum {
    OWN_ORDERS = 16,
    OWN_DEGREES = 12,
    FIRST_ORDER = FIRST_FACTOR_FEATURE + FACTOR_FEATURES,
    FIRST_BLOCK = FIRST_ORDER + OWN_ORDERS,
    BLOCK = FACTOR_FEATURES + OWN_DEGREES,
    STRAIGHT_DEGREE = 12, /* log n! goes on in a straight line from here, to extrapolate safely */
    MAX_PAIRED_INPUTS = 64,
    MAX_FEATURES = FIRST_ORDER + 1 + PCE_MAX_FACTORS * (FACTOR_FEATURES + PCE_MAX_FACTORS),
};

static size_t first_pair(size_t dimension) {
    return FIRST_BLOCK + BLOCK * dimension;
}

/* The scale of θ_j's own prior. */
static double spread_of(size_t j, size_t dimension) {
    static const double shared[FIRST_FACTOR_FEATURE] = {
        [LEVEL] = 10,           [ORDER] = 10,
        [LOG_ORDER] = 2,        [LOG_ORDER_FACTORIAL] = 1,
        [ODD_UNDER_MIRROR] = 8, [PAST_ONE_FACTOR] = 3,
        [PAST_TWO_FACTORS] = 3, [PAST_ORDER_ONE] = 1.5,
        [PAST_ORDER_TWO] = 1.5, [PAST_ORDER_THREE] = 1.5};
    static const double summed[FACTOR_FEATURES] = {2, 0.1, 1, 2, 1, 0.1, 0.1};
    static const double own[FACTOR_FEATURES] = {1.5, 1.5, 1, 0.5, 0.3, 0.7, 0.7};
    if (j < FIRST_FACTOR_FEATURE) {
        return shared[j];
    }
    if (j < FIRST_BLOCK) {
        return j < FIRST_ORDER ? summed[j - FIRST_FACTOR_FEATURE] : 1;
    }
    const size_t place = (j - FIRST_BLOCK) % BLOCK;
    return j < first_pair(dimension) && place < FACTOR_FEATURES ? own[place] : 0.4;
}

/* The shared smooth features have Gaussian priors. The others have Cauchy priors, under which
 * a few can go far: an input that does not matter, or a degree that ends. */
static double prior_precision(const pce_decay *decay, size_t j) {
    const bool smooth = j < ODD_UNDER_MIRROR || (j >= FIRST_FACTOR_FEATURE && j < FIRST_ORDER);
    const double shift = smooth ? 0 : decay->theta[j] - decay->start[j];
    return 1 / (decay->spread[j] * decay->spread[j] + shift * shift / 2);
}

pce_decay pce_decay_create(pce_arena *arena, size_t dimension) {
    const size_t pairs = dimension <= MAX_PAIRED_INPUTS ? dimension * (dimension - 1) / 2 : 0;
    const size_t size = first_pair(dimension) + pairs;
    const pce_decay decay = {.dimension = dimension,
                             .size = size,
                             .theta = PCE_NEW(arena, double, size),
                             .start = PCE_NEW(arena, double, size),
                             .spread = PCE_NEW(arena, double, size),
                             .logs = PCE_NEW(arena, double, PCE_MAX_DEGREE + 1),
                             .log_factorials = PCE_NEW(arena, double, PCE_MAX_DEGREE + 1),
                             .mirrored = PCE_NEW(arena, bool, dimension)};
    if (arena->failed) {
        return decay;
    }
    for (size_t j = 0; j < size; j++) {
        decay.spread[j] = spread_of(j, dimension);
    }
    decay.theta[ORDER] = decay.start[ORDER] = -1 - log((double)dimension);
    for (size_t n = 1; n <= PCE_MAX_DEGREE; n++) {
        decay.logs[n] = log((double)n);
        decay.log_factorials[n] =
            decay.log_factorials[n - 1] + decay.logs[pce_min_size(n, STRAIGHT_DEGREE)];
    }
    return decay;
}

bool pce_decay_is_odd(const pce_decay *decay, const pce_term *term) {
    unsigned degree = 0;
    for (size_t k = 0; k < term->count; k++) {
        degree += decay->mirrored[term->factors[k].input] ? term->factors[k].degree : 0;
    }
    return degree % 2;
}

double *pce_decay_odd_effect(const pce_decay *decay) {
    return &decay->theta[ODD_UNDER_MIRROR];
}

typedef struct {
    size_t index;
    double value;
} feature;

/* Lists the term's features, and returns their number. */
static size_t describe(const pce_decay *decay, const pce_term *term, feature *features) {
    double shared[FIRST_ORDER] = {[LEVEL] = 1,
                                  [ORDER] = term->order,
                                  [LOG_ORDER] = decay->logs[term->order],
                                  [LOG_ORDER_FACTORIAL] = decay->log_factorials[term->order],
                                  [ODD_UNDER_MIRROR] = pce_decay_is_odd(decay, term),
                                  [PAST_ONE_FACTOR] = term->count > 1,
                                  [PAST_TWO_FACTORS] = term->count > 2,
                                  [PAST_ORDER_ONE] = term->order > 1,
                                  [PAST_ORDER_TWO] = term->order > 2,
                                  [PAST_ORDER_THREE] = term->order > 3};
    size_t count = 0;
    for (size_t k = 0; k < term->count; k++) {
        const size_t input = term->factors[k].input, degree = term->factors[k].degree;
        const size_t block = FIRST_BLOCK + BLOCK * input;
        const double values[FACTOR_FEATURES] = {1,
                                                (double)degree,
                                                degree % 2 ? 0.5 : -0.5,
                                                decay->logs[degree],
                                                decay->log_factorials[degree],
                                                degree > 1,
                                                degree > 2};
        for (size_t j = 0; j < FACTOR_FEATURES; j++) {
            shared[FIRST_FACTOR_FEATURE + j] += values[j];
            features[count] = (feature){block + j, values[j]};
            count += values[j] != 0;
        }
        if (degree <= OWN_DEGREES) {
            features[count++] = (feature){block + FACTOR_FEATURES + degree - 1, 1};
        }
        for (size_t j = 0; j < k && decay->dimension <= MAX_PAIRED_INPUTS; j++) {
            const size_t pair = input * (input - 1) / 2 + term->factors[j].input;
            features[count++] = (feature){first_pair(decay->dimension) + pair, 1};
        }
    }
    if (term->order < OWN_ORDERS) {
        features[count++] = (feature){FIRST_ORDER + (size_t)term->order, 1};
    }
    for (size_t j = 0; j < FIRST_ORDER; j++) {
        features[count] = (feature){j, shared[j]};
        count += shared[j] != 0;
    }
    return count;
}

static double combine(size_t count, const feature *features, const double *theta) {
    double sum = 0;
    for (size_t k = 0; k < count; k++) {
        sum += features[k].value * theta[features[k].index];
    }
    return sum;
}

double pce_decay_log_variance(const pce_decay *decay, const pce_term *term) {
    feature features[MAX_FEATURES];
    return combine(describe(decay, term, features), features, decay->theta);
}

enum { NEWTON_STEPS = 3, CONJUGATE_STEPS = 25 };

/* The regression behind an update. Its matrix F has a row for each term that carries evidence. */
typedef struct {
    const pce_decay *decay;
    size_t rows;
    size_t *row_start; /* [rows + 1], into `features` */
    feature *features;
    double *observed, *expected, *weights, *change;                        /* [rows] */
    double *precisions, *step, *residual, *direction, *product, *diagonal; /* [decay->size] */
} regression;

static double row_times(const regression *fit, size_t row, const double *x) {
    const size_t start = fit->row_start[row];
    return combine(fit->row_start[row + 1] - start, fit->features + start, x);
}

static void add_row(const regression *fit, size_t row, double scale, double *x) {
    for (size_t k = fit->row_start[row]; k < fit->row_start[row + 1]; k++) {
        x[fit->features[k].index] += scale * fit->features[k].value;
    }
}

/* Sets the downhill gradient, the rows' weights W and the diagonal of H = FᵀWF + diag(precisions).
 * A weight is the logarithmic mean of observed and expected, with which a lone term needs a single
 * step, and a fifth more for caution. */
static void linearise(regression *fit) {
    const pce_decay *decay = fit->decay;
    for (size_t j = 0; j < decay->size; j++) {
        fit->diagonal[j] = fit->precisions[j] = prior_precision(decay, j);
        fit->residual[j] = (decay->start[j] - decay->theta[j]) * fit->diagonal[j];
    }
    for (size_t row = 0; row < fit->rows; row++) {
        const double excess = fit->observed[row] - fit->expected[row];
        const double log_ratio = log(fit->observed[row] / fit->expected[row]);
        fit->weights[row] =
            0.6 * (fabs(log_ratio) > 1e-6 ? excess / log_ratio : fit->expected[row]);
        add_row(fit, row, excess / 2, fit->residual);
        for (size_t k = fit->row_start[row]; k < fit->row_start[row + 1]; k++) {
            const feature entry = fit->features[k];
            fit->diagonal[entry.index] += fit->weights[row] * entry.value * entry.value;
        }
    }
}

/* Solves H step = residual roughly, by conjugate gradients with H's diagonal as preconditioner. */
static void solve_step(regression *fit) {
    const size_t size = fit->decay->size;
    memset(fit->step, 0, size * sizeof(double));
    double previous = INFINITY;
    for (size_t iteration = 0; iteration < CONJUGATE_STEPS; iteration++) {
        double energy = 0;
        for (size_t j = 0; j < size; j++) {
            energy += fit->residual[j] * fit->residual[j] / fit->diagonal[j];
        }
        if (!(energy > 1e-4)) {
            return;
        }
        for (size_t j = 0; j < size; j++) {
            fit->direction[j] =
                fit->residual[j] / fit->diagonal[j] + energy / previous * fit->direction[j];
            fit->product[j] = fit->direction[j] * fit->precisions[j];
        }
        for (size_t row = 0; row < fit->rows; row++) {
            add_row(fit, row, fit->weights[row] * row_times(fit, row, fit->direction),
                    fit->product);
        }
        const double length = energy / pce_dot(size, fit->direction, fit->product);
        pce_add_scaled(size, length, fit->direction, fit->step);
        pce_add_scaled(size, -length, fit->product, fit->residual);
        previous = energy;
    }
}

static double objective(const regression *fit, double length) {
    const pce_decay *decay = fit->decay;
    double sum = 0;
    for (size_t row = 0; row < fit->rows; row++) {
        const double change = length * fit->change[row];
        sum += fit->expected[row] * change + fit->observed[row] * exp(-change);
    }
    for (size_t j = 0; j < decay->size; j++) {
        const double shift = decay->theta[j] + length * fit->step[j] - decay->start[j];
        sum += shift * shift * fit->precisions[j];
    }
    return sum;
}

/* Halves the step until it goes downhill, and takes it. */
static void descend(regression *fit) {
    for (size_t row = 0; row < fit->rows; row++) {
        fit->change[row] = row_times(fit, row, fit->step);
    }
    const double before = objective(fit, 0);
    for (int halvings = 0; halvings < 10; halvings++) {
        const double length = ldexp(1, -halvings);
        if (objective(fit, length) < before) {
            pce_add_scaled(fit->decay->size, length, fit->step, fit->decay->theta);
            for (size_t row = 0; row < fit->rows; row++) {
                fit->observed[row] *= exp(-length * fit->change[row]);
            }
            return;
        }
    }
}

pce_status pce_decay_update(pce_decay *decay, const pce_term_set *terms, const double *observed,
                            const double *expected, pce_error *error) {
    pce_arena arena = {0};
    regression fit = {.decay = decay,
                      .row_start = PCE_NEW(&arena, size_t, terms->count + 1),
                      .observed = PCE_NEW(&arena, double, terms->count),
                      .expected = PCE_NEW(&arena, double, terms->count),
                      .weights = PCE_NEW(&arena, double, terms->count),
                      .change = PCE_NEW(&arena, double, terms->count),
                      .precisions = PCE_NEW(&arena, double, decay->size),
                      .step = PCE_NEW(&arena, double, decay->size),
                      .residual = PCE_NEW(&arena, double, decay->size),
                      .direction = PCE_NEW(&arena, double, decay->size),
                      .product = PCE_NEW(&arena, double, decay->size),
                      .diagonal = PCE_NEW(&arena, double, decay->size)};
    size_t feature_count = MAX_FEATURES;
    for (size_t n = 0; n < terms->count; n++) {
        feature features[MAX_FEATURES];
        feature_count += describe(decay, &terms->at[n], features);
    }
    fit.features = PCE_NEW(&arena, feature, feature_count);
    if (arena.failed) {
        return pce_arena_fail(&arena, error);
    }
    for (size_t n = 1; n < terms->count; n++) {
        if (observed[n] + expected[n] > 1e-5) {
            const size_t row = fit.rows++, start = fit.row_start[row];
            fit.row_start[row + 1] = start + describe(decay, &terms->at[n], fit.features + start);
            fit.observed[row] = fmax(observed[n], 1e-12 * expected[n]);
            fit.expected[row] = expected[n];
        }
    }
    for (size_t iteration = 0; iteration < NEWTON_STEPS; iteration++) {
        linearise(&fit);
        solve_step(&fit);
        descend(&fit);
    }
    pce_arena_free(&arena);
    return PCE_OK;
}
