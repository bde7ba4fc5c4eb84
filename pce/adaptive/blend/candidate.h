/* A candidate is one prior fitted on one scale. It has a mean, draws and left-out residuals, from
 * which one rule estimates its error. */
#ifndef PCE_ADAPTIVE_BLEND_CANDIDATE_H
#define PCE_ADAPTIVE_BLEND_CANDIDATE_H

#include "pce/adaptive/blend/blend.h"
#include "pce/adaptive/kernel/kriging.h"
#include "pce/expansion/probes.h"

/* What the candidates of a fit share. */
typedef struct {
    const pce_blend_settings *settings;
    pce_scale_choice scale;
    const pce_learner *learner; /* one that has begun on these runs, on the linear scale; or NULL */
    pce_runs runs;              /* distinct, and in the order in which to learn them */
    double spread;              /* of their values */
    const pce_axes *axes;
    const double *probes; /* NULL for fits that are to have only left-out residuals */
    pce_effort effort;
} pce_blend_problem;

/* How many of a prior's parameters each run has to fix, up to a half. */
static inline double pce_inputs_a_run(const pce_blend_problem *problem) {
    const double share = (double)problem->axes->count / (double)problem->runs.count;
    return share < 0.5 ? share : 0.5;
}

typedef struct pce_candidate pce_candidate;

typedef struct {
    /* Sets the posterior, or leaves `checked` at 0 if the runs allow none. */
    pce_status (*fit)(pce_candidate *candidate, const pce_monitor *monitor, pce_error *error);
    /* Sets the expansion, within `tolerance` of the mean if it can. Its draws are the posterior's
     * times `inflation`. */
    pce_status (*expand)(pce_candidate *candidate, double tolerance, pce_error *error);
} pce_prior_family;

extern const pce_prior_family pce_regression_family, pce_kernel_family;

/* The caller sets the first four members, and clears it even after a failure. */
struct pce_candidate {
    const pce_blend_problem *problem;
    const pce_prior_family *family;
    pce_output_scale scale;
    const pce_shape *start; /* for a kernel, or NULL */
    pce_arena arena;
    pce_runs scaled;
    pce_conclusion regression;
    pce_kriging kriging;

    /* The posterior, on the scale. */
    size_t checked;                 /* the first so many runs have been left out in turn: */
    double *residuals, *deviations; /* a value less its prediction, and the sd expected of that */
    double *means, *sds;            /* [probes] */
    double noise_sd;
    double optimism;   /* the factor by which the sds are too small */
    bool peaked;       /* a few values tower over the rest, and a regression finds terms for each */
    double overall_sd; /* over the inputs' whole law; 0 if the probes tell it */

    /* In the output's units. */
    double *left_out;      /* [checked]: the predictions */
    double left_out_error; /* the RMS of their misses */
    double error;          /* of predicting a new run; NaN with too few runs to tell */
    double noise;          /* the part of that which more runs would not remove */
    double undetermined,
        tails;        /* on top of it: what their layout hides, and far beyond the probes */
    double swing;     /* the part of its own spread that lies there, and that the runs do not fix */
    double slope;     /* the RMS of dy/dz */
    double inflation; /* the error's factor on the posterior's sds */
    pce_expansion *expansion;
};

/* A fit that fails, as by overflow, is no error: it leaves `checked` at 0. */
pce_status pce_candidate_fit(pce_candidate *of, const pce_monitor *monitor, pce_error *error);
void pce_candidate_clear(pce_candidate *candidate);

#endif
