#include "experiments/handles.h"
#include "tests/support/program.h"

#include <math.h>

#define INPUTS " --inputs 'a=uniform(0,2) b=uniform(0,2)'"
#define CLEAN " \"$DATA/tables/clean.csv\" "

/* Loads and removes s.json, and checks one of its outputs. */
static void check_moments(size_t output, double mean, double variance) {
    g_autoptr(pce_surrogate) surrogate = NULL;
    REQUIRE(pce_surrogate_load("s.json", &surrogate, NULL) == PCE_OK);
    REQUIRE(output < pce_surrogate_output_count(surrogate));
    CHECK_NEAR(pce_expansion_mean(pce_surrogate_expansion(surrogate, output)), mean, 1e-9);
    CHECK_NEAR(pce_expansion_variance(pce_surrogate_expansion(surrogate, output)), variance, 1e-9);
    remove("s.json");
}

static void wrong_settings_name_their_cause(void) {
    CHECK_EXIT(run_shell("pcebench fit" CLEAN "--inputs 'a=uniform(2,0) b=uniform(0,2)'"), 2,
               "must be below");
    CHECK_EXIT(run_shell("seq 101 | xargs | pcebench fit - --inputs 'normal*100' --degree 20"), 2,
               "2.9e22");
}

static void the_report_says_what_cannot_be_trusted(void) {
    run_shell("awk 'BEGIN {for (k = 1; k <= 60; k++) print k / 61, sin(k * k)}' > noise.txt");
    const program_result noise = run_shell("pcebench fit noise.txt --inputs uniform");
    CHECK_CONTAINS(noise.out, "too poor to trust");
    CHECK_CONTAINS(noise.out, "out 52% of its");
    CHECK(!strstr(run_shell("pcebench fit" CLEAN INPUTS).out, "Warning"));

    run_shell("awk 'BEGIN {for (a = 0; a < 3; a++) for (b = 0; b <= 8; b++) print a, b / 4, a * b}'"
              " > grid.txt");
    CHECK_CONTAINS(run_shell("pcebench fit grid.txt" INPUTS).out, "only 3 values of a");

    scratch_write("three.txt", "-1 2\n0 1\n1 4\n");
    const program_result three = run_shell("pcebench fit three.txt --inputs uniform --degree 2 "
                                           "--out s.json");
    CHECK_CONTAINS(three.out, "unavailable");
    CHECK_CONTAINS(run_shell("pcebench fit three.txt --inputs uniform").out, "withheld");
    CHECK_CONTAINS(scratch_read("s.json"), "\"cv_error\": null");
    check_moments(0, 5.0 / 3, 1.0 / 3 + 16.0 / 45);
}

static void quantiles_are_those_of_the_surrogate(void) {
    scratch_write("line.txt", "-1 8\n0 10\n1 12\n2 14\n");
    const char *row = strstr(run_shell("pcebench fit line.txt --inputs normal").out, "99%\n");
    REQUIRE(row);
    char *next = (char *)row + strlen("99%\n");
    static const double normal_quantiles[] = {-2.326, -1.645, -0.674, 0, 0.674, 1.645, 2.326};
    for (size_t k = 0; k < COUNT(normal_quantiles); k++) {
        CHECK_NEAR(strtod(next, &next), 10 + 2 * normal_quantiles[k], 0.06);
    }
}

static void threads_do_not_change_the_fit(void) {
    run_shell(
        "awk 'BEGIN {for (k = 1; k <= 40; k++) print sin(k), cos(k * k), exp(sin(k)), k %% 3}'"
        " > two.txt");
    static const char *const choices[] = {"", "--solver bpdn --degree 5 --outputs y1"};
    for (size_t k = 0; k < COUNT(choices); k++) {
        CHECK_SUCCESS(run_shell("for n in 1 3; do (echo x1 x2 y1 y2; cat two.txt) | pcebench fit - "
                                "--inputs 'uniform*2' %s --threads $n --out - > $n.json || exit; "
                                "done; cmp 1.json 3.json",
                                choices[k]));
    }
}

