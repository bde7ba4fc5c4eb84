#include "pce/adaptive/blend/combine.h"

#include "pce/adaptive/blend/tuning.h"
#include "pce/basis/basis.h"
#include "pce/core/order.h"
#include "pce/core/vectors.h"
#include "pce/expansion/bundle.h"
#include "pce/expansion/expansion.h"
#include "pce/expansion/scale.h"
#include "pce/inputs/joint.h"
#include "pce/solvers/solvers.h"

#include <math.h>

typedef struct {
    pce_candidate *candidates;
    const pce_candidate *leader;    /* the best on the first's scale */
    double weights[PCE_CANDIDATES]; /* in the draws */
    double shares[PCE_CANDIDATES];  /* in the mean */
} mixture;

static bool is_on_scale(const mixture *mix, size_t k) {
    return mix->candidates[k].scale.unit == mix->candidates[0].scale.unit;
}

/* Runs that are aimed at a threshold lie where the error matters. */
static double loss_of(const pce_candidate *of) {
    if (of->checked == 0) {
        return INFINITY;
    }
    const double handicap = of->family == &pce_regression_family ? AIMED_HANDICAP : 1;
    const double error =
        of->problem->settings->aimed ? handicap * of->optimism * of->left_out_error : of->error;
    return hypot(hypot(error, of->undetermined), of->swing);
}

/* Weights fall as the square of the error. A candidate with next to none is left out. */
static void weigh(mixture *mix) {
    mix->leader = mix->candidates;
    for (size_t k = 1; k < PCE_CANDIDATES; k++) {
        if (is_on_scale(mix, k) && loss_of(&mix->candidates[k]) < loss_of(mix->leader)) {
            mix->leader = &mix->candidates[k];
        }
    }
    double total = 0, on_scale = 0;
    for (size_t k = 0; k < PCE_CANDIDATES; k++) {
        const pce_candidate *of = &mix->candidates[k];
        const double odds = of == mix->leader ? 1 : pow(loss_of(mix->leader) / loss_of(of), 2);
        total += mix->weights[k] = odds > LEAST_WEIGHT ? odds : 0;
        on_scale += mix->shares[k] = is_on_scale(mix, k) ? mix->weights[k] : 0;
    }
    pce_set_scaled(PCE_CANDIDATES, 1 / total, mix->weights, mix->weights);
    pce_set_scaled(PCE_CANDIDATES, 1 / on_scale, mix->shares, mix->shares);
}

static double rms_distance(const pce_candidate *one, const pce_candidate *other) {
    double norm = 0;
    for (size_t m = 0; m < PCE_PROBES; m++) {
        const double gap = pce_scale_to_output(&one->scale, one->means[m]) -
                           pce_scale_to_output(&other->scale, other->means[m]);
        norm = hypot(norm, pce_probe_weight(m) * gap);
    }
    return norm;
}

/* The regression can fit runs well by chance, and the kernel's estimate is the steadier. So with
 * few runs for each input its error is drawn towards the kernel's. And unless it is far ahead:
 * - where a few values tower over the rest, it finds terms for each, and may not claim to do better
 *   than a kernel that does badly;
 * - it owns as much of a large disagreement as the kernel's error leaves unexplained. */
static void revise_error(pce_candidate *regression, const pce_candidate *kernel) {
    const pce_blend_problem *problem = kernel->problem;
    const double ratio = kernel->error / regression->error,
                 notable = NOTABLE_SHARE * problem->spread;
    const double excess =
        rms_distance(regression, kernel) - (1 - pce_inputs_a_run(problem)) * kernel->error;
    double factor = 1;
    if (pce_blend_has(PCE_SHRINKAGE)) {
        factor = pow(fmin(fmax(ratio, 1), MOST_SHRINKAGE), pce_inputs_a_run(problem));
    }
    if (regression->peaked && ratio < FAR_AHEAD && kernel->error > notable &&
        regression->undetermined == 0) {
        factor = fmax(factor, ratio);
    }
    if (pce_blend_has(PCE_DISAGREEMENT) && ratio < FAR_AHEAD && excess > notable &&
        pce_inputs_rows(problem->runs.inputs, NULL) == 0) {
        factor = fmax(factor, excess / regression->error);
    }
    regression->error *= factor;
    regression->inflation *= factor;
}

/* A kernel may lose accuracy as it becomes terms, and with it the lead. */
static pce_status expand_shares(mixture *mix, pce_error *error) {
    pce_status status = PCE_OK;
    weigh(mix);
    for (size_t k = PCE_CANDIDATES; status == PCE_OK && k-- > 0;) {
        pce_candidate *of = &mix->candidates[k];
        if (mix->shares[k] > 0) {
            const double least = fmin(mix->leader->error, of->left_out_error) / of->slope;
            const double share =
                of->problem->settings->aimed ? AIMED_PROJECTION_SHARE : PROJECTION_SHARE;
            status = of->family->expand(of, share * least / mix->shares[k], error);
            weigh(mix);
        }
    }
    return status;
}

/* The leader's largest terms, of a degree low enough for the probes to fix them. */
static pce_status leading_terms(const pce_expansion_parts *parts, pce_arena *arena,
                                pce_basis **basis, pce_error *error) {
    const size_t size = pce_basis_size(parts->basis);
    double *sizes = PCE_NEW(arena, double, size);
    size_t *order = PCE_NEW(arena, size_t, size);
    if (arena->failed) {
        return pce_out_of_memory(error);
    }
    size_t count = 0;
    for (size_t n = 0; n < size; n++) {
        const pce_factor *factors = NULL;
        unsigned degree = 0;
        for (size_t k = pce_basis_term(parts->basis, n, &factors); k-- > 0;) {
            degree += factors[k].degree;
        }
        sizes[n] = degree <= RESCALED_DEGREE ? fabs(parts->coefficients[n]) : -1;
        count += degree <= RESCALED_DEGREE;
    }
    pce_order_by_size(size, sizes, order);
    return pce_basis_subset(parts->basis, pce_min_size(count, RESCALED_TERMS), order, basis, error);
}

