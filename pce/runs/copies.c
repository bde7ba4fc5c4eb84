/* A rounded copy says nothing new, but two values so close together imply a slope, which is wrong
 * if either was rounded. The neighbours of a finite difference are as close and do imply one. They
 * are told apart by their digits, and by moving one input at a time. */
#include "pce/runs/copies.h"

#include "pce/core/order.h"
#include "pce/runs/folds.h"

#include <gsl/gsl_statistics_double.h>
#include <math.h>
#include <string.h>

enum { FLOAT_DIGITS = 8, MOST_ROUNDED_DIGITS = 12, ALL_DIGITS = 17 };

static const double ROUNDING = 5e-5; /* of the largest magnitude: half a unit of a fifth digit */
static const double SPACING_SHARE = 0.01; /* of the usual distance between runs */
static const double VALUE_SHARE = 1e-3;   /* of the values' range, which a rounding can explain */

/* The significant digits that a number needs. */
static int digits_of(double x) {
    if (x == 0) {
        return 0;
    }
    double scaled = fabs(x) / pow(10, floor(log10(fabs(x))));
    int digits = 1;
    for (; digits <= MOST_ROUNDED_DIGITS && fabs(scaled - round(scaled)) > 2e-15 * scaled;
         digits++) {
        scaled *= 10;
    }
    return digits > FLOAT_DIGITS && (float)x == x ? FLOAT_DIGITS
           : digits > MOST_ROUNDED_DIGITS         ? ALL_DIGITS
                                                  : digits;
}

/* The digits by which the point of run `other` exceeds that of m, or 0 unless m's is its rounding.
 */
static int digits_lost(const pce_runs *runs, const double *tolerances, size_t m, size_t other) {
    const size_t dimension = pce_inputs_count(runs->inputs);
    const double *point = runs->points + m * dimension, *finer = runs->points + other * dimension;
    const bool same_value = runs->values[m] == runs->values[other];
    size_t moved = 0;
    for (size_t i = 0; i < dimension; i++) {
        if (fabs(point[i] - finer[i]) > tolerances[i]) {
            return 0;
        }
        moved += point[i] != finer[i];
    }
    int lost = 0;
    for (size_t i = 0; i < dimension && (moved > 1 || dimension == 1 || same_value); i++) {
        const int more = digits_of(finer[i]) - digits_of(point[i]);
        if (point[i] != finer[i] && more <= 0) {
            return 0;
        }
        lost += more;
    }
    return lost;
}

/* Sets each input's tolerance, and each run's place along a direction in which no grid folds up.
 * Returns how far apart two copies can be along it. */
static double project(size_t count, size_t dimension, const double *points, double *tolerances,
                      double *places) {
    const double share = SPACING_SHARE * pow((double)count, -1 / (double)dimension);
    double reach = 0;
    for (size_t i = 0; i < dimension; i++) {
        double least = 0, most = 0;
        gsl_stats_minmax(&least, &most, points + i, dimension, count);
        tolerances[i] = fmin(ROUNDING * fmax(most, -least), share * (most - least));
        const double weight = most > least ? (2 + sin((double)i + 1)) / (most - least) : 0;
        for (size_t m = 0; m < count; m++) {
            places[m] += weight * (points[m * dimension + i] - least);
        }
        reach += weight * tolerances[i];
    }
    return reach;
}

/* Sets source[m] to the run with the most digits of which run m is a rounding, if any. Only the
 * first run at each point is looked at. */
static void find_sources(const pce_runs *runs, const size_t *twin, pce_arena *arena,
                         size_t *source) {
    const size_t count = runs->count, dimension = pce_inputs_count(runs->inputs);
    double *tolerances = PCE_NEW(arena, double, dimension), *places = PCE_NEW(arena, double, count);
    size_t *order = PCE_NEW(arena, size_t, count), distinct = 0;
    if (arena->failed) {
        return;
    }
    const double reach = project(count, dimension, runs->points, tolerances, places);
    pce_order_by_size(count, places, order);
    for (size_t k = 0; k < count; k++) {
        const size_t m = order[distinct] = order[k];
        distinct += twin[m] == m && !isnan(runs->values[m]) && pce_run_weight(runs, m) != 0;
    }
    for (size_t k = 0, first = 0; k < distinct; k++) {
        const size_t m = order[k];
        while (places[order[first]] > places[m] + reach) {
            first++;
        }
        int most = 0;
        for (size_t j = first; j < distinct && places[order[j]] >= places[m] - reach; j++) {
            const int lost = j == k ? 0 : digits_lost(runs, tolerances, m, order[j]);
            source[m] = lost > most ? order[j] : source[m];
            most = lost > most ? lost : most;
        }
    }
}

pce_runs pce_restore_copies(const pce_runs *runs, pce_arena *arena, size_t *original) {
    const size_t count = runs->count, dimension = pce_inputs_count(runs->inputs);
    double *points = PCE_NEW(arena, double, (count * dimension)),
           *values = PCE_NEW(arena, double, count);
    size_t *twin = PCE_NEW(arena, size_t, count), *source = PCE_NEW(arena, size_t, count);
    arena->failed =
        arena->failed || pce_find_twins(count, dimension, runs->points, twin, NULL) != PCE_OK;
    if (arena->failed || count == 0) {
        return *runs;
    }
    memcpy(source, twin, count * sizeof *twin);
    find_sources(runs, twin, arena, source);
    double least = INFINITY, most = -INFINITY;
    for (size_t m = 0; m < count; m++) {
        least = fmin(least, runs->values[m]);
        most = fmax(most, runs->values[m]);
    }
    for (size_t m = 0; m < count; m++) {
        const size_t from = source[twin[m]];
        const bool explained = from != twin[m] && fabs(runs->values[m] - runs->values[from]) <=
                                                      VALUE_SHARE * (most - least);
        memcpy(points + m * dimension, runs->points + from * dimension, dimension * sizeof(double));
        values[m] = explained ? NAN : runs->values[m];
        original[m] = explained ? from : m;
    }
    return (pce_runs){runs->inputs, count, points, values, runs->row_weights, runs->gradients};
}
