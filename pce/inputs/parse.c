/* Inputs from text:
 *
 *     list      = entry { entry } ["correlation(" pairs ")"]      separated by spaces or commas
 *     entry     = [name "="] distribution ["(" arguments ")"] ["*" count]
 *     arguments = parameter {"," parameter} | level {"," level} | file ["," column]
 *     parameter = [keyword "="] number
 *     level     = (number | word) [":" number]
 *     pairs     = { name "," name "=" number }
 *
 * A name, word, file or column may stand in single or double quotes, inside which a doubled quote
 * is one quote. */
#include "pce/inputs/inputs.h"
#include "pce/inputs/text.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { MAX_KEYWORDS = 12 };

/* Each function that reads moves `at` past what it has read. */
typedef struct {
    const char *at;
    const pce_data_source *source;
    pce_error *error;
    pce_arena arena;
    char *tokens; /* room for those of one entry */
    char *next_token;
    double *values, *weights; /* room for the longest list that the text can hold */
    const char **words;
    pce_keyword keywords[MAX_KEYWORDS];
} reader;

typedef struct {
    const char *text; /* NULL if its closing quote is missing */
    bool quoted;
} token;

static pce_status begin_reading(reader *in, const char *text, pce_error *error) {
    size_t commas = 0;
    for (const char *next = text; *next; next++) {
        commas += *next == ',';
    }
    *in = (reader){.at = text, .error = error};
    in->next_token = in->tokens = PCE_NEW(&in->arena, char, 2 * strlen(text) + 16);
    in->values = PCE_NEW(&in->arena, double, commas + 1);
    in->weights = PCE_NEW(&in->arena, double, commas + 1);
    in->words = PCE_NEW(&in->arena, const char *, commas + 1);
    return in->arena.failed ? pce_out_of_memory(error) : PCE_OK;
}

static char peek(const reader *in) {
    return in->at[strspn(in->at, PCE_SPACES)];
}

static bool accept(reader *in, char symbol) {
    if (peek(in) != symbol) {
        return false;
    }
    in->at += strspn(in->at, PCE_SPACES) + 1;
    return true;
}

/* A file or column may hold spaces, and brackets in pairs. */
static size_t phrase_length(const char *text) {
    size_t length = 0;
    for (size_t k = 0, depth = 0; text[k] && (depth > 0 || !strchr(",)", text[k])); k++) {
        depth += text[k] == '(';
        depth -= text[k] == ')';
        length = strchr(PCE_SPACES, text[k]) ? length : k + 1;
    }
    return length;
}

/* Reads what is in quotes, or up to one of `ends`, or a phrase if that is NULL. */
static token read_token(reader *in, const char *ends) {
    in->at += strspn(in->at, PCE_SPACES);
    const char quote = *in->at;
    const token found = {in->next_token, quote == '"' || quote == '\''};
    if (found.quoted) {
        for (in->at++; *in->at != quote || *++in->at == quote; in->at++) {
            if (*in->at == '\0') {
                return (token){NULL, true};
            }
            *in->next_token++ = *in->at;
        }
    } else {
        const size_t length = ends ? strcspn(in->at, ends) : phrase_length(in->at);
        memcpy(in->next_token, in->at, length);
        in->next_token += length;
        in->at += length;
    }
    *in->next_token++ = '\0';
    return found;
}

static pce_status fail_unclosed(const reader *in) {
    return pce_fail(in->error, PCE_INVALID, "the closing quote is missing");
}

/* Whether strtod takes all of it, as it does "inf" and "1e999". */
static bool is_numeral(const char *text) {
    char *end = NULL;
    (void)strtod(text, &end);
    return end > text && *end == '\0';
}

/* NaN unless it is a finite number. */
static double number_of(token found) {
    if (found.quoted) {
        return NAN;
    }
    if (strcasecmp(found.text + (found.text[0] == '-'), "pi") == 0) {
        return found.text[0] == '-' ? -M_PI : M_PI;
    }
    const double value = is_numeral(found.text) ? strtod(found.text, NULL) : NAN;
    return isfinite(value) ? value : NAN;
}

