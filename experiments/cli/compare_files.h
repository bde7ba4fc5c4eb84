/* A gate's outcome, for other programs to read. The caller frees both texts with g_free. */
#ifndef EXPERIMENTS_CLI_COMPARE_FILES_H
#define EXPERIMENTS_CLI_COMPARE_FILES_H

#include "experiments/studies/compare.h"
#include <pcebench/study.h>

char *gate_json(const study_gate *gate);

/* A test suite for each study, with a case for each row and one for the problem. */
char *gate_junit(const study_gate *gate);

/* "100", "100, 8" with a sparsity, or "all". */
char *change_size(const study_change *change);

#endif
