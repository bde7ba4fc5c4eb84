/* A marginal from what was declared: keywords, moments, shift and truncation. */
#include "pce/inputs/laws/laws.h"

#include <float.h>
#include <math.h>
#include <string.h>
#include <strings.h>

/* Predictions reach this share past the zeros of this degree, where the farthest designs stay. */
static const double reach_margin = 0.05;
static const double reach_degree = 30;

static const double least_width = 1e-12; /* of a truncation, relative to its distance from 0 */

/* ---- Parameters ---- */

enum { MEAN = 4, SD, SHIFT, MIN, MAX, SLOTS };
static const char *const common_keywords[] = {"mean", "sd", "shift", "min", "max"};

static const char *keyword_at(const pce_form *form, size_t slot) {
    return slot >= MEAN ? (form->match_moments ? common_keywords[slot - MEAN] : NULL)
                        : form->keywords[slot];
}

/* An infinite min or max is no truncation. */
static pce_status fill_slot(const pce_form *form, size_t slot, double value, double *given,
                            pce_error *error) {
    if (!isnan(given[slot])) {
        return pce_fail(error, PCE_INVALID, "%s is given twice", keyword_at(form, slot));
    }
    if (isnan(value) || (isinf(value) && slot < MIN)) {
        return pce_fail(error, PCE_INVALID, "%s = %g is not a finite number",
                        keyword_at(form, slot), value);
    }
    given[slot] = value;
    return PCE_OK;
}

/* given [SLOTS] gets NaN for what is not. */
static pce_status fill_slots(const pce_form *form, const pce_input_spec *spec, double *given,
                             pce_error *error) {
    for (size_t slot = 0; slot < SLOTS; slot++) {
        given[slot] = NAN;
    }
    if (form->count > 0 && (spec->words || spec->weights || (spec->count > 0 && !spec->values))) {
        return pce_fail(error, PCE_INVALID, "%s takes numbers alone", form->usage);
    }
    if (form->count > 0 && spec->count > form->count) {
        return pce_fail(error, PCE_INVALID, "too many parameters for %s", form->usage);
    }
    pce_status status = PCE_OK;
    for (size_t k = 0; status == PCE_OK && k < pce_min_size(spec->count, form->count); k++) {
        status = fill_slot(form, k, spec->values[k], given, error);
    }
    for (size_t k = 0; status == PCE_OK && k < spec->keyword_count; k++) {
        const pce_keyword *keyword = &spec->keywords[k];
        size_t slot = SLOTS; /* from the end, so that a normal's mean= is a moment like any other */
        while (slot-- > 0 && !(keyword_at(form, slot) &&
                               strcasecmp(keyword_at(form, slot), keyword->name) == 0)) {
        }
        status = slot < SLOTS ? fill_slot(form, slot, keyword->value, given, error)
                              : pce_fail(error, PCE_INVALID, "%s has no parameter '%s'",
                                         form->usage, keyword->name);
    }
    return status;
}

static pce_status match_moments(pce_marginal *m, const double *given, pce_error *error) {
    const pce_form *form = m->form;
    if (!form->either_moment && isnan(given[MEAN]) != isnan(given[SD])) {
        return pce_fail(error, PCE_INVALID, "%s needs both mean= and sd=, or neither", form->name);
    }
    if (given[SD] < DBL_MIN) {
        return pce_fail(error, PCE_INVALID, "sd must be positive, not %g", given[SD]);
    }
    if (form->match_moments(given[MEAN] - m->shift, given[SD], m->parameters, error) != PCE_OK) {
        return PCE_INVALID;
    }
    for (size_t k = 0; k < form->count; k++) {
        if (!isnan(given[k]) && given[k] != m->parameters[k]) {
            return pce_fail(error, PCE_INVALID, "%s is given twice (mean= and sd= set it too)",
                            form->keywords[k]);
        }
        if (isinf(m->parameters[k])) {
            return pce_fail(error, PCE_INVALID, "no %s has that mean and sd", form->name);
        }
    }
    return PCE_OK;
}

/* In uniform(min=0,max=5), min and max were meant as bounds, and not to cut the default [−1, 1]. */
static pce_status check_default_bounds(const pce_marginal *m, const double *given,
                                       pce_error *error) {
    for (size_t k = 0; k < m->form->count; k++) {
        const bool is_default = isnan(given[k]) && m->parameters[k] == m->form->defaults[k];
        const double bound = m->parameters[k] + m->shift;
        if (is_default && ((strcmp(m->form->keywords[k], "lo") == 0 && given[MIN] < bound) ||
                           (strcmp(m->form->keywords[k], "hi") == 0 && given[MAX] > bound))) {
            return pce_fail(error, PCE_INVALID,
                            "min= and max= only truncate %s (did you mean lo= and hi=?)",
                            m->form->usage);
        }
    }
    return PCE_OK;
}

static pce_status resolve_parameters(pce_marginal *m, const double *given, pce_error *error) {
    const pce_form *form = m->form;
    m->shift = isnan(given[SHIFT]) ? 0 : given[SHIFT];
    for (size_t k = 0; k < form->count; k++) {
        m->parameters[k] = isnan(given[k]) ? form->defaults[k] : given[k];
    }
    if ((!isnan(given[MEAN]) || !isnan(given[SD])) && match_moments(m, given, error) != PCE_OK) {
        return PCE_INVALID;
    }
    for (size_t k = 0; k < form->count; k++) {
        if (isnan(m->parameters[k])) {
            return pce_fail(error, PCE_INVALID, "%s needs a value for %s", form->usage,
                            form->keywords[k]);
        }
    }
    return check_default_bounds(m, given, error);
}

