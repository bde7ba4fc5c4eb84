/* Random inputs: the distribution of each, and the dependence between them.
 *
 * Throughout the library, `points` is row-major, [count][input count], in physical units. The value
 * of an input of words is its word's position: 0, 1, … */
#ifndef PCEBENCH_PCE_INPUTS_H
#define PCEBENCH_PCE_INPUTS_H

#include <pcebench/pce/random.h>

PCE_BEGIN_API

#define PCE_MAX_INPUTS 1000
#define PCE_MAX_WORDS 100 /* of one input */

/* The polynomials of an input, and the standard variable ξ that they take. */
typedef enum {
    PCE_JACOBI, /* ξ in [−1, 1], density ∝ (1 + ξ)^(shape_a − 1) (1 − ξ)^(shape_b − 1) */
    PCE_HERMITE,  /* ξ standard normal */
    PCE_LAGUERRE, /* ξ ≥ 0, density ∝ ξ^(shape_a − 1) exp(−ξ) */
    PCE_COMPUTED, /* any other law, truncated and discrete ones too */
} pce_family;

/* Read-only, and valid as long as its list. ξ = (v − shift) / scale, where v is x itself, or its
 * logarithm or a power for some skewed laws: use pce_input_to_standard. */
typedef struct {
    char name[128];
    pce_family family;
    double shape_a, shape_b;
    double shift, scale;
    const struct pce_marginal *marginal; /* the library's own */
} pce_input;

/* A list of inputs. Immutable, so threads may share one, and a copy costs nothing. */
typedef struct pce_inputs pce_inputs;

/* ---- Making inputs ---- */

/* Reads a list of `[name=]distribution[(parameters)][*count]`, such as "E=normal(3,0.1) uniform*2".
 * Unnamed inputs are x1, x2, …, and "k=normal*2" gives k1 and k2. Parameters go by position or by
 * keyword. A name with spaces or any of =(),* goes in quotes, where a doubled quote is one. The
 * list may end in `correlation(a,b=0.8 a,c=-0.3)`. */
pce_status pce_inputs_parse(const char *text, pce_inputs **inputs, pce_error *error);

/* Fetches the measured values of `data(FILE,COLUMN)`, which must last until its next call.
 * `column` is NULL if the text gives none. */
typedef struct {
    pce_status (*read)(void *context, const char *file, const char *column, size_t *count,
                       const double **values, pce_error *error);
    void *context;
} pce_data_source;

/* The same, with a source for `data(FILE,COLUMN)`: the library itself reads no tables. */
pce_status pce_inputs_parse_with(const char *text, const pce_data_source *source,
                                 pce_inputs **inputs, pce_error *error);

typedef struct {
    const char *name; /* one of the distribution's parameters, or mean, sd, shift, min or max */
    double value;
} pce_keyword;

/* One input as numbers: all that text can say. What is not wanted stays zero. */
typedef struct {
    const char *name;         /* NULL for x1, x2, … */
    const char *distribution; /* "gumbel", "choice", "data", … */
    size_t count;             /* of `values`, `words` and `weights` */
    const double *values;     /* the leading parameters, or the values of a choice or of data */
    const char *const *words; /* in place of `values`, for a choice of words */
    const double *weights;    /* a choice's probabilities, or how often each datum occurs */
    size_t keyword_count;
    const pce_keyword *keywords;
} pce_input_spec;

pce_status pce_inputs_create(size_t count, const pce_input_spec *specs, pce_inputs **inputs,
                             pce_error *error);

/* The same inputs under a Gaussian copula. `correlation` [input count][input count] is that of the
 * normal scores, and must be positive definite. Pairs are text such as "a,b=0.8 a,c=-0.3". */
pce_status pce_inputs_correlate(const pce_inputs *inputs, const double *correlation,
                                pce_inputs **correlated, pce_error *error);
pce_status pce_inputs_correlate_pairs(const pce_inputs *inputs, const char *pairs,
                                      pce_inputs **correlated, pce_error *error);

