/* Normal scores to values, and back.
 *
 * A quantile can take microseconds, so t(z) is interpolated piece by piece, in a table that is made
 * on first use. A piece that misses its own ends, as at a kink, is left to the exact quantile, and
 * so are the farthest tails. */
#include "pce/inputs/joint.h"
#include "pce/inputs/marginal.h"

#include <float.h>
#include <gsl/gsl_cdf.h>
#include <gsl/gsl_poly.h>
#include <math.h>
#include <stdatomic.h>
#include <stdlib.h>

enum { ORDER = 8, PIECES_A_UNIT = 8, LAST_SCORE = 8, PIECES = 2 * LAST_SCORE * PIECES_A_UNIT };

static const double tolerance = 1e-9; /* relative to the change of t over the piece */

typedef struct pce_score_table {
    double coefficients[PIECES][ORDER]; /* about the middle; the first is NaN if not to be used */
} score_table;

static double exact_at(const pce_marginal *m, double z) {
    const double tail = fmax(erfc(fabs(z) * M_SQRT1_2) / 2, DBL_MIN);
    return isnan(z) ? z : pce_marginal_quantile(m, tail, z > 0);
}

/* u runs from −½ to ½ over the piece. */
static double exact_in(const pce_marginal *m, size_t piece, double u) {
    return exact_at(m, ((double)piece + 0.5 + u) / PIECES_A_UNIT - LAST_SCORE);
}

static double interpolate(const double *c, double u) {
    const double square = u * u;
    return (c[0] + c[1] * u) +
           square * ((c[2] + c[3] * u) + square * ((c[4] + c[5] * u) + square * (c[6] + c[7] * u)));
}

static void fill_table(const pce_marginal *m, score_table *table) {
    double nodes[ORDER];
    for (size_t k = 0; k < ORDER; k++) {
        nodes[k] = cos(M_PI * ((double)k + 0.5) / ORDER) / 2;
    }
    double start = exact_in(m, 0, -0.5);
    for (size_t piece = 0; piece < PIECES; piece++) {
        double *c = table->coefficients[piece];
        double values[ORDER];
        double differences[ORDER];
        for (size_t k = 0; k < ORDER; k++) {
            values[k] = exact_in(m, piece, nodes[k]);
        }
        gsl_poly_dd_init(differences, nodes, values, ORDER);
        gsl_poly_dd_taylor(c, 0, differences, nodes, ORDER, values);
        const double end = exact_in(m, piece, 0.5);
        const double miss = fabs(interpolate(c, -0.5) - start) + fabs(interpolate(c, 0.5) - end);
        if (!(miss <= tolerance * (end - start) + 16 * DBL_EPSILON * fabs(end))) {
            c[0] = NAN;
        }
        start = end;
    }
}

/* NULL for levels, or when out of memory. Threads that race make the same table, and one is kept.
 */
static const score_table *table_of(const pce_marginal *m) {
    score_table *table = atomic_load(m->scores);
    if (table || m->law->nearest || !(table = malloc(sizeof *table))) {
        return table;
    }
    fill_table(m, table);
    score_table *earlier = NULL;
    if (!atomic_compare_exchange_strong(m->scores, &earlier, table)) {
        free(table);
        return earlier;
    }
    return table;
}

static double look_up(const pce_marginal *m, const score_table *table, double z) {
    const double position = (z + LAST_SCORE) * PIECES_A_UNIT;
    if (table && position >= 0 && position < PIECES) {
        const int piece = (int)position;
        const double t = interpolate(table->coefficients[piece], position - piece - 0.5);
        if (!isnan(t)) {
            return t;
        }
    }
    return exact_at(m, z);
}

double pce_marginal_at_score(const pce_marginal *m, double z) {
    return look_up(m, table_of(m), z);
}

void pce_input_from_scores(const pce_input *input, size_t count, size_t stride,
                           const double *scores, double *x) {
    const pce_marginal *m = input->marginal;
    const bool is_normal = input->family == PCE_HERMITE;
    const score_table *table = is_normal ? NULL : table_of(m);
    for (size_t k = 0; k < count * stride; k += stride) {
        x[k] = pce_marginal_value(m, is_normal ? scores[k] : look_up(m, table, scores[k]));
    }
}

static double score_of(const pce_input *input, double x) {
    const double own = input->marginal->law->nearest ? pce_input_density(input, x) / 2 : 0;
    const double below = pce_input_below(input, x) - own;
    return below <= 0.5 ? gsl_cdf_ugaussian_Pinv(fmax(below, DBL_MIN))
                        : gsl_cdf_ugaussian_Qinv(fmax(pce_input_above(input, x) + own, DBL_MIN));
}

void pce_input_to_scores(const pce_input *input, size_t count, size_t stride, const double *x,
                         double *scores) {
    for (size_t k = 0; k < count * stride; k += stride) {
        scores[k] = input->family == PCE_HERMITE || isnan(x[k]) ? pce_input_to_standard(input, x[k])
                                                                : score_of(input, x[k]);
    }
}
