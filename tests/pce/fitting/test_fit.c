#include "pce/fitting/validation.h"

#include "experiments/handles.h"
#include "tests/support/bases.h"
#include "tests/support/check.h"

#include <math.h>

typedef double model_function(const double *x, pce_rng *rng);

static double ishigami(const double *x, pce_rng *rng G_GNUC_UNUSED) {
    return sin(x[0]) + 7 * pow(sin(x[1]), 2) + 0.1 * pow(x[2], 4) * sin(x[0]);
}

static double noise(const double *x G_GNUC_UNUSED, pce_rng *rng) {
    return pce_rng_normal(rng);
}

static double noisy_cubic(const double *x, pce_rng *rng) {
    return pow(x[0], 3) + x[0] * x[1] + 0.05 * pce_rng_normal(rng);
}

static double sum_of_100(const double *x, pce_rng *rng G_GNUC_UNUSED) {
    double sum = 0;
    for (size_t i = 0; i < 100; i++) {
        sum += x[i];
    }
    return sum;
}

/* Fits `count` random runs, each listed `copies` times. */
static pce_expansion *fit_model(const char *inputs_text, model_function *model, size_t count,
                                size_t copies, uint64_t seed, const pce_fit_settings *settings) {
    g_autoptr(pce_inputs) inputs = test_inputs(inputs_text);
    g_autoptr(pce_rng) rng = pce_rng_create(seed, 0, 0);
    const size_t width = pce_inputs_count(inputs), rows = count * copies;
    g_autofree double *points = g_new(double, (rows * width)), *values = g_new(double, rows);
    pce_inputs_draw(inputs, rng, count, points);
    for (size_t m = 0; m < rows; m++) {
        memmove(points + m * width, points + m % count * width, width * sizeof(double));
        values[m] = m < count ? model(points + m * width, rng) : values[m % count];
    }
    pce_expansion *expansion = NULL;
    const pce_runs runs = {inputs, rows, points, values, NULL};
    REQUIRE(pce_fit(&runs, settings, &expansion, NULL, NULL) == PCE_OK);
    return expansion;
}

static pce_fit_settings settings_for(const pce_solver *solver, int degree) {
    return (pce_fit_settings){solver, degree, PCE_CROSS_VALIDATE, .literal = true};
}

static void defaults_find_the_sobol_indices_of_ishigami(void) {
    const double first = pow(1 + 0.1 * pow(M_PI, 4) / 5, 2) / 2, second = 49.0 / 8;
    const double shared = 0.01 * pow(M_PI, 8) * (1.0 / 18 - 1.0 / 50);
    const double main_variances[] = {first, second, 0};
    const double total_variances[] = {first + shared, second, shared};
    g_autoptr(pce_expansion) expansion = fit_model("uniform(-pi,pi)*3", ishigami, 300, 1, 1, NULL);
    double main_indices[3], total_indices[3];
    pce_expansion_sobol(expansion, main_indices, total_indices);
    for (size_t i = 0; i < 3; i++) {
        CHECK_NEAR(main_indices[i], main_variances[i] / (first + second + shared), 0.002);
        CHECK_NEAR(total_indices[i], total_variances[i] / (first + second + shared), 0.002);
    }
}

static void a_hundred_inputs_share_the_variance(void) {
    const pce_fit_settings settings = settings_for(NULL, 1);
    g_autoptr(pce_expansion) expansion = fit_model("normal*100", sum_of_100, 150, 1, 1, &settings);
    double main_indices[100], total_indices[100];
    pce_expansion_sobol(expansion, main_indices, total_indices);
    for (size_t i = 0; i < 100; i++) {
        CHECK_NEAR(main_indices[i], 0.01, 1e-9);
        CHECK_NEAR(total_indices[i], 0.01, 1e-9);
    }
}

static void every_solver_finds_its_degree_and_ignores_repeats(void) {
    for (size_t k = 0; pce_solver_at(k); k++) {
        const pce_fit_settings settings = settings_for(pce_solver_at(k), PCE_ANY_DEGREE);
        g_autoptr(pce_expansion) once = fit_model("uniform*2", noisy_cubic, 110, 1, 2, &settings);
        g_autoptr(pce_expansion) twice = fit_model("uniform*2", noisy_cubic, 110, 2, 2, &settings);
        const double estimate = pce_expansion_cv_error(once);
        /* Against runs it includes their noise of 0.05; against the model it may be less. */
        CHECK_THAT(estimate > 0.005 && estimate < 0.1, "%s: %g", settings.solver->name, estimate);
        CHECK_RELATIVE(pce_expansion_variance(once), 1.0 / 7 + 1.0 / 9, 0.1);
        CHECK(pce_expansion_cv_error(twice) == estimate);
    }
}

