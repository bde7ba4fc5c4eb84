/* Static condensation, then a band Cholesky factorisation.
 *
 * Each element's matrix [A B; Bᵀ C], with its inner shapes first, is reduced to C − Bᵀ A⁻¹ B on its
 * edges. What remains is a system on the skeleton of the mesh, numbered row by row, with 2/p of the
 * unknowns and 2/p of the bandwidth. Matrices are column-major, and only their lower triangles
 * are kept. */
#include "model/elements/plane.h"

#include "model/elements/line.h"
#include "model/gauss.h"

#include <gsl/gsl_cblas.h>
#include <lapacke.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    MAX_SIDE = FWD_MAX_ORDER + 1,
    MAX_SHAPES = MAX_SIDE * MAX_SIDE,
    MAX_PAIRS = MAX_SIDE * (MAX_SIDE + 1) / 2,
    NOT_FREE = -1
};

/* A pivot that has fallen to this share of its diagonal entry keeps about six digits. */
static const double LEAST_PIVOT = 1e-9;

struct fwd_factor {
    int side, size, inner;  /* an element's shapes: along an axis, in all, and off its edges */
    int pairs;              /* of shapes along an axis */
    int unknowns, band;     /* of the skeleton */
    int places[MAX_SHAPES]; /* in a vector, of an element's shapes, from its first corner */
    /* [pair][side] of w v′v′ at the nodes, then [pair][side] of w v v. Sizes cancel in the plane.
     */
    double products[2][MAX_PAIRS * MAX_SIDE];
    int *sources;     /* [size][size]: where sum_products leaves each entry of an element */
    int *numbers;     /* a vector: each shape's number on the skeleton, or NOT_FREE */
    double *columns;  /* [element][inner][size]: the factor's columns for the inner shapes */
    double *skeleton; /* [unknowns][band + 1] */
    double *scratch;  /* [unknowns + 2 size²] */
};

/* On [−1, 1]: the left hat, integrals of Legendre polynomials, and the right hat. */
static double shape(size_t order, size_t index, double t, double *slope) {
    if (index == 0 || index == order) {
        *slope = index == 0 ? -0.5 : 0.5;
        return 0.5 + *slope * t;
    }
    *slope = fwd_legendre(index, t);
    return (fwd_legendre(index + 1, t) - fwd_legendre(index - 1, t)) / (double)(2 * index + 1);
}

void fwd_plane_shapes(const fwd_plane *plane, double x, double *shapes) {
    const double position = x * (double)plane->elements;
    const double element = fmin(floor(position), (double)plane->elements - 1);
    memset(shapes, 0, plane->shape_count * sizeof *shapes);
    for (size_t i = 0; i <= plane->order; i++) {
        double slope;
        shapes[(size_t)element * plane->order + i] =
            shape(plane->order, i, 2 * (position - element) - 1, &slope);
    }
}

static int pair_of(int i, int k) {
    return i > k ? i * (i + 1) / 2 + k : k * (k + 1) / 2 + i;
}

static void tabulate(fwd_plane *plane) {
    const fwd_element rule = fwd_element_of_order(plane->order);
    const size_t side = rule.node_count;
    const double half_width = 0.5 / (double)plane->elements;
    for (size_t q = 0; q < side; q++) {
        double values[MAX_SIDE], slopes[MAX_SIDE];
        for (size_t i = 0; i < side; i++) {
            values[i] = shape(plane->order, i, rule.nodes[q], &slopes[i]);
            for (size_t k = 0; k <= i; k++) {
                const size_t place = (size_t)pair_of((int)i, (int)k) * side + q;
                plane->factor->products[0][place] = rule.weights[q] * slopes[i] * slopes[k];
                plane->factor->products[1][place] = rule.weights[q] * values[i] * values[k];
            }
        }
        for (size_t element = 0; element < plane->elements; element++) {
            const size_t node = element * side + q;
            const size_t first = node * plane->shape_count + element * plane->order;
            plane->nodes[node] = half_width * ((double)(2 * element + 1) + rule.nodes[q]);
            plane->weights[node] = half_width * rule.weights[q];
            for (size_t i = 0; i < side; i++) {
                plane->shapes[first + i] = values[i];
                plane->slopes[first + i] = slopes[i] / half_width;
            }
        }
    }
}

/* The place in a vector of an element's first corner. */
static size_t corner_of(const fwd_plane *plane, size_t element) {
    const size_t x = element % plane->elements, y = element / plane->elements;
    return (y * plane->shape_count + x) * plane->order;
}

