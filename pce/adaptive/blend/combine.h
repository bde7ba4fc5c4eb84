/* Weighing candidates by their errors, and adding them into one expansion. */
#ifndef PCE_ADAPTIVE_BLEND_COMBINE_H
#define PCE_ADAPTIVE_BLEND_COMBINE_H

#include "pce/adaptive/blend/candidate.h"

/* Both priors on the chosen scale, and the kernel on the linear one if the choice was close. */
enum { PCE_REGRESSION, PCE_KERNEL, PCE_LINEAR_KERNEL, PCE_CANDIDATES };

/* Its arrays live in the arena, which with the basis is to be freed even after a failure. */
typedef struct {
    pce_arena arena;
    pce_basis *basis;
    pce_expansion_parts parts; /* with the left-out predictions, and yet to be calibrated */
    double noise, tails;       /* as a candidate's */
} pce_combination;

/* The result is on the scale of the first. Candidates on that scale make up the mean, and all that
 * have weight make up the draws. */
pce_status pce_combine(pce_candidate candidates[PCE_CANDIDATES], pce_combination *made,
                       pce_error *error);

#endif
