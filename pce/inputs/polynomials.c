/* Orthonormal polynomials of one input. */
#include "pce/inputs/polynomials.h"

#include "pce/core/memory.h"
#include "pce/core/vectors.h"
#include "pce/inputs/laws/laws.h"

#include <lapacke.h>
#include <math.h>

void pce_input_recurrence(const pce_input *input, unsigned degree, double *a, double *b) {
    const pce_marginal *m = input->marginal;
    for (unsigned n = 0; n <= degree; n++) {
        a[n] = b[n] = 0;
        if (n <= m->max_degree || m->law->classical) {
            m->law->recurrence(m, n, &a[n], &b[n]);
        }
    }
}

void pce_input_tabulate(const pce_input *input, const double *a, const double *b, unsigned degree,
                        size_t count, const double *x, size_t x_stride, size_t stride, double *xi,
                        double *values) {
    if (degree == 0) {
        return;
    }
    const pce_map map = input->marginal->standard;
    if (map.power == 1) {
#pragma omp simd
        for (size_t m = 0; m < count; m++) {
            xi[m] = (x[m * x_stride] - map.shift) / map.scale;
        }
    } else {
        for (size_t m = 0; m < count; m++) {
            xi[m] = pce_map_forward(&map, x[m * x_stride]);
        }
    }
    pce_run_recurrence(a, b, degree, count, xi, stride, values);
    pce_levels_correct(input->marginal, degree, count, x, x_stride, stride, values);
}

void pce_input_polynomials(const pce_input *input, unsigned degree, size_t count, const double *x,
                           double *values) {
    double a[PCE_MAX_DEGREE + 1];
    double b[PCE_MAX_DEGREE + 1];
    pce_input_recurrence(input, degree, a, b);
    /* The row of φ_0 holds ξ until the recurrence has run. */
    pce_input_tabulate(input, a, b, degree, count, x, 1, count, values, values + count);
    for (size_t m = 0; m < count; m++) {
        values[m] = 1;
    }
}

/* The nodes are the eigenvalues of the recurrence's tridiagonal matrix. The weights are 1 / Σ φ_n²,
 * which unlike the eigenvectors keeps the relative accuracy of the tiny ones in the tails. */
pce_status pce_input_gauss(const pce_input *input, size_t count, double *nodes, double *weights,
                           pce_error *error) {
    const pce_marginal *marginal = input->marginal;
    if (count < 1 || count > marginal->max_degree + 1) {
        return pce_fail(error, PCE_INVALID, "a Gauss rule has 1 to %u nodes, not %zu",
                        marginal->max_degree + 1, count);
    }
    const unsigned degree = (unsigned)count - 1;
    double a[PCE_MAX_DEGREE + 1];
    double b[PCE_MAX_DEGREE + 1];
    double values[PCE_MAX_DEGREE + 1] = {1};
    pce_input_recurrence(input, degree, nodes, b);
    if (LAPACKE_dsterf((lapack_int)count, nodes, b + 1) != 0) {
        return pce_fail(error, PCE_FAILED, "the Gauss nodes of %s did not converge", input->name);
    }
    pce_input_recurrence(input, degree, a, b);
    for (size_t m = 0; m < count; m++) {
        pce_run_recurrence(a, b, degree, 1, &nodes[m], 1, values + 1);
        nodes[m] = pce_marginal_confine(marginal, pce_map_back(&marginal->standard, nodes[m]));
        pce_levels_correct(marginal, degree, 1, &nodes[m], 1, 1, values + 1);
        const double sum = pce_dot(count, values, values);
        weights[m] = isfinite(sum) ? 1 / sum : 0;
    }
    return PCE_OK;
}
