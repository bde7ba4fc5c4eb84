/* Copulas, rows, and their way through JSON. */
#include "pce/inputs/joint.h"
#include "pce/inputs/json.h"
#include "tests/support/bases.h"
#include "tests/support/check.h"

#include <gsl/gsl_statistics_double.h>
#include <math.h>

static const char mixed[] =
    "a=gumbel(3,2,min=0) b=normal(1,2) c=gamma(2) correlation(a,b=0.8 c,a=-0.3)";

static void draws_have_the_correlation_of_their_scores(void) {
    enum { DRAWS = 20000 };
    pce_inputs *inputs = test_inputs(mixed);
    pce_rng *rng = pce_rng_create(1, 0, 0);
    g_autofree double *x = g_new(double, 3 * (size_t)DRAWS);
    pce_inputs_draw(inputs, rng, DRAWS, x);
    for (size_t i = 0; i < 3; i++) {
        pce_input_to_scores(pce_inputs_at(inputs, i), DRAWS, 3, x + i, x + i);
        CHECK_NEAR(gsl_stats_sd(x + i, 3, DRAWS), 1, 0.02);
    }
    CHECK_NEAR(gsl_stats_correlation(x, 3, x + 1, 3, DRAWS), 0.8, 0.01);
    CHECK_NEAR(gsl_stats_correlation(x, 3, x + 2, 3, DRAWS), -0.3, 0.025);
    CHECK_NEAR(gsl_stats_correlation(x + 1, 3, x + 2, 3, DRAWS), 0, 0.025);

    const double normals[3] = {2.5, 6, -5};
    pce_inputs_from_normals(inputs, 1, normals, x);
    CHECK_NEAR(x[1], 1 + 2 * (0.8 * 2.5 + 0.6 * 6), 1e-12);
    pce_inputs_to_normals(inputs, 1, x, x);
    for (size_t i = 0; i < 3; i++) {
        CHECK_NEAR(x[i], normals[i], 1e-8);
    }
    pce_rng_free(rng);
    pce_inputs_free(inputs);
}

static void bad_correlations_name_their_inputs(void) {
    static const char *const faults[][2] = {
        {"a,b=0.9 a,c=0.9 b,c=-0.9", "not positive definite: the correlations of c"},
        {"a,b=0.6 a,c=0.8", "not positive definite"},
        {"a,b=1", "of a and b must lie strictly between"},
        {"a,b=0.5 b,a=0.5", "given twice"},
        {"a,a=0.5", "always 1"},
        {"a,z=0.5", "no input is named 'z'"},
        {"a=0.5", "as in 'a,b=0.8"},
        {"a,b=high", "'high' is not a finite number"},
        {"a,w=0.5", "words have no order"}};
    pce_inputs *inputs = test_inputs("a=normal b=normal c=normal w=choice(p,q,r)");
    pce_inputs *correlated = NULL;
    pce_error error = {0};
    for (size_t k = 0; k < COUNT(faults); k++) {
        CHECK(pce_inputs_correlate_pairs(inputs, faults[k][0], &correlated, &error) ==
                  PCE_INVALID &&
              !correlated);
        CHECK_CONTAINS(error.message, faults[k][1]);
    }
    REQUIRE(pce_inputs_correlate_pairs(inputs, "a,b=0", &correlated, &error) == PCE_OK);
    CHECK(pce_inputs_independent(correlated) && pce_inputs_equal(inputs, correlated));
    pce_inputs_free(correlated);
    pce_inputs_free(inputs);
}

/* u, a tied copy, a constant, few levels and words. */
static pce_inputs *table_inputs(size_t count, double *points) {
    static const char *const words[] = {"on", "off"};
    static const pce_column columns[] = {
        {.name = "u"}, {.name = "tied"}, {.name = "fixed"}, {.name = "few"}, {"state", 2, words}};
    pce_rng *rng = pce_rng_create(4, 0, 0);
    for (size_t m = 0; m < count; m++) {
        const double u = pce_rng_normal(rng);
        memcpy(points + 5 * m, (double[]){u, 2 * u + 1, 7, (double)(m % 3), u > 1},
               5 * sizeof(double));
    }
    pce_rng_free(rng);
    pce_inputs *inputs = NULL;
    REQUIRE(pce_inputs_from_rows(5, columns, count, points, &inputs, NULL) == PCE_OK);
    return inputs;
}

