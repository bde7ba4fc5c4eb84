/* Trials as rows of a table: trials.csv and, with the seconds of each stage, the journal. */
#ifndef EXPERIMENTS_STUDIES_TRIAL_ROWS_H
#define EXPERIMENTS_STUDIES_TRIAL_ROWS_H

#include "experiments/studies/plan.h"
#include "experiments/tables/csv.h"
#include "experiments/tables/table.h"

#include <pcebench/study.h>

extern const char *const stage_names[STUDY_STAGES];

/* The header line. The caller frees it with g_free. */
char *trial_rows_header(study_kind kind, bool timed);

/* `seconds` [STUDY_STAGES] is NULL unless the table is timed. */
void trial_rows_write(csv_writer *csv, study_kind kind, const study_trial_key *key,
                      const study_trial *outcome, const double *seconds);

/* Stores every row in the study_results at `context`. If those have no cells yet, the rows make
 * them. */
pce_status trial_rows_read(void *context, table *source, pce_error *error);

/* A whole number from the current row, or 0 for TABLE_NO_COLUMN. */
pce_status table_optional_count(table *source, size_t column, size_t *count, pce_error *error);

#endif