static pce_status to_number(const reader *in, token found, double *value) {
    *value = number_of(found);
    return isnan(*value) ? pce_fail(in->error, PCE_INVALID, "'%.200s' is not a finite number",
                                    found.text ? found.text : "\"")
                         : PCE_OK;
}

/* ---- Arguments ---- */

/* A parameter's position counts the keywords before it too. */
static pce_status read_parameter(reader *in, const pce_form *form, pce_input_spec *spec) {
    const size_t position = spec->count + spec->keyword_count;
    const token first = read_token(in, PCE_NAME_ENDS);
    const bool has_keyword = !first.quoted && accept(in, '=');
    if (position >= (has_keyword ? MAX_KEYWORDS : form->count)) {
        return pce_fail(in->error, PCE_INVALID, "too many parameters for %s", form->usage);
    }
    if (!has_keyword && spec->keyword_count == 0) {
        return to_number(in, first, &in->values[spec->count++]);
    }
    pce_keyword *keyword = &in->keywords[spec->keyword_count++];
    keyword->name = has_keyword ? first.text : form->keywords[position];
    const token value = has_keyword ? read_token(in, PCE_NAME_ENDS) : first;
    const bool no_bound =
        !value.quoted && strcasecmp(value.text + (value.text[0] == '-'), "inf") == 0;
    keyword->value = value.text && value.text[0] == '-' ? -INFINITY : INFINITY;
    return no_bound ? PCE_OK : to_number(in, value, &keyword->value);
}

/* One word makes words of them all. */
static pce_status read_level(reader *in, const pce_form *form, pce_input_spec *spec) {
    const size_t k = spec->count++;
    const token level = read_token(in, PCE_VALUE_ENDS);
    if (!level.text) {
        return fail_unclosed(in);
    }
    if (peek(in) == '=') {
        return pce_fail(in->error, PCE_INVALID, "%s has no parameter '%.200s'", form->usage,
                        level.text);
    }
    in->words[k] = level.text;
    in->values[k] = number_of(level);
    in->weights[k] = NAN;
    if (isnan(in->values[k]) && !level.quoted && is_numeral(level.text)) {
        return to_number(in, level, &in->values[k]);
    }
    if (isnan(in->values[k])) {
        spec->words = in->words;
        spec->values = NULL;
    }
    if (!accept(in, ':')) {
        return PCE_OK;
    }
    spec->weights = in->weights;
    return to_number(in, read_token(in, PCE_VALUE_ENDS), &in->weights[k]);
}

/* Levels with no probability share what the others leave. Among counts, they count once. */
static void fill_weights(size_t count, double *weights) {
    double rest = 1;
    double missing = 0;
    bool counts = true;
    for (size_t k = 0; k < count; k++) {
        missing += isnan(weights[k]) ? 1 : 0;
        rest -= isnan(weights[k]) ? 0 : weights[k];
        counts = counts && !(weights[k] < 1);
    }
    for (size_t k = 0; k < count; k++) {
        weights[k] = !isnan(weights[k]) ? weights[k] : counts ? 1 : rest / missing;
    }
}

static bool names_a_file(const reader *in, const pce_form *form) {
    reader ahead = *in;
    return form->takes_file && isnan(number_of(read_token(&ahead, ",:)" PCE_SPACES)));
}

static pce_status read_file(reader *in, pce_input_spec *spec) {
    const char *file = read_token(in, NULL).text;
    const bool has_column = accept(in, ',');
    const char *column = has_column ? read_token(in, NULL).text : NULL;
    if (!file || (has_column && !column)) {
        return fail_unclosed(in);
    }
    if (!in->source) {
        return pce_fail(in->error, PCE_INVALID,
                        "no file can be read here, so give the values, as in data(1.2,3.4,5.6)");
    }
    return in->source->read(in->source->context, file, column, &spec->count, &spec->values,
                            in->error);
}

