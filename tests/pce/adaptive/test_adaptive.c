/* The adaptive method as its callers see it: asking for runs, and fitting given ones. */
#include "pce/adaptive/adaptive.h"
#include "tests/support/bases.h"
#include "tests/support/check.h"

#include <math.h>
#include <omp.h>
#include <pcebench/model.h>
#include <string.h>

enum { TEST_POINTS = 4000 };

/* A function, its inputs, and a count of its calls. */
typedef struct {
    pce_inputs *inputs;
    size_t dimension;
    double (*formula)(size_t dimension, const double *x);
    fwd_function *diffusion; /* where there is no formula */
    pce_rng *rng;
    double noise;
    size_t calls;
} subject;

static subject subject_of(const char *inputs, double (*formula)(size_t, const double *)) {
    subject made = {.inputs = test_inputs(inputs), .formula = formula};
    made.dimension = pce_inputs_count(made.inputs);
    made.rng = pce_rng_create(11, 0, 0);
    REQUIRE(formula || fwd_function_set_up(fwd_model_find("diffusion"), made.dimension, 0, NULL,
                                           &made.diffusion, NULL) == FWD_OK);
    return made;
}

static subject benchmark(const char *name) {
    return subject_of(fwd_model_find(name)->inputs, fwd_model_find(name)->formula);
}

static void subject_clear(subject *of) {
    pce_inputs_free(of->inputs);
    fwd_function_free(of->diffusion);
    pce_rng_free(of->rng);
}

static double *run(subject *of, size_t count, const double *points, double noise) {
    double *values = g_new0(double, count);
    REQUIRE(of->formula ||
            fwd_function_evaluate(of->diffusion, count, points, values, NULL) == FWD_OK);
    for (size_t m = 0; m < count && of->formula; m++) {
        values[m] = of->formula(of->dimension, points + m * of->dimension) +
                    noise * pce_rng_normal(of->rng);
    }
    of->calls += count;
    return values;
}

static double *draw(subject *of, size_t count) {
    double *points = g_new(double, count * of->dimension);
    pce_inputs_draw(of->inputs, of->rng, count, points);
    return points;
}

/* Over the points where the function has a value. */
static double test_error(subject *of, const pce_expansion *expansion) {
    g_autofree double *points = draw(of, TEST_POINTS);
    g_autofree double *values = run(of, TEST_POINTS, points, 0);
    double predictions[TEST_POINTS], sum = 0;
    REQUIRE(pce_expansion_evaluate(expansion, TEST_POINTS, points, predictions, NULL) == PCE_OK);
    for (size_t m = 0; m < TEST_POINTS; m++) {
        sum += isnan(values[m]) ? 0 : pow(predictions[m] - values[m], 2);
    }
    return sqrt(sum / TEST_POINTS);
}

/* `earlier` runs are told before any is asked for. */
static pce_expansion *adapt(subject *of, size_t budget, int degree, size_t earlier) {
    pce_adaptive *method = NULL;
    const pce_adaptive_settings settings = {budget, degree, .literal = true};
    REQUIRE(pce_adaptive_create(of->inputs, &settings, &method, NULL) == PCE_OK);
    g_autofree double *first = draw(of, earlier);
    const double *points = first;
    size_t count = earlier;
    do {
        g_autofree double *values = run(of, count, points, of->noise);
        REQUIRE(pce_adaptive_tell(method, count, points, values, NULL) == PCE_OK);
        REQUIRE(pce_adaptive_ask(method, of->rng, &count, &points, NULL) == PCE_OK);
    } while (count > 0);
    pce_expansion *expansion = NULL;
    REQUIRE(pce_adaptive_result(method, &expansion, NULL) == PCE_OK);
    pce_adaptive_free(method);
    return expansion;
}

static pce_expansion *fit(const pce_runs *runs, int degree) {
    pce_expansion *expansion = NULL;
    REQUIRE(pce_adaptive_fit(runs, &(pce_fit_settings){.degree = degree}, &expansion, NULL) ==
            PCE_OK);
    return expansion;
}

static pce_expansion *fit_random(subject *of, size_t count, int degree) {
    g_autofree double *points = draw(of, count);
    g_autofree double *values = run(of, count, points, of->noise);
    return fit(&(pce_runs){of->inputs, count, points, values, NULL}, degree);
}