/* ---- Shift and truncation ---- */

static pce_status apply_shift(pce_marginal *m, pce_error *error) {
    const pce_interval before = m->support;
    if (m->base.power == 1) {
        m->base.shift += m->shift;
    } else {
        m->base.offset += m->shift;
    }
    m->support = (pce_interval){before.lo + m->shift, before.hi + m->shift};
    if (!isfinite(m->base.shift) || isinf(before.lo) != isinf(m->support.lo) ||
        isinf(before.hi) != isinf(m->support.hi) || !(m->support.lo < m->support.hi)) {
        return pce_fail(error, PCE_INVALID, "shift = %g is too large for double precision",
                        m->shift);
    }
    return PCE_OK;
}

static pce_status apply_truncation(pce_marginal *m, double min, double max, pce_error *error) {
    const pce_interval whole = m->support;
    m->support = (pce_interval){fmax(whole.lo, min), fmin(whole.hi, max)};
    if (min >= max) {
        return pce_fail(error, PCE_INVALID, "min = %g must be below max = %g", min, max);
    }
    if (!(m->support.lo < m->support.hi)) {
        return pce_fail(error, PCE_INVALID, "%s = %g leaves nothing of the support [%g, %g]",
                        min >= whole.hi ? "min" : "max", min >= whole.hi ? min : max, whole.lo,
                        whole.hi);
    }
    if (min > whole.lo) {
        m->truncation.lo = min;
        m->range.lo = fmax(m->range.lo, pce_map_forward(&m->base, min));
    }
    if (max < whole.hi) {
        m->truncation.hi = max;
        m->range.hi = fmin(m->range.hi, pce_map_forward(&m->base, max));
    }
    const double size = fmin(fabs(m->range.lo), fabs(m->range.hi));
    if (!(m->range.hi - m->range.lo >= fmax(least_width * size, 1e-200))) {
        return pce_fail(error, PCE_INVALID, "min and max are too close for double precision");
    }
    return PCE_OK;
}

pce_status pce_marginal_define(const pce_form *form, const pce_input_spec *spec, pce_arena *arena,
                               pce_marginal *m, pce_error *error) {
    *m = (pce_marginal){.form = form,
                        .truncation = {-INFINITY, INFINITY},
                        .base = {.power = 1, .scale = 1},
                        .max_degree = PCE_MAX_DEGREE};
    double given[SLOTS];
    if (fill_slots(form, spec, given, error) != PCE_OK ||
        resolve_parameters(m, given, error) != PCE_OK) {
        return PCE_INVALID;
    }
    const pce_status status = form->define(m, spec, arena, error);
    if (status != PCE_OK || m->law->nearest) {
        m->range = m->support;
        return status;
    }
    m->range = m->law->support;
    if (m->shift != 0 && apply_shift(m, error) != PCE_OK) {
        return PCE_INVALID;
    }
    return apply_truncation(m, given[MIN], given[MAX], error);
}

size_t pce_marginal_changes(const pce_marginal *m, pce_keyword keywords[PCE_MAX_CHANGES]) {
    const double values[] = {m->shift != 0 ? m->shift : NAN, m->truncation.lo, m->truncation.hi};
    size_t count = 0;
    for (size_t k = 0; k < PCE_MAX_CHANGES; k++) {
        if (isfinite(values[k])) {
            keywords[count++] = (pce_keyword){keyword_at(m->form, SHIFT + k), values[k]};
        }
    }
    return count;
}

/* ---- What follows ---- */

static pce_status find_polynomials(pce_marginal *m, bool of_rows, pce_arena *arena,
                                   pce_error *error) {
    if (!m->law->nearest) {
        m->standard = m->base;
        const bool truncated = isfinite(m->truncation.lo) || isfinite(m->truncation.hi);
        return truncated || m->law->family == PCE_COMPUTED ? pce_mesh_lay(m, arena, error) : PCE_OK;
    }
    if (of_rows && !m->discrete) {
        pce_levels_use_legendre(m);
        return PCE_OK;
    }
    return m->atoms ? pce_levels_orthogonalise(m, arena, error) : PCE_OK;
}

pce_status pce_marginal_complete(pce_marginal *m, bool of_rows, pce_arena *arena,
                                 pce_error *error) {
    m->scores = pce_arena_allocate(arena, 1, sizeof *m->scores);
    const pce_status status =
        m->scores ? find_polynomials(m, of_rows, arena, error) : pce_out_of_memory(error);
    if (status != PCE_OK) {
        return status;
    }
    m->margin[0] = fmax(m->margin[0], pce_marginal_slack(m, m->support.lo));
    m->margin[1] = fmax(m->margin[1], pce_marginal_slack(m, m->support.hi));
    m->reach = (pce_interval){-INFINITY, INFINITY};
    if (m->law->group != PCE_GROUP_BOUNDED && m->law->group != PCE_GROUP_LEVELS) {
        const pce_interval zeros = pce_marginal_zeros(m, reach_degree);
        const double more = reach_margin * (zeros.hi - zeros.lo);
        m->reach = (pce_interval){pce_map_back(&m->standard, zeros.lo - more),
                                  pce_map_back(&m->standard, zeros.hi + more)};
    }
    return PCE_OK;
}
