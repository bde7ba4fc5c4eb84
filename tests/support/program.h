/* End-to-end tests. Each test program has a temporary folder, which is its working directory from
 * the first of these calls on, and is removed at exit. What they return lives until then. */
#ifndef TESTS_SUPPORT_PROGRAM_H
#define TESTS_SUPPORT_PROGRAM_H

#include "tests/support/check.h"

typedef struct {
    int status; /* the exit status, or 128 + the signal */
    const char *out, *err;
} program_result;

/* Runs a line of /bin/sh, given in printf's style. `pcebench` there is the program under test,
 * and $DATA is tests/data: run_shell("pcebench model - < \"$DATA/points.csv\""). */
program_result run_shell(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Empties the temporary folder. */
void scratch_reset(void);
void scratch_write(const char *path, const char *text);
const char *scratch_read(const char *path); /* NULL if there is no such file */

bool check_exit(program_result result, int status, const char *message, const char *file,
                unsigned line);
#define CHECK_SUCCESS(result) check_exit((result), 0, "", __FILE__, __LINE__)
/* The exit status, and a part of what went to stderr. */
#define CHECK_EXIT(result, status, message)                                                        \
    check_exit((result), (status), (message), __FILE__, __LINE__)

#endif
