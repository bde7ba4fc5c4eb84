#include "pce/adaptive/blend/power.h"

#include "pce/adaptive/blend/tuning.h"
#include "pce/core/tasks.h"
#include "pce/expansion/scale.h"

#include <gsl/gsl_statistics_double.h>
#include <math.h>
#include <pcebench/pce/threads.h>
#include <string.h>

enum { LADDER = sizeof POWERS / sizeof *POWERS, MOST_TRIALS = 2 + LADDER + POWER_REFINEMENTS };

typedef struct {
    double power, deviance;
} trial;

typedef struct {
    pce_pilots *pilots;
    double unit;
    pce_interval range; /* of all the values, over the unit */
    size_t count;
    trial tried[MOST_TRIALS], best;
    pce_shape shape; /* of the last pilot with a fit */
} search;

void pce_pilots_clear(pce_pilots *pilots) {
    pce_candidate_clear(&pilots->linear);
    pce_candidate_clear(&pilots->curved);
}

/* The unit is the middle of the logarithms, which keeps ratios from overflowing. */
static search search_create(const pce_runs *runs, pce_pilots *pilots) {
    double least = 0, most = 0;
    gsl_stats_minmax(&least, &most, runs->values, 1, runs->count);
    const double unit = copysign(sqrt(fabs(least)) * sqrt(fabs(most)), most);
    return (search){pilots, unit, {least / unit, most / unit}, .best = {1, INFINITY}};
}

/* False if some values come so near the pole or the zero that rounding cannot tell them apart. */
static bool resolves(const search *work, double power) {
    const double first = pow(work->range.lo, power), second = pow(work->range.hi, power);
    return fmin(first, second) > SCALE_LEAST_RESOLVED && isfinite(first + second);
}

/* Of the values themselves, so it includes the scale's Jacobian. */
static double deviance_of(const pce_candidate *pilot) {
    double deviance = pilot->checked > 0 ? pilot->kriging.deviance : INFINITY;
    for (size_t m = 0; m < pilot->checked; m++) {
        deviance += 2 * log(fabs(pce_scale_slope(&pilot->scale, pilot->scaled.values[m])));
    }
    return deviance;
}

/* Each pilot starts from the shape of the last. To be the best it must be likelier, and predict
 * within `slack` as well. */
static pce_status try_power(search *work, double power, double slack, pce_error *error) {
    pce_pilots *pilots = work->pilots;
    const pce_candidate *best = work->best.power == 1 ? &pilots->linear : &pilots->curved;
    pce_candidate pilot = {&pilots->problem, &pce_kernel_family,
                           .start = best->checked > 0 ? &work->shape : NULL};
    if (power != 1) {
        pilot.scale = (pce_output_scale){power, 0, work->unit, -INFINITY, INFINITY};
    }
    const pce_status status = pce_candidate_fit(&pilot, NULL, error);
    work->shape = pilot.checked > 0 ? pilot.kriging.process.shape : work->shape;
    const trial made = work->tried[work->count++] = (trial){power, deviance_of(&pilot)};
    if (power == 1 || (made.deviance < work->best.deviance && resolves(work, power) &&
                       pilot.left_out_error < slack * best->left_out_error)) {
        pce_candidate *kept = power == 1 ? &pilots->linear : &pilots->curved;
        pce_candidate_clear(kept);
        *kept = pilot;
        work->best = made;
    } else {
        pce_candidate_clear(&pilot);
    }
    return status;
}

/* The lowest point of the parabola through the best power and its two neighbours, or NaN if that
 * promises no clear gain. */
static double between_neighbours(const search *work) {
    const trial *best = &work->best, *below = NULL, *above = NULL;
    for (const trial *at = work->tried; at < work->tried + work->count; at++) {
        below = at->power < best->power && (!below || at->power > below->power) ? at : below;
        above = at->power > best->power && (!above || at->power < above->power) ? at : above;
    }
    if (!below || !above || fmin(below->deviance, above->deviance) < best->deviance) {
        return NAN;
    }
    const double left = (best->deviance - below->deviance) / (best->power - below->power);
    const double right = (above->deviance - best->deviance) / (above->power - best->power);
    const double bend = (right - left) / (above->power - below->power);
    const double step = -(left + bend * (best->power - below->power)) / (2 * bend);
    return bend * step * step > POWER_CLEAR_GAIN ? best->power + step : NAN;
}

