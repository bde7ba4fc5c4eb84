/* Active learning of a limit state, in the manner of AK-MCS. A kriging of mean m and deviation s
 * puts a point on the wrong side of the threshold T with the chance Φ(−|m − T| / s). Each pick
 * removes the most of that chance, integrated over the inputs' law on a weighted pool.
 *
 * A kriging cannot doubt a failure mode that no run has touched, so some picks ignore it. They fill
 * the ball in which a mode of any importance must begin.
 *
 * Points are drawn as independent normals, which serves every law and copula. */
#include "pce/adaptive/aim.h"

#include "pce/adaptive/kernel/kriging.h"
#include "pce/core/order.h"
#include "pce/core/vectors.h"
#include "pce/inputs/joint.h"
#include "pce/runs/merge.h"

#include <pcebench/pce/threads.h>

#include <gsl/gsl_cblas.h>
#include <gsl/gsl_cdf.h>
#include <math.h>
#include <string.h>

enum { EXPLORING_PERIOD = 4, EXPLORING_DRAWS = 100 };
enum { LEAST_RUNS = 4, MOST_RUNS = 1000 }; /* that the kriging learns from */
/* The pool has a wide layer, and up to LEVELS others, each THINNING times rarer than the last. */
enum { LAYER = 2000, THINNING = 5, LEVELS = 14 };
enum { CANDIDATES = 400, MOST_PENDING = 200 }; /* that a batch is picked from, and allows for */

static const double FIRST_SPREAD = 1.8, POOL_SPREAD = 2.5, FEW_INPUTS = 6; /* see spread_for */
static const double LEAST_PROBABILITY = 1e-9, FARTHEST_SCORE = 7;
static const double LEAST_DEVIATION =
    1e-4;                               /* of the values' spread: even an exact fit is checked */
static const double LONGEST_STEP = 0.8; /* of a chain */
static const double SETTLED = 2e-3;  /* with less of the probability at stake, most picks explore */
static const double OVERSHOOT = 1.7; /* past β, so that a run lands well inside a hidden mode */

typedef struct {
    const pce_inputs *inputs;
    size_t dimension;
    pce_rng *rng;
    pce_arena arena;
    pce_event aim; /* on the kriging's scale */
    pce_axes axes;
    pce_kriging kriging;
    double side;                  /* −1 if the event is the likelier side */
    size_t count;                 /* of the pool */
    double *normals;              /* [count][dimension] */
    double *points;               /* [2 LAYER][dimension], to work in */
    double *margins, *deviations; /* [count]: a margin is negative on the rarer side */
    double *weights;              /* [count]: the probability that each stands for */
    double probability;           /* of the rarer side */
} search;

pce_status pce_aim_read(const double *above, const double *below, pce_event *aim,
                        pce_error *error) {
    *aim = (pce_event){above ? *above : NAN, below ? *below : NAN};
    if ((above && !isfinite(*above)) || (below && !isfinite(*below))) {
        return pce_fail(error, PCE_INVALID, "a threshold to aim at must be a finite number");
    }
    return aim->above == aim->below
               ? pce_fail(error, PCE_INVALID, "the two thresholds must differ, and are both %g",
                          aim->above)
               : PCE_OK;
}

bool pce_is_aimed(const pce_event *aim) {
    return !isnan(aim->above) || !isnan(aim->below);
}

/* With many inputs, so wide a point would be far out in some of them, and typical of nothing. */
static double spread_for(size_t dimension, double of_few) {
    return 1 + (of_few - 1) * fmin(sqrt(FEW_INPUTS / (double)dimension), 1);
}

static double within_reach(double score) {
    return fmax(fmin(score, FARTHEST_SCORE), -FARTHEST_SCORE);
}

