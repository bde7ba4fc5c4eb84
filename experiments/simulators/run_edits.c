#include "experiments/simulators/run_edits.h"

#include "experiments/simulators/run_views.h"

#include <math.h>

void edited_table_clear(edited_table *edited) {
    run_file_clear(&edited->file);
    g_strfreev(edited->header);
    g_free(edited->runs);
    *edited = (edited_table){0};
}

static pce_run_table row_of(const edited_table *edited, size_t row) {
    pce_run_table run = edited->rows;
    const size_t dimension = pce_inputs_count(run.inputs);
    run.count = 1;
    run.points += row * dimension;
    run.values += row * run.output_count;
    run.gradients = run.gradients ? run.gradients + row * run.output_count * dimension : NULL;
    run.lines += row;
    return run;
}

/* Other columns than the store's outputs are the user's notes. */
static pce_status pick_outputs(const run_store *store, edited_table *edited, pce_error *error) {
    const pce_run_table *all = &edited->file.table;
    const size_t width = store->width, length = all->gradients ? store->dimension : 0;
    double *values = g_new(double, all->count *width *(1 + length) + 1);
    double *gradients = values + all->count * width;
    g_ptr_array_add(edited->file.storage, values);
    for (size_t k = 0, from = 0; all->count > 0 && k < width; k++) {
        if (pce_run_table_find(all, store->names[k], &from, error) != PCE_OK) {
            return PCE_INVALID;
        }
        for (size_t m = 0; m < all->count; m++) {
            values[m * width + k] = all->values[m * all->output_count + from];
            for (size_t i = 0; i < length; i++) {
                gradients[(m * width + k) * length + i] =
                    all->gradients[(m * all->output_count + from) * length + i];
            }
        }
    }
    edited->rows = (pce_run_table){.inputs = all->inputs,
                                   .count = all->count,
                                   .points = all->points,
                                   .output_count = width,
                                   .values = values,
                                   .gradients = length > 0 ? gradients : NULL,
                                   .lines = all->lines};
    return PCE_OK;
}

static pce_status read_copy(run_store *store, const pce_inputs *inputs, const char *path,
                            edited_table *edited, pce_error *error) {
    g_autofree char *names = store->names ? g_strjoinv(",", store->names) : NULL;
    run_request request = {.data = path, .outputs = names, .keep_failed = true};
    pce_status status = run_file_read(&request, inputs, &edited->file, error);
    if (status != PCE_OK && names) { /* a name may have a comma */
        run_file_clear(&edited->file);
        request.outputs = NULL;
        status = run_file_read(&request, inputs, &edited->file, NULL) == PCE_OK ? PCE_OK : status;
    }
    g_autoptr(table) source = NULL;
    if (status != PCE_OK || (status = table_open_as(path, NULL, &source, error)) != PCE_OK) {
        return status;
    }
    if (edited->file.table.row_weights) {
        return pce_fail(error, PCE_INVALID, "%s: a folder of runs keeps no row_weight", path);
    }
    edited->header = g_new0(char *, table_column_count(source) + 1);
    for (size_t c = 0; c < table_column_count(source); c++) {
        edited->header[c] = g_strdup(table_column_name(source, c));
    }
    run_store_name(store, &edited->file.table);
    return pick_outputs(store, edited, error) == PCE_OK ? PCE_OK
                                                        : pce_error_prefix(error, "%s", path);
}

/* It reads a copy, since the file itself may change again. */
pce_status edited_table_read(run_store *store, const pce_inputs *inputs, const char *text,
                             edited_table *edited, pce_error *error) {
    *edited = (edited_table){.text = text};
    g_auto(draft_path) copy = NULL;
    pce_error cause;
    pce_status status = draft_write(store->path, text, false, &copy, error);
    if (status != PCE_OK || (status = read_copy(store, inputs, copy, edited, &cause)) == PCE_OK) {
        return status;
    }
    g_autoptr(GString) message = g_string_new(cause.message);
    g_autofree char *path = g_build_filename(store->folder, "runs.csv", NULL);
    g_string_replace(message, copy, path, 0);
    return pce_fail(error, status, "%s", message->str);
}

/* As after a spreadsheet has saved it. */
static bool is_rounded_copy(size_t dimension, const double *copy, const double *point) {
    static const double SIX_DIGITS = 5e-6;
    size_t i = 0;
    while (i < dimension && fabs(copy[i] - point[i]) <= SIX_DIGITS * fabs(point[i])) {
        i++;
    }
    return i == dimension;
}

/* Finds each row's run. Where several share a point, those that agree with a row go first. Returns
 * the runs that have a value and no row. */
