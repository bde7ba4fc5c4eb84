/* A surrogate: the expansions of one or more named outputs of the same inputs, and their file.
 * Only pointers, sizes and doubles cross this interface, so other languages can call it as it is.
 */
#ifndef PCEBENCH_PCE_SURROGATE_H
#define PCEBENCH_PCE_SURROGATE_H

#include <pcebench/pce/expansion.h>

PCE_BEGIN_API

#define PCE_SURROGATE_FORMAT_VERSION 1
#define PCE_MAX_OUTPUTS 10000

typedef struct pce_surrogate pce_surrogate;

/* A surrogate without outputs. It keeps its own copy of the inputs. */
pce_status pce_surrogate_create(const pce_inputs *inputs, pce_surrogate **surrogate,
                                pce_error *error);
void pce_surrogate_free(pce_surrogate *surrogate);

/* Adds an output under a new UTF-8 name. The surrogate takes over `expansion`, even on failure. */
pce_status pce_surrogate_add(pce_surrogate *surrogate, const char *name, pce_expansion *expansion,
                             pce_error *error);

const pce_inputs *pce_surrogate_inputs(const pce_surrogate *surrogate);
size_t pce_surrogate_input_count(const pce_surrogate *surrogate);
size_t pce_surrogate_output_count(const pce_surrogate *surrogate);
const char *pce_surrogate_output_name(const pce_surrogate *surrogate, size_t output);
const pce_expansion *pce_surrogate_expansion(const pce_surrogate *surrogate, size_t output);

/* values [count][output count] at points [count][input count]. A point outside the inputs' support
 * is extrapolated; pce_inputs_check_point tells. */
pce_status pce_surrogate_evaluate(const pce_surrogate *surrogate, size_t count,
                                  const double *points, double *values, pce_error *error);

/* To and from JSON text. The caller frees `text`. Every number survives exactly. */
pce_status pce_surrogate_format(const pce_surrogate *surrogate, char **text, pce_error *error);
pce_status pce_surrogate_parse(const char *text, size_t length, pce_surrogate **surrogate,
                               pce_error *error);

/* To and from a file. Saving replaces the file whole or not at all. Loading takes "-" for stdin. */
pce_status pce_surrogate_save(const pce_surrogate *surrogate, const char *path, pce_error *error);
pce_status pce_surrogate_load(const char *path, pce_surrogate **surrogate, pce_error *error);

PCE_END_API

#endif
