/* The two priors, as candidates. */
#include "pce/adaptive/blend/candidate.h"

#include "pce/adaptive/blend/tuning.h"
#include "pce/adaptive/tuning.h"
#include "pce/core/monitor.h"
#include "pce/core/vectors.h"
#include "pce/expansion/expansion.h"
#include "pce/expansion/scale.h"

#include <gsl/gsl_statistics_double.h>
#include <math.h>
#include <pcebench/pce/threads.h>

/* A design's early batches lie near the inputs' mass, and prepare the belief for the later ones. */
static pce_status learn(pce_candidate *of, const pce_monitor *monitor, pce_error *error) {
    const pce_blend_settings *given = of->problem->settings;
    const pce_effort effort = of->problem->effort;
    const bool designed = given->designer && effort == PCE_FULL_EFFORT;
    if (designed && of->problem->learner && of->scale.unit == 0) {
        return pce_learner_conclude(of->problem->learner, &of->scaled, effort, monitor,
                                    &of->regression, error);
    }
    const pce_learner_settings settings = {
        of->scaled.inputs, given->degree,
        effort == PCE_LOW_EFFORT ? PCE_ALIASING | (of->scale.unit != 0 ? PCE_SCREENING : 0) : 0};
    pce_learner *learner = NULL;
    pce_status status = pce_learner_create(&settings, &learner, error);
    for (size_t k = 0; status == PCE_OK && designed && k < sizeof REPLAYED / sizeof *REPLAYED;
         k++) {
        pce_runs early = of->scaled;
        early.count = (size_t)(REPLAYED[k] * (double)pce_min_size(early.count, PCE_FEW_RUNS));
        status = pce_learner_update(learner, &early, &PCE_PHASE(monitor, 0, 0), error);
    }
    if (status == PCE_OK) {
        status =
            pce_learner_conclude(learner, &of->scaled, effort, monitor, &of->regression, error);
    }
    pce_learner_free(learner);
    return status;
}

/* How many runs make up the variance: all of them, over the kurtosis. */
static double effective_runs(const pce_runs *runs) {
    const double mean = gsl_stats_mean(runs->values, 1, runs->count);
    const double spread = gsl_stats_absdev_m(runs->values, 1, runs->count, mean);
    double squares = 0, fourths = 0;
    for (size_t m = 0; m < runs->count; m++) {
        const double square = pow((runs->values[m] - mean) / spread, 2);
        squares += square;
        fourths += square * square;
    }
    return squares * squares / fourths;
}

static pce_status fit_regression(pce_candidate *of, const pce_monitor *monitor, pce_error *error) {
    const pce_conclusion *found = &of->regression;
    pce_status status = learn(of, monitor, error);
    if (status != PCE_OK) {
        return status;
    }
    of->checked = of->scaled.count;
    for (size_t m = 0; m < of->checked; m++) {
        of->residuals[m] = found->left_out[m].residual;
        of->deviations[m] = found->left_out[m].deviation;
    }
    of->noise_sd = found->noise;
    of->overall_sd = found->posterior_sd;
    const double peakedness =
        pce_blend_has(PCE_PEAKEDNESS) ? PEAKED_RUNS / effective_runs(&of->scaled) : 1;
    of->peaked = peakedness > 1;
    of->optimism = REGRESSION_OPTIMISM * sqrt(fmax(peakedness, 1));
    return of->problem->probes ? pce_probe_parts(&found->parts, PCE_PROBES, of->problem->probes,
                                                 of->means, of->sds, error)
                               : PCE_OK;
}

/* No run can calibrate what their layout hides, so those draws are added as they are. */
static pce_status expand_regression(pce_candidate *of, double tolerance, pce_error *error) {
    (void)tolerance;
    pce_expansion_parts parts = of->regression.parts;
    const size_t count = parts.draw_count * pce_basis_size(parts.basis);
    double *draws = PCE_NEW(&of->arena, double, count);
    if (!draws) {
        return pce_out_of_memory(error);
    }
    pce_set_scaled(count, of->inflation, parts.draws, draws);
    if (of->regression.hidden_draws) {
        pce_add_scaled(count, 1, of->regression.hidden_draws, draws);
    }
    parts.draws = draws;
    return pce_expansion_assemble(&parts, &of->expansion, error);
}

const pce_prior_family pce_regression_family = {fit_regression, expand_regression};

static pce_status fit_kernel(pce_candidate *of, const pce_monitor *monitor, pce_error *error) {
    (void)monitor;
    const pce_blend_problem *problem = of->problem;
    pce_kriging *kriging = &of->kriging;
    const int threads = pce_blas_hold();
    pce_status status =
        pce_kriging_fit(problem->axes, &of->scaled, of->start, PILOT_STEPS, kriging, error);
    if (status == PCE_OK && isfinite(kriging->deviance)) {
        of->checked = kriging->runs.count;
        of->residuals = kriging->residuals;
        of->deviations = kriging->deviations;
        of->noise_sd = pce_kriging_noise(kriging);
        const double lengths = pce_blend_has(PCE_LENGTHS_COST) ? pce_inputs_a_run(problem) : 0;
        of->optimism = KERNEL_OPTIMISM * exp(OPTIMISM_A_LENGTH * lengths);
    }
    if (of->checked > 0 && problem->probes) {
        status =
            pce_kriging_predict(kriging, PCE_PROBES, problem->probes, of->means, of->sds, error);
    }
    pce_blas_release(threads);
    return status;
}

/* What the terms miss of the posterior mean adds to the error. */
static pce_status add_shortfall(pce_candidate *of, pce_error *error) {
    double values[PCE_PROBES], shortfall = 0;
    const pce_status status =
        pce_expansion_evaluate(of->expansion, PCE_PROBES, of->problem->probes, values, error);
    for (size_t m = 0; status == PCE_OK && m < PCE_PROBES; m++) {
        const double gap = pce_scale_to_output(&of->scale, values[m]) -
                           pce_scale_to_output(&of->scale, of->means[m]);
        shortfall = hypot(shortfall, pce_probe_weight(m) * gap);
    }
    of->error = hypot(of->error, shortfall);
    of->left_out_error = hypot(of->left_out_error, shortfall);
    return status;
}

static pce_status expand_kernel(pce_candidate *of, double tolerance, pce_error *error) {
    const pce_kriging_goal goal = {.degree = of->problem->settings->degree,
                                   .tolerance = tolerance,
                                   .probe_count = PCE_PLAIN_PROBES,
                                   .probes = of->problem->probes,
                                   .means = of->means,
                                   .draw_count = DRAWS,
                                   .inflation = of->inflation};
    const int threads = pce_blas_hold();
    const pce_status status = pce_kriging_expand(&of->kriging, &goal, &of->expansion, error);
    pce_blas_release(threads);
    return status == PCE_OK ? add_shortfall(of, error) : status;
}

const pce_prior_family pce_kernel_family = {fit_kernel, expand_kernel};
