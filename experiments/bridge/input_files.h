/* The files that --inputs and --correlation may name. */
#ifndef EXPERIMENTS_BRIDGE_INPUT_FILES_H
#define EXPERIMENTS_BRIDGE_INPUT_FILES_H

#include "experiments/handles.h"

/* A file of one input a line, or SALib's parameter file, as a list with the same lines. The caller
 * frees `list` with g_free. */
pce_status input_list_read(const char *path, char **list, pce_error *error);

typedef void input_note(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Appends a column's numbers to `values`. `column` is a name, a number from 1, or NULL for the only
 * one. Missing cells, and rows that were passed over, are told to `note` unless it is NULL. */
pce_status input_data_read(const char *path, const char *column, input_note *note, GArray *values,
                           pce_error *error);

/* Fills `matrix` [input count][input count]. With a header, the file may have some of the inputs,
 * in any order. One triangle is enough. */
pce_status input_matrix_read(const char *path, const pce_inputs *inputs, double *matrix,
                             pce_error *error);

#endif
