/* How accurate a discretised model was in this study: on test samples, and at the farthest points
 * of each strategy's design, where the coefficient is steepest. */
#include "experiments/bridge/forward.h"
#include "experiments/studies/parallel.h"
#include "experiments/studies/results.h"
#include "experiments/studies/trial.h"

#include <gsl/gsl_cblas.h>
#include <gsl/gsl_sort_double.h>
#include <math.h>

enum { POINTS_CHECKED = 4 };

typedef struct {
    const study_plan *plan;
    study_check *checks;
    const char *methods[STUDY_MAX_METHODS + 1]; /* behind each check; NULL for the test samples */
} check_job;

static pce_status check_farthest(const study_plan *plan, size_t count, const double *points,
                                 study_check *check, pce_error *error) {
    const size_t dimension = plan->dimension;
    g_autofree double *distances = g_new(double, count);
    for (size_t m = 0; m < count; m++) {
        distances[m] = cblas_dnrm2((int)dimension, points + m * dimension, 1);
    }
    size_t farthest[POINTS_CHECKED];
    check->points = MIN(count, POINTS_CHECKED);
    gsl_sort_largest_index(farthest, check->points, distances, 1, count);
    g_autofree double *chosen = g_new(double, (check->points * dimension));
    for (size_t k = 0; k < check->points; k++) {
        memcpy(chosen + k * dimension, points + farthest[k] * dimension,
               dimension * sizeof(double));
    }
    fwd_accuracy accuracy;
    fwd_error cause;
    const fwd_status status =
        fwd_function_check(plan->built_in, check->points, chosen, &accuracy, &cause);
    if (status == FWD_OK) {
        check->refinement = accuracy.refinement;
        check->cvode = accuracy.cvode;
    }
    return status == FWD_NO_MEMORY ? forward_fail(&cause, error) : PCE_OK;
}

/* A check that cannot be made stays NaN, and does not cost the study its results. */
static pce_status run_check(void *context, size_t index, pce_error *error) {
    const check_job *job = context;
    const study_plan *plan = job->plan;
    const study_settings *settings = plan->settings;
    study_check *check = &job->checks[index];
    if (!job->methods[index]) {
        return check_farthest(plan, settings->test_samples, plan->test_points, check, error);
    }
    const study_trial_key key = {job->methods[index],
                                 settings->samples[settings->samples_length - 1], 0, 1};
    g_auto(trial) work;
    const pce_status status = trial_begin(&work, plan, &key, error);
    return status == PCE_OK && trial_draw_design(&work, error) == PCE_OK
               ? check_farthest(plan, key.samples, work.points, check, error)
               : status;
}

pce_status results_check_model(study_results *results, const study_plan *plan, size_t threads,
                               pce_error *error) {
    if (!plan->built_in || !fwd_function_model(plan->built_in)->check) {
        return PCE_OK;
    }
    results->checks = g_new(study_check, plan->methods.count + 1);
    results->checks[results->check_count++] =
        (study_check){.source = "test", .refinement = NAN, .cvode = NAN};
    check_job job = {plan, results->checks, {NULL}};
    for (const study_method *method = plan->methods.at;
         method < plan->methods.at + plan->methods.count; method++) {
        const study_method *first = plan->methods.at;
        while (first->strategy != method->strategy) {
            first++;
        }
        if (method->strategy && first == method) {
            job.methods[results->check_count] = method->name;
            results->checks[results->check_count++] =
                (study_check){.source = method->strategy->name, .refinement = NAN, .cvode = NAN};
        }
    }
    return parallel_for(results->check_count, threads, run_check, &job, error);
}
