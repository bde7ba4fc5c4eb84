/* The figures of a bundle by the cheapest way that is open: from its coefficients, by a Gauss rule
 * or by sampling. Their intervals hold its draws and the error of integration, and no more. */
#ifndef PCE_ANALYSIS_FIGURES_H
#define PCE_ANALYSIS_FIGURES_H

#include "pce/analysis/exact.h"

#include <pcebench/pce/analysis.h>

/* estimates [outputs][figure count]. Without `indices` they may lack them. Integration stops well
 * under `fit_error`, which may be NaN. */
pce_status pce_estimate_figures(const pce_bundle *bundle, double fit_error, bool indices,
                                pce_estimate *estimates, pce_error *error);

/* The same by sampling, for the outputs that are `chosen` [outputs]. The others are left alone. */
pce_status pce_integrate_chosen(const pce_bundle *bundle, const bool *chosen, double fit_error,
                                bool indices, pce_estimate *estimates, pce_error *error);

/* What a small sample shows of an output. */
typedef struct {
    double sd;  /* within its bounds */
    double cut; /* the RMS of what they take off */
} pce_glance;

pce_status pce_glance_at(const pce_bundle *bundle, pce_glance *glances, pce_error *error);

/* Whether the bounds take off enough to show in the figures. */
bool pce_is_cut(pce_glance glance);

static inline pce_estimate pce_clamp_estimate(pce_interval bounds, pce_estimate of) {
    return (pce_estimate){pce_clamp(bounds, of.value), pce_clamp(bounds, of.low),
                          pce_clamp(bounds, of.high)};
}

#endif
