#include "pce/adaptive/batches.h"

#include "pce/adaptive/schedule.h"

static const unsigned BATCH_ENDS[] = {30, 45, 60, 74, 86, 95, 100}; /* per cent of the budget */
enum { LEAST_RUNS = 10, RUNS_AN_INPUT = 2 }; /* to learn from, before any is designed */

/* After a first batch, each adds a share of the runs so far. */
typedef struct {
    size_t first, first_an_input, least_step, divisor;
} growth;

static const growth AS_NEEDED = {.first = 6, .first_an_input = 2, .least_step = 6, .divisor = 4};
static const growth AIMED = {.first = 12, .first_an_input = 2, .least_step = 3, .divisor = 10};

static size_t first_batch(const pce_batch_plan *plan, const growth *rule) {
    return rule->first + rule->first_an_input * plan->dimension;
}

/* Only the first PCE_FEW_RUNS are designed. */
static size_t share_of_budget(size_t budget, size_t known) {
    const size_t designed = pce_min_size(budget, PCE_FEW_RUNS);
    for (size_t k = 0; k < sizeof BATCH_ENDS / sizeof BATCH_ENDS[0]; k++) {
        const size_t end = (designed * BATCH_ENDS[k] + 99) / 100;
        if (end > known) {
            return end;
        }
    }
    return 2 * known;
}

static size_t wanted_end(const pce_batch_plan *plan, size_t known) {
    if (plan->spending == PCE_SPEND_AS_NEEDED) {
        const size_t first = first_batch(plan, &AS_NEEDED);
        return known + pce_max_size(known < first ? first - known : known / AS_NEEDED.divisor,
                                    AS_NEEDED.least_step);
    }
    if (plan->spending == PCE_SPEND_ON_THRESHOLD) {
        const size_t first = pce_min_size(first_batch(plan, &AIMED), (plan->budget + 1) / 2);
        return known < first ? first
                             : known + pce_max_size(known / AIMED.divisor, AIMED.least_step);
    }
    return share_of_budget(plan->budget, known);
}

size_t pce_batch_end(const pce_batch_plan *plan, size_t known) {
    return pce_min_size(wanted_end(plan, known), plan->budget);
}

/* The others follow the density: the budget's first batch, and all points once the runs are many.
 * A caller who asks for few at a time may stop long before that first batch ends, so half of those
 * are designed, as soon as there are runs to learn from. More would leave unseen whatever the first
 * few runs have missed. */
size_t pce_designed_count(const pce_batch_plan *plan, bool own_batch, size_t told, size_t known,
                          size_t size) {
    const size_t first = share_of_budget(plan->budget, 0);
    const size_t enough = LEAST_RUNS + RUNS_AN_INPUT * plan->dimension;
    if (told < (own_batch ? first : pce_min_size(enough, first))) {
        return 0;
    }
    const size_t plain = pce_min_size(known + size, first) / 2 - pce_min_size(known, first) / 2;
    return pce_min_size(size - plain, PCE_FEW_RUNS - pce_min_size(known, PCE_FEW_RUNS));
}

/* The first batch is random, and only the next looks where the fit is least sure. An aim needs as
 * many runs again to search for other failure modes. */
size_t pce_least_runs_to_stop(const pce_batch_plan *plan) {
    const size_t first = wanted_end(plan, 0);
    return plan->spending == PCE_SPEND_ON_THRESHOLD ? 2 * first : first + 1;
}

size_t pce_runs_before_growth(size_t count) {
    return count * AS_NEEDED.divisor / (AS_NEEDED.divisor + 1);
}
