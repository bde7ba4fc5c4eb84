/* The Karhunen-Loève expansion by Nyström's method on a Gauss rule, which owes nothing to any mesh.
 * Even and odd modes solve separate eigenproblems of half the size. */
#include "model/kl.h"

#include "model/error.h"
#include "model/gauss.h"
#include "model/simd.h"

#include <float.h>
#include <lapacke.h>
#include <stdlib.h>
#include <string.h>

/* On a panel no wider than l, this many Chebyshev terms give √λ_k φ_k to rounding level. */
enum { TERMS = 20 };

/* An eigenvalue below this share of the first is rounding noise. */
static const double ROUNDING_LEVEL = 32 * DBL_EPSILON;

/* The kernel is below 1e-21 at more than this many lengths. */
static const double KERNEL_REACH = 7;

typedef struct {
    size_t size;
    double length;
    double *distances, *root_weights; /* [size]: one side's nodes, and √ of their weights */
    double *scratch;                  /* [size][size] */
    double *eigenvalues[2];           /* by parity, [size], ascending */
    double *eigenvectors[2];          /* by parity, [size][size] */
} nystrom;

/* The kernel as it acts on even (parity 0) or odd functions of one side. */
static double folded_kernel(const nystrom *method, size_t parity, double s, double t) {
    const double near = (s - t) / method->length, far = (s + t) / method->length;
    if (fabs(near) > KERNEL_REACH) {
        return 0;
    }
    return exp(-near * near) + (parity == 0 ? 1 : -1) * exp(-far * far);
}

/* The rule must resolve the kernel, with frequencies up to 12/l, times the last mode. */
static size_t nodes_per_side(size_t dimension, double length) {
    return (size_t)ceil(1.75 / length + fmin(0.5 * (double)dimension, 2 / length)) + 16;
}

/* The band solver uses plane rotations alone. The dense ones use threaded BLAS, and their last bits
 * follow the thread count. */
static bool solve_parity(const nystrom *method, size_t parity) {
    const size_t size = method->size;
    for (size_t j = 0; j < size; j++) {
        for (size_t i = j; i < size; i++) {
            method->scratch[j * size + i - j] =
                method->root_weights[i] * method->root_weights[j] *
                folded_kernel(method, parity, method->distances[i], method->distances[j]);
        }
    }
    const lapack_int n = (lapack_int)size;
    return LAPACKE_dsbev(LAPACK_COL_MAJOR, 'V', 'L', n, n - 1, method->scratch, n,
                         method->eigenvalues[parity], method->eigenvectors[parity], n) == 0;
}

/* Mode k has the parity of k, since the kernel is totally positive. */
static size_t position_of_mode(const nystrom *method, size_t k) {
    return method->size - 1 - k / 2;
}

static void keep_eigenvalues(const nystrom *method, fwd_kl *kl) {
    for (size_t k = 0; k < kl->dimension && k < 2 * method->size; k++) {
        const double eigenvalue = method->eigenvalues[k % 2][position_of_mode(method, k)];
        if (eigenvalue <= ROUNDING_LEVEL * kl->eigenvalues[0]) {
            break;
        }
        kl->eigenvalues[kl->mode_count++] = eigenvalue;
    }
}

/* Adds one Chebyshev node's share to the series of the modes of one parity. Their values come from
 * φ(s) = λ⁻¹ Σ_j w_j K(s, s_j) φ(s_j), where an eigenvector holds √(2 w_j) φ(s_j). */
static void add_node(const nystrom *method, size_t parity, size_t panel, size_t node, fwd_kl *kl) {
    const double angle = M_PI * ((double)node + 0.5) / TERMS;
    const double s = ((double)panel + (1 + cos(angle)) / 2) / (2 * (double)kl->panel_count);
    double shares[TERMS], *const row = method->scratch;
    for (size_t term = 0; term < TERMS; term++) {
        const size_t phase = term * (2 * node + 1) % (4 * (size_t)TERMS);
        shares[term] = (term == 0 ? 1 : 2) * cos(M_PI * (double)phase / (2 * TERMS)) / TERMS;
    }
    size_t first = method->size, end = 0;
    for (size_t j = 0; j < method->size; j++) {
        row[j] = method->root_weights[j] * folded_kernel(method, parity, s, method->distances[j]);
        if (row[j] != 0) {
            first = j < first ? j : first;
            end = j + 1;
        }
    }
    for (size_t k = parity; k < kl->mode_count; k += 2) {
        const double *vector =
            method->eigenvectors[parity] + position_of_mode(method, k) * method->size;
        double value = 0;
        for (size_t j = first; j < end; j++) {
            value += row[j] * vector[j];
        }
        value /= M_SQRT2 * kl->eigenvalues[k];
        double *series = kl->series + k * fwd_kl_series_size(kl) + panel * TERMS;
        for (size_t term = 0; term < TERMS; term++) {
            series[term] += value * shares[term];
        }
    }
}

static void make_modes_start_positive(fwd_kl *kl) {
    const size_t size = fwd_kl_series_size(kl);
    for (size_t k = 0; k < kl->mode_count; k++) {
        double *series = kl->series + k * size, at_end = 0.5;
        fwd_kl_sum(kl, series, 1, &at_end, &at_end);
        for (size_t i = 0; i < size; i++) {
            series[i] *= copysign(1, at_end);
        }
    }
}