static void number_shapes(const fwd_plane *plane) {
    struct fwd_factor *factor = plane->factor;
    const int order = (int)plane->order, count = (int)plane->shape_count;
    for (int i = 0, inner = 0, outer = factor->inner; i < factor->size; i++) {
        const int x = i % factor->side, y = i / factor->side;
        const int index = x % order != 0 && y % order != 0 ? inner++ : outer++;
        factor->places[index] = y * count + x;
    }
    for (int i = 0; i < factor->size * factor->size; i++) {
        const int row = factor->places[i % factor->size], column = factor->places[i / factor->size];
        factor->sources[i] = pair_of(row / count, column / count) * factor->pairs +
                             pair_of(row % count, column % count);
    }
    for (int i = 0; i < count * count; i++) {
        const int x = i % count, y = i / count;
        const bool inside = x % (count - 1) != 0 && y % (count - 1) != 0;
        factor->numbers[i] =
            inside && (x % order == 0 || y % order == 0) ? factor->unknowns++ : NOT_FREE;
    }
    /* From an element's first corner to its last: a full row, the rows between, and one edge. */
    factor->band = count - 2 + (order - 1) * ((int)plane->elements - 1) + order;
}

fwd_plane *fwd_plane_create(size_t order, size_t elements) {
    fwd_plane *plane = calloc(1, sizeof *plane);
    if (plane == NULL) {
        return NULL;
    }
    const size_t side = order + 1, size = side * side, inner = (order - 1) * (order - 1);
    const size_t nodes = elements * side, shapes = elements * order + 1;
    *plane = (fwd_plane){.order = order,
                         .elements = elements,
                         .node_count = nodes,
                         .shape_count = shapes,
                         .nodes = calloc(2 * nodes * (1 + shapes), sizeof(double)),
                         .factor = calloc(1, sizeof *plane->factor)};
    struct fwd_factor *factor = plane->factor;
    if (plane->nodes == NULL || factor == NULL ||
        (factor->sources = calloc(size * size + shapes * shapes, sizeof(int))) == NULL) {
        fwd_plane_free(plane);
        return NULL;
    }
    plane->weights = plane->nodes + nodes;
    plane->shapes = plane->weights + nodes;
    plane->slopes = plane->shapes + nodes * shapes;
    factor->numbers = factor->sources + size * size;
    factor->side = (int)side;
    factor->size = (int)size;
    factor->inner = (int)inner;
    factor->pairs = pair_of((int)side, 0);
    tabulate(plane);
    number_shapes(plane);
    const size_t columns = elements * elements * inner * size, unknowns = (size_t)factor->unknowns;
    const size_t skeleton = unknowns * (size_t)(factor->band + 1);
    const size_t scratch = unknowns + 2 * size * size;
    // NOLINTNEXTLINE(clang-analyzer-optin.portability.UnixAPI): an element has at least 4 shapes
    factor->columns = malloc((columns + skeleton + scratch) * sizeof(double));
    if (factor->columns == NULL) {
        fwd_plane_free(plane);
        return NULL;
    }
    factor->skeleton = factor->columns + columns;
    factor->scratch = factor->skeleton + skeleton;
    return plane;
}

void fwd_plane_free(fwd_plane *plane) {
    if (plane != NULL && plane->factor != NULL) {
        free(plane->factor->sources);
        free(plane->factor->columns);
    }
    if (plane != NULL) {
        free(plane->factor);
        free(plane->nodes);
    }
    free(plane);
}

/* sums [pair along y][pair along x] = Σ a (v′v′ ⊗ v v + v v ⊗ v′v′) over an element's nodes, one
 * axis at a time. That takes O(p⁵) operations, where the plain sum takes O(p⁶). */
static void sum_products(const fwd_plane *plane, const double *coefficient, double *sums) {
    const struct fwd_factor *factor = plane->factor;
    const int side = factor->side, pairs = factor->pairs;
    double along_x[MAX_SIDE * MAX_PAIRS];
    for (int term = 0; term < 2; term++) {
        cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasTrans, side, pairs, side, 1, coefficient,
                    (int)plane->node_count, factor->products[term], side, 0, along_x, pairs);
        cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, pairs, pairs, side, 1,
                    factor->products[1 - term], side, along_x, pairs, term, sums, pairs);
    }
}

/* Leaves the factor's columns for an element's inner shapes, and adds the rest to the skeleton. */
static bool condense(const fwd_plane *plane, size_t element, const double *sums, double *edges) {
    const struct fwd_factor *factor = plane->factor;
    const int size = factor->size, inner = factor->inner, outer = size - inner;
    double *columns = factor->columns + element * (size_t)(inner * size);
    for (int j = 0; j < size; j++) {
        double *column = j < inner ? &columns[(ptrdiff_t)j * size] : &edges[(ptrdiff_t)j * size];
        for (int i = j; i < size; i++) {
            column[i] = sums[factor->sources[j * size + i]];
        }
    }
    if (LAPACKE_dpotrf_work(LAPACK_COL_MAJOR, 'L', inner, columns, size) != 0) {
        return false;
    }
    cblas_dtrsm(CblasColMajor, CblasRight, CblasLower, CblasTrans, CblasNonUnit, outer, inner, 1,
                columns, size, columns + inner, size);
    cblas_dsyrk(CblasColMajor, CblasLower, CblasNoTrans, outer, inner, -1, columns + inner, size, 1,
                &edges[inner * size + inner], size);
    const int *from_corner = factor->numbers + corner_of(plane, element);
    int numbers[MAX_SHAPES];
    for (int i = inner; i < size; i++) {
        numbers[i] = from_corner[factor->places[i]];
    }
    for (int j = inner; j < size; j++) {
        for (int i = j; numbers[j] != NOT_FREE && i < size; i++) {
            if (numbers[i] != NOT_FREE) {
                factor->skeleton[(ptrdiff_t)numbers[j] * factor->band + numbers[i]] +=
                    edges[j * size + i];
            }
        }
    }
    return true;
}

