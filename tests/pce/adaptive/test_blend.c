/* What the adaptive method adds to its regression: the kernel, the scale, and outliers. */
#include "pce/adaptive/adaptive.h"
#include "pce/basis/sums.h"
#include "pce/expansion/scale.h"
#include "tests/support/bases.h"
#include "tests/support/surrogates.h"
#include "tests/support/tables.h"

#include <math.h>
#include <omp.h>

enum { TEST_POINTS = 5000 };

static const pce_fit_settings LEARNING = {.degree = PCE_ANY_DEGREE, .scale = PCE_SCALE_AUTO};
static const pce_fit_settings DROPPING = {
    .degree = PCE_ANY_DEGREE, .scale = PCE_SCALE_AUTO, .drop_outliers = true};

static void wave(const double *x, size_t count G_GNUC_UNUSED, double *y) {
    *y = sin(55 * x[0]) / (1 + 3 * x[0]) + pow(x[0], 4);
}

static void cone(const double *x, size_t count G_GNUC_UNUSED, double *y) {
    *y = hypot(x[0] + x[1], x[1] - x[2] - 0.2) - 1;
}

static void reciprocal(const double *x, size_t count G_GNUC_UNUSED, double *y) {
    *y = -1 / (0.1 + pow(x[0] + x[1], 2) + pow(x[2], 2));
}

static void bump(const double *x, size_t count G_GNUC_UNUSED, double *y) {
    *y = x[0] + sin(x[1]) + 8 * exp(-60 * (pow(x[0] - 0.2, 2) + pow(x[1] + 0.3, 2)));
}

static pce_runs runs_of(const test_runs *drawn) {
    return (pce_runs){drawn->inputs, drawn->table.count, drawn->points, .values = drawn->values};
}

static pce_expansion *fit(const pce_runs *runs, const pce_fit_settings *settings) {
    pce_expansion *expansion = NULL;
    REQUIRE(pce_adaptive_fit(runs, settings, &expansion, NULL) == PCE_OK);
    return expansion;
}

static double rms_error(const pce_expansion *expansion, const char *inputs, test_model *model,
                        size_t count) {
    g_auto(test_runs) truth = test_draw_runs(inputs, model, 1, count, 99);
    g_autofree double *values = g_new(double, count);
    REQUIRE(pce_expansion_evaluate(expansion, count, truth.points, values, NULL) == PCE_OK);
    double sum = 0;
    for (size_t m = 0; m < count; m++) {
        sum += pow(values[m] - truth.values[m], 2);
    }
    return sqrt(sum / (double)count);
}

static pce_surrogate *fit_file(const char *name, const char *text,
                               const pce_fit_settings *settings) {
    g_autoptr(pce_inputs) inputs = test_inputs(text);
    g_autofree char *path = g_build_filename(TEST_DATA, "runs", name, NULL);
    const size_t dimension = pce_inputs_count(inputs);
    size_t count = 0;
    g_autofree double *rows = test_table(path, dimension + 1, &count);
    g_autofree double *values = g_new(double, count);
    for (size_t m = 0; m < count; m++) {
        values[m] = rows[m * (dimension + 1) + dimension];
        memmove(rows + m * dimension, rows + m * (dimension + 1), dimension * sizeof(double));
    }
    const pce_run_table runs = {
        .inputs = inputs, .count = count, .points = rows, .output_count = 1, .values = values};
    return test_fit(&runs, settings);
}

static pce_statistics statistics_of(const pce_surrogate *surrogate) {
    pce_statistics statistics;
    REQUIRE(pce_surrogate_statistics(surrogate, 0, &statistics, NULL) == PCE_OK);
    return statistics;
}

static void a_wave_is_not_taken_for_noise(void) {
    g_autoptr(pce_surrogate) fitted = fit_file("wave.csv", "uniform(0,1)", NULL);
    CHECK(rms_error(pce_surrogate_expansion(fitted, 0), "uniform(0,1)", wave, TEST_POINTS) < 1e-5);
}

/* exp(a · x) of normal inputs has the mean exp(|a|²/2). */
static void heavy_tails_have_their_moments(void) {
    g_autoptr(pce_surrogate) tail = fit_file("heavy_tail.csv", "normal*3", NULL);
    const double square = 1.5 * 1.5 + 1 + 0.7 * 0.7;
    CHECK_RELATIVE(statistics_of(tail).mean.value, exp(square / 2), 1e-3);
    CHECK_RELATIVE(statistics_of(tail).sd.value, sqrt(expm1(square) * exp(square)), 1e-2);
    g_autoptr(pce_surrogate) collapse = fit_file("collapse.dat", "uniform(0,1)", NULL);
    CHECK_RELATIVE(statistics_of(collapse).mean.value, 1.0 / 260, 1e-2); /* of exp(−260 x) */
}

