/* In whitened unknowns (each coefficient and each known run's noise, over its standard deviation) a
 * run at x measures a(x) = [√v_n φ_n(x); 0]. Let b(x) be the part of it that is orthogonal to the
 * known runs. The run then removes Σ v_n b_n² / (‖b‖² + noise) of the integrated variance.
 *
 * That sum needs an orthonormal basis. With dependent inputs each b carries the values of
 * Σ √v_n b_n φ_n at some probes as well, and their weighted squares take its place. */
#include "pce/adaptive/design.h"

#include "pce/adaptive/tuning.h"
#include "pce/basis/basis.h"
#include "pce/core/simd.h"
#include "pce/core/vectors.h"

#include <gsl/gsl_cblas.h>
#include <lapacke.h>
#include <math.h>
#include <pcebench/pce/sampling.h>
#include <string.h>

enum { PANEL = 32 };

typedef struct {
    pce_arena arena;
    size_t terms, known, pool;
    size_t plain, probes; /* of the pool: those that follow the density, and the others or none */
    size_t unknowns, length; /* terms + known, and that + probes */
    size_t *order;           /* the candidates, by falling variance */
    double *variances;       /* [terms], in that order */
    double *worths;          /* [length]: of each square, in what a run removes */
    double left_out;         /* the variance of the other terms, which act as noise */
    double *points;          /* the known points, then the pool */
    double *vectors;         /* [known + pool][length] */
    double *noises;          /* [known + pool] */
} design;

static void rank_terms(const pce_belief *belief, double *all_variances, design *plan) {
    const size_t count = pce_basis_size(belief->basis);
    pce_prior_variances(&belief->prior, all_variances);
    pce_order_by_size(count, all_variances, plan->order);
    for (size_t k = 0; k < count; k++) {
        if (k < plan->terms) {
            plan->variances[k] = all_variances[plan->order[k]];
        } else {
            plan->left_out += all_variances[plan->order[k]];
        }
    }
}

/* Part of the pool follows the density, and the rest the measure induced by as many of the
 * largest terms as there will be runs. */
static pce_status draw_pool(const pce_belief *belief, pce_rng *rng, size_t runs, design *plan,
                            pce_error *error) {
    const size_t dimension = pce_inputs_count(belief->prior.scope->inputs), plain = plan->plain;
    double *pool = plan->points + plan->known * dimension;
    pce_inputs_draw(belief->prior.scope->inputs, rng, plain, pool);
    pce_basis *leading = NULL;
    pce_status status = pce_basis_subset(belief->basis, pce_min_size(runs, plan->terms),
                                         plan->order, &leading, error);
    if (status == PCE_OK) {
        status = pce_sample(pce_strategy_find("induced"), NULL, leading, rng, plan->pool - plain,
                            pool + plain * dimension,
                            plan->probes ? plan->worths + plan->unknowns : NULL, error);
    }
    for (size_t k = 0; k < plan->length; k++) {
        plan->worths[k] = plan->probes      ? pow(plan->worths[k], 2)
                          : k < plan->terms ? plan->variances[k]
                                            : 0;
    }
    pce_basis_free(leading);
    return status;
}

static pce_status measure(const pce_belief *belief, design *plan, pce_error *error) {
    const size_t count = plan->known + plan->pool;
    double *column = PCE_NEW(&plan->arena, double, count);
    if (!column) {
        return pce_out_of_memory(error);
    }
    pce_matrix *matrix = NULL;
    pce_status status =
        pce_basis_norms(belief->basis, count, plan->points, plan->noises, NULL, error);
    if (status == PCE_OK) {
        status = pce_matrix_design(belief->basis, count, plan->points, NULL, &matrix, error);
    }
    for (size_t k = 0; k < plan->terms && status == PCE_OK; k++) {
        pce_matrix_columns(matrix, 1, &plan->order[k], column);
        cblas_daxpy((int)count, sqrt(plan->variances[k]), column, 1, plan->vectors + k,
                    (int)plan->length);
    }
    for (size_t m = 0; m < count; m++) {
        const double weight =
            fmin(pce_weight_limit(belief->prior.scope, belief->basis, plan->noises[m]), 1);
        plan->noises[m] = plan->left_out + belief->noise / (weight * weight);
    }
    for (size_t m = 0; m < plan->known; m++) {
        plan->vectors[m * plan->length + plan->terms + m] = sqrt(plan->noises[m]);
    }
    pce_matrix_free(matrix);
    return status;
}

/* Turns the pool's a into b. Householder reflections on rows of falling size keep each entry
 * accurate relative to its own row, which the sum Σ v_n b_n² needs. The probes end the pool. */
