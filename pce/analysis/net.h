/* Evenly spread points for integration. */
#ifndef PCE_ANALYSIS_NET_H
#define PCE_ANALYSIS_NET_H

#include <pcebench/pce/inputs.h>

/* normals [count][width], standard and independent within a row. The count is best a power of two.
 */
pce_status pce_draw_normals(pce_rng *rng, size_t count, size_t width, double *normals,
                            pce_error *error);

/* points [count][input count] of the inputs' law, the same on every call. */
pce_status pce_fixed_points(const pce_inputs *inputs, size_t count, double *points,
                            pce_error *error);

#endif
