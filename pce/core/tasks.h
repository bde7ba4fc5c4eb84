/* A parallel loop over work that can fail, and that a monitor may watch. */
#ifndef PCE_CORE_TASKS_H
#define PCE_CORE_TASKS_H

#include <pcebench/pce/status.h>

/* `monitor` takes the task's own progress, and cancels it once it is of no use. */
typedef pce_status pce_task(void *context, size_t index, const pce_monitor *monitor,
                            pce_error *error);

typedef struct {
    pce_task *run;
    void *context;
    size_t count;
    const pce_monitor *monitor; /* sees their mean progress, from one thread at a time; or NULL */
    bool in_turn; /* one after another, so that each has the threads, as one alone has */
} pce_tasks;

/* Fails as the task of the lowest index does, whatever the number of threads. Those after it may
 * not have run. */
pce_status pce_run_tasks(const pce_tasks *tasks, pce_error *error);

#endif