static pce_status project(design *plan, pce_error *error) {
    const int length = (int)plan->length, known = (int)plan->known, pool = (int)plan->pool;
    const int unknowns = (int)plan->unknowns, terms = (int)plan->terms, probes = (int)plan->probes;
    const int panel = known < PANEL ? known : PANEL;
    double *blocks = PCE_NEW(&plan->arena, double, (plan->known * PANEL));
    double *work = PCE_NEW(&plan->arena, double, (plan->known + plan->pool) * PANEL);
    double *at_probes = PCE_NEW(&plan->arena, double, (plan->terms * plan->probes));
    if (plan->arena.failed) {
        return pce_out_of_memory(error);
    }
    double *vectors = plan->vectors + plan->known * plan->length;
    LAPACKE_dlacpy_work(LAPACK_COL_MAJOR, 'A', terms, probes,
                        vectors + (plan->pool - plan->probes) * plan->length, length, at_probes,
                        terms);
    LAPACKE_dgeqrt_work(LAPACK_COL_MAJOR, unknowns, known, panel, plan->vectors, length, blocks,
                        panel, work);
    LAPACKE_dgemqrt_work(LAPACK_COL_MAJOR, 'L', 'T', unknowns, pool, known, panel, plan->vectors,
                         length, blocks, panel, vectors, length, work);
    LAPACKE_dlaset_work(LAPACK_COL_MAJOR, 'A', known, pool, 0, 0, vectors, length);
    LAPACKE_dgemqrt_work(LAPACK_COL_MAJOR, 'L', 'N', unknowns, pool, known, panel, plan->vectors,
                         length, blocks, panel, vectors, length, work);
    cblas_dgemm(CblasColMajor, CblasTrans, CblasNoTrans, probes, pool, terms, 1, at_probes, terms,
                vectors, length, 0, vectors + unknowns, length);
    return PCE_OK;
}

/* b −= share × chosen. Returns what a run with this b removes. */
PCE_VECTORISED static double deflate(const design *plan, double share, const double *chosen,
                                     double noise, double *b) {
    const size_t unknowns = plan->unknowns, length = plan->length;
    const double *worths = plan->worths;
    double removed = 0, size = noise;
#pragma omp simd reduction(+ : removed, size)
    for (size_t n = 0; n < length; n++) {
        b[n] -= share * chosen[n];
        size += n < unknowns ? b[n] * b[n] : 0;
        removed += worths[n] * b[n] * b[n];
    }
    return removed / size;
}

/* A pick c with noise s² multiplies every b by I − c cᵀ / (t (t + s)), where t² = ‖c‖² + s². That
 * is the square root of the update of the covariance. */
static void pick(design *plan, size_t dimension, size_t count, double *points) {
    const size_t length = plan->length, end = plan->known + plan->pool;
    double *chosen = plan->vectors; /* the known runs are done with */
    double rate = 0;
    for (size_t k = 0; k < count; k++) {
        size_t best = end;
        double most = -1;
        for (size_t m = plan->known; m < end; m++) {
            if (plan->noises[m] < 0) {
                continue;
            }
            double *b = plan->vectors + m * length;
            const double removed = deflate(plan, rate * pce_dot(plan->unknowns, chosen, b), chosen,
                                           plan->noises[m], b);
            if (best == end || removed > most) {
                best = m;
                most = fmax(removed, -1);
            }
        }
        memcpy(points + k * dimension, plan->points + best * dimension, dimension * sizeof(double));
        memcpy(chosen, plan->vectors + best * length, length * sizeof(double));
        const double total = sqrt(pce_dot(plan->unknowns, chosen, chosen) + plan->noises[best]);
        rate = 1 / (total * (total + sqrt(plan->noises[best])));
        plan->noises[best] = -1; /* taken */
    }
}

pce_status pce_design_batch(const pce_belief *belief, pce_rng *rng, size_t known_count,
                            const double *known, size_t count, double *points, pce_error *error) {
    const size_t dimension = pce_inputs_count(belief->prior.scope->inputs),
                 runs = known_count + count;
    const size_t candidates = pce_basis_size(belief->basis);
    design plan = {.terms = pce_min_size(
                       candidates, pce_max_size(DESIGN_TERMS_PER_RUN * runs, LEAST_DESIGN_TERMS)),
                   .known = known_count,
                   .pool = pce_max_size(LEAST_POOL, POOL_PER_PICK * count)};
    plan.plain = (size_t)(PLAIN_POOL_SHARE * (double)plan.pool);
    plan.probes = pce_inputs_independent(belief->prior.scope->inputs) ? 0 : plan.pool - plan.plain;
    plan.unknowns = plan.terms + plan.known;
    plan.length = plan.unknowns + plan.probes;
    plan.worths = PCE_NEW(&plan.arena, double, plan.length);
    plan.order = PCE_NEW(&plan.arena, size_t, candidates);
    plan.variances = PCE_NEW(&plan.arena, double, plan.terms);
    plan.points = PCE_NEW(&plan.arena, double, (plan.known + plan.pool) * dimension);
    plan.vectors = PCE_NEW(&plan.arena, double, (plan.known + plan.pool) * plan.length);
    plan.noises = PCE_NEW(&plan.arena, double, plan.known + plan.pool);
    double *all_variances = PCE_NEW(&plan.arena, double, candidates);
    if (plan.arena.failed) {
        return pce_arena_fail(&plan.arena, error);
    }
    memcpy(plan.points, known, known_count * dimension * sizeof(double));
    rank_terms(belief, all_variances, &plan);
    pce_status status = draw_pool(belief, rng, runs, &plan, error);
    if (status == PCE_OK) {
        status = measure(belief, &plan, error);
    }
    if (status == PCE_OK) {
        status = project(&plan, error);
    }
    if (status == PCE_OK) {
        pick(&plan, dimension, count, points);
    }
    pce_arena_free(&plan.arena);
    return status;
}
