#include "pce/expansion/expansion.h"
#include "pce/fitting/outputs.h"

#include "tests/support/bases.h"
#include "tests/support/check.h"
#include "tests/support/surrogates.h"

#include <math.h>

enum { RUNS = 200 };

static void sum_model(const double *x, size_t count G_GNUC_UNUSED, double *y) {
    y[0] = x[0] + 2 * x[1];
}

/* The findings on the design do not depend on the solver, so a quick one serves. */
static pce_surrogate *fit_quickly(const pce_run_table *table) {
    return test_fit(table, &(pce_fit_settings){pce_solver_find("ls"), .degree = 1});
}

static void sound_designs_raise_no_finding(void) {
    static const char *const lists[] = {
        "uniform*2",
        "normal*10",
        "gamma(0.7,2) lognormal(0,1) beta(2,5)",
        "integers(1,4) gumbel(3,1) constant(2) choice(1:0.9,5:0.1) triangular(0,1,4)",
    };
    static const char *const strategies[] = {"mc", "lhs", "sobol", "induced", "mc"};
    size_t fits = 0, findings = 0;
    for (uint64_t seed = 0; seed < test_rounds(400); seed++, fits++) {
        const size_t count = 15 + seed * 37 % 300;
        g_auto(test_runs) runs =
            test_draw_runs(lists[seed % COUNT(lists)], sum_model, 1, count, seed);
        g_autoptr(pce_basis) basis = test_basis(lists[seed % COUNT(lists)], 3, 1);
        g_autoptr(pce_rng) rng = pce_rng_create(seed, 1, 0);
        g_autofree double *weights = g_new(double, count);
        REQUIRE(pce_sample(pce_strategy_find(strategies[seed % COUNT(strategies)]), NULL, basis,
                           rng, count, runs.points, weights, NULL) == PCE_OK);
        runs.table.row_weights = weights;
        for (size_t m = 0; m < count; m++) {
            sum_model(runs.points + m * pce_inputs_count(runs.inputs), 1, runs.values + m);
            runs.values[m] = seed % 3 == 0 && pce_rng_uniform(rng) < 0.1 ? NAN : runs.values[m];
        }
        g_autoptr(pce_surrogate) surrogate = fit_quickly(&runs.table);
        const pce_assessment *found = pce_surrogate_assessment(surrogate, 0);
        const bool counted = test_has_finding(surrogate, 0, "failed-runs");
        CHECK((counted || test_has_finding(surrogate, 0, "failure-region")) ==
              (found->failed_runs > 0));
        findings += found->finding_count - counted;
    }
    CHECK_THAT(100 * findings <= fits, "%zu findings in %zu fits", findings, fits);
}

static void runs_of_another_law_are_a_finding(void) {
    static const char *const cases[][3] = {
        {"normal*2 correlation(x1,x2=-0.5)", "normal*2", "dependent-runs"},
        {"normal*2", "normal*2 correlation(x1,x2=0.6)", "dependent-runs"},
        {"normal normal(0.6,1)", "normal*2", "distribution-mismatch"},
        {"normal normal(0,0.5)", "normal*2", "distribution-mismatch"},
        {"normal normal(0,2.5)", "normal*2", "distribution-mismatch"},
        {"uniform uniform(-1,0.8)", "uniform*2", "distribution-mismatch"},
        {"uniform choice(1:0.7,2:0.2,3:0.1)", "uniform integers(1,3)", "distribution-mismatch"},
    };
    for (size_t k = 0; k < COUNT(cases); k++) {
        g_auto(test_runs) runs = test_draw_runs(cases[k][0], sum_model, 1, RUNS, k);
        g_autoptr(pce_surrogate) right = fit_quickly(&runs.table);
        CHECK(pce_surrogate_assessment(right, 0)->finding_count == 0);
        CHECK(pce_surrogate_assessment(right, 0)->verdict == PCE_GOOD);
        g_autoptr(pce_inputs) declared = test_inputs(cases[k][1]);
        runs.table.inputs = declared;
        g_autoptr(pce_surrogate) wrong = fit_quickly(&runs.table);
        const pce_assessment *found = pce_surrogate_assessment(wrong, 0);
        REQUIRE(CHECK_THAT(found->finding_count == 1 && test_has_finding(wrong, 0, cases[k][2]),
                           "%s", cases[k][0]));
        CHECK_CONTAINS(found->findings->message, "The runs' own y has mean");
        CHECK(found->verdict == PCE_ROUGH);
    }
}

static void fails_at_one_side(const double *x, size_t count G_GNUC_UNUSED, double *y) {
    y[0] = x[3] < 0.1 ? NAN : x[0];
}

