#include "pce/adaptive/blend/scales.h"

#include "pce/adaptive/blend/account.h"
#include "pce/adaptive/kernel/kriging.h"
#include "pce/expansion/scale.h"

#include <gsl/gsl_statistics_double.h>
#include <math.h>

bool pce_is_scalable(const pce_runs *runs) {
    pce_output_scale scale;
    return pce_log_scale(runs, &scale, NULL) == PCE_OK;
}

/* The unit is the value nearest the middle of the logarithms, which keeps ratios from overflowing.
 */
pce_output_scale pce_scale_of_power(const pce_runs *runs, double power) {
    double least = 0, most = 0, unit = runs->values[0];
    gsl_stats_minmax(&least, &most, runs->values, 1, runs->count);
    const double middle = least * sqrt(most / least);
    for (size_t m = 0; m < runs->count; m++) {
        unit =
            fabs(log(runs->values[m] / middle)) < fabs(log(unit / middle)) ? runs->values[m] : unit;
    }
    return (pce_output_scale){.power = power, .unit = unit, .low = -INFINITY, .high = INFINITY};
}

bool pce_scale_resolves(const pce_output_scale *scale, const pce_runs *runs) {
    double ends[2];
    gsl_stats_minmax(&ends[0], &ends[1], runs->values, 1, runs->count);
    const double first = pow(ends[0] / scale->unit, scale->power),
                 second = pow(ends[1] / scale->unit, scale->power);
    return fmin(first, second) > SCALE_LEAST_RESOLVED && isfinite(first + second);
}

/* How far z may go on from `end`, in the direction `sign`. From there the scale multiplies y by
 * (1 + t)^(1/power), so t = −1 is its pole or its zero, of which `gap` is to be left. */
static double reach(double power, double end, double sign, double gap) {
    const double share = fmax(expm1(power * sign * SCALE_MOST_GROWTH), gap - 1);
    return power == 0 ? SCALE_MOST_GROWTH : fabs(share * (end + 1 / power));
}

/* With a power of at most 0, y only tends to 0 below the runs, which needs no margin. */
void pce_scale_limit(pce_output_scale *scale, const pce_runs *scaled, double error) {
    if (scale->unit == 0) {
        return;
    }
    double least = 0, most = 0;
    gsl_stats_minmax(&least, &most, scaled->values, 1, scaled->count);
    const double digits = log10(gsl_stats_absdev(scaled->values, 1, scaled->count) / error);
    const double trust = fmin(fmax(digits, SCALE_LEAST_DIGITS), SCALE_MOST_DIGITS);
    const double margin = (most - least) * SCALE_MARGIN_A_DIGIT * trust;
    const double gap = pow(SCALE_GAP_A_DIGIT, trust);
    scale->low =
        least - fmin(reach(scale->power, least, -1, gap), scale->power > 0 ? margin : INFINITY);
    scale->high = most + fmin(reach(scale->power, most, 1, gap), margin);
}

/* A power, with its deviance and its left-out error in the output's units. */
typedef struct {
    double power, deviance, error;
    pce_shape shape;
} trial;

typedef struct {
    const pce_axes *axes;
    pce_runs runs;
    pce_output_scale scale;
    size_t count;
    trial tried[SCALE_MOST_TRIALS];
} scout;

static const trial *likeliest(const scout *work, double most_error) {
    const trial *best = NULL;
    for (const trial *at = work->tried; at < work->tried + work->count; at++) {
        best = at->error <= most_error && (!best || at->deviance < best->deviance) ? at : best;
    }
    return best ? best : work->tried;
}

/* The deviance of the values themselves includes the scale's Jacobian. */
static pce_status try_power(scout *work, double power, pce_error *error) {
    pce_output_scale scale = work->scale;
    scale.power = power;
    pce_arena arena = {0};
    const pce_runs scaled = pce_runs_on_scale(&work->runs, &scale, &arena);
    const pce_shape *start = work->count > 0 ? &likeliest(work, INFINITY)->shape : NULL;
    pce_kriging kriging = {0};
    const pce_status status =
        arena.failed
            ? pce_out_of_memory(error)
            : pce_kriging_fit(work->axes, &scaled, start, KRIGING_REFINING_STEPS, &kriging, error);
    trial *made = &work->tried[work->count++];
    *made = (trial){power, INFINITY, INFINITY, kriging.process.shape};
    if (status == PCE_OK && isfinite(kriging.deviance)) {
        made->deviance = kriging.deviance;
        for (size_t m = 0; m < scaled.count; m++) {
            made->deviance += 2 * (1 - power) * log(work->runs.values[m] / scale.unit);
        }
        pce_scale_limit(&scale, &scaled, INFINITY);
        made->error = pce_left_out_error(&scaled, kriging.residuals, &scale);
    }
    pce_kriging_clear(&kriging);
    pce_arena_free(&arena);
    return status;
}

/* The lowest point of the parabola through the likeliest power and its two neighbours, or NaN if
 * that promises no clear gain. */
static double between_neighbours(const scout *work) {
    const trial *best = likeliest(work, INFINITY), *below = NULL, *above = NULL;
    for (const trial *at = work->tried; at < work->tried + work->count; at++) {
        below = at->power < best->power && (!below || at->power > below->power) ? at : below;
        above = at->power > best->power && (!above || at->power < above->power) ? at : above;
    }
    if (!below || !above) {
        return NAN;
    }
    const double left = (best->deviance - below->deviance) / (best->power - below->power);
    const double right = (above->deviance - best->deviance) / (above->power - best->power);
    const double bend = (right - left) / (above->power - below->power);
    const double step = -(left + bend * (best->power - below->power)) / (2 * bend);
    return bend * step * step > SCALE_CLEAR_GAIN ? best->power + step : NAN;
}

/* Walks down the ladder of powers from 1 while the deviance falls, or else up. */
static pce_status search(scout *work, pce_error *error) {
    pce_status status = try_power(work, 1, error);
    for (size_t k = 0; status == PCE_OK && k < sizeof SCALE_POWERS / sizeof SCALE_POWERS[0] &&
                       likeliest(work, INFINITY) == &work->tried[k];
         k++) {
        status = try_power(work, SCALE_POWERS[k], error);
    }
    if (status == PCE_OK && likeliest(work, INFINITY) == work->tried) {
        status = try_power(work, SCALE_HIGHEST_POWER, error);
    }
    for (size_t k = 0; status == PCE_OK && k < SCALE_REFINEMENTS; k++) {
        const double power = between_neighbours(work);
        if (isnan(power) || likeliest(work, INFINITY) == work->tried) {
            break;
        }
        status = try_power(work, power, error);
    }
    return status;
}

pce_status pce_scout_power(const pce_axes *axes, const pce_runs *runs, double *power, double *gain,
                           pce_error *error) {
    scout work = {axes, *runs, pce_scale_of_power(runs, 1), .count = 0};
    work.runs.count = pce_min_size(runs->count, SCALE_SCOUTED_RUNS);
    work.runs.gradients = NULL;
    const pce_status status = search(&work, error);
    double least = INFINITY;
    for (size_t k = 0; k < work.count; k++) {
        least = fmin(least, work.tried[k].error);
    }
    const trial *best = likeliest(&work, SCALE_ERROR_SLACK * least);
    const trial *linear = work.tried;
    work.scale.power = best->power;
    const bool clear = best->deviance < linear->deviance - SCALE_CLEAR_GAIN &&
                       linear->error > SCALE_LEAST_GAIN * best->error &&
                       pce_scale_resolves(&work.scale, runs);
    *power = clear ? best->power : 1;
    *gain = clear ? linear->error / best->error : 1;
    return status;
}
