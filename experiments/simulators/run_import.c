#include "experiments/simulators/run_import.h"

#include "experiments/tables/points.h"

typedef enum { ASKED, RUNS, FAILURES, PENDING } old_table;
static const char *const NAMES[] = {"asked.csv", "runs.csv", "failures.csv", "pending.csv"};

/* The last run at that point and in that state, or with PCE_RUN_UNKNOWN in any. */
static stored_run *find(const run_store *store, const double *point, pce_run_state state) {
    for (guint k = store->asked->len; k-- > 0;) {
        stored_run *run = store->asked->pdata[k];
        if ((state == PCE_RUN_UNKNOWN || run->state == state) &&
            memcmp(run->point, point, store->dimension * sizeof(double)) == 0) {
            return run;
        }
    }
    return NULL;
}

/* In format 1, points have no ids. */
static pce_status take_row(run_store *store, bool numbered, old_table kind, const table *source,
                           const double *point, pce_error *error) {
    const size_t id = g_ascii_strtoull(table_text(source, 0), NULL, 10);
    if (kind == ASKED && id != store->asked->len + 1) {
        return table_fail(source, error, "the id must be %u", store->asked->len + 1);
    }
    stored_run *run = kind == ASKED ? NULL : find(store, point, PCE_RUN_UNKNOWN);
    if (!run) {
        run = run_store_add(store, numbered && kind == FAILURES, point);
        run->state = PCE_RUN_DONE;
    }
    if (kind == PENDING) {
        run = numbered && id > 0 && id <= store->asked->len ? store->asked->pdata[id - 1] : run;
        run->state = PCE_RUN_OUT;
    } else if (kind == FAILURES) {
        stored_run *answered = find(store, point, PCE_RUN_DONE);
        run = answered ? answered : run;
        run_store_set(store, run, point, NULL, NULL);
        g_free(run->reason);
        run->reason = g_strdup(table_text(source, table_column_count(source) - 1));
    }
    return PCE_OK;
}

static pce_status take_table(run_store *store, const pce_inputs *inputs, bool numbered,
                             old_table kind, pce_error *error) {
    g_autofree char *path = g_build_filename(store->folder, NAMES[kind], NULL);
    if (kind == FAILURES && file_drop_torn_row(path) < 0) {
        return file_fail(error, "write", path);
    }
    if (!file_has_content(path)) {
        return PCE_OK;
    }
    g_auto(point_table) rows = {0};
    double point[PCE_MAX_INPUTS];
    pce_status status = points_open(path, NULL, inputs, &rows, error);
    for (bool found = true; status == PCE_OK && found;) {
        status = point_table_next(&rows, point, &found, error);
        if (status == PCE_OK && found) {
            status = take_row(store, numbered, kind, rows.source, point, error);
        }
    }
    return status;
}

/* Whether a row of runs.csv, or what there is of it, is at a point that pending.csv lists. */
static bool is_pending(const char *row, size_t dimension, bool numbered, const char *pending) {
    g_auto(GStrv) cells = g_strsplit(row, ",", (int)dimension + 1);
    const bool has_value = g_strv_length(cells) > dimension;
    const size_t length = strlen(row) - (has_value ? strlen(cells[dimension]) + 1 : 0);
    g_autofree char *point =
        g_strdup_printf("%s%.*s%s", numbered ? "," : "\n", (int)length, row, has_value ? "\n" : "");
    const char *body = strchr(pending, '\n');
    return length > 0 && body && strstr(body, point);
}

/* Format 1 wrote down rows as they came, before it knew them to be in step with their points. In
 * format 2, a kill could leave half of the last row. */
static pce_status drop_unchecked(const run_store *store, bool numbered, GString *runs,
                                 GString *remarks, pce_error *error) {
    g_autofree char *pending = NULL, *old = g_strdup(runs->str);
    const pce_status status = run_store_read_table(store, NAMES[PENDING], &pending, error);
    g_auto(GStrv) rows = g_strsplit(old, "\n", -1);
    size_t dropped = 0;
    g_string_truncate(runs, 0);
    for (char **row = rows; *row; row++) {
        if ((!numbered || !row[1]) && is_pending(*row, store->dimension, numbered, pending)) {
            dropped++;
        } else {
            g_string_append_printf(runs, "%s%s", *row, row[1] ? "\n" : "");
        }
    }
    if (status != PCE_OK || dropped == 0) {
        return status;
    }
    g_autofree char *copy = g_build_filename(store->folder, "runs-unchecked.csv", NULL);
    g_string_append_printf(remarks,
                           "the %zu runs of an interrupted batch were never checked, and their "
                           "points are out again; %s has the old table\n",
                           dropped, copy);
    return draft_replace(store->path, copy, old, true, error);
}

pce_status run_import(run_store *store, const pce_inputs *inputs, size_t format, GString *runs,
                      GString *remarks, pce_error *error) {
    const bool numbered = format != 1;
    const old_table *order = numbered ? (const old_table[]){ASKED, PENDING, FAILURES}
                                      : (const old_table[]){RUNS, FAILURES, PENDING};
    pce_status status = drop_unchecked(store, numbered, runs, remarks, error);
    for (size_t k = 0; status == PCE_OK && k < 3; k++) {
        status = take_table(store, inputs, numbered, order[k], error);
    }
    return status;
}
