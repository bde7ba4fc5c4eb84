/* Points over which a fit's error is averaged. Much of it lies in corners and tails, so the most
 * remote points of a large sample are all among them. */
#ifndef PCE_ADAPTIVE_BLEND_PROBES_H
#define PCE_ADAPTIVE_BLEND_PROBES_H

#include "pce/adaptive/blend/tuning.h"
#include "pce/expansion/bundle.h"

enum { PCE_PROBES = PROBES_PLAIN + PROBES_REMOTE }; /* in that order */

/* The root of a probe's share of the inputs' law. */
double pce_probe_weight(size_t probe);

/* [PCE_PROBES] points, the same for the same inputs. NULL when out of memory. */
const double *pce_draw_probes(const pce_inputs *inputs, pce_arena *arena);

/* The polynomial of a bundle of one output at `count` points, and the RMS of its draws there. */
pce_status pce_probe_bundle(const pce_bundle *bundle, size_t count, const double *points,
                            double *means, double *doubts, pce_error *error);

#endif
