#include "experiments/simulators/run_store.h"

#include <errno.h>
#include <math.h>
#include <unistd.h>

enum { RECORDS_PER_SUMMARY = 16 };
static const char HEAD[] = "record";
static const char *const STATES[] = {
    [PCE_RUN_OUT] = "out", [PCE_RUN_FAILED] = "failed", [PCE_RUN_DONE] = "done"};

static void run_free(void *memory) {
    stored_run *run = memory;
    g_free(run->point);
    g_free(run->values);
    g_free(run->gradients);
    g_free(run->reason);
    g_free(run);
}

void run_store_clear(run_store *store) {
    g_free(store->folder);
    g_free(store->path);
    g_free(store->draft);
    g_free(store->base);
    g_free(store->inputs);
    g_strfreev(store->names);
    g_clear_pointer(&store->own, g_ptr_array_unref);
    g_clear_pointer(&store->asked, g_ptr_array_unref);
    *store = (run_store){0};
}

stored_run *run_store_at(const run_store *store, size_t index) {
    const size_t own = store->own->len;
    if (index < own) {
        return store->own->pdata[index];
    }
    return index - own < store->asked->len ? store->asked->pdata[index - own] : NULL;
}

size_t run_store_count(const run_store *store, pce_run_state state) {
    size_t count = 0;
    const stored_run *run = NULL;
    for (size_t k = state == PCE_RUN_OUT ? store->own->len : 0; (run = run_store_at(store, k));
         k++) {
        count += run->state == state;
    }
    return count;
}

bool run_store_has_shown(const run_store *store, const stored_run *run) {
    return run->shown > 0 && run->shown <= store->landed;
}

static bool same_numbers(size_t count, const double *one, const double *other) {
    for (size_t k = 0; (one || other) && k < count; k++) {
        const double x = one ? one[k] : NAN, y = other ? other[k] : NAN;
        if (x != y && !(isnan(x) && isnan(y))) {
            return false;
        }
    }
    return true;
}

bool run_store_agrees(const run_store *store, const stored_run *run, const double *values,
                      const double *gradients) {
    return same_numbers(store->width, run->values, values) &&
           same_numbers(store->width * store->dimension, run->gradients, gradients);
}

void run_store_restart(run_store *store, const char *inputs, size_t dimension) {
    g_free(store->inputs);
    store->inputs = g_strdup(inputs);
    store->dimension = dimension;
    store->width = 0;
    g_clear_pointer(&store->names, g_strfreev);
    g_ptr_array_set_size(store->own, 0);
    g_ptr_array_set_size(store->asked, 0);
    store->is_restarted = true;
}

void run_store_name(run_store *store, const pce_run_table *runs) {
    if (store->width > 0 || runs->output_count == 0) {
        return;
    }
    store->width = runs->output_count;
    store->names = g_new0(char *, store->width + 1);
    for (size_t k = 0; k < store->width; k++) {
        store->names[k] = g_utf8_make_valid(
            runs->names ? runs->names[k]
                        : pce_default_output_name(runs->inputs, k, store->width).text,
            -1);
    }
}

void run_store_touch(run_store *store, stored_run *run) {
    run->is_changed = store->is_changed = true;
}

static void replace_numbers(double **stored, size_t count, const double *numbers) {
    double *copy =
        same_numbers(count, numbers, NULL) ? NULL : g_memdup2(numbers, count * sizeof(double));
    g_free(*stored);
    *stored = copy;
}

stored_run *run_store_add(run_store *store, bool is_own, const double *point) {
    GPtrArray *list = is_own ? store->own : store->asked;
    stored_run *run = g_new(stored_run, 1);
    *run = (stored_run){.is_own = is_own, .number = list->len + 1, .state = PCE_RUN_OUT};
    replace_numbers(&run->point, store->dimension, point);
    g_ptr_array_add(list, run);
    run_store_touch(store, run);
    return run;
}

