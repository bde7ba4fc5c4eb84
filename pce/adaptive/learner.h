/* Takes a belief through a growing list of runs, in stages. Each stage's runs are predicted before
 * they are learned, and those errors calibrate the error estimate. */
#ifndef PCE_ADAPTIVE_LEARNER_H
#define PCE_ADAPTIVE_LEARNER_H

#include "pce/adaptive/belief.h"

typedef struct {
    const pce_inputs *inputs;
    unsigned max_order;
    double noise_share;           /* of the noise's variance, in the error estimate */
    pce_belief *belief;           /* NULL while all values are equal */
    size_t learned;               /* distinct points */
    bool polished;                /* whether the last stage was a final one */
    bool relapsed;                /* whether a stage has left it much less sure than before */
    double centre, scale;         /* the belief sees (value − centre) / scale */
    double scatter;               /* the standard deviation among runs at the same point */
    double surprise, predictions; /* sums over the stages, of which the later count for more */
} pce_learner;

/* `degree` is a cap, or PCE_ANY_DEGREE. `inputs` must outlive the learner. */
pce_learner pce_learner_create(const pce_inputs *inputs, int degree, double noise_share);
void pce_learner_clear(pce_learner *learner);

/* Learns from `runs`, which begin with those of earlier calls. Runs whose value is NaN or whose
 * weight is 0 are left out. A `final` fit takes more care than one that only guides a design. */
pce_status pce_learner_update(pce_learner *learner, const pce_runs *runs, bool final,
                              pce_error *error);

pce_status pce_learner_expansion(const pce_learner *learner, pce_expansion **expansion,
                                 pce_error *error);

#endif
