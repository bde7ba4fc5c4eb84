#include "pce/core/monitor.h"
#include "pce/core/tasks.h"
#include "tests/support/check.h"

#include <omp.h>

enum { COUNT = 40 };

static pce_status fail_from(void *first, size_t index, const pce_monitor *monitor,
                            pce_error *error) {
    return index < *(size_t *)first ? pce_progress(monitor, 0.5, error)
                                    : pce_fail(error, PCE_FAILED, "task %zu.", index);
}

static void the_first_failure_is_reported(void) {
    for (size_t first = 0; first < COUNT; first++) {
        omp_set_num_threads(1 + (int)first % 3);
        pce_error error;
        CHECK(pce_run_tasks(&(pce_tasks){fail_from, &first, .count = COUNT}, &error) == PCE_FAILED);
        char expected[32];
        snprintf(expected, sizeof expected, "task %zu.", first);
        CHECK_CONTAINS(error.message, expected);
    }
}

static pce_status run_more(void *first, size_t index, const pce_monitor *monitor,
                           pce_error *error) {
    return pce_run_tasks(&(pce_tasks){fail_from, first, index, .monitor = monitor}, error);
}

typedef struct {
    double done, limit;
    bool fell;
} progress;

static bool watch(void *context, double done) {
    progress *seen = context;
    seen->fell = seen->fell || done < seen->done;
    seen->done = done;
    return done <= seen->limit;
}

static void nested_tasks_show_progress_and_can_be_cancelled(void) {
    size_t never = COUNT;
    progress seen = {.limit = 1};
    const pce_tasks tasks = {run_more, &never, COUNT, .monitor = &(pce_monitor){watch, &seen}};
    omp_set_num_threads(3);
    CHECK(pce_run_tasks(&tasks, NULL) == PCE_OK);
    CHECK(!seen.fell && seen.done > 1 - 1e-12);
    seen = (progress){.limit = 0.3};
    CHECK(pce_run_tasks(&tasks, NULL) == PCE_CANCELLED);
    CHECK(seen.done < 0.4);
}

TEST_CASES(TEST(the_first_failure_is_reported),
           TEST(nested_tasks_show_progress_and_can_be_cancelled));
