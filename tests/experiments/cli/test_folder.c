/* The folder of runs under races, kills and edits. */
#include "tests/support/program.h"

#include <glib.h>

#define ASK "pcebench ask work --inputs 'a=uniform(0,2) b=uniform(0,2)' "
#define WRONG_RUNS                                                                                 \
    "awk -F, 'NR > 1 && !/^#/ && !(($3 - 1 - 2*$1 - 3*$1*$2)^2 < 1e-20)' work/runs.csv"
/* What follows it runs with an flock that does nothing, as between the nodes of many clusters. */
#define NO_LOCKS                                                                                   \
    "export LD_PRELOAD='" TEST_NO_LOCKS "' ASAN_OPTIONS=$ASAN_OPTIONS:verify_asan_link_order=0; "

static long count(const char *pipeline) {
    return strtol(run_shell("%s | wc -l", pipeline).out, NULL, 10);
}

static long runs(void) {
    return count("tail -n +2 work/runs.csv | grep -v '^#'");
}

static long pending(void) {
    return count("pcebench ask work --pending | tail -n +2");
}

/* `sh answer` turns points into a file told.ID for each, with y = 1 + 2a + 3ab. */
static void start(int points) {
    scratch_reset();
    scratch_write("answer", "awk -F, -v OFMT=%.17g '$1 != \"id\" { file = \"told.\" $1\n"
                            "  print \"id y\\n\" $1, 1 + 2*$2 + 3*$2*$3 > file; close(file) }'\n");
    CHECK_SUCCESS(run_shell(ASK "--budget 60 --count %d | sh answer", points));
}

static void calls_at_once_need_no_lock(void) {
    start(20);
    CHECK_SUCCESS(run_shell(NO_LOCKS "flock held flock -n held true"));
    CHECK_SUCCESS(run_shell(NO_LOCKS
                            "for file in told.*; do "
                            "{ pcebench tell work $file || touch refused; } & done; wait"));
    CHECK(runs() == 20 && count(WRONG_RUNS) == 0 && !scratch_read("refused"));
    CHECK(!scratch_read("work/pending.csv") && scratch_read("work/surrogate.json"));
    CHECK_SUCCESS(run_shell(NO_LOCKS "for k in 1 2 3 4 5; do "
                                     "pcebench ask work --count 2 > asked.$k & done; wait"));
    CHECK(count("cut -d, -f1 asked.* | sort -u") == 11 && count("cat work/pending.csv") == 11);
    CHECK_SUCCESS(run_shell(NO_LOCKS
                            "for y in 1 2 3 4 5 6; do { printf 'id,y\\n21,%%s\\n' $y | "
                            "pcebench tell work - --no-fit && echo $y >> won; } & "
                            "done; wait; tail -n 1 work/runs.csv | cut -d, -f3 | cmp - won"));
}

static void the_users_text_is_kept(void) {
    start(9);
    CHECK_SUCCESS(run_shell("pcebench tell work told.[1-4] && truncate -s -1 work/runs.csv && "
                            "pcebench tell work told.5"));
    CHECK(runs() == 5 && count(WRONG_RUNS) == 0);
    CHECK_EXIT(run_shell("sed -i '1s/$/,notes,hours/; 2,$s/$/,,3/; 2s/,,/,coarse mesh,/; 6s/^/# /' "
                         "work/runs.csv; cp work/runs.csv edited; pcebench tell work told.6"),
               0, "its point is out again; work/store/");
    CHECK(g_str_has_prefix(scratch_read("work/runs.csv"), scratch_read("edited")));
    CHECK(runs() == 5 && count(WRONG_RUNS) == 0 && pending() == 4);
    CHECK_SUCCESS(run_shell("pcebench tell work told.*"));
    CHECK(g_str_has_prefix(scratch_read("work/runs.csv"), scratch_read("edited")));
    CHECK(runs() == 9 && count(WRONG_RUNS) == 0 && pending() == 0);
}

