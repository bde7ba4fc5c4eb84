/* More information never hurts the default fit: more runs, near copies, or useless derivatives. */
#include "pce/runs/merge.h"
#include "tests/support/bases.h"
#include "tests/support/check.h"
#include "tests/support/surrogates.h"

#include <math.h>
#include <string.h>

enum { TESTS = 2000, MOST_INPUTS = 6, SINGLE = 0 };

static const double GROWTH = 3,
                    ROUNDING_FLOOR = 1e-9; /* of the error, over the output's deviation */

static double error_of(const pce_run_table *table, size_t count, test_model *model,
                       const char *inputs) {
    g_auto(test_runs) truth = test_draw_runs(inputs, model, 1, TESTS, 99);
    pce_run_table first = *table;
    first.count = count;
    g_autoptr(pce_surrogate) fitted = test_fit(&first, NULL);
    double error = 0;
    test_relative_errors(fitted, &truth, &error);
    return error;
}

static void check_growth(const char *change, uint64_t seed, double before, double after) {
    CHECK_THAT(after < GROWTH * fmax(before, ROUNDING_FLOOR), "%s, seed %d: from %g to %g", change,
               (int)seed, before, after);
}

static double rounded(double x, int digits) {
    char text[32];
    snprintf(text, sizeof text, "%.*g", digits, x);
    return digits == SINGLE ? (float)x : strtod(text, NULL);
}

/* The runs from `count` on become roundings of the first. A model runs them anew. */
static void copy_runs(test_runs *runs, size_t count, int digits, test_model *model) {
    const size_t dimension = pce_inputs_count(runs->inputs);
    for (size_t m = count; m < runs->table.count; m++) {
        for (size_t k = m * dimension; k < (m + 1) * dimension; k++) {
            runs->points[k] = rounded(runs->points[k - count * dimension], digits);
        }
        runs->values[m] = runs->values[m - count];
        if (model) {
            model(runs->points + m * dimension, 1, runs->values + m);
        }
    }
}

/* Central differences, which the caller frees. */
static double *gradients_of(const test_runs *runs, test_model *model) {
    const size_t dimension = pce_inputs_count(runs->inputs);
    const double step = 1e-5;
    double *gradients = g_new0(double, (runs->table.count * dimension));
    for (size_t k = 0; k < runs->table.count * dimension; k++) {
        double x[MOST_INPUTS] = {0}, up = 0, down = 0;
        memcpy(x, runs->points + k / dimension * dimension, dimension * sizeof(double));
        x[k % dimension] += step;
        model(x, 1, &up);
        x[k % dimension] -= 2 * step;
        model(x, 1, &down);
        gradients[k] = (up - down) / (2 * step);
    }
    return gradients;
}

static void wavy(const double *x, size_t count, double *y) {
    (void)count;
    *y = exp((x[0] + x[1] + x[2]) / 2) + sin(3 * x[0]);
}

static void ratio(const double *x, size_t count, double *y) {
    (void)count;
    *y = exp(x[0] * x[1]) / (2 + x[2] + x[0] / 2);
}

/* Over the whole law one far test point makes up most of the error, whatever the number of runs, so
 * the points stay where there are runs. As in the suite, errors under 1e-6 count as equal. */
static void run_1001_is_no_cliff(void) {
    const char *const within = "normal(0,1,min=-2.5,max=2.5)*3";
    for (uint64_t seed = 0; seed < test_rounds(2); seed++) {
        g_auto(test_runs) runs = test_design_runs("normal*3", wavy, 1, 1001, seed);
        check_growth("run 1001", seed, fmax(error_of(&runs.table, 1000, wavy, within), 1e-6),
                     error_of(&runs.table, 1001, wavy, within));
    }
}

