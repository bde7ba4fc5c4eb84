#include "experiments/tables/head.h"

#include "experiments/tables/cells.h"
#include "experiments/tables/names.h"

static size_t count_evidence(const char *cell, char decimal_mark) {
    size_t weight = 0;
    for (const char *mark = ".,"; *mark && weight < 2; mark++) {
        const cell_number number =
            !decimal_mark || decimal_mark == *mark ? cell_read(cell, *mark) : (cell_number){0};
        weight = !number.valid ? weight : number.grouped ? 1 : 2;
    }
    size_t digits = 0;
    for (; weight > 0 && *cell; cell++) {
        digits += g_ascii_isalnum(*cell);
    }
    return weight * digits;
}

split_row split_row_new(const char *text, char separator, char decimal_mark) {
    const char *comment = row_comment(text);
    split_row row = {g_strdup(comment ? comment : text), g_ptr_array_new(), .comment = comment};
    cells_split(row.text, separator, row.cells);
    row.width = row.cells->len;
    row.pattern = g_malloc0(row.width + 1);
    for (size_t c = 0; c < row.width; c++) {
        const char *cell = row.cells->pdata[c];
        const size_t evidence = count_evidence(cell, decimal_mark);
        row.evidence += evidence;
        row.pattern[c] = (char)(evidence > 0            ? CELL_NUMBER
                                : *cell == '\0'         ? CELL_BLANK
                                : cell_is_missing(cell) ? CELL_MISSING
                                                        : CELL_WORD);
    }
    return row;
}

void split_row_clear(split_row *row) {
    g_free(row->text);
    g_free(row->pattern);
    g_clear_pointer(&row->cells, g_ptr_array_unref);
    *row = (split_row){0};
}

char split_row_kind(const split_row *row, size_t column) {
    return (char)(column < row->width ? row->pattern[column] : CELL_BLANK);
}

const char *split_row_cell(const split_row *row, size_t column) {
    return column < row->width ? row->cells->pdata[column] : "";
}

const text_row *head_row(const table_head *head, size_t row) {
    return &g_array_index(head->rows, text_row, row);
}

bool head_expects(const table_head *head, const char *name) {
    g_autofree char *plain = name_plain(name);
    return g_hash_table_contains(head->expected, plain);
}

size_t head_count_expected(const table_head *head, const split_row *row) {
    size_t count = 0;
    for (size_t c = 0; c < row->width; c++) {
        count += row->pattern[c] != CELL_NUMBER && head_expects(head, row->cells->pdata[c]);
    }
    return count;
}

bool head_is_typical(const head_view *view, const split_row *row) {
    return !row->comment && row->evidence > 0 && row->width == view->width;
}

static void find_columns(head_view *view, size_t first) {
    const split_row *start = view->rows + first, *end = view->rows + view->row_count;
    size_t widest = 0;
    for (const split_row *row = start; row < end; row++) {
        widest = MAX(widest, row->width);
    }
    g_autofree size_t *evidence = g_new0(size_t, widest + 1);
    for (const split_row *row = start; row < end; row++) {
        evidence[row->width] += row->comment ? 0 : row->evidence;
        if (evidence[row->width] > view->evidence) {
            view->evidence = evidence[row->width];
            view->width = row->width;
        }
    }
    g_autofree long *lead = g_new0(long, view->width + 1); /* of numbers over words */
    view->numeric = g_new0(bool, view->width + 1);
    for (const split_row *row = start; row < end; row++) {
        for (size_t c = 0; head_is_typical(view, row) && c < view->width; c++) {
            lead[c] += (row->pattern[c] == CELL_NUMBER) - (row->pattern[c] == CELL_WORD);
            view->numeric[c] = view->numeric[c] || row->pattern[c] == CELL_NUMBER;
        }
    }
    for (size_t c = 0; c < view->width; c++) {
        view->numeric[c] = view->numeric[c] && lead[c] >= 0;
    }
}

head_view head_view_new(const table_head *head, char separator, size_t first) {
    head_view view = {.head = head,
                      .separator = separator,
                      .row_count = head->rows->len,
                      .rows = g_new(split_row, head->rows->len),
                      .header = NO_ROW};
    for (size_t r = 0; r < view.row_count; r++) {
        view.rows[r] = split_row_new(head_row(head, r)->text, separator, head->wishes.decimal_mark);
    }
    find_columns(&view, first);
    return view;
}

void head_view_clear(head_view *view) {
    for (size_t r = 0; r < view->row_count; r++) {
        split_row_clear(&view->rows[r]);
    }
    split_row_clear(&view->names);
    g_free(view->rows);
    g_free(view->numeric);
}
