#include "pce/expansion/scale.h"

#include <float.h>
#include <math.h>
#include <string.h>

/* The logarithm holds to this many times the runs' own range above them, and at least this far. */
static const double LOG_RANGES = 2, LOG_MARGIN = 2;

pce_status pce_scale_find(const char *name, pce_scale_choice *choice, pce_error *error) {
    static const char *const names[] = {
        [PCE_SCALE_AUTO] = "auto", [PCE_SCALE_LINEAR] = "linear", [PCE_SCALE_LOG] = "log"};
    *choice = PCE_SCALE_DEFAULT;
    for (pce_scale_choice known = PCE_SCALE_AUTO; name && known <= PCE_SCALE_LOG; known++) {
        *choice = strcmp(name, names[known]) == 0 ? known : *choice;
    }
    return name && *choice == PCE_SCALE_DEFAULT
               ? pce_fail(error, PCE_INVALID, "the scale is auto, linear or log, not '%s'", name)
               : PCE_OK;
}

static double nearest_curved(const pce_output_scale *scale, double z) {
    return z < scale->low ? scale->low : z > scale->high ? scale->high : z;
}

static double log_of_ratio(const pce_output_scale *scale, double z) {
    return scale->power == 0 ? z : log1p(scale->power * z) / scale->power;
}

double pce_scale_slope(const pce_output_scale *scale, double z) {
    return scale->unit == 0 ? 1
                            : scale->unit * exp((1 - scale->power) *
                                                log_of_ratio(scale, nearest_curved(scale, z)));
}

double pce_scale_to_output(const pce_output_scale *scale, double z) {
    if (scale->unit == 0) {
        return z;
    }
    const double curved = nearest_curved(scale, z);
    const double y = scale->origin + scale->unit * exp(log_of_ratio(scale, curved));
    return z == curved ? y : y + (z - curved) * pce_scale_slope(scale, curved);
}

double pce_scale_to_polynomial(const pce_output_scale *scale, double y) {
    if (scale->unit == 0) {
        return y;
    }
    const double logarithm = log(fmax((y - scale->origin) / scale->unit, 0));
    const double z = scale->power == 0 ? logarithm : expm1(scale->power * logarithm) / scale->power;
    const double curved = nearest_curved(scale, z);
    return z == curved
               ? z
               : curved + (y - pce_scale_to_output(scale, curved)) / pce_scale_slope(scale, curved);
}

pce_status pce_log_scale(const pce_runs *runs, pce_output_scale *scale, pce_error *error) {
    const double sign = runs->values[0] < 0 ? -1 : 1;
    double least = INFINITY, most = 0;
    for (size_t m = 0; m < runs->count; m++) {
        if (!(sign * runs->values[m] > 0)) {
            return pce_fail(error, PCE_INVALID,
                            "the log scale needs values of one sign, and not 0, but run %zu has %g",
                            m + 1, runs->values[m]);
        }
        least = fmin(least, fabs(runs->values[m]));
        most = fmax(most, fabs(runs->values[m]));
    }
    const double high = LOG_MARGIN + LOG_RANGES * (log(most) - log(least));
    const double room = log(DBL_MAX) / 2 - fmax(log(most), 0);
    *scale = (pce_output_scale){
        .unit = sign * most, .low = -INFINITY, .high = fmax(fmin(high, room), 0)};
    return PCE_OK;
}

pce_runs pce_runs_on_scale(const pce_runs *runs, const pce_output_scale *scale, pce_arena *arena) {
    const size_t width = runs->gradients ? pce_inputs_count(runs->inputs) : 0;
    double *values = PCE_NEW(arena, double, runs->count);
    double *gradients = PCE_NEW(arena, double, (runs->count * width));
    for (size_t m = 0; !arena->failed && m < runs->count; m++) {
        values[m] = pce_scale_to_polynomial(scale, runs->values[m]);
        for (size_t k = m * width; k < (m + 1) * width; k++) {
            gradients[k] = runs->gradients[k] / pce_scale_slope(scale, values[m]);
        }
    }
    pce_runs scaled = *runs;
    scaled.values = values;
    scaled.gradients = runs->gradients ? gradients : NULL;
    return scaled;
}