/* Checks the test error, and frees both. */
static void check_error(subject *of, pce_expansion *expansion, double bound) {
    const double error = test_error(of, expansion);
    CHECK_THAT(error < bound, "the error is %g, not under %g", error, bound);
    pce_expansion_free(expansion);
    subject_clear(of);
}

static double bilinear(size_t dimension, const double *x) {
    return 1 + 2 * x[0] + 3 * x[0] * x[dimension - 1];
}

static double sum(size_t dimension, const double *x) {
    double total = 0;
    for (size_t i = 0; i < dimension; i++) {
        total += x[i];
    }
    return total;
}

static double growth(size_t dimension, const double *x) {
    return exp(sum(dimension, x) / 3);
}

static double fails_in_a_corner(size_t dimension, const double *x) {
    return sum(dimension, x) > 1.2 ? NAN : growth(dimension, x);
}

static double constant(size_t dimension, const double *x) {
    return 192.53 + 0 * sum(dimension, x);
}

static void the_budget_is_spent_and_never_exceeded(void) {
    const size_t budgets[] = {1, 2, 3, 7, 23}, earlier[] = {0, 1, 3, 0, 9};
    for (size_t k = 0; k < COUNT(budgets); k++) {
        subject of = subject_of("normal gamma(2)", growth);
        pce_expansion_free(adapt(&of, budgets[k], PCE_ANY_DEGREE, earlier[k]));
        CHECK_THAT(of.calls == budgets[k], "%zu calls on a budget of %zu", of.calls, budgets[k]);
        subject_clear(&of);
    }
    subject of = subject_of("uniform", growth);
    pce_expansion *expansion = adapt(&of, 2100, 12, 1000);
    CHECK(of.calls == 2100);
    check_error(&of, expansion, 1e-13);
}

static void failed_runs_count_but_are_not_fitted(void) {
    subject of = subject_of("uniform*2", fails_in_a_corner);
    pce_expansion *expansion = adapt(&of, 50, PCE_ANY_DEGREE, 0);
    CHECK(of.calls == 50);
    check_error(&of, expansion, 1e-6);
}

static void the_diffusion_problem_is_met_in_100_runs(void) {
    subject uniform = subject_of("uniform*2", NULL), normal = subject_of("normal*2", NULL);
    check_error(&uniform, adapt(&uniform, 100, PCE_ANY_DEGREE, 0), 2e-14);
    check_error(&normal, adapt(&normal, 100, PCE_ANY_DEGREE, 0), 2e-8);
}

static void the_estimate_is_near_the_test_error(void) {
    const char *const names[] = {"borehole", "kink", "ishigami"};
    for (size_t k = 0; k < COUNT(names); k++) {
        subject of = benchmark(names[k]);
        of.noise = k == 2 ? 0.04 : 0;
        pce_expansion *expansion = adapt(&of, 80, PCE_ANY_DEGREE, 0);
        const double estimate = pce_expansion_cv_error(expansion);
        CHECK_THAT(test_error(&of, expansion) > estimate / 3, "%s: %g", names[k], estimate);
        check_error(&of, expansion, 3 * estimate);
    }
}

static void a_degree_caps_the_basis(void) {
    for (int degree = 0; degree < 4; degree += 3) {
        subject of = subject_of("uniform*3", growth);
        pce_expansion *expansion = adapt(&of, 40, degree, 0);
        CHECK(pce_basis_degree(pce_expansion_basis(expansion)) == (unsigned)degree);
        check_error(&of, expansion, degree ? 4e-3 : 0.5);
    }
}

static void polynomials_are_fitted_exactly(void) {
    for (size_t round = 0; round < test_rounds(6); round++) {
        subject of = subject_of("uniform(0,2)*2", bilinear);
        g_free(draw(&of, 12 * round));
        check_error(&of, fit_random(&of, 12, round % 2 ? 2 : PCE_ANY_DEGREE), 1e-12);
    }
    subject capped = subject_of("uniform*100", sum), free = subject_of("uniform*100", sum);
    check_error(&capped, fit_random(&capped, 110, 1), 1e-12);
    check_error(&free, fit_random(&free, 130, PCE_ANY_DEGREE), 1e-12);
}