static void rows_are_their_own_joint_law(void) {
    double points[60][5];
    pce_inputs *inputs = table_inputs(60, points[0]);
    CHECK(!pce_inputs_independent(inputs) && pce_inputs_rows(inputs, NULL) == 60);
    CHECK(pce_input_max_degree(pce_inputs_at(inputs, 2)) == 0 &&
          pce_input_max_degree(pce_inputs_at(inputs, 3)) == 2);
    CHECK_NEAR(pce_inputs_correlation(inputs)[1], 1, 1e-5);
    const pce_interval range = pce_input_support(pce_inputs_at(inputs, 0));
    for (int k = 0; k <= 200; k++) { /* no swings between the rows */
        double values[51];
        pce_input_polynomials(pce_inputs_at(inputs, 0), 50, 1,
                              &(double){range.lo + (range.hi - range.lo) * k / 200}, values);
        CHECK(fabs(values[50]) < 10.1);
    }
    CHECK(pce_inputs_correlation(inputs)[2] == 0);
    CHECK(pce_inputs_check_reach(inputs, (double[]){0.123, 0.456, 7, 1.5, 1}, NULL) == PCE_OK);
    pce_rng *rng = pce_rng_create(1, 0, 0);
    pce_inputs_draw(inputs, rng, 60, points[0]);
    for (size_t m = 0; m < 60; m++) {
        CHECK(points[m][1] == 2 * points[m][0] + 1 && points[m][4] == (points[m][0] > 1));
    }
    pce_rng_free(rng);
    pce_inputs_free(inputs);
}

/* The last column is the sum of the twelve before it, each too small a part to show by itself. */
static size_t wrongly_linked(uint64_t seed) {
    enum { ROWS = 60, COLUMNS = 20, FIRST_TIED = 7 };
    double points[ROWS][COLUMNS] = {{0}};
    pce_rng *rng = pce_rng_create(seed, 0, 0);
    for (size_t m = 0; m < ROWS; m++) {
        for (size_t i = 0; i + 1 < COLUMNS; i++) {
            points[m][i] = pce_rng_normal(rng);
            points[m][COLUMNS - 1] += i >= FIRST_TIED ? points[m][i] : 0;
        }
    }
    pce_rng_free(rng);
    pce_inputs *inputs = NULL;
    REQUIRE(pce_inputs_from_rows(COLUMNS, NULL, ROWS, points[0], &inputs, NULL) == PCE_OK);
    const double *with_sum = pce_inputs_correlation(inputs) + (size_t)(COLUMNS - 1) * COLUMNS;
    size_t wrong = 0;
    for (size_t i = 0; i < COLUMNS; i++) {
        wrong += (with_sum[i] != 0) != (i >= FIRST_TIED);
    }
    pce_inputs_free(inputs);
    return wrong;
}

/* Of 2000 columns. Without the test, the 700 free ones would all be wrong. */
static void only_real_dependence_is_fitted(void) {
    size_t wrong = 0;
    for (uint64_t seed = 0; seed < 100; seed++) {
        wrong += wrongly_linked(seed);
    }
    CHECK_THAT(wrong <= 20, "%zu columns", wrong);
}

static void a_long_table_keeps_every_row(void) {
    enum { ROWS = 50000 };
    g_autofree double *points = g_new(double, 5 * (size_t)ROWS);
    pce_inputs *inputs = table_inputs(ROWS, points);
    const double *rows = NULL;
    REQUIRE(pce_inputs_rows(inputs, &rows) == ROWS);
    CHECK(gsl_stats_sd(rows, 5, ROWS) == gsl_stats_sd(points, 5, ROWS));
    pce_inputs_free(inputs);
}

