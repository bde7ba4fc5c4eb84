#include "pce/core/tasks.h"

#include "pce/core/monitor.h"

#include <math.h>
#include <omp.h>

/* It has a lock of its own, since a task's monitor may watch further tasks. */
typedef struct {
    const pce_tasks *tasks;
    omp_lock_t lock;
    double done;   /* summed over the tasks */
    size_t failed; /* the first task that did, or their count */
    bool cancelled;
} team;

typedef struct {
    team *all;
    size_t index;
    double done;
} member;

/* A task after one that has failed is of no use, but an earlier one may have the error to report.
 */
static bool proceed(void *context, double done) {
    member *one = context;
    team *all = one->all;
    omp_set_lock(&all->lock);
    all->done += done - one->done;
    one->done = done;
    const double share = fmin(all->done / (double)all->tasks->count, 1);
    all->cancelled = all->cancelled || pce_progress(all->tasks->monitor, share, NULL) != PCE_OK;
    const bool go_on = !all->cancelled && one->index < all->failed;
    omp_unset_lock(&all->lock);
    return go_on;
}

static pce_status run_one(team *all, size_t index, pce_error *error) {
    member one = {.all = all, .index = index};
    const pce_monitor monitor = {proceed, &one};
    pce_status status = pce_progress(&monitor, 0, error);
    if (status == PCE_OK) {
        status = all->tasks->run(all->tasks->context, index, &monitor, error);
    }
    return status == PCE_OK ? pce_progress(&monitor, 1, error) : status;
}

pce_status pce_run_tasks(const pce_tasks *tasks, pce_error *error) {
    team all = {.tasks = tasks, .failed = tasks->count};
    omp_init_lock(&all.lock);
    pce_status status = PCE_OK;
#pragma omp parallel for schedule(dynamic) if (tasks->count > 1 && !tasks->in_turn)
    for (size_t k = 0; k < tasks->count; k++) {
        pce_error cause = {0};
        const pce_status own = run_one(&all, k, &cause);
        omp_set_lock(&all.lock);
        if (own != PCE_OK && k < all.failed) {
            all.failed = k;
            status = pce_fail(error, own, "%s", cause.message);
        }
        omp_unset_lock(&all.lock);
    }
    omp_destroy_lock(&all.lock);
    return status;
}