/* No sample reaches those tails either, so the true error comes from a Gauss rule. */
static void the_estimate_counts_tails_that_no_run_reached(void) {
    enum { NODES = 60 };
    g_autoptr(pce_surrogate) fitted =
        fit_file("gamma_ratio.csv", "gamma(20,1e4) gamma(2,50)", NULL);
    const pce_expansion *expansion = pce_surrogate_expansion(fitted, 0);
    double nodes[2][NODES], weights[2][NODES], error = 0;
    for (size_t i = 0; i < 2; i++) {
        const pce_input *input = pce_inputs_at(pce_surrogate_inputs(fitted), i);
        REQUIRE(pce_input_gauss(input, NODES, nodes[i], weights[i], NULL) == PCE_OK);
    }
    for (size_t k = 0; k < (size_t)NODES * NODES; k++) {
        const double x[] = {nodes[0][k / NODES], nodes[1][k % NODES]};
        double y = 0;
        REQUIRE(pce_expansion_evaluate(expansion, 1, x, &y, NULL) == PCE_OK);
        error = hypot(error, (y - 200 * x[1] / x[0]) *
                                 sqrt(weights[0][k / NODES] * weights[1][k % NODES]));
    }
    const double estimate = pce_expansion_cv_error(expansion);
    CHECK_RELATIVE(statistics_of(fitted).mean.value, 2.0 / 19, 1e-4);
    CHECK_THAT(5 * estimate > error, "%g for %g", estimate, error);
}

static void a_slip_is_named_and_set_aside(void) {
    g_autoptr(pce_surrogate) fitted = fit_file("outlier.csv", "uniform(0,1)*8", &DROPPING);
    const pce_expansion_parts *parts = pce_expansion_parts_of(pce_surrogate_expansion(fitted, 0));
    CHECK(parts->outlier_count == 1 && parts->outliers[0] == 11);
    CHECK_NEAR(statistics_of(fitted).sd.value, 45.6, 0.05);
}

/* The last run repeats the point of the first, which is wrong; it is not. */
static void wrong_runs_are_found_and_cost_little(void) {
    enum { RUNS = 120 };
    const size_t wrong[] = {0, 41, 77};
    for (uint64_t seed = 0; seed < test_rounds(3); seed++) {
        g_auto(test_runs) drawn = test_draw_runs("uniform*3", cone, 1, RUNS, seed);
        memcpy(drawn.points + (size_t)3 * (RUNS - 1), drawn.points, 3 * sizeof(double));
        drawn.values[RUNS - 1] = drawn.values[0];
        const pce_runs runs = runs_of(&drawn);
        g_autoptr(pce_expansion) clean = fit(&runs, &DROPPING);
        for (size_t k = 0; k < COUNT(wrong); k++) {
            drawn.values[wrong[k]] += k % 2 ? -3 : 6;
        }
        g_autoptr(pce_expansion) spoilt = fit(&runs, &DROPPING);
        const pce_expansion_parts *parts = pce_expansion_parts_of(spoilt);
        const double error = rms_error(clean, "uniform*3", cone, TEST_POINTS);
        CHECK(pce_expansion_parts_of(clean)->outlier_count == 0);
        CHECK(parts->outlier_count == 3 && memcmp(parts->outliers, wrong, sizeof wrong) == 0);
        CHECK(rms_error(spoilt, "uniform*3", cone, TEST_POINTS) < 2 * error);
        CHECK_THAT(fabs(log2(parts->cv_error / error)) < 1, "%g for %g", parts->cv_error, error);
    }
}

static void a_code_for_failure_of_any_size_is_set_aside(void) {
    const double codes[] = {0, -999, -1e30, 1e30, -1e300};
    for (size_t k = 0; k < COUNT(codes); k++) {
        g_auto(test_runs) drawn = test_draw_runs("uniform(1,2)*3", reciprocal, 1, 80, 1);
        drawn.values[5] = drawn.values[50] = codes[k];
        const pce_runs runs = runs_of(&drawn);
        g_autoptr(pce_expansion) expansion = fit(&runs, &DROPPING);
        CHECK_THAT(pce_expansion_parts_of(expansion)->outlier_count == 2, "%g", codes[k]);
        CHECK(rms_error(expansion, "uniform(1,2)*3", reciprocal, TEST_POINTS) < 1e-8);
    }
}

static void a_sharp_feature_is_kept(void) {
    for (uint64_t seed = 0; seed < test_rounds(4); seed++) {
        g_auto(test_runs) drawn = test_draw_runs("uniform*2", bump, 1, 150, seed);
        const pce_runs runs = runs_of(&drawn);
        g_autoptr(pce_expansion) expansion = fit(&runs, &DROPPING);
        CHECK(pce_expansion_parts_of(expansion)->outlier_count == 0);
    }
}