static void a_constant_has_no_variance(void) {
    subject of = subject_of("normal*3", constant);
    pce_expansion *expansion = adapt(&of, 20, PCE_ANY_DEGREE, 0);
    CHECK(pce_expansion_mean(expansion) == 192.53 && pce_expansion_variance(expansion) == 0);
    CHECK(pce_expansion_cv_error(expansion) == 0);
    check_error(&of, expansion, 1e-300);
}

static void three_runs_give_a_fit_but_no_estimate(void) {
    subject of = subject_of("uniform(0,2)*2", bilinear);
    pce_expansion *expansion = fit_random(&of, 3, 2);
    CHECK(isnan(pce_expansion_cv_error(expansion)));
    check_error(&of, expansion, 10);
}

static void ishigami_has_its_sobol_indices(void) {
    subject of = benchmark("ishigami");
    pce_expansion *expansion = fit_random(&of, 150, PCE_ANY_DEGREE);
    const double first = pow(1 + 0.02 * pow(M_PI, 4), 2) / 2, second = 49.0 / 8;
    const double joint = 0.08 * pow(M_PI, 8) / 225, variance = first + second + joint;
    double main_indices[3], total_indices[3];
    pce_expansion_sobol(expansion, main_indices, total_indices);
    CHECK_NEAR(main_indices[0], first / variance, 1e-6);
    CHECK_NEAR(main_indices[1], second / variance, 1e-6);
    CHECK_NEAR(total_indices[2], joint / variance, 1e-6);
    check_error(&of, expansion, 1e-6);
}

/* The exact error for `growth` of three normal inputs, where α_λ = e^(1/6) Π 3^(−λ_i) / √(λ_i!).
 * A sample of test points would be ruled by its farthest one. */
static double growth_error(const pce_expansion *expansion) {
    const pce_basis *basis = pce_expansion_basis(expansion);
    double square = exp(2.0 / 3);
    for (size_t n = 0; n < pce_basis_size(basis); n++) {
        const pce_factor *factors = NULL;
        double exact = exp(1.0 / 6);
        for (size_t k = pce_basis_term(basis, n, &factors); k-- > 0;) {
            exact /= pow(3, factors[k].degree) * sqrt(tgamma(factors[k].degree + 1));
        }
        const double fitted = pce_expansion_coefficients(expansion)[n];
        square += fitted * (fitted - 2 * exact);
    }
    return sqrt(square);
}

static void many_runs_keep_gaining_and_report_their_noise(void) {
    subject smooth = subject_of("uniform*4", growth), noisy = subject_of("normal*3", growth);
    check_error(&smooth, fit_random(&smooth, 4100, 9), 1e-8);
    subject vast = subject_of("uniform*2", growth);
    check_error(&vast, fit_random(&vast, 40000, 9), 1e-9);
    noisy.noise = 0.01;
    pce_expansion *expansion = fit_random(&noisy, 1200, 8);
    CHECK_RELATIVE(pce_expansion_cv_error(expansion), noisy.noise, 0.2);
    CHECK_THAT(growth_error(expansion) < noisy.noise / 2, "%g", growth_error(expansion));
    pce_expansion_free(expansion);
    subject_clear(&noisy);
}

static void check_same(const pce_expansion *expansion, pce_expansion *other, double scale) {
    CHECK(pce_expansion_mean(other) == scale * pce_expansion_mean(expansion));
    CHECK(pce_expansion_cv_error(other) == scale * pce_expansion_cv_error(expansion));
    pce_expansion_free(other);
}

static void order_repeats_units_and_threads_change_nothing(void) {
    enum { RUNS = 70, BOTH = 2 * RUNS };
    subject of = benchmark("kink");
    double points[BOTH][3], values[BOTH], weights[BOTH];
    pce_inputs_draw(of.inputs, of.rng, RUNS, points[0]);
    for (size_t m = 0; m < RUNS; m++) {
        memcpy(points[BOTH - 1 - m], points[m], sizeof points[m]);
        values[m] = values[BOTH - 1 - m] = of.formula(3, points[m]);
        weights[m] = 0x1p-400;
    }
    const pce_runs runs = {of.inputs, RUNS, points[0], values, NULL};
    omp_set_num_threads(2);
    pce_expansion *expansion = fit(&runs, 8);
    omp_set_num_threads(1);
    check_same(expansion, fit(&(pce_runs){of.inputs, RUNS, points[RUNS], values + RUNS, NULL}, 8),
               1);
    check_same(expansion, fit(&(pce_runs){of.inputs, BOTH, points[0], values, NULL}, 8), 1);
    check_same(expansion, fit(&(pce_runs){of.inputs, RUNS, points[0], values, weights}, 8), 1);
    for (int exponent = -600; exponent <= 600; exponent += 1200) {
        for (size_t m = 0; m < RUNS; m++) {
            values[m] = ldexp(of.formula(3, points[m]), exponent);
        }
        check_same(expansion, fit(&runs, 8), ldexp(1, exponent));
    }
    check_error(&of, expansion, 0.05);
}

