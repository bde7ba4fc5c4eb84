/* A list of inputs. */
#include "pce/inputs/inputs.h"

#include "pce/core/simd.h"
#include "pce/inputs/joint.h"

#include <math.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

pce_status pce_inputs_begin(pce_inputs **draft, pce_error *error) {
    *draft = calloc(1, sizeof **draft);
    if (!*draft) {
        return pce_out_of_memory(error);
    }
    atomic_init(&(*draft)->holders, 1);
    return PCE_OK;
}

pce_status pce_inputs_finish(pce_inputs *draft, pce_status status, pce_inputs **inputs,
                             pce_error *error) {
    if (status == PCE_OK && draft->count == 0) {
        status = pce_fail(error, PCE_INVALID, "no inputs are given (an example: 'normal*2')");
    }
    *inputs = status == PCE_OK ? draft : NULL;
    if (status != PCE_OK) {
        pce_inputs_free(draft);
    }
    return status;
}

pce_status pce_inputs_blame(const pce_inputs *draft, const char *text, size_t length,
                            pce_status status, pce_error *error) {
    if (status != PCE_OK && error) {
        pce_error_prefix(error, "input %zu, '%.*s'", draft->count + 1,
                         (int)pce_min_size(length, 200), text);
    }
    return status;
}

static pce_status make_room(pce_inputs *draft, size_t more, pce_error *error) {
    if (more > PCE_MAX_INPUTS - draft->count) {
        return pce_fail(error, PCE_TOO_LARGE, "the limit is %d inputs", PCE_MAX_INPUTS);
    }
    pce_input *items = realloc(draft->items, (draft->count + more) * sizeof *items);
    if (!items) {
        return pce_out_of_memory(error);
    }
    draft->items = items;
    return PCE_OK;
}

/* `copy` counts from 1, or is 0 for the only one. */
static pce_status set_name(pce_inputs *draft, size_t index, const char *stem, size_t copy,
                           pce_error *error) {
    char name[sizeof draft->items->name + 24];
    snprintf(name, sizeof name, "%.*s%.0zu", (int)sizeof draft->items->name, stem ? stem : "x",
             stem ? copy : index + 1);
    if (pce_check_label("name", name, error) != PCE_OK) {
        return PCE_INVALID;
    }
    for (size_t i = 0; i < index; i++) {
        if (strcmp(draft->items[i].name, name) == 0) {
            return pce_fail(error, PCE_INVALID, "the name '%s' is used twice", name);
        }
    }
    memcpy(draft->items[index].name, name, strlen(name) + 1);
    return PCE_OK;
}

/* Equal inputs share one marginal, with its tables. */
static pce_status make_marginal(pce_inputs *draft, const pce_form *form, const pce_input_spec *spec,
                                const pce_marginal **marginal, pce_error *error) {
    pce_marginal *made = PCE_NEW(&draft->arena, pce_marginal, 1);
    if (!made) {
        return pce_out_of_memory(error);
    }
    const pce_status status = pce_marginal_define(form, spec, &draft->arena, made, error);
    for (size_t i = 0; status == PCE_OK && i < draft->count; i++) {
        if (pce_marginal_equal(draft->items[i].marginal, made)) {
            *marginal = draft->items[i].marginal;
            return PCE_OK;
        }
    }
    *marginal = made;
    return status == PCE_OK
               ? pce_marginal_complete(made, draft->row_count > 0, &draft->arena, error)
               : status;
}

pce_status pce_inputs_append(pce_inputs *draft, const pce_input_spec *spec, size_t copies,
                             pce_error *error) {
    const pce_form *form = NULL;
    const pce_marginal *m = NULL;
    pce_status status = pce_form_find(spec->distribution ? spec->distribution : "", &form, error);
    if (status == PCE_OK) {
        status = make_room(draft, copies, error);
    }
    if (status == PCE_OK) {
        status = make_marginal(draft, form, spec, &m, error);
    }
    for (size_t copy = 1; status == PCE_OK && copy <= copies; copy++) {
        const bool classical = m->law->family != PCE_COMPUTED;
        pce_input *added = &draft->items[draft->count];
        *added = (pce_input){.family = m->law->family,
                             .shape_a = classical ? m->shape[0] : 0,
                             .shape_b = classical ? m->shape[1] : 0,
                             .shift = m->standard.shift,
                             .scale = m->standard.scale,
                             .marginal = m};
        status = set_name(draft, draft->count, spec->name, copies > 1 ? copy : 0, error);
        draft->count += status == PCE_OK;
    }
    return status;
}