static void a_completed_run_keeps_its_note(void) {
    start(3);
    CHECK_EXIT(
        run_shell("printf 'id,y,z\\n1,1,2\\n2,3,nan\\n3,4,5\\n' | pcebench tell work - --no-fit"),
        0, "line 3: some outputs are not numbers");
    CHECK_SUCCESS(run_shell("sed -i '1s/$/,note/; 3s/$/,rerun/' work/runs.csv; printf "
                            "'id,z\\n2,9\\n' | pcebench tell work - --no-fit"));
    CHECK(runs() == 3 && count("grep '^# .*,3,nan,rerun$' work/runs.csv") == 1);
    CHECK(g_str_has_suffix(scratch_read("work/runs.csv"), ",3,9,\n") && pending() == 0);
}

static void a_mistake_in_the_table_turns_no_result_away(void) {
    start(4);
    CHECK_EXIT(run_shell("pcebench tell work told.[1-3] && sed -i '3s/$/.5.x/' work/runs.csv && "
                         "pcebench tell work told.4"),
               0, "is mended: work/runs.csv, line 3");
    CHECK_EXIT(run_shell("pcebench ask work"), 2, "work/runs.csv, line 3");
    CHECK_SUCCESS(run_shell("sed -i 's/.5.x$//' work/runs.csv"));
    CHECK(pending() == 0 && runs() == 4 && count(WRONG_RUNS) == 0);
}

static void a_layout_that_cannot_take_rows_is_kept_aside(void) {
    start(4);
    CHECK_EXIT(run_shell("pcebench tell work told.[1-3] && sed -i 'y/,./;,/' work/runs.csv && "
                         "cp work/runs.csv edited && pcebench tell work told.4 && "
                         "cmp edited work/runs.csv.edited*"),
               0, "do not fit your layout");
    CHECK(runs() == 4 && count(WRONG_RUNS) == 0);
}

static void changed_added_and_deleted_rows_are_honoured(void) {
    start(6);
    CHECK_SUCCESS(run_shell("pcebench tell work told.[1-3] && pcebench tell work told.4"));
    CHECK_EXIT(run_shell("sed -i '$d' work/runs.csv; pcebench ask work --pending"), 0, "out again");
    CHECK(runs() == 3 && pending() == 3);
    CHECK_EXIT(run_shell("sed -i '2s/[^,]*$/77/' work/runs.csv; echo 1,1,6 >> work/runs.csv;"
                         "pcebench tell work told.1"),
               2, "id 1 has the value 77 already");
    const program_result told = run_shell("pcebench tell work told.4");
    CHECK_EXIT(told, 0, "changed values on line 2 of runs.csv");
    CHECK_CONTAINS(told.out, "5 done, 0 failed and 2 still out");
    CHECK_SUCCESS(run_shell("rm work/runs.csv; pcebench ask work --count 0"));
    CHECK(runs() == 5 && count(WRONG_RUNS) == 1);
}

static void an_editor_that_was_left_open_deletes_nothing(void) {
    start(6);
    CHECK_EXIT(
        run_shell("pcebench tell work told.[1-3] && sed '1a# checked' work/runs.csv > open &&"
                  "pcebench tell work told.4 && pcebench tell work told.5 && "
                  "cp open work/runs.csv && pcebench tell work told.6"),
        0, "without its 2 newest rows");
    CHECK(runs() == 6 && count(WRONG_RUNS) == 0 && count("grep checked work/runs.csv") == 1);
}

/* A kill between a record and its runs.csv leaves the draft that the record names. */
static void a_table_that_lags_is_no_deletion(void) {
    for (int edited = 0; edited < 2; edited++) {
        start(4);
        CHECK_SUCCESS(run_shell("pcebench tell work told.[12] && cp work/runs.csv old && "
                                "pcebench tell work told.3 --no-fit && mv work/runs.csv "
                                "work/store/$(sed -n 's/^draft=//p' work/store/3) && "
                                "sed '%s' old > work/runs.csv",
                                edited ? "2d" : ""));
        CHECK(pending() == 1 + edited && runs() == 3 - edited && count(WRONG_RUNS) == 0);
    }
}