static void a_learnt_scale_has_no_pole(void) {
    g_auto(test_runs) drawn = test_draw_runs("uniform*3", reciprocal, 1, 60, 1);
    const pce_runs runs = runs_of(&drawn);
    g_autoptr(pce_expansion) learnt = fit(&runs, &LEARNING);
    g_autoptr(pce_expansion) plain = fit(&runs, &(pce_fit_settings){.degree = PCE_ANY_DEGREE});
    const pce_output_scale *scale = &pce_expansion_parts_of(learnt)->scale;
    CHECK(scale->power == -1 && pce_expansion_parts_of(plain)->scale.unit == 0);
    CHECK(rms_error(learnt, "uniform*3", reciprocal, TEST_POINTS) < 1e-10);
    for (int step = -1000; step < 1000; step++) {
        CHECK(pce_scale_to_output(scale, (step + 1) / 100.0) <
              pce_scale_to_output(scale, step / 100.0));
    }
}

/* With no inputs declared, a few new points lie beyond the runs. */
static void predictions_just_beyond_measured_inputs_stay_close(void) {
    g_auto(test_runs) drawn = test_draw_runs("normal*3", cone, 1, 200, 1);
    g_autoptr(pce_inputs) measured = NULL;
    REQUIRE(pce_inputs_from_rows(3, NULL, 200, drawn.points, &measured, NULL) == PCE_OK);
    pce_runs runs = runs_of(&drawn);
    runs.inputs = measured;
    g_autoptr(pce_expansion) expansion = fit(&runs, &LEARNING);
    CHECK(rms_error(expansion, "normal*3", cone, TEST_POINTS) < 0.15);
    double points[2][3] = {{4, 0.1, -4}, {4 + 1e-6, 0.1, -4}}, values[2], gradient[3];
    const pce_expansion_parts *parts = pce_expansion_parts_of(expansion);
    REQUIRE(pce_basis_combine(parts->basis, parts->coefficients, 2, points[0], values, NULL) ==
            PCE_OK);
    REQUIRE(pce_basis_gradient(parts->basis, parts->coefficients, 1, points[0], gradient, NULL) ==
            PCE_OK);
    CHECK_NEAR(gradient[0], (values[1] - values[0]) / 1e-6, 1e-4);
}

static void a_log_scale_needs_one_sign(void) {
    g_auto(test_runs) drawn = test_draw_runs("uniform*3", cone, 1, 30, 1);
    const pce_runs runs = runs_of(&drawn);
    pce_expansion *expansion = NULL;
    pce_error error;
    CHECK(pce_adaptive_fit(&runs, &(pce_fit_settings){.scale = PCE_SCALE_LOG}, &expansion,
                           &error) == PCE_INVALID);
    CHECK_CONTAINS(error.message, "one sign");
}

typedef struct {
    double done, stop;
    bool orderly;
} watcher;

static bool watch(void *context, double done) {
    watcher *of = context;
    of->orderly = of->orderly && done >= of->done - 1e-12 && done <= 1;
    of->done = done;
    return done < of->stop;
}

static void threads_change_nothing_and_a_monitor_can_cancel(void) {
    g_auto(test_runs) drawn = test_draw_runs("uniform*3", cone, 1, 70, 3);
    for (size_t m = 0; m < 70; m++) {
        drawn.values[m] = exp(3 * drawn.values[m]);
    }
    const pce_runs runs = runs_of(&drawn);
    pce_expansion *fits[2] = {0};
    for (int threads = 2; threads >= 1; threads--) {
        omp_set_num_threads(threads);
        watcher seen = {0, 0.3, true};
        pce_fit_settings settings = LEARNING;
        settings.monitor = (pce_monitor){watch, &seen};
        CHECK(pce_adaptive_fit(&runs, &settings, &fits[threads - 1], NULL) == PCE_CANCELLED);
        seen = (watcher){0, 2, seen.orderly};
        fits[threads - 1] = fit(&runs, &settings);
        CHECK(seen.orderly && seen.done == 1);
    }
    CHECK(pce_expansion_parts_of(fits[0])->scale.unit != 0);
    CHECK(pce_expansion_cv_error(fits[0]) == pce_expansion_cv_error(fits[1]));
    CHECK(rms_error(fits[0], "uniform*3", cone, 100) == rms_error(fits[1], "uniform*3", cone, 100));
    pce_expansion_free(fits[0]);
    pce_expansion_free(fits[1]);
}

TEST_CASES(TEST(a_wave_is_not_taken_for_noise), TEST(heavy_tails_have_their_moments),
           TEST(the_estimate_counts_tails_that_no_run_reached), TEST(a_slip_is_named_and_set_aside),
           TEST(wrong_runs_are_found_and_cost_little),
           TEST(a_code_for_failure_of_any_size_is_set_aside), TEST(a_sharp_feature_is_kept),
           TEST(a_learnt_scale_has_no_pole), TEST(a_log_scale_needs_one_sign),
           TEST(predictions_just_beyond_measured_inputs_stay_close),
           TEST(threads_change_nothing_and_a_monitor_can_cancel));
