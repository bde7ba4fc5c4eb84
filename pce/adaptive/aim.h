/* The design for a probability: it spends the runs on a threshold of the output. */
#ifndef PCE_ADAPTIVE_AIM_H
#define PCE_ADAPTIVE_AIM_H

#include "pce/runs/event.h"

#include <pcebench/pce/runs.h>

/* From the settings' pointers, which may be NULL. Fails on a threshold that is not finite. */
pce_status pce_aim_read(const double *above, const double *below, pce_event *aim, pce_error *error);
bool pce_is_aimed(const pce_event *aim);

/* Fills `batch` [size][input count]. In `told`, NaN is a failed run, and the points go on past its
 * count up to `known` with those that are still out. */
pce_status pce_aim_design(const pce_event *aim, const pce_runs *told, size_t known, pce_rng *rng,
                          size_t size, double *batch, pce_error *error);

#endif
