/* pce_adaptive: the method for one output, on a plain list of runs and the caller's own stream. */
#include "pce/adaptive/adaptive.h"
#include "pce/runs/runs.h"

#include <math.h>
#include <stdlib.h>

struct pce_adaptive {
    pce_inputs *inputs;
    pce_method method;
    pce_batch batch;
    pce_runs runs;                       /* a view of the three arrays */
    double *points, *values, *gradients; /* from realloc */
};

pce_status pce_adaptive_create(const pce_inputs *inputs, const pce_adaptive_settings *settings,
                               pce_adaptive **adaptive, pce_error *error) {
    pce_adaptive *made = calloc(1, sizeof *made);
    pce_inputs *copy = made ? pce_inputs_copy(inputs) : NULL;
    if (!copy) {
        free(made);
        return pce_out_of_memory(error);
    }
    made->runs.inputs = made->inputs = copy;
    const pce_status status = pce_method_start(copy, settings, &made->method, error);
    if (status != PCE_OK) {
        pce_adaptive_free(made);
        return status;
    }
    *adaptive = made;
    return PCE_OK;
}

void pce_adaptive_free(pce_adaptive *adaptive) {
    if (adaptive) {
        pce_method_clear(&adaptive->method);
        pce_arena_free(&adaptive->batch.arena);
        pce_inputs_free(adaptive->inputs);
        free(adaptive->points);
        free(adaptive->values);
        free(adaptive->gradients);
        free(adaptive);
    }
}

pce_status pce_adaptive_ask(pce_adaptive *adaptive, pce_rng *rng, size_t *count,
                            const double **points, pce_error *error) {
    const pce_status status =
        pce_method_ask(&adaptive->method, &adaptive->runs, &(pce_batch_request){.rng = rng},
                       &adaptive->batch, error);
    *count = adaptive->batch.count;
    *points = adaptive->batch.points;
    return status;
}

/* Adds `count` numbers, or NaNs for NULL, after the `length` of an array, and points `view` to it.
 */
static bool extend(double **array, size_t length, size_t count, const double *numbers,
                   const double **view) {
    double *longer = realloc(*array, (length + count) * sizeof *longer);
    if (!longer) {
        return false;
    }
    for (size_t k = 0; k < count; k++) {
        longer[length + k] = numbers ? numbers[k] : NAN;
    }
    *view = *array = longer;
    return true;
}

pce_status pce_adaptive_tell_runs(pce_adaptive *adaptive, const pce_runs *runs, pce_error *error) {
    const pce_runs told = {adaptive->inputs, runs->count, runs->points, runs->values,
                           .gradients = runs->gradients};
    const pce_status status = pce_check_runs(&told, true, error);
    if (status != PCE_OK || told.count == 0) {
        return status;
    }
    pce_runs *all = &adaptive->runs;
    const size_t dimension = pce_inputs_count(adaptive->inputs);
    const size_t held = all->count * dimension, added = told.count * dimension;
    const double *unseen = NULL; /* the method sees no gradients until a run has some */
    if (!extend(&adaptive->points, held, added, told.points, &all->points) ||
        !extend(&adaptive->values, all->count, told.count, told.values, &all->values) ||
        !extend(&adaptive->gradients, held, added, told.gradients,
                all->gradients || told.gradients ? &all->gradients : &unseen)) {
        return pce_out_of_memory(error);
    }
    all->count += told.count;
    return PCE_OK;
}

pce_status pce_adaptive_tell(pce_adaptive *adaptive, size_t count, const double *points,
                             const double *values, pce_error *error) {
    const pce_runs runs = {.count = count, .points = points, .values = values};
    return pce_adaptive_tell_runs(adaptive, &runs, error);
}

pce_status pce_adaptive_result(pce_adaptive *adaptive, pce_expansion **expansion,
                               pce_error *error) {
    pce_method *method = &adaptive->method;
    return pce_method_result(method, &adaptive->runs, &method->settings.monitor, expansion, error);
}
