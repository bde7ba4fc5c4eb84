#include "pce/expansion/scale.h"

#include "tests/support/bases.h"
#include "tests/support/check.h"
#include "tests/support/surrogates.h"

#include <lapacke.h>
#include <math.h>

static const pce_output_scale LINEAR = {0}, LOG = {.unit = 1, .low = -INFINITY, .high = 300};

static pce_statistics statistics_of(const pce_surrogate *surrogate) {
    pce_statistics statistics;
    REQUIRE(pce_surrogate_statistics(surrogate, 0, &statistics, NULL) == PCE_OK);
    return statistics;
}

/* For y = exp(Σ b_i x_i), the inputs of a set explain exp(Σ b_i²) − 1 times the squared mean. */
static void check_log_normal(size_t dimension, const double *b, double of_sd, double of_index) {
    double all = 0, second[8 * 8];
    for (size_t i = 0; i < dimension; i++) {
        all += b[i] * b[i];
    }
    g_autofree char *inputs = g_strdup_printf("normal*%zu", dimension);
    g_autoptr(pce_surrogate) surrogate = test_linear_surrogate(inputs, b, LOG, 0);
    const pce_statistics found = statistics_of(surrogate);
    CHECK_RELATIVE(found.mean.value, exp(all / 2), of_sd / 10);
    CHECK_RELATIVE(found.sd.value, exp(all / 2) * sqrt(expm1(all)), of_sd);
    CHECK_RELATIVE(pce_expansion_deviation(pce_surrogate_expansion(surrogate, 0)), found.sd.value,
                   1e-12);
    REQUIRE(pce_surrogate_second_order(surrogate, 0, second, NULL) == PCE_OK);
    for (size_t i = 0, j = 1; i < dimension; i++, j = (i + 1) % dimension) {
        const double own = expm1(b[i] * b[i]);
        CHECK_NEAR(found.sobol_main[i].value, own / expm1(all), of_index);
        CHECK_NEAR(found.sobol_total[i].value, 1 - expm1(all - b[i] * b[i]) / expm1(all), of_index);
        CHECK_NEAR(second[dimension * i + j], own * expm1(b[j] * b[j]) / expm1(all),
                   all > 1 ? 0.02 : 1e-3);
    }
}

/* A few inputs go by a Gauss rule, and more by sampling. */
static void a_log_normal_output_has_its_closed_forms(void) {
    check_log_normal(3, (double[]){1.5, 1, 0.7}, 1e-9, 1e-9);
    check_log_normal(8, (double[]){1.2, 1, 0.7, -0.5, 0.3, 0.3, 0.1, 0.1}, 2e-3, 0.03);
    check_log_normal(8, (double[]){0.1, -0.2, 0.05, 0.1, 0.1, 0.02, 0.15, 0.01}, 1e-4, 1e-3);
}

static void bounded_inputs_on_a_scale_have_their_moments(void) {
    g_autoptr(pce_surrogate) surrogate =
        test_linear_surrogate("uniform*2", (double[]){0.5, 1}, LOG, 0);
    const double a = 0.5 * sqrt(3), b = sqrt(3), mean = sinh(a) * sinh(b) / (a * b);
    CHECK_RELATIVE(statistics_of(surrogate).mean.value, mean, 1e-6);
    CHECK_RELATIVE(pow(statistics_of(surrogate).sd.value, 2),
                   sinh(2 * a) * sinh(2 * b) / (4 * a * b) - mean * mean, 1e-5);
}

enum { MOST = 20 };

/* The Shapley effects of b·x, as the mean over random orders of each input's squared share. */
static void linear_shapley(size_t dimension, const double *correlation, const double *b,
                           double *effects, double *variance) {
    enum { ORDERS = 40000 };
    g_autoptr(pce_rng) rng = pce_rng_create(5, 0, 0);
    size_t order[MOST] = {0};
    double factor[MOST * MOST];
    *variance = 0;
    for (size_t round = 0; round < ORDERS; round++) {
        for (size_t k = 0; k < dimension; k++) {
            const size_t other = pce_rng_below(rng, k + 1);
            order[k] = order[other];
            order[other] = k;
        }
        for (size_t k = 0; k < dimension * dimension; k++) {
            factor[k] = correlation[order[k / dimension] * dimension + order[k % dimension]];
        }
        LAPACKE_dpotrf_work(LAPACK_COL_MAJOR, 'L', (int)dimension, factor, (int)dimension);
        for (size_t k = 0; k < dimension; k++) {
            double share = 0;
            for (size_t j = k; j < dimension; j++) {
                share += b[order[j]] * factor[k * dimension + j];
            }
            effects[order[k]] += share * share / ORDERS;
            *variance += share * share / ORDERS;
        }
    }
}

