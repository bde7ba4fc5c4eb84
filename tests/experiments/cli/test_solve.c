#include "tests/support/program.h"

#include <glib.h>
#include <jansson.h>
#include <math.h>

typedef struct {
    const char *matrix, *rhs, *epsilon;
    size_t count;
    double x[3], residual;
} solver_case;

static const solver_case cases[] = {
    {"1,0\n0,1\n", "1\n1\n", "0", 2, {1, 1}, 0},
    {"1 0 1\n0 1 1\n", "1e-8\n1e-8\n", "0", 3, {0, 0, 1e-8}, 0},
    {"1,0\n0,1\n", "3\n4\n", "1", 2, {3 - M_SQRT1_2, 4 - M_SQRT1_2}, 1},
    {"a;b\n1;0\n0;1\n", "3 4\n", "5", 2, {0, 0}, 5},
    {"1,2\n3,4\n", "0\n0\n", "0", 2, {0, 0}, 0},
};

static program_result solve(const char *matrix, const char *rhs, const char *epsilon,
                            const char *more) {
    scratch_write("A.csv", matrix);
    scratch_write("b.csv", rhs);
    return run_shell("pcebench solve A.csv b.csv --epsilon %s %s", epsilon, more);
}

static double x_at(const json_t *answer, size_t n) {
    const json_t *value = json_array_get(json_object_get(answer, "x"), n);
    return json_is_number(value) ? json_number_value(value) : NAN;
}

static void check_answer(const json_t *answer, const char *status, double residual) {
    const char *found = "";
    double numbers[2] = {NAN, NAN};
    CHECK(json_unpack((json_t *)answer, "{ss sF}", "status", &found, "residual", numbers) == 0);
    CHECK(g_str_equal(found, status));
    CHECK_NEAR(numbers[0], residual, 1e-12);
    CHECK(json_object_get(answer, "gap") != NULL);
}

static void known_answers_come_out_in_both_formats(void) {
    for (size_t k = 0; k < COUNT(cases); k++) {
        const solver_case *known = &cases[k];
        const program_result plain = solve(known->matrix, known->rhs, known->epsilon, "");
        const program_result json = solve(known->matrix, known->rhs, known->epsilon, "--json");
        CHECK_EXIT(plain, 0, "status ok");
        CHECK_SUCCESS(json);
        json_auto_t *answer = json_loads(json.out, 0, NULL);
        check_answer(answer, "ok", known->residual);
        g_auto(GStrv) lines = g_strsplit(plain.out, "\n", -1);
        REQUIRE(g_strv_length(lines) == known->count + 2);
        for (size_t n = 0; n < known->count; n++) {
            CHECK_NEAR(x_at(answer, n), known->x[n], 1e-12 * fmax(known->x[n], 1e-8));
            CHECK(g_ascii_strtod(lines[n + 1], NULL) == x_at(answer, n));
        }
    }
}

static void duplicate_columns_share_one_unit(void) {
    json_auto_t *answer = json_loads(solve("1,1,0\n0,0,1\n", "1\n2\n", "0", "--json").out, 0, NULL);
    check_answer(answer, "ok", 0);
    CHECK_NEAR(fabs(x_at(answer, 0)) + fabs(x_at(answer, 1)), 1, 1e-12);
    CHECK_NEAR(x_at(answer, 2), 2, 1e-12);
}

static void an_infeasible_bound_gives_the_least_residual(void) {
    const program_result result = solve("1\n1\n", "0\n2\n", "1", "--json");
    CHECK_EXIT(result, 1, "the least residual is 1.41421");
    json_auto_t *answer = json_loads(result.out, 0, NULL);
    check_answer(answer, "infeasible", M_SQRT2);
    CHECK_EXIT(solve("1\n1\n", "0\n2\n", "1", ""), 1, "status infeasible");
}

static void bad_systems_name_their_cause(void) {
    CHECK_EXIT(solve("1,0,1\n0,1,1\n", "1\n2\n3\n", "0", ""), 2, "transposed");
    CHECK_EXIT(solve("1,0\n0,nan\n", "1\n2\n", "0", ""), 2, "A.csv, line 2");
    CHECK_EXIT(solve("1\n", "1\n", "-1", ""), 2, "--epsilon");
    CHECK_EXIT(solve("1\n", "1\n", "0", "--solver bpdm"), 2, "did you mean 'bpdn'");
    CHECK_EXIT(run_shell("pcebench solve - -"), 2, "only one");
}

TEST_CASES(TEST(known_answers_come_out_in_both_formats), TEST(duplicate_columns_share_one_unit),
           TEST(an_infeasible_bound_gives_the_least_residual), TEST(bad_systems_name_their_cause));
