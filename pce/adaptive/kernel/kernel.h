/* The covariance of the second prior: a sum of squared exponentials of halving length,
 *
 *     k(x, x′) = Σ_j c_j exp(−4^j s),    s = Σ_i θ_i (x_i − x′_i)²,    c_j ∝ 4^(−ν j).
 *
 * It acts as a Matérn kernel of smoothness ν, and as one squared exponential for a large ν. Unlike
 * a Matérn kernel, each layer j is a product over the inputs, so it has a cheap expansion. */
#ifndef PCE_ADAPTIVE_KERNEL_KERNEL_H
#define PCE_ADAPTIVE_KERNEL_KERNEL_H

#include "pce/adaptive/kernel/tuning.h"
#include "pce/core/memory.h"

#include <pcebench/pce/runs.h>

/* An input that the kernel sees. Its coordinate is (ξ − centre) / spread. */
typedef struct {
    size_t input;
    double centre, spread;
    double farthest; /* the cap on a squared gap: all words are equally far apart */
} pce_axis;

typedef struct {
    const pce_inputs *inputs;
    size_t count;
    pce_axis at[KERNEL_MOST_AXES];
} pce_axes;

/* The inputs that vary among the runs; of too many, those that the values follow the most. */
pce_status pce_axes_choose(const pce_runs *runs, pce_axes *axes, pce_error *error);
double pce_axis_coordinate(const pce_axes *axes, size_t axis, double x);

/* Points as coordinates, [axis][stride]. Lowering `count` leaves the first of them. */
typedef struct {
    const pce_axes *axes;
    size_t count, stride;
    const double *coordinates;
} pce_sites;

/* Check `arena->failed` afterwards. */
pce_sites pce_sites_create(const pce_axes *axes, size_t count, const double *points,
                           pce_arena *arena);

/* The logarithms of the nugget, of ν, and of each θ_i. */
enum { PCE_NUGGET, PCE_SMOOTHNESS, PCE_RATES, PCE_MOST_PARAMETERS = PCE_RATES + KERNEL_MOST_AXES };
typedef struct {
    double logs[PCE_MOST_PARAMETERS];
} pce_shape;

typedef struct {
    size_t layers;                  /* those that rounding does not hide */
    double shares[KERNEL_LAYERS];   /* c_j, of sum 1 */
    double rates[KERNEL_MOST_AXES]; /* θ_i */
    double nugget, smoothness;
} pce_kernel;

pce_kernel pce_kernel_of(const pce_shape *shape, size_t axis_count);

static inline double pce_squared_gap(double a, double b, double farthest) {
    const double square = (a - b) * (a - b);
    return square < farthest ? square : farthest;
}

/* Turns s into the broadest layer exp(−s), and a layer into the next. Neither goes to 0, since
 * arithmetic on numbers that underflow is slow. */
void pce_layer_first(size_t count, double *values);
void pce_layer_next(size_t count, double *values);

/* The broadest layer between site `site` of `from` and the first `count` of `to`. */
void pce_kernel_broadest(const pce_kernel *kernel, const pce_sites *from, size_t site,
                         const pce_sites *to, size_t count, double *layer);

/* sum = Σ_j factors[j] × layer j, from the broadest layer. The two arrays may be the same. */
void pce_kernel_sum(const pce_kernel *kernel, const double *factors, size_t count,
                    const double *broadest, double *sum);

/* block [from count][to count] = k between two sets of sites. */
void pce_kernel_between(const pce_kernel *kernel, const pce_sites *from, const pce_sites *to,
                        double *block);

#endif