static void a_stale_surrogate_never_passes_as_current(void) {
    start(12);
    const program_result told = run_shell("pcebench tell work told.?");
    CHECK(g_str_equal(told.out, "Read 9 runs; work has 9 done, 0 failed and 3 still out\n"));
    CHECK_SUCCESS(run_shell("cp work/.pcebench-written fits && pcebench tell work told.1 && "
                            "pcebench ask work --pending && cmp fits work/.pcebench-written"));
    /* This is also what a kill during the fit leaves. */
    CHECK_SUCCESS(run_shell("pcebench tell work told.10 --no-fit"));
    CHECK(!scratch_read("work/surrogate.json") && scratch_read("work/surrogate.stale.json"));
    CHECK_SUCCESS(
        run_shell("cp work/surrogate.stale.json old; pcebench tell work told.10 && "
                  "cp work/surrogate.json new && ! cmp old new && "
                  "cp old work/surrogate.json && pcebench ask work --count 0 && "
                  "cmp new work/surrogate.json && pcebench tell work told.1 --degree 1 && "
                  "! cmp new work/surrogate.json"));
    CHECK(!scratch_read("work/surrogate.stale.json"));
}

/* Each fit adds two lines to the ledger. The calls queue behind a fit's lock that the test holds.
 */
static void calls_at_once_share_one_fit(void) {
    start(8);
    CHECK_SUCCESS(run_shell("exec 9> work/store/.pcebench-lock; flock 9; for file in told.*; do "
                            "pcebench tell work $file 9>&- & done; for k in $(seq 3000); do "
                            "[ -e work/pending.csv ] && sleep 0.01; done; flock -u 9; wait"));
    CHECK(runs() == 8 && count("grep . work/.pcebench-written") == 2);
}

static void weights_and_an_input_named_id_are_refused(void) {
    start(2);
    CHECK_EXIT(run_shell("printf 'id,y,row_weight\\n1,2,3\\n' | pcebench tell work -"), 2,
               "keeps no row_weight");
    CHECK(pending() == 2);
    CHECK_EXIT(run_shell("pcebench ask other --inputs 'ID=normal' --budget 5"), 2, "named 'ID'");
    CHECK_EXIT(run_shell("pcebench ask work --pending --count 1"), 2, "takes no --count");
    CHECK_EXIT(run_shell("sed -i s/0,2/0,3/ work/adapt.ini; pcebench ask work"), 2,
               "other --inputs");
}

static void ids_outlive_the_tables(void) {
    start(3);
    CHECK(g_str_has_prefix(run_shell("rm work/*.csv; pcebench ask work --count 1").out,
                           "id,a,b\n4,"));
    CHECK(count("cat work/asked.csv") == 5 && pending() == 4);
    CHECK_EXIT(run_shell("truncate -s -9 work/store/2; pcebench ask work"), 1, "2 is damaged");
}

static void a_folder_of_format_2_opens_whole(void) {
    start(0);
    CHECK_SUCCESS(run_shell("rm -r work; cp -r \"$DATA/campaigns/version2\" old; cp -r old work; "
                            "pcebench ask work --pending > out && cmp out old/pending.csv && "
                            "for name in old/*.csv; do cmp $name work/${name#old/} || exit; done"));
    CHECK_CONTAINS(scratch_read("work/adapt.ini"), "format-version = 3");
    CHECK_CONTAINS(run_shell("sh answer < out; pcebench tell work told.*").out,
                   "11 done, 2 failed and 0 still out");
    CHECK(count(WRONG_RUNS) == 0 && !scratch_read("work/surrogate.json.orig"));
    /* A kill of that release could leave half a row. */
    CHECK_EXIT(run_shell("rm -r work; cp -r old work; sed -n '2s/^[0-9]*,\\(.*\\)/\\1,4/p' out | "
                         "tr -d '\\n' >> work/runs.csv; pcebench ask work --count 0"),
               0, "never checked");
    CHECK(runs() == 8 && pending() == 3);
}

