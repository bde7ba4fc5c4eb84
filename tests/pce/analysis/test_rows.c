/* With no inputs declared, the rows are a sample of an unknown law. */
#include "tests/support/check.h"
#include "tests/support/surrogates.h"

#include <gsl/gsl_cdf.h>
#include <math.h>

static pce_surrogate *fit_rows(const test_runs *runs, const pce_fit_settings *settings) {
    g_autoptr(pce_inputs) own = NULL;
    pce_run_table table = runs->table;
    REQUIRE(pce_inputs_from_rows(pce_inputs_count(runs->inputs), NULL, table.count, table.points,
                                 &own, NULL) == PCE_OK);
    table.inputs = own;
    return test_fit(&table, settings);
}

static void standard_sum(const double *x, size_t count G_GNUC_UNUSED, double *y) {
    y[0] = (x[0] + x[1]) / sqrt(3.6);
}

static void intervals_count_the_sampling_error(void) {
    enum { TRIALS = 40, ROWS = 300 };
    const pce_fit_settings plane = {pce_solver_find("ls"), .degree = 1, .resample = true};
    const double truths[] = {0, 1, gsl_cdf_ugaussian_Pinv(0.9), gsl_cdf_ugaussian_Q(2.5)};
    const double widest[] = {0.27, 0.22, 0.7, 0.04};
    size_t held[COUNT(truths)] = {0};
    for (uint64_t seed = 0; seed < TRIALS; seed++) {
        g_auto(test_runs) runs =
            test_draw_runs("normal*2 correlation(x1,x2=0.8)", standard_sum, 1, ROWS, seed);
        g_autoptr(pce_surrogate) surrogate = fit_rows(&runs, &plane);
        pce_statistics of;
        REQUIRE(pce_surrogate_statistics(surrogate, 0, &of, NULL) == PCE_OK);
        pce_estimate found[] = {of.mean, of.sd, of.sd, of.sd};
        pce_surrogate_quantiles(surrogate, 0, 1, &(double){0.9}, 1, &found[2], NULL);
        pce_surrogate_probability(surrogate, 0, 2.5, NAN, 1, &found[3], NULL);
        for (size_t k = 0; k < COUNT(truths); k++) {
            held[k] += found[k].low <= truths[k] && truths[k] <= found[k].high;
            CHECK_THAT(found[k].high - found[k].low < widest[k], "figure %zu: %g to %g", k,
                       found[k].low, found[k].high);
        }
        CHECK(pce_surrogate_assessment(surrogate, 0)->finding_count == 0);
    }
    for (size_t k = 0; k < COUNT(truths); k++) {
        CHECK_THAT(held[k] >= 35, "figure %zu: %zu of %d", k, held[k], TRIALS);
    }
}

static void effects_are_withheld_where_the_copula_misses_the_rows(void) {
    enum { ROWS = 400 };
    for (uint64_t seed = 0; seed < 5; seed++) {
        g_auto(test_runs) runs =
            test_draw_runs("uniform normal uniform", standard_sum, 1, ROWS, seed);
        const bool matters = seed > 0;
        for (double *x = runs.points, *y = runs.values; y < runs.values + ROWS; x += 3, y++) {
            x[1] = x[0] * x[0] + 0.05 * x[1];
            *y = (matters ? x[1] : 0) - (seed == 4 ? x[0] * x[0] : 0) + 0.3 * x[2];
        }
        g_autoptr(pce_surrogate) surrogate = fit_rows(&runs, NULL);
        pce_statistics found;
        REQUIRE(pce_surrogate_statistics(surrogate, 0, &found, NULL) == PCE_OK);
        CHECK(test_has_finding(surrogate, 0, "missed-dependence") == matters);
        CHECK(matters ? isnan(found.shapley[0].value) : found.shapley[2].value > 0.99);
        g_autofree char *json = NULL;
        REQUIRE(pce_surrogate_report(surrogate, &(pce_report_settings){.json = true}, &json,
                                     NULL) == PCE_OK);
        CHECK_CONTAINS(json, matters ? "\"shapley\": null" : "\"shapley\": [");
    }
}

TEST_CASES(TEST(intervals_count_the_sampling_error),
           TEST(effects_are_withheld_where_the_copula_misses_the_rows));