static void a_light_run_counts_for_little(void) {
    enum { RUNS = 40 };
    subject of = subject_of("uniform*2", bilinear);
    g_autofree double *points = draw(&of, RUNS);
    double values[RUNS], weights[RUNS];
    for (size_t m = 0; m < RUNS; m++) {
        weights[m] = m % 2 ? 1 : 1e-4;
        values[m] = bilinear(2, points + 2 * m) + 1e-4 / weights[m] * pce_rng_normal(of.rng);
    }
    weights[0] = 0;
    values[0] = 1e9;
    check_error(&of, fit(&(pce_runs){of.inputs, RUNS, points, values, weights}, 4), 1e-3);
}

static double scattered_terms(size_t dimension, const double *x) {
    return 1 + x[2] - x[7] * x[dimension - 1] + 0.6 * x[4] * x[11] * x[19] +
           0.4 * x[9] * x[9] * x[22];
}

static void a_sparse_polynomial_in_many_inputs_is_found(void) {
    subject given = subject_of("uniform*32", scattered_terms);
    check_error(&given, fit_random(&given, 130, PCE_ANY_DEGREE), 1e-12);
    subject asked = subject_of("normal*32", scattered_terms);
    check_error(&asked, adapt(&asked, 160, PCE_ANY_DEGREE, 0), 1e-12);
    subject noisy = subject_of("uniform*32", scattered_terms);
    noisy.noise = 0.01;
    check_error(&noisy, fit_random(&noisy, 150, PCE_ANY_DEGREE), noisy.noise);
}

static double cantilever(size_t dimension G_GNUC_UNUSED, const double *x) {
    return x[2] / (x[0] * pow(x[1], 3));
}

/* The first batch is too small to show that the output is a product. One start finds that out for
 * about one seed in six, and two starts for nine in ten. */
static void a_poor_first_belief_is_replaced(void) {
    size_t found = 0;
    for (uint64_t seed = 1; seed <= 8; seed++) {
        subject of = subject_of("normal(1,0.05) uniform(1,2) lognormal(0,0.2)", cantilever);
        pce_rng_free(of.rng);
        of.rng = pce_rng_create(seed, 0, 0);
        pce_expansion *expansion = adapt(&of, 45, PCE_ANY_DEGREE, 0);
        found += test_error(&of, expansion) < 2.5e-6;
        check_error(&of, expansion, 2e-3);
    }
    CHECK_THAT(found >= 4, "only %zu of 8 seeds found it", found);
}

static pce_expansion *fit_grid(subject *of, size_t levels) {
    const size_t count = (size_t)pow((double)levels, (double)of->dimension);
    g_autofree double *points = g_new(double, (count * of->dimension));
    for (size_t m = 0; m < count; m++) {
        for (size_t i = 0, digits = m; i < of->dimension; i++, digits /= levels) {
            points[m * of->dimension + i] =
                2 * (double)(digits % levels) / (double)(levels - 1) - 1;
        }
    }
    g_autofree double *values = run(of, count, points, 0);
    return fit(&(pce_runs){of->inputs, count, points, values, NULL}, PCE_ANY_DEGREE);
}

static double ignores_the_last(size_t dimension, const double *x) {
    return growth(dimension - 1, x);
}

