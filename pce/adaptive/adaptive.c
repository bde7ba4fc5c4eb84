/* The method's two faces: asking for runs in batches, and fitting runs that are given. */
#include "pce/adaptive/adaptive.h"

#include "pce/adaptive/aim.h"
#include "pce/adaptive/blend/blend.h"
#include "pce/core/monitor.h"
#include "pce/core/order.h"
#include "pce/expansion/scale.h"
#include "pce/runs/folds.h"
#include "pce/runs/runs.h"
#include "pce/solvers/solvers.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static const unsigned BATCH_ENDS[] = {30, 45, 60, 74, 86, 95, 100}; /* per cent of the budget */
enum { BATCH_LEAST_RUNS = 10, BATCH_RUNS_AN_INPUT = 2 }; /* to learn from, before any is designed */
enum { BATCH_REDRAWS = 200 };                            /* of a point that is known already */

static const double BATCH_TIME = 0.2; /* of a result, for the batches before the last */

struct pce_adaptive {
    pce_inputs *inputs;
    pce_adaptive_settings settings;
    pce_aim aim;
    pce_learner *learner;
    pce_arena runs_arena, batch_arena;
    size_t count, capacity; /* runs told */
    size_t learned;         /* of them, handed to the learner */
    double *points, *values, *gradients;
    bool has_gradients;
};

static pce_status check_degree(int degree, pce_error *error) {
    return degree >= 0 || degree == PCE_ANY_DEGREE
               ? PCE_OK
               : pce_fail(error, PCE_INVALID, "the degree must be at least 0, not %d", degree);
}

pce_status pce_adaptive_create(const pce_inputs *inputs, const pce_adaptive_settings *settings,
                               pce_adaptive **adaptive, pce_error *error) {
    if (settings->budget == 0) {
        return pce_fail(error, PCE_INVALID, "the budget must be at least 1 run");
    }
    pce_aim aim;
    if (check_degree(settings->degree, error) != PCE_OK ||
        pce_aim_read(settings->above, settings->below, &aim, error) != PCE_OK) {
        return PCE_INVALID;
    }
    pce_adaptive *made = calloc(1, sizeof *made);
    pce_inputs *copy = made ? pce_inputs_copy(inputs) : NULL;
    if (!copy) {
        free(made);
        return pce_out_of_memory(error);
    }
    *made = (pce_adaptive){.inputs = copy, .settings = *settings, .aim = aim};
    if (settings->degree == 0 && !settings->literal) {
        made->settings.degree = PCE_ANY_DEGREE;
    }
    const pce_learner_settings learning = {copy, .degree = made->settings.degree};
    const pce_status status = pce_learner_create(&learning, &made->learner, error);
    if (status != PCE_OK) {
        pce_adaptive_free(made);
        return status;
    }
    *adaptive = made;
    return PCE_OK;
}

void pce_adaptive_free(pce_adaptive *adaptive) {
    if (adaptive) {
        pce_learner_free(adaptive->learner);
        pce_arena_free(&adaptive->runs_arena);
        pce_arena_free(&adaptive->batch_arena);
        pce_inputs_free(adaptive->inputs);
        free(adaptive);
    }
}

/* The number of runs after the next batch. Only the first PCE_FEW_RUNS are designed. */
static size_t batch_end(size_t budget, size_t count) {
    const size_t designed = pce_min_size(budget, PCE_FEW_RUNS);
    for (size_t k = 0; k < sizeof BATCH_ENDS / sizeof BATCH_ENDS[0]; k++) {
        const size_t end = (designed * BATCH_ENDS[k] + 99) / 100;
        if (end > count) {
            return end;
        }
    }
    return pce_min_size(budget, 2 * count);
}

static pce_runs told_runs(const pce_adaptive *adaptive, size_t count) {
    return (pce_runs){adaptive->inputs, count, adaptive->points, adaptive->values,
                      .gradients = adaptive->has_gradients ? adaptive->gradients : NULL};
}

/* Runs that were told all at once, as when work resumes, are learned batch by batch all the same.
 * The early batches, near the inputs' mass, prepare the belief for the far points of later ones.
 * A `final` fit learns the last batch itself. */
