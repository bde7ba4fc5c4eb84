/* Tables as users hand them to the commands. */
#include "experiments/handles.h"
#include "tests/support/program.h"

#include <math.h>

#define INPUTS " --inputs 'a=uniform(0,2) b=uniform(0,2)'"
#define FIT " --degree 2 --force --out s.json"
#define CLEAN " \"$DATA/tables/clean.csv\" "
/* Runs an awk program on the twelve rows of a, b and y = 1 + 2a + 3ab. */
#define ROWS(program) "tail -n 12" CLEAN "| awk -F, '" program "'"

/* Checks that s.json is the fit of those runs, with y times `factor`, and returns the report. */
static const char *check_fit(program_result result, size_t outputs, double factor) {
    CHECK_SUCCESS(result);
    g_autoptr(pce_surrogate) surrogate = NULL;
    REQUIRE(pce_surrogate_load("s.json", &surrogate, NULL) == PCE_OK);
    REQUIRE(pce_surrogate_output_count(surrogate) == outputs);
    double values[2];
    REQUIRE(pce_surrogate_evaluate(surrogate, 1, (const double[]){1.5, 0.5}, values, NULL) ==
            PCE_OK);
    CHECK_THAT(fabs(values[outputs - 1] / factor - 6.25) < 1e-7, "%g after %s", values[outputs - 1],
               result.out);
    remove("s.json");
    return result.out;
}

static const char *check_text(const char *command, const char *options) {
    return check_fit(
        run_shell("(%s) > t.txt && pcebench fit t.txt %s" INPUTS FIT, command, options), 1, 1);
}

static void every_tool_gives_the_same_fit(void) {
    g_autoptr(GDir) folder = g_dir_open(TEST_DATA "/tables", 0, NULL);
    size_t count = 0;
    for (const char *name = NULL; (name = g_dir_read_name(folder)); count++) {
        const char *report =
            check_fit(run_shell("pcebench fit \"$DATA/tables/%s\"" INPUTS FIT, name), 1, 1);
        CHECK_CONTAINS(report, "Read 12 runs");
        const bool has_ids = g_regex_match_simple("^(dakota|pandas_[is]|r_|summary)", name, 0, 0);
        CHECK_THAT((strstr(report, "skipped") != NULL) == has_ids, "%s", name);
    }
    CHECK(count == 16);
}

static void a_header_is_matched_or_refused(void) {
    static const char swapped[] = ROWS("{print $2, $1, $3}");
    static const char *const matched[] = {"# b, a, y",
                                          "# ['\\''b'\\'', '\\''a'\\'', '\\''y'\\'']",
                                          "b,a,y",
                                          "b   a   max stress",
                                          "b a \"max stress\"",
                                          "# b a y\n# made by hand"};
    for (size_t k = 0; k < COUNT(matched); k++) {
        g_autofree char *command = g_strdup_printf("echo '%s'; %s", matched[k], swapped);
        check_text(command, "");
    }
    static const char *const refused[] = {"b a max stress",   "# b a max stress",
                                          "# 1:b 2:a 3:y",    "# c1=b c2=a c3=y",
                                          "b a max stress\n", "# the columns are b, a and y"};
    CHECK_SUCCESS(run_shell("pcebench fit" CLEAN "--force --out kept.json" INPUTS));
    for (size_t k = 0; k < COUNT(refused); k++) {
        CHECK_EXIT(
            run_shell("(echo '%s'; %s) > t.txt; pcebench fit t.txt" INPUTS, refused[k], swapped), 2,
            "t.txt, line 1");
        CHECK_EXIT(run_shell("pcebench predict kept.json t.txt"), 2, "--header");
        check_fit(run_shell("pcebench fit t.txt --header 'b,a,max stress'" INPUTS FIT), 1, 1);
    }
    CHECK_EXIT(run_shell("(echo '# a b y'; echo 1 1 6; echo '# b a y'; %s) | pcebench fit -" INPUTS,
                         swapped),
               2, "line 3: the columns are named again");
}

