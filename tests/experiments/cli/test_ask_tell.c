#include "experiments/handles.h"
#include "tests/support/program.h"

#include <math.h>

#define INPUTS "--inputs 'a=uniform(0,2) b=uniform(0,2)' "
#define ASK "pcebench ask work " INPUTS
/* From the output of `ask` to a table of id and y = 1 + 2a + 3ab. */
#define ANSWER                                                                                     \
    "awk -F, -v OFS=, -v OFMT=%%.17g '{ print $1, (NR > 1 ? 1 + 2*$2 + 3*$2*$3 : \"y\") }' "
#define WRONG_RUNS "awk -F, 'NR > 1 && !(($3 - 1 - 2*$1 - 3*$1*$2)^2 < 1e-20)' work/runs.csv"

static long count(const char *pipeline) {
    return strtol(run_shell("%s | wc -l", pipeline).out, NULL, 10);
}

static long rows(const char *path) {
    return strtol(run_shell("tail -n +2 %s | wc -l", path).out, NULL, 10);
}

static pce_surrogate *load(const char *path) {
    pce_surrogate *surrogate = NULL;
    REQUIRE(pce_surrogate_load(path, &surrogate, NULL) == PCE_OK);
    return surrogate;
}

static double mean_in(const char *path) {
    g_autoptr(pce_surrogate) surrogate = load(path);
    pce_statistics statistics;
    REQUIRE(pce_surrogate_statistics(surrogate, 0, &statistics, NULL) == PCE_OK);
    return statistics.mean.value;
}

static void results_come_in_parts_late_twice_or_never(void) {
    scratch_reset();
    CHECK_SUCCESS(run_shell(ASK "--budget 20 --count 12 > first && " ANSWER "first > all && "
                                "sed -n '1p; 5,12p' all | pcebench tell work - && "
                                "pcebench ask work --count 99 > second"));
    CHECK(g_str_has_prefix(scratch_read("second"), "id,a,b\n13,") && rows("second") == 8);
    CHECK(rows("work/runs.csv") == 8 && rows("work/pending.csv") == 12);
    const program_result spent = run_shell(ASK "--budget 20");
    CHECK_EXIT(spent, 0, "12 points still out");
    CHECK(g_str_equal(spent.out, "id,a,b\n"));
    CHECK_SUCCESS(run_shell("printf 'Y,ID\\nnan,13\\n,14\\nnan,5\\n' | pcebench tell work -"));
    CHECK(rows("work/runs.csv") == 8 && rows("work/failures.csv") == 2);
    CHECK_SUCCESS(
        run_shell(ANSWER "second | sed '2d; $d' > late && pcebench tell work all late all"));
    CHECK(rows("work/runs.csv") == 18 && count(WRONG_RUNS) == 0 && rows("work/failures.csv") == 1);
    CHECK(g_str_has_prefix(scratch_read("work/pending.csv"), "id,a,b\n20,"));
    CHECK_NEAR(mean_in("work/surrogate.json"), 6, 1e-8);
    CHECK_EXIT(run_shell("sed -i 2d work/runs.csv; pcebench ask work"), 0, "2 points still out");
    CHECK(g_str_has_prefix(scratch_read("work/pending.csv"), "id,a,b\n1,"));
    CHECK_SUCCESS(run_shell("pcebench adapt --out work --command "
                            "\"awk -v OFMT=%%.17g '{ print 1 + 2*\\$1 + 3*\\$1*\\$2 }'\""));
    CHECK(rows("work/runs.csv") == 19 && count(WRONG_RUNS) == 0 &&
          !scratch_read("work/pending.csv"));
}

