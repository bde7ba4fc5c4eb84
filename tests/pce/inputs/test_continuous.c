/* Every continuous family against values from multiple-precision arithmetic. */
#include "pce/inputs/joint.h"
#include "pce/inputs/polynomials.h"

#include "tests/support/bases.h"
#include "tests/support/check.h"

#include <float.h>
#include <gsl/gsl_cdf.h>
#include <gsl/gsl_sort.h>
#include <math.h>

enum { DEGREE = 30, SCORES = 7 };
static const double scores[SCORES] = {-9, -6, -2, 0.25, 3, 6, 9};

typedef struct {
    const char *text;
    const pce_input *input;
    double kink, mean, sd, quantiles[SCORES], density;
} reference;

static void for_each_reference(void (*check)(const reference *known)) {
    g_autofree char *text = NULL;
    REQUIRE(g_file_get_contents(TEST_DATA "/inputs/reference.txt", &text, NULL, NULL));
    g_auto(GStrv) lines = g_strsplit(g_strchomp(text), "\n", -1);
    REQUIRE(g_strv_length(lines) > 25);
    for (char **line = lines + 2; *line; line++) {
        g_auto(GStrv) cells = g_strsplit(*line, " ", -1);
        pce_inputs *inputs = test_inputs(cells[0]);
        reference known = {cells[0],
                           pce_inputs_at(inputs, 0),
                           .kink = g_ascii_strtod(cells[1], NULL),
                           .mean = g_ascii_strtod(cells[2], NULL),
                           .sd = g_ascii_strtod(cells[3], NULL),
                           .density = g_ascii_strtod(cells[4 + SCORES], NULL)};
        for (size_t k = 0; k < SCORES; k++) {
            known.quantiles[k] = g_ascii_strtod(cells[4 + k], NULL);
        }
        check(&known);
        pce_inputs_free(inputs);
    }
}

/* The rounding of x itself, and of the bounds that it is measured from. */
static double resolution(const reference *known, double x) {
    const bool two_bounds = known->input->family == PCE_JACOBI || strstr(known->text, "beta") ||
                            strstr(known->text, "triangular");
    return 8 * DBL_EPSILON * (fabs(x) + (two_bounds ? known->input->scale : 0));
}

static void check_quantiles(const reference *known) {
    const pce_input *input = known->input;
    const pce_interval support = pce_input_support(input);
    for (size_t k = 0; k < SCORES; k++) {
        const double wanted = known->quantiles[k];
        const double room = fmin(known->sd + fabs(wanted - known->mean),
                                 fmin(wanted - support.lo, support.hi - wanted));
        double x = NAN;
        pce_input_from_scores(input, 1, 1, &scores[k], &x);
        CHECK_THAT(fabs(x - wanted) <= 1e-9 * room + resolution(known, wanted),
                   "%s at score %g: %.17g, not %.17g", known->text, scores[k], x, wanted);
        if (room > 1e7 * resolution(known, wanted)) {
            pce_input_to_scores(input, 1, 1, &wanted, &x);
            CHECK_THAT(fabs(x - scores[k]) < 1e-7, "%s: score %.12g, not %g", known->text, x,
                       scores[k]);
        }
        if (scores[k] <= 3) {
            x = pce_input_quantile(input, 0, gsl_cdf_ugaussian_P(scores[k]));
            CHECK_THAT(fabs(x - wanted) <= 1e-9 * room + resolution(known, wanted),
                       "%s: quantile %.17g, not %.17g", known->text, x, wanted);
        }
    }
    CHECK_RELATIVE(pce_input_density(input, known->quantiles[3]), known->density, 1e-10);
}

static void quantiles_and_tails_are_right(void) {
    for_each_reference(check_quantiles);
}

static void check_moments(const reference *known) {
    double nodes[101];
    double weights[101];
    REQUIRE(pce_input_gauss(known->input, COUNT(nodes), nodes, weights, NULL) == PCE_OK);
    double mean = 0;
    double variance = 0;
    for (size_t k = 0; k < COUNT(nodes); k++) {
        mean += weights[k] * (nodes[k] - known->mean);
        variance += weights[k] * pow(nodes[k] - known->mean, 2);
    }
    CHECK_THAT(fabs(mean) < 1e-10 * known->sd && fabs(sqrt(variance) / known->sd - 1) < 1e-10,
               "%s: the mean is off by %g, and the sd is %.15g", known->text, mean, sqrt(variance));
}

static void moments_are_right(void) {
    for_each_reference(check_moments);
}

/* Adds ∫ φ_j φ_k ρ over [lo, hi] to gram, by the tanh-sinh rule, which the library does not use. */
static void add_products(const pce_input *input, double lo, double hi, double gram[][DEGREE + 1]) {
    const double step = 1.0 / 64;
    for (int k = -5 * 64; k <= 5 * 64; k++) {
        const double u = M_PI / 2 * sinh(k * step);
        const double share = 1 / (1 + exp(2 * fabs(u)));
        const double x = k < 0 ? lo + (hi - lo) * share : hi - (hi - lo) * share;
        const double weight = (hi - lo) * share * (1 - share) * M_PI * cosh(k * step) * step *
                              pce_input_density(input, x);
        double values[DEGREE + 1];
        pce_input_polynomials(input, DEGREE, 1, &x, values);
        for (size_t i = 0; i <= DEGREE && isfinite(weight) && weight > 0; i++) {
            for (size_t j = 0; j <= i; j++) {
                gram[i][j] += weight * values[i] * values[j];
            }
        }
    }
}

