#include "experiments/report/messages.h"

#include <glib.h>
#include <stdio.h>
#include <unistd.h>

/* On a terminal, each message replaces the progress line. */
static const char *line_start(void) {
    return isatty(STDERR_FILENO) ? "\r\033[K" : "";
}

char *printable(const char *text) {
    char *copy = g_utf8_make_valid(text, -1);
    for (char *next = copy; *next; next++) {
        if (g_ascii_iscntrl(*next) && *next != '\n') {
            *next = ' ';
        }
    }
    return copy;
}

void note(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autofree char *shown = printable(text);
    fprintf(stderr, "%spcebench: %s\n", line_start(), shown);
}

static char *format_duration(double seconds) {
    if (seconds < 100) {
        return g_strdup_printf("%.*f s", seconds < 10, seconds);
    }
    return seconds < 6000 ? g_strdup_printf("%.0f min", seconds / 60)
                          : g_strdup_printf("%.1f h", seconds / 3600);
}

/* Whether it is time for another line. The first call starts the clock. */
static bool is_due(progress *meter, bool finished) {
    const int64_t now = g_get_monotonic_time();
    if (meter->start_time == 0) {
        meter->start_time = meter->shown_time = now;
    }
    const int64_t interval = isatty(STDERR_FILENO) ? G_USEC_PER_SEC / 10 : 2 * G_USEC_PER_SEC;
    return finished || now - meter->shown_time >= interval;
}

/* `share` is what is done of the work that was left at the start. Under `least_share`, it
 * says too little of the time remaining. */
static void show(progress *meter, const char *amount, double share, double least_share) {
    meter->shown_time = g_get_monotonic_time();
    const bool finished = share >= 1;
    const double elapsed = (double)(meter->shown_time - meter->start_time) / G_USEC_PER_SEC;
    const double left =
        meter->seconds_left > 0 ? meter->seconds_left : elapsed * (1 - share) / share;
    const bool early = share < least_share;
    g_autofree char *duration = format_duration(finished || early ? elapsed : left);
    fprintf(stderr, "%s%s: %s%s%s%s%s", line_start(), meter->label, amount,
            finished ? " in "
            : early  ? " after "
                     : ", about ",
            duration, finished || early ? "" : " remaining",
            finished || !isatty(STDERR_FILENO) ? "\n" : "");
}

void progress_update(progress *meter, size_t done, size_t total) {
    meter->start_done = meter->start_time == 0 ? done : meter->start_done;
    if (is_due(meter, done >= total) && done > meter->start_done) {
        g_autofree char *amount = g_strdup_printf("%zu/%zu", done, total);
        show(meter, amount,
             done >= total
                 ? 1
                 : (double)(done - meter->start_done) / (double)(total - meter->start_done),
             0);
    }
}

static bool show_share(void *context, double done) {
    enum { QUIET_TIME = 2 * G_USEC_PER_SEC };
    progress *meter = context;
    const bool due = is_due(meter, done >= 1), ended = meter->start_done > 0;
    if (due && !ended && g_get_monotonic_time() - meter->start_time >= QUIET_TIME) {
        g_autofree char *amount = g_strdup_printf("%d%%", (int)(100 * done));
        show(meter, amount, done, 0.05);
        meter->start_done = done >= 1;
    }
    return true;
}

pce_monitor progress_monitor(progress *meter) {
    return (pce_monitor){show_share, meter};
}

void note_skipped_columns(const table *source, size_t used_count, const size_t *used) {
    g_autofree bool *is_used = g_new0(bool, table_column_count(source));
    for (size_t k = 0; k < used_count; k++) {
        if (used[k] != TABLE_NO_COLUMN) {
            is_used[used[k]] = true;
        }
    }
    g_autofree size_t *skipped = g_new(size_t, table_column_count(source));
    size_t count = 0;
    for (size_t c = 0; c < table_column_count(source); c++) {
        if (!is_used[c]) {
            skipped[count++] = c;
        }
    }
    if (count > 0) {
        g_autofree char *names = table_describe_columns(source, count, skipped);
        note("%s: skipped the column%s %s", table_label(source), count > 1 ? "s" : "", names);
    }
}

void note_passed_rows(const table *source) {
    g_auto(GStrv) remarks = table_remarks(source);
    for (char **remark = remarks; *remark; remark++) {
        note("%s: %s", table_label(source), *remark);
    }
}

void note_points(const point_table *points) {
    const size_t count = pce_inputs_count(points->inputs);
    if (points->matching == MATCHED_IN_ORDER) {
        g_autofree char *names = table_describe_columns(points->source, count, points->columns);
        note("%s: took %s as the inputs, in order", table_label(points->source), names);
    }
    note_skipped_columns(points->source, count, points->columns);
    note_passed_rows(points->source);
}

void note_lost_modes(size_t lost, size_t dimension) {
    if (lost > 0) {
        note("modes after the first %zu of %zu are under rounding level, and count as zero",
             dimension - lost, dimension);
    }
}