/* A column of a table of runs. With words, its values are positions in `words`. */
typedef struct {
    const char *name; /* NULL for x1, x2, … */
    size_t word_count;
    const char *const *words;
} pce_column;

/* The inputs that `count` rows show, with nothing declared: each marginal is its column's own, and
 * the joint law is the rows themselves. A column of numbers gets Legendre's
 * polynomials on its range. `columns` [input_count] may be NULL. */
pce_status pce_inputs_from_rows(size_t input_count, const pce_column *columns, size_t count,
                                const double *points, pce_inputs **inputs, pce_error *error);

/* The same inputs under other names, [input count]. */
pce_status pce_inputs_rename(const pce_inputs *inputs, const char *const *names,
                             pce_inputs **renamed, pce_error *error);

pce_inputs *pce_inputs_copy(const pce_inputs *inputs);
void pce_inputs_free(pce_inputs *inputs);

/* A distribution with its parameters, such as "normal(mean=0,sd=1)". NULL past the last. */
const char *pce_distribution_usage(size_t index);

/* ---- The list ---- */

size_t pce_inputs_count(const pce_inputs *inputs);
const pce_input *pce_inputs_at(const pce_inputs *inputs, size_t index);

/* Text that parses back to the same inputs, with their data and correlation. Of inputs made from
 * rows it gives the marginals alone. The caller frees it. NULL when out of memory. */
char *pce_inputs_format(const pce_inputs *inputs);

/* Only then is a basis orthonormal, so that moments and Sobol indices follow from coefficients. */
bool pce_inputs_independent(const pce_inputs *inputs);

/* Fails, naming the input, its value and its support, unless the one point is finite and inside. */
pce_status pce_inputs_check_point(const pce_inputs *inputs, const double *point, pce_error *error);

/* The same, and fails too if an unbounded input is so far out that no design goes there and a
 * prediction would mean nothing: past 12 standard deviations, for a normal one. */
pce_status pce_inputs_check_reach(const pce_inputs *inputs, const double *point, pce_error *error);

/* The position of the first of `count` points that fails that check, or `count` if none does. */
size_t pce_inputs_first_beyond_reach(const pce_inputs *inputs, size_t count, const double *points);

/* `count` independent draws from the joint law. */
void pce_inputs_draw(const pce_inputs *inputs, pce_rng *rng, size_t count, double *points);

/* ---- One input ---- */

typedef struct {
    double lo, hi;
} pce_interval;

pce_interval pce_input_support(const pce_input *input); /* an end may be infinite */
bool pce_input_is_bounded(const pce_input *input);      /* then ξ lies in [−1, 1] */
/* Integers, choices and constants, which have no values between their levels. */
bool pce_input_is_discrete(const pce_input *input);

/* The highest degree that it has polynomials for: under its number of levels, so 0 for a constant.
 * Past it, φ_n and the recurrence's b[n] are 0. */
unsigned pce_input_max_degree(const pce_input *input);

/* An input of words has no order, so none of its φ_1 … φ_max is smoother than another: each counts
 * as degree 1 in an index set. For any other input there are 0 words. */
size_t pce_input_word_count(const pce_input *input);
const char *pce_input_word(const pce_input *input, double x); /* NULL unless x stands for one */
/* Fails, listing the words, on one that it does not have. */
pce_status pce_input_find_word(const pce_input *input, const char *word, double *x,
                               pce_error *error);

/* For a value known to ±`rounding` that misses the support by no more: the bound or level that it
 * was rounded from, unless the gap is too wide for that to be likely. Otherwise x itself. */
double pce_input_unround(const pce_input *input, double x, double rounding);

/* In physical units. For levels and for data, the probability of x itself. */
double pce_input_density(const pce_input *input, double x);
/* P(X ≤ x) and P(X > x), each accurate in its own tail. <sampling.h> has the quantile. */
double pce_input_below(const pce_input *input, double x);
double pce_input_above(const pce_input *input, double x);

double pce_input_to_standard(const pce_input *input, double x);
double pce_input_to_physical(const pce_input *input,
                             double xi); /* always a value that it can take */

PCE_END_API

#endif
