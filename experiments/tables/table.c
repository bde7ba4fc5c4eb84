/* What an open table knows of its columns. */
#include "experiments/tables/names.h"
#include "experiments/tables/state.h"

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

pce_status table_check_not_one_column(const table *source, pce_error *error) {
    return source->layout.may_be_one_column ? layout_fail_one_column(source->label, error) : PCE_OK;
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