static void a_refusal_names_its_line_and_saves_nothing(void) {
    scratch_reset();
    CHECK_EXIT(run_shell("echo id,y | pcebench tell work -"), 2, "give --inputs");
    CHECK_EXIT(run_shell(ASK), 2, "give --budget");
    CHECK_SUCCESS(
        run_shell(ASK "--budget 20 > points && printf 'id,y\\n1,5\\n' | pcebench tell work -"));
    static const char *const cases[][2] = {
        {"id,y\n2,1\n99,1\n", "told, line 3: no point has the id 99"},
        {"id,y\n2,1\n0,1\n", "line 3: no point has the id '0'"},
        {"id,y\n2,1\n\n1,6\n", "line 4: id 1 has the value 5 already"},
        {"id,y\n2,1\n2,3\n", "line 3: id 2 has the value 1 already"},
        {"id,a,b,y\n2,1,1,6\n", "line 2: another point was handed out with the id 2"},
        {"id,z\n2,1\n", "no output 'z'"},
        {"id,y,y (m)\n2,1,2\n", "two outputs are named 'y'"},
        {"2,1,1\n", "needs a header"},
    };
    for (size_t k = 0; k < COUNT(cases); k++) {
        scratch_write("told", cases[k][0]);
        CHECK_EXIT(run_shell("pcebench tell work told"), 2, cases[k][1]);
        CHECK(rows("work/runs.csv") == 1);
    }
    CHECK_EXIT(run_shell("pcebench ask work --inputs 'normal*2'"), 2, "other --inputs");
    CHECK_EXIT(run_shell("pcebench ask unnamed --inputs uniform --budget 9 && "
                         "printf 'job,lift,drag\\n2,0.5,6\\n' | pcebench tell unnamed -"),
               2, "needs a column `id`");
}

static void bounds_are_checked_and_remembered(void) {
    scratch_reset();
    scratch_write("own", "a,b,yield,T (K)\n0,0,0.1,280\n0,1,0.3,290\n1,1,0.6,300\n");
    static const char *const cases[][2] = {
        {"yeild=0:1", "--bounds: unknown output 'yeild'; did you mean 'yield'?"},
        {"yield=1:1", "--bounds: yield: the low end, 1, must be under the high end, 1"},
        {"yield=0:l", "--bounds: yield: 'l' is not a number"},
        {"nan:", "--bounds: 'nan' is not a number"},
        {"yield=0", "--bounds: yield: '0' is not a range"},
    };
    for (size_t k = 0; k < COUNT(cases); k++) {
        CHECK_EXIT(run_shell("pcebench fit own " INPUTS "--bounds %s", cases[k][0]), 2,
                   cases[k][1]);
        CHECK_EXIT(run_shell("pcebench tell work own " INPUTS "--bounds %s", cases[k][0]), 2,
                   cases[k][1]);
    }
    CHECK_EXIT(run_shell("pcebench adapt --out other " INPUTS "--budget 9 --command false "
                         "--outputs yield --bounds yeild=0:"),
               2, cases[0][1]);
    CHECK(!strstr(scratch_read("work/adapt.ini"), "drop-outliers"));
    CHECK_SUCCESS(run_shell("pcebench tell work own --bounds ':1 T (K)=0:' --drop-outliers"));
    CHECK_EXIT(run_shell("pcebench ask work --budget 9 --bounds z=0:"), 2, "unknown output 'z'");
    CHECK_SUCCESS(run_shell("pcebench ask work --budget 9"));
    CHECK(strstr(scratch_read("work/adapt.ini"), "bounds = :1 T (K)=0:\ndrop-outliers = true\n"));
}

static void a_folder_remembers_its_aim_and_reports_it(void) {
    scratch_reset();
    scratch_write("model", "#!/usr/bin/awk -f\n{ printf \"%.17g %.17g\\n\", $2, $1 + $2 }\n");
    CHECK_EXIT(run_shell(ASK "--budget 24 --aim sum"), 2, "give a threshold");
    CHECK_EXIT(run_shell(ASK "--budget 24 --above 1 --below 1"), 2, "must differ");
    CHECK_SUCCESS(run_shell("chmod +x model && " ASK "--budget 24 --aim sum --above 3.8 && "
                            "pcebench ask work --count 0 --below 0.2"));
    CHECK(!strstr(scratch_read("work/adapt.ini"), "above"));
    const program_result result =
        run_shell("pcebench adapt --out work --command ./model --outputs first,sum");
    CHECK_EXIT(result, 0, "");
    const char *last = strstr(result.out, "Output sum");
    REQUIRE(last && strstr(result.out, "Output first"));
    CHECK(strstr(result.out, "below 0.2") > last);
    CHECK(count("awk -F, 'NR > 13 && ($4 - 0.2)^2 < 0.01' work/runs.csv") > 0);
    CHECK_EXIT(run_shell("pcebench ask work --aim sun"), 2,
               "--aim: unknown output 'sun'; did you mean 'sum'?");
}

