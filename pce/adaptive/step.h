/* One step of learning: a posterior, and what the prior and the noise learn from it. */
#ifndef PCE_ADAPTIVE_STEP_H
#define PCE_ADAPTIVE_STEP_H

#include "pce/adaptive/belief.h"

typedef struct {
    const pce_stage *stage;
    const pce_system *system; /* on the belief's basis, and prepared for the stage's back end */
    pce_rng *rng;             /* for the draws and the checks of the runs left out, or NULL */
    bool search;              /* for overlooked terms, by screening */
    bool update;              /* the prior and the noise */
} pce_step;

/* Sets the belief's coefficients. */
pce_status pce_take_step(pce_belief *belief, const pce_step *step, pce_error *error);

#endif