static void correlated_normals_have_their_variance_and_shapley_effects(void) {
    static const size_t dimensions[] = {2, 5, MOST};
    for (size_t c = 0; c < COUNT(dimensions); c++) {
        const size_t dimension = dimensions[c];
        double correlation[MOST * MOST], b[MOST], effects[MOST] = {0}, variance = 0, sum = 0;
        g_autoptr(GString) text = g_string_new(NULL);
        g_string_printf(text, "normal*%zu correlation(", dimension);
        for (size_t i = 0; i < dimension; i++) {
            b[i] = (i % 3 == 2 ? -4.0 : 4.0) / (double)(1 + i);
            for (size_t j = 0; j < dimension; j++) {
                correlation[i * dimension + j] = pow(0.8, fabs((double)i - (double)j));
                if (j < i) {
                    g_string_append_printf(text, " x%zu,x%zu=%.17g", j + 1, i + 1,
                                           correlation[i * dimension + j]);
                }
            }
        }
        g_string_append_c(text, ')');
        linear_shapley(dimension, correlation, b, effects, &variance);
        g_autoptr(pce_surrogate) surrogate = test_linear_surrogate(text->str, b, LINEAR, 0);
        const pce_statistics found = statistics_of(surrogate);
        REQUIRE(found.shapley && !found.sobol_main);
        CHECK_RELATIVE(pow(found.sd.value, 2), variance, 2e-4);
        for (size_t i = 0; i < dimension; i++) {
            CHECK_NEAR(found.shapley[i].value, effects[i] / variance, 0.006);
            sum += found.shapley[i].value;
        }
        CHECK_NEAR(sum, 1, 1e-12);
        CHECK(pce_surrogate_second_order(surrogate, 0, correlation, NULL) == PCE_INVALID);
    }
}

static void many_correlated_normals_have_their_variance(void) {
    enum { MANY = 130 };
    double b[MANY], variance = 0;
    g_autoptr(GString) text = g_string_new(NULL);
    g_string_printf(text, "normal*%d correlation(", MANY);
    for (size_t i = 0; i < MANY; i++) {
        b[i] = 1 + (double)(i % 3);
        variance += b[i] * b[i];
        if (i > 0) {
            variance += 0.8 * b[i] * b[i - 1];
            g_string_append_printf(text, " x%zu,x%zu=0.4", i, i + 1);
        }
    }
    g_string_append_c(text, ')');
    g_autoptr(pce_surrogate) surrogate = test_linear_surrogate(text->str, b, LINEAR, 0);
    CHECK_RELATIVE(pow(statistics_of(surrogate).sd.value, 2), variance, 1e-5);
}

static void the_units_of_an_output_do_not_matter(void) {
    static const double units[] = {1e-200, 1e200};
    for (size_t k = 0; k < COUNT(units); k++) {
        g_autoptr(pce_surrogate) dependent = test_linear_surrogate(
            "normal*2 correlation(x1,x2=0.5)", (double[]){units[k], units[k]}, LINEAR, 0);
        CHECK_RELATIVE(statistics_of(dependent).sd.value, sqrt(3) * units[k], 1e-4);
        CHECK_NEAR(statistics_of(dependent).shapley[0].value, 0.5, 1e-3);
        const pce_output_scale scale = {.unit = units[k], .low = -INFINITY, .high = 30};
        g_autoptr(pce_surrogate) curved = test_linear_surrogate(
            "normal*7", (double[]){0.1, 0.1, 0.1, 0.1, 0.1, 0.1, 0.1}, scale, 0);
        CHECK_RELATIVE(statistics_of(curved).sd.value, exp(0.035) * sqrt(expm1(0.07)) * units[k],
                       1e-4);
    }
}

static void product_model(const double *x, size_t count G_GNUC_UNUSED, double *y) {
    y[0] = x[0] * x[1] + x[2];
}

/* By symmetry the first two share the product's variance, 1 + ρ². */
static void shapley_effects_share_an_interaction(void) {
    g_auto(test_runs) runs =
        test_draw_runs("normal*3 correlation(x1,x2=0.5)", product_model, 1, 30, 1);
    g_autoptr(pce_surrogate) surrogate =
        test_fit(&runs.table, &(pce_fit_settings){pce_solver_find("ls"), .degree = 2});
    const pce_statistics found = statistics_of(surrogate);
    CHECK_NEAR(found.mean.value, 0.5, 2e-3);
    CHECK_RELATIVE(found.sd.value, 1.5, 2e-3);
    CHECK_NEAR(found.shapley[0].value, 0.625 / 2.25, 0.01);
    CHECK_NEAR(found.shapley[2].value, 1 / 2.25, 0.01);
}

