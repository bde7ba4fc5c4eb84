/* The law of the shift u in a term's log-variance, and a coefficient's posterior under it. */
#ifndef PCE_ADAPTIVE_MIXTURE_H
#define PCE_ADAPTIVE_MIXTURE_H

#include <stddef.h>

enum { PCE_MIXTURE_SIZE = 12 };

typedef struct {
    double probability[PCE_MIXTURE_SIZE];
} pce_mixture;

extern const pce_mixture pce_no_shifts, pce_first_mixture;

/* What the runs and the other sites say of a coefficient: that it is N(mean, variance). */
typedef struct {
    double mean, variance;
} pce_cavity;

/* Given u, with v the prior variance and c the cavity's, a coefficient keeps the share
 * g = v/(v + c) of the cavity's mean r. */
typedef struct {
    pce_mixture shifts;
    double kept, lost;    /* E g and E (1 − g), each to full relative accuracy */
    double kept_variance; /* Var g */
    double observed;      /* E g r²/(v + c), which is E g on average if the prior is right */
} pce_tilted;

/* The posteriors of `count` coefficients, whose variances at u = 0 are `typical`. */
void pce_tilt(const pce_mixture *mixture, size_t count, const double *typical,
              const pce_cavity *cavities, pce_tilted *laws);

#endif
