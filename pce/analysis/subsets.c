#include "pce/analysis/subsets.h"

#include "pce/analysis/net.h"

#include "pce/core/random.h"
#include "pce/expansion/scale.h"
#include "pce/inputs/joint.h"

#include <gsl/gsl_statistics_double.h>
#include <math.h>
#include <string.h>

enum { THINNING = 10, MOST_LEVELS = 15 };
static const double BEST_ACCEPTANCE = 0.44, FIRST_STEP = 0.6;

double pce_event_certainty(pce_event event, pce_interval bounds) {
    const bool between = event.above < event.below;
    const bool some_over = bounds.hi > event.above, some_under = bounds.lo < event.below;
    const bool all_over = bounds.lo > event.above, all_under = bounds.hi < event.below;
    if (between ? all_over && all_under : all_over || all_under) {
        return 1;
    }
    return (between ? some_over && some_under : some_over || some_under) ? NAN : 0;
}

typedef struct {
    const pce_bundle *bundle;
    const pce_subset_plan *plan;
    pce_rng *rng;
    size_t dimension;
    double *normals, *points;          /* [level size][dimension] */
    double *values, *margins, *sorted; /* [level size] */
    double step;                       /* of the chains, from 0 to 1 */
} level;

/* Its 24 bits are enough for a step or for noise. */
static double quick_normal(pce_rng *rng) {
    return gsl_ran_gaussian_ziggurat(pce_rng_gsl(rng), 1);
}

/* The values and margins of the normals from `first` on. */
static pce_status evaluate(level *at, size_t first, size_t count, pce_error *error) {
    pce_inputs_from_normals(pce_bundle_inputs(at->bundle), count,
                            at->normals + first * at->dimension, at->points);
    const pce_status status =
        pce_bundle_polynomials(at->bundle, 1, count, at->points, at->values + first, error);
    /* Margins ignore the bounds, since chains could not climb from a plateau. */
    const pce_interval bounds = pce_bundle_bounds(at->bundle, 0);
    for (size_t m = first; m < first + count; m++) {
        const double value = pce_scale_to_output(&at->bundle->scale, at->values[m]);
        at->margins[m] = pce_event_margin(at->plan->event, value);
        at->values[m] = pce_clamp(bounds, value);
    }
    return status;
}

static void copy_state(level *at, size_t from, size_t to) {
    memmove(at->normals + to * at->dimension, at->normals + from * at->dimension,
            at->dimension * sizeof(double));
    at->values[to] = at->values[from];
    at->margins[to] = at->margins[from];
}

/* Fills the level from its first `seeds` states. A step u → √(1 − s²) u + s η keeps the normal law,
 * so it is accepted whenever it stays past the threshold. */
static pce_status grow_chains(level *at, size_t seeds, double threshold, pce_error *error) {
    const size_t size = at->plan->level_size, lag = seeds * at->dimension;
    pce_status status = PCE_OK;
    for (size_t first = seeds; status == PCE_OK && first < size; first += seeds) {
        const size_t count = pce_min_size(seeds, size - first);
        const double memory = sqrt(1 - at->step * at->step);
        for (size_t k = first * at->dimension; k < (first + count) * at->dimension; k++) {
            at->normals[k] = memory * at->normals[k - lag] + at->step * quick_normal(at->rng);
        }
        status = evaluate(at, first, count, error);
        double accepted = 1;
        for (size_t m = first; m < first + count; m++) {
            if (!(at->margins[m] > threshold)) {
                copy_state(at, m - seeds, m);
                accepted -= 1 / (double)count;
            }
        }
        at->step = fmin(at->step * exp((accepted - BEST_ACCEPTANCE) / 2), 1);
    }
    return status;
}

