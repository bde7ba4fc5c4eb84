/* Points over which a fit's error is averaged. Much of it lies in corners and tails, so the most
 * remote points of a large sample are all among them. */
#ifndef PCE_EXPANSION_PROBES_H
#define PCE_EXPANSION_PROBES_H

#include "pce/core/memory.h"

#include <pcebench/pce/expansion.h>

enum { PCE_PLAIN_PROBES = 768, PCE_PROBES = 1024 }; /* the remote ones come last */

/* The root of a probe's share of the inputs' law. */
double pce_probe_weight(size_t probe);

/* [PCE_PROBES] points, the same for the same inputs. NULL when out of memory. */
const double *pce_draw_probes(const pce_inputs *inputs, pce_arena *arena);

/* The polynomial at `count` points, and the RMS of its draws there. */
pce_status pce_probe_parts(const pce_expansion_parts *parts, size_t count, const double *points,
                           double *means, double *sds, pce_error *error);

#endif