static void a_grid_is_interpolated_and_its_estimate_allows_for_the_gaps(void) {
    subject exact = subject_of("uniform*4", bilinear);
    pce_expansion *polynomial = fit_grid(&exact, 3);
    CHECK(pce_expansion_cv_error(polynomial) < 1e-13);
    check_error(&exact, polynomial, 1e-13);
    for (size_t levels = 3; levels <= 5; levels++) {
        subject smooth = subject_of("uniform*4", ignores_the_last);
        pce_expansion *expansion = fit_grid(&smooth, levels);
        const double ratio = pce_expansion_cv_error(expansion) / test_error(&smooth, expansion);
        CHECK_THAT(ratio > 0.2 && ratio < 5, "%g on %zu levels", ratio, levels);
        /* Interpolation leaves f⁽ᵏ⁾/k! times a product that is under 1/2, in each of 3 inputs. */
        check_error(&smooth, expansion, 1.5 * pow(3, -(double)levels) / tgamma((double)levels + 1));
    }
}

static void runs_told_at_once_give_the_fit_of_their_batches(void) {
    enum { BUDGET = 40 };
    subject of = subject_of("exponential*2", NULL);
    pce_adaptive *methods[2] = {0};
    pce_expansion *fits[2] = {0};
    for (size_t k = 0; k < 2; k++) {
        REQUIRE(pce_adaptive_create(of.inputs, &(pce_adaptive_settings){.budget = BUDGET},
                                    &methods[k], NULL) == PCE_OK);
    }
    for (size_t count = 0; of.calls < BUDGET;) {
        const double *points = NULL;
        REQUIRE(pce_adaptive_ask(methods[0], of.rng, &count, &points, NULL) == PCE_OK);
        g_autofree double *values = run(&of, count, points, 0);
        REQUIRE(pce_adaptive_tell(methods[0], count, points, values, NULL) == PCE_OK);
        REQUIRE(pce_adaptive_tell(methods[1], count, points, values, NULL) == PCE_OK);
    }
    for (size_t k = 0; k < 2; k++) {
        REQUIRE(pce_adaptive_result(methods[k], &fits[k], NULL) == PCE_OK);
        pce_adaptive_free(methods[k]);
    }
    CHECK(pce_expansion_variance(fits[0]) == pce_expansion_variance(fits[1]));
    pce_expansion_free(fits[0]);
    check_error(&of, fits[1], 1e-3);
}

static void a_result_between_batches_changes_no_later_point(void) {
    subject subjects[] = {subject_of("normal*2", NULL), subject_of("normal*2", NULL)};
    double last[2] = {0};
    for (size_t k = 0; k < 2; k++) {
        pce_adaptive *method = NULL;
        const pce_adaptive_settings settings = {.budget = 30, .scale = PCE_SCALE_AUTO};
        REQUIRE(pce_adaptive_create(subjects[k].inputs, &settings, &method, NULL) == PCE_OK);
        for (size_t count = 0; subjects[k].calls < settings.budget;) {
            const double *points = NULL;
            REQUIRE(pce_adaptive_ask(method, subjects[k].rng, &count, &points, NULL) == PCE_OK);
            g_autofree double *values = run(&subjects[k], count, points, 0);
            REQUIRE(pce_adaptive_tell(method, count, points, values, NULL) == PCE_OK);
            last[k] = values[0];
            pce_expansion *expansion = NULL;
            REQUIRE(k == 0 || pce_adaptive_result(method, &expansion, NULL) == PCE_OK);
            pce_expansion_free(expansion);
        }
        pce_adaptive_free(method);
        subject_clear(&subjects[k]);
    }
    CHECK(last[0] == last[1]);
}

/* Six points are always out. The budget is the whole grid, so any repeat would leave a gap. */
static void no_point_is_asked_for_twice(void) {
    enum { SIDE = 6, BUDGET = SIDE * SIDE };
    subject of = subject_of("integers(0,5)*2", growth);
    pce_method method;
    REQUIRE(pce_method_start(of.inputs, &(pce_adaptive_settings){.budget = BUDGET}, &method,
                             NULL) == PCE_OK);
    double points[BUDGET][2];
    bool asked[SIDE][SIDE] = {0};
    pce_batch batch = {0};
    for (size_t known = 0; known <= BUDGET; known += SIDE) {
        const pce_batch_request request = {of.rng, SIDE, .out_count = MIN(known, SIDE)};
        const size_t told = known - request.out_count;
        g_autofree double *values = run(&of, told, points[0], 0);
        const pce_runs runs = {of.inputs, told, points[0], .values = values};
        REQUIRE(pce_method_ask(&method, &runs, &request, &batch, NULL) == PCE_OK);
        REQUIRE(batch.count == (known < BUDGET ? SIDE : 0));
        for (size_t m = 0; m < batch.count; m++) {
            const double *point = memcpy(points[known + m], batch.points + 2 * m, sizeof points[0]);
            CHECK(!asked[(size_t)point[0]][(size_t)point[1]]);
            asked[(size_t)point[0]][(size_t)point[1]] = true;
        }
    }
    pce_arena_free(&batch.arena);
    pce_method_clear(&method);
    subject_clear(&of);
}

