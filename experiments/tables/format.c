#include "experiments/tables/format.h"

#include "experiments/tables/cells.h"

typedef struct {
    const char *word;
    char character;
} named_character;

/* The character that `text` is or names, or 0. */
static char find_character(const named_character *known, const char *text) {
    while (known->word && g_ascii_strcasecmp(text, known->word) != 0 &&
           (text[0] != known->character || text[1] != '\0')) {
        known++;
    }
    return known->character;
}

static void parse_header(const char *text, table_wishes *wishes) {
    guint64 line = 0;
    if (g_strv_contains((const char *[]){"none", "no", "false", "0", NULL}, text)) {
        wishes->header = HEADER_NONE;
    } else if (g_ascii_string_to_unsigned(text, 10, 1, SIZE_MAX, &line, NULL)) {
        wishes->header = HEADER_ON_LINE;
        wishes->header_line = line;
    } else {
        wishes->header = HEADER_GIVEN;
        wishes->names = cells_of_list(text);
    }
}

pce_status table_format_parse(const table_format *format, table_wishes *wishes, pce_error *error) {
    static const named_character separators[] = {
        {"comma", ','}, {"semicolon", ';'}, {"tab", '\t'},  {"\\t", '\t'},
        {"bar", '|'},   {"blank", ' '},     {"space", ' '}, {0}};
    static const named_character marks[] = {{"point", '.'}, {"comma", ','}, {0}};
    if (format->separator && !(wishes->separator = find_character(separators, format->separator))) {
        return pce_fail(error, PCE_INVALID,
                        "--separator: '%.100s' is none of comma, semicolon, tab, bar and blank",
                        format->separator);
    }
    if (format->decimal && !(wishes->decimal_mark = find_character(marks, format->decimal))) {
        return pce_fail(error, PCE_INVALID, "--decimal: '%.100s' is neither point nor comma",
                        format->decimal);
    }
    if (format->header) {
        parse_header(format->header, wishes);
    }
    wishes->ignored = format->ignore ? cells_of_list(format->ignore) : NULL;
    return PCE_OK;
}

void table_wishes_clear(table_wishes *wishes) {
    g_strfreev(wishes->names);
    g_strfreev(wishes->ignored);
}
