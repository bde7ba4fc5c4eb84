#include "experiments/handles.h"
#include "tests/support/check.h"

#include <math.h>

enum { CURVE = 120 };

static pce_campaign *start(pce_campaign_settings settings) {
    g_autoptr(pce_inputs) inputs = NULL;
    pce_campaign *campaign = NULL;
    REQUIRE(pce_inputs_parse("uniform*2", &inputs, NULL) == PCE_OK);
    REQUIRE(pce_campaign_create(inputs, &settings, &campaign, NULL) == PCE_OK);
    return campaign;
}

/* Output 0 is constant, and the others grow harder. */
static double model(const double *x, size_t output, size_t width) {
    const double time = (double)output / (double)(width - 1);
    return exp(-time * (1 + x[0] / 2)) * cos(2 * time * (1 + x[1] / 4));
}

static void answer(pce_campaign *campaign, size_t id, size_t width) {
    size_t count = 0;
    const double *point = pce_campaign_points(campaign, &count) + 2 * (id - 1);
    double values[CURVE];
    for (size_t k = 0; k < width; k++) {
        values[k] = model(point, k, width);
    }
    const pce_run_table run = {.count = 1, .output_count = width, .values = values};
    REQUIRE(pce_campaign_tell(campaign, &run, &id, NULL) == PCE_OK);
}

/* With `restless`, each batch is told backwards, and a result is asked for half way. */
static size_t finish(pce_campaign *campaign, size_t width, bool restless) {
    size_t count = 0, total = 0;
    while (pce_campaign_ask(campaign, 0, &count, NULL) == PCE_OK && count > 0) {
        pce_campaign_points(campaign, &total);
        for (size_t k = 0; k < count; k++) {
            answer(campaign, restless ? total - k : total - count + 1 + k, width);
            g_autoptr(pce_surrogate) surrogate = NULL;
            if (restless && (k == count / 2 || k == count - 1)) {
                CHECK(pce_campaign_result(campaign, &surrogate, NULL) == PCE_OK);
            }
        }
    }
    return total;
}

static double largest_error(pce_campaign *campaign, size_t width) {
    g_autoptr(pce_surrogate) surrogate = NULL;
    REQUIRE(pce_campaign_result(campaign, &surrogate, NULL) == PCE_OK);
    double largest = 0, values[CURVE];
    for (int m = 0; m < 100; m++) {
        const double x[] = {sin(m), cos(1.7 * m)};
        REQUIRE(pce_surrogate_evaluate(surrogate, 1, x, values, NULL) == PCE_OK);
        for (size_t k = 0; k < width; k++) {
            largest = fmax(largest, fabs(values[k] - model(x, k, width)));
        }
    }
    return largest;
}

static void neither_order_nor_results_change_the_points(void) {
    g_autoptr(pce_campaign) calm = start((pce_campaign_settings){.budget = 24});
    g_autoptr(pce_campaign) restless = start((pce_campaign_settings){.budget = 24});
    REQUIRE(finish(calm, 3, false) == 24 && finish(restless, 3, true) == 24);
    size_t count = 0;
    const double *one = pce_campaign_points(calm, &count);
    const double *other = pce_campaign_points(restless, &count);
    for (size_t n = 0; n < 2 * count; n++) {
        CHECK(one[n] == other[n]);
    }
    CHECK(largest_error(calm, 3) < 1e-3);
}

static void a_tolerance_needs_no_budget(void) {
    g_autoptr(pce_campaign) rough = start((pce_campaign_settings){.tolerance = 1e-2});
    g_autoptr(pce_campaign) fine = start((pce_campaign_settings){.tolerance = 1e-6});
    const size_t few = finish(rough, 2, false), more = finish(fine, 2, false);
    CHECK_THAT(few < more && more < 100, "%zu and %zu runs", few, more);
    CHECK(pce_campaign_met_tolerance(fine));
    CHECK(largest_error(fine, 2) < 1e-5);
}

static void a_curve_is_steered_by_its_modes(void) {
    g_autoptr(pce_campaign) campaign = start((pce_campaign_settings){.budget = 40});
    CHECK(finish(campaign, CURVE, false) == 40);
    CHECK(largest_error(campaign, CURVE) < 1e-4);
}

