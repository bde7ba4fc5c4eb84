/* What one input answers, in physical units. */
#include "pce/inputs/marginal.h"
#include "pce/inputs/polynomials.h"

#include <math.h>
#include <pcebench/pce/sampling.h>
#include <stdio.h>
#include <string.h>

/* Rounding is not believed to have moved a value by more than this much of ξ. */
static const double most_rounding = 0.02;

pce_interval pce_input_support(const pce_input *input) {
    return input->marginal->support;
}

bool pce_input_is_bounded(const pce_input *input) {
    const pce_law_group group = input->marginal->law->group;
    return group == PCE_GROUP_BOUNDED || group == PCE_GROUP_LEVELS;
}

bool pce_input_is_discrete(const pce_input *input) {
    return input->marginal->discrete;
}

unsigned pce_input_max_degree(const pce_input *input) {
    return input->marginal->max_degree;
}

size_t pce_input_word_count(const pce_input *input) {
    return input->marginal->levels.words ? input->marginal->levels.count : 0;
}

const char *pce_input_word(const pce_input *input, double x) {
    const bool is_position = x >= 0 && x < (double)pce_input_word_count(input) && x == floor(x);
    return is_position ? input->marginal->levels.words[(size_t)x] : NULL;
}

pce_status pce_input_find_word(const pce_input *input, const char *word, double *x,
                               pce_error *error) {
    const char *const *words = input->marginal->levels.words;
    for (size_t k = 0; k < pce_input_word_count(input); k++) {
        if (strcmp(words[k], word) == 0) {
            *x = (double)k;
            return PCE_OK;
        }
    }
    char list[512] = "";
    for (size_t k = 0; k < pce_input_word_count(input); k++) {
        const size_t used = strlen(list);
        snprintf(list + used, sizeof list - used, "%s'%s'", k > 0 ? ", " : "", words[k]);
    }
    return pce_fail(error, PCE_INVALID, "%s = '%.200s' is not one of its levels %s", input->name,
                    word, list);
}

/* The nearest value that the input can take. */
static double confine(const pce_marginal *m, double x) {
    return m->discrete ? m->law->nearest(m, x) : fmin(fmax(x, m->support.lo), m->support.hi);
}

double pce_input_unround(const pce_input *input, double x, double rounding) {
    const pce_marginal *m = input->marginal;
    const double nearest = confine(m, x);
    const double gap = fabs(nearest - x);
    const double likely = m->max_degree == 0 ? most_rounding * fabs(nearest)
                                             : most_rounding / pce_map_slope(&m->standard, nearest);
    /* Half a unit of the last digit is itself rounded. */
    return gap <= rounding * (1 + 1e-9) && gap <= likely ? nearest : x;
}

double pce_input_density(const pce_input *input, double x) {
    const pce_marginal *m = input->marginal;
    const double t = pce_map_forward(&m->base, x);
    if (!(x >= m->support.lo && x <= m->support.hi && isfinite(t))) {
        return isnan(x) ? x : 0;
    }
    const double log_density = m->law->log_density(m, fmin(fmax(t, m->range.lo), m->range.hi), 0);
    const double slope = pce_map_slope(&m->base, x);
    return isinf(slope) ? slope : exp(log_density) * slope;
}

static double tail(const pce_marginal *m, double x, bool upper) {
    if (isnan(x)) {
        return x;
    }
    const double t = pce_map_forward(&m->base, x);
    if (x >= m->support.hi || t == INFINITY) {
        return !upper;
    }
    if (x < m->support.lo || (x == m->support.lo && !m->law->nearest) || t == -INFINITY) {
        return upper;
    }
    return m->law->tail(m, fmin(fmax(t, m->range.lo), m->range.hi), upper);
}

double pce_input_below(const pce_input *input, double x) {
    return tail(input->marginal, x, false);
}

double pce_input_above(const pce_input *input, double x) {
    return tail(input->marginal, x, true);
}

double pce_input_tail(const pce_input *input, double x) {
    /* A level lies on neither side of itself. */
    const double under = input->marginal->law->nearest ? nextafter(x, -INFINITY) : x;
    return fmin(pce_input_below(input, under), pce_input_above(input, x));
}

double pce_input_quantile(const pce_input *input, unsigned degree, double probability) {
    const pce_marginal *m = input->marginal;
    if (degree > m->max_degree || !(probability > 0 && probability < 1)) {
        return NAN;
    }
    return pce_marginal_value(m, degree == 0 && m->law->quantile
                                     ? m->law->quantile(m, probability, false)
                                     : m->law->induced(m, degree, probability));
}

double pce_input_to_standard(const pce_input *input, double x) {
    return pce_map_forward(&input->marginal->standard, x);
}

double pce_input_to_physical(const pce_input *input, double xi) {
    const pce_marginal *m = input->marginal;
    const double x = pce_marginal_confine(m, pce_map_back(&m->standard, xi));
    return m->discrete ? confine(m, x) : x;
}

double pce_input_slope(const pce_input *input, double x) {
    return input->marginal->discrete ? 0 : pce_map_slope(&input->marginal->standard, x);
}