static void the_options_are_the_way_out(void) {
    check_text("echo 'Runs of the beam model'; " ROWS("{print $1, $2, $3}"), "--header none");
    check_text("echo 1,2,3; cat" CLEAN, "--header 2");
    check_text(ROWS("{print NR, $1, $2, $3}"), "--ignore 1");
    check_text("echo a,b,y,time; " ROWS("{print $0 \",\" NR \" s\"}"), "--ignore time");
    check_text("tr ,. '|,' <" CLEAN, "--separator bar --decimal comma");
    CHECK_EXIT(run_shell(ROWS("{print NR, $1, $2, $3}") " | pcebench fit - --inputs 'normal*2'"), 2,
               "column 1 counts the rows");
    CHECK_EXIT(run_shell("pcebench fit" CLEAN "--ignore z" INPUTS), 2, "no column 'z'");
    CHECK_EXIT(run_shell("pcebench fit" CLEAN "--separator x" INPUTS), 2, "--separator");
    CHECK_EXIT(run_shell("pcebench fit" CLEAN "--header a,b" INPUTS), 2, "has 3 columns");
}

static void rows_that_are_no_runs_are_named(void) {
    static const char *const labels[] = {"Average", "Total", "Min", "Stdev", "Std. dev."};
    for (size_t k = 0; k < COUNT(labels); k++) {
        g_autofree char *numbered =
            g_strdup_printf("sed 's/Average/%s/' \"$DATA/tables/summary_rows.csv\"", labels[k]);
        g_autofree char *worded = g_strdup_printf("%s | sed 's/^[0-9]/case &/'", numbered);
        g_autofree char *bare = g_strdup_printf("cat" CLEAN "; echo '%s,1,1'", labels[k]);
        g_autofree char *remark = g_strdup_printf("1 summary row ('%s'), on line 14", labels[k]);
        CHECK_CONTAINS(check_text(numbered, ""), remark);
        CHECK_CONTAINS(check_text(worded, ""), remark);
        CHECK_CONTAINS(check_text(bare, ""), remark);
    }
    CHECK_EXIT(
        run_shell(
            "sed 's/Average/Keskiarvo/' \"$DATA/tables/summary_rows.csv\" | pcebench fit -" INPUTS),
        2, "line 14");
    CHECK_EXIT(run_shell("sed 's/Average/Mean of all/; s/^[0-9]/case &/' "
                         "\"$DATA/tables/summary_rows.csv\" | pcebench fit -" INPUTS),
               2, "may mark a summary");
    CHECK_CONTAINS(check_text("sed '4a# 1,1,7'" CLEAN, ""),
                   "1 comment that looks like data, on line 5");
}

static void predictions_never_shift(void) {
    CHECK_SUCCESS(run_shell("pcebench fit" CLEAN INPUTS FIT));
    static const char *const errors[] = {"#REF!", "#NAME?", "#NV", "#N/A", "#WERT!", "#####"};
    for (size_t k = 0; k < COUNT(errors); k++) {
        CHECK_EXIT(
            run_shell("printf 'a,b\\n1,1\\n%s,1\\n0,0\\n' | pcebench predict s.json -", errors[k]),
            2, "line 3");
    }
    CHECK_EXIT(run_shell("printf 'a,b\\n1x,1y\\n0,0\\n' | pcebench predict s.json -"), 2, "line 2");
    const program_result cases = run_shell("printf 'case,a,b\\nnominal,1,1\\nmin,0,0\\nmax,2,2\\n' "
                                           "| pcebench predict s.json - | wc -l");
    CHECK_CONTAINS(cases.out, "4");
    CHECK_EXIT(run_shell("printf 'a,b\\n1,1\\n#0,0\\n' | pcebench predict s.json -"), 0,
               "looks like data, on line 3");
}

