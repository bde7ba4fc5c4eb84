/* Inputs and their dependence as JSON. */
#ifndef PCE_INPUTS_JSON_H
#define PCE_INPUTS_JSON_H

#include "pce/core/json.h"

#include <pcebench/pce/inputs.h>

/* Null if it is NaN, and otherwise a pair, with null for an infinite end. */
json_t *pce_interval_json(pce_interval interval);

/* A new object with the list "inputs", and "correlation" or "rows" if they are dependent. NULL when
 * out of memory. */
json_t *pce_inputs_to_json(const pce_inputs *inputs);

/* Reads those keys of `object`, and passes over any others. */
pce_status pce_inputs_from_json(const json_t *object, pce_inputs **inputs, pce_error *error);

#endif
