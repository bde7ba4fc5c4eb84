/* The adaptive method. It asks for points and is told their values; it never calls a model.
 * For several outputs, batches of your own size or points still out, see <pcebench/pce/campaign.h>.
 */
#ifndef PCEBENCH_PCE_ADAPTIVE_H
#define PCEBENCH_PCE_ADAPTIVE_H

#include <pcebench/pce/solver.h>

PCE_BEGIN_API

typedef struct pce_adaptive pce_adaptive;

/* But for the budget, zeros give the defaults. New members take their room from `reserved`. */
typedef struct {
    size_t budget; /* model runs in all */
    int degree;    /* cap on the total degree, or PCE_ANY_DEGREE */
    bool literal;  /* a degree of 0 means just that, and not the default */
    pce_scale_choice scale;
    pce_monitor monitor; /* watches each call that asks for points or for a result */
    bool drop_outliers;  /* as in pce_fit_settings */
    /* Thresholds, as for pce_surrogate_probability, or NULL. With one, the runs are spent on that
     * probability and not on the whole output. */
    const double *above, *below;
    uint64_t reserved[5];
} pce_adaptive_settings;

pce_status pce_adaptive_create(const pce_inputs *inputs, const pce_adaptive_settings *settings,
                               pce_adaptive **adaptive, pce_error *error);
void pce_adaptive_free(pce_adaptive *adaptive);

/* The next batch: `*count` points, valid until the next call. The count is 0 once the budget is
 * spent, and never takes the runs that were told past the budget. */
pce_status pce_adaptive_ask(pce_adaptive *adaptive, pce_rng *rng, size_t *count,
                            const double **points, pce_error *error);

/* Adds runs. They need not be the points asked for, so earlier work can be told first. A value of
 * NaN marks a failed run: it counts against the budget, and is left out of the fit. */
pce_status pce_adaptive_tell(pce_adaptive *adaptive, size_t count, const double *points,
                             const double *values, pce_error *error);

/* The same, with gradients where the runs have them. Their inputs and row weights are not read. */
pce_status pce_adaptive_tell_runs(pce_adaptive *adaptive, const pce_runs *runs, pce_error *error);

/* The expansion from all runs told so far, with the method's own estimate of its error against the
 * noise-free output. The estimate is NaN with fewer than 6 distinct runs. Outliers are listed
 * by the order of telling. Asking for it does not change the later points. */
pce_status pce_adaptive_result(pce_adaptive *adaptive, pce_expansion **expansion, pce_error *error);

PCE_END_API

#endif