static void rounded_copies_cost_nothing(void) {
    enum { RUNS = 80 };
    for (uint64_t seed = 0; seed < test_rounds(3); seed++) {
        g_auto(test_runs) runs = test_draw_runs("uniform*3", ratio, 1, 2 * (size_t)RUNS, seed);
        const double alone = error_of(&runs.table, RUNS, ratio, "uniform*3");
        copy_runs(&runs, RUNS, SINGLE, ratio);
        check_growth("single precision", seed, alone,
                     error_of(&runs.table, RUNS + 10, ratio, "uniform*3"));
        copy_runs(&runs, RUNS, 6, NULL);
        check_growth("six digits", seed, alone,
                     error_of(&runs.table, runs.table.count, ratio, "uniform*3"));
    }
}

static void merging_keeps_the_finest_copy_and_all_finite_differences(void) {
    const double a = 1 / 3.0, b = -sqrt(0.5);
    const double points[][2] = {{rounded(a, 6), rounded(b, 6)},
                                {(float)a, (float)b},
                                {a, b},
                                {a + 1e-7, b},
                                {a + 1e-7, b + 1e-7},
                                {0.5, 1},
                                {0.5 + 1e-6, 1},
                                {-1, -1}};
    const double values[] = {1.00001, 1, 1 + 1e-9, 1 + 1e-7, 1 + 2e-7, 2, 2 + 1e-6, 0};
    g_autoptr(pce_inputs) inputs = test_inputs("uniform*2");
    pce_arena arena = {0};
    pce_merged_runs merged;
    REQUIRE(pce_merge_runs(&(pce_runs){inputs, COUNT(values), points[0], .values = values}, &arena,
                           &merged, NULL) == PCE_OK);
    CHECK(merged.runs.count == COUNT(values) - 2 && merged.scatter == 0);
    CHECK(merged.runs.points[0] == a && merged.runs.points[1] == b &&
          merged.runs.values[0] == values[2]);
    pce_arena_free(&arena);
}

static void a_column_of_wrong_derivatives_spoils_no_other(void) {
    enum { RUNS = 40 };
    for (uint64_t seed = 0; seed < test_rounds(3); seed++) {
        g_auto(test_runs) runs = test_draw_runs("uniform*3", ratio, 1, RUNS, seed);
        g_autofree double *gradients = gradients_of(&runs, ratio);
        runs.table.gradients = gradients;
        double errors[2];
        for (size_t pass = 0; pass < 2; pass++) {
            for (size_t m = 0; m < RUNS; m++) {
                gradients[3 * m + seed % 3] *= pass == 0 ? -1 : NAN;
            }
            errors[pass] = error_of(&runs.table, RUNS, ratio, "uniform*3");
        }
        check_growth("a wrong sign", seed, errors[1], errors[0]);
    }
}

enum { MODES = 62, CELLS = 200 };

/* q = ∫ (3 − x)/(2E) dx on (0, 1). E is lognormal with mean 10 and deviation 3, and log E has the
 * correlation exp(−c |x − x′|), whose modes are ω cos ωx + c sin ωx with ω = kπ + 2 atan(c/ω). */
static void rod(const double *xi, size_t count, double *q) {
    static double modes[CELLS][MODES];
    const double c = 3, variance = log(1.09);
    for (size_t k = 0; k < MODES && modes[CELLS - 1][MODES - 1] == 0; k++) {
        double omega = 1;
        for (int pass = 0; pass < 100; pass++) {
            omega = (double)k * G_PI + 2 * atan(c / omega);
        }
        const double sum = omega * omega + c * c,
                     size = sqrt(variance * 2 * c / sum / (sum / 2 + c));
        for (size_t j = 0; j < CELLS; j++) {
            const double x = ((double)j + 0.5) / CELLS;
            modes[j][k] = size * (omega * cos(omega * x) + c * sin(omega * x));
        }
    }
    (void)count;
    *q = 0;
    for (size_t j = 0; j < CELLS; j++) {
        double field = log(10) - variance / 2;
        for (size_t k = 0; k < MODES; k++) {
            field += modes[j][k] * xi[k];
        }
        *q += (3 - ((double)j + 0.5) / CELLS) / 2 * exp(-field) / CELLS;
    }
}