static pce_status learn(pce_adaptive *adaptive, bool final, const pce_monitor *monitor,
                        pce_error *error) {
    pce_status status = PCE_OK;
    for (bool last = false; status == PCE_OK && !last;) {
        const size_t end = batch_end(adaptive->settings.budget, adaptive->learned);
        last = end >=
               pce_min_size(adaptive->count, pce_min_size(adaptive->settings.budget, PCE_FEW_RUNS));
        if (last && final) {
            break;
        }
        const pce_runs runs = told_runs(adaptive, last ? adaptive->count : end);
        const double all = (double)adaptive->count;
        status = pce_learner_update(
            adaptive->learner, &runs,
            &PCE_PHASE(monitor, (double)adaptive->learned / all, (double)runs.count / all), error);
        adaptive->learned = status == PCE_OK ? runs.count : 0;
    }
    return status;
}

static bool make_room(pce_adaptive *adaptive, size_t count) {
    const size_t dimension = pce_inputs_count(adaptive->inputs);
    if (count <= adaptive->capacity) {
        return true;
    }
    pce_arena arena = {0};
    double *points = PCE_NEW(&arena, double, 2 * count * dimension);
    double *gradients = PCE_NEW(&arena, double, 2 * count * dimension);
    double *values = PCE_NEW(&arena, double, 2 * count);
    if (arena.failed) {
        pce_arena_free(&arena);
        return false;
    }
    if (adaptive->count > 0) {
        memcpy(points, adaptive->points, adaptive->count * dimension * sizeof(double));
        memcpy(gradients, adaptive->gradients, adaptive->count * dimension * sizeof(double));
        memcpy(values, adaptive->values, adaptive->count * sizeof(double));
    }
    pce_arena_free(&adaptive->runs_arena);
    adaptive->runs_arena = arena;
    adaptive->points = points;
    adaptive->gradients = gradients;
    adaptive->values = values;
    adaptive->capacity = 2 * count;
    return true;
}

/* How many of `size` points after the `known` are designed. The others follow the density: the
 * method's own first batch, and all points once the runs are many. A caller who asks for few at a
 * time may stop long before that first batch ends, so half of those are designed, as soon as there
 * are runs to learn from. More would leave unseen whatever the first few runs have missed. */
static size_t designed_count(const pce_adaptive *adaptive, bool own_batch, size_t known,
                             size_t size) {
    const size_t first_batch = batch_end(adaptive->settings.budget, 0), end = known + size;
    const size_t enough =
        BATCH_LEAST_RUNS + BATCH_RUNS_AN_INPUT * pce_inputs_count(adaptive->inputs);
    if (adaptive->count < (own_batch ? first_batch : pce_min_size(enough, first_batch))) {
        return 0;
    }
    const size_t plain = pce_min_size(end, first_batch) / 2 - pce_min_size(known, first_batch) / 2;
    return pce_min_size(size - plain, PCE_FEW_RUNS - pce_min_size(known, PCE_FEW_RUNS));
}

/* Discrete inputs give the same point again and again. It is drawn anew while that helps. */
static pce_status avoid_repeats(pce_adaptive *adaptive, pce_rng *rng, size_t known, size_t size,
                                pce_error *error) {
    const size_t dimension = pce_inputs_count(adaptive->inputs);
    pce_arena arena = {0};
    size_t *first_twin = PCE_NEW(&arena, size_t, known + size);
    pce_status status = first_twin ? PCE_OK : pce_out_of_memory(error);
    bool repeated = true;
    for (size_t round = 0; status == PCE_OK && repeated && round < BATCH_REDRAWS; round++) {
        status = pce_find_twins(known + size, dimension, adaptive->points, first_twin, error);
        repeated = false;
        for (size_t m = known; status == PCE_OK && m < known + size; m++) {
            if (first_twin[m] != m) {
                pce_inputs_draw(adaptive->inputs, rng, 1, adaptive->points + m * dimension);
                repeated = true;
            }
        }
    }
    pce_arena_free(&arena);
    return status;
}

/* Puts `size` points after the `known` ones, the `designed` first. Those include failed runs, or
 * the design would return to them again and again.  */
