/* The active set of the LASSO, min ½ ‖A x − b‖² + λ ‖x‖₁, and the two ways in which it changes.
 *
 * Between calls, x is the exact minimiser over the active columns A_S = Q R, with signs s:
 *
 *     x = R⁻¹ (Qᵀ b − λ z)     with z = R⁻ᵀ s,
 *     b − A x = r_LS + λ u     with u = Q z and r_LS the least-squares residual.
 *
 * It is the minimiser over all columns once none has a correlation |aᵀ (b − A x)| above λ. */
#ifndef PCE_SOLVERS_LASSO_H
#define PCE_SOLVERS_LASSO_H

#include "pce/solvers/qr.h"

typedef struct {
    pce_qr qr;
    double lambda;
    double *x, *signs, *z; /* [qr.count] */
    double *u;             /* [rows] */
    double *slopes;        /* scratch: how fast each x falls in the current step */
    bool *is_active;       /* [columns] */
    size_t steps;          /* columns that have joined or left */
} pce_lasso;

/* Starts at x = 0. Check `arena->failed` afterwards. */
void pce_lasso_init(pce_lasso *lasso, pce_arena *arena, size_t rows, size_t columns,
                    const double *rhs);

/* residual [padded rows] = b − A x */
void pce_lasso_residual(const pce_lasso *lasso, double *residual);

/* The λ at which the active columns alone leave a residual of ε, or 0 if they cannot. */
double pce_lasso_lambda_for(const pce_lasso *lasso, double epsilon);

/* Moves λ towards `target`, dropping each column whose coefficient reaches zero. Going down, it
 * stops early where the residual reaches `epsilon`, or where the dual point (b − A x) / λ has
 * travelled `stride` times its own length. */
void pce_lasso_move(pce_lasso *lasso, double target, double epsilon, double stride);

/* Brings in a column whose correlation, of the given sign, is above λ, and drops those that it
 * displaces. Returns false, changing nothing, if the excess turns out to be under `tolerance`. */
bool pce_lasso_admit(pce_lasso *lasso, size_t column, const double *entries, double sign,
                     double tolerance);

#endif
