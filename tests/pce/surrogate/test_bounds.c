#include "pce/expansion/expansion.h"

#include "tests/support/check.h"
#include "tests/support/surrogates.h"

#include <gsl/gsl_cdf.h>
#include <math.h>

static pce_statistics statistics_of(const pce_surrogate *surrogate, size_t output) {
    pce_statistics found;
    REQUIRE(pce_surrogate_statistics(surrogate, output, &found, NULL) == PCE_OK);
    return found;
}

static pce_estimate probability_under(const pce_surrogate *surrogate, double threshold) {
    pce_estimate found;
    REQUIRE(pce_surrogate_probability(surrogate, 0, NAN, threshold, 1, &found, NULL) == PCE_OK);
    return found;
}

static void ramp(const double *x, size_t count G_GNUC_UNUSED, double *y) {
    y[0] = fmax(0, x[0] + 0.5 * x[1] - 0.3 * x[2]);
}

static void a_floor_that_the_runs_show_holds_for_any_solver(void) {
    const pce_fit_settings settings[] = {{0}, {0}, {pce_solver_find("lars"), .degree = 4}};
    for (size_t k = 0; k < COUNT(settings); k++) {
        g_auto(test_runs) runs = test_design_runs("normal*3", ramp, 1, 200, k);
        g_autoptr(pce_surrogate) fitted = test_fit(&runs.table, &settings[k]);
        g_autoptr(pce_surrogate) surrogate = test_reload(fitted);
        const pce_estimate negative = probability_under(surrogate, 0);
        CHECK(negative.value == 0 && negative.low == 0 && negative.high > 0);
        double values[200], own[200];
        REQUIRE(pce_surrogate_evaluate(surrogate, 200, runs.points, values, NULL) == PCE_OK);
        pce_expansion_evaluate(pce_surrogate_expansion(surrogate, 0), 200, runs.points, own, NULL);
        for (size_t m = 0; m < 200; m++) {
            CHECK(values[m] >= 0 && values[m] == own[m]);
        }
        pce_estimate quantile;
        pce_surrogate_quantiles(surrogate, 0, 1, &(double){0.05}, 1, &quantile, NULL);
        CHECK(quantile.value == 0 && !(quantile.low < 0));
    }
}

static void a_declared_bound_is_certain_and_a_plain_fit_infers_none(void) {
    g_auto(test_runs) runs = test_design_runs("normal*3", ramp, 1, 60, 1);
    const pce_fit_settings plain = {.separate = true, .scale = PCE_SCALE_LINEAR};
    g_autoptr(pce_surrogate) unbounded = test_fit(&runs.table, &plain);
    CHECK(statistics_of(unbounded, 0).mean.value ==
          pce_expansion_coefficients(pce_surrogate_expansion(unbounded, 0))[0]);
    runs.table.bounds = &(pce_interval){0, INFINITY};
    g_autoptr(pce_surrogate) fitted = test_fit(&runs.table, &plain);
    g_autoptr(pce_surrogate) surrogate = test_reload(fitted);
    CHECK(probability_under(surrogate, 0).high == 0);

    size_t lines[60] = {[7] = 12};
    runs.table.lines = lines;
    runs.values[7] = -0.5;
    pce_surrogate *refused = NULL;
    pce_error error;
    CHECK(pce_surrogate_fit(&runs.table, NULL, &refused, &error) == PCE_INVALID && !refused);
    CHECK_CONTAINS(error.message, "line 12: 'y' is -0.5, which is under its bound of 0");
}

/* y = 0.6 x1 + 0.8 x2 in standard units, held within the bounds. */
static pce_surrogate *bounded_sum(const char *inputs, pce_interval bounds) {
    g_autoptr(pce_surrogate) unbounded =
        test_linear_surrogate(inputs, (double[]){0.6, 0.8}, (pce_output_scale){0}, 1e-3);
    pce_expansion_parts parts = *pce_expansion_parts_of(pce_surrogate_expansion(unbounded, 0));
    parts.bounds = bounds;
    pce_expansion *expansion = NULL;
    pce_surrogate *surrogate = NULL;
    REQUIRE(pce_expansion_assemble(&parts, &expansion, NULL) == PCE_OK);
    REQUIRE(pce_surrogate_create(pce_surrogate_inputs(unbounded), &surrogate, NULL) == PCE_OK);
    REQUIRE(pce_surrogate_add(surrogate, "y", expansion, NULL) == PCE_OK);
    return surrogate;
}