/* A Latin hypercube of normals with that deviation. */
static void draw_wide(search *work, double spread, size_t count, double *normals) {
    const size_t dimension = work->dimension;
    for (size_t m = 0; m < count; m++) {
        for (size_t i = 0; i < dimension; i++) {
            const double share = ((double)m + pce_rng_uniform(work->rng)) / (double)count;
            double *other = normals + pce_rng_below(work->rng, m + 1) * dimension + i;
            normals[m * dimension + i] = *other;
            *other = within_reach(spread * gsl_cdf_ugaussian_Pinv(share));
        }
    }
}

/* Fits the values, or their logarithms if that makes them likelier and the thresholds have one. */
static pce_status fit(search *work, const pce_runs *told, pce_error *error) {
    pce_merged_runs merged;
    pce_status status = pce_merge_runs(told, &work->arena, &merged, error);
    if (status != PCE_OK || merged.runs.count < LEAST_RUNS) {
        return status;
    }
    const size_t all = merged.runs.count, count = pce_min_size(all, MOST_RUNS);
    size_t *rows = PCE_NEW(&work->arena, size_t, all);
    double *logs = PCE_NEW(&work->arena, double, count);
    for (size_t m = 0; rows && m < all; m++) {
        const size_t other = pce_rng_below(work->rng, m + 1);
        rows[m] = rows[other];
        rows[other] = m;
    }
    pce_runs runs = rows ? pce_select_runs(&merged.runs, count, rows, &work->arena) : *told;
    status =
        work->arena.failed ? pce_out_of_memory(error) : pce_axes_choose(&runs, &work->axes, error);
    if (status != PCE_OK ||
        (status = pce_kriging_fit(&work->axes, &runs, NULL, 0, &work->kriging, error)) != PCE_OK) {
        return status;
    }
    const double sign = copysign(1, runs.values[0]);
    double jacobian = 0;
    for (size_t m = 0; m < count; m++) {
        jacobian += 2 * log(sign * runs.values[m]);
        logs[m] = sign * log(sign * runs.values[m]);
    }
    if (!isfinite(jacobian) || sign * work->aim.above <= 0 || sign * work->aim.below <= 0) {
        return PCE_OK;
    }
    pce_kriging other;
    runs.values = logs;
    status = pce_kriging_fit(&work->axes, &runs, NULL, 0, &other, error);
    if (status == PCE_OK && other.deviance + jacobian < work->kriging.deviance) {
        pce_kriging_clear(&work->kriging);
        work->kriging = other;
        work->aim =
            (pce_event){sign * log(sign * work->aim.above), sign * log(sign * work->aim.below)};
    } else {
        pce_kriging_clear(&other);
    }
    return status;
}

/* Fills in all else of `count` of the pool's points from their normals. */
static pce_status predict(search *work, size_t first, size_t count, pce_error *error) {
    pce_inputs_from_normals(work->inputs, count, work->normals + first * work->dimension,
                            work->points);
    const pce_status status =
        pce_kriging_predict(&work->kriging, count, work->points, work->margins + first,
                            work->deviations + first, error);
    for (size_t m = first; m < first + count; m++) {
        work->margins[m] = -work->side * pce_event_margin(work->aim, work->margins[m]);
        work->deviations[m] = fmax(work->deviations[m], LEAST_DEVIATION * work->kriging.spread);
    }
    return status;
}

/* Positive where a point may well be on the rarer side. */
static double suspicion(const search *work, size_t m) {
    return work->deviations[m] - work->margins[m];
}

static void copy_point(search *work, size_t from, size_t to) {
    const size_t dimension = work->dimension;
    memcpy(work->normals + to * dimension, work->normals + from * dimension,
           dimension * sizeof(double));
    work->margins[to] = work->margins[from];
    work->deviations[to] = work->deviations[from];
}

/* Adds a layer by subset simulation. Chains start at the last layer's most suspect points, and take
 * Crank-Nicolson steps, which keep the normal law, among points of at least the `bar`. */
