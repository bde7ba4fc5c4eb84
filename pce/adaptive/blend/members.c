#include "pce/adaptive/blend/members.h"

#include "pce/adaptive/blend/probes.h"
#include "pce/core/monitor.h"
#include "pce/core/vectors.h"

#include <gsl/gsl_statistics_double.h>
#include <math.h>
#include <pcebench/pce/threads.h>

void pce_member_clear(pce_member *member) {
    pce_expansion_free(member->expansion);
    pce_expansion_free(member->hidden);
    pce_kriging_clear(&member->kriging);
    pce_arena_free(&member->arena);
    *member = (pce_member){0};
}

/* A design's early batches lie near the inputs' mass, and prepare the belief for the later ones. */
static pce_status conclude(const pce_blend_problem *problem, const pce_runs *scaled,
                           const pce_monitor *monitor, pce_conclusion *found, pce_error *error) {
    if (problem->learner && scaled->values == problem->runs->values) {
        return pce_learner_conclude(problem->learner, scaled, problem->effort, monitor, found,
                                    error);
    }
    const pce_learner_settings settings = {scaled->inputs, .degree = problem->degree};
    const size_t replays = problem->designed ? sizeof BLEND_REPLAYED / sizeof BLEND_REPLAYED[0] : 0;
    pce_learner *learner = NULL;
    pce_status status = pce_learner_create(&settings, &learner, error);
    for (size_t k = 0; status == PCE_OK && k < replays; k++) {
        pce_runs early = *scaled;
        early.count = (size_t)(BLEND_REPLAYED[k] * (double)pce_min_size(early.count, PCE_FEW_RUNS));
        status = pce_learner_update(learner, &early, &PCE_PHASE(monitor, 0, 0), error);
    }
    if (status == PCE_OK) {
        status = pce_learner_conclude(learner, scaled, problem->effort, monitor, found, error);
    }
    pce_learner_free(learner);
    return status;
}

/* Where a few values tower over the rest, the prior finds a term for each, and they then seem easy
 * to predict. */
static double peakedness(const pce_runs *runs) {
    const double mean = gsl_stats_mean(runs->values, 1, runs->count);
    const double spread = gsl_stats_absdev_m(runs->values, 1, runs->count, mean);
    double squares = 0, fourths = 0;
    for (size_t m = 0; m < runs->count; m++) {
        const double square = pow((runs->values[m] - mean) / spread, 2);
        squares += square;
        fourths += square * square;
    }
    return fmax(POLYNOMIAL_PEAKED * fourths / (squares * squares), 1);
}

/* The `whole` doubt of a polynomial can lie where no probe falls. Within bounds that is a narrow
 * edge, and the `doubts` grow to match. Otherwise it is a far tail, whose part is returned. */
static double beyond_probes(const pce_inputs *inputs, double whole, double *doubts) {
    bool bounded = true;
    for (size_t i = 0; i < pce_inputs_count(inputs); i++) {
        bounded = bounded && pce_input_is_bounded(pce_inputs_at(inputs, i));
    }
    double probed = 0;
    for (size_t m = 0; m < PCE_PROBES; m++) {
        probed = hypot(probed, pce_probe_weight(m) * doubts[m]);
    }
    const double ratio = whole / probed;
    if (bounded && ratio > 1 && isfinite(ratio)) {
        pce_scale(PCE_PROBES, ratio, doubts, doubts);
    }
    return !bounded && ratio > POLYNOMIAL_TAIL_FROM
               ? POLYNOMIAL_CAUTION * fmin(ratio, POLYNOMIAL_TAIL_TO) * probed
               : 0;
}

static pce_status take_over(const pce_blend_problem *problem, const pce_runs *scaled,
                            const pce_conclusion *found, pce_member *member, pce_error *error) {
    const size_t count = problem->runs->count;
    pce_arena *arena = &member->arena;
    double *residuals = PCE_NEW(arena, double, count), *deviations = PCE_NEW(arena, double, count);
    double *means = PCE_NEW(arena, double, PCE_PROBES),
           *doubts = PCE_NEW(arena, double, PCE_PROBES);
    pce_expansion_parts hidden = found->parts;
    hidden.coefficients = PCE_NEW(arena, double, pce_basis_size(found->basis));
    hidden.draws = found->hidden_draws;
    if (arena->failed) {
        return pce_out_of_memory(error);
    }
    for (size_t m = 0; m < count; m++) {
        residuals[m] = found->left_out[m].residual;
        deviations[m] = found->left_out[m].deviation;
    }
    const double caution = problem->designed ? POLYNOMIAL_DESIGNED_CAUTION : POLYNOMIAL_CAUTION;
    member->exact = found->exact;
    member->account =
        (pce_account){count,
                      residuals,
                      deviations,
                      means,
                      doubts,
                      found->noise,
                      {caution * peakedness(scaled), POLYNOMIAL_ALIKE, POLYNOMIAL_BY_SIZE}};
    pce_status status = pce_expansion_assemble(&found->parts, &member->expansion, error);
    if (status == PCE_OK && hidden.draws) {
        status = pce_expansion_assemble(&hidden, &member->hidden, error);
    }
    if (status == PCE_OK) {
        const pce_bundle bundle = pce_expansion_bundle(member->expansion);
        status = pce_probe_bundle(&bundle, PCE_PROBES, problem->probes, means, doubts, error);
        member->tails = beyond_probes(problem->runs->inputs, found->posterior_sd, doubts);
    }
    return status;
}