static pce_status add_points(const level *at, size_t count, const double *points, double weight,
                             pce_weighted_sample *sample, pce_error *error) {
    const size_t members = at->plan->members;
    const double detail = pce_bundle_detail(at->bundle, 0);
    double *values = sample->values + sample->count * members;
    const pce_status status =
        pce_bundle_polynomials(at->bundle, members, count, points, values, error);
    for (size_t m = 0; m < count; m++) {
        const double noise = detail * quick_normal(at->rng);
        for (size_t r = 2; r < members; r += 2) {
            values[m * members + r] += r % 4 ? noise : -noise;
        }
        sample->weights[sample->count++] = weight;
    }
    pce_bundle_to_outputs(at->bundle, members, count, values);
    return status;
}

/* Hands the states up to the threshold to the sample, and moves the `seeds` others to the front. */
static pce_status split(level *at, double threshold, double weight, pce_weighted_sample *sample,
                        size_t *seeds, pce_error *error) {
    const bool known = at->plan->members == 1;
    size_t left = 0;
    *seeds = 0;
    for (size_t m = 0; m < at->plan->level_size; m++) {
        if (at->margins[m] > threshold) {
            copy_state(at, m, (*seeds)++);
        } else if (known) {
            sample->values[sample->count] = at->values[m];
            sample->weights[sample->count++] = weight;
        } else {
            memcpy(at->points + left++ * at->dimension, at->normals + m * at->dimension,
                   at->dimension * sizeof(double));
        }
    }
    pce_inputs_from_normals(pce_bundle_inputs(at->bundle), left, at->points, at->points);
    return known ? PCE_OK : add_points(at, left, at->points, weight, sample, error);
}

static pce_status descend(level *at, pce_weighted_sample *sample, pce_error *error) {
    const size_t size = at->plan->level_size;
    pce_status status = pce_draw_normals(at->rng, size, at->dimension, at->normals, error);
    if (status == PCE_OK) {
        status = evaluate(at, 0, size, error);
    }
    double mass = 1;
    for (size_t depth = 1, seeds = 1; status == PCE_OK && seeds > 0; depth++) {
        double threshold = INFINITY;
        if (depth < MOST_LEVELS && mass / THINNING > at->plan->probability) {
            memcpy(at->sorted, at->margins, size * sizeof(double));
            threshold = gsl_stats_select(at->sorted, 1, size, size - size / THINNING);
        }
        const bool last = at->plan->probability == 0 && threshold > 0;
        sample->least = mass / (double)size;
        status = split(at, last ? INFINITY : threshold, sample->least, sample, &seeds, error);
        mass = sample->least * (double)seeds;
        if (status == PCE_OK && seeds > 0) {
            status = grow_chains(at, seeds, threshold, error);
        }
    }
    return status;
}

pce_status pce_sample_subsets(const pce_bundle *bundle, const pce_subset_plan *plan, pce_rng *rng,
                              pce_arena *arena, pce_weighted_sample *sample, pce_error *error) {
    const double *rows = NULL;
    const size_t row_count = pce_inputs_rows(pce_bundle_inputs(bundle), &rows);
    const size_t dimension = pce_inputs_count(pce_bundle_inputs(bundle)), size = plan->level_size;
    const size_t room = row_count > 0 ? row_count : MOST_LEVELS * size;
    *sample = (pce_weighted_sample){.values = PCE_NEW(arena, double, (room * plan->members)),
                                    .weights = PCE_NEW(arena, double, room)};
    level at = {.bundle = bundle,
                .plan = plan,
                .rng = rng,
                .dimension = dimension,
                .normals = PCE_NEW(arena, double, (size * dimension)),
                .points = PCE_NEW(arena, double, (size * dimension)),
                .values = PCE_NEW(arena, double, size),
                .margins = PCE_NEW(arena, double, size),
                .sorted = PCE_NEW(arena, double, size),
                .step = FIRST_STEP};
    if (arena->failed) {
        return pce_out_of_memory(error);
    }
    return row_count > 0 ? add_points(&at, row_count, rows, 1 / (double)row_count, sample, error)
                         : descend(&at, sample, error);
}