static void a_star_of_runs_does_as_well_as_a_straight_line(void) {
    enum { RUNS = 100 };
    g_auto(test_runs) truth = test_draw_runs("normal*62", rod, 1, TESTS, 99);
    for (uint64_t seed = 0; seed < test_rounds(3); seed++) {
        g_auto(test_runs) runs = test_draw_runs("normal*62", rod, 1, RUNS, seed);
        memset(runs.points, 0, sizeof(double) * RUNS * MODES);
        for (size_t m = 0; m < RUNS; m++) {
            /* The seed decides which 37 axes are stepped back along; at 0 they are the first. */
            const size_t axis = m <= MODES ? m - 1 : (m - MODES - 1) * (1 + 2 * seed) % MODES;
            if (m > 0) {
                runs.points[m * MODES + axis] = m <= MODES ? 1 : -1;
            }
            rod(runs.points + m * MODES, 1, runs.values + m);
        }
        const pce_fit_settings straight = {
            .solver = pce_solver_find("ls"), .degree = 1, .scale = PCE_SCALE_LINEAR};
        g_autoptr(pce_surrogate) line = test_fit(&runs.table, &straight);
        g_autoptr(pce_surrogate) fitted = test_fit(&runs.table, NULL);
        double errors[2];
        test_relative_errors(line, &truth, &errors[0]);
        test_relative_errors(fitted, &truth, &errors[1]);
        CHECK_THAT(errors[1] <= errors[0], "%g, and a line has %g", errors[1], errors[0]);
    }
}

/* The model of the property test: smooth, with a pole near the cube and a wave across it. */
static double directions[2][MOST_INPUTS];
static size_t used_inputs;

static void random_model(const double *x, size_t count, double *y) {
    double sums[2] = {0};
    for (size_t k = 0; k < 2 * used_inputs; k++) {
        sums[k % 2] += directions[k % 2][k / 2] * x[k / 2] / (double)used_inputs;
    }
    (void)count;
    *y = 1 / (1.5 + sums[0]) + sin(3 * sums[1]);
}

static void nothing_added_triples_the_error(void) {
    for (uint64_t seed = 0; seed < test_rounds(6); seed++) {
        g_autoptr(pce_rng) rng = pce_rng_create(seed, 1, 0);
        used_inputs = 3 + pce_rng_below(rng, MOST_INPUTS - 2);
        for (size_t k = 0; k < 2 * used_inputs; k++) {
            directions[k % 2][k / 2] = 2 * pce_rng_uniform(rng) - 1;
        }
        g_autofree char *inputs = g_strdup_printf("uniform*%zu", used_inputs);
        const size_t count = 30 + pce_rng_below(rng, 40),
                     more = count + 1 + pce_rng_below(rng, count);
        g_auto(test_runs) runs = test_draw_runs(inputs, random_model, 1, more, seed);
        const double alone = error_of(&runs.table, count, random_model, inputs);
        check_growth("more runs", seed, alone, error_of(&runs.table, more, random_model, inputs));
        copy_runs(&runs, count, seed % 2 ? SINGLE : 6 + (int)pce_rng_below(rng, 4),
                  seed % 3 ? NULL : random_model);
        check_growth("near copies", seed, alone, error_of(&runs.table, more, random_model, inputs));
        g_autofree double *gradients = test_normals(rng, count * used_inputs);
        runs.table.gradients = gradients;
        check_growth("random derivatives", seed, alone,
                     error_of(&runs.table, count, random_model, inputs));
    }
}

TEST_CASES(TEST(run_1001_is_no_cliff), TEST(rounded_copies_cost_nothing),
           TEST(merging_keeps_the_finest_copy_and_all_finite_differences),
           TEST(a_column_of_wrong_derivatives_spoils_no_other),
           TEST(a_star_of_runs_does_as_well_as_a_straight_line),
           TEST(nothing_added_triples_the_error));
