/* Reads the rows of each table, pairs them, and lays them out for the library. */
#include "experiments/tables/run_file.h"

#include "experiments/tables/account.h"
#include "experiments/tables/cells.h"
#include "experiments/tables/columns.h"
#include "experiments/tables/join.h"
#include "experiments/tables/number.h"

#include <math.h>

/* The cells of one table that have a role. */
typedef struct {
    const run_sheet *sheet;
    GArray *columns; /* size_t: which those are, with the first table's inputs first and in order */
    GArray *numbers; /* [rows][columns] */
    GArray *lines;
    GPtrArray *ids;
} sheet_rows;

typedef struct {
    run_roles roles;
    sheet_rows read[2];
    GPtrArray *words; /* where no inputs are given: for each, the words met so far */
} run_reader;

static void reader_clear(run_reader *reader) {
    for (size_t k = 0; k < G_N_ELEMENTS(reader->read) && reader->read[k].sheet; k++) {
        g_array_unref(reader->read[k].columns);
        g_array_unref(reader->read[k].numbers);
        g_array_unref(reader->read[k].lines);
        g_ptr_array_unref(reader->read[k].ids);
    }
    g_ptr_array_unref(reader->words);
    roles_clear(&reader->roles);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(run_reader, reader_clear)

static size_t column_of(const sheet_rows *rows, size_t slot) {
    return g_array_index(rows->columns, size_t, slot);
}

static const double *numbers_of(const sheet_rows *rows, size_t row) {
    return &g_array_index(rows->numbers, double, row * rows->columns->len);
}

/* The input that a column holds. One in the second table knows the column that it repeats. */
static size_t input_of(const run_reader *reader, const run_sheet *sheet, size_t column) {
    const run_sheet *first = reader->roles.sheets;
    return first->roles[sheet == first ? column : sheet->roles[column].input].input;
}

static pce_status read_input(run_reader *reader, table *source, size_t column, size_t input,
                             double *x, pce_error *error) {
    if (reader->roles.points.inputs) {
        return point_read_cell(pce_inputs_at(reader->roles.points.inputs, input), source, column, x,
                               error);
    }
    if (table_column_at(source, column)->kind != COLUMN_LEVELS) {
        return table_finite_numbers(source, 1, &column, x, error);
    }
    GPtrArray *words = reader->words->pdata[input];
    const char *word = csv_plain_text(table_text(source, column));
    if (!*word) {
        return table_finite_numbers(source, 1, &column, x, error);
    }
    guint place = words->len;
    if (!g_ptr_array_find_with_equal_func(words, word, g_str_equal, &place)) {
        g_ptr_array_add(words, g_strdup(word));
    }
    *x = place;
    return words->len <= PCE_MAX_WORDS
               ? PCE_OK
               : table_fail(source, error,
                            "column %zu has more than %d different words; --ignore leaves it out",
                            column + 1, PCE_MAX_WORDS);
}

/* A run has failed if its output is missing, infinite or a word. A number that cannot be read is
 * a fault of the file, and must not pass for a failed run. */
static pce_status read_output(table *source, size_t column, bool may_fail, double *value,
                              pce_error *error) {
    pce_error cause;
    if (table_finite_numbers(source, 1, &column, value, &cause) == PCE_OK) {
        return PCE_OK;
    }
    const char *text = table_text(source, column);
    *value = NAN;
    if (cell_starts_like_number(text) || cell_is_marred_number(text)) {
        return pce_fail(error, PCE_INVALID, "%s", cause.message);
    }
    return may_fail
               ? PCE_OK
               : pce_fail(error, PCE_INVALID, "%s. If that run failed, --drop-failed leaves it out",
                          cause.message);
}

static pce_status read_cell(run_reader *reader, const run_sheet *sheet, size_t column,
                            double *value, pce_error *error) {
    table *source = sheet->source;
    switch (sheet->roles[column].kind) {
    case ROLE_INPUT:
        return read_input(reader, source, column, input_of(reader, sheet, column), value, error);
    case ROLE_OUTPUT:
        return read_output(source, column, reader->roles.request->keep_failed, value, error);
    case ROLE_DERIVATIVE:
        return read_output(source, column, true, value, error);
    default:
        if (table_finite_numbers(source, 1, &column, value, error) != PCE_OK) {
            return PCE_INVALID;
        }
        return *value >= 0 ? PCE_OK
                           : table_fail(source, error, "the row_weight %s is negative",
                                        number_format(*value).text);
    }
}

/* 7, 007 and 7.0 are one id. */
static char *plain_id(const char *text) {
    static const double LARGEST_EXACT = 1e15;
    const cell_number number = cell_read(text, strchr(text, ',') ? ',' : '.');
    return g_strdup(number.valid && fabs(number.value) < LARGEST_EXACT
                        ? number_format(number.value).text
                        : text);
}

static sheet_rows begin_rows(const run_roles *roles, const run_sheet *sheet) {
    const bool first = sheet == roles->sheets;
    sheet_rows rows = {.sheet = sheet,
                       .columns = g_array_new(FALSE, FALSE, sizeof(size_t)),
                       .numbers = g_array_new(FALSE, FALSE, sizeof(double)),
                       .lines = g_array_new(FALSE, FALSE, sizeof(size_t)),
                       .ids = g_ptr_array_new_with_free_func(g_free)};
    g_array_set_size(rows.columns, first ? (guint)roles->input_count : 0);
    for (size_t c = 0; c < table_column_count(sheet->source); c++) {
        if (first && sheet->roles[c].kind == ROLE_INPUT) {
            g_array_index(rows.columns, size_t, sheet->roles[c].input) = c;
        } else if (sheet->roles[c].kind != ROLE_NONE) {
            g_array_append_val(rows.columns, c);
        }
    }
    return rows;
}

/* Words such as "none" and "NA" may be levels. */
static bool lacks_input(const run_reader *reader, const sheet_rows *rows) {
    table *source = rows->sheet->source;
    const pce_inputs *inputs = reader->roles.points.inputs;
    for (size_t i = 0; rows == reader->read && i < reader->roles.input_count; i++) {
        const size_t column = column_of(rows, i);
        const bool words = inputs ? pce_input_word_count(pce_inputs_at(inputs, i)) > 0
                                  : table_column_at(source, column)->kind == COLUMN_LEVELS;
        double x = 0;
        if (words ? !*table_text(source, column)
                  : table_number(source, column, &x, NULL) == PCE_OK && isnan(x)) {
            return true;
        }
    }
    return false;
}

/* The row keeps its place until the tables are joined, marked by a NaN as its first input. */
static pce_status mark_incomplete(const run_request *request, double *row, pce_error *error) {
    if (request->drop_incomplete) {
        row[0] = NAN;
        return PCE_OK;
    }
    g_autofree char *cause = g_strdup(error ? error->message : "");
    return pce_fail(error, PCE_INVALID, "%s%s", cause,
                    request->keep_failed ? ""
                                         : ". --drop-failed leaves out rows that lack an input");
}

static pce_status read_rows(run_reader *reader, sheet_rows *rows, pce_error *error) {
    const run_sheet *sheet = rows->sheet;
    point_table *points = &reader->roles.points;
    const size_t given =
        sheet->source == points->source && points->columns ? reader->roles.input_count : 0;
    g_autofree double *row = g_new0(double, rows->columns->len + 1);
    for (;;) {
        bool found = false;
        pce_status status = given > 0 ? point_table_advance(points, &found, error)
                                      : table_next_row(sheet->source, &found, error);
        if (status != PCE_OK || !found) {
            return status;
        }
        status = given > 0 ? point_table_read(points, row, error) : PCE_OK;
        for (size_t k = given; status == PCE_OK && k < rows->columns->len; k++) {
            status = read_cell(reader, sheet, column_of(rows, k), &row[k], error);
        }
        if (status != PCE_OK && lacks_input(reader, rows)) {
            status = mark_incomplete(reader->roles.request, row, error);
        }
        if (status != PCE_OK) {
            return status;
        }
        if (rows->numbers->len + rows->columns->len > TABLE_MAX_VALUES) {
            return table_fail_too_large(sheet->source, error);
        }
        const size_t line = table_line(sheet->source);
        g_array_append_vals(rows->numbers, row, rows->columns->len);
        g_array_append_val(rows->lines, line);
        if (sheet->key != TABLE_NO_COLUMN) {
            g_ptr_array_add(rows->ids, plain_id(table_text(sheet->source, sheet->key)));
        }
    }
}

static join_side side_of(const sheet_rows *rows) {
    return (join_side){.sheet = rows->sheet,
                       .count = rows->lines->len,
                       .lines = (const size_t *)rows->lines->data,
                       .ids = rows->ids->len > 0 ? (char *const *)rows->ids->pdata : NULL};
}

/* Removes the marked rows of the first table, and their partners. Returns their lines. */
static line_list drop_incomplete(sheet_rows *rows, size_t *partners) {
    line_list dropped = {0};
    size_t *lines = (size_t *)rows->lines->data;
    const size_t width = rows->columns->len;
    guint kept = 0;
    for (guint m = 0; m < rows->lines->len; m++) {
        if (isnan(numbers_of(rows, m)[0])) {
            line_list_add(&dropped, lines[m]);
            continue;
        }
        memmove(&g_array_index(rows->numbers, double, kept *width), numbers_of(rows, m),
                width * sizeof(double));
        if (rows->ids->len > 0) {
            void *id = g_steal_pointer(&rows->ids->pdata[m]);
            g_free(rows->ids->pdata[kept]);
            rows->ids->pdata[kept] = id;
        }
        partners[kept] = partners[m];
        lines[kept++] = lines[m];
    }
    g_array_set_size(rows->lines, kept);
    g_ptr_array_set_size(rows->ids, (int)MIN(rows->ids->len, kept));
    return dropped;
}

static void *keep(run_file *runs, void *memory) {
    g_ptr_array_add(runs->storage, memory);
    return memory;
}

static double *keep_unknowns(run_file *runs, size_t count) {
    double *numbers = keep(runs, g_new(double, count + 1));
    for (size_t k = 0; k < count; k++) {
        numbers[k] = NAN;
    }
    return numbers;
}

static bool has_role(const run_roles *roles, role_kind kind) {
    for (const run_sheet *sheet = roles->sheets; sheet < roles->sheets + roles->sheet_count;
         sheet++) {
        for (size_t c = 0; c < table_column_count(sheet->source); c++) {
            if (sheet->roles[c].kind == kind) {
                return true;
            }
        }
    }
    return false;
}

/* The arrays of a pce_run_table, while they are filled. */
typedef struct {
    size_t input_count, output_count;
    double *points, *values, *weights, *gradients;
} run_arrays;

/* An input that the table of values repeats must be that of the point, but for rounding. */
static pce_status check_repeat(const run_reader *reader, size_t row, size_t column, double repeat,
                               double x, pce_error *error) {
    static const double TOLERANCE = 1e-3;
    const sheet_rows *rows = &reader->read[1];
    const pce_inputs *inputs = reader->roles.points.inputs;
    const double scale =
        inputs ? pce_inputs_at(inputs, input_of(reader, rows->sheet, column))->scale : 0;
    if (fabs(repeat - x) <= TOLERANCE * (fabs(x) + scale)) {
        return PCE_OK;
    }
    return pce_fail(error, PCE_INVALID,
                    "%s, line %zu: '%s' is %s here, but %s in the same row of the points",
                    table_label(rows->sheet->source), g_array_index(rows->lines, size_t, row),
                    table_column_name(rows->sheet->source, column), number_format(repeat).text,
                    number_format(x).text);
}

static pce_status place_row(const run_reader *reader, const sheet_rows *rows, size_t row,
                            size_t run, const run_arrays *to, pce_error *error) {
    for (size_t k = 0; k < rows->columns->len; k++) {
        const size_t column = column_of(rows, k);
        const column_role *role = &rows->sheet->roles[column];
        const double value = numbers_of(rows, row)[k];
        const size_t output = run * to->output_count + role->output;
        if (role->kind == ROLE_OUTPUT) {
            to->values[output] = value;
        } else if (role->kind == ROLE_DERIVATIVE) {
            to->gradients[output * to->input_count + role->input] = value;
        } else if (role->kind == ROLE_WEIGHT) {
            to->weights[run] = value;
        } else if (rows == reader->read) {
            to->points[run * to->input_count + k] = value;
        } else if (check_repeat(
                       reader, row, column, value,
                       to->points[run * to->input_count + input_of(reader, rows->sheet, column)],
                       error) != PCE_OK) {
            return PCE_INVALID;
        }
    }
    return PCE_OK;
}

static pce_status lay_out(const run_reader *reader, const size_t *partners, run_file *runs,
                          pce_error *error) {
    const run_roles *roles = &reader->roles;
    const size_t count = reader->read[0].lines->len, outputs = roles->names->len;
    const size_t inputs =
        roles->ids_only ? pce_inputs_count(roles->points.inputs) : roles->input_count;
    const size_t slopes = has_role(roles, ROLE_DERIVATIVE) ? count * outputs * inputs : 0;
    if (slopes > TABLE_MAX_VALUES || count * outputs > TABLE_MAX_VALUES) {
        return table_fail_too_large(roles->points.source, error);
    }
    const run_arrays to = {
        .input_count = inputs,
        .output_count = outputs,
        .points = keep_unknowns(runs, count * inputs),
        .values = keep_unknowns(runs, count * outputs),
        .weights = keep(runs, g_new0(double, count + 1)),
        .gradients = keep_unknowns(runs, slopes),
    };
    pce_status status = PCE_OK;
    for (size_t m = 0; status == PCE_OK && m < count; m++) {
        status = place_row(reader, &reader->read[0], m, m, &to, error);
        if (status == PCE_OK && roles->sheet_count == 2 && partners[m] != JOIN_NO_ROW) {
            status = place_row(reader, &reader->read[1], partners[m], m, &to, error);
        }
    }
    char **names = keep(runs, g_new0(char *, outputs + 1));
    for (size_t k = 0; k < outputs; k++) {
        names[k] = keep(runs, g_strdup(roles->names->pdata[k]));
    }
    runs->named = roles->named;
    runs->table = (pce_run_table){
        .inputs = roles->points.inputs,
        .count = count,
        .points = roles->ids_only ? NULL : to.points,
        .output_count = outputs,
        .names = (const char *const *)names,
        .values = to.values,
        .row_weights = has_role(roles, ROLE_WEIGHT) ? to.weights : NULL,
        .gradients = slopes > 0 ? to.gradients : NULL,
        .lines = keep(runs, g_memdup2(reader->read[0].lines->data, count * sizeof(size_t)))};
    return status;
}

/* Inputs that were not given come from the runs, and those without names take the header's. */
static pce_status name_inputs(const run_reader *reader, run_file *runs, pce_error *error) {
    const point_table *points = &reader->roles.points;
    const size_t count = reader->roles.input_count;
    if (runs->table.count == 0 || (points->inputs && points->matching != MATCHED_IN_ORDER)) {
        return PCE_OK;
    }
    g_autofree pce_column *columns = g_new(pce_column, count);
    g_autofree const char **names = g_new(const char *, count);
    for (size_t i = 0; i < count; i++) {
        const GPtrArray *words = reader->words->pdata[i];
        names[i] = table_column_name(points->source, column_of(&reader->read[0], i));
        columns[i] = (pce_column){*names[i] ? names[i] : NULL, words->len,
                                  (const char *const *)words->pdata};
    }
    pce_error cause;
    const pce_status status =
        points->inputs ? pce_inputs_rename(points->inputs, names, &runs->own_inputs, &cause)
                       : pce_inputs_from_rows(count, columns, runs->table.count, runs->table.points,
                                              &runs->own_inputs, &cause);
    runs->table.inputs = runs->own_inputs;
    return status == PCE_OK
               ? PCE_OK
               : pce_fail(error, status, "%s: %s", table_label(points->source), cause.message);
}

static void keep_ids(const sheet_rows *rows, run_file *runs) {
    if (rows->sheet->key != TABLE_NO_COLUMN) {
        runs->ids = keep(runs, g_new0(char *, rows->ids->len + 1));
        for (guint m = 0; m < rows->ids->len; m++) {
            runs->ids[m] = keep(runs, g_strdup(rows->ids->pdata[m]));
        }
    }
}

pce_status run_file_read(const run_request *request, const pce_inputs *inputs, run_file *runs,
                         pce_error *error) {
    *runs = (run_file){.account = g_string_new(NULL),
                       .storage = g_ptr_array_new_with_free_func(g_free)};
    g_auto(run_reader)
        reader = {.words = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref)};
    pce_status status = roles_assign(request, inputs, &reader.roles, error);
    for (size_t i = 0; status == PCE_OK && i < reader.roles.input_count; i++) {
        g_ptr_array_add(reader.words, g_ptr_array_new_with_free_func(g_free));
    }
    for (size_t k = 0; status == PCE_OK && k < reader.roles.sheet_count; k++) {
        reader.read[k] = begin_rows(&reader.roles, &reader.roles.sheets[k]);
        status = read_rows(&reader, &reader.read[k], error);
    }
    if (status != PCE_OK) {
        return status;
    }
    g_autofree size_t *partners = g_new0(size_t, reader.read[0].lines->len + 1);
    bool by_id = false;
    if (reader.roles.sheet_count == 2) {
        const join_side points = side_of(&reader.read[0]), values = side_of(&reader.read[1]);
        status = join_rows(&points, &values, request->keep_failed, partners, &by_id, error);
    }
    line_list dropped = {0};
    if (status == PCE_OK && request->drop_incomplete && !reader.roles.ids_only) {
        dropped = drop_incomplete(&reader.read[0], partners);
    }
    if (status == PCE_OK) {
        status = lay_out(&reader, partners, runs, error);
    }
    if (status != PCE_OK) {
        return status;
    }
    keep_ids(&reader.read[0], runs);
    account_for_columns(&reader.roles, runs->account);
    account_for_rows(&reader.roles, &runs->table, by_id, &dropped, runs->account);
    return name_inputs(&reader, runs, error);
}

void run_file_clear(run_file *runs) {
    g_clear_pointer(&runs->storage, g_ptr_array_unref);
    pce_inputs_free(runs->own_inputs);
    if (runs->account) {
        g_string_free(runs->account, TRUE);
    }
}
