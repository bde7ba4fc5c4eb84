#include "experiments/studies/rank_tests.h"

#include <glib.h>
#include <gsl/gsl_cdf.h>
#include <gsl/gsl_sort_double.h>
#include <math.h>

rank_evidence rank_evidence_of(size_t first_count, const double *first, size_t second_count,
                               const double *second, size_t pairs) {
    const size_t count = first_count + second_count;
    g_autofree double *values = g_new(double, count);
    g_autofree size_t *order = g_new(size_t, count);
    memcpy(values, first, first_count * sizeof(double));
    memcpy(values + first_count, second, second_count * sizeof(double));
    gsl_sort_index(order, values, 1, count);

    const double n = (double)count;
    rank_evidence evidence = {0};
    for (size_t start = 0, end = 0; start < count; start = end) {
        size_t of_second = 0;
        do {
            of_second += order[end++] >= first_count;
        } while (end < count && values[order[end]] == values[order[start]]);
        const double score = ((double)(start + end) - n) / 2 / (n + 1); /* the centred mid-rank */
        evidence.excess += (double)of_second * score;
        evidence.variance += (double)(end - start) * score * score;
    }
    evidence.variance *= (double)first_count * (double)second_count / (n * (n - 1));
    for (size_t k = 0; k < pairs; k++) {
        evidence.rises += second[k] > first[k];
        evidence.falls += second[k] < first[k];
    }
    return evidence;
}

void rank_evidence_add(rank_evidence *sum, const rank_evidence *part) {
    sum->excess += part->excess;
    sum->variance += part->variance;
    sum->rises += part->rises;
    sum->falls += part->falls;
}

rank_evidence rank_evidence_reversed(const rank_evidence *evidence) {
    return (rank_evidence){.excess = -evidence->excess,
                           .variance = evidence->variance,
                           .rises = evidence->falls,
                           .falls = evidence->rises};
}

double rank_sum_p_value(const rank_evidence *evidence) {
    return evidence->variance > 0 ? gsl_cdf_ugaussian_Q(evidence->excess / sqrt(evidence->variance))
                                  : 1;
}

/* The exact tails are summed from this. GSL's own can underflow, which its process-wide handler
 * turns into an abort. */
static double log_choose(size_t n, size_t k) {
    int sign = 0;
    return lgamma_r((double)n + 1, &sign) - lgamma_r((double)k + 1, &sign) -
           lgamma_r((double)(n - k) + 1, &sign);
}

/* The number of orderings in which k of the m n pairs go the other way is the coefficient of x^k in
 * Π (1 − x^(n+i)) / (1 − x^i), over i = 1 … m. Counts are exact in a double up to 50 values. */
double rank_sum_exact_p_value(const rank_evidence *evidence, size_t m, size_t n) {
    enum { MOST_VALUES = 50 };
    if (m + n > MOST_VALUES || evidence->variance == 0) {
        return rank_sum_p_value(evidence);
    }
    const double against = (double)(m * n) / 2 - evidence->excess * (double)(m + n + 1);
    const size_t most = (size_t)(against + 0.75); /* ties leave halves */
    double counts[MOST_VALUES * MOST_VALUES / 4 + 1] = {1}, tail = 0;
    for (size_t i = 1; i <= m; i++) {
        for (size_t k = most; k >= n + i; k--) {
            counts[k] -= counts[k - n - i];
        }
        for (size_t k = i; k <= most; k++) {
            counts[k] += counts[k - i];
        }
    }
    for (size_t k = 0; k <= most; k++) {
        tail += counts[k];
    }
    return fmin(tail * least_p_value(m, n), 1);
}

double least_p_value(size_t first_count, size_t second_count) {
    return exp(-log_choose(first_count + second_count, first_count));
}

double sign_p_value(const rank_evidence *evidence) {
    const size_t count = evidence->rises + evidence->falls;
    double tail = 0;
    for (size_t k = evidence->rises; k <= count; k++) {
        tail += exp(log_choose(count, k) - (double)count * M_LN2);
    }
    return fmin(tail, 1);
}

double fisher_p_value(size_t first_events, size_t first_count, size_t second_events,
                      size_t second_count) {
    const size_t events = first_events + second_events;
    double tail = 0;
    for (size_t k = second_events; k <= MIN(events, second_count); k++) {
        tail += exp(log_choose(second_count, k) + log_choose(first_count, events - k) -
                    log_choose(first_count + second_count, events));
    }
    return fmin(tail, 1);
}

void holm_correct(size_t count, double *p_values) {
    g_autofree size_t *order = g_new(size_t, count);
    gsl_sort_index(order, p_values, 1, count);
    double largest = 0;
    for (size_t k = 0; k < count; k++) {
        largest = fmax(largest, (double)(count - k) * p_values[order[k]]);
        p_values[order[k]] = fmin(largest, 1);
    }
}