static double ripples(const double *x, pce_rng *rng G_GNUC_UNUSED) {
    return cos(14 * acos(x[0]));
}

static void the_degree_is_raised_past_those_that_gain_nothing(void) {
    const pce_fit_settings settings = settings_for(pce_solver_find("lars"), PCE_ANY_DEGREE);
    for (uint64_t seed = 1; seed <= 4; seed++) {
        g_autoptr(pce_expansion) expansion = fit_model("uniform", ripples, 60, 1, seed, &settings);
        CHECK_NEAR(pce_expansion_mean(expansion), 1.0 / (1 - 14 * 14), 1e-9);
    }
}

/* Nothing predicts pure noise, however many terms there are to choose from. */
static void selection_does_not_flatter_the_estimate(void) {
    const pce_fit_settings settings = settings_for(pce_solver_find("omp"), PCE_ANY_DEGREE);
    const size_t rounds = test_rounds(8);
    double mean = 0;
    for (size_t round = 0; round < rounds; round++) {
        g_autoptr(pce_expansion) expansion = fit_model("uniform*6", noise, 30, 1, round, &settings);
        mean += pce_expansion_cv_error(expansion) / (double)rounds;
    }
    CHECK_THAT(mean > 0.93, "%g", mean);
}

static void held_out_runs_keep_their_weights(void) {
    g_autoptr(pce_inputs) inputs = test_inputs("uniform");
    const pce_runs runs = {inputs, 3, (double[]){-0.5, 0, 0.5}, (double[]){0, 1, 4},
                           (double[]){1, 1, M_SQRT2}};
    const pce_fit_settings settings = settings_for(pce_solver_find("ls"), 0);
    static const double residuals[] = {-3, -5.0 / 3, 3.5};
    double predictions[3];
    REQUIRE(pce_fit_held_out(&runs, &settings, predictions, NULL) == PCE_OK);
    for (size_t m = 0; m < 3; m++) {
        CHECK_NEAR(runs.values[m] - predictions[m], residuals[m], 1e-14);
    }
    g_autoptr(pce_expansion) expansion = NULL;
    REQUIRE(pce_fit(&runs, &settings, &expansion, NULL, NULL) == PCE_OK);
    CHECK_NEAR(pce_expansion_cv_error(expansion), sqrt((9 + 25.0 / 9 + 2 * 3.5 * 3.5) / 4), 1e-14);
}

static void a_constant_output_has_no_sobol_indices(void) {
    g_autoptr(pce_inputs) inputs = test_inputs("normal");
    const pce_runs runs = {inputs, 3, (double[]){-1, 0, 2}, (double[]){192.53, 192.53, 192.53},
                           NULL};
    g_autoptr(pce_expansion) expansion = NULL;
    REQUIRE(pce_fit(&runs, NULL, &expansion, NULL, NULL) == PCE_OK);
    double main_index = 0, total_index = 0;
    pce_expansion_sobol(expansion, &main_index, &total_index);
    CHECK(pce_expansion_mean(expansion) == 192.53 && pce_expansion_variance(expansion) == 0);
    CHECK(isnan(main_index) && isnan(total_index));
}

static void a_given_epsilon_estimates_the_error_only_on_request(void) {
    pce_fit_settings settings = {.degree = 3, .epsilon = 0.4, .literal = true};
    g_autoptr(pce_expansion) plain = fit_model("uniform*2", noisy_cubic, 40, 1, 1, &settings);
    settings.cross_validate = true;
    g_autoptr(pce_expansion) checked = fit_model("uniform*2", noisy_cubic, 40, 1, 1, &settings);
    CHECK(isnan(pce_expansion_cv_error(plain)) && pce_expansion_cv_error(checked) > 0);
    CHECK(pce_expansion_variance(plain) == pce_expansion_variance(checked));
}

TEST_CASES(TEST(defaults_find_the_sobol_indices_of_ishigami),
           TEST(a_hundred_inputs_share_the_variance),
           TEST(every_solver_finds_its_degree_and_ignores_repeats),
           TEST(the_degree_is_raised_past_those_that_gain_nothing),
           TEST(selection_does_not_flatter_the_estimate), TEST(held_out_runs_keep_their_weights),
           TEST(a_constant_output_has_no_sobol_indices),
           TEST(a_given_epsilon_estimates_the_error_only_on_request));
