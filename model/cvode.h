/* The second forward solver. It shares the field with the elements, but no discretisation. */
#ifndef MODEL_CVODE_H
#define MODEL_CVODE_H

#include "model/fem.h"

/* Both sides' resistance ∫ 1/a and rise ∫ s/a, for the series of log a from fwd_kl_combine.
 * They are NaN if the field is too steep to integrate. */
fwd_status fwd_cvode_sides(const fwd_kl *kl, const double *series, fwd_side sides[FWD_SIDES],
                           fwd_error *error);

#endif
