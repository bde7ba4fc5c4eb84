#include "pce/core/memory.h"

#include <pcebench/pce/surrogate.h>

#include <stdlib.h>
#include <string.h>

typedef struct {
    char *name;
    pce_expansion *expansion;
} named_output;

struct pce_surrogate {
    pce_inputs *inputs;
    size_t count;
    named_output *outputs;
};

pce_status pce_surrogate_create(const pce_inputs *inputs, pce_surrogate **surrogate,
                                pce_error *error) {
    *surrogate = calloc(1, sizeof **surrogate);
    if (*surrogate && ((*surrogate)->inputs = pce_inputs_copy(inputs))) {
        return PCE_OK;
    }
    free(*surrogate);
    *surrogate = NULL;
    return pce_out_of_memory(error);
}

void pce_surrogate_free(pce_surrogate *surrogate) {
    if (!surrogate) {
        return;
    }
    for (size_t k = 0; k < surrogate->count; k++) {
        free(surrogate->outputs[k].name);
        pce_expansion_free(surrogate->outputs[k].expansion);
    }
    free(surrogate->outputs);
    pce_inputs_free(surrogate->inputs);
    free(surrogate);
}

static bool same_distributions(const pce_inputs *one, const pce_inputs *other) {
    bool same = pce_inputs_count(one) == pce_inputs_count(other);
    for (size_t i = 0; same && i < pce_inputs_count(one); i++) {
        const pce_input *a = pce_inputs_at(one, i), *b = pce_inputs_at(other, i);
        same = a->distribution == b->distribution && a->shape_a == b->shape_a &&
               a->shape_b == b->shape_b && a->shift == b->shift && a->scale == b->scale;
    }
    return same;
}

static pce_status check_output(const pce_surrogate *surrogate, const char *name,
                               const pce_expansion *expansion, pce_error *error) {
    if (surrogate->count == PCE_MAX_OUTPUTS) {
        return pce_fail(error, PCE_TOO_LARGE, "the limit is %d outputs", PCE_MAX_OUTPUTS);
    }
    if (!same_distributions(surrogate->inputs, pce_basis_inputs(pce_expansion_basis(expansion)))) {
        return pce_fail(error, PCE_INVALID, "'%s' has other inputs than the surrogate", name);
    }
    for (size_t k = 0; k < surrogate->count; k++) {
        if (strcmp(surrogate->outputs[k].name, name) == 0) {
            return pce_fail(error, PCE_INVALID, "two outputs are named '%s'", name);
        }
    }
    return PCE_OK;
}

pce_status pce_surrogate_add(pce_surrogate *surrogate, const char *name, pce_expansion *expansion,
                             pce_error *error) {
    pce_status status = check_output(surrogate, name, expansion, error);
    if (status == PCE_OK) {
        named_output *grown = realloc(surrogate->outputs, (surrogate->count + 1) * sizeof *grown);
        surrogate->outputs = grown ? grown : surrogate->outputs;
        char *copy = grown ? strdup(name) : NULL;
        if (copy) {
            grown[surrogate->count++] = (named_output){copy, expansion};
            return PCE_OK;
        }
        status = pce_out_of_memory(error);
    }
    pce_expansion_free(expansion);
    return status;
}

const pce_inputs *pce_surrogate_inputs(const pce_surrogate *surrogate) {
    return surrogate->inputs;
}

size_t pce_surrogate_input_count(const pce_surrogate *surrogate) {
    return pce_inputs_count(surrogate->inputs);
}

size_t pce_surrogate_output_count(const pce_surrogate *surrogate) {
    return surrogate->count;
}

const char *pce_surrogate_output_name(const pce_surrogate *surrogate, size_t output) {
    return surrogate->outputs[output].name;
}

const pce_expansion *pce_surrogate_expansion(const pce_surrogate *surrogate, size_t output) {
    return surrogate->outputs[output].expansion;
}

pce_status pce_surrogate_evaluate(const pce_surrogate *surrogate, size_t count,
                                  const double *points, double *values, pce_error *error) {
    pce_arena arena = {0};
    double *column = PCE_NEW(&arena, double, count);
    pce_status status = arena.failed ? pce_out_of_memory(error) : PCE_OK;
    for (size_t k = 0; status == PCE_OK && k < surrogate->count; k++) {
        status =
            pce_expansion_evaluate(surrogate->outputs[k].expansion, count, points, column, error);
        for (size_t m = 0; m < count; m++) {
            values[m * surrogate->count + k] = column[m];
        }
    }
    pce_arena_free(&arena);
    return status;
}