pce_status pce_inputs_create(size_t count, const pce_input_spec *specs, pce_inputs **inputs,
                             pce_error *error) {
    pce_inputs *draft = NULL;
    pce_status status = pce_inputs_begin(&draft, error);
    for (size_t i = 0; status == PCE_OK && i < count; i++) {
        const char *label = specs[i].name ? specs[i].name : specs[i].distribution;
        status = pce_inputs_blame(draft, label ? label : "", SIZE_MAX,
                                  pce_inputs_append(draft, &specs[i], 1, error), error);
    }
    return pce_inputs_finish(draft, status, inputs, error);
}

pce_status pce_inputs_derive(const pce_inputs *inputs, pce_inputs **draft, pce_error *error) {
    pce_status status = pce_inputs_begin(draft, error);
    if (status == PCE_OK) {
        status = make_room(*draft, inputs->count, error);
    }
    if (status == PCE_OK) {
        pce_inputs *list = *draft;
        list->parent = pce_inputs_copy(inputs);
        list->count = inputs->count;
        memcpy(list->items, inputs->items, inputs->count * sizeof *inputs->items);
        list->correlation = inputs->correlation;
        list->factor = inputs->factor;
        list->row_count = inputs->row_count;
        list->rows = inputs->rows;
    }
    return status;
}

pce_status pce_inputs_rename(const pce_inputs *inputs, const char *const *names,
                             pce_inputs **renamed, pce_error *error) {
    pce_inputs *draft = NULL;
    pce_status status = pce_inputs_derive(inputs, &draft, error);
    for (size_t i = 0; status == PCE_OK && i < inputs->count; i++) {
        status = set_name(draft, i, names[i], 0, error);
    }
    return pce_inputs_finish(draft, status, renamed, error);
}

pce_inputs *pce_inputs_copy(const pce_inputs *inputs) {
    pce_inputs *shared = (pce_inputs *)inputs; /* only the count of holders ever changes */
    atomic_fetch_add(&shared->holders, 1);
    return shared;
}

void pce_inputs_free(pce_inputs *inputs) {
    while (inputs && atomic_fetch_sub(&inputs->holders, 1) == 1) {
        pce_inputs *parent = inputs->parent;
        for (size_t i = 0; !parent && i < inputs->count; i++) {
            free(atomic_exchange(inputs->items[i].marginal->scores, NULL));
        }
        pce_arena_free(&inputs->arena);
        free(inputs->items);
        free(inputs);
        inputs = parent;
    }
}

size_t pce_inputs_count(const pce_inputs *inputs) {
    return inputs->count;
}

const pce_input *pce_inputs_at(const pce_inputs *inputs, size_t index) {
    return &inputs->items[index];
}

bool pce_inputs_equal(const pce_inputs *one, const pce_inputs *other) {
    const size_t count = one->count;
    bool same = count == other->count && one->row_count == other->row_count &&
                !one->correlation == !other->correlation;
    for (size_t i = 0; same && i < count; i++) {
        same = pce_marginal_equal(one->items[i].marginal, other->items[i].marginal);
    }
    if (!same || one == other || !one->correlation) {
        return same;
    }
    return one->rows ? pce_same_values(one->row_count * count, one->rows, other->rows)
                     : pce_same_values(count * count, one->correlation, other->correlation);
}

/* ---- Checking points ---- */