/* Workers ask, tell and adapt with kills at seeded times, while runs.csv is saved again and again
 * with one more comment. `accepted` gets the point of each result that a call has confirmed. */
static const char TURMOIL[] =
    "delays() { awk -v seed=$1 'BEGIN { srand(seed); for (k = 0; k < 6; k++) "
    "printf \"%.3f\\n\", rand() < 0.5 ? 60 : 0.003 + 0.06 * rand() }'; }\n"
    "call() { timeout -s KILL \"$@\" 2>> errors; s=$?; [ $s = 0 ] || [ $s = 137 ] || "
    "touch refused; return $s; }\n"
    "for worker in 1 2 3; do\n"
    "  for delay in $(delays $1$worker); do\n"
    "    call $delay pcebench ask work --count 2 > asked.$worker || continue\n"
    "    tail -n +2 asked.$worker | tee -a handed | while IFS=, read id a b; do\n"
    "      printf 'id y\\n%s %s\\n' $id $(echo $a $b | sh model) > result.$worker\n"
    "      call $(delays $1$id | head -n 1) pcebench tell work result.$worker "
    "$([ $worker = 1 ] || echo --no-fit) && echo $a,$b, >> accepted\n"
    "    done\n"
    "  done & workers=\"$workers $!\"\n"
    "done\n"
    "for delay in $(delays ${1}4 | sed s/^60.*/0.2/); do\n"
    "  call $delay pcebench adapt --out work --command 'sh model'\n"
    "done & workers=\"$workers $!\"\n"
    "until [ -e over ]; do\n"
    "  n=$((n + 1)); sed \"1a# note $n\" work/runs.csv > open; sleep 0.02; mv open work/runs.csv\n"
    "  sleep 0.02\n"
    "done &\n"
    "wait $workers; touch over; wait\n";

static void no_accepted_result_is_lost_or_mispaired(void) {
    for (size_t seed = 1; seed <= test_rounds(4); seed++) {
        start(2);
        scratch_write("model", "awk -v OFMT=%.17g '{ print 1 + 2*$1 + 3*$1*$2 }'\n");
        scratch_write("turmoil", TURMOIL);
        CHECK_SUCCESS(run_shell("pcebench tell work told.* && pcebench ask work --count 0 "
                                "--budget 200 --degree 2 --seed %zu; " NO_LOCKS "sh turmoil %zu",
                                seed, seed));
        const long out = pending(), accepted = count("cat accepted");
        CHECK_THAT(!scratch_read("refused"), "seed %zu: %s", seed, scratch_read("errors"));
        CHECK_THAT(accepted > 0 && count("grep -Ff accepted work/runs.csv") == accepted &&
                       count("grep 'has left runs.csv' errors") == 0,
                   "seed %zu lost a result: %s", seed, scratch_read("errors"));
        CHECK_THAT(count(WRONG_RUNS) == 0, "seed %zu has a wrong pair", seed);
        CHECK(count("cut -d, -f1 handed | sort | uniq -d") == 0);
        CHECK(count("grep -vxFf work/asked.csv handed") == 0);
        CHECK(runs() + out == count("tail -n +2 work/asked.csv"));
    }
}

TEST_CASES(TEST(calls_at_once_need_no_lock), TEST(the_users_text_is_kept),
           TEST(a_mistake_in_the_table_turns_no_result_away), TEST(a_completed_run_keeps_its_note),
           TEST(a_layout_that_cannot_take_rows_is_kept_aside),
           TEST(changed_added_and_deleted_rows_are_honoured),
           TEST(an_editor_that_was_left_open_deletes_nothing),
           TEST(a_table_that_lags_is_no_deletion), TEST(a_stale_surrogate_never_passes_as_current),
           TEST(calls_at_once_share_one_fit), TEST(weights_and_an_input_named_id_are_refused),
           TEST(ids_outlive_the_tables), TEST(a_folder_of_format_2_opens_whole),
           TEST(no_accepted_result_is_lost_or_mispaired));
