/* Options as INI text. Sections only group the keys for the reader. */
#include "experiments/files/files.h"
#include "experiments/options/options.h"
#include "experiments/tables/cells.h"

enum { LARGEST_INI_FILE = 1 << 20 };

/* The closing quote of a value that is wholly in quotes, but for a comment. Otherwise NULL. */
static const char *closing_quote(const char *value, bool verbatim) {
    if (*value != '"' && *value != '\'') {
        return NULL;
    }
    const char *end = value + 1;
    while (*end && *end != *value) {
        end += *value == '"' && end[0] == '\\' && end[1] ? 2 : 1;
    }
    const char *rest = *end ? end + 1 + strspn(end + 1, " \t") : NULL;
    return rest && (*rest == '\0' || (!verbatim && strchr(";#", *rest))) ? end : NULL;
}

/* Takes off quotes (double ones have C's escapes inside) or a trailing comment. */
static char *plain_value(const char *value, bool verbatim) {
    const char *quote = closing_quote(value, verbatim);
    if (quote) {
        g_autofree char *inside = g_strndup(value + 1, (size_t)(quote - value - 1));
        return *quote == '"' ? g_strcompress(inside) : g_steal_pointer(&inside);
    }
    size_t length = 0;
    while (value[length] && (verbatim || !strchr(";#", value[length]) ||
                             (length > 0 && !g_ascii_isspace(value[length - 1])))) {
        length++;
    }
    return g_strchomp(g_strndup(value, length));
}

/* `seen` holds the options of the lines above, and `assigned` those that no stronger source set. */
static pce_status take_line(option_set *set, char *line, GHashTable *seen, GHashTable *assigned,
                            pce_error *error) {
    if (strchr(";#", *line) || (*line == '[' && strchr(line, ']'))) {
        return PCE_OK;
    }
    char *sign = strpbrk(line, "=:");
    if (!sign) {
        return pce_fail(error, PCE_INVALID, "expected 'name = value'");
    }
    *sign = '\0';
    const option *entry = NULL;
    if (options_find(set, g_strchomp(line), &entry, error) != PCE_OK) {
        return PCE_INVALID;
    }
    if (!g_hash_table_add(seen, (option *)entry) && !entry->repeatable) {
        return pce_fail(error, PCE_INVALID, "%s is set twice", entry->name);
    }
    if (options_given(set, entry->name) && !g_hash_table_contains(assigned, entry)) {
        return PCE_OK;
    }
    g_hash_table_add(assigned, (option *)entry);
    g_autofree char *text = plain_value(g_strchug(sign + 1), entry->verbatim);
    return options_assign(set, entry, text, error) == PCE_OK
               ? PCE_OK
               : pce_error_prefix(error, "%s", entry->name);
}

/* GKeyFile will not do here: it needs a section, and takes no "name: value" or ; comment. */
pce_status options_parse_ini(option_set *set, const char *text, const char *source,
                             pce_error *error) {
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) assigned = g_hash_table_new(NULL, NULL);
    g_autoptr(GString) plain = g_string_new(past_byte_order_mark(text));
    g_string_replace(plain, "\r\n", "\n", 0);
    g_string_replace(plain, NO_BREAK_SPACE, " ", 0);
    g_auto(GStrv) lines = g_strsplit_set(plain->str, "\r\n", -1);
    for (size_t k = 0; lines[k]; k++) {
        pce_error cause;
        if (take_line(set, g_strstrip(lines[k]), seen, assigned, &cause) != PCE_OK) {
            return pce_fail(error, PCE_INVALID, "%s, line %zu: %s", source, k + 1, cause.message);
        }
    }
    return PCE_OK;
}

pce_status options_read_ini(option_set *set, const char *path, pce_error *error) {
    g_autofree char *text = NULL;
    const pce_status status = file_read_text(path, LARGEST_INI_FILE, &text, error);
    return status == PCE_OK ? options_parse_ini(set, text, file_label(path), error) : status;
}

char *options_format_ini(const option_set *set) {
    GString *text = g_string_new(NULL);
    const option *entry = NULL;
    for (size_t k = 0; (entry = options_at(set, k)); k++) {
        g_autofree char *value = options_format(entry);
        if (!value || (entry->optional && !options_given(set, entry->name))) {
            continue;
        }
        g_autofree char *read_back = g_strstrip(plain_value(value, entry->verbatim));
        g_autofree char *escaped = g_strescape(value, NULL);
        if (g_str_equal(read_back, value) && !strpbrk(value, "\r\n\v") &&
            !strstr(value, NO_BREAK_SPACE)) {
            g_string_append_printf(text, "%s = %s\n", entry->name, value);
        } else {
            g_string_append_printf(text, "%s = \"%s\"\n", entry->name, escaped);
        }
    }
    return g_string_free(text, FALSE);
}
