/* Choosing the Box-Cox scale on which an output is expanded, by pilot fits on some of the runs. */
#ifndef PCE_ADAPTIVE_BLEND_POWER_H
#define PCE_ADAPTIVE_BLEND_POWER_H

#include "pce/adaptive/blend/candidate.h"

/* It must not move, and is to be cleared even after a failure. */
typedef struct {
    pce_blend_problem problem;    /* on the first PILOT_RUNS */
    pce_candidate linear, curved; /* of the kernel; either may have no fit */
    bool unsettled;               /* the curved one has won, but narrowly */
    pce_output_scale scale;       /* the one chosen, */
    const pce_shape *shape;       /* and the kernel's shape there, or NULL */
} pce_pilots;

/* Where the settings leave the choice open and the values have one sign, it takes the power under
 * which the runs are likeliest, if that also predicts them better in the output's units. */
pce_status pce_choose_scale(const pce_blend_problem *problem, pce_pilots *pilots, pce_error *error);
void pce_pilots_clear(pce_pilots *pilots);

#endif
