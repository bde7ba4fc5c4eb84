#include "experiments/handles.h"
#include "tests/support/program.h"

#include <math.h>

#define ADAPT                                                                                      \
    "pcebench adapt --inputs 'a=uniform(0,2) b=uniform(0,2)' --out work --command 'sh model' "
#define WRONG_RUNS "awk -F, 'NR > 1 && !(($3 - 1 - 2*$1 - 3*$1*$2)^2 < 1e-20)' work/runs.csv"
/* Starts the line that follows so that the simulator can kill it: kill -s KILL $(cat pid). */
#define KILLABLE "sh -c 'echo $$ > pid; exec \"$@\"' sh "

/* The simulator prints y = 1 + 2a + 3ab and then `more`, and adds each finished point to `paid`.
 * The file `fault` is shell code that runs before each point, with $n points paid for. */
static void write_model(const char *fault, const char *more) {
    g_autofree char *script = g_strdup_printf(
        "touch paid\nwhile read a b; do\n n=$(wc -l < paid)\n . ./fault\n echo $a $b >> paid\n"
        " awk \"BEGIN {a = $a; b = $b; OFMT = \\\"%%.17g\\\"; print 1 + 2*a + 3*a*b %s}\"\ndone\n",
        more);
    scratch_reset();
    scratch_write("model", script);
    scratch_write("fault", fault);
}

static long count(const char *pipeline) {
    return strtol(run_shell("%s | wc -l", pipeline).out, NULL, 10);
}

static pce_surrogate *load_result(void) {
    pce_surrogate *surrogate = NULL;
    REQUIRE(pce_surrogate_load("work/surrogate.json", &surrogate, NULL) == PCE_OK);
    return surrogate;
}

static pce_statistics statistics_of_result(void) {
    g_autoptr(pce_surrogate) surrogate = load_result();
    pce_statistics statistics;
    REQUIRE(pce_surrogate_statistics(surrogate, 0, &statistics, NULL) == PCE_OK);
    return (pce_statistics){.mean = statistics.mean, .sd = statistics.sd};
}

static void check_finished(long runs, long paid) {
    CHECK(count("tail -n +2 work/runs.csv") == runs && count(WRONG_RUNS) == 0);
    CHECK(count("cat paid") == paid && count("sort -u paid") == paid);
    CHECK(!scratch_read("work/pending.csv"));
    CHECK_NEAR(statistics_of_result().sd.value, sqrt(37.0 / 3), 1e-6);
}

static void a_larger_budget_continues(void) {
    write_model("", ", a * b");
    CHECK_CONTAINS(run_shell(ADAPT "--budget 16 --jobs 3 --outputs load,=area").out,
                   "Output =area");
    check_finished(16, 16);
    CHECK_SUCCESS(run_shell(ADAPT "--budget 10"));
    check_finished(16, 16);
    CHECK_CONTAINS(run_shell(ADAPT "--budget 24").out, "Output =area");
    check_finished(24, 24);
    CHECK_CONTAINS(scratch_read("work/runs.csv"), "a,b,load,'=area\n");
    CHECK(!scratch_read("work/surrogate.json.orig"));
}

static void jobs_and_batches_do_not_change_the_runs(void) {
    write_model("", "");
    CHECK_SUCCESS(run_shell(ADAPT "--budget 20 && mv work first && " ADAPT
                                  "--budget 20 --jobs 4 && cmp first/runs.csv work/runs.csv && "
                                  "rm -r work && " ADAPT
                                  "--budget 20 --batch 0 && cmp first/runs.csv work/runs.csv"));
}

