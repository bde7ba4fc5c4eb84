/* The one place where an error estimate becomes an expansion's cv_error, draws and remainder, from
 * which every interval follows. */
#ifndef PCE_EXPANSION_CALIBRATION_H
#define PCE_EXPANSION_CALIBRATION_H

#include <pcebench/pce/expansion.h>
#include <pcebench/pce/runs.h>

#include <math.h>

/* √(whole² − part²), or 0, and free of overflow. */
static inline double pce_remaining_sd(double whole, double part) {
    return part >= whole ? 0 : whole * sqrt(1 - pow(part / whole, 2));
}

/* In the output's units. The parts add in quadrature. */
typedef struct {
    const pce_runs *runs; /* that were fitted */
    double error;         /* of predicting a new run; NaN for no estimate, and then no intervals */
    double noise;    /* the part of that which is the same everywhere; the rest is the draws' */
    double averaged; /* the part of the noise that cv_error is not to count, */
    double tails;    /* and what it is to count too, from beyond the reach of any sample */
    const double *probes; /* from pce_draw_probes, or NULL */
} pce_error_estimate;

/* Assembles the parts, whose draws were made for their own cv_error. First the estimate is checked
 * against the runs: it is never under the RMS by which the finished expansion misses them. */
pce_status pce_calibrate(const pce_expansion_parts *given, const pce_error_estimate *estimate,
                         pce_expansion **expansion, pce_error *error);

#endif
