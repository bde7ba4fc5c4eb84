/* Testing a whole way of fitting on runs that it has not seen. */
#ifndef PCE_FITTING_VALIDATION_H
#define PCE_FITTING_VALIDATION_H

#include "pce/core/memory.h"

#include <pcebench/pce/fit.h>

typedef pce_status pce_fitter(const pce_runs *runs, const pce_fit_settings *settings,
                              pce_expansion **expansion, pce_fit_info *info, pce_error *error);

/* For a fit to `part` of the `whole` number of runs, which nobody watches. */
pce_fit_settings pce_settings_for_part(const pce_fit_settings *settings, size_t part, size_t whole);

/* Deals the runs into `folds`, and for each of the first `tested` predicts its runs from a fit to
 * the rest. Predictions [runs] are NaN elsewhere, and where the rest does not allow a fit. */
pce_status pce_predict_held_out(pce_fitter *fitter, const pce_runs *runs,
                                const pce_fit_settings *settings, size_t folds, size_t tested,
                                double *predictions, pce_error *error);

/* Replaces `expansion`, the fitter's own for these runs on its scale, by the same with draws
 * of its error from refits. After a failure it is freed, and NULL. */
pce_status pce_resample(pce_fitter *fitter, const pce_runs *runs, const pce_fit_settings *settings,
                        pce_expansion **expansion, pce_error *error);

/* predictions[m] is the value at point m of a fit that never saw that point. Each such fit chooses
 * its degree and tolerance afresh. A prediction is NaN where the other runs do not allow a fit. */
pce_status pce_fit_held_out(const pce_runs *runs, const pce_fit_settings *settings,
                            double *predictions, pce_error *error);

#endif