static void a_killed_call_loses_nothing_and_leaves_nothing_running(void) {
    write_model("if [ $n = 2 ]; then exec 9> held; flock 9; setsid sleep 99 & touch hung;"
                "timeout 99 sleep 99; fi",
                "");
    const program_result second =
        run_shell(ADAPT "--budget 16 & until [ -e hung ]; do kill -0 $! || exit; sleep 0.01; done;"
                        "grep -l 'sh mode[l]' /proc/[0-9]*/cmdline | cut -d/ -f3 | while read id; "
                        "do grep -qx guard /proc/$id/comm && touch namesake; done;" ADAPT
                        "--budget 16; status=$?; kill -s KILL $!; wait; exit $status");
    CHECK_EXIT(second, 2, "in use by another process");
    CHECK_SUCCESS(run_shell("flock -w 20 held true && test ! -e namesake"));
    scratch_write("fault", "");
    CHECK_EXIT(run_shell("truncate -s -1 work/runs.csv;" ADAPT "--budget 16"), 0, "resuming");
    check_finished(16, 16);
}

static void failures_are_reported_and_only_unfinished_ones_retried(void) {
    write_model("if [ $n = 1 ]; then echo $a $b >> paid; echo NaN; continue; fi;"
                "[ $n = 3 ] && [ ! -e bad ] && echo $a > bad && echo 0 && exit 9",
                "");
    const program_result result = run_shell(ADAPT "--budget 20");
    CHECK_EXIT(result, 0, "exited with status 9");
    g_autofree char *bad = g_strchomp(g_strdup(scratch_read("bad")));
    CHECK_CONTAINS(result.err, bad);
    CHECK_CONTAINS(scratch_read("work/failures.csv"), bad);
    CHECK_CONTAINS(result.out, "2 failed");
    check_finished(18, 19);
    CHECK_CONTAINS(run_shell(ADAPT "--budget 20").out, "1 failed");
    check_finished(19, 20);
}

static void a_banner_is_no_result_even_after_a_kill(void) {
    for (int batch = 0; batch < 2; batch++) {
        write_model("[ -e resumed ] || { echo 2024; sleep 0.1; kill -s KILL $(cat pid); sleep 9; }",
                    "");
        CHECK(run_shell(KILLABLE ADAPT "--budget 20 --batch %d", batch).status == 128 + 9);
        CHECK_SUCCESS(run_shell("touch resumed;" ADAPT "--budget 20"));
        check_finished(20, 20);
    }
}

static void a_wrong_count_stops_at_the_first_run(void) {
    static const char *const replies[] = {"3,81", "[1] 4.73"};
    for (size_t k = 0; k < COUNT(replies); k++) {
        scratch_reset();
        CHECK_EXIT(run_shell(ADAPT "--budget 20 --outputs y --command \"echo >> paid; echo '%s'\"",
                             replies[k]),
                   2, replies[k]);
        CHECK(count("cat paid") == 1 && !scratch_read("work/runs.csv"));
    }
}

static void other_work_is_refused(void) {
    write_model("", "");
    CHECK_EXIT(run_shell(ADAPT "--budget 16 --inputs normal --command ./mistyped"), 1,
               "status 127");
    CHECK_EXIT(run_shell(ADAPT "--budget 99 --command 'echo nan' --out vain"), 1, "first 20 runs");
    CHECK_EXIT(run_shell(ADAPT "--budget 6 --command 'echo nan'"), 1, "every run failed");
    CHECK_SUCCESS(run_shell(ADAPT "--budget 20"));
    CHECK_EXIT(run_shell(ADAPT "--budget 22 --inputs 'normal*2'"), 2, "other --inputs");
    CHECK_EXIT(run_shell(ADAPT "--budget 22 --command '. ./model'"), 2, "another --command");
    CHECK_EXIT(run_shell("echo >> model;" ADAPT "--budget 22"), 2, "model has changed");
    CHECK_SUCCESS(run_shell(ADAPT "--budget 22 --same-model && " ADAPT "--budget 23"));
    /* A file that the command writes is no part of the model. */
    CHECK_SUCCESS(run_shell(ADAPT "--budget 24 --command 'sh model paid' --same-model && " ADAPT
                                  "--budget 25 --command 'sh model paid'"));
    CHECK_EXIT(run_shell("rm work/adapt.ini;" ADAPT "--budget 30"), 2, "not from adapt");
    check_finished(25, 25);
}

