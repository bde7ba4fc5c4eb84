/* Works out from its first rows how a table is laid out. */
#ifndef EXPERIMENTS_TABLES_LAYOUT_H
#define EXPERIMENTS_TABLES_LAYOUT_H

#include "experiments/tables/head.h"
#include "experiments/tables/table.h"

typedef struct {
    char separator; /* as for cells_split */
    char decimal_mark;
    bool may_be_one_column; /* it is read as two, but the comma may be a decimal one */
    size_t column_count;
    table_column *columns;
    bool named, names_are_comment;
    size_t header; /* the row that named or numbered the columns, or NO_ROW */
    size_t first_data;
} table_layout;

/* Clear the layout even after a failure. */
pce_status layout_detect(const table_head *head, table_layout *layout, pce_error *error);
void layout_clear(table_layout *layout);

/* The refusal of a table that `may_be_one_column`. */
pce_status layout_fail_one_column(const char *label, pce_error *error);

/* The cell that marks a row as a summary of the others, or NULL. */
const char *layout_summary_label(const table_layout *layout, const GPtrArray *cells);

#endif