static void own_runs_come_first_and_rounded_points_are_known(void) {
    scratch_reset();
    scratch_write("own", "id,b,a,y\n1,0,0,1\n2,0,1,3\n7,1,1,6\n");
    CHECK_SUCCESS(run_shell("pcebench tell work own " INPUTS "&& pcebench ask work --budget 9 "
                            "--count 20 > points && pcebench tell work own"));
    CHECK(rows("points") == 6 && rows("work/runs.csv") == 3);
    CHECK_SUCCESS(run_shell("awk -F, -v OFMT=%%.17g 'NR == 1 { print \"a b y\"; next } "
                            "{ a = sprintf(\"%%.6g\", $2); b = sprintf(\"%%.3f\", $3); "
                            "print a, b, 1 + 2*a + 3*a*b }' points > rounded && "
                            "pcebench tell work rounded && pcebench tell work rounded"));
    CHECK(rows("work/runs.csv") == 9 && count(WRONG_RUNS) == 0 &&
          !scratch_read("work/pending.csv"));
}

static void derivatives_are_kept_and_used(void) {
    scratch_reset();
    CHECK_SUCCESS(
        run_shell(ASK "--budget 5 --count 5 --out work/points.csv && "
                      "awk -F, -v OFS=, -v OFMT=%%.17g 'NR == 1 { print \"id,y,dy/db,dy/da\" } "
                      "NR > 1 { print $1, 1 + 2*$2 + 3*$2*$3, 3*$2, 2 + 3*$3 }' work/points.csv | "
                      "pcebench tell work - && echo id,y | pcebench tell work -"));
    CHECK(g_str_has_prefix(scratch_read("work/runs.csv"), "a,b,y,dy/da,dy/db\n"));
    CHECK_NEAR(mean_in("work/surrogate.json"), 6, 1e-6);
    CHECK_SUCCESS(run_shell("pcebench adapt --out work --budget 7 --command "
                            "\"awk -v OFMT=%%.17g '{ print 1 + 2*\\$1 + 3*\\$1*\\$2 }'\" && "
                            "pcebench ask work"));
    CHECK(count("grep nan,nan work/runs.csv") == 2 && count(WRONG_RUNS) == 0);
}

static void calls_at_the_same_time_lose_nothing(void) {
    scratch_reset();
    CHECK_SUCCESS(run_shell("for k in 1 2 3 4 5 6; do " ASK "--budget 18 --count 3 | " ANSWER
                            "| pcebench tell work - & done; wait"));
    CHECK(rows("work/runs.csv") == 18 && count(WRONG_RUNS) == 0);
    CHECK(count("cut -d, -f2 work/asked.csv | sort -u") == 19);
    CHECK_SUCCESS(run_shell("cp work/surrogate.json last && echo id,y | pcebench tell work - && "
                            "cmp last work/surrogate.json"));
}

/* Both ids of a point that was asked twice keep their own values. */
static void words_and_repeated_points_keep_their_ids(void) {
    scratch_reset();
    CHECK_SUCCESS(
        run_shell("pcebench ask work --inputs 'm=choice(steel,oak)' --budget 6 --count 6 "
                  "> points; for id in 6 2 5 1 6 3 4 2 5; do "
                  "printf 'id,y\\n%%s,%%s\\n' $id $id | pcebench tell work - || exit; done"));
    CHECK_SUCCESS(run_shell("awk -F, 'NR > 1 { print $2 \",\" $1 }' points > expected; "
                            "tail -n +2 work/runs.csv | cmp - expected"));
    CHECK_SUCCESS(run_shell(
        "pcebench adapt --inputs 'm=choice(steel,oak) a=normal b=normal' "
        "--correlation a,b=0.8 --budget 20 --out words --command "
        "\"awk -v OFMT=%%.17g '{ print (\\$1 == \\\"oak\\\" ? 2 : 0) + \\$2 * \\$3 }'\""));
    CHECK_CONTAINS(scratch_read("words/runs.csv"), "\noak,");
    CHECK_NEAR(mean_in("words/surrogate.json"), 1.8, 0.01);
    CHECK_EXIT(run_shell("pcebench ask words --inputs 'm=choice(steel,oak) a=normal b=normal'"), 2,
               "other --inputs");
}