static void two_files_are_joined_by_id(void) {
    static const char *const keys[][2] = {{"id", ""}, {"case", "r"}, {"label", "beam-"}};
    for (size_t k = 0; k < COUNT(keys); k++) {
        run_shell(
            "(echo %s,a,b; " ROWS(
                "{print \"%s\" NR \",\" $1 \",\" $2}") ") > x.csv;"
                                                       "(echo %s,y; " ROWS("{print \"%s\" NR \",\" "
                                                                           "$3}") " | LC_ALL=C "
                                                                                  "sort) > y.csv",
            keys[k][0], keys[k][1], keys[k][0], keys[k][1]);
        CHECK_CONTAINS(check_fit(run_shell("pcebench fit x.csv y.csv" INPUTS FIT), 1, 1),
                       "join on");
    }
    CHECK_EXIT(run_shell("grep -v m-7, y.csv | pcebench fit x.csv -" INPUTS), 2,
               "x.csv, line 8: the id 'beam-7' is missing");
    CHECK_EXIT(run_shell("grep -v m-7, x.csv | pcebench fit - y.csv" INPUTS), 2,
               "the id 'beam-7' is missing");
    CHECK_CONTAINS(
        check_fit(run_shell("grep -v m-7, y.csv | pcebench fit x.csv - --drop-failed" INPUTS FIT),
                  1, 1),
        "1 failed run, on line 8");
    run_shell("sed -i '1s/label/id/; s/beam-//' x.csv y.csv");
    check_fit(run_shell("tail -n 12 y.csv | tr , ' ' | pcebench fit x.csv -" INPUTS FIT), 1, 1);
    CHECK_EXIT(run_shell("sed s/^7,/8,/ y.csv | pcebench fit x.csv -" INPUTS), 2,
               "'8' is used twice");
}

static void two_files_without_ids_go_row_for_row(void) {
    run_shell("(echo a,b,row_weight; " ROWS("{print $1 \",\" $2 \",\" NR + 1}") ") > x.csv;" ROWS(
        "{print $3, -2 * $3}") " > y.txt");
    const char *report = check_fit(run_shell("pcebench fit x.csv - < y.txt" INPUTS FIT), 2, -2);
    CHECK_CONTAINS(report, "weights  column 'row_weight'");
    CHECK_CONTAINS(check_fit(run_shell("pcebench fit x.csv y.txt --outputs y2" INPUTS FIT), 1, -2),
                   "y2");
    CHECK_EXIT(run_shell("head -n 11 y.txt | pcebench fit x.csv -" INPUTS), 2, "after 11 rows");
    CHECK_EXIT(run_shell("(echo a,b,y; tail -n 12" CLEAN "| sort) | pcebench fit x.csv -" INPUTS),
               2, "in the same row of the points");
    run_shell("cut -d, -f1,2" CLEAN
              "| tr ,. ';,' > x.csv;" ROWS("{printf \"%%.6f\\n\", $3}") " | tr . , > y.txt");
    check_fit(run_shell("pcebench fit x.csv y.txt" INPUTS FIT), 1, 1);
    CHECK_EXIT(run_shell("cut -d, -f1,2" CLEAN "| pcebench fit - y.txt" INPUTS), 2,
               "--decimal comma");
}

static void a_failed_run_is_named_or_dropped(void) {
    static const char *const marks[] = {"nan", "NA", "", "inf", "#DIV/0!", "crashed"};
    for (size_t k = 0; k < COUNT(marks); k++) {
        g_autofree char *command = g_strdup_printf("sed '1a1,1,%s'" CLEAN, marks[k]);
        CHECK_CONTAINS(check_text(command, "--drop-failed"), "1 failed run, on line 2");
        CHECK_EXIT(run_shell("pcebench fit t.txt" INPUTS), 2, "t.txt, line 2");
    }
    /* A number that cannot be read is no failed run. */
    const program_result marred =
        run_shell("sed '4a1,1,\"1,234\"'" CLEAN "| pcebench fit - --drop-failed" INPUTS);
    CHECK_EXIT(marred, 2, "'1,234' in column 'y' is ambiguous");
    CHECK(!strstr(marred.err, "--drop-failed"));
}