pce_status pce_fit_polynomial(const pce_blend_problem *problem, const pce_runs *scaled,
                              const pce_monitor *monitor, pce_member *member, pce_error *error) {
    pce_conclusion found = {0};
    pce_status status = conclude(problem, scaled, monitor, &found, error);
    if (status == PCE_OK) {
        status = take_over(problem, scaled, &found, member, error);
    }
    pce_conclusion_clear(&found);
    return status;
}

pce_status pce_fit_kernel(const pce_blend_problem *problem, const pce_runs *scaled,
                          pce_member *member, pce_error *error) {
    pce_kriging *kriging = &member->kriging;
    double *means = PCE_NEW(&member->arena, double, PCE_PROBES);
    double *doubts = PCE_NEW(&member->arena, double, PCE_PROBES);
    if (member->arena.failed) {
        return pce_out_of_memory(error);
    }
    const int threads = pce_blas_hold();
    pce_status status = pce_kriging_fit(problem->axes, scaled, NULL, 0, kriging, error);
    if (status == PCE_OK && isfinite(kriging->deviance)) {
        member->account = (pce_account){kriging->runs.count,
                                        kriging->residuals,
                                        kriging->deviations,
                                        means,
                                        doubts,
                                        pce_kriging_noise(kriging),
                                        {KERNEL_CAUTION, 0, KERNEL_BY_SIZE}};
        status = pce_kriging_predict(kriging, PCE_PROBES, problem->probes, means, doubts, error);
    }
    pce_blas_release(threads);
    return status;
}

static pce_status settle(const pce_blend_problem *problem, const pce_output_scale *scale,
                         const pce_expansion *terms, pce_member *member, double *shortfall,
                         pce_error *error) {
    const pce_account *account = &member->account;
    double *means = PCE_NEW(&member->arena, double, PCE_PROBES);
    double *drawn = PCE_NEW(&member->arena, double, PCE_PROBES);
    if (member->arena.failed) {
        return pce_out_of_memory(error);
    }
    const pce_bundle bundle = pce_expansion_bundle(terms);
    const pce_status status =
        pce_probe_bundle(&bundle, PCE_PROBES, problem->probes, means, drawn, error);
    for (size_t m = 0; m < PCE_PROBES; m++) {
        means[m] = pce_probe_weight(m) * (pce_scale_to_output(scale, means[m]) -
                                          pce_scale_to_output(scale, account->means[m]));
    }
    *shortfall = pce_norm(PCE_PROBES, means);
    const double doubt = pce_norm(PROBES_PLAIN, account->doubts);
    const double captured = fmin(pce_norm(PROBES_PLAIN, drawn) / doubt, 1);
    pce_expansion_parts parts = *pce_expansion_parts_of(terms);
    parts.remainder = hypot(hypot(account->noise, parts.cv_error),
                            doubt * sqrt((1 - captured * captured) / PROBES_PLAIN));
    return status == PCE_OK ? pce_expansion_assemble(&parts, &member->expansion, error) : status;
}

pce_status pce_project_kernel(const pce_blend_problem *problem, const pce_output_scale *scale,
                              double tolerance, size_t draw_count, pce_member *member,
                              double *shortfall, pce_error *error) {
    const pce_kriging_goal goal = {problem->degree, tolerance,       PROBES_PLAIN,
                                   draw_count,      problem->probes, member->account.means};
    pce_expansion *terms = NULL;
    const int threads = pce_blas_hold();
    pce_status status = pce_kriging_expand(&member->kriging, &goal, &terms, error);
    pce_blas_release(threads);
    if (status == PCE_OK) {
        status = settle(problem, scale, terms, member, shortfall, error);
    }
    pce_expansion_free(terms);
    return status;
}
