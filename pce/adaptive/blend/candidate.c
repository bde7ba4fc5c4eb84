/* Sums of squares go through hypot, since outputs may be of any size. */
#include "pce/adaptive/blend/candidate.h"

#include "pce/adaptive/blend/tuning.h"
#include "pce/core/vectors.h"
#include "pce/expansion/calibration.h"
#include "pce/expansion/scale.h"
#include "pce/inputs/joint.h"

#include <gsl/gsl_statistics_double.h>
#include <math.h>

void pce_candidate_clear(pce_candidate *candidate) {
    pce_expansion_free(candidate->expansion);
    pce_conclusion_clear(&candidate->regression);
    pce_kriging_clear(&candidate->kriging);
    pce_arena_free(&candidate->arena);
    *candidate = (pce_candidate){0};
}

/* How far z may go on from `end` for log y to change by `growth`. From there the scale multiplies y
 * by (1 + t)^(1/power), so t = −1 is its pole or its zero, of which `gap` is to be left. */
static double reach(double power, double end, double growth, double gap) {
    const double share = fmax(expm1(power * growth), gap - 1);
    return fabs(power == 0 ? growth : share * (end + 1 / power));
}

/* The better the fit, the further its curve is trusted beyond the runs. Then the tangents take
 * over, on both sides, so that no value is impossible. */
static void limit_scale(pce_candidate *of) {
    const pce_runs *scaled = &of->scaled;
    const double error = pce_norm(of->checked, of->residuals) / sqrt((double)of->checked);
    const double digits = log10(gsl_stats_absdev(scaled->values, 1, scaled->count) / error);
    const double trust = fmin(fmax(digits, SCALE_LEAST_DIGITS), SCALE_MOST_DIGITS);
    double least = 0, most = 0;
    gsl_stats_minmax(&least, &most, scaled->values, 1, scaled->count);
    const double margin = (most - least) * SCALE_MARGIN_A_DIGIT * trust;
    const double power = of->scale.power, gap = pow(SCALE_GAP_A_DIGIT, trust);
    /* Under a power of 0, z falls ever faster as y nears 0, so that margin is one of log y. */
    of->scale.low =
        least - (power < 0
                     ? reach(power, least, -SCALE_MOST_GROWTH * trust / SCALE_MOST_DIGITS, gap)
                     : fmin(reach(power, least, -SCALE_MOST_GROWTH, gap), margin));
    of->scale.high = most + fmin(reach(power, most, SCALE_MOST_GROWTH, gap), margin);
}

/* Sets the left-out predictions and their error, and returns the error that the posterior expected.
 * A run far less certain than `usual`, as in a tail where a design has put it, counts for less. */
static double leave_out(pce_candidate *of, double usual) {
    const pce_runs *runs = &of->problem->runs;
    const double cap = pce_blend_has(PCE_LEVERAGE_CAP) ? LEVERAGE_CAP : INFINITY;
    double misses = 0, expected = 0, total = 0;
    for (size_t m = 0; m < of->checked; m++) {
        const double z = of->scaled.values[m] - of->residuals[m];
        const double size = fabs(pce_scale_slope(&of->scale, z)) * of->deviations[m];
        of->left_out[m] = pce_scale_to_output(&of->scale, z);
        if (!isnan(of->left_out[m])) {
            const double weight = pce_run_weight(runs, m) / pce_run_weight(runs, 0);
            const double capped = weight * fmin(cap * usual / size, 1);
            total = hypot(total, weight);
            misses = hypot(misses, capped * (runs->values[m] - of->left_out[m]));
            expected = hypot(expected, capped * size);
        }
    }
    of->left_out_error = misses / total;
    return expected / total;
}

static bool is_bounded(const pce_inputs *inputs) {
    size_t i = 0;
    while (i < pce_inputs_count(inputs) && pce_input_is_bounded(pce_inputs_at(inputs, i))) {
        i++;
    }
    return i == pce_inputs_count(inputs);
}