static pce_status fill_batch(pce_adaptive *adaptive, size_t designed, pce_rng *rng, size_t known,
                             size_t size, pce_error *error) {
    const size_t dimension = pce_inputs_count(adaptive->inputs);

    double *batch = adaptive->points + known * dimension;
    pce_status status =
        designed > 0 ? learn(adaptive, false, &adaptive->settings.monitor, error) : PCE_OK;
    if (status == PCE_OK && designed > 0) {
        status = pce_learner_design(adaptive->learner, rng, known, adaptive->points, designed,
                                    batch, error);
    }
    if (status != PCE_OK) {
        return status;
    }
    pce_inputs_draw(adaptive->inputs, rng, size - designed, batch + designed * dimension);
    return PCE_OK;
}

/* The same for a threshold. A kriging of less than the first batch would mislead the picks. */
static pce_status fill_aimed(pce_adaptive *adaptive, pce_rng *rng, size_t known, size_t size,
                             pce_error *error) {
    const size_t dimension = pce_inputs_count(adaptive->inputs);
    const bool begun = known >= pce_aim_batch_end(dimension, adaptive->settings.budget, 0);
    const pce_runs told = {adaptive->inputs, begun ? adaptive->count : 0, adaptive->points,
                           .values = adaptive->values};
    const pce_status status = pce_progress(&adaptive->settings.monitor, 0, error);
    return status == PCE_OK ? pce_aim_design(&adaptive->aim, &told, known, rng, size,
                                             adaptive->points + known * dimension, error)
                            : status;
}

pce_status pce_adaptive_ask_for(pce_adaptive *adaptive, const pce_adaptive_request *request,
                                pce_rng *rng, size_t *count, const double **points,
                                pce_error *error) {
    const size_t dimension = pce_inputs_count(adaptive->inputs);
    const size_t budget = adaptive->settings.budget;
    const size_t known = adaptive->count + request->pending_count;
    *count = 0;
    *points = NULL;
    if (known >= budget) {
        return PCE_OK;
    }
    const bool aimed = pce_is_aimed(&adaptive->aim);
    const size_t end =
        aimed ? pce_aim_batch_end(dimension, budget, known) : batch_end(budget, known);
    const size_t size =
        request->count > 0 ? pce_min_size(request->count, budget - known) : end - known;
    pce_arena_free(&adaptive->batch_arena);
    double *batch = PCE_NEW(&adaptive->batch_arena, double, (size * dimension));
    if (!batch || !make_room(adaptive, known + size)) {
        return pce_out_of_memory(error);
    }
    for (size_t m = 0; m < request->pending_count; m++) {
        const double *point = request->pending + m * dimension;
        if (pce_inputs_check_point(adaptive->inputs, point, error) != PCE_OK) {
            pce_error_prefix(error, "pending point %zu", m + 1);
            return PCE_INVALID;
        }
        memcpy(adaptive->points + (adaptive->count + m) * dimension, point,
               dimension * sizeof(double));
    }
    const size_t designed = designed_count(adaptive, request->count == 0, known, size);
    pce_status status = aimed ? fill_aimed(adaptive, rng, known, size, error)
                              : fill_batch(adaptive, designed, rng, known, size, error);
    if (status == PCE_OK) {
        status = avoid_repeats(adaptive, rng, known, size, error);
    }
    if (status == PCE_OK) {
        memcpy(batch, adaptive->points + known * dimension, size * dimension * sizeof(double));
        *count = size;
        *points = batch;
    }
    return status;
}

pce_status pce_adaptive_ask(pce_adaptive *adaptive, pce_rng *rng, size_t *count,
                            const double **points, pce_error *error) {
    return pce_adaptive_ask_for(adaptive, &(pce_adaptive_request){0}, rng, count, points, error);
}

pce_status pce_adaptive_tell_runs(pce_adaptive *adaptive, const pce_runs *runs, pce_error *error) {
    const size_t dimension = pce_inputs_count(adaptive->inputs), count = runs->count;
    const pce_runs told = {adaptive->inputs, count, runs->points, runs->values,
                           .gradients = runs->gradients};
    const pce_status status = pce_check_runs(&told, true, error);
    if (status != PCE_OK || count == 0) {
        return status;
    }
    if (!make_room(adaptive, adaptive->count + count)) {
        return pce_out_of_memory(error);
    }
    const size_t first = adaptive->count * dimension;
    for (size_t k = 0; k < count * dimension; k++) {
        adaptive->points[first + k] = runs->points[k];
        adaptive->gradients[first + k] = runs->gradients ? runs->gradients[k] : NAN;
    }
    memcpy(adaptive->values + adaptive->count, runs->values, count * sizeof(double));
    adaptive->count += count;
    adaptive->has_gradients = adaptive->has_gradients || runs->gradients;
    return PCE_OK;
}

