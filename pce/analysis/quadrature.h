/* Statistics of outputs of a few independent inputs, by a product of Gauss rules. */
#ifndef PCE_ANALYSIS_QUADRATURE_H
#define PCE_ANALYSIS_QUADRATURE_H

#include "pce/analysis/integral.h"

/* estimates [outputs][figure count]. `settled` [outputs] is false, and an output's are not to be
 * used, if no rule of a reasonable size has converged. */
pce_status pce_figures_by_quadrature(const pce_bundle *bundle, pce_estimate *estimates,
                                     bool *settled, pce_error *error);

#endif