bool fwd_plane_factorise(fwd_plane *plane, const double *coefficient) {
    const struct fwd_factor *factor = plane->factor;
    const size_t unknowns = (size_t)factor->unknowns, height = (size_t)factor->band + 1;
    double *sums = factor->scratch, *edges = sums + (ptrdiff_t)factor->size * factor->size;
    memset(factor->skeleton, 0, unknowns * height * sizeof(double));
    for (size_t element = 0; element < plane->elements * plane->elements; element++) {
        const size_t x = element % plane->elements, y = element / plane->elements;
        sum_products(plane, coefficient + (y * plane->node_count + x) * (plane->order + 1), sums);
        if (!condense(plane, element, sums, edges)) {
            return false;
        }
    }
    double *diagonal = factor->scratch;
    cblas_dcopy(factor->unknowns, factor->skeleton, (int)height, diagonal, 1);
    bool sound = LAPACKE_dpbtrf_work(LAPACK_COL_MAJOR, 'L', factor->unknowns, factor->band,
                                     factor->skeleton, (int)height) == 0;
    for (size_t i = 0; sound && i < unknowns; i++) {
        sound = pow(factor->skeleton[i * height], 2) > LEAST_PIVOT * diagonal[i];
    }
    return sound;
}

/* One element's share of the forward substitution, or of the backward one. */
static void substitute(const fwd_plane *plane, size_t element, bool forward, double *vector) {
    const struct fwd_factor *factor = plane->factor;
    const int size = factor->size, inner = factor->inner;
    const double *columns = factor->columns + element * (size_t)(inner * size);
    double local[MAX_SHAPES], *from_corner = vector + corner_of(plane, element);
    for (int i = 0; i < size; i++) {
        local[i] = from_corner[factor->places[i]];
    }
    if (forward) {
        cblas_dtrsv(CblasColMajor, CblasLower, CblasNoTrans, CblasNonUnit, inner, columns, size,
                    local, 1);
        cblas_dgemv(CblasColMajor, CblasNoTrans, size - inner, inner, -1, columns + inner, size,
                    local, 1, 1, local + inner, 1);
    } else {
        cblas_dgemv(CblasColMajor, CblasTrans, size - inner, inner, -1, columns + inner, size,
                    local + inner, 1, 1, local, 1);
        cblas_dtrsv(CblasColMajor, CblasLower, CblasTrans, CblasNonUnit, inner, columns, size,
                    local, 1);
    }
    for (int i = 0; i < size; i++) {
        from_corner[factor->places[i]] = local[i];
    }
}

void fwd_plane_solve(const fwd_plane *plane, double *vector) {
    const struct fwd_factor *factor = plane->factor;
    const size_t count = plane->shape_count, elements = plane->elements * plane->elements;
    for (size_t element = 0; element < elements; element++) {
        substitute(plane, element, true, vector);
    }
    for (size_t i = 0; i < count * count; i++) {
        if (factor->numbers[i] != NOT_FREE) {
            factor->scratch[factor->numbers[i]] = vector[i];
        }
    }
    LAPACKE_dpbtrs_work(LAPACK_COL_MAJOR, 'L', factor->unknowns, factor->band, 1, factor->skeleton,
                        factor->band + 1, factor->scratch, factor->unknowns);
    for (size_t i = 0; i < count * count; i++) {
        if (factor->numbers[i] != NOT_FREE) {
            vector[i] = factor->scratch[factor->numbers[i]];
        }
    }
    for (size_t i = 0; i < count; i++) {
        vector[i] = vector[(count - 1) * count + i] = 0;
        vector[i * count] = vector[i * count + count - 1] = 0;
    }
    for (size_t element = 0; element < elements; element++) {
        substitute(plane, element, false, vector);
    }
}

void fwd_map_axes(fwd_axis_maps maps, const double *matrix, double *scratch, double *result) {
    const int rows = (int)maps.rows, columns = (int)maps.columns;
    cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, rows, columns, columns, 1, maps.along_y,
                columns, matrix, columns, 0, scratch, columns);
    cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasTrans, rows, rows, columns, 1, scratch, columns,
                maps.along_x, columns, 0, result, rows);
}

void fwd_map_axes_transposed(fwd_axis_maps maps, const double *matrix, double *scratch,
                             double *result) {
    const int rows = (int)maps.rows, columns = (int)maps.columns;
    cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, rows, columns, rows, 1, matrix, rows,
                maps.along_x, columns, 0, scratch, columns);
    cblas_dgemm(CblasRowMajor, CblasTrans, CblasNoTrans, columns, columns, rows, 1, maps.along_y,
                columns, scratch, columns, 0, result, columns);
}