pce_status pce_adaptive_tell(pce_adaptive *adaptive, size_t count, const double *points,
                             const double *values, pce_error *error) {
    const pce_runs runs = {.count = count, .points = points, .values = values};
    return pce_adaptive_tell_runs(adaptive, &runs, error);
}

pce_status pce_adaptive_result(pce_adaptive *adaptive, pce_expansion **expansion,
                               pce_error *error) {
    const pce_monitor *monitor = &adaptive->settings.monitor;
    const pce_status status = learn(adaptive, true, &PCE_PHASE(monitor, 0, BATCH_TIME), error);
    const pce_runs runs = told_runs(adaptive, adaptive->count);
    const pce_adaptive_settings *given = &adaptive->settings;
    const pce_blend_settings blending = {given->degree,
                                         given->scale,
                                         &PCE_PHASE(monitor, BATCH_TIME, 1),
                                         .designer = adaptive->learner,
                                         .drop_outliers = given->drop_outliers,
                                         .aimed = pce_is_aimed(&adaptive->aim)};
    return status == PCE_OK ? pce_blend(&runs, &blending, expansion, error) : status;
}

/* A number that looks random, but depends on the point alone. */
static double scramble(size_t dimension, const double *point) {
    uint64_t hash = 0;
    for (size_t i = 0; i < dimension; i++) {
        const double coordinate = point[i] + 0.0; /* −0 becomes 0 */
        uint64_t bits = 0;
        memcpy(&bits, &coordinate, sizeof bits);
        for (size_t pass = 0; pass < 2; pass++) {
            hash = (hash ^ hash >> 32 ^ bits) * 0x9e3779b97f4a7c15 + 1;
        }
    }
    return (double)(hash >> 11);
}

/* The stages need the runs in random order. This one does not depend on the order given. */
pce_status pce_adaptive_fit(const pce_runs *runs, const pce_fit_settings *settings,
                            pce_expansion **expansion, pce_error *error) {
    const int degree = settings->degree;
    pce_output_scale
        logarithm; /* tried here, so that a refusal counts the runs as the caller does */
    if (check_degree(degree, error) != PCE_OK || pce_check_runs(runs, false, error) != PCE_OK ||
        (settings->scale == PCE_SCALE_LOG && pce_log_scale(runs, &logarithm, error) != PCE_OK)) {
        return PCE_INVALID;
    }
    const size_t count = runs->count, dimension = pce_inputs_count(runs->inputs);
    pce_arena arena = {0};
    double *keys = PCE_NEW(&arena, double, count);
    size_t *order = PCE_NEW(&arena, size_t, count);
    if (arena.failed) {
        return pce_arena_fail(&arena, error);
    }
    for (size_t m = 0; m < count; m++) {
        keys[m] = scramble(dimension, runs->points + m * dimension);
    }
    pce_order_by_size(count, keys, order);
    const pce_runs shuffled = pce_select_runs(runs, count, order, &arena);
    if (arena.failed) {
        return pce_arena_fail(&arena, error);
    }
    const pce_blend_settings blending = {degree,
                                         settings->scale,
                                         &settings->monitor,
                                         .positions = order,
                                         .drop_outliers = settings->drop_outliers,
                                         .aimed = settings->aimed};
    const pce_status status = pce_blend(&shuffled, &blending, expansion, error);
    pce_arena_free(&arena);
    return status;
}

static pce_status fit(const pce_runs *runs, int degree, pce_expansion **expansion,
                      pce_error *error) {
    const pce_fit_settings settings = {.degree = degree, .scale = PCE_SCALE_AUTO};
    return pce_adaptive_fit(runs, &settings, expansion, error);
}

const pce_solver pce_solver_adaptive = {
    .name = "adaptive",
    .summary = "Bayesian regression that learns its own basis, decay and noise",
    .fit = fit,
};
