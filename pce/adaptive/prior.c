#include "pce/adaptive/prior.h"

#include <math.h>
#include <string.h>

/* The values of u, and their first probabilities: mostly near 0, with a long tail of terms that all
 * but vanish and a short one of terms that stand out. */
static const double shifts[PCE_MIXTURE_SIZE] = {-70, -36, -20, -12, -7, -4, -2, 0, 2, 4, 7, 11};
static const double first_mixture[PCE_MIXTURE_SIZE] = {0.03, 0.01, 0.01, 0.02,   0.03, 0.06,
                                                       0.2,  0.54, 0.09, 0.0097, 3e-4, 3e-6};

/* The first updates take u = 0, so that θ and not the mixture finds the scale. */
enum { GAUSSIAN_UPDATES = 4 };
static const double gaussian[PCE_MIXTURE_SIZE] = {[7] = 1};

pce_prior pce_prior_create(pce_arena *arena, size_t dimension) {
    pce_prior prior = {.decay = pce_decay_create(arena, dimension),
                       .levels = PCE_NEW(arena, size_t, dimension)};
    memcpy(prior.mixture, gaussian, sizeof gaussian);
    return prior;
}

bool pce_prior_can_see(const pce_prior *prior, const pce_term *term) {
    for (size_t k = 0; k < term->count; k++) {
        const size_t levels = prior->levels[term->factors[k].input];
        if (levels > 0 && term->factors[k].degree >= levels) {
            return false;
        }
    }
    return true;
}

/* The values are scaled to about 1, so nothing below this range matters, and none is above it. */
static double variance_of(double log_variance) {
    return exp(fmin(fmax(log_variance, -150), 100));
}

double pce_prior_typical(const pce_prior *prior, size_t n) {
    return variance_of(pce_decay_log_variance(&prior->decay, &prior->candidates.terms.at[n]));
}

void pce_prior_variances(const pce_prior *prior, double *variances) {
    double largest = 1;
    for (size_t n = 1; n < prior->candidates.terms.count; n++) {
        variances[n] =
            variance_of(log(pce_prior_typical(prior, n)) + prior->candidates.sites[n].offset);
        largest = fmax(largest, variances[n]);
    }
    variances[0] = 10 * largest;
}

/* A coefficient's posterior under the mixture. Given u, with v the prior variance and c the
 * cavity's, it keeps the share g = v/(v + c) of the cavity's mean r. */
typedef struct {
    double probability[PCE_MIXTURE_SIZE];
    double kept, lost; /* E g and E (1 − g), each to full relative accuracy */
    double doubt;      /* Var g */
    double observed;   /* E g r²/(v + c), which is E g on average if the prior is right */
} tilted;

static tilted tilt(const double *mixture, const double *scales, double variance,
                   pce_cavity cavity) {
    double kept[PCE_MIXTURE_SIZE], lost[PCE_MIXTURE_SIZE], surprise[PCE_MIXTURE_SIZE];
    double least = INFINITY, total = 0;
    for (size_t k = 0; k < PCE_MIXTURE_SIZE; k++) {
        const double precision = 1 / (variance * scales[k] + cavity.variance);
        kept[k] = variance * scales[k] * precision;
        lost[k] = cavity.variance * precision;
        surprise[k] = cavity.mean * cavity.mean * precision;
        least = mixture[k] > 0 ? fmin(least, surprise[k]) : least;
    }
    tilted law = {0};
    for (size_t k = 0; k < PCE_MIXTURE_SIZE; k++) {
        law.probability[k] = mixture[k] * sqrt(lost[k]) * exp(fmin(least - surprise[k], 0) / 2);
        total += law.probability[k];
    }
    for (size_t k = 0; k < PCE_MIXTURE_SIZE; k++) {
        law.probability[k] /= total;
        law.kept += law.probability[k] * kept[k];
        law.lost += law.probability[k] * lost[k];
        law.observed += law.probability[k] * kept[k] * surprise[k];
    }
    for (size_t k = 0; k < PCE_MIXTURE_SIZE; k++) {
        const double deviation = law.kept < 0.5 ? kept[k] - law.kept : lost[k] - law.lost;
        law.doubt += law.probability[k] * deviation * deviation;
    }
    return law;
}

static pce_status update_decay(pce_prior *prior, const double *scales, const pce_cavity *cavities,
                               pce_error *error) {
    const pce_term_set *terms = &prior->candidates.terms;
    pce_arena arena = {0};
    double *observed = PCE_NEW(&arena, double, terms->count);
    double *expected = PCE_NEW(&arena, double, terms->count);
    if (arena.failed) {
        return pce_arena_fail(&arena, error);
    }
    for (size_t n = 1; n < terms->count; n++) {
        const tilted law = tilt(prior->mixture, scales, pce_prior_typical(prior, n), cavities[n]);
        observed[n] = law.observed;
        expected[n] = law.kept;
    }
    const pce_status status = pce_decay_update(&prior->decay, terms, observed, expected, error);
    pce_arena_free(&arena);
    return status;
}

/* Moves the site most of the way to the Gaussian that gives the tilted mean and variance. The
 * variance is held back where it would take a site of negative variance. */
static void match_site(pce_site *site, const tilted *law, pce_cavity cavity, double log_variance) {
    const double damping = 0.3;
    const double widening =
        fmin(cavity.mean * cavity.mean / cavity.variance * law->doubt, 0.5 * law->lost);
    const double variance = cavity.variance * (law->kept + widening) / (law->lost - widening);
    const double centre = -cavity.mean * widening / (law->lost - widening);
    const double offset = log(variance) - log_variance;
    site->offset = damping * site->offset + (1 - damping) * offset;
    site->centre = (damping * site->centre + (1 - damping) * centre) *
                   fmin(1, exp((site->offset - offset) / 2));
}

/* Each term votes on the mixture as far as the runs resolve it. The first mixture has 8 votes. */
static void update_sites(pce_prior *prior, const double *scales, const pce_cavity *cavities) {
    double votes[PCE_MIXTURE_SIZE], total = 8;
    for (size_t k = 0; k < PCE_MIXTURE_SIZE; k++) {
        votes[k] = total * first_mixture[k];
    }
    for (size_t n = 1; n < prior->candidates.terms.count; n++) {
        const double variance = pce_prior_typical(prior, n);
        const tilted law = tilt(prior->mixture, scales, variance, cavities[n]);
        const double resolution = fmax(law.kept, variance / (variance + cavities[n].variance));
        match_site(&prior->candidates.sites[n], &law, cavities[n], log(variance));
        for (size_t k = 0; k < PCE_MIXTURE_SIZE; k++) {
            votes[k] += resolution * law.probability[k];
        }
        total += resolution;
    }
    for (size_t k = 0; k < PCE_MIXTURE_SIZE; k++) {
        prior->mixture[k] = votes[k] / total;
    }
}

pce_status pce_prior_update(pce_prior *prior, const pce_cavity *cavities, pce_error *error) {
    double scales[PCE_MIXTURE_SIZE];
    for (size_t k = 0; k < PCE_MIXTURE_SIZE; k++) {
        scales[k] = exp(shifts[k]);
    }
    if (prior->updates == GAUSSIAN_UPDATES) {
        memcpy(prior->mixture, first_mixture, sizeof first_mixture);
    }
    pce_status status = pce_prior_find_mirror(prior, cavities, error);
    if (status == PCE_OK) {
        status = update_decay(prior, scales, cavities, error);
    }
    if (status == PCE_OK && prior->updates++ >= GAUSSIAN_UPDATES) {
        update_sites(prior, scales, cavities);
    }
    return status;
}