void run_store_set(run_store *store, stored_run *run, const double *point, const double *values,
                   const double *gradients) {
    if (run->state == (run->values ? PCE_RUN_DONE : PCE_RUN_FAILED) &&
        run_store_agrees(store, run, values, gradients) &&
        same_numbers(store->dimension, run->point, point)) {
        return;
    }
    replace_numbers(&run->point, store->dimension, point);
    replace_numbers(&run->values, store->width, values);
    replace_numbers(&run->gradients, store->width * store->dimension, gradients);
    g_clear_pointer(&run->reason, g_free);
    run->state = run->values ? PCE_RUN_DONE : PCE_RUN_FAILED;
    run->shown = 0;
    store->has_news = true;
    run_store_touch(store, run);
}

void run_store_withdraw(run_store *store, stored_run *run) {
    run_store_set(store, run, run->point, NULL, NULL);
    run->state = PCE_RUN_OUT;
    run_store_touch(store, run);
}

static void print_numbers(GString *text, const char *key, size_t count, const double *numbers) {
    char digits[G_ASCII_DTOSTR_BUF_SIZE];
    for (size_t k = 0; numbers && k < count; k++) {
        g_string_append(text, k == 0 ? key : ";");
        g_string_append(text, g_ascii_dtostr(digits, sizeof digits, numbers[k]));
    }
}

/* A key file, and then a line for each run, with tabs between its fields. A `whole` record has all
 * the runs, and stands without those before it. */
static char *format_record(const run_store *store, size_t number, bool whole) {
    g_autoptr(GKeyFile) head = g_key_file_new();
    g_key_file_set_uint64(head, HEAD, "number", number);
    g_key_file_set_uint64(head, HEAD, "landed", store->landed);
    if (whole) {
        g_key_file_set_string(head, HEAD, "inputs", store->inputs);
        g_key_file_set_uint64(head, HEAD, "dimension", store->dimension);
    }
    if (store->names) {
        g_key_file_set_string_list(head, HEAD, "outputs", (const char *const *)store->names,
                                   store->width);
    }
    if (store->draft) {
        g_key_file_set_string(head, HEAD, "draft", store->draft);
        g_key_file_set_string(head, HEAD, "base", store->base);
    }
    g_autofree char *keys = g_key_file_to_data(head, NULL, NULL);
    GString *text = g_string_new(keys);
    const stored_run *run = NULL;
    for (size_t k = 0; (run = run_store_at(store, k)); k++) {
        if (whole || run->is_changed) {
            g_string_append_printf(text, "\n%s=%zu\tstate=%s\tshown=%zu",
                                   run->is_own ? "own" : "id", run->number, STATES[run->state],
                                   run->shown);
            print_numbers(text, "\tpoint=", store->dimension, run->point);
            print_numbers(text, "\tvalues=", store->width, run->values);
            print_numbers(text, "\tgradients=", store->width * store->dimension, run->gradients);
            g_autofree char *reason = run->reason ? g_strescape(run->reason, NULL) : NULL;
            g_string_append(g_string_append(text, reason ? "\treason=" : ""), reason ? reason : "");
        }
    }
    return g_string_free(g_string_append_c(text, '\n'), FALSE);
}

/* Moves past `key`, if the text starts with it. */
static bool skip(char **text, const char *key) {
    const bool found = strncmp(*text, key, strlen(key)) == 0;
    *text += found ? strlen(key) : 0;
    return found;
}

static bool parse_numbers(char **text, const char *key, size_t count, double **numbers) {
    g_free(*numbers);
    *numbers = skip(text, key) ? g_new(double, count) : NULL;
    for (size_t k = 0; *numbers && k < count; k++) {
        if (k > 0 && !skip(text, ";")) {
            return false;
        }
        (*numbers)[k] = g_ascii_strtod(*text, text);
    }
    return true;
}