/* How a candidate on another scale departs from the leader, by least squares at the probes. */
static pce_status fit_departure(const pce_candidate *leader, const pce_candidate *other,
                                pce_arena *arena, pce_expansion **departure, pce_error *error) {
    double gaps[PCE_PROBES], coefficients[RESCALED_TERMS];
    for (size_t m = 0; m < PCE_PROBES; m++) {
        const double y = pce_scale_to_output(&other->scale, other->means[m]);
        gaps[m] = pce_scale_to_polynomial(&leader->scale, y) - leader->means[m];
    }
    const pce_runs runs = {leader->scaled.inputs, PCE_PROBES, leader->problem->probes,
                           .values = gaps};
    pce_basis *basis = NULL;
    pce_status status =
        leading_terms(pce_expansion_parts_of(leader->expansion), arena, &basis, error);
    if (status == PCE_OK) {
        status = pce_solve_runs(&pce_solver_ls, basis, &runs, &(pce_solve_settings){0},
                                coefficients, &(pce_solve_info){0}, error);
    }
    if (status == PCE_OK) {
        static const double none[PCE_MAX_DRAWS * RESCALED_TERMS];
        const pce_expansion_parts parts = {basis, coefficients, NAN, .draw_count = PCE_MAX_DRAWS,
                                           .draws = none};
        status = pce_expansion_assemble(&parts, departure, error);
    }
    pce_basis_free(basis);
    return status;
}

/* sum [members][terms]. A draw is that of a candidate picked by the shares, and holds their
 * disagreement too, with signs that alternate at a rate of each one's own. */
static void add_up(const mixture *mix, const pce_bundle *joined, double *sum) {
    const size_t size = pce_basis_size(joined->basis);
    const double *own = joined->coefficients;
    for (size_t k = 0; k < PCE_CANDIDATES; k++) {
        const bool on_scale = is_on_scale(mix, k);
        const double share = on_scale ? mix->shares[k] : mix->weights[k];
        for (size_t r = 1; share > 0 && r < joined->members; r++) {
            const double sign = ((on_scale ? r : r / 2) + k) % 2 ? 1 : -1;
            pce_add_scaled(size, sqrt(share), own + r * joined->mode_count * size, sum + r * size);
            pce_add_scaled(size, sign * sqrt(share * (1 - share)), own, sum + r * size);
        }
        if (share > 0) {
            pce_add_scaled(size, mix->shares[k], own, sum);
            own += size;
        }
    }
}

static void average(const mixture *mix, double *left_out, pce_combination *made) {
    pce_expansion_parts *parts = &made->parts;
    for (size_t k = 0; k < PCE_CANDIDATES; k++) {
        const pce_candidate *of = &mix->candidates[k];
        const double share = mix->shares[k];
        for (size_t m = 0; share > 0 && m < parts->run_count; m++) {
            left_out[m] += share * (m < of->checked ? of : mix->candidates)->left_out[m];
        }
        if (share > 0) {
            parts->cv_error += share * of->error;
            made->noise += share * of->noise;
            made->tails += share * fmax(of->tails, of->swing);
        }
    }
    parts->undetermined = mix->candidates[PCE_REGRESSION].undetermined;
    parts->cv_error = hypot(parts->cv_error, parts->undetermined);
    parts->left_out = left_out;
}

pce_status pce_combine(pce_candidate candidates[PCE_CANDIDATES], pce_combination *made,
                       pce_error *error) {
    mixture mix = {.candidates = candidates};
    if (candidates[PCE_KERNEL].checked > 0) {
        revise_error(&candidates[PCE_REGRESSION], &candidates[PCE_KERNEL]);
    }
    pce_status status = expand_shares(&mix, error);
    pce_expansion *expansions[PCE_CANDIDATES];
    size_t count = 0;
    for (size_t k = 0; status == PCE_OK && k < PCE_CANDIDATES; k++) {
        if (mix.weights[k] > 0 && !is_on_scale(&mix, k)) {
            status = fit_departure(mix.leader, &candidates[k], &made->arena,
                                   &candidates[k].expansion, error);
        }
        if (mix.weights[k] > 0) {
            expansions[count++] = candidates[k].expansion;
        }
    }
    pce_bundle joined = {0};
    if (status == PCE_OK) {
        status = pce_bundle_join(count, expansions, &made->arena, &made->basis, &joined, error);
    }
    if (status != PCE_OK) {
        return status;
    }
    const size_t size = pce_basis_size(made->basis), runs = mix.leader->scaled.count;
    double *sum = PCE_NEW(&made->arena, double, (joined.members * size));
    double *left_out = PCE_NEW(&made->arena, double, runs);
    if (made->arena.failed) {
        return pce_out_of_memory(error);
    }
    add_up(&mix, &joined, sum);
    made->parts = (pce_expansion_parts){.basis = made->basis,
                                        .coefficients = sum,
                                        .scale = mix.leader->scale,
                                        .draw_count = joined.members - 1,
                                        .draws = sum + size,
                                        .run_count = runs};
    average(&mix, left_out, made);
    return PCE_OK;
}