static void only_an_earlier_fit_is_replaced_unasked(void) {
    scratch_reset();
    run_shell("cp" CLEAN "data.csv; sed 1s/y/z/ data.csv > other.csv");
    CHECK_EXIT(run_shell("pcebench fit data.csv --out data.csv" INPUTS), 2, "data.csv exists");
    CHECK_SUCCESS(run_shell("pcebench fit data.csv --out s.json --degree 1" INPUTS));
    CHECK_SUCCESS(run_shell("pcebench fit data.csv --out s.json" INPUTS));
    CHECK_EXIT(run_shell("pcebench fit other.csv --out s.json" INPUTS), 2, "s.json exists");
    CHECK_EXIT(run_shell("sed '$d' data.csv | pcebench fit - --out s.json" INPUTS), 2,
               "s.json exists");
    run_shell("mkdir figures; echo mine > figures/output-1.png");
    CHECK_EXIT(run_shell("pcebench fit data.csv --figures figures" INPUTS), 2, "output-1.png");
    CHECK(g_str_equal(scratch_read("figures/output-1.png"), "mine\n"));
    check_moments(0, 6, 37.0 / 3);
}

static void predictions_follow_names_and_stay_inside_the_support(void) {
    static const char predict[] = "pcebench predict \"$DATA/surrogates/version1.json\" points.csv";
    scratch_write("points.csv", "c;label;B;a\n2;first;-1;0,5\n0;second;3;2,5\n");
    CHECK_EXIT(run_shell("%s", predict), 2, "line 3: a = 2.5 is outside");
    const program_result result = run_shell("%s --extrapolate", predict);
    CHECK_EXIT(result, 0, "skipped the column 'label'");
    g_auto(GStrv) lines = g_strsplit(result.out, "\n", -1);
    REQUIRE(g_strv_length(lines) == 4);
    CHECK_NEAR(strtod(lines[1], NULL), -3.5, 1e-13);
    CHECK_NEAR(strtod(lines[2], NULL), 28.5, 1e-13);
}

static void a_point_without_a_value_is_named(void) {
    scratch_write("five.txt", "1 1\n2 4\n3 9\n4 16\n5 25\n");
    run_shell("pcebench fit five.txt --inputs 'lognormal(1,1)' --degree 2 --out s.json --force");
    CHECK_EXIT(run_shell("printf '2\\n-1\\n' | pcebench predict s.json - --extrapolate"), 0,
               "line 2 is the first point");
}

static void awkward_names_stay_text(void) {
    scratch_reset();
    scratch_write("header", "`touch ran`,\"it's \"\"b\"\"\",=<script>`touch ran`_@x\n");
    scratch_write("inputs", "'`touch ran`'=uniform(0,2) 'it''s \"b\"'=uniform(0,2)");
    const program_result fit =
        run_shell("(cat header; tail -n 12" CLEAN ") > data.csv; pcebench fit data.csv "
                  "--inputs \"$(cat inputs)\" --out s.json --figures figures");
    CHECK_SUCCESS(fit);
    CHECK_CONTAINS(fit.out, "Output =<script>`touch ran`_@x\n");
    CHECK_SUCCESS(run_shell("cd figures && rm output-1.svg && gnuplot output-1.gp"));
    const char *figure = scratch_read("figures/output-1.svg");
    CHECK_CONTAINS(figure, "=&lt;script>`touch ran`_@x");
    CHECK_CONTAINS(figure, "it's \"b\"");
    CHECK_CONTAINS(figure, ">`touch ran`<");
    CHECK(figure && !strstr(figure, "<script"));
    CHECK(!scratch_read("ran") && !scratch_read("figures/ran"));
    CHECK_CONTAINS(run_shell("pcebench predict s.json data.csv").out, "\"'=<script>");
}

TEST_CASES(TEST(wrong_settings_name_their_cause), TEST(the_report_says_what_cannot_be_trusted),
           TEST(quantiles_are_those_of_the_surrogate), TEST(threads_do_not_change_the_fit),
           TEST(only_an_earlier_fit_is_replaced_unasked),
           TEST(predictions_follow_names_and_stay_inside_the_support),
           TEST(a_point_without_a_value_is_named), TEST(awkward_names_stay_text));