static void fails_past_a_plane(const double *x, size_t count G_GNUC_UNUSED, double *y) {
    y[0] = x[1] - x[2] > 0.4 ? NAN : x[0];
}

static void fails_in_the_middle(const double *x, size_t count G_GNUC_UNUSED, double *y) {
    y[0] = hypot(x[0] - 0.5, x[1] - 0.5) < 0.25 ? NAN : x[0];
}

static void failures_that_cluster_are_located(void) {
    static const struct {
        test_model *model;
        const char *region;
        double probability;
    } cases[] = {{fails_at_one_side, "Where x4 < 0.", 0.1},
                 {fails_past_a_plane, " - ", 0.18},
                 {fails_in_the_middle, " and ", 0.196}};
    for (size_t k = 0; k < COUNT(cases); k++) {
        g_auto(test_runs) runs = test_draw_runs("uniform(0,1)*5", cases[k].model, 1, RUNS, k);
        g_autoptr(pce_surrogate) surrogate = fit_quickly(&runs.table);
        const pce_assessment *found = pce_surrogate_assessment(surrogate, 0);
        REQUIRE(found->finding_count == 1 && test_has_finding(surrogate, 0, "failure-region"));
        CHECK(found->verdict == PCE_UNTRUSTED);
        CHECK_CONTAINS(found->findings->message, cases[k].region);
        const char *share = strstr(found->findings->message, "probability of ");
        CHECK_RELATIVE(strtod(share + strlen("probability of "), NULL) / 100, cases[k].probability,
                       0.3);
    }
}

static void one_at_a_time_is_undetermined_for_any_solver(void) {
    g_auto(test_runs) runs = test_draw_runs("uniform*2", sum_model, 1, RUNS, 1);
    for (size_t m = 0; m < RUNS; m++) {
        runs.points[2 * m + m % 2] = 0.25;
        sum_model(runs.points + 2 * m, 1, runs.values + m);
    }
    g_autoptr(pce_surrogate) surrogate = fit_quickly(&runs.table);
    CHECK(test_has_finding(surrogate, 0, "undetermined"));
    CHECK(pce_surrogate_assessment(surrogate, 0)->verdict == PCE_UNTRUSTED);
    g_autofree char *report = NULL;
    REQUIRE(pce_surrogate_report(surrogate, NULL, &report, NULL) == PCE_OK);
    CHECK(strstr(report, "withheld") && !strstr(report, "variance"));
}

static void a_level_that_no_run_has_is_undetermined(void) {
    static const char *const cases[][2] = {
        {"uniform choice(a,b)", "uniform choice(a:0.49,b:0.49,c:0.02)"},
        {"uniform constant(0)", "uniform choice(0:0.9,1:0.1)"}};
    for (size_t k = 0; k < COUNT(cases); k++) {
        g_auto(test_runs) runs = test_draw_runs(cases[k][0], sum_model, 1, 30, 1);
        g_autoptr(pce_inputs) declared = test_inputs(cases[k][1]);
        runs.table.inputs = declared;
        g_autoptr(pce_surrogate) surrogate = test_fit(&runs.table, NULL);
        CHECK(test_has_finding(surrogate, 0, "undetermined"));
        CHECK(pce_surrogate_assessment(surrogate, 0)->verdict ==
              (k == 0 ? PCE_ROUGH : PCE_UNTRUSTED));
    }
}

static void bowl_model(const double *x, size_t count G_GNUC_UNUSED, double *y) {
    y[0] = 0;
    for (size_t i = 0; i < 6; i++) {
        y[0] += x[i] * (x[i] + (double)i + 1);
    }
}

static void corners_alone_are_undetermined(void) {
    g_auto(test_runs) runs = test_draw_runs("uniform(-10,10)*6", bowl_model, 1, 64, 1);
    for (size_t m = 0; m < 64; m++) {
        for (size_t i = 0; i < 6; i++) {
            runs.points[6 * m + i] = m >> i & 1 ? 10 : -10;
        }
        bowl_model(runs.points + 6 * m, 1, runs.values + m);
    }
    g_autoptr(pce_surrogate) surrogate = test_fit(&runs.table, NULL);
    CHECK(test_has_finding(surrogate, 0, "undetermined"));
    CHECK(pce_surrogate_assessment(surrogate, 0)->verdict == PCE_UNTRUSTED);
}

