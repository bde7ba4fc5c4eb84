/* The joint law: independence, a Gaussian copula, or a table's rows. */
#include "pce/core/vectors.h"
#include "pce/inputs/inputs.h"
#include "pce/inputs/joint.h"

#include <lapacke.h>
#include <math.h>
#include <pcebench/pce/threads.h>
#include <string.h>

/* By which a matrix may miss symmetry or its unit diagonal, as one in single precision does. */
static const double rounding = 1e-6;
static const double least_pivot = 1e-6; /* of the factor: a smaller one is a singular matrix's */

enum { BLOCK = 256 }; /* points that go through the marginals together, while in the cache */

bool pce_inputs_independent(const pce_inputs *inputs) {
    return !inputs->correlation;
}

const double *pce_inputs_correlation(const pce_inputs *inputs) {
    return inputs->correlation;
}

size_t pce_inputs_rows(const pce_inputs *inputs, const double **points) {
    if (points) {
        *points = inputs->rows;
    }
    return inputs->row_count;
}

pce_status pce_inputs_set_correlation(pce_inputs *draft, const double *correlation,
                                      pce_error *error) {
    const size_t count = draft->count;
    double *factor = PCE_NEW(&draft->arena, double, (count * count));
    if (!factor) {
        return pce_out_of_memory(error);
    }
    for (size_t i = 0; i < count; i++) {
        memcpy(factor + i * count, correlation + i * count, (i + 1) * sizeof *factor);
    }
    const int threads = pce_blas_hold();
    const lapack_int order = (lapack_int)count;
    const lapack_int failed = LAPACKE_dpotrf_work(LAPACK_COL_MAJOR, 'U', order, factor, order);
    pce_blas_release(threads);
    for (size_t i = 0; i < count; i++) {
        if (i + 1 == (size_t)failed || factor[i * count + i] < least_pivot) {
            return pce_fail(error, PCE_INVALID,
                            "the correlation matrix is not positive definite: the correlations of "
                            "%s contradict those among the inputs before it",
                            draft->items[i].name);
        }
    }
    draft->correlation = correlation;
    draft->factor = factor;
    return PCE_OK;
}

static pce_status check_pair(const pce_inputs *inputs, const double *matrix, size_t i, size_t j,
                             pce_error *error) {
    const pce_input *one = &inputs->items[j];
    const pce_input *other = &inputs->items[i];
    const double value = matrix[j * inputs->count + i];
    const double mirrored = matrix[i * inputs->count + j];
    if (isnan(value)) {
        return pce_fail(error, PCE_INVALID, "the correlation of %s and %s is missing", one->name,
                        other->name);
    }
    if (i == j) {
        return fabs(value - 1) <= rounding
                   ? PCE_OK
                   : pce_fail(error, PCE_INVALID,
                              "the correlation of %s with itself is %.10g, and not 1 (is it a "
                              "covariance?)",
                              one->name, value);
    }
    if (!(fabs(value) < 1)) {
        return pce_fail(error, PCE_INVALID,
                        "the correlation of %s and %s must lie strictly between -1 and 1, not %g",
                        one->name, other->name, value);
    }
    if (!(fabs(value - mirrored) <= rounding)) {
        return pce_fail(
            error, PCE_INVALID,
            "the correlation matrix is not symmetric: %s and %s have both %.10g and %.10g",
            one->name, other->name, value, mirrored);
    }
    if (value != 0 && (pce_input_word_count(one) > 2 || pce_input_word_count(other) > 2)) {
        return pce_fail(error, PCE_INVALID,
                        "%s and %s cannot be correlated, because words have no order", one->name,
                        other->name);
    }
    return PCE_OK;
}

static pce_status replace_dependence(pce_inputs *draft, const double *given, pce_error *error) {
    if (draft->rows) {
        return pce_fail(error, PCE_INVALID,
                        "inputs that were made from rows have their own dependence");
    }
    const size_t count = draft->count;
    double *matrix = PCE_NEW(&draft->arena, double, (count * count));
    if (!matrix) {
        return pce_out_of_memory(error);
    }
    bool dependent = false;
    for (size_t i = 0; i < count; i++) {
        for (size_t j = 0; j <= i; j++) {
            if (check_pair(draft, given, i, j, error) != PCE_OK) {
                return PCE_INVALID;
            }
            matrix[i * count + j] = matrix[j * count + i] = i == j ? 1 : given[j * count + i];
            dependent |= i != j && matrix[i * count + j] != 0;
        }
    }
    draft->correlation = draft->factor = NULL;
    return dependent ? pce_inputs_set_correlation(draft, matrix, error) : PCE_OK;
}

pce_status pce_inputs_correlate(const pce_inputs *inputs, const double *correlation,
                                pce_inputs **correlated, pce_error *error) {
    pce_inputs *draft = NULL;
    pce_status status = pce_inputs_derive(inputs, &draft, error);
    if (status == PCE_OK) {
        status = replace_dependence(draft, correlation, error);
    }
    return pce_inputs_finish(draft, status, correlated, error);
}

/* Point by point, so that a point's bits do not depend on how many come with it. */
void pce_inputs_correlate_scores(const pce_inputs *inputs, size_t count, double *scores) {
    const size_t dimension = inputs->count;
    for (size_t m = 0; inputs->factor && m < count; m++) {
        double normals[PCE_MAX_INPUTS];
        memcpy(normals, scores + m * dimension, dimension * sizeof *normals);
        pce_dots(dimension, dimension, inputs->factor, dimension, normals, scores + m * dimension);
    }
}

void pce_inputs_from_normals(const pce_inputs *inputs, size_t count, const double *normals,
                             double *points) {
    const size_t dimension = inputs->count;
    for (size_t first = 0; first < count; first += BLOCK) {
        const size_t length = pce_min_size(BLOCK, count - first);
        double *block = points + first * dimension;
        memmove(block, normals + first * dimension, length * dimension * sizeof *block);
        pce_inputs_correlate_scores(inputs, length, block);
        for (size_t i = 0; i < dimension; i++) {
            pce_input_from_scores(&inputs->items[i], length, dimension, block + i, block + i);
        }
    }
}

void pce_inputs_to_normals(const pce_inputs *inputs, size_t count, const double *points,
                           double *normals) {
    const size_t dimension = inputs->count;
    for (size_t i = 0; i < dimension; i++) {
        pce_input_to_scores(&inputs->items[i], count, dimension, points + i, normals + i);
    }
    for (size_t m = 0; inputs->factor && m < count; m++) {
        double *z = normals + m * dimension;
        for (size_t i = 0; i < dimension; i++) {
            const double *row = inputs->factor + i * dimension;
            z[i] = (z[i] - pce_dot(i, row, z)) / row[i];
        }
    }
}

void pce_inputs_draw(const pce_inputs *inputs, pce_rng *rng, size_t count, double *points) {
    const size_t dimension = inputs->count;
    if (inputs->rows) {
        for (size_t m = 0; m < count; m++) {
            const double *row = inputs->rows + pce_rng_below(rng, inputs->row_count) * dimension;
            memcpy(points + m * dimension, row, dimension * sizeof *points);
        }
        return;
    }
    for (size_t m = 0; m < count; m++) {
        for (size_t i = 0; i < dimension; i++) {
            points[m * dimension + i] =
                inputs->factor ? pce_rng_normal(rng) : pce_input_draw(&inputs->items[i], rng);
        }
    }
    if (inputs->factor) {
        pce_inputs_from_normals(inputs, count, points, points);
    }
}