static fwd_status expand(const nystrom *method, fwd_kl *kl, fwd_error *error) {
    for (size_t j = 0; j < method->size; j++) {
        double weight;
        method->distances[j] = fwd_gauss_node(2 * method->size, j, &weight) / 2;
        method->root_weights[j] = sqrt(weight / 2);
    }
    if (!solve_parity(method, 0) || !solve_parity(method, 1)) {
        return FWD_FAIL(error, FWD_FAILED, "the eigenproblem of length %g failed", method->length);
    }
    keep_eigenvalues(method, kl);
    for (size_t node = 0; node < fwd_kl_series_size(kl); node++) {
        add_node(method, 0, node / TERMS, node % TERMS, kl);
        add_node(method, 1, node / TERMS, node % TERMS, kl);
    }
    make_modes_start_positive(kl);
    return FWD_OK;
}

static fwd_status solve_eigenproblem(fwd_kl *kl, double length, fwd_error *error) {
    const size_t size = nodes_per_side(kl->dimension, length);
    double *memory = calloc((4 + 3 * size) * size, sizeof(double));
    if (memory == NULL) {
        return FWD_OUT_OF_MEMORY(error);
    }
    double *squares = memory + 4 * size;
    const nystrom method = {.size = size,
                            .length = length,
                            .distances = memory,
                            .root_weights = memory + size,
                            .eigenvalues = {memory + 2 * size, memory + 3 * size},
                            .eigenvectors = {squares, squares + size * size},
                            .scratch = squares + 2 * size * size};
    const fwd_status status = expand(&method, kl, error);
    free(memory);
    return status;
}

fwd_status fwd_kl_create(size_t dimension, double length, fwd_kl **kl, fwd_error *error) {
    *kl = NULL;
    if (dimension < 1 || dimension > FWD_MAX_DIMENSION) {
        return FWD_FAIL(error, FWD_INVALID, "the dimension must be from 1 to %d, not %zu",
                        FWD_MAX_DIMENSION, dimension);
    }
    if (!isfinite(length) || length < FWD_MIN_LENGTH) {
        return FWD_FAIL(error, FWD_INVALID, "the length must be finite and at least %g, not %g",
                        FWD_MIN_LENGTH, length);
    }
    fwd_kl *made = malloc(sizeof *made);
    if (made == NULL) {
        return FWD_OUT_OF_MEMORY(error);
    }
    *made = (fwd_kl){.dimension = dimension, .panel_count = (size_t)ceil(0.5 / length)};
    made->eigenvalues = calloc(dimension, sizeof(double));
    made->series = calloc(dimension * fwd_kl_series_size(made), sizeof(double));
    const fwd_status status = made->eigenvalues && made->series
                                  ? solve_eigenproblem(made, length, error)
                                  : FWD_OUT_OF_MEMORY(error);
    if (status != FWD_OK) {
        fwd_kl_free(made);
        return status;
    }
    *kl = made;
    return FWD_OK;
}

void fwd_kl_free(fwd_kl *kl) {
    if (kl != NULL) {
        free(kl->eigenvalues);
        free(kl->series);
        free(kl);
    }
}

const double *fwd_kl_eigenvalues(const fwd_kl *kl) {
    return kl->eigenvalues;
}

size_t fwd_kl_lost_modes(const fwd_kl *kl) {
    return kl->dimension - kl->mode_count;
}

size_t fwd_kl_series_size(const fwd_kl *kl) {
    return kl->panel_count * TERMS;
}

void fwd_kl_modes(const fwd_kl *kl, double x, double *modes) {
    const double distance = fabs(x - 0.5);
    memset(modes, 0, kl->dimension * sizeof *modes);
    for (size_t k = 0; k < kl->mode_count; k++) {
        fwd_kl_sum(kl, kl->series + k * fwd_kl_series_size(kl), 1, &distance, modes + k);
        modes[k] *= x > 0.5 && k % 2 == 1 ? -1 : 1;
    }
}

void fwd_kl_combine(const fwd_kl *kl, double scale, const double *point, double *series) {
    const size_t size = fwd_kl_series_size(kl);
    memset(series, 0, FWD_SIDES * size * sizeof *series);
    for (size_t k = 0; k < kl->mode_count; k++) {
        const double left = scale * sqrt(kl->eigenvalues[k]) * point[k];
        const double right = k % 2 == 0 ? left : -left;
        const double *mode = kl->series + k * size;
#pragma omp simd
        for (size_t i = 0; i < size; i++) {
            series[i] += left * mode[i];
            series[size + i] += right * mode[i];
        }
    }
}

/* Clenshaw's recurrence. */
FWD_VECTORISED static void sum_series(int panel_count, const double *series, size_t count,
                                      const double *distances, double *values) {
#pragma omp simd
    for (size_t i = 0; i < count; i++) {
        const double position = 2 * panel_count * distances[i];
        const int panel = (int)position < panel_count ? (int)position : panel_count - 1;
        const double t = 2 * (position - panel) - 1;
        double current = 0, previous = 0;
#pragma GCC unroll 20
        for (int term = TERMS - 1; term > 0; term--) {
            const double next = 2 * t * current + (series[panel * TERMS + term] - previous);
            previous = current;
            current = next;
        }
        const int constant_term = panel * TERMS;
        values[i] = t * current + (series[constant_term] - previous);
    }
}

void fwd_kl_sum(const fwd_kl *kl, const double *series, size_t count, const double *distances,
                double *values) {
    sum_series((int)kl->panel_count, series, count, distances, values);
}