/* Ten values cannot fix 13 slopes, and the exponential is linear only on the log scale. */
static void told_gradients_follow_the_scale(void) {
    enum { RUNS = 10, INPUTS = 13 };
    subject of = subject_of("uniform*13", growth);
    g_autofree double *points = draw(&of, RUNS), *values = run(&of, RUNS, points, 0);
    double gradients[RUNS * INPUTS];
    for (size_t k = 0; k < COUNT(gradients); k++) {
        gradients[k] = values[k / INPUTS] / 3;
    }
    pce_adaptive *method = NULL;
    pce_expansion *expansion = NULL;
    const pce_adaptive_settings settings = {.budget = RUNS, .scale = PCE_SCALE_LOG};
    const pce_runs runs = {.count = RUNS, .points = points, values, .gradients = gradients};
    REQUIRE(pce_adaptive_create(of.inputs, &settings, &method, NULL) == PCE_OK);
    REQUIRE(pce_adaptive_tell_runs(method, &runs, NULL) == PCE_OK);
    REQUIRE(pce_adaptive_result(method, &expansion, NULL) == PCE_OK);
    pce_adaptive_free(method);
    check_error(&of, expansion, 1e-10);
}

static void bad_runs_and_settings_are_named(void) {
    pce_inputs *inputs = test_inputs("a=uniform");
    pce_adaptive *method = NULL;
    pce_expansion *expansion = NULL;
    pce_error error;
    CHECK(pce_adaptive_create(inputs, &(pce_adaptive_settings){0}, &method, &error) == PCE_INVALID);
    CHECK_CONTAINS(error.message, "budget");
    REQUIRE(pce_adaptive_create(inputs, &(pce_adaptive_settings){.budget = 9}, &method, NULL) ==
            PCE_OK);
    CHECK(pce_adaptive_result(method, &expansion, &error) == PCE_INVALID);
    CHECK_CONTAINS(error.message, "no run");
    const double points[] = {0, 3}, values[] = {INFINITY, 1, 1};
    CHECK(pce_adaptive_tell(method, 2, points, values, &error) == PCE_INVALID);
    CHECK_CONTAINS(error.message, "run 1: the value is inf");
    CHECK(pce_adaptive_tell(method, 2, points, values + 1, &error) == PCE_INVALID);
    CHECK_CONTAINS(error.message, "run 2");
    pce_adaptive_free(method);
    pce_inputs_free(inputs);
}

TEST_CASES(TEST(the_budget_is_spent_and_never_exceeded), TEST(failed_runs_count_but_are_not_fitted),
           TEST(the_diffusion_problem_is_met_in_100_runs),
           TEST(the_estimate_is_near_the_test_error), TEST(a_degree_caps_the_basis),
           TEST(polynomials_are_fitted_exactly), TEST(a_constant_has_no_variance),
           TEST(three_runs_give_a_fit_but_no_estimate), TEST(ishigami_has_its_sobol_indices),
           TEST(many_runs_keep_gaining_and_report_their_noise),
           TEST(order_repeats_units_and_threads_change_nothing),
           TEST(a_light_run_counts_for_little), TEST(a_sparse_polynomial_in_many_inputs_is_found),
           TEST(a_poor_first_belief_is_replaced),
           TEST(a_grid_is_interpolated_and_its_estimate_allows_for_the_gaps),
           TEST(runs_told_at_once_give_the_fit_of_their_batches),
           TEST(a_result_between_batches_changes_no_later_point), TEST(no_point_is_asked_for_twice),
           TEST(told_gradients_follow_the_scale), TEST(bad_runs_and_settings_are_named));