static pce_status check_value(const pce_input *input, double x, pce_error *error) {
    const pce_marginal *m = input->marginal;
    const pce_interval support = m->support;
    const bool open = m->standard.power == 0 && support.lo == m->standard.offset;
    if (!isfinite(x)) {
        return pce_fail(error, PCE_INVALID, "%s = %g is not a finite number", input->name, x);
    }
    if (m->discrete) {
        const double level = m->law->nearest(m, x);
        return x == level || fabs(x - level) <= pce_marginal_slack(m, level)
                   ? PCE_OK
                   : pce_fail(error, PCE_INVALID, "%s = %.10g is not %s %.10g", input->name, x,
                              m->max_degree == 0 ? "its constant value"
                                                 : "one of its levels, of which the nearest is",
                              level);
    }
    if (x < support.lo - m->margin[0] || x > support.hi + m->margin[1] ||
        (open && x <= support.lo)) {
        return pce_fail(error, PCE_INVALID, "%s = %.10g is %s %c%.10g, %.10g%c", input->name, x,
                        m->law->nearest ? "too far outside its data" : "outside its support",
                        open || isinf(support.lo) ? '(' : '[', support.lo, support.hi,
                        isinf(support.hi) ? ')' : ']');
    }
    return PCE_OK;
}

pce_status pce_inputs_check_point(const pce_inputs *inputs, const double *point, pce_error *error) {
    for (size_t i = 0; i < inputs->count; i++) {
        const pce_marginal *m = inputs->items[i].marginal;
        const bool plainly_inside = point[i] > m->support.lo && point[i] < m->support.hi;
        if ((!plainly_inside || m->discrete) &&
            check_value(&inputs->items[i], point[i], error) != PCE_OK) {
            return PCE_INVALID;
        }
    }
    return PCE_OK;
}

pce_status pce_inputs_check_reach(const pce_inputs *inputs, const double *point, pce_error *error) {
    const pce_status status = pce_inputs_check_point(inputs, point, error);
    for (size_t i = 0; status == PCE_OK && i < inputs->count; i++) {
        const pce_marginal *m = inputs->items[i].marginal;
        if (point[i] < m->reach.lo || point[i] > m->reach.hi) {
            return pce_fail(error, PCE_INVALID,
                            "%s = %.10g is too far out for its distribution, which stays well "
                            "within [%.4g, %.4g]",
                            inputs->items[i].name, point[i], fmax(m->reach.lo, m->support.lo),
                            fmin(m->reach.hi, m->support.hi));
        }
    }
    return status;
}

PCE_VECTORISED static bool all_between(size_t count, const double *lows, const double *highs,
                                       const double *values) {
    size_t inside = 0;
#pragma omp simd reduction(+ : inside)
    for (size_t k = 0; k < count; k++) {
        inside += (values[k] > lows[k]) & (values[k] < highs[k]);
    }
    return inside == count;
}

size_t pce_inputs_first_beyond_reach(const pce_inputs *inputs, size_t count, const double *points) {
    enum { LEAST_SHARED = 1 << 16 }; /* values that are worth threads */
    const size_t dimension = inputs->count, block = PCE_MAX_INPUTS / dimension;
    /* For a block of points. No value strictly between needs a closer look. */
    double lows[PCE_MAX_INPUTS] = {0};
    double highs[PCE_MAX_INPUTS] = {0};
    for (size_t k = 0; k < block * dimension; k++) {
        const pce_marginal *m = inputs->items[k % dimension].marginal;
        lows[k] = fmax(m->support.lo, m->reach.lo);
        highs[k] = m->discrete ? -INFINITY : fmin(m->support.hi, m->reach.hi);
    }
    size_t first = count;
#pragma omp parallel for reduction(min : first) if (count * dimension > LEAST_SHARED)
    for (size_t start = 0; start < count; start += block) {
        const size_t end = pce_min_size(start + block, count);
        if (!all_between((end - start) * dimension, lows, highs, points + start * dimension)) {
            for (size_t m = start; m < end && m < first; m++) {
                first = pce_inputs_check_reach(inputs, points + m * dimension, NULL) == PCE_OK
                            ? first
                            : m;
            }
        }
    }
    return first;
}
