/* Surrogates to JSON. docs/files.md describes the format. */
#include "pce/core/memory.h"

#include <pcebench/pce/surrogate.h>

#include <errno.h>
#include <jansson.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* The functions that make JSON return NULL on failure, which Jansson passes up. */

static json_t *append(json_t *array, json_t *item) {
    if (json_array_append_new(array, item) != 0) {
        json_decref(array);
        return NULL;
    }
    return array;
}

static json_t *number_json(double value) {
    return isfinite(value) ? json_real(value) : json_null();
}

static json_t *numbers_json(size_t count, const double *values) {
    json_t *array = json_array();
    for (size_t k = 0; k < count; k++) {
        array = append(array, number_json(values[k]));
    }
    return array;
}

static json_t *input_json(const pce_input *input) {
    const char *usage = pce_distribution_usage(input->distribution);
    size_t parameter_count = 1;
    for (const char *next = usage; *next; next++) {
        parameter_count += *next == ',';
    }
    return json_pack("{s:s, s:s%, s:o}", "name", input->name, "distribution", usage,
                     strcspn(usage, "("), "parameters",
                     numbers_json(parameter_count, input->parameters));
}

static json_t *indices_json(const pce_basis *basis) {
    json_t *indices = json_array();
    for (size_t n = 0; n < pce_basis_size(basis); n++) {
        const pce_factor *factors = NULL;
        const size_t factor_count = pce_basis_term(basis, n, &factors);
        json_t *degrees = json_array();
        for (size_t i = 0, k = 0; i < pce_inputs_count(pce_basis_inputs(basis)); i++) {
            const bool present = k < factor_count && factors[k].input == i;
            degrees = append(degrees, json_integer(present ? factors[k++].degree : 0));
        }
        indices = append(indices, degrees);
    }
    return indices;
}

static json_t *output_json(const char *name, const pce_expansion *expansion) {
    const pce_basis *basis = pce_expansion_basis(expansion);
    const size_t input_count = pce_inputs_count(pce_basis_inputs(basis));
    double main_indices[PCE_MAX_INPUTS], total_indices[PCE_MAX_INPUTS];
    pce_expansion_sobol(expansion, main_indices, total_indices);
    return json_pack("{s:s, s:o, s:o, s:o, s:o, s:o, s:o, s:o}", "name", name,   //
                     "mean", number_json(pce_expansion_mean(expansion)),         //
                     "variance", number_json(pce_expansion_variance(expansion)), //
                     "cv_error", number_json(pce_expansion_cv_error(expansion)), //
                     "sobol_main", numbers_json(input_count, main_indices),      //
                     "sobol_total", numbers_json(input_count, total_indices),    //
                     "indices", indices_json(basis),                             //
                     "coefficients",
                     numbers_json(pce_basis_size(basis), pce_expansion_coefficients(expansion)));
}

/* Writes and releases an object of a list, a member to a line. Jansson's own indentation would give
 * every degree of every term a line. */
static bool write_object(FILE *stream, json_t *object, bool first) {
    bool written = object != NULL;
    const char *key = NULL, *lead = first ? "\n    {" : ",\n    {";
    json_t *value = NULL;
    json_object_foreach(object, key, value) {
        fprintf(stream, "%s\"%s\": ", lead, key);
        written = written && json_dumpf(value, stream, JSON_COMPACT | JSON_ENCODE_ANY) == 0;
        lead = json_object_size(object) > 3 ? ",\n     " : ", ";
    }
    fputc('}', stream);
    json_decref(object);
    return written;
}

pce_status pce_surrogate_format(const pce_surrogate *surrogate, char **text, pce_error *error) {
    size_t length = 0;
    FILE *stream = open_memstream(text, &length);
    if (!stream) {
        return pce_out_of_memory(error);
    }
    bool written = true;
    fprintf(stream, "{\n  \"format_version\": %d,\n  \"inputs\": [", PCE_SURROGATE_FORMAT_VERSION);
    for (size_t i = 0; written && i < pce_surrogate_input_count(surrogate); i++) {
        const pce_input *input = pce_inputs_at(pce_surrogate_inputs(surrogate), i);
        written = write_object(stream, input_json(input), i == 0);
    }
    fputs("\n  ],\n  \"outputs\": [", stream);
    for (size_t k = 0; written && k < pce_surrogate_output_count(surrogate); k++) {
        json_t *output = output_json(pce_surrogate_output_name(surrogate, k),
                                     pce_surrogate_expansion(surrogate, k));
        written = write_object(stream, output, k == 0);
    }
    fputs("\n  ]\n}\n", stream);
    written = written && !ferror(stream);
    if (fclose(stream) == 0 && written) {
        return PCE_OK;
    }
    free(*text);
    *text = NULL;
    return pce_fail(error, PCE_INVALID, "a name is not UTF-8 text, or memory ran out");
}

static bool replace_file(const char *path, const char *text) {
    char *temporary = NULL;
    if (asprintf(&temporary, "%s.%d.part", path, (int)gettid()) < 0) {
        return false;
    }
    FILE *stream = fopen(temporary, "wxe");
    bool saved =
        stream && fputs(text, stream) >= 0 && fflush(stream) == 0 && fsync(fileno(stream)) == 0;
    saved = stream && fclose(stream) == 0 && saved && rename(temporary, path) == 0;
    const int cause = errno;
    if (stream && !saved) {
        unlink(temporary);
    }
    free(temporary);
    errno = cause;
    return saved;
}

pce_status pce_surrogate_save(const pce_surrogate *surrogate, const char *path, pce_error *error) {
    struct stat facts;
    if (stat(path, &facts) == 0 && !S_ISREG(facts.st_mode)) {
        return pce_fail(error, PCE_INVALID, "cannot replace %s: it is not a regular file", path);
    }
    char *text = NULL;
    pce_status status = pce_surrogate_format(surrogate, &text, error);
    if (status == PCE_OK && !replace_file(path, text)) {
        status = pce_fail(error, PCE_IO, "cannot write %s: %m", path);
    }
    free(text);
    return status;
}
