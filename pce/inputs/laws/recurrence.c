/* The three-term recurrence, at many values at once. */
#include "pce/core/simd.h"
#include "pce/inputs/laws/laws.h"

PCE_VECTORISED static void recur(const double *a, const double *b, unsigned degree, size_t count,
                                 const double *xi, size_t stride, double *values) {
    for (unsigned n = 0; n < degree; n++) {
        const double centre = a[n];
        const double link = b[n];
        const double inverse = b[n + 1] > 0 ? 1 / b[n + 1] : 0;
        double *next = values + n * stride;
        if (n == 0) {
#pragma omp simd
            for (size_t m = 0; m < count; m++) {
                next[m] = (xi[m] - centre) * inverse;
            }
        } else if (n == 1) {
#pragma omp simd
            for (size_t m = 0; m < count; m++) {
                next[m] = ((xi[m] - centre) * values[m] - link) * inverse;
            }
        } else {
            const double *last = next - stride;
            const double *before = last - stride;
#pragma omp simd
            for (size_t m = 0; m < count; m++) {
                next[m] = ((xi[m] - centre) * last[m] - link * before[m]) * inverse;
            }
        }
    }
}

void pce_run_recurrence(const double *a, const double *b, unsigned degree, size_t count,
                        const double *xi, size_t stride, double *values) {
    recur(a, b, degree, count, xi, stride, values);
}