static void numbers_are_read_as_spreadsheets_show_them(void) {
    static const char grouped[] = "sed -E 's/([0-9]+)([0-9]{3}\\.)/\\1,\\2/'";
    check_fit(run_shell("(echo a,b,y; " ROWS("{printf \"%%s,%%s,\\\"%%.2f\\\"\\n\", $1, $2, 1000 * "
                                             "$3}") " | %s) | pcebench fit -" INPUTS FIT,
                        grouped),
              1, 1000);
    check_fit(
        run_shell(ROWS("{printf \"%%s\\t%%s\\t%%.2f\\n\", $1, $2, 200 * $3}") " | %s | pcebench "
                                                                              "fit -" INPUTS FIT,
                  grouped),
        1, 200);
    CHECK_CONTAINS(check_text("echo a,b,y; " ROWS("{print $1 \",\" $2 \",\" 100 * $3 \"%\"}"), ""),
                   "1% as 0.01");
    CHECK_EXIT(run_shell("sed '2,$s/$/ kN/'" CLEAN "| pcebench fit -" INPUTS), 2,
               "'1.5797 kN' in column 'y'");
}

static void unnamed_inputs_take_the_columns_in_order(void) {
    static const char *const headers[] = {"x01,x02,y", "x0,x1,y",
                                          "Young's modulus,wall thickness,y"};
    for (size_t k = 0; k < COUNT(headers); k++) {
        const char *report = check_fit(run_shell("(echo \"%s\"; tail -n 12" CLEAN
                                                 ") | pcebench fit - --inputs 'uniform(0,2)*2'" FIT,
                                                 headers[k]),
                                       1, 1);
        g_autofree char *first = g_strndup(headers[k], strcspn(headers[k], ","));
        CHECK_CONTAINS(report, first);
    }
    check_fit(
        run_shell("(echo y,x02,x01; " ROWS(
            "{print $3 \",\" $2 \",\" $1}") ") | pcebench fit - --inputs 'uniform(0,2)*2'" FIT),
        1, 1);
    CHECK_EXIT(run_shell("printf 'y,u,v\\n1,1,1\\n' | pcebench fit - --inputs 'uniform(0,2)*2'"), 2,
               "may be an output");
    /* The surrogate keeps the names, so later columns may come in any order. */
    const program_result later =
        run_shell("pcebench fit" CLEAN "--inputs 'uniform(0,2)*2'" FIT
                  " >&2; printf 'b,a\\n0.5,1.5\\n' | pcebench predict s.json - | tail -n 1");
    CHECK_NEAR(strtod(later.out, NULL), 6.25, 1e-9);
}

static void points_must_be_ones_that_the_inputs_give(void) {
    CHECK_SUCCESS(run_shell("printf '3.142 1\\n0 0\\n-3.142 -1\\n' | pcebench fit - --inputs "
                            "'uniform(-pi,pi)' --degree 1"));
    CHECK_EXIT(
        run_shell("printf '3.143 1\\n0 0\\n-3 -1\\n' | pcebench fit - --inputs 'uniform(-pi,pi)'"),
        2, "line 1");
    CHECK_SUCCESS(run_shell("printf '2.8e7 1\\n2.9e7 2\\n3e7 3\\n' | pcebench fit - --inputs "
                            "'normal(2.9e7,1.45e6)' --degree 1 --force --out s.json"));
    CHECK_EXIT(run_shell("echo 2e11 | pcebench predict s.json -"), 2, "--extrapolate");
    CHECK_SUCCESS(run_shell("echo 2e11 | pcebench predict s.json - --extrapolate"));
    CHECK_EXIT(run_shell("echo 0,5 | pcebench predict s.json -"), 2, "--decimal");
}

