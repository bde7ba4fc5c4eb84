/* How the runs are divided into batches. */
#ifndef PCE_ADAPTIVE_BATCHES_H
#define PCE_ADAPTIVE_BATCHES_H

#include <stdbool.h>
#include <stddef.h>

typedef enum {
    PCE_SPEND_BUDGET,    /* all of it, in a few shrinking batches */
    PCE_SPEND_AS_NEEDED, /* the end is not known, so that few runs should be made past it */
    PCE_SPEND_ON_THRESHOLD,
} pce_spending;

typedef struct {
    pce_spending spending;
    size_t dimension, budget;
} pce_batch_plan;

static inline pce_batch_plan pce_plan_batches(size_t dimension, size_t budget, bool aimed,
                                              bool open_ended) {
    const pce_spending unaimed = open_ended ? PCE_SPEND_AS_NEEDED : PCE_SPEND_BUDGET;
    return (pce_batch_plan){aimed ? PCE_SPEND_ON_THRESHOLD : unaimed, dimension, budget};
}

/* The number of runs after the batch that follows `known` ones, which are under the budget. */
size_t pce_batch_end(const pce_batch_plan *plan, size_t known);

/* How many of the `size` points after the `known` are designed, if `told` of those have been run.
 * `own_batch` says that they are a batch of PCE_SPEND_BUDGET. */
size_t pce_designed_count(const pce_batch_plan *plan, bool own_batch, size_t told, size_t known,
                          size_t size);

/* The fewest runs at which an estimate of the error may end the work. */
size_t pce_least_runs_to_stop(const pce_batch_plan *plan);

/* The runs before a last batch of PCE_SPEND_AS_NEEDED. */
size_t pce_runs_before_growth(size_t count);

#endif
