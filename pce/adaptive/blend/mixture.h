/* The two priors' fits on one scale, weighted by their errors and added into one expansion. */
#ifndef PCE_ADAPTIVE_BLEND_MIXTURE_H
#define PCE_ADAPTIVE_BLEND_MIXTURE_H

#include "pce/adaptive/blend/members.h"

enum { PCE_POLYNOMIAL, PCE_KERNEL, PCE_MEMBERS };

typedef struct {
    const pce_blend_problem *problem;
    pce_arena arena;
    pce_output_scale scale;
    pce_runs scaled;
    pce_member members[PCE_MEMBERS];
    pce_judgement judged[PCE_MEMBERS];
    double weight; /* of the kernel */
    double rank;   /* the error by which mixtures are compared */
} pce_mixture;

/* The caller then fits the members. Check `arena.failed` afterwards. */
pce_mixture pce_mixture_create(const pce_blend_problem *problem, const pce_output_scale *scale);
void pce_mixture_clear(pce_mixture *mixture);

/* Whether the polynomial prior has left an error that a kernel could beat. */
bool pce_mixture_is_open(const pce_mixture *mixture);

/* Sets the scale's limits, the weight and the rank. */
void pce_mixture_weigh(pce_mixture *mixture);

/* Turns the kernel into terms if it has weight and none yet. That can worsen the rank. */
pce_status pce_mixture_project(pce_mixture *mixture, pce_error *error);

typedef struct {
    pce_expansion *expansion; /* its cv_error is that of a new run */
    double noise;             /* the part of that which no fit removes */
    double slope;             /* the RMS of dy/dz */
    double *surprises; /* [runs]: left-out residuals over their deviations; NULL if it is exact */
    double *residuals; /* [runs] */
    double left_out;   /* the RMS residual, in the output's units */
} pce_mixed;

/* Of a projected mixture. The surprises live in `arena`, and the caller frees the expansion. */
pce_status pce_mixture_add(const pce_mixture *mixture, pce_arena *arena, pce_mixed *mixed,
                           pce_error *error);

#endif