static pce_status read_arguments(reader *in, const pce_form *form, pce_input_spec *spec) {
    if (!accept(in, '(') || accept(in, ')')) {
        return PCE_OK;
    }
    pce_status status = PCE_OK;
    if (names_a_file(in, form)) {
        status = read_file(in, spec);
    } else {
        do {
            status = form->count > 0 ? read_parameter(in, form, spec) : read_level(in, form, spec);
        } while (status == PCE_OK && accept(in, ','));
    }
    if (status == PCE_OK && !accept(in, ')')) {
        return pce_fail(in->error, PCE_INVALID, "expected ',' or ')', as in %s%s", form->usage,
                        spec->words ? " (a word with spaces goes in quotes)" : "");
    }
    if (status == PCE_OK && spec->weights) {
        fill_weights(spec->count, in->weights);
    }
    return status;
}

/* ---- Entries ---- */

static pce_status read_count(reader *in, size_t *count) {
    *count = 1;
    if (accept(in, '*')) {
        const token digits = read_token(in, PCE_NAME_ENDS);
        const char *text = digits.quoted ? "\"" : digits.text;
        *count = strtoul(text, NULL, 10);
        if (text[strspn(text, "0123456789")] != '\0' || *count == 0) {
            return pce_fail(in->error, PCE_INVALID,
                            "the count after '*' must be 1 or more, not '%.200s'", text);
        }
    }
    if (!strchr(PCE_SPACES ",", *in->at)) {
        return pce_fail(in->error, PCE_INVALID, "unexpected '%.20s' (a space goes between inputs)",
                        in->at);
    }
    return PCE_OK;
}

static pce_status read_entry(reader *in, pce_inputs *draft) {
    in->next_token = in->tokens;
    pce_input_spec spec = {.values = in->values, .keywords = in->keywords};
    token word = read_token(in, PCE_NAME_ENDS);
    if (word.text && word.text[0] != '\0' && accept(in, '=')) {
        spec.name = word.text;
        word = read_token(in, PCE_NAME_ENDS);
    }
    if (word.quoted) {
        return word.text ? pce_fail(in->error, PCE_INVALID,
                                    "quotes go around a name, as in \"my name\"=normal")
                         : fail_unclosed(in);
    }
    spec.distribution = word.text;
    const pce_form *form = NULL;
    size_t copies = 0;
    pce_status status = pce_form_find(word.text, &form, in->error);
    if (status == PCE_OK) {
        status = read_arguments(in, form, &spec);
    }
    if (status == PCE_OK) {
        status = read_count(in, &copies);
    }
    return status == PCE_OK ? pce_inputs_append(draft, &spec, copies, in->error) : status;
}

/* ---- Correlations ---- */

static pce_status read_input(reader *in, const pce_inputs *inputs, char after, size_t *index) {
    const char *name = read_token(in, PCE_NAME_ENDS).text;
    if (!name || !accept(in, after)) {
        return pce_fail(in->error, PCE_INVALID,
                        "correlations are written as in 'a,b=0.8 a,c=-0.3'");
    }
    for (*index = 0; *index < inputs->count; ++*index) {
        if (strcmp(inputs->items[*index].name, name) == 0) {
            return PCE_OK;
        }
    }
    return pce_fail(in->error, PCE_INVALID, "no input is named '%.200s' (the first is '%s')", name,
                    inputs->items[0].name);
}

