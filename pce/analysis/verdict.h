/* The findings and the verdict on each output. */
#ifndef PCE_ANALYSIS_VERDICT_H
#define PCE_ANALYSIS_VERDICT_H

#include "pce/surrogate/surrogate.h"

/* Judges every output of a surrogate by the runs that it was fitted to. */
pce_status pce_judge(pce_surrogate *surrogate, const pce_run_table *table, pce_error *error);

/* Judges one output whose runs are not known, by its error alone. */
pce_status pce_judge_error(pce_surrogate *surrogate, size_t output, pce_error *error);

/* What the error alone means for the user, or NULL if it is small. */
const char *pce_error_advice(const pce_assessment *assessment);

/* Whether the Shapley effects are withheld. */
static inline bool pce_lacks_effects(const pce_statistics *of) {
    return of->shapley && of->sd.value > 0 && isnan(of->shapley->value);
}

#endif
