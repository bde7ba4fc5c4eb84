#include "pce/adaptive/schedule.h"

#include "pce/adaptive/tuning.h"

#include <math.h>

enum { LEAD_INS = 3 };

/* A belief from far fewer runs is a worse start than none, so only costly stages have a lead-in.
 * Small stages can afford to converge further, and large ones must do with fewer terms a row. */
typedef struct {
    size_t most_rows;
    size_t lead_ins[LEAD_INS]; /* the rows of cheaper stages that prepare for this one, or 0 */
    const pce_backend *backend;
    size_t most_terms;
    size_t outer_rounds, inner_rounds; /* at most, for a first or final stage and otherwise */
    size_t updates;
    double settled;
} tier;

static const tier tiers[] = {
    {75, {0}, &pce_few_runs, 3000, 24, 6, 2, 0.2},
    {150, {0}, &pce_few_runs, 3000, 24, 6, 2, 0.3},
    {500, {0}, &pce_few_runs, 3000, 14, 6, 2, 0.2},
    {2000, {330}, &pce_few_runs, 3000, 5, 3, 2, 1.5},
    {4000, {330, 1000}, &pce_many_runs, 3000, 3, 2, 3, 2},
    {15000, {330, 1000, 3000}, &pce_many_runs, 3000, 1, 1, 2, 1},
    {SIZE_MAX, {330, 1000, 3000}, &pce_many_runs, 2000, 1, 1, 2, 1},
};

static size_t share_of(double share, size_t count) {
    return (size_t)lround(share * (double)count);
}

static const tier *tier_of(size_t runs, const pce_goal *goal) {
    const size_t rows = share_of((double)runs / (double)goal->runs, goal->rows);
    const tier *at = tiers;
    while (at->most_rows < rows) {
        at++;
    }
    return at;
}

static size_t stage_end(size_t learned, const pce_goal *goal) {
    const size_t *lead_ins = tier_of(goal->runs, goal)->lead_ins;
    for (size_t k = 0; k < LEAD_INS && lead_ins[k] > 0; k++) {
        const size_t runs =
            pce_max_size(share_of((double)lead_ins[k] / (double)goal->rows, goal->runs), 1);
        if (share_of(LEAST_GROWTH, learned) < runs && share_of(LEAST_GROWTH, runs) < goal->runs) {
            return runs;
        }
    }
    return goal->runs;
}

pce_stage pce_next_stage(size_t learned, const pce_goal *goal) {
    const size_t runs = stage_end(learned, goal);
    const tier *at = tier_of(runs, goal);
    const bool final = goal->final && runs == goal->runs;
    const size_t saving = goal->effort == PCE_LOW_EFFORT ? 2 : 1;
    const double per_run = TERMS_PER_ROW * (double)goal->rows / (double)goal->runs;
    const size_t terms = pce_max_size(share_of(per_run, runs), LEAST_TERMS);
    const bool outer = final || learned == 0;
    const size_t rounds = outer ? at->outer_rounds : at->inner_rounds;
    return (pce_stage){.runs = runs,
                       .held_back =
                           final && !at->backend->exact
                               ? pce_min_size(share_of(HELD_BACK_SHARE, runs), MOST_HELD_BACK)
                               : 0,
                       .backend = at->backend,
                       .terms = pce_min_size(terms, at->most_terms) / saving,
                       .rounds = (rounds + saving - 1) / saving,
                       .updates = at->updates,
                       .settled = at->settled,
                       .final = final,
                       .threads = goal->threads};
}
