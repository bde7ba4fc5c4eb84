/* Opens a table, and answers for its columns. */
#include "experiments/files/files.h"
#include "experiments/tables/cells.h"
#include "experiments/tables/names.h"
#include "experiments/tables/state.h"

/* The layout is judged from this many rows or bytes, whichever is less, and at least a few rows. */
enum { HEAD_ROWS = 1000, HEAD_BYTES = 1 << 18, FEW_ROWS = 4 };

static pce_status read_first_rows(table *source, pce_error *error) {
    size_t rows = 0, bytes = 0;
    while (rows < HEAD_ROWS && bytes < (rows < FEW_ROWS ? LONGEST_ROW : HEAD_BYTES)) {
        text_row row = {0};
        const pce_status status = rows_next(&source->reader, &row, error);
        if (status != PCE_OK) {
            return status;
        }
        if (!row.text) {
            break;
        }
        row.text = g_strdup(row.text);
        g_array_append_val(source->first_rows, row);
        rows += !row_comment(row.text);
        bytes += strlen(row.text) + sizeof row;
    }
    return source->first_rows->len > 0 ? PCE_OK
                                       : pce_fail(error, PCE_INVALID, "%s is empty", source->label);
}

static pce_status take_hints(table *source, const table_hints *hints, pce_error *error) {
    table_head *head = &source->head;
    *head =
        (table_head){source->label, source->first_rows,
                     .expected = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
                     .usual_mark = (char)(hints->beside ? hints->beside->layout.decimal_mark : 0),
                     .own = !hints->format};
    for (const char *const *name = hints->expected; name && *name; name++) {
        g_hash_table_add(head->expected, name_plain(*name));
    }
    g_hash_table_remove(head->expected, "");
    if (hints->format && table_format_parse(hints->format, &head->wishes, error) != PCE_OK) {
        return PCE_INVALID;
    }
    if (hints->beside && head->wishes.names) {
        g_clear_pointer(&head->wishes.names, g_strfreev);
        head->wishes.header = HEADER_SOUGHT;
    }
    return PCE_OK;
}

static pce_status ignore_columns(table *source, bool paired, pce_error *error) {
    const size_t count = table_column_count(source);
    for (char **name = source->head.wishes.ignored; name && *name; name++) {
        size_t column = table_find_column(source, *name);
        guint64 number = 0;
        if (column == TABLE_NO_COLUMN && count > 1 &&
            g_ascii_string_to_unsigned(*name, 10, 1, count, &number, NULL)) {
            column = number - 1;
        }
        if (column != TABLE_NO_COLUMN) {
            source->layout.columns[column].ignored = true;
        } else if (!paired) {
            return pce_fail(error, PCE_INVALID, "--ignore: %s has no column '%.100s'",
                            source->label, *name);
        }
    }
    return PCE_OK;
}

pce_status table_open_stream(FILE *stream, const char *label, const table_hints *hints,
                             table **opened, pce_error *error) {
    g_autoptr(table) source = g_new0(table, 1);
    source->label = g_strdup(label);
    source->reader = (row_reader){stream, source->label, g_string_new(NULL), 0, 0};
    source->first_rows = g_array_new(FALSE, FALSE, sizeof(text_row));
    source->cells = g_ptr_array_new();
    pce_status status = take_hints(source, hints, error);
    if (status == PCE_OK) {
        status = read_first_rows(source, error);
    }
    if (status == PCE_OK) {
        status = layout_detect(&source->head, &source->layout, error);
    }
    if (status == PCE_OK) {
        table_pass_preamble(source);
        status = ignore_columns(source, hints->paired, error);
    }
    *opened = status == PCE_OK ? g_steal_pointer(&source) : NULL;
    return status;
}

pce_status table_open_with(const char *path, const table_hints *hints, table **opened,
                           pce_error *error) {
    FILE *stream = NULL;
    const pce_status status = file_open(path, &stream, error);
    return status == PCE_OK ? table_open_stream(stream, file_label(path), hints, opened, error)
                            : status;
}

