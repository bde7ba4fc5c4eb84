/* Leave-one-out residuals of a least-squares fit, from its leverages and with no refit.
 *
 * Rows at the same point are left out together, so repeating a run cannot flatter the estimate. */
#ifndef PCE_SOLVERS_LEAVE_ONE_OUT_H
#define PCE_SOLVERS_LEAVE_ONE_OUT_H

#include "pce/core/memory.h"

typedef struct {
    size_t rows, point_count;
    const size_t *first_twin;              /* as in pce_problem */
    double *leverages;                     /* [rows]: the diagonal of Q Qᵀ */
    double *residuals;                     /* [rows]: the result, weighted as the rows are */
    double *point_leverages, *point_pulls; /* [rows]: scratch */
} pce_leave_one_out;

/* Starts with no columns. Check `arena->failed` afterwards. */
void pce_leave_one_out_init(pce_leave_one_out *estimate, pce_arena *arena, size_t rows,
                            const size_t *first_twin);

/* Takes in a new column of Q. */
void pce_leave_one_out_add(pce_leave_one_out *estimate, const double *direction);

/* Fills `residuals` from the fit's own, b − A x, and returns their root mean square. It is NaN if
 * some point cannot be spared, as when the fit interpolates. */
double pce_leave_one_out_error(pce_leave_one_out *estimate, const double *fit_residuals);

#endif