static GPtrArray *pair_rows(edited_table *edited, const run_store *store) {
    static const pce_run_state passes[] = {PCE_RUN_DONE, PCE_RUN_DONE, PCE_RUN_FAILED, PCE_RUN_OUT};
    const size_t size = store->dimension * sizeof(double), count = edited->rows.count;
    g_autoptr(GHashTable) places = g_hash_table_new_full(
        g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref, (GDestroyNotify)g_queue_free);
    g_autoptr(GHashTable) paired = g_hash_table_new(NULL, NULL);
    stored_run *run = NULL;
    for (size_t k = 0; (run = run_store_at(store, k)); k++) {
        g_autoptr(GBytes) key = g_bytes_new_static(run->point, size);
        if (!g_hash_table_contains(places, key)) {
            g_hash_table_insert(places, g_bytes_ref(key), g_queue_new());
        }
        g_queue_push_tail(g_hash_table_lookup(places, key), run);
    }
    g_free(edited->runs);
    edited->runs = g_new0(stored_run *, count + 1);
    for (size_t n = 0; n < G_N_ELEMENTS(passes) * count; n++) {
        const size_t pass = n / count, m = n % count;
        const pce_run_table row = row_of(edited, m);
        g_autoptr(GBytes) key = g_bytes_new_static(row.points, size);
        GQueue *queue = edited->runs[m] ? NULL : g_hash_table_lookup(places, key);
        for (GList *link = queue ? queue->head : NULL; link; link = link->next) {
            run = link->data;
            if (run->state == passes[pass] &&
                (pass > 0 || run_store_agrees(store, run, row.values, row.gradients))) {
                g_hash_table_add(paired, edited->runs[m] = run);
                g_queue_delete_link(queue, link);
                break;
            }
        }
    }
    GPtrArray *missing = g_ptr_array_new();
    for (size_t k = 0; (run = run_store_at(store, k)); k++) {
        if (run->state == PCE_RUN_DONE && !g_hash_table_contains(paired, run)) {
            g_ptr_array_add(missing, run);
        }
    }
    for (size_t m = 0; m < count; m++) {
        for (guint k = 0; !edited->runs[m] && k < missing->len; k++) {
            run = missing->pdata[k];
            if (is_rounded_copy(store->dimension, row_of(edited, m).points, run->point)) {
                edited->runs[m] = g_ptr_array_remove_index(missing, k);
            }
        }
    }
    return missing;
}

static bool agrees(const edited_table *edited, const run_store *store, size_t m) {
    const pce_run_table row = row_of(edited, m);
    return edited->runs[m] && run_store_agrees(store, edited->runs[m], row.values, row.gradients);
}

static char *rows_text(const run_store *store, const pce_inputs *inputs, stored_run *run,
                       const char *const *header) {
    g_autoptr(GPtrArray) one = g_ptr_array_new();
    g_ptr_array_add(one, run);
    return g_strchomp(run_view_rows(store, inputs, one, header));
}

static bool is_commented_out(const edited_table *edited, const run_store *store,
                             const pce_inputs *inputs, stored_run *run) {
    g_autofree const char **names = input_names(inputs);
    g_autofree char *point = rows_text(store, inputs, run, names);
    g_autofree char *quoted = g_regex_escape_string(point, -1);
    g_autofree char *pattern = g_strdup_printf("^[ \t\"]*[#%%].*%s", quoted);
    return g_regex_match_simple(pattern, edited->text, G_REGEX_MULTILINE | G_REGEX_RAW, 0);
}

/* An editor that was open while results came saves a table without them. So the rows that came
 * after all that the table has count as deleted only if nothing else has changed. */
static void withdraw_missing(const edited_table *edited, run_store *store, const pce_inputs *inputs,
                             const GPtrArray *missing, size_t newest, GString *remarks) {
    size_t next = SIZE_MAX, restored = 0;
    for (guint k = 0; k < missing->len; k++) {
        const stored_run *run = missing->pdata[k];
        next = run->shown > newest ? MIN(next, run->shown) : next;
    }
    const bool meant = newest == 0 || run_store_replaced(store, next, edited->text);
    for (guint k = 0; k < missing->len; k++) {
        stored_run *run = missing->pdata[k];
        if (!run->values) {
            run_store_withdraw(store, run);
        } else if (run_store_has_shown(store, run) &&
                   (meant || run->shown <= newest ||
                    is_commented_out(edited, store, inputs, run))) {
            g_autofree char *row = rows_text(store, inputs, run, (const char **)edited->header);
            g_string_append_printf(remarks,
                                   "the row %s has left runs.csv, so %s; %s/%zu keeps it\n", row,
                                   run->is_own ? "that run is withdrawn" : "its point is out again",
                                   store->path, run->shown);
            run_store_withdraw(store, run);
        } else {
            restored += run_store_has_shown(store, run);
            run->shown = 0;
            run_store_touch(store, run);
        }
    }
    if (restored > 0) {
        g_string_append_printf(remarks,
                               "runs.csv was saved without its %zu newest row%s, now put back; "
                               "if you meant that, delete them again\n",
                               restored, restored == 1 ? "" : "s");
    }
}