static void a_refitted_surrogate_is_not_lost(void) {
    write_model("", "");
    CHECK_EXIT(run_shell(ADAPT "--budget 12 && pcebench fit work/runs.csv --solver ls --degree 1 "
                               "--inputs 'a=uniform(0,2) b=uniform(0,2)' --out mine.json && "
                               "cp mine.json work/surrogate.json && " ADAPT
                               "--budget 12 && cmp mine.json work/surrogate.json.orig"),
               0, "may be your own work");
}

static void released_folders_open_whole(void) {
    write_model("", ", a * b");
    CHECK_CONTAINS(run_shell("cp -r \"$DATA/campaigns/version1\" work;" ADAPT "--budget 20").out,
                   "3 failed");
    check_finished(17, 4);
    CHECK(count("grep -xFf \"$DATA/campaigns/version1/runs.csv\" work/runs.csv") == 14);
    CHECK_SUCCESS(run_shell("cmp \"$DATA/campaigns/version1/surrogate.json\" work/*.orig"));

    /* Its simulator printed a banner, which put the three rows of the last batch out of step. */
    write_model("", ", a * b");
    CHECK_EXIT(run_shell("cp -r \"$DATA/campaigns/version1-interrupted\" old; cp -r old work;" ADAPT
                         "--budget 26"),
               0, "the 3 runs of an interrupted batch");
    check_finished(23, 8);
    CHECK(count("grep -xFf old/runs.csv work/runs.csv") == 16);
    CHECK(count("grep -Ff old/pending.csv work/runs.csv") == count("cat old/pending.csv"));
    CHECK_SUCCESS(run_shell("cmp old/runs.csv work/runs-unchecked.csv"));
}

/* Each start draws its mischief from its number. It never both skips and adds a row for one point,
 * which no protocol could tell from an answer. */
static const char MISCHIEF[] =
    "echo >> starts\n"
    "awk -v OFMT=%.17g -v start=$(wc -l < starts) -v seed=$(cat seed) '\n"
    "BEGIN { srand(1000 * seed + start); for (k = 0; k < 9; k++) rand() }\n"
    "{ y[NR] = 1 + 2*$1 + 3*$1*$2 }\n"
    "function swap(i, j, t) { t = y[i]; y[i] = y[j]; y[j] = t }\n"
    "END {\n"
    "  r = rand(); odds = NR > 1 ? 0.06 : 0.03; at = 1 + int(rand() * NR)\n"
    "  if (r < 0.2) for (k = NR; k > 1; k--) swap(k, 1 + int(rand() * k))\n"
    "  else if (r < 0.4 && at > 1) swap(at, at - 1)\n"
    "  fault = int(rand() / odds)\n"
    "  if (fault == 0 || (fault == 1 && NR > 1 && rand() < 0.5)) print 2024\n"
    "  for (k = 1; k <= NR; k++) {\n"
    "    if (rand() < 0.2) print \"step\", k\n"
    "    if (k == at && fault == 1) continue\n"
    "    print (k == at && fault >= 2 && fault <= 4 ? 0 : y[k]); fflush()\n"
    "    if (k == at && fault == 3 && rand() < 0.5) system(\"sleep 9\")\n"
    "    if (k == at && fault == 4) system(\"kill -s KILL $(cat pid); sleep 9\")\n"
    "  }\n"
    "  exit fault >= 2 && fault <= 4\n"
    "}'\n";

static void no_mischief_puts_a_wrong_pair_in_the_runs(void) {
    enum { BUDGET = 60, MOST_CALLS = 40 };
    size_t kills = 0;
    for (size_t seed = 0; seed < test_rounds(6); seed++) {
        scratch_reset();
        scratch_write("model", MISCHIEF);
        int status = run_shell("echo %zu > seed", seed).status + 128 + 9;
        for (int call = 0; status == 128 + 9 && call < MOST_CALLS; call++) {
            status = run_shell(KILLABLE ADAPT "--budget %d --timeout 0.3 --batch %d --jobs %d",
                               BUDGET, (int[]){0, 1, 8}[seed % 3], seed % 4 == 1 ? 2 : 1)
                         .status;
            kills += status == 128 + 9;
            CHECK_THAT(count(WRONG_RUNS) == 0, "seed %zu has a wrong pair", seed);
        }
        CHECK_THAT(status == 0 && count("grep -hv ^a work/runs.csv work/failures.csv") == BUDGET,
                   "seed %zu ended with status %d", seed, status);
    }
    CHECK(kills > 0);
}

