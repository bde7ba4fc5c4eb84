/* Surrogates from JSON. The statistics in a file are for its readers: they are computed afresh. */
#include "pce/core/memory.h"

#include <pcebench/pce/surrogate.h>

#include <jansson.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { LARGEST_FILE = 256 << 20 };

/* Writes one input as pce_inputs_parse reads it. False if it is malformed. */
static bool write_input(json_t *input, FILE *stream) {
    const char *name = NULL, *distribution = NULL;
    json_t *parameters = NULL;
    if (json_unpack(input, "{s:s, s:s, s:o}", "name", &name, "distribution", &distribution,
                    "parameters", &parameters) != 0 ||
        distribution[strspn(distribution, "abcdefghijklmnopqrstuvwxyz")] != '\0') {
        return false;
    }
    fputs(" \"", stream);
    for (; *name; name++) {
        fprintf(stream, "%c%s", *name, *name == '"' ? "\"" : "");
    }
    fprintf(stream, "\"=%s(", distribution);
    bool numbers = json_array_size(parameters) > 0;
    for (size_t k = 0; numbers && k < json_array_size(parameters); k++) {
        const json_t *parameter = json_array_get(parameters, k);
        fputs(k > 0 ? "," : "", stream);
        numbers = json_is_number(parameter) && json_dumpf(parameter, stream, JSON_ENCODE_ANY) == 0;
    }
    fputc(')', stream);
    return numbers;
}

static pce_status read_inputs(const json_t *list, pce_inputs **inputs, pce_error *error) {
    char *text = NULL;
    size_t length = 0, i = 0;
    FILE *stream = open_memstream(&text, &length);
    if (!stream) {
        return pce_out_of_memory(error);
    }
    while (i < json_array_size(list) && write_input(json_array_get(list, i), stream)) {
        i++;
    }
    pce_status status = fclose(stream) == 0 ? PCE_OK : pce_out_of_memory(error);
    if (status == PCE_OK) {
        status = i > 0 && i == json_array_size(list)
                     ? pce_inputs_parse(text, inputs, error)
                     : pce_fail(error, PCE_INVALID,
                                "input %zu needs a name, a distribution and parameters", i + 1);
    }
    free(text);
    return status;
}

/* Checks the shapes first, so that memory is never out of proportion to the file. */
static pce_status check_terms(const json_t *indices, const json_t *coefficients, size_t input_count,
                              pce_error *error) {
    const size_t count = json_array_size(indices);
    if (!json_is_array(indices) || !json_is_array(coefficients) ||
        json_array_size(coefficients) != count) {
        return pce_fail(error, PCE_INVALID, "indices and coefficients must be lists of one length");
    }
    for (size_t n = 0; n < count; n++) {
        const json_t *degrees = json_array_get(indices, n);
        bool valid = json_array_size(degrees) == input_count &&
                     json_is_number(json_array_get(coefficients, n));
        for (size_t i = 0; valid && i < input_count; i++) {
            const json_t *entry = json_array_get(degrees, i);
            const double degree = json_is_number(entry) ? json_number_value(entry) : -1;
            valid = degree >= 0 && degree <= PCE_MAX_DEGREE && degree == floor(degree);
        }
        if (!valid) {
            return pce_fail(error, PCE_INVALID,
                            "term %zu needs a coefficient and %zu degrees from 0 to %d", n + 1,
                            input_count, PCE_MAX_DEGREE);
        }
    }
    return PCE_OK;
}

static pce_status read_expansion(const json_t *output, const pce_inputs *inputs,
                                 pce_expansion **expansion, pce_error *error) {
    const json_t *indices = json_object_get(output, "indices");
    const json_t *numbers = json_object_get(output, "coefficients");
    const json_t *cv_error = json_object_get(output, "cv_error");
    const size_t input_count = pce_inputs_count(inputs), count = json_array_size(indices);
    if (check_terms(indices, numbers, input_count, error) != PCE_OK) {
        return PCE_INVALID;
    }
    pce_arena arena = {0};
    uint16_t *degrees = PCE_NEW(&arena, uint16_t, (count * input_count));
    double *coefficients = PCE_NEW(&arena, double, count);
    if (arena.failed) {
        return pce_arena_fail(&arena, error);
    }
    for (size_t n = 0; n < count; n++) {
        coefficients[n] = json_number_value(json_array_get(numbers, n));
        for (size_t i = 0; i < input_count; i++) {
            degrees[n * input_count + i] =
                (uint16_t)json_number_value(json_array_get(json_array_get(indices, n), i));
        }
    }
    pce_basis *basis = NULL;
    pce_status status = pce_basis_from_indices(inputs, count, degrees, &basis, error);
    if (status == PCE_OK) {
        const double estimate = json_is_number(cv_error) ? json_number_value(cv_error) : NAN;
        status = pce_expansion_create(basis, coefficients, estimate, expansion, error);
    }
    pce_basis_free(basis);
    pce_arena_free(&arena);
    return status;
}

