#include "experiments/tables/names.h"

/* Valid UTF-8 in its compatible form, where ² is 2 and a full-width bracket is a plain one. */
static char *normal_form(const char *text) {
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    return g_utf8_normalize(valid, -1, G_NORMALIZE_ALL_COMPOSE);
}

char *name_plain(const char *name) {
    name += g_str_has_prefix(name, "['");
    g_autofree char *composed = normal_form(name);
    composed[strcspn(composed, "([")] = '\0';
    const bool quoted = *name == '\'';
    char *plain = g_utf8_casefold(composed, -1), *end = plain;
    for (const char *next = plain; *next; next++) {
        const bool padding =
            *next == '0' && g_ascii_isdigit(next[1]) && end > plain && g_ascii_isalpha(end[-1]);
        if (!padding && !strchr(" _-\t\n]", *next) && (*next != '\'' || !quoted)) {
            *end++ = *next;
        }
    }
    *end = '\0';
    return plain;
}

/* What follows the first bracket, without the last: "kN" for "Load (kN)", and "" for "Load". */
static char *unit_of(const char *name) {
    g_autofree char *composed = normal_form(name + g_str_has_prefix(name, "['"));
    const char *bracket = strpbrk(composed, "([");
    char *unit = g_strstrip(g_strdup(bracket ? bracket + 1 : ""));
    if (g_str_has_suffix(unit, ")") || g_str_has_suffix(unit, "]")) {
        unit[strlen(unit) - 1] = '\0';
    }
    return g_strstrip(unit);
}

/* Letter case tells apart the symbols of one or two letters (nm and Nm, ms and mS), and milli from
 * mega. Elsewhere it does not count, as in KN, kpa and DEGC. */
static bool case_counts(const char *word, size_t length, size_t position) {
    const char letter = g_ascii_tolower(word[position]);
    if (length > 2) {
        return position == 0 && letter == 'm';
    }
    return length == 1 || position == 1 || letter != 'k';
}

/* A name's unit in one spelling, so that m^2 is m², "N / m" is N/m and °C is degC. "m s" is not ms.
 */
static char *plain_unit(const char *name) {
    g_autofree char *unit = unit_of(name);
    g_autoptr(GRegex) degrees = g_regex_new("(?:deg|°) ?([cf])\\b", G_REGEX_CASELESS, 0, NULL);
    g_autofree char *composed = g_regex_replace(degrees, unit, -1, 0, "deg\\1", 0, NULL);
    GString *plain = g_string_new(NULL);
    for (const char *next = composed; *next;) {
        const size_t length = strspn(next, G_CSET_a_2_z G_CSET_A_2_Z);
        if (length > 0 && plain->len > 0 && g_ascii_isalpha(plain->str[plain->len - 1])) {
            g_string_append_c(plain, ' ');
        }
        for (size_t k = 0; k < length; k++) {
            g_string_append_c(plain,
                              case_counts(next, length, k) ? next[k] : g_ascii_tolower(next[k]));
        }
        if (length == 0 && !strchr(" ^", *next)) {
            g_string_append_c(plain, *next);
        }
        next += MAX(length, 1);
    }
    return g_string_free(plain, FALSE);
}

/* Whether brackets hold a subscript, as in u(2) and u[0,1]. */
static bool is_subscript(const char *unit) {
    return unit[strspn(unit, G_CSET_DIGITS ",[]")] == '\0';
}

name_relation name_compare(const char *one, const char *other) {
    g_autofree char *plain = name_plain(one), *other_plain = name_plain(other);
    if (!*plain || !g_str_equal(plain, other_plain)) {
        return NAMES_DIFFER;
    }
    g_autofree char *unit = plain_unit(one), *other_unit = plain_unit(other);
    if (!*unit || !*other_unit || g_str_equal(unit, other_unit)) {
        return NAMES_MATCH;
    }
    return is_subscript(unit) && is_subscript(other_unit) ? NAMES_DIFFER : NAMES_OTHER_UNITS;
}