/* The RMS error against exp(ab/2) sin(a + b) + 2 on a grid. */
static double error_of(const char *path) {
    enum { SIDE = 30 };
    g_autoptr(pce_surrogate) surrogate = load(path);
    double squares = 0;
    for (int i = 0; i < SIDE; i++) {
        for (int j = 0; j < SIDE; j++) {
            const double a = (2.0 * i + 1) / SIDE, b = (2.0 * j + 1) / SIDE;
            double value = NAN;
            pce_surrogate_evaluate(surrogate, 1, (const double[]){a, b}, &value, NULL);
            squares += pow(value - exp(a * b / 2) * sin(a + b) - 2, 2);
        }
    }
    return sqrt(squares) / SIDE;
}

/* Each round tells two thirds of what is out, shuffled, and first kills a call part of the way. */
static double error_over_adapts(int seed) {
    scratch_reset();
    scratch_write("model", "awk -v OFMT=%.17g '{ print exp($1 * $2 / 2) * sin($1 + $2) + 2 }'");
    scratch_write("round", "tail -n +2 work/pending.csv | shuf --random-source=work/asked.csv |\n"
                           "  awk -v keep=$1 'NR % 3 < keep' | tr , ' ' > chosen\n"
                           "cut -d' ' -f2- chosen | sh model > values\n"
                           "(echo id y; cut -d' ' -f1 chosen | paste -d' ' - values) > told\n"
                           "timeout -s KILL $2 pcebench tell work told\n"
                           "pcebench tell work told\n");
    for (int round = 1; round <= 4; round++) {
        CHECK_SUCCESS(
            run_shell(ASK "--budget 48 --count 12 --seed %d && sh round 2 0.0%d", seed, 2 * round));
    }
    CHECK_SUCCESS(run_shell("sh round 3 0.01 && pcebench adapt " INPUTS
                            "--budget 48 --command 'sh model' --seed %d --out whole",
                            seed));
    const double whole = error_of("whole/surrogate.json");
    CHECK(rows("work/runs.csv") == 48 && whole < 1e-3);
    return error_of("work/surrogate.json") / whole;
}

/* The two draw other points, so one seed's ratio scatters by a factor of 2 or more. */
static void four_rough_rounds_come_near_adapt(void) {
    enum { SEEDS = 4 };
    double ratio = 1;
    for (int seed = 1; seed <= SEEDS; seed++) {
        ratio *= pow(error_over_adapts(seed), 1.0 / SEEDS);
    }
    CHECK_THAT(ratio < 3, "the geometric mean of the ratios is %g", ratio);
}

static void the_slurm_example_of_the_manual_runs(void) {
    scratch_reset();
    scratch_write("beam", "#!/usr/bin/awk -f\n"
                          "{ printf \"%.17g %.17g\\n\", $1 * $2, $3; exit $2 > 3.9 }\n");
    /* It refuses the second round once, and then kills the loop once. */
    scratch_write("sbatch",
                  "#!/bin/sh\necho >> calls\n"
                  "case $(wc -l < calls) in 2) exit 1;; 3) kill -s KILL $PPID; exit;; esac\n"
                  "for task in $(seq $(echo ${2#--array=} | tr - ' ')); do\n"
                  "  SLURM_ARRAY_TASK_ID=$task sh $3 > slurm-$task.out &\n"
                  "done\nwait\n");
    CHECK_SUCCESS(run_shell("chmod +x beam sbatch; "
                            "sed -n '/^cat > job.sh/,/^done/p' \"$DATA/../../docs/simulators.md\" "
                            "> example"));
    for (int call = 0; call < 3; call++) {
        run_shell("PATH=$PWD:$PATH inputs='E=normal(3,0.1) t=uniform(2,4) P=uniform' sh example");
        CHECK(call == 2 || (rows("cluster/asked.csv") == 20 && rows("cluster/pending.csv") == 10));
    }
    CHECK(count("grep -hv ^E cluster/runs.csv cluster/failures.csv") == 40);
    CHECK(!scratch_read("cluster/pending.csv"));
    CHECK_NEAR(mean_in("cluster/surrogate.json"), 9, 1e-6);
}

TEST_CASES(TEST(results_come_in_parts_late_twice_or_never),
           TEST(a_refusal_names_its_line_and_saves_nothing),
           TEST(bounds_are_checked_and_remembered), TEST(a_folder_remembers_its_aim_and_reports_it),
           TEST(own_runs_come_first_and_rounded_points_are_known),
           TEST(derivatives_are_kept_and_used), TEST(calls_at_the_same_time_lose_nothing),
           TEST(words_and_repeated_points_keep_their_ids), TEST(four_rough_rounds_come_near_adapt),
           TEST(the_slurm_example_of_the_manual_runs));