/* By how much the regression's own standard deviation passes what the probes can account for. */
static double unprobed_spread(const pce_candidate *of) {
    const pce_expansion_parts *parts = &of->regression.parts;
    double probed = 0;
    for (size_t m = 0; m < PCE_PROBES; m++) {
        probed = hypot(probed, pce_probe_weight(m) * (of->means[m] - parts->coefficients[0]));
    }
    const double whole = pce_norm(pce_basis_size(parts->basis) - 1, parts->coefficients + 1);
    return pce_remaining_sd(whole, PROBED_SPREAD_MARGIN * probed);
}

/* The posterior's RMS deviation over the inputs' law. A polynomial's can lie where no probe falls:
 * within bounds that is a narrow edge, which counts in full, and otherwise a far tail. */
static double probe(pce_candidate *of) {
    double on_scale = 0, sd = 0;
    for (size_t m = 0; m < PCE_PROBES; m++) {
        const double slope = pce_scale_slope(&of->scale, of->means[m]) * pce_probe_weight(m);
        of->slope = hypot(of->slope, slope);
        sd = hypot(sd, slope * of->sds[m]);
        on_scale = hypot(on_scale, pce_probe_weight(m) * of->sds[m]);
    }
    const double ratio = pce_blend_has(PCE_OVERALL_SD) ? of->overall_sd / on_scale : 0;
    if (!(ratio > 1 && isfinite(ratio))) {
        return sd;
    }
    if (is_bounded(of->scaled.inputs)) {
        return ratio * sd;
    }
    of->tails = ratio > TAIL_RATIO ? of->optimism * fmin(ratio, MOST_TAIL_RATIO) * sd : 0;
    of->swing = pce_inputs_independent(of->scaled.inputs)
                    ? of->slope * fmin(unprobed_spread(of), of->overall_sd)
                    : 0;
    return sd;
}

/* The error is the geometric mean of two estimates: the left-out runs' own, and the posterior's
 * over the inputs' law, scaled by how those runs bore it out. Where the runs themselves are that
 * law the first is taken as it is. A few terms that fit the runs exactly know their error better.
 */
static void estimate_error(pce_candidate *of) {
    double sd = probe(of);
    const double noise = of->slope * of->noise_sd;
    const bool exact = of->regression.exact;
    const bool of_rows = pce_inputs_rows(of->scaled.inputs, NULL) > 0;
    const double expected = leave_out(of, of_rows ? INFINITY : hypot(sd, noise));
    if (of_rows && !exact) {
        sd = pce_remaining_sd(expected, noise);
    }
    const double ratio = of->left_out_error / sqrt(expected) / sqrt(hypot(sd, noise));
    const double borne_out = isnormal(ratio) && !exact ? fmax(ratio, LEAST_INFLATION) : 1;
    of->inflation = borne_out * (of_rows ? 1 : of->optimism);
    of->noise = borne_out * noise;
    of->undetermined = of->slope * of->regression.parts.undetermined;
    of->error = hypot(of->inflation * sd, of->noise);
}

pce_status pce_candidate_fit(pce_candidate *of, const pce_monitor *monitor, pce_error *error) {
    const pce_runs *runs = &of->problem->runs;
    of->scaled = of->scale.unit == 0 ? *runs : pce_runs_on_scale(runs, &of->scale, &of->arena);
    of->residuals = PCE_NEW(&of->arena, double, runs->count);
    of->deviations = PCE_NEW(&of->arena, double, runs->count);
    of->left_out = PCE_NEW(&of->arena, double, runs->count);
    of->means = PCE_NEW(&of->arena, double, PCE_PROBES);
    of->sds = PCE_NEW(&of->arena, double, PCE_PROBES);
    of->error = of->left_out_error = INFINITY;
    const pce_status status =
        of->arena.failed ? pce_out_of_memory(error) : of->family->fit(of, monitor, error);
    if (status != PCE_OK || of->checked == 0) {
        of->checked = 0;
        return status == PCE_FAILED ? PCE_OK : status;
    }
    if (of->scale.unit != 0) {
        limit_scale(of);
    }
    if (of->problem->probes) {
        estimate_error(of);
    } else {
        leave_out(of, INFINITY);
    }
    return PCE_OK;
}