static pce_status add_level(search *work, const size_t *order, double bar, pce_error *error) {
    enum { CHAINS = LAYER / THINNING };
    const size_t dimension = work->dimension, last = work->count - LAYER;
    pce_status status = PCE_OK;
    for (size_t step = 0; status == PCE_OK && step < THINNING; step++, work->count += CHAINS) {
        size_t from[CHAINS];
        for (size_t c = 0; c < CHAINS; c++) {
            from[c] = step == 0 ? last + order[c] : work->count - CHAINS + c;
            const double length = LONGEST_STEP * pce_rng_uniform(work->rng);
            for (size_t i = 0; i < dimension; i++) {
                work->normals[(work->count + c) * dimension + i] = within_reach(
                    sqrt(1 - length * length) * work->normals[from[c] * dimension + i] +
                    length * pce_rng_normal(work->rng));
            }
        }
        status = predict(work, work->count, CHAINS, error);
        for (size_t c = 0; c < CHAINS; c++) {
            if (suspicion(work, work->count + c) < bar) {
                copy_point(work, from[c], work->count + c);
            }
        }
    }
    return status;
}

/* The levels reach a rare event in any dimension, and the wide layer keeps the modes that they lose
 * on the way. A point's weight is the normal density over the sum of all layers' densities. */
static pce_status fill_pool(search *work, pce_error *error) {
    const size_t dimension = work->dimension;
    const double spread = spread_for(dimension, POOL_SPREAD);
    draw_wide(work, spread, LAYER, work->normals);
    draw_wide(work, 1, LAYER, work->normals + LAYER * dimension);
    work->count = (size_t)2 * LAYER;
    pce_status status = predict(work, 0, work->count, error);
    size_t inside = 0, levels = 1, order[LAYER];
    for (size_t m = LAYER; m < work->count; m++) {
        inside += work->margins[m] < 0;
    }
    work->side = 2 * inside > LAYER ? -1 : 1;
    pce_set_scaled(work->count, work->side, work->margins, work->margins);
    double bars[LEVELS] = {-INFINITY}, keys[LAYER];
    for (; status == PCE_OK && levels < LEVELS && bars[levels - 1] < 0; levels++) {
        for (size_t m = 0; m < LAYER; m++) {
            keys[m] = suspicion(work, work->count - LAYER + m);
        }
        pce_order_by_size(LAYER, keys, order);
        bars[levels] = keys[order[LAYER / THINNING - 1]];
        status = add_level(work, order, bars[levels], error);
    }
    for (size_t m = 0; m < work->count; m++) {
        const double *normals = work->normals + m * dimension;
        double density =
            exp(pce_dot(dimension, normals, normals) * (1 - 1 / (spread * spread)) / 2 -
                (double)dimension * log(spread));
        for (size_t j = 0; j < levels && suspicion(work, m) >= bars[j]; j++) {
            density += pow(THINNING, (double)j);
        }
        work->weights[m] = 1 / (LAYER * density);
        work->probability += work->margins[m] < 0 ? work->weights[m] : 0;
    }
    return status;
}

/* Some points of the pool, and after them the points still out. */
typedef struct {
    size_t count, width;
    size_t *rows;       /* [count], in the pool */
    double *stakes;     /* [count]: the misclassified probability that each stands for */
    double *covariance; /* [width][width], in units of the kriging's variance */
    double *column;     /* [width], to work in */
} shortlist;

/* A run at one site, whatever its value. Along a limit state, the probability that is misclassified
 * is in proportion to the deviation. */
static void observe(shortlist *list, size_t site, double nugget) {
    const size_t width = list->width;
    memcpy(list->column, list->covariance + site * width, width * sizeof(double));
    const double total = fmax(list->column[site], 0) + nugget;
    for (size_t k = 0; k < width; k++) {
        double *row = list->covariance + k * width;
        const double before = row[k];
        pce_add_scaled(width, -list->column[k] / total, list->column, row);
        if (k < list->count) {
            list->stakes[k] *= row[k] > 0 && k != site ? sqrt(row[k] / before) : 0;
        }
    }
}

