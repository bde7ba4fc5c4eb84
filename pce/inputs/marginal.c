/* What a marginal answers, whatever its law. */
#include "pce/inputs/laws/laws.h"

#include <float.h>
#include <math.h>
#include <string.h>

/* A value may miss a bound by this share of the half-width. */
static const double bound_slack = 1e-6;

double pce_map_forward(const pce_map *map, double x) {
    const double v = map->power == 1   ? x
                     : map->power == 0 ? log(x - map->offset)
                                       : pow(x - map->offset, map->power);
    return (v - map->shift) / map->scale;
}

double pce_map_back(const pce_map *map, double mapped) {
    const double v = map->shift + map->scale * mapped;
    return map->power == 1
               ? v
               : map->offset + (map->power == 0 ? exp(v) : pow(fmax(v, 0), 1 / map->power));
}

double pce_map_slope(const pce_map *map, double x) {
    return (map->power == 0 ? 1 : map->power) * pow(x - map->offset, map->power - 1) / map->scale;
}

bool pce_same_values(size_t count, const double *one, const double *other) {
    for (size_t k = 0; k < count; k++) {
        if (one[k] != other[k]) {
            return false;
        }
    }
    return true;
}

static bool same_levels(const pce_levels *one, const pce_levels *other) {
    bool same = one->count == other->count && !one->words == !other->words &&
                pce_same_values(one->count, one->values, other->values) &&
                pce_same_values(one->count, one->weights, other->weights);
    for (size_t k = 0; same && one->words && k < one->count; k++) {
        same = strcmp(one->words[k], other->words[k]) == 0;
    }
    return same;
}

bool pce_marginal_equal(const pce_marginal *one, const pce_marginal *other) {
    return one == other ||
           (one->form == other->form && pce_same_values(4, one->parameters, other->parameters) &&
            one->shift == other->shift && one->truncation.lo == other->truncation.lo &&
            one->truncation.hi == other->truncation.hi &&
            same_levels(&one->levels, &other->levels));
}

double pce_marginal_confine(const pce_marginal *m, double x) {
    if (x > m->support.lo && x < m->support.hi) {
        return x;
    }
    /* The logarithm has no value at its own origin. */
    const double lo = m->base.power == 0 && m->support.lo == m->base.offset
                          ? nextafter(m->support.lo, INFINITY)
                          : fmax(m->support.lo, -DBL_MAX);
    return x <= lo ? lo : x >= m->support.hi ? fmin(m->support.hi, DBL_MAX) : x;
}

double pce_marginal_slack(const pce_marginal *m, double x) {
    const double unit = isfinite(x) ? 1 / pce_map_slope(&m->standard, x) : 0;
    const bool spans = m->law->group == PCE_GROUP_BOUNDED;
    return bound_slack * (spans ? unit : m->max_degree == 0 ? fabs(x) : fmin(unit, fabs(x)));
}

double pce_marginal_quantile(const pce_marginal *m, double probability, bool upper) {
    return m->law->quantile ? m->law->quantile(m, probability, upper)
                            : pce_classical_quantile(m, probability, upper);
}

/* The polynomials of a constant recurrence have their zeros within 2b of a. */
pce_interval pce_marginal_zeros(const pce_marginal *m, double degree) {
    if (m->law->zeros) {
        return m->law->zeros(m, degree);
    }
    const unsigned n = (unsigned)fmin(fmax(ceil(degree), 1), m->max_degree);
    double a[2];
    double b[2];
    m->law->recurrence(m, n - 1, &a[0], &b[0]);
    m->law->recurrence(m, n, &a[1], &b[1]);
    return (pce_interval){(a[0] + a[1]) / 2 - 2 * b[1], (a[0] + a[1]) / 2 + 2 * b[1]};
}

pce_status pce_check_label(const char *kind, const char *label, pce_error *error) {
    const size_t limit = sizeof((pce_input *)0)->name - 1;
    if (!label || label[0] == '\0' || strlen(label) > limit) {
        return pce_fail(error, PCE_INVALID, "a %s has at most %zu bytes, and at least one", kind,
                        limit);
    }
    for (; *label; label++) {
        if ((unsigned char)*label < ' ') {
            return pce_fail(error, PCE_INVALID, "a %s cannot hold a control character", kind);
        }
    }
    return PCE_OK;
}
