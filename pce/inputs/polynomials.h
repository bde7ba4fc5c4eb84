#ifndef PCE_INPUTS_POLYNOMIALS_H
#define PCE_INPUTS_POLYNOMIALS_H

#include <pcebench/pce/basis.h>

/* φ_n(x[m x_stride]) goes to values[(n − 1) stride + m], for 1 ≤ n ≤ degree, by the input's own
 * recurrence (a, b). It leaves ξ in xi [count]. At the levels of a discrete input, where the
 * recurrence is unstable, it takes φ_n from a table. */
void pce_input_tabulate(const pce_input *input, const double *a, const double *b, unsigned degree,
                        size_t count, const double *x, size_t x_stride, size_t stride, double *xi,
                        double *values);

/* The recurrence b[n+1] φ_{n+1} = (ξ − a[n]) φ_n − b[n] φ_{n−1} in the standard variable.
 * `a` and `b` hold degree + 1 values each, and b[0] = 0. */
void pce_input_recurrence(const pce_input *input, unsigned degree, double *a, double *b);

double pce_input_slope(const pce_input *input, double x); /* dξ/dx; 0 if it is discrete */

#endif