/* Walks down the ladder of powers from 1 while the deviance falls, or else up. */
static pce_status find_power(search *work, pce_error *error) {
    pce_status status = try_power(work, 1, 1, error);
    for (size_t k = 0; status == PCE_OK && k < LADDER &&
                       (k == 0 || work->tried[k].deviance < work->tried[k - 1].deviance);
         k++) {
        status = try_power(work, POWERS[k], POWER_ERROR_SLACK, error);
    }
    if (status == PCE_OK && work->count == 2) {
        status = try_power(work, HIGHEST_POWER, 1, error);
    }
    for (size_t k = 0; status == PCE_OK && k < POWER_REFINEMENTS && work->best.power != 1 &&
                       !isnan(between_neighbours(work));
         k++) {
        status = try_power(work, between_neighbours(work), 1, error);
    }
    return status;
}

/* The scales between which the pilots choose. The regression tends to prefer a lower power than the
 * kernel does, so it tries the whole one below too; and the nearest half, which may be exact. */
enum { LINEAR, LIKELIEST, LOWER, ROUNDED, SCALES };

static bool is_worth_trying(const search *work, const pce_output_scale *scales, size_t k) {
    const double best = work->best.power, power = scales[k].power;
    const bool wanted = k == LOWER ? best < LOWER_POWER_FROM && best > -1
                                   : power != best && power != 1 &&
                                         (power != scales[LOWER].power || best >= LOWER_POWER_FROM);
    return k < LOWER || (wanted && resolves(work, power));
}

typedef struct {
    const search *work;
    pce_blend_problem problem;
    const pce_output_scale *scales;
    const double *by_kernel;
    double errors[SCALES], left_out[SCALES];
} regression_pilots;

/* On peaked values the regression must be far ahead to count. */
static pce_status run_regression_pilot(void *context, size_t k, const pce_monitor *monitor,
                                       pce_error *error) {
    regression_pilots *all = context;
    all->errors[k] = all->left_out[k] = INFINITY;
    if (!is_worth_trying(all->work, all->scales, k)) {
        return PCE_OK;
    }
    pce_candidate pilot = {&all->problem, &pce_regression_family, .scale = all->scales[k]};
    const pce_status status = pce_candidate_fit(&pilot, monitor, error);
    const double kernel = all->by_kernel[k == LINEAR ? LINEAR : LIKELIEST];
    if (pilot.regression.exact) {
        all->errors[k] = all->left_out[k] = 0;
    } else if (pilot.peaked && kernel < FAR_AHEAD * pilot.error) {
        all->errors[k] = fmax(pilot.error, kernel);
    } else if (pilot.checked > 0) {
        all->errors[k] = pilot.error;
        all->left_out[k] = pilot.optimism * pilot.left_out_error;
    }
    pce_candidate_clear(&pilot);
    return status;
}

/* errors [SCALES] by the regression, with 0 where it finds a polynomial; unless the kernel predicts
 * the runs better, and then they stay as they are. */
static pce_status consult_regression(const search *work, const double *probes,
                                     const pce_output_scale *scales, double *errors,
                                     pce_error *error) {
    regression_pilots all = {work, work->pilots->problem, scales, .by_kernel = errors};
    all.problem.probes = probes;
    const pce_status status =
        pce_run_tasks(&(pce_tasks){run_regression_pilot, &all, .count = SCALES}, error);
    for (size_t k = 0; status == PCE_OK && k < SCALES; k++) {
        if (all.left_out[k] < work->pilots->curved.left_out_error) {
            memcpy(errors, all.errors, sizeof all.errors);
        }
    }
    return status;
}

/* Whether the linear pilot expects the output to change sign at any of the remote probes. Where
 * the runs crowd near 0 they show that it levels off there, and the pilot only overshoots. */
