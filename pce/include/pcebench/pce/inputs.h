/* Independent random inputs.
 *
 * Throughout the library, `points` is row-major, [count][input count], in physical units. */
#ifndef PCEBENCH_PCE_INPUTS_H
#define PCEBENCH_PCE_INPUTS_H

#include <pcebench/pce/random.h>

PCE_BEGIN_API

#define PCE_MAX_INPUTS 1000

typedef enum {
    PCE_UNIFORM,     /* lo, hi */
    PCE_BETA,        /* a, b, lo, hi: density ∝ (x − lo)^(a−1) (hi − x)^(b−1) */
    PCE_NORMAL,      /* mean, sd */
    PCE_LOGNORMAL,   /* mu, sigma of the logarithm */
    PCE_EXPONENTIAL, /* rate */
    PCE_GAMMA,       /* shape, scale */
} pce_distribution;

/* The polynomials of an input, and the standard variable ξ that they take. */
typedef enum {
    PCE_JACOBI, /* ξ in [−1, 1], density ∝ (1 + ξ)^(shape_a − 1) (1 − ξ)^(shape_b − 1) */
    PCE_HERMITE,  /* ξ standard normal */
    PCE_LAGUERRE, /* ξ ≥ 0, density ∝ ξ^(shape_a − 1) exp(−ξ) */
} pce_family;

/* ξ = (x − shift) / scale, with log x in place of x for a lognormal input. */
typedef struct {
    char name[128];
    pce_distribution distribution;
    double parameters[4]; /* in the order of pce_distribution */
    pce_family family;
    double shape_a, shape_b;
    double shift, scale;
} pce_input;

typedef struct pce_inputs pce_inputs;

/* Reads a list of `[name=]distribution[(parameters)][*count]`, such as "E=normal(3,0.1) uniform*2".
 * Unnamed inputs are x1, x2, …, and "k=normal*2" gives k1 and k2. Parameters go by position or by
 * keyword. A name with spaces or any of =(),* goes in quotes, where a doubled quote is one. */
pce_status pce_inputs_parse(const char *text, pce_inputs **inputs, pce_error *error);
pce_inputs *pce_inputs_copy(const pce_inputs *inputs); /* NULL when out of memory */
void pce_inputs_free(pce_inputs *inputs);

/* A distribution with its parameters, such as "normal(mean=0,sd=1)". NULL past the last. */
const char *pce_distribution_usage(size_t index);

size_t pce_inputs_count(const pce_inputs *inputs);
const pce_input *pce_inputs_at(const pce_inputs *inputs, size_t index);

/* Text that parses back to the same inputs. The caller frees it. NULL when out of memory. */
char *pce_inputs_format(const pce_inputs *inputs);

/* Fails, naming the input, its value and its support, unless the one point is finite and inside. */
pce_status pce_inputs_check_point(const pce_inputs *inputs, const double *point, pce_error *error);

/* `count` independent draws from the inputs' own density. */
void pce_inputs_draw(const pce_inputs *inputs, pce_rng *rng, size_t count, double *points);

double pce_input_to_standard(const pce_input *input, double x);
double pce_input_to_physical(const pce_input *input, double xi); /* always inside the support */

PCE_END_API

#endif