pce_status name_check_units(const char *given, const char *known, pce_error *error) {
    if (name_compare(given, known) != NAMES_OTHER_UNITS) {
        return PCE_OK;
    }
    g_autofree char *unit = unit_of(given), *known_unit = unit_of(known);
    return pce_fail(error, PCE_INVALID,
                    "'%.100s' is in %.40s, but '%.100s' is in %.40s; convert the numbers, or spell "
                    "the unit alike if it is the same",
                    given, unit, known, known_unit);
}

/* `plain` holds the name_plain of each of `known`. */
static pce_status spell_as(const char *const *known, const GPtrArray *plain, const char **name,
                           pce_error *error) {
    g_autofree char *own = name_plain(*name);
    const char *match = NULL, *other_unit = NULL;
    size_t matches = 0;
    for (guint k = 0; k < plain->len; k++) {
        if (!g_str_equal(own, plain->pdata[k])) {
            continue;
        }
        if (g_str_equal(*name, known[k])) {
            return PCE_OK;
        }
        const name_relation relation = name_compare(*name, known[k]);
        if (relation == NAMES_MATCH) {
            match = known[k];
            matches++;
        } else if (relation == NAMES_OTHER_UNITS) {
            other_unit = known[k];
        }
    }
    *name = matches == 1 ? match : *name;
    return other_unit && !match ? name_check_units(*name, other_unit, error) : PCE_OK;
}

pce_status names_spell_as(size_t known_count, const char *const *known, size_t count,
                          const char **names, pce_error *error) {
    g_autoptr(GPtrArray) plain = g_ptr_array_new_with_free_func(g_free);
    for (size_t k = 0; k < known_count; k++) {
        g_ptr_array_add(plain, name_plain(known[k]));
    }
    pce_status status = PCE_OK;
    for (size_t k = 0; status == PCE_OK && k < count; k++) {
        status = spell_as(known, plain, &names[k], error);
    }
    return status;
}

bool name_is_row_index(const char *name) {
    /* Those of pandas, R and MATLAB. */
    return g_regex_match_simple("^(|index|level_0|unnamed: ?[\\d.]+|\\.\\.\\.1|row|row\\.names)$",
                                name, G_REGEX_CASELESS, 0);
}

bool name_is_id(const char *name) {
    static const char pattern[] =
        "^(#|idx|interface|(.*[ _.-])?id|"
        "(run|case|sample|trial|eval|job|sim|point|row)[ _.-]?(id|#|no\\.?|nr\\.?|number|index|))$";
    return name_is_row_index(name) || g_regex_match_simple(pattern, name, G_REGEX_CASELESS, 0);
}

bool name_split_derivative(const char *name, char **output, char **input) {
    const char *stroke = *name == 'd' ? g_strrstr(name, "/d") : NULL;
    if (stroke) {
        *output = g_strndup(name + 1, (size_t)(stroke - name - 1));
        *input = g_strdup(stroke + strlen("/d"));
    }
    return stroke;
}

bool name_may_be_summary(const char *cell) {
    static const char *const starts[] = {"average", "mean", "median", "total",
                                         "sum",     "std",  "stdev",  "standard"};
    for (size_t k = 0; k < G_N_ELEMENTS(starts); k++) {
        const size_t length = strlen(starts[k]);
        if (g_ascii_strncasecmp(cell, starts[k], length) == 0 && strchr(" (:.", cell[length])) {
            return true;
        }
    }
    return name_is_summary(cell);
}

bool name_is_summary(const char *cell) {
    static const char *const words[] = {
        "average", "averages", "avg",       "mean", "means",    "median",     "total",
        "totals",  "subtotal", "grand",     "sum",  "count",    "min",        "minimum",
        "max",     "maximum",  "range",     "std",  "sd",       "stdev",      "stddev",
        "dev",     "standard", "deviation", "var",  "variance", "mittelwert", "summe",
        "moyenne", "somme",    NULL};
    enum { LONGEST = 24 };
    if (!g_ascii_isalpha(*cell) || strlen(cell) > LONGEST) {
        return false;
    }
    for (cell += strspn(cell, " .:_"); *cell; cell += strspn(cell, " .:_")) {
        char word[LONGEST + 1] = "";
        for (size_t k = 0; *cell && !strchr(" .:_", *cell); k++) {
            word[k] = g_ascii_tolower(*cell++);
        }
        if (!g_strv_contains(words, word)) {
            return false;
        }
    }
    return true;
}
