/* From errors on a field's scale to errors in its outputs' own units. */
#ifndef PCE_FITTING_FIELD_UNITS_H
#define PCE_FITTING_FIELD_UNITS_H

#include "pce/fitting/field/field.h"
#include "pce/fitting/field/skeleton.h"

/* slopes [the field's outputs] = the RMS error of each in its units, over that on the scale.
 * `fits` [skeleton count] are the members', on the scale. */
pce_status pce_error_slopes(const pce_field *field, const pce_skeleton *skeleton,
                            pce_expansion *const *fits, double *slopes, pce_error *error);

#endif