static void check_orthonormal(const reference *known) {
    const pce_input *input = known->input;
    if (input->family != PCE_COMPUTED || strstr(known->text, "beta")) {
        return; /* Next to a bound of 1, x cannot resolve beta's singularity. */
    }
    double cuts[] = {-30, -12, -4, 0, 4, 12, 30, 1};
    pce_input_from_scores(input, COUNT(cuts), 1, cuts, cuts);
    cuts[COUNT(cuts) - 1] = isnan(known->kink) ? cuts[COUNT(cuts) - 1] : known->kink;
    gsl_sort(cuts, 1, COUNT(cuts));
    double gram[DEGREE + 1][DEGREE + 1] = {0};
    for (size_t k = 1; k < COUNT(cuts); k++) {
        add_products(input, cuts[k - 1], cuts[k], gram);
    }
    double worst = 0;
    for (size_t i = 0; i <= DEGREE; i++) {
        for (size_t j = 0; j <= i; j++) {
            worst = fmax(worst, fabs(gram[i][j] - (i == j)));
        }
    }
    CHECK_THAT(worst < 1e-10, "%s: the Gram matrix is off by %g", known->text, worst);
}

static void polynomials_are_orthonormal_at_degree_30(void) {
    for_each_reference(check_orthonormal);
}

/* A truncation that cuts off nothing that matters must give back the classical closed forms. */
static void the_mesh_reproduces_the_classical_laws(void) {
    static const char *const pairs[] = {"normal normal(min=-1e9)",
                                        "gamma(0.01) gamma(0.01,max=1e99)",
                                        "gamma(50) gamma(50,min=1e-9)",
                                        "exponential weibull(1)",
                                        "normal freud(2,scale=1.4142135623730951)",
                                        "beta(0.3,900) beta(0.3,900,max=0.999999)",
                                        "beta(900,0.3) beta(900,0.3,min=-0.999999)",
                                        "beta(2,1) triangular(-1,1,1)",
                                        "uniform uniform(-5,5,min=-1,max=1)"};
    for (size_t k = 0; k < COUNT(pairs); k++) {
        pce_inputs *inputs = test_inputs(pairs[k]);
        const pce_input *classical = pce_inputs_at(inputs, 0);
        const pce_input *computed = pce_inputs_at(inputs, 1);
        REQUIRE(computed->family == PCE_COMPUTED && pce_input_max_degree(computed) == 100);
        double a[2][101];
        double b[2][101];
        pce_input_recurrence(classical, 100, a[0], b[0]);
        pce_input_recurrence(computed, 100, a[1], b[1]);
        for (unsigned n = 1; n <= 100; n++) {
            const double centre = computed->shift + computed->scale * a[1][n];
            CHECK_THAT(fabs(computed->scale * b[1][n] / b[0][n] - 1) < 1e-9 &&
                           fabs(centre - a[0][n]) < 1e-9 * b[0][n],
                       "%s at degree %u: b is off by %g", pairs[k], n,
                       computed->scale * b[1][n] / b[0][n] - 1);
        }
        for (unsigned n = 1; n <= 100; n++) {
            const double probability = fmod(0.618 * n, 1);
            const double x = pce_input_quantile(computed, n, probability);
            CHECK_THAT(fabs(x - pce_input_quantile(classical, n, probability)) < 1e-7 * b[0][n],
                       "%s: the induced quantile at degree %u is %.15g", pairs[k], n, x);
        }
        pce_inputs_free(inputs);
    }
}

/* Cut at two of its own quantiles, any law must keep the shares of probability between them. */
static void random_truncations_keep_their_shares(void) {
    static const char *const forms[] = {"gamma", "beta", "weibull", "gumbel", "normal"};
    pce_rng *rng = pce_rng_create(6, 0, 0);
    for (size_t round = 0; round < test_rounds(200); round++) {
        const double first = pow(10, 4 * pce_rng_uniform(rng) - 1);
        const double second = pow(10, 3 * pce_rng_uniform(rng) - 0.3);
        const char *form = forms[round % COUNT(forms)];
        g_autofree char *start = g_strdup_printf("%s(%.17g,%.17g%s", form, first, second,
                                                 g_str_equal(form, "beta") ? ",0,1" : "");
        g_autofree char *whole_text = g_strconcat(start, ")", NULL);
        pce_inputs *whole = test_inputs(whole_text);
        const pce_input *before = pce_inputs_at(whole, 0);
        const double z = 8 * pce_rng_uniform(rng) - 5;
        const double width = pow(10, 2.5 * pce_rng_uniform(rng) - 2);
        double x[3] = {z, z + width * pce_rng_uniform(rng), z + width};
        pce_input_from_scores(before, 3, 1, x, x);
        const bool one_sided = round % 3 == 0;
        g_autofree char *text =
            g_strdup_printf("%s,min=%.17g,max=%.17g)", start, one_sided ? -INFINITY : x[0], x[2]);
        pce_inputs *cut = NULL;
        if (pce_input_to_standard(before, x[2]) - pce_input_to_standard(before, x[0]) > 1e-8 &&
            CHECK_THAT(pce_inputs_parse(text, &cut, NULL) == PCE_OK, "%s", text)) {
            const double floor = one_sided ? 0 : pce_input_below(before, x[0]);
            const double share =
                (pce_input_below(before, x[1]) - floor) / (pce_input_below(before, x[2]) - floor);
            CHECK_THAT(fabs(pce_input_below(pce_inputs_at(cut, 0), x[1]) - share) < 1e-6,
                       "%s: %g, not %g", text, pce_input_below(pce_inputs_at(cut, 0), x[1]), share);
        }
        pce_inputs_free(cut);
        pce_inputs_free(whole);
    }
    pce_rng_free(rng);
}