static bool parse_run(run_store *store, char *line) {
    const bool is_own = skip(&line, "own=");
    const GPtrArray *list = is_own ? store->own : store->asked;
    const size_t number = is_own || skip(&line, "id=") ? g_ascii_strtoull(line, &line, 10) : 0;
    if (number == 0 || number > list->len + 1 || !skip(&line, "\tstate=")) {
        return false;
    }
    stored_run *run =
        number > list->len ? run_store_add(store, is_own, NULL) : list->pdata[number - 1];
    run->is_changed = false;
    for (run->state = PCE_RUN_DONE; run->state > 0 && !skip(&line, STATES[run->state]);) {
        run->state--;
    }
    run->shown = skip(&line, "\tshown=") ? g_ascii_strtoull(line, &line, 10) : 0;
    const bool whole =
        parse_numbers(&line, "\tpoint=", store->dimension, &run->point) &&
        parse_numbers(&line, "\tvalues=", store->width, &run->values) &&
        parse_numbers(&line, "\tgradients=", store->width * store->dimension, &run->gradients);
    g_free(run->reason);
    run->reason = skip(&line, "\treason=") ? g_strcompress(line) : NULL;
    return whole && (run->reason || !*line) && run->point && run->state != PCE_RUN_UNKNOWN &&
           (run->state == PCE_RUN_DONE) == (run->values != NULL);
}

static bool parse_record(run_store *store, char *text) {
    char *line = strstr(text, "\n\n");
    g_autoptr(GKeyFile) head = g_key_file_new();
    if (!line || !g_key_file_load_from_data(head, text, (size_t)(line - text), 0, NULL)) {
        return false;
    }
    g_autofree char *inputs = g_key_file_get_string(head, HEAD, "inputs", NULL);
    if (inputs) {
        run_store_restart(store, inputs, g_key_file_get_uint64(head, HEAD, "dimension", NULL));
    }
    if (!store->names) {
        store->names = g_key_file_get_string_list(head, HEAD, "outputs", &store->width, NULL);
    }
    const size_t before = store->number;
    store->number = g_key_file_get_uint64(head, HEAD, "number", NULL);
    store->landed = g_key_file_get_uint64(head, HEAD, "landed", NULL);
    g_free(store->draft);
    g_free(store->base);
    store->draft = g_key_file_get_string(head, HEAD, "draft", NULL);
    store->base = g_key_file_get_string(head, HEAD, "base", NULL);
    bool valid = store->number > before && store->inputs && store->dimension <= PCE_MAX_INPUTS &&
                 (!store->draft || !strchr(store->draft, '/'));
    line += 2;
    for (char *end = NULL; valid && (end = strchr(line, '\n')); line = end + 1) {
        *end = '\0';
        valid = parse_run(store, line);
    }
    return valid && !*line;
}

static char *record_path(const run_store *store, size_t number) {
    return g_strdup_printf("%s/%zu", store->path, number);
}

/* `text` is NULL if there is no such file. */
static pce_status read_file(const char *path, char **text, pce_error *error) {
    g_autoptr(GError) cause = NULL;
    return g_file_get_contents(path, text, NULL, &cause) || cause->code == G_FILE_ERROR_NOENT
               ? PCE_OK
               : pce_fail(error, PCE_IO, "%s", cause->message);
}

pce_status run_store_read_table(const run_store *store, const char *name, char **text,
                                pce_error *error) {
    g_autofree char *path = g_build_filename(store->folder, name, NULL);
    const pce_status status = read_file(path, text, error);
    *text = *text ? *text : g_strdup("");
    return status;
}

static pce_status replay(run_store *store, const char *path, bool *found, pce_error *error) {
    g_autofree char *text = NULL;
    const pce_status status = read_file(path, &text, error);
    *found = text != NULL;
    return !text || parse_record(store, text) ? status
                                              : pce_fail(error, PCE_IO, "%s is damaged", path);
}