/* Priority sampling (Duffield, Lund and Thorup) draws distinct points by their stakes, and keeps
 * the sum. A point whose nearest run has failed would likely fail too, and has none. */
static pce_status make_shortlist(search *work, const pce_runs *told, size_t known,
                                 const double *seen, shortlist *list, pce_error *error) {
    const size_t dimension = work->dimension, out = pce_min_size(known - told->count, MOST_PENDING);
    const size_t count = list->count = CANDIDATES, width = list->width = count + out;
    const pce_process *process = &work->kriging.process;
    const size_t runs = process->sites.count;
    pce_arena *arena = &work->arena;
    double *keys = PCE_NEW(arena, double, work->count),
           *points = PCE_NEW(arena, double, (width * dimension));
    double *whitened = PCE_NEW(arena, double, (width * runs));
    list->rows = PCE_NEW(arena, size_t, work->count);
    list->stakes = PCE_NEW(arena, double, work->count);
    list->covariance = PCE_NEW(arena, double, (width * width));
    list->column = PCE_NEW(arena, double, width);
    if (arena->failed) {
        return pce_out_of_memory(error);
    }
    for (size_t m = 0; m < work->count; m++) {
        double gap = 0;
        const bool may_run = runs == told->count ||
                             !isnan(told->values[pce_nearest(dimension, told->count, seen,
                                                             work->normals + m * dimension, &gap)]);
        work->weights[m] *=
            may_run ? gsl_cdf_ugaussian_Q(fabs(work->margins[m]) / work->deviations[m]) : 0;
        keys[m] = work->weights[m] / pce_rng_uniform(work->rng);
    }
    pce_order_by_size(work->count, keys, list->rows);
    for (size_t k = 0; k < count; k++) {
        list->stakes[k] = fmax(work->weights[list->rows[k]], keys[list->rows[count]]);
        pce_inputs_from_normals(work->inputs, 1, work->normals + list->rows[k] * dimension,
                                points + k * dimension);
    }
    memcpy(points + count * dimension, told->points + (known - out) * dimension,
           out * dimension * sizeof(double));
    const pce_sites sites = pce_sites_create(&work->axes, width, points, arena);
    if (arena->failed) {
        return pce_out_of_memory(error);
    }
    pce_kernel_between(&process->kernel, &sites, &sites, list->covariance);
    pce_kernel_between(&process->kernel, &sites, &process->sites, whitened);
    cblas_dtrsm(CblasRowMajor, CblasRight, CblasLower, CblasTrans, CblasNonUnit, (int)width,
                (int)runs, 1, process->factor, (int)runs, whitened, (int)runs);
    cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasTrans, (int)width, (int)width, (int)runs, -1,
                whitened, (int)runs, whitened, (int)runs, 1, list->covariance, (int)width);
    for (size_t k = count; k < width; k++) {
        observe(list, k, process->kernel.nugget);
    }
    return PCE_OK;
}

/* The candidate c of the largest Σ_k stake_k ρ_kc², or the count if under `enough` is at stake. */
static size_t best_candidate(const shortlist *list, double nugget, double enough) {
    const size_t width = list->width;
    double total = 0, most = 0;
    for (size_t k = 0; k < list->count; k++) {
        list->column[k] = list->stakes[k] / fmax(list->covariance[k * width + k], nugget);
        total += list->stakes[k];
    }
    size_t best = list->count;
    for (size_t c = 0; total > enough && c < list->count; c++) {
        const double *row = list->covariance + c * width;
        double gain = 0;
        for (size_t k = 0; list->stakes[c] > 0 && k < list->count; k++) {
            gain += list->column[k] * row[k] * row[k] / (row[c] + nugget);
        }
        best = gain > most ? c : best;
        most = fmax(gain, most);
    }
    return best;
}

/* Adds to the `count` points `seen` the farthest from them of some draws in a ball. A flat mode as
 * likely as the event lies β out along one axis, and its typical point 1 out along each other. */