static pce_status read_outputs(const json_t *list, pce_surrogate *surrogate, pce_error *error) {
    for (size_t k = 0; k < json_array_size(list); k++) {
        const json_t *output = json_array_get(list, k);
        const char *name = json_string_value(json_object_get(output, "name"));
        pce_expansion *expansion = NULL;
        pce_status status =
            name ? read_expansion(output, pce_surrogate_inputs(surrogate), &expansion, error)
                 : pce_fail(error, PCE_INVALID, "it has no name");
        if (status == PCE_OK) {
            status = pce_surrogate_add(surrogate, name, expansion, error);
        }
        if (status != PCE_OK) {
            pce_error_prefix(error, "output %zu", k + 1);
            return status;
        }
    }
    return json_array_size(list) > 0 ? PCE_OK : pce_fail(error, PCE_INVALID, "it has no outputs");
}

static pce_status read_surrogate(const json_t *root, pce_surrogate **surrogate, pce_error *error) {
    const double version = json_number_value(json_object_get(root, "format_version"));
    if (version > PCE_SURROGATE_FORMAT_VERSION) {
        return pce_fail(error, PCE_INVALID,
                        "format version %g is newer than this pcebench, which reads version %d",
                        version, PCE_SURROGATE_FORMAT_VERSION);
    }
    if (version != PCE_SURROGATE_FORMAT_VERSION) {
        return pce_fail(error, PCE_INVALID, "not a surrogate file: it has no valid format_version");
    }
    pce_inputs *inputs = NULL;
    pce_status status = read_inputs(json_object_get(root, "inputs"), &inputs, error);
    if (status == PCE_OK) {
        status = pce_surrogate_create(inputs, surrogate, error);
    }
    if (status == PCE_OK) {
        status = read_outputs(json_object_get(root, "outputs"), *surrogate, error);
    }
    pce_inputs_free(inputs);
    return status;
}

pce_status pce_surrogate_parse(const char *text, size_t length, pce_surrogate **surrogate,
                               pce_error *error) {
    *surrogate = NULL;
    if (length > LARGEST_FILE) {
        return pce_fail(error, PCE_TOO_LARGE, "the limit for a surrogate file is %d MB",
                        LARGEST_FILE >> 20);
    }
    const size_t mark = length >= 3 && memcmp(text, "\ufeff", 3) == 0 ? 3 : 0;
    json_error_t cause;
    json_t *root = json_loadb(text + mark, length - mark,
                              JSON_REJECT_DUPLICATES | JSON_DECODE_INT_AS_REAL, &cause);
    if (!root) {
        return pce_fail(error, PCE_INVALID, "truncated, or not a surrogate file (line %d: %s)",
                        cause.line, cause.text);
    }
    const pce_status status = read_surrogate(root, surrogate, error);
    json_decref(root);
    if (status != PCE_OK) {
        pce_surrogate_free(*surrogate);
        *surrogate = NULL;
    }
    return status;
}

/* Reads to the end, or to just past the limit. NULL on failure. */
static char *read_stream(FILE *stream, size_t *length) {
    char *text = NULL;
    *length = 0;
    for (size_t room = 1 << 16; !feof(stream) && *length <= LARGEST_FILE; room *= 2) {
        char *grown = realloc(text, room + 1);
        *length += grown ? fread(grown + *length, 1, room + 1 - *length, stream) : 0;
        if (!grown || ferror(stream)) {
            free(grown ? grown : text);
            return NULL;
        }
        text = grown;
    }
    return text;
}

pce_status pce_surrogate_load(const char *path, pce_surrogate **surrogate, pce_error *error) {
    *surrogate = NULL;
    FILE *stream = strcmp(path, "-") == 0 ? stdin : fopen(path, "re");
    size_t length = 0;
    char *text = stream ? read_stream(stream, &length) : NULL;
    const pce_status status = text ? pce_surrogate_parse(text, length, surrogate, error)
                                   : pce_fail(error, PCE_INVALID, "cannot read it: %m");
    if (status != PCE_OK) {
        pce_error_prefix(error, "%s", stream == stdin ? "standard input" : path);
    }
    if (stream && stream != stdin) {
        fclose(stream);
    }
    free(text);
    return status;
}