static pce_status find_crossing(const search *work, const double *probes, bool *crosses,
                                pce_error *error) {
    enum { REMOTE = PCE_PROBES - PCE_PLAIN_PROBES };
    const pce_kriging *kriging = &work->pilots->linear.kriging;
    if (fabs(kriging->centre) < kriging->spread) {
        return PCE_OK;
    }
    double means[REMOTE], sds[REMOTE];
    const int threads = pce_blas_hold();
    const pce_status status = pce_kriging_predict(
        kriging, REMOTE, probes + PCE_PLAIN_PROBES * pce_inputs_count(kriging->runs.inputs), means,
        sds, error);
    pce_blas_release(threads);
    for (size_t m = 0; status == PCE_OK && m < REMOTE; m++) {
        *crosses = *crosses || copysign(1, work->unit) * means[m] < -CROSSING_SDS * sds[m];
    }
    return status;
}

/* The linear scale wins ties, since its coefficients are the ones that a caller expects. Where it
 * lets the output change sign, which another scale would all but rule out, it wins close calls too.
 */
static pce_status learn_scale(const pce_blend_problem *problem, pce_pilots *pilots,
                              pce_error *error) {
    search work = search_create(&problem->runs, pilots);
    pce_status status = find_power(&work, error);
    const double power = work.best.power;
    const pce_output_scale scales[SCALES] = {
        [LIKELIEST] = {power, 0, work.unit, -INFINITY, INFINITY},
        [LOWER] = {ceil(power) - 1, 0, work.unit, -INFINITY, INFINITY},
        [ROUNDED] = {round(2 * power) / 2 + 0.0, 0, work.unit, -INFINITY, INFINITY}};
    double errors[SCALES] = {pilots->linear.left_out_error, INFINITY, INFINITY, INFINITY};
    if (status == PCE_OK && work.best.deviance < work.tried[0].deviance - POWER_CLEAR_GAIN) {
        errors[LIKELIEST] = pilots->curved.left_out_error;
        if (problem->probes && pce_blend_has(PCE_REGRESSION_PILOTS)) {
            status = consult_regression(&work, problem->probes, scales, errors, error);
        }
    }
    const size_t best = LIKELIEST + gsl_stats_min_index(errors + LIKELIEST, 1, SCALES - LIKELIEST);
    const double gain = errors[LINEAR] / errors[best];
    const bool close = gain > SCALE_LEAST_GAIN &&
                       fmax(gain, pilots->linear.left_out_error / pilots->curved.left_out_error) <
                           SCALE_DECISIVE_GAIN &&
                       problem->probes;
    bool crosses = false;
    if (status == PCE_OK && close && pce_blend_has(PCE_SIGN_CHECK)) {
        status = find_crossing(&work, problem->probes, &crosses, error);
    }
    const bool curved = gain > SCALE_LEAST_GAIN && !crosses;
    const pce_candidate *chosen = curved ? &pilots->curved : &pilots->linear;
    pilots->scale = scales[curved ? best : LINEAR];
    pilots->shape = chosen->checked > 0 ? &chosen->kriging.process.shape : NULL;
    pilots->unsettled = curved && close && pce_blend_has(PCE_LINEAR_RIVAL);
    return status;
}

pce_status pce_choose_scale(const pce_blend_problem *problem, pce_pilots *pilots,
                            pce_error *error) {
    *pilots = (pce_pilots){.problem = *problem};
    pilots->problem.runs.count = pce_min_size(problem->runs.count, PILOT_RUNS);
    pilots->problem.runs.gradients = NULL;
    pilots->problem.probes = NULL;
    pilots->problem.effort = PCE_LOW_EFFORT;
    if (problem->scale == PCE_SCALE_LOG) {
        return pce_log_scale(&problem->runs, &pilots->scale, error);
    }
    return problem->scale == PCE_SCALE_AUTO && problem->axes &&
                   pce_log_scale(&problem->runs, &(pce_output_scale){0}, NULL) == PCE_OK
               ? learn_scale(problem, pilots, error)
               : PCE_OK;
}