static void an_interval_follows_the_draws(void) {
    g_autoptr(pce_surrogate) linear = test_linear_surrogate("normal", (double[]){2}, LINEAR, 0.25);
    const pce_statistics found = statistics_of(linear);
    CHECK_NEAR(found.mean.high, 2.131 * 0.25 * sqrt(17.0 / 15), 0.01);
    CHECK_NEAR(found.sd.high - found.sd.low, 0, 1e-12);
    double low = 0, high = 0;
    REQUIRE(pce_surrogate_intervals(linear, 0.95, 1, (double[]){1}, &low, &high, NULL) == PCE_OK);
    CHECK_NEAR(low, 2 - 2.12 * 0.25, 1e-3);
    CHECK_NEAR(high, 2 + 2.12 * 0.25, 1e-3);

    g_autoptr(pce_surrogate) curved = test_linear_surrogate("normal", (double[]){0.5}, LOG, 0.01);
    const pce_estimate mean = statistics_of(curved).mean;
    CHECK_RELATIVE(mean.high - mean.value, mean.value * 2.131 * 0.01 * sqrt(17.0 / 15), 0.02);
    g_autoptr(pce_surrogate) bare = test_linear_surrogate("normal", (double[]){2}, LINEAR, 0);
    CHECK(isnan(statistics_of(bare).mean.low));
    CHECK(pce_surrogate_intervals(bare, 0.95, 1, (double[]){1}, &low, &high, NULL) == PCE_INVALID);
}

static void smooth_model(const double *x, size_t count G_GNUC_UNUSED, double *y) {
    y[0] = exp(x[0] + 0.5 * x[1]) + 0.05 * sin(1e6 * x[0]);
}

static void resampled_intervals_hold_the_truth(void) {
    enum { TRIALS = 40 };
    const double mean = sinh(1) * sinh(0.5) / 0.5;
    const pce_fit_settings settings = {pce_solver_find("ls"), .degree = 4, .resample = true};
    size_t held = 0;
    double width = 0;
    for (size_t trial = 0; trial < TRIALS; trial++) {
        g_auto(test_runs) runs = test_draw_runs("uniform*2", smooth_model, 1, 100, trial);
        g_autoptr(pce_surrogate) surrogate = test_fit(&runs.table, &settings);
        const pce_estimate found = statistics_of(surrogate).mean;
        held += found.low <= mean && mean <= found.high;
        width += (found.high - found.low) / TRIALS;
    }
    CHECK_THAT(held >= 35, "%zu of %d", held, TRIALS);
    /* Student's factor for 16 draws, on the noise over the root of the spare runs. */
    CHECK_RELATIVE(width, 2 * 2.2 * 0.05 / sqrt(2) / sqrt(100 - 15), 0.35);
}

static void gradients_are_those_of_the_values(void) {
    const pce_output_scale root = {.power = -0.5, .origin = 3, .unit = -2, .low = -1, .high = 1};
    g_autoptr(pce_surrogate) surrogate =
        test_linear_surrogate("lognormal(1,0.3) uniform(2,5)", (double[]){0.4, -0.3}, root, 0);
    static const double points[][2] = {{2.5, 3}, {9, 2.1}, {1, 4.9}};
    for (size_t m = 0; m < COUNT(points); m++) {
        const double x = points[m][0], y = points[m][1], h = 1e-6;
        double gradient[2], values[4];
        REQUIRE(pce_surrogate_gradient(surrogate, 1, points[m], gradient, NULL) == PCE_OK);
        pce_surrogate_evaluate(surrogate, 4, (double[]){x + h, y, x - h, y, x, y + h, x, y - h},
                               values, NULL);
        CHECK_RELATIVE(gradient[0], (values[0] - values[1]) / (2 * h), 1e-7);
        CHECK_RELATIVE(gradient[1], (values[2] - values[3]) / (2 * h), 1e-7);
        CHECK_NEAR(pce_scale_to_output(&root, pce_scale_to_polynomial(&root, values[0])), values[0],
                   1e-13);
    }
}

TEST_CASES(TEST(a_log_normal_output_has_its_closed_forms),
           TEST(bounded_inputs_on_a_scale_have_their_moments),
           TEST(correlated_normals_have_their_variance_and_shapley_effects),
           TEST(many_correlated_normals_have_their_variance),
           TEST(the_units_of_an_output_do_not_matter), TEST(shapley_effects_share_an_interaction),
           TEST(an_interval_follows_the_draws), TEST(resampled_intervals_hold_the_truth),
           TEST(gradients_are_those_of_the_values));