/* For max(0, z), the part of z with the variance r explains (√(1 − r²) + r (π − acos r) − 1)/2π. */
static void a_bounded_output_has_its_closed_forms(void) {
    g_autoptr(pce_surrogate) surrogate = bounded_sum("normal*2", (pce_interval){0, INFINITY});
    const pce_statistics found = statistics_of(surrogate, 0);
    CHECK_NEAR(found.mean.value, 1 / sqrt(2 * M_PI), 2e-4);
    CHECK_NEAR(found.sd.value, sqrt(0.5 - 0.5 / M_PI), 5e-4);
    double second[4], rest = 1;
    for (size_t i = 0; i < 2; i++) {
        const double r = i == 0 ? 0.36 : 0.64;
        const double index = (sqrt(1 - r * r) + r * (M_PI - acos(r)) - 1) / (M_PI - 1);
        CHECK_NEAR(found.sobol_main[i].value, index, 2e-3);
        rest -= index;
    }
    REQUIRE(pce_surrogate_second_order(surrogate, 0, second, NULL) == PCE_OK);
    CHECK_NEAR(second[1], rest, 2e-3);
    CHECK_NEAR(probability_under(surrogate, 1).value, gsl_cdf_ugaussian_P(1), 1e-3);

    const double points[] = {-1, -1, 1, 1};
    double gradients[4], low[2], high[2];
    REQUIRE(pce_surrogate_gradient(surrogate, 2, points, gradients, NULL) == PCE_OK);
    CHECK(gradients[0] == 0 && gradients[1] == 0 && fabs(gradients[3] - 0.8) < 1e-15);
    REQUIRE(pce_surrogate_intervals(surrogate, 0.95, 2, points, low, high, NULL) == PCE_OK);
    CHECK(low[0] == 0 && high[0] == 0 && low[1] < 1.4 && high[1] > 1.4);
}

static void a_bound_out_of_reach_leaves_the_statistics_exact(void) {
    g_autoptr(pce_surrogate) surrogate = bounded_sum("uniform*2", (pce_interval){-3, 3});
    CHECK_NEAR(statistics_of(surrogate, 0).sd.value, 1, 1e-15);
    CHECK_NEAR(statistics_of(surrogate, 0).sobol_main[0].value, 0.36, 1e-15);
}

/* The first outputs are 0 in every run, and the next in nearly every one. */
static void delayed(const double *x, size_t count, double *y) {
    for (size_t k = 0; k < count; k++) {
        y[k] = x[1] * fmax(0, (double)k / (double)count - x[0]);
    }
}

static void a_field_with_a_floor_has_intervals_for_every_output(void) {
    enum { TIMES = 40, RUNS = 60 };
    for (uint64_t seed = 1; seed <= 2; seed++) {
        g_auto(test_runs) runs =
            test_design_runs("uniform(0.2,0.6) uniform(1,2)", delayed, TIMES, RUNS, seed);
        g_autoptr(pce_surrogate) fitted = test_fit(&runs.table, NULL);
        g_autoptr(pce_surrogate) surrogate = test_reload(fitted);
        double low[TIMES], high[TIMES];
        pce_error error = {0};
        const pce_status status =
            pce_surrogate_intervals(surrogate, 0.95, 1, (double[]){0.55, 1.5}, low, high, &error);
        REQUIRE(CHECK_THAT(status == PCE_OK, "%s", error.message));
        for (size_t k = 0; k <= 22; k++) {
            CHECK_THAT(low[k] >= 0 && (k > 8 || high[k] == 0), "output %zu: %g to %g", k, low[k],
                       high[k]);
        }
        const pce_statistics constant = statistics_of(surrogate, 0);
        CHECK(constant.mean.low == 0 && constant.mean.high == 0 && constant.sd.high == 0);
        CHECK_RELATIVE(statistics_of(surrogate, 16).mean.value, 0.075, 0.03);
    }
}

TEST_CASES(TEST(a_floor_that_the_runs_show_holds_for_any_solver),
           TEST(a_declared_bound_is_certain_and_a_plain_fit_infers_none),
           TEST(a_bounded_output_has_its_closed_forms),
           TEST(a_bound_out_of_reach_leaves_the_statistics_exact),
           TEST(a_field_with_a_floor_has_intervals_for_every_output));