/* The lower triangle of `matrix` marks the pairs that have been given. */
static pce_status read_pair(reader *in, const pce_inputs *inputs, double *matrix) {
    in->next_token = in->tokens;
    size_t i = 0;
    size_t j = 0;
    if (read_input(in, inputs, ',', &i) != PCE_OK || read_input(in, inputs, '=', &j) != PCE_OK) {
        return PCE_INVALID;
    }
    double *mark = &matrix[pce_max_size(i, j) * inputs->count + pce_min_size(i, j)];
    if (*mark != 0 || i == j) {
        return pce_fail(in->error, PCE_INVALID, "the correlation of %s and %s %s",
                        inputs->items[i].name, inputs->items[j].name,
                        i == j ? "is always 1" : "is given twice");
    }
    *mark = 1;
    return to_number(in, read_token(in, PCE_NAME_ENDS ";"),
                     &matrix[pce_min_size(i, j) * inputs->count + pce_max_size(i, j)]);
}

/* Reads up to the end of the text, which a bracket must close if `bracketed`. */
static pce_status read_pairs(reader *in, const pce_inputs *inputs, bool bracketed,
                             pce_inputs **correlated) {
    const size_t count = inputs->count;
    double *matrix = PCE_NEW(&in->arena, double, (count * count));
    if (!matrix) {
        return pce_out_of_memory(in->error);
    }
    while (*(in->at += strspn(in->at, PCE_SPACES ",;")) != '\0' && *in->at != ')') {
        if (read_pair(in, inputs, matrix) != PCE_OK) {
            return PCE_INVALID;
        }
    }
    if (accept(in, ')') != bracketed || peek(in) != '\0') {
        return pce_fail(in->error, PCE_INVALID, "the list must end with its correlation(a,b=0.8)");
    }
    for (size_t i = 0; i < count; i++) {
        for (size_t j = 0; j <= i; j++) {
            matrix[i * count + j] = i == j ? 1 : matrix[j * count + i];
        }
    }
    return pce_inputs_correlate(inputs, matrix, correlated, in->error);
}

static bool accept_correlation(reader *in) {
    static const char keyword[] = "correlation(";
    const bool found = strncasecmp(in->at, keyword, sizeof keyword - 1) == 0;
    in->at += found ? sizeof keyword - 1 : 0;
    return found;
}

static pce_status read_list(reader *in, pce_inputs **inputs) {
    pce_inputs *draft = NULL;
    bool correlated = false;
    pce_status status = pce_inputs_begin(&draft, in->error);
    while (status == PCE_OK && *(in->at += strspn(in->at, PCE_SPACES ",")) != '\0' &&
           !(correlated = accept_correlation(in))) {
        const char *entry = in->at;
        status = read_entry(in, draft);
        const size_t length = (size_t)(in->at - entry) + strcspn(in->at, PCE_SPACES);
        pce_inputs_blame(draft, entry, length, status, in->error);
    }
    status = pce_inputs_finish(draft, status, inputs, in->error);
    if (status == PCE_OK && correlated) {
        *inputs = NULL;
        status = read_pairs(in, draft, true, inputs);
        pce_inputs_free(draft);
    }
    return status;
}

/* Reads pairs for `independent`, or a whole list if that is NULL. */
static pce_status read_text(const char *text, const pce_data_source *source,
                            const pce_inputs *independent, pce_inputs **inputs, pce_error *error) {
    *inputs = NULL;
    reader in;
    pce_status status = begin_reading(&in, text ? text : "", error);
    in.source = source;
    if (status == PCE_OK) {
        const locale_t previous = pce_enter_c_locale();
        status = independent ? read_pairs(&in, independent, false, inputs) : read_list(&in, inputs);
        pce_leave_c_locale(previous);
    }
    pce_arena_free(&in.arena);
    return status;
}

pce_status pce_inputs_parse(const char *text, pce_inputs **inputs, pce_error *error) {
    return read_text(text, NULL, NULL, inputs, error);
}

pce_status pce_inputs_parse_with(const char *text, const pce_data_source *source,
                                 pce_inputs **inputs, pce_error *error) {
    return read_text(text, source, NULL, inputs, error);
}

pce_status pce_inputs_correlate_pairs(const pce_inputs *inputs, const char *pairs,
                                      pce_inputs **correlated, pce_error *error) {
    return read_text(pairs, NULL, inputs, correlated, error);
}