pce_status run_store_read(const char *folder, run_store *store, pce_error *error) {
    run_store_clear(store);
    *store = (run_store){.folder = g_strdup(folder),
                         .path = g_build_filename(folder, "store", NULL),
                         .own = g_ptr_array_new_with_free_func(run_free),
                         .asked = g_ptr_array_new_with_free_func(run_free)};
    g_autofree char *summary = g_build_filename(store->path, "summary", NULL);
    bool found = false;
    pce_status status = replay(store, summary, &found, error);
    const size_t summarised = store->number;
    for (found = true; status == PCE_OK && found;) {
        g_autofree char *path = record_path(store, store->number + 1);
        status = replay(store, path, &found, error);
    }
    store->is_restarted = store->is_changed = false;
    if (status == PCE_OK && store->number >= summarised + RECORDS_PER_SUMMARY) {
        g_autofree char *text = format_record(store, store->number, true);
        draft_replace(store->path, summary, text, true, NULL);
    }
    return status;
}

bool run_store_is_behind(const run_store *store) {
    g_autofree char *path = record_path(store, store->number + 1);
    return file_has_content(path);
}

static char *checksum(const char *text) {
    return g_compute_checksum_for_string(G_CHECKSUM_MD5, text ? text : "", -1);
}

pce_status run_store_commit(run_store *store, const char *old, const char *view, bool *first,
                            pce_error *error) {
    g_auto(draft_path) draft = NULL;
    pce_status status = view ? draft_write(store->path, view, true, &draft, error) : PCE_OK;
    store->draft = view ? g_path_get_basename(draft) : NULL;
    g_free(store->base);
    store->base = checksum(old);
    stored_run *run = NULL;
    for (size_t k = 0; view && (run = run_store_at(store, k)); k++) {
        if (run->values && !run_store_has_shown(store, run)) {
            run->shown = store->number + 1;
            run->is_changed = true;
        }
    }
    g_autofree char *text = format_record(store, store->number + 1, store->is_restarted);
    g_autofree char *path = record_path(store, store->number + 1);
    *first = false;
    if (status != PCE_OK || (status = draft_publish(path, text, first, error)) != PCE_OK ||
        !*first) {
        return status;
    }
    g_clear_pointer(&draft, g_free);
    store->number++;
    store->is_restarted = store->is_changed = store->has_news = false;
    for (size_t k = 0; (run = run_store_at(store, k)); k++) {
        run->is_changed = false;
    }
    return run_store_land(store, error);
}

static bool is_base(const run_store *store, const char *path) {
    g_autofree char *text = NULL;
    const pce_status status = read_file(path, &text, NULL);
    g_autofree char *sum = checksum(text);
    return status == PCE_OK && g_strcmp0(sum, store->base) == 0;
}

pce_status run_store_land(run_store *store, pce_error *error) {
    if (!store->draft) {
        return PCE_OK;
    }
    g_autofree char *draft = g_build_filename(store->path, store->draft, NULL);
    g_autofree char *given_up = g_strconcat(draft, ".void", NULL);
    g_autofree char *path = g_build_filename(store->folder, "runs.csv", NULL);
    if (g_file_test(draft, G_FILE_TEST_EXISTS)) {
        /* A second name keeps what an editor writes into the old file while it is replaced. */
        g_auto(draft_path) aside = draft_name(store->path);
        const bool linked = link(path, aside) == 0, unedited = is_base(store, path);
        const bool moved = rename(draft, unedited ? path : given_up) == 0;
        if (!moved && errno != ENOENT) {
            return file_fail(error, "write", path);
        }
        if (moved && unedited && linked && !is_base(store, aside)) {
            g_autofree char *kept = g_strdup_printf("%s.edited%zu", path, store->number);
            rename(aside, kept);
        }
    }
    store->landed = g_file_test(given_up, G_FILE_TEST_EXISTS) ? store->landed : store->number;
    g_clear_pointer(&store->draft, g_free);
    return PCE_OK;
}

bool run_store_replaced(const run_store *store, size_t number, const char *text) {
    g_autofree char *path = record_path(store, number), *record = NULL, *sum = checksum(text);
    return g_file_get_contents(path, &record, NULL, NULL) && strstr(record, sum);
}