static void noise_that_repeats_show_does_not_lower_the_verdict(void) {
    enum { POINTS = 30, REPEATS = 20 };
    for (uint64_t seed = 1; seed <= 3; seed++) {
        g_auto(test_runs) runs =
            test_design_runs("uniform*2", sum_model, 1, (size_t)POINTS * REPEATS, seed);
        g_autoptr(pce_rng) rng = pce_rng_create(seed, 1, 0);
        for (size_t m = 0; m < runs.table.count; m++) {
            memmove(runs.points + 2 * m, runs.points + 2 * (m % POINTS), 2 * sizeof(double));
            sum_model(runs.points + 2 * m, 1, runs.values + m);
            runs.values[m] += 0.6 * pce_rng_normal(rng);
        }
        g_autoptr(pce_surrogate) fitted = test_fit(&runs.table, NULL);
        g_autoptr(pce_surrogate) surrogate = test_reload(fitted);
        const pce_assessment *found = pce_surrogate_assessment(surrogate, 0);
        CHECK_RELATIVE(found->noise, 0.6, 0.1);
        CHECK(found->relative_error > 0.3 && found->verdict != PCE_UNTRUSTED);
        pce_statistics statistics;
        REQUIRE(pce_surrogate_statistics(surrogate, 0, &statistics, NULL) == PCE_OK);
        CHECK_RELATIVE(statistics.sd.high, sqrt(5.0 / 3), 0.1);
    }
}

/* The expansion is made by hand, so that the words do not depend on the solver's choice. */
static void outliers_are_named_with_their_fate_and_their_region(void) {
    g_auto(test_runs) runs = test_design_runs("uniform*2", sum_model, 1, RUNS, 1);
    g_autoptr(pce_surrogate) plane = fit_quickly(&runs.table);
    size_t outliers[RUNS];
    pce_expansion_parts parts = *pce_expansion_parts_of(pce_surrogate_expansion(plane, 0));
    parts.outliers = outliers;
    for (size_t m = 0; m < RUNS; m++) {
        if (runs.points[2 * m + 1] > 0.95) {
            outliers[parts.outlier_count++] = m;
            runs.values[m] += 20;
        }
    }
    for (int dropped = 0; dropped < 2; dropped++) {
        parts.outliers_dropped = dropped;
        pce_expansion *expansion = NULL;
        g_autoptr(pce_surrogate) assembled = NULL;
        REQUIRE(pce_expansion_assemble(&parts, &expansion, NULL) == PCE_OK);
        REQUIRE(pce_surrogate_assemble(&runs.table, &expansion, &assembled, NULL) == PCE_OK);
        g_autoptr(pce_surrogate) surrogate = test_reload(assembled);
        const pce_assessment *found = pce_surrogate_assessment(surrogate, 0);
        REQUIRE(found->finding_count == 1);
        CHECK_CONTAINS(found->findings->message, "where x2 > 0.9");
        CHECK_CONTAINS(found->findings->message, dropped ? "dropped them" : "add --drop-outliers");
        CHECK(found->run_count == RUNS - (dropped ? parts.outlier_count : 0));
        for (int json = 0; json < 2; json++) {
            g_autofree char *report = NULL;
            const pce_report_settings asked = {.json = json};
            REQUIRE(pce_surrogate_report(surrogate, &asked, &report, NULL) == PCE_OK);
            CHECK_CONTAINS(report, json ? "\"outlier\"" : "Finding (outlier)");
        }
    }
}

static void wave_model(const double *x, size_t count G_GNUC_UNUSED, double *y) {
    y[0] = sin(2 * x[0]) + x[0] * x[1];
}

static void derivatives_of_the_wrong_sign_are_a_finding(void) {
    enum { FEW = 40 };
    g_auto(test_runs) runs = test_draw_runs("uniform*2", wave_model, 1, FEW, 1);
    double gradients[FEW][2];
    runs.table.gradients = *gradients;
    for (int sign = -1; sign <= 1; sign += 2) {
        for (size_t m = 0; m < FEW; m++) {
            const double *x = runs.points + 2 * m;
            gradients[m][0] = sign * (2 * cos(2 * x[0]) + x[1]);
            gradients[m][1] = sign * x[0];
        }
        g_autoptr(pce_surrogate) surrogate = test_fit(&runs.table, NULL);
        CHECK(test_has_finding(surrogate, 0, "derivative-mismatch") == (sign < 0));
    }
}

TEST_CASES(TEST(corners_alone_are_undetermined),
           TEST(noise_that_repeats_show_does_not_lower_the_verdict),
           TEST(outliers_are_named_with_their_fate_and_their_region),
           TEST(a_level_that_no_run_has_is_undetermined),
           TEST(derivatives_of_the_wrong_sign_are_a_finding), TEST(sound_designs_raise_no_finding),
           TEST(runs_of_another_law_are_a_finding), TEST(failures_that_cluster_are_located),
           TEST(one_at_a_time_is_undetermined_for_any_solver));