/* Kolmogorov-Smirnov, at the level 1e-5 each. */
static void check_draws(const reference *known) {
    enum { DRAWS = 4000 };
    double x[DRAWS];
    pce_inputs *inputs = test_inputs(known->text);
    pce_rng *rng = pce_rng_create(3, g_str_hash(known->text), 0);
    pce_inputs_draw(inputs, rng, DRAWS, x);
    gsl_sort(x, 1, DRAWS);
    double distance = 0;
    for (size_t m = 0; m < DRAWS; m++) {
        distance =
            fmax(distance, fabs(pce_input_below(known->input, x[m]) - ((double)m + 0.5) / DRAWS));
    }
    CHECK_THAT(distance < 2.47 / sqrt(DRAWS), "%s: distance %g", known->text, distance);
    CHECK(pce_inputs_first_beyond_reach(inputs, DRAWS, x) == DRAWS);
    pce_rng_free(rng);
    pce_inputs_free(inputs);
}

static void draws_follow_the_distribution_function(void) {
    for_each_reference(check_draws);
}

/* The table of scores against the exact quantile, between its nodes and across kinks. */
static void check_table(const reference *known) {
    for (int k = -500; k <= 300; k += 3) {
        const double z = k / 99.7;
        double x = NAN;
        pce_input_from_scores(known->input, 1, 1, &z, &x);
        const double exact = pce_input_quantile(known->input, 0, gsl_cdf_ugaussian_P(z));
        CHECK_THAT(fabs(x - exact) < 1e-9 * (known->sd + fabs(exact - known->mean)),
                   "%s at %g: %.15g, not %.15g", known->text, z, x, exact);
    }
}

static void interpolated_scores_are_accurate(void) {
    for_each_reference(check_table);
}

static void mean_and_sd_describe_the_shifted_input(void) {
    static const char *const forms[] = {
        "uniform(", "beta(lo=0,hi=20,", "normal(",     "lognormal(",  "gamma(",
        "gumbel(",  "weibull(",         "triangular(", "loguniform(", "freud(3,"};
    static const double sds[] = {0.05, 1.5, 7.5};
    for (size_t k = 0; k < COUNT(forms) * COUNT(sds); k++) {
        const double sd = sds[k % COUNT(sds)];
        g_autofree char *text =
            g_strdup_printf("%smean=9,sd=%g,shift=2)", forms[k / COUNT(sds)], sd);
        pce_inputs *inputs = test_inputs(text);
        check_moments(&(reference){text, pce_inputs_at(inputs, 0), .mean = 9, .sd = sd});
        pce_inputs_free(inputs);
    }
    pce_inputs *inputs = test_inputs("exponential(mean=9,shift=2) normal(9,7,shift=2)");
    check_moments(&(reference){"exponential", pce_inputs_at(inputs, 0), .mean = 9, .sd = 7});
    check_moments(&(reference){"normal", pce_inputs_at(inputs, 1), .mean = 11, .sd = 7});
    pce_inputs_free(inputs);
}

static void check_slope(const reference *known) {
    const double x = known->quantiles[3];
    const double h = 1e-4 * fmin(known->sd, x - pce_input_support(known->input).lo);
    const double rise =
        pce_input_to_standard(known->input, x + h) - pce_input_to_standard(known->input, x - h);
    CHECK_RELATIVE(pce_input_slope(known->input, x), rise / (2 * h), 1e-6);
    CHECK_NEAR(pce_input_to_physical(known->input, pce_input_to_standard(known->input, x)), x,
               1e-10 * known->sd);
}

static void the_standard_variable_has_its_slope(void) {
    for_each_reference(check_slope);
}

TEST_CASES(TEST(quantiles_and_tails_are_right), TEST(moments_are_right),
           TEST(polynomials_are_orthonormal_at_degree_30),
           TEST(the_mesh_reproduces_the_classical_laws), TEST(random_truncations_keep_their_shares),
           TEST(draws_follow_the_distribution_function), TEST(interpolated_scores_are_accurate),
           TEST(mean_and_sd_describe_the_shifted_input), TEST(the_standard_variable_has_its_slope));