/* A random subset would miss by 0.0011 and 0.0008. */
static void many_rows_are_thinned_without_moving_their_moments(void) {
    enum { ROWS = 850000 };
    g_autofree double *points = g_new(double, 5 * (size_t)ROWS);
    pce_inputs *inputs = table_inputs(ROWS, points);
    const double *rows = NULL;
    const size_t count = pce_inputs_rows(inputs, &rows);
    REQUIRE(count == (1 << 22) / 5);
    CHECK_NEAR(gsl_stats_mean(rows, 5, count), gsl_stats_mean(points, 5, ROWS), 1e-4);
    CHECK_NEAR(gsl_stats_sd(rows, 5, count), gsl_stats_sd(points, 5, ROWS), 1e-4);
    CHECK(pce_inputs_first_beyond_reach(inputs, ROWS, points) == ROWS);
    pce_inputs_free(inputs);
}

/* Frees the inputs, and returns their JSON text, for free. */
static char *check_round_trip(pce_inputs *inputs) {
    json_t *written = pce_inputs_to_json(inputs);
    char *text = json_dumps(written, JSON_COMPACT);
    json_t *read = json_loads(text, 0, NULL);
    pce_inputs *again = NULL;
    pce_error error = {0};
    CHECK_THAT(pce_inputs_from_json(read, &again, &error) == PCE_OK &&
                   pce_inputs_equal(inputs, again),
               "%s", error.message);
    json_decref(written);
    json_decref(read);
    pce_inputs_free(again);
    pce_inputs_free(inputs);
    return text;
}

static void json_holds_everything_once(void) {
    char *released = check_round_trip(test_inputs("E=normal(3,0.5)"));
    CHECK(g_str_equal(
        released,
        "{\"inputs\":[{\"name\":\"E\",\"distribution\":\"normal\",\"parameters\":[3.0,0.5]}]}"));
    free(released);
    free(check_round_trip(test_inputs(mixed)));
    free(check_round_trip(test_inputs("weibull(0.5,2,shift=1,max=9) integers(1,4) "
                                      "choice(a:0.25,'1':0.75) constant(2) data(1,1,5)")));
    g_autofree double *points = g_new(double, 5 * (size_t)5000);
    char *few = check_round_trip(table_inputs(60, points));
    CHECK_CONTAINS(few, "{\"name\":\"u\",\"distribution\":\"data\"}");
    free(few);
    free(check_round_trip(table_inputs(5000, points)));
}

static void malformed_json_is_refused(void) {
#define ONE(rest) "{\"inputs\":[{\"name\":\"a\",\"distribution\":" rest
    static const char *const faults[][2] = {
        {"{}", "input 1 needs a name"},
        {ONE("\"normal\"}]}"), "input 1 needs a name"},
        {ONE("\"normal\",\"parameters\":[0,null]}]}"), "sd = nan is not a finite"},
        {ONE("\"normal\",\"parameters\":[\"0\",1]}]}"), "takes numbers alone"},
        {ONE("\"normal\",\"parameters\":[0,1],\"min\":\"x\"}]}"), "min = nan"},
        {ONE("\"choice\",\"values\":[\"x\",1]}]}"), "a word has"},
        {ONE("\"choice\",\"values\":[1,2],\"weights\":[1]}]}"), "input 1 needs"},
        {ONE("\"data\"}],\"rows\":[[1],[2,3]]}"), "row 2 of \"rows\" needs 1 numbers"},
        {ONE("\"data\",\"values\":[1,2]}],\"rows\":[[9]]}"), "row 1: a = 9 is too far outside"},
        {ONE("\"normal\",\"parameters\":[0,1]}],\"correlation\":[[2]]}"), "is it a covariance?"}};
    for (size_t k = 0; k < COUNT(faults); k++) {
        json_t *object = json_loads(faults[k][0], 0, NULL);
        pce_inputs *inputs = NULL;
        pce_error error = {0};
        CHECK(object && pce_inputs_from_json(object, &inputs, &error) == PCE_INVALID && !inputs);
        CHECK_CONTAINS(error.message, faults[k][1]);
        json_decref(object);
    }
}

TEST_CASES(TEST(draws_have_the_correlation_of_their_scores),
           TEST(bad_correlations_name_their_inputs), TEST(rows_are_their_own_joint_law),
           TEST(only_real_dependence_is_fitted), TEST(a_long_table_keeps_every_row),
           TEST(many_rows_are_thinned_without_moving_their_moments),
           TEST(json_holds_everything_once), TEST(malformed_json_is_refused));
