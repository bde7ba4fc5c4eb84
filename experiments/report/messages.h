/* What the program tells its user on stderr. */
#ifndef EXPERIMENTS_REPORT_MESSAGES_H
#define EXPERIMENTS_REPORT_MESSAGES_H

#include "experiments/tables/points.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Users' text without the control characters that a terminal would obey. Free it with g_free. */
char *printable(const char *text);

/* One line, "pcebench: …". */
void note(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Names any modes of a random field that are under rounding level. */
void note_lost_modes(size_t lost, size_t dimension);

/* Names the columns of a table that are not among `used`, if there are any. */
void note_skipped_columns(const table *source, size_t used_count, const size_t *used);

/* Names the rows that were passed over and may be data. Call it after the last row. */
void note_passed_rows(const table *source);

/* Both of those, and the columns that were taken in order. */
void note_points(const point_table *points);

/* Start one as progress meter = {.label = "trials"}. */
typedef struct {
    const char *label;
    int64_t start_time, shown_time; /* microseconds */
    size_t start_done;
    double seconds_left; /* the caller's estimate, for steps of unequal length; 0 for none */
} progress;

/* Shows "LABEL: done/total" and the time remaining: in place on a terminal, and otherwise as a line
 * every few seconds. Call it once before the work, with what is done already. One thread at a time.
 */
void progress_update(progress *meter, size_t done, size_t total);

/* Shows "LABEL: 37%" and the time remaining, but nothing for work that ends within 2 s of its first
 * call. It never cancels. */
pce_monitor progress_monitor(progress *meter);

#endif