static void an_index_is_no_input_of_the_model(void) {
    const program_result indexed =
        run_shell("printf 'index,x1,x2\\n0,0.5,1\\n1,1,0.5\\n' | pcebench model -");
    CHECK_EXIT(indexed, 0, "skipped the column 'index'");
    CHECK(g_str_equal(indexed.out, run_shell("printf '0.5 1\\n1 0.5\\n' | pcebench model -").out));
}

static void other_formats_say_what_to_save_as(void) {
    static const char *const cases[][2] = {
        {"iconv -t UTF-16" CLEAN, "UTF-16 text; save it as CSV UTF-8"},
        {"printf 'PK\\3\\4\\24\\0'", "save the sheet as CSV"},
        {"printf '\\223NUMPY\\1\\0'", "numpy.savetxt"},
        {"gzip <" CLEAN, "gunzip"}};
    for (size_t k = 0; k < COUNT(cases); k++) {
        CHECK_EXIT(run_shell("%s | pcebench fit -" INPUTS, cases[k][0]), 2, cases[k][1]);
    }
}

static void wrong_data_names_its_cause(void) {
    static const char *const cases[][2] = {
        {"a,b,y\n1,1,1\n1,2.5,1\n", "line 3: b = 2.5 is outside"},
        {"a,c,y\n1,1,1\n", "no column for the input 'b'"},
        {"a,b\n1,1\n", "0 columns of outputs"},
        {"a,b,row_weight,y\n1,1,-1,1\n", "negative"},
        {"a,1,2,0,1\nb,1,1,2,0\ny,5,6,7,8\n", "transposed"},
        {"name,r1,r2\na,1,2\nb,1,1\ny,5,6\n", "transposed"},
        {"1 2 0 1 1 2 0 1\n1 1 2 0 0 1 1 2\n1 1 2 2 3 3 4 4\n", "transposed"},
        {"1 2 0 1 1 2 0 1\n1 1 2 0 0 1 1 2\n5 6 7 8 5 6 7 8\n", "transposed"},
    };
    for (size_t k = 0; k < COUNT(cases); k++) {
        scratch_write("wrong.csv", cases[k][0]);
        CHECK_EXIT(run_shell("pcebench fit wrong.csv" INPUTS), 2, cases[k][1]);
    }
}

static void predict_needs_no_column_for_a_constant(void) {
    CHECK_SUCCESS(run_shell("(echo g,a,b,y;" ROWS(
        "{print 9.8 FS $0}") ") | pcebench fit - "
                             "--inputs 'g=constant(9.8) a=uniform(0,2) b=uniform(0,2)'" FIT));
    const program_result result =
        run_shell("printf 'b,a\\n0.5,1.5\\n' | pcebench predict s.json -");
    CHECK_SUCCESS(result);
    CHECK_NEAR(g_ascii_strtod(result.out + strlen("y\n"), NULL), 6.25, 1e-7);
    CHECK_EXIT(run_shell("printf 'b,a\\n0.5,2.5\\n' | pcebench predict s.json -"), 2, "a = 2.5");
    CHECK_EXIT(run_shell("printf 'g,a\\n9.8,1\\n' | pcebench predict s.json -"), 2, "input 'b'");
}

TEST_CASES(TEST(predict_needs_no_column_for_a_constant), TEST(every_tool_gives_the_same_fit),
           TEST(a_header_is_matched_or_refused), TEST(the_options_are_the_way_out),
           TEST(rows_that_are_no_runs_are_named), TEST(predictions_never_shift),
           TEST(two_files_are_joined_by_id), TEST(two_files_without_ids_go_row_for_row),
           TEST(a_failed_run_is_named_or_dropped), TEST(numbers_are_read_as_spreadsheets_show_them),
           TEST(unnamed_inputs_take_the_columns_in_order),
           TEST(points_must_be_ones_that_the_inputs_give), TEST(an_index_is_no_input_of_the_model),
           TEST(other_formats_say_what_to_save_as), TEST(wrong_data_names_its_cause));
