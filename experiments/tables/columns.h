/* Tables as arrays of numbers. */
#ifndef EXPERIMENTS_TABLES_COLUMNS_H
#define EXPERIMENTS_TABLES_COLUMNS_H

#include "experiments/tables/table.h"

/* The most numbers that are read into memory from one table: 2 GB. */
#define TABLE_MAX_VALUES 250000000
pce_status table_fail_too_large(const table *source, pce_error *error);

/* Whether a column holds numbers that are data, or has a name and should: it is no id or text, and
 * is not ignored. */
bool table_holds_data(const table *source, size_t column);

bool table_is_weight(const table *source, size_t column); /* it is named row_weight */

/* For a column without a name that may be an input, or only count the rows. */
pce_status table_fail_counter(const table *source, size_t column, pce_error *error);

/* Marks the columns that are no inputs: row_weight, derivatives of other columns, and those named
 * in `outputs`, a list that ends in NULL, or NULL. The caller frees the result with g_free. */
bool *table_reserved_columns(const table *source, const char *const *outputs);

/* The columns that hold data, but for those that are reserved if `excluded` is not NULL.
 * The caller frees the result with g_free. */
size_t *table_data_columns(const table *source, const char *const *excluded, size_t *count);

/* All remaining rows of the data columns, [rows][columns]. There must be at least one number.
 * The caller frees `values` with g_free. */
pce_status table_read_matrix(table *source, size_t *rows, size_t *columns, double **values,
                             pce_error *error);

#endif
