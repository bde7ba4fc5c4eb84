#include "experiments/handles.h"
#include "experiments/simulators/simulator.h"
#include "tests/support/program.h"

#include <math.h>

enum { POINTS = 7 };
static const double points[POINTS] = {1, 2, 3, 4, 5, 6, 7};

typedef struct {
    pce_status status;
    double values[POINTS];
    size_t reports;
    char reasons[1024];
    bool distrusted;
} outcome;

static pce_status finished(void *context, size_t point, const double *outputs, const char *reason,
                           pce_error *error G_GNUC_UNUSED) {
    outcome *seen = context;
    seen->values[point] = outputs ? outputs[0] : NAN;
    seen->reports++;
    g_strlcat(seen->reasons, reason ? reason : "", sizeof seen->reasons);
    return PCE_OK;
}

static pce_inputs *normals(const char *list) {
    pce_inputs *inputs = NULL;
    REQUIRE(pce_inputs_parse(list, &inputs, NULL) == PCE_OK);
    return inputs;
}

/* A loop that prints 10 x, with `before` ahead of that and `filter` after the loop. */
static outcome run_loop(const char *before, const char *filter, simulator_settings settings) {
    scratch_reset();
    g_autofree char *command = g_strdup_printf(
        "echo >> starts; while read x; do %s; echo ${x}0$noise; done %s", before, filter);
    g_autoptr(pce_inputs) inputs = normals("normal");
    settings.command = command;
    simulator model = {.settings = settings, .inputs = inputs};
    outcome seen = {0};
    const simulator_listener listener = {.finished = finished, .context = &seen};
    seen.status = simulator_run(&model, POINTS, points, &listener, NULL);
    seen.distrusted = model.distrusted;
    return seen;
}

/* `lost` is the one point that must have failed, or 0. */
static void check_values(const outcome *seen, double lost) {
    CHECK(seen->status == PCE_OK && seen->reports == POINTS);
    for (size_t m = 0; m < POINTS; m++) {
        CHECK_THAT(points[m] == lost ? isnan(seen->values[m])
                                     : floor(seen->values[m]) == 10 * points[m],
                   "point %g has the value %g", points[m], seen->values[m]);
    }
}

static void a_sound_batch_takes_three_starts(void) {
    outcome seen = run_loop("echo \"step $x\"", "", (simulator_settings){.batch = 0});
    check_values(&seen, 0);
    CHECK(strlen(scratch_read("starts")) == 3);
    seen = run_loop("noise=.0000000$(wc -l < starts)", "", (simulator_settings){.batch = 0});
    CHECK(strlen(scratch_read("starts")) == 3);
    seen = run_loop(":", "", (simulator_settings){.batch = 1, .jobs = 3});
    check_values(&seen, 0);
    CHECK(strlen(scratch_read("starts")) == POINTS);
}

static void a_bad_point_fails_alone(void) {
    static const char *const faults[][2] = {
        {"if [ $x = 3 ]; then echo 0; exit 1; fi", "exited with status 1"},
        {"if [ $x = 3 ]; then kill -s KILL $$; fi", "killed by signal 9"},
        {"if [ $x = 3 ]; then echo nan; continue; fi", "not a finite number"},
        {"if [ $x = 3 ]; then echo 1 2; continue; fi", "2 outputs, not 1"},
        {"if [ $x = 3 ]; then echo diverged; continue; fi", "it printed: diverged"},
        {"if [ $x = 3 ]; then echo 99; fi", "2 rows for 1 point"},
        {"if [ $x = 3 ]; then echo 30; sleep 60; fi", "timeout"},
    };
    for (size_t k = 0; k < 2 * COUNT(faults); k++) {
        const bool hangs = k / 2 + 1 == COUNT(faults);
        const outcome seen = run_loop(
            faults[k / 2][0], "", (simulator_settings){.batch = k % 2, .timeout = hangs ? 1 : 0});
        check_values(&seen, 3);
        CHECK_CONTAINS(seen.reasons, faults[k / 2][1]);
    }
}

static void rows_out_of_order_are_never_kept(void) {
    static const char *const filters[] = {
        "| tac",
        "| sort -rn",
        "| sed '1 { $!{h;d} }; 2G'",                /* the first two change places */
        "| sed '1 { $!{h;d} }; $ { G; s/\\n$// }'", /* the first comes last */
        "| sed -E '1 { N; N; s/(.*)\\n(.*)\\n(.*)/\\3\\n\\2\\n\\1/ }'", /* first and third */
    };
    for (size_t k = 0; k < COUNT(filters); k++) {
        const outcome seen = run_loop(":", filters[k], (simulator_settings){.batch = 0});
        check_values(&seen, 0);
        CHECK_THAT(seen.distrusted, "%s passed", filters[k]);
    }
    /* A skipped point and a stray number leave the count right. */
    outcome seen = run_loop("[ $x = 2 ] && continue; [ $x = 6 ] && echo 99", "",
                            (simulator_settings){.batch = 0});
    CHECK(isnan(seen.values[1]) && seen.values[2] == 30 && isnan(seen.values[5]));
    seen = run_loop("noise=.$(wc -l < starts)", "", (simulator_settings){.batch = 0});
    check_values(&seen, 0);
    CHECK(seen.distrusted);
}

static void a_banner_is_not_the_answer_to_a_skipped_point(void) {
    const outcome seen =
        run_loop("echo 2024; [ $x = 4 ] && continue", "", (simulator_settings){.batch = 1});
    for (size_t m = 0; m < POINTS; m++) {
        CHECK(isnan(seen.values[m]));
    }
}

static void large_batches_do_not_block(void) {
    enum { MANY = 40000 };
    g_autofree double *many = g_new(double, MANY), *values = g_new(double, MANY);
    for (size_t m = 0; m < MANY; m++) {
        many[m] = sqrt((double)m);
    }
    g_autoptr(pce_inputs) one = normals("normal"), two = normals("normal*2");
    const simulator_settings echo = {.command = "cat"}, broken = {.command = "exit 3"};
    REQUIRE(simulator_values(&echo, one, MANY, many, values, NULL) == PCE_OK);
    size_t wrong = 0;
    for (size_t m = 0; m < MANY; m++) {
        wrong += values[m] != many[m];
    }
    CHECK(wrong == 0);
    pce_error error;
    CHECK(simulator_values(&broken, two, MANY / 2, many, values, &error) == PCE_FAILED);
    CHECK_CONTAINS(error.message, "status 3, at the point 0 1");
    CHECK(simulator_values(&echo, two, MANY / 2, many, values, &error) == PCE_INVALID);
    CHECK_CONTAINS(error.message, "2 outputs, not 1");
}

TEST_CASES(TEST(a_sound_batch_takes_three_starts), TEST(a_bad_point_fails_alone),
           TEST(rows_out_of_order_are_never_kept),
           TEST(a_banner_is_not_the_answer_to_a_skipped_point), TEST(large_batches_do_not_block));
