/* A campaign runs the adaptive method on all of a model's outputs at once. It hands out numbered
 * points, and takes their values back in any order, in parts, late, twice or never:
 *
 *     while (pce_campaign_ask(campaign, 0, &count, &error) == PCE_OK && count > 0) {
 *         … run the last `count` of pce_campaign_points, and pce_campaign_tell their values …
 *     }
 *     pce_campaign_result(campaign, &surrogate, &error);
 *
 * One thread at a time may use a campaign. What it returns is valid until it is next changed. */
#ifndef PCEBENCH_PCE_CAMPAIGN_H
#define PCEBENCH_PCE_CAMPAIGN_H

#include <pcebench/pce/surrogate.h>

PCE_BEGIN_API

#define PCE_MAX_BUDGET 100000

typedef struct pce_campaign pce_campaign;

/* Zeros give the defaults. New members take their room from `reserved`. */
typedef struct {
    /* Runs in all, with failed ones and points still out. The default is PCE_MAX_BUDGET. */
    size_t budget;
    /* No more points are asked for once the estimated error of every output is under this share of
     * its standard deviation, and the last fifth of the runs moved it by under twice that. By
     * default the whole budget is spent. */
    double tolerance;
    uint64_t seed;
    int degree;   /* cap on the total degree, or PCE_ANY_DEGREE */
    bool literal; /* a degree of 0 means just that, and not the default */
    pce_scale_choice scale;
    pce_monitor monitor; /* watches each fit. After it has cancelled one, the campaign can go on. */
    bool drop_outliers;  /* as in pce_fit_settings */
    const char *bounds;  /* as for pce_bounds_parse, since the outputs are not known yet */
    /* With a threshold, as in pce_adaptive_settings, the runs are spent on that probability of the
     * output named `aim`, or of the first. The tolerance is then for the probability: both ends of
     * its interval must be within that share of it. */
    const double *above, *below;
    const char *aim;
    uint64_t reserved[3];
} pce_campaign_settings;

/* `settings` may be NULL. The campaign keeps its own copy of all that it is given. */
pce_status pce_campaign_create(const pce_inputs *inputs, const pce_campaign_settings *settings,
                               pce_campaign **campaign, pce_error *error);
void pce_campaign_free(pce_campaign *campaign);

/* Hands out `wanted` new points, or with 0 as many as the method likes. They complement the points
 * still out. `count` is smaller only where the budget ends, and 0 once the tolerance is met. */
pce_status pce_campaign_ask(pce_campaign *campaign, size_t wanted, size_t *count, pce_error *error);

/* Numbers points, [count][input count], as if they had just been asked for. To resume a campaign,
 * give a new one the points of the old, and then tell it the runs. */
pce_status pce_campaign_expect(pce_campaign *campaign, size_t count, const double *points,
                               pce_error *error);

/* All points handed out so far, [count][input count]. That of row m has the id m + 1. */
const double *pce_campaign_points(const pce_campaign *campaign, size_t *count);

typedef enum {
    PCE_RUN_UNKNOWN, /* no point has this id */
    PCE_RUN_OUT,
    PCE_RUN_FAILED,
    PCE_RUN_DONE, /* it has a value for at least one output */
} pce_run_state;

pce_run_state pce_campaign_state(const pce_campaign *campaign, size_t id);

/* Adds runs, by their `ids` [count], by their points, or by both, which must then agree. A run with
 * no id, or the id 0, answers a point still out if it is a rounded copy of it, and is otherwise
 * one of the caller's own. The table's inputs, bounds and row weights are not read. The first table
 * with outputs fixes them; later ones go by name, or by position where either has no names.
 *
 * A value that is not finite is missing, and a run with none has failed. While the number of
 * outputs is unknown, a table with 0 of them tells of failures. A later call may fill in what is
 * missing. An unknown id, or a different value for a point that was handed out, is refused; the
 * runs before it are kept, and telling them again does no harm. */
pce_status pce_campaign_tell(pce_campaign *campaign, const pce_run_table *runs, const size_t *ids,
                             pce_error *error);

/* The runs told so far: the caller's own, and then the others in the order of their ids.
 * `ids` [count], which may be NULL, is 0 for the first kind. */
pce_status pce_campaign_runs(pce_campaign *campaign, pce_run_table *runs, const size_t **ids,
                             pce_error *error);

/* A surrogate of all outputs from the runs so far. Asking for it does not change later points. */
pce_status pce_campaign_result(pce_campaign *campaign, pce_surrogate **surrogate, pce_error *error);

/* Whether the last pce_campaign_ask found the tolerance met. */
bool pce_campaign_met_tolerance(const pce_campaign *campaign);

PCE_END_API

#endif