/* Whether the row is only an earlier state of a run that runs.csv has yet to be given. */
static bool lags(const run_store *store, const stored_run *run, const pce_run_table *row) {
    bool lagging = run->values && !run_store_has_shown(store, run);
    for (size_t k = 0; lagging && k < store->width; k++) {
        lagging = isnan(row->values[k]) || row->values[k] == run->values[k];
    }
    return lagging;
}

/* A spare row at a point that was handed out is the user's own run, and no second answer. */
static bool is_spare(const run_store *store, const pce_run_table *row) {
    const stored_run *run = NULL;
    for (size_t k = 0; (run = run_store_at(store, k)); k++) {
        if (memcmp(run->point, row->points, store->dimension * sizeof(double)) == 0 &&
            (!run->is_own || run_store_agrees(store, run, row->values, row->gradients))) {
            return !run->is_own;
        }
    }
    return false;
}

void edited_table_apply(edited_table *edited, run_store *store, const pce_inputs *inputs,
                        GString *remarks) {
    g_autoptr(GPtrArray) missing = pair_rows(edited, store);
    size_t newest = 0;
    line_list changed = {0};
    for (size_t m = 0; m < edited->rows.count; m++) {
        const pce_run_table row = row_of(edited, m);
        stored_run *run = edited->runs[m];
        if (!run && is_spare(store, &row)) {
            run = edited->runs[m] = run_store_add(store, true, row.points);
        }
        if (run && !lags(store, run, &row)) {
            newest = run_store_has_shown(store, run) ? MAX(newest, run->shown) : newest;
            if (run->values && !agrees(edited, store, m)) {
                line_list_add(&changed, *row.lines);
            }
            run_store_set(store, run, row.points, row.values, row.gradients);
        }
    }
    if (changed.count > 0) {
        g_autofree char *lines = line_list_describe(&changed);
        g_string_append_printf(remarks,
                               "took the changed values on %s of runs.csv; %s keeps the old ones\n",
                               lines, store->path);
    }
    withdraw_missing(edited, store, inputs, missing, newest, remarks);
}

pce_status edited_table_tell(const edited_table *edited, pce_campaign *campaign, pce_error *error) {
    for (size_t m = 0; m < edited->rows.count; m++) {
        const pce_run_table row = row_of(edited, m);
        if (!edited->runs[m] && pce_campaign_tell(campaign, &row, NULL, error) != PCE_OK) {
            return pce_error_prefix(error, "runs.csv");
        }
    }
    return PCE_OK;
}

char *edited_table_extend(edited_table *edited, run_store *store, const pce_inputs *inputs) {
    g_autoptr(GPtrArray) missing = pair_rows(edited, store);
    g_autoptr(GString) text = g_string_new(NULL);
    const char *rest = edited->text;
    for (size_t line = 1, m = 0; *rest; line++) {
        if (m < edited->rows.count && edited->rows.lines[m] == line) {
            if (edited->runs[m] && edited->runs[m]->values && !agrees(edited, store, m)) {
                g_string_append(text, "# ");
                g_ptr_array_add(missing, edited->runs[m]);
            }
            m++;
        }
        const size_t length = strcspn(rest, "\n");
        g_string_append_c(g_string_append_len(text, rest, (gssize)length), '\n');
        rest += length + (rest[length] == '\n');
    }
    if (missing->len == 0) {
        return g_strdup(edited->text);
    }
    g_autofree char *rows = run_view_rows(store, inputs, missing, (const char **)edited->header);
    g_auto(edited_table) check = {0};
    if (edited_table_read(store, inputs, g_string_append(text, rows)->str, &check, NULL) !=
        PCE_OK) {
        return NULL;
    }
    g_autoptr(GPtrArray) lost = pair_rows(&check, store);
    bool whole = lost->len == 0;
    for (size_t m = 0; whole && m < check.rows.count; m++) {
        whole = !check.runs[m] || agrees(&check, store, m);
    }
    return whole ? g_strdup(text->str) : NULL;
}