static void explore(search *work, size_t count, double *seen) {
    const size_t dimension = work->dimension;
    const double beta =
        gsl_cdf_ugaussian_Qinv(fmin(fmax(work->probability, LEAST_PROBABILITY), 0.5));
    const double radius = hypot(beta + OVERSHOOT, sqrt((double)dimension - 1));
    double most = -1, *draw = seen + (count + 1) * dimension;
    for (size_t k = 0; k < (count < MOST_RUNS ? EXPLORING_DRAWS : 1); k++) {
        for (size_t i = 0; i < dimension; i++) {
            draw[i] = pce_rng_normal(work->rng);
        }
        const double length = radius * pow(pce_rng_uniform(work->rng), 1 / (double)dimension);
        pce_set_scaled(dimension, length / pce_norm(dimension, draw), draw, draw);
        double gap = 0;
        pce_nearest(dimension, count, seen, draw, &gap);
        for (size_t i = 0; gap > most && i < dimension; i++) {
            seen[count * dimension + i] = within_reach(draw[i]);
        }
        most = fmax(gap, most);
    }
}

/* `seen` has the normals of the known points, and gets the batch's after them. */
static pce_status pick(search *work, const pce_runs *told, size_t known, size_t size, double *seen,
                       pce_error *error) {
    const size_t dimension = work->dimension, capacity = (size_t)(LEVELS + 1) * LAYER;
    work->normals = PCE_NEW(&work->arena, double, (capacity * dimension));
    work->points = PCE_NEW(&work->arena, double, (dimension * 2 * LAYER));
    work->margins = PCE_NEW(&work->arena, double, capacity);
    work->deviations = PCE_NEW(&work->arena, double, capacity);
    work->weights = PCE_NEW(&work->arena, double, capacity);
    pce_status status = work->arena.failed ? pce_out_of_memory(error) : PCE_OK;
    shortlist list = {0}; /* runs that all have one value give no kriging, and only explore */
    if (status == PCE_OK && isfinite(work->kriging.deviance) &&
        (status = fill_pool(work, error)) == PCE_OK) {
        status = make_shortlist(work, told, known, seen, &list, error);
    }
    const double nugget = work->kriging.process.kernel.nugget;
    const double enough = SETTLED * fmax(work->probability, LEAST_PROBABILITY);
    for (size_t m = known; status == PCE_OK && m < known + size; m++) {
        const size_t turn = m % EXPLORING_PERIOD;
        const size_t best =
            turn == 0 ? list.count : best_candidate(&list, nugget, turn == 1 ? 0 : enough);
        if (best == list.count) {
            explore(work, m, seen);
        } else {
            observe(&list, best, nugget);
            memcpy(seen + m * dimension, work->normals + list.rows[best] * dimension,
                   dimension * sizeof(double));
        }
    }
    return status;
}

pce_status pce_aim_design(const pce_event *aim, const pce_runs *told, size_t known, pce_rng *rng,
                          size_t size, double *batch, pce_error *error) {
    const size_t dimension = pce_inputs_count(told->inputs);
    search work = {told->inputs, dimension, rng, .aim = *aim, .side = 1};
    double *seen = PCE_NEW(&work.arena, double, (known + size + 1) * dimension);
    const int threads = pce_blas_hold();
    pce_status status = seen ? fit(&work, told, error) : pce_out_of_memory(error);
    if (status == PCE_OK && work.kriging.runs.count > 0) {
        pce_inputs_to_normals(work.inputs, known, told->points, seen);
        status = pick(&work, told, known, size, seen, error);
    } else if (status == PCE_OK) {
        draw_wide(&work, spread_for(dimension, FIRST_SPREAD), size, seen + known * dimension);
    }
    if (status == PCE_OK) {
        pce_inputs_from_normals(work.inputs, size, seen + known * dimension, batch);
    }
    pce_blas_release(threads);
    pce_kriging_clear(&work.kriging);
    pce_arena_free(&work.arena);
    return status;
}