static void what_is_missing_may_come_later(void) {
    g_autoptr(pce_campaign) campaign = start((pce_campaign_settings){0});
    size_t count = 0;
    REQUIRE(pce_campaign_ask(campaign, 3, &count, NULL) == PCE_OK && count == 3);
    const size_t id = 2;
    CHECK(pce_campaign_tell(campaign, &(pce_run_table){.count = 1}, &id, NULL) == PCE_OK);
    CHECK(pce_campaign_state(campaign, 1) == PCE_RUN_OUT);
    CHECK(pce_campaign_state(campaign, 2) == PCE_RUN_FAILED);
    CHECK(pce_campaign_state(campaign, 4) == PCE_RUN_UNKNOWN);
    g_autoptr(pce_surrogate) surrogate = NULL;
    CHECK(pce_campaign_result(campaign, &surrogate, NULL) == PCE_FAILED);
    pce_run_table run = {.count = 1,
                         .output_count = 2,
                         .names = (const char *[]){"u", "v"},
                         .values = (const double[]){1, INFINITY}};
    CHECK(pce_campaign_tell(campaign, &run, &id, NULL) == PCE_OK);
    run.output_count = 1;
    run.values = (const double[]){7};
    pce_error error;
    CHECK(pce_campaign_tell(campaign, &run, &id, &error) == PCE_INVALID);
    CHECK_CONTAINS(error.message, "id 2 has the value 1 already");
    run.names++;
    run.gradients = (const double[]){NAN, 9};
    CHECK(pce_campaign_tell(campaign, &run, &id, NULL) == PCE_OK);
    const size_t *ids = NULL;
    REQUIRE(pce_campaign_runs(campaign, &run, &ids, NULL) == PCE_OK && run.count == 1);
    CHECK(ids[0] == 2 && run.values[0] == 1 && run.values[1] == 7 && run.gradients[3] == 9);
}

static bool proceed(void *allowed, double done G_GNUC_UNUSED) {
    return *(const bool *)allowed;
}

static void a_cancelled_campaign_can_go_on(void) {
    bool allowed = false;
    g_autoptr(pce_campaign) campaign =
        start((pce_campaign_settings){.budget = 30, .monitor = {proceed, &allowed}});
    REQUIRE(pce_campaign_expect(campaign, 12, (const double[24]){0}, NULL) == PCE_OK);
    g_autoptr(pce_campaign) source = start((pce_campaign_settings){.budget = 12});
    finish(source, 3, false);
    pce_run_table runs;
    REQUIRE(pce_campaign_runs(source, &runs, NULL, NULL) == PCE_OK);
    REQUIRE(pce_campaign_tell(campaign, &runs, NULL, NULL) == PCE_OK);
    size_t count = 0;
    CHECK(pce_campaign_ask(campaign, 0, &count, NULL) == PCE_CANCELLED && count == 0);
    allowed = true;
    CHECK(pce_campaign_ask(campaign, 99, &count, NULL) == PCE_OK && count == 30 - 12 - 12);
}

static void failures_outliers_and_bounds_reach_the_surrogate(void) {
    enum { RUNS = 50, FAILED = 3, WRONG = 20 };
    g_autoptr(pce_inputs) inputs = NULL;
    g_autoptr(pce_campaign) campaign = NULL;
    g_autoptr(pce_surrogate) surrogate = NULL;
    const pce_campaign_settings settings = {RUNS, .drop_outliers = true, .bounds = "y=-9:20"};
    size_t count = 0;
    REQUIRE(pce_inputs_parse("uniform*2", &inputs, NULL) == PCE_OK);
    REQUIRE(pce_campaign_create(inputs, &settings, &campaign, NULL) == PCE_OK);
    REQUIRE(pce_campaign_ask(campaign, RUNS, &count, NULL) == PCE_OK);
    const double *x = pce_campaign_points(campaign, &count);
    double y[RUNS];
    for (size_t m = 0; m < RUNS; m++) {
        y[m] = m == FAILED ? NAN : m == WRONG ? 15 : sin(x[2 * m] + x[2 * m + 1] / 2);
    }
    const pce_run_table runs = {inputs, RUNS, x, 1, .values = y};
    REQUIRE(pce_campaign_tell(campaign, &runs, NULL, NULL) == PCE_OK);
    REQUIRE(pce_campaign_result(campaign, &surrogate, NULL) == PCE_OK);
    const pce_expansion_parts *parts =
        pce_expansion_parts_of(pce_surrogate_expansion(surrogate, 0));
    CHECK(pce_surrogate_assessment(surrogate, 0)->failed_runs == 1);
    CHECK(parts->bounds.lo == -9 && parts->bounds.hi == 20);
    CHECK(parts->outliers_dropped && parts->outlier_count == 1 && parts->outliers[0] == WRONG);
    REQUIRE(parts->run_count == RUNS);
    CHECK(isnan(parts->left_out[FAILED]));
    CHECK_NEAR(parts->left_out[RUNS - 1], y[RUNS - 1], 1e-2);
}

TEST_CASES(TEST(failures_outliers_and_bounds_reach_the_surrogate),
           TEST(neither_order_nor_results_change_the_points), TEST(a_tolerance_needs_no_budget),
           TEST(a_curve_is_steered_by_its_modes), TEST(what_is_missing_may_come_later),
           TEST(a_cancelled_campaign_can_go_on));