pce_status table_open(const char *path, table **opened, pce_error *error) {
    return table_open_as(path, NULL, opened, error);
}

pce_status table_open_as(const char *path, const table_format *format, table **opened,
                         pce_error *error) {
    return table_open_with(path, &(table_hints){.format = format}, opened, error);
}

void table_close(table *source) {
    if (!source) {
        return;
    }
    for (size_t r = 0; r < source->first_rows->len; r++) {
        g_free(head_row(&source->head, r)->text);
    }
    g_array_unref(source->first_rows);
    g_ptr_array_unref(source->cells);
    g_string_free(source->reader.buffer, TRUE);
    fclose(source->reader.stream);
    g_hash_table_unref(source->head.expected);
    table_wishes_clear(&source->head.wishes);
    layout_clear(&source->layout);
    g_free(source->summary_label);
    g_free(source->label);
    g_free(source);
}

const char *table_label(const table *source) {
    return source->label;
}

size_t table_column_count(const table *source) {
    return source->layout.column_count;
}

const table_column *table_column_at(const table *source, size_t column) {
    return &source->layout.columns[column];
}

const char *table_column_name(const table *source, size_t column) {
    return source->layout.columns[column].name;
}

bool table_has_header(const table *source) {
    return source->layout.named;
}

bool table_header_is_comment(const table *source) {
    return source->layout.names_are_comment;
}

size_t table_find_column(const table *source, const char *name) {
    g_autofree char *plain = name_plain(name);
    size_t found = TABLE_NO_COLUMN, matches = 0;
    for (size_t c = 0; table_has_header(source) && c < table_column_count(source); c++) {
        const table_column *column = table_column_at(source, c);
        if (!column->ignored && g_str_equal(column->name, name)) {
            return c;
        }
        if (!column->ignored && g_str_equal(column->plain_name, plain) &&
            name_compare(column->name, name) == NAMES_MATCH) {
            found = c;
            matches++;
        }
    }
    return matches == 1 ? found : TABLE_NO_COLUMN;
}

pce_status table_check_units(const table *source, const char *name, pce_error *error) {
    if (table_find_column(source, name) != TABLE_NO_COLUMN) {
        return PCE_OK;
    }
    g_autofree char *plain = name_plain(name);
    for (size_t c = 0; c < table_column_count(source); c++) {
        const table_column *column = table_column_at(source, c);
        if (!column->ignored && g_str_equal(column->plain_name, plain) &&
            name_check_units(column->name, name, error) != PCE_OK) {
            return pce_error_prefix(error, "%s", source->label);
        }
    }
    return PCE_OK;
}

const char *table_preamble(const table *source, size_t index, size_t *line) {
    if (index >= source->layout.first_data || source->head.wishes.header != HEADER_SOUGHT) {
        return NULL;
    }
    *line = head_row(&source->head, index)->line;
    return index == source->layout.header && !table_header_is_comment(source)
               ? ""
               : head_row(&source->head, index)->text;
}

bool table_may_be_one_column(const table *source) {
    return source->layout.may_be_one_column;
}

pce_status table_fail_one_column(const char *label, pce_error *error) {
    return pce_fail(error, PCE_INVALID,
                    "%s may have two columns of whole numbers, or one with decimal commas; say "
                    "which with --decimal point or --decimal comma",
                    label);
}

char *table_describe_columns(const table *source, size_t count, const size_t *columns) {
    enum { SHOWN = 12 };
    GString *text = g_string_new(NULL);
    for (size_t k = 0; k < count; k++) {
        if (k >= SHOWN && k + 1 < count) {
            g_string_append(text, k == SHOWN ? ", …" : "");
            continue;
        }
        const char *name = table_column_name(source, columns[k]);
        g_string_append(text, k > 0 ? ", " : "");
        if (*name) {
            g_string_append_printf(text, "'%s'", name);
        } else {
            g_string_append_printf(text, "%zu", columns[k] + 1);
        }
    }
    return g_string_free(text, FALSE);
}