static void derivatives_make_fewer_runs_do(void) {
    write_model("", ", 3*a, 2 + 3*b");
    CHECK_SUCCESS(run_shell(ADAPT "--budget 3 --outputs y,dy/db,dy/da && " ADAPT
                                  "--budget 6 --outputs y,dy/db,dy/da"));
    CHECK(g_str_has_prefix(scratch_read("work/runs.csv"), "a,b,y,dy/da,dy/db\n"));
    CHECK(count("awk -F, '($5 - 3*$1)^2 < 1e-20 && NR > 1' work/runs.csv") == 6);
    check_finished(6, 6);
}

static void a_tolerance_saves_runs(void) {
    scratch_reset();
    scratch_write("model", "awk -v OFMT=%.17g '{ print exp($1) * sin($2) }'");
    CHECK_EXIT(run_shell(ADAPT "--budget 12 --tolerance 1e-9"), 0, "budget ended before");
    CHECK_EXIT(run_shell(ADAPT "--budget 500 --tolerance 1e-3"), 0, "tolerance is met");
    const long runs = count("cat work/runs.csv");
    CHECK(runs > 13 && runs < 50);
    CHECK_NEAR(statistics_of_result().mean.value, (exp(2) - 1) * (1 - cos(2)) / 4, 3e-3);
    CHECK_SUCCESS(run_shell(ADAPT "--budget 500 --tolerance 1e-3"));
    CHECK(count("cat work/runs.csv") == runs);
}

static void a_template_gives_each_run_its_own_folder(void) {
    scratch_reset();
    scratch_write("deck.in", "{a} {b} {other} $(touch ran)\n");
    scratch_write("result", "stale");
    scratch_write("solver",
                  "#!/bin/sh\ntest ! -e result && grep -q '{other} $(touch' $1 &&\n"
                  "awk -v OFMT=%.17g '{ print 1 + 2*$1 + 3*$1*$2; exit $1 > 1.7 }' $1 > result\n");
#define DECK_RUN ADAPT "--command './solver deck.in && cat result' --template deck.in --jobs 3 "
    CHECK_EXIT(run_shell("chmod +x solver;" DECK_RUN "--budget 20"), 0, "failed in work/failed/");
    const long failed = count("tail -n +2 work/failures.csv");
    CHECK(count(WRONG_RUNS) == 0 && count("tail -n +2 work/runs.csv") == 20 - failed);
    CHECK(failed > 0 && count("find work -name deck.in") == failed);
    CHECK(count("awk '$1 > 1.7' work/failed/*/deck.in") == failed);
    CHECK(count("find . -name ran") == 0 && g_str_equal(scratch_read("result"), "stale"));
    CHECK_SUCCESS(run_shell(DECK_RUN "--budget 26 --keep-folders && ls work/finished/*/result"));
    CHECK_EXIT(run_shell("echo >> deck.in;" DECK_RUN "--budget 30"), 2, "deck.in has changed");
    CHECK_EXIT(run_shell("rm -r work; echo '{a} { B }' > deck.in;" DECK_RUN "--budget 9"), 2,
               "exactly as {b}");
}

TEST_CASES(TEST(a_larger_budget_continues), TEST(jobs_and_batches_do_not_change_the_runs),
           TEST(a_killed_call_loses_nothing_and_leaves_nothing_running),
           TEST(failures_are_reported_and_only_unfinished_ones_retried),
           TEST(a_banner_is_no_result_even_after_a_kill),
           TEST(a_wrong_count_stops_at_the_first_run), TEST(other_work_is_refused),
           TEST(a_refitted_surrogate_is_not_lost), TEST(released_folders_open_whole),
           TEST(no_mischief_puts_a_wrong_pair_in_the_runs), TEST(derivatives_make_fewer_runs_do),
           TEST(a_tolerance_saves_runs), TEST(a_template_gives_each_run_its_own_folder));
