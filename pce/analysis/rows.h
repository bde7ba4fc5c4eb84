/* What is left open where no inputs were declared, and the rows are all that is known of their law.
 */
#ifndef PCE_ANALYSIS_ROWS_H
#define PCE_ANALYSIS_ROWS_H

#include "pce/analysis/figures.h"

/* Adds the rows' sampling error to the intervals of `figures` [outputs][figure count]. Shapley
 * effects become NaN where the copula misses a dependence of an input that matters. */
pce_status pce_allow_for_rows(const pce_bundle *bundle, pce_estimate *figures, pce_error *error);

/* partners [input count] = for each input, the one on which it depends in the way that the copula
 * misses most; itself if there is none. */
pce_status pce_find_missed_dependence(const pce_inputs *inputs, size_t *partners, pce_error *error);

#endif
