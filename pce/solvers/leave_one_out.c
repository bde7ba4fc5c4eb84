#include "pce/solvers/leave_one_out.h"

#include "pce/core/vectors.h"

#include <math.h>
#include <string.h>

/* A leverage closer than this to 1 cannot be told from it. */
static const double least_slack = 1e-13;

static size_t point_of(const pce_leave_one_out *estimate, size_t row) {
    return estimate->first_twin ? estimate->first_twin[row] : row;
}

void pce_leave_one_out_init(pce_leave_one_out *estimate, pce_arena *arena, size_t rows,
                            const size_t *first_twin) {
    *estimate = (pce_leave_one_out){.rows = rows,
                                    .first_twin = first_twin,
                                    .leverages = PCE_NEW(arena, double, rows),
                                    .residuals = PCE_NEW(arena, double, rows),
                                    .point_leverages = PCE_NEW(arena, double, rows),
                                    .point_pulls = PCE_NEW(arena, double, rows)};
    for (size_t m = 0; m < rows; m++) {
        estimate->point_count += point_of(estimate, m) == m;
    }
}

void pce_leave_one_out_add(pce_leave_one_out *estimate, const double *direction) {
    for (size_t m = 0; m < estimate->rows; m++) {
        estimate->leverages[m] += direction[m] * direction[m];
    }
}

/* The rows of one point are multiples of each other, so their block of Q Qᵀ is g gᵀ with g = √h.
 * Their residuals are (I − g gᵀ)⁻¹ r = r + g (gᵀ r) / (1 − Σ h): for one row, r / (1 − h). */
double pce_leave_one_out_error(pce_leave_one_out *estimate, const double *fit_residuals) {
    const size_t rows = estimate->rows;
    memset(estimate->point_leverages, 0, rows * sizeof(double));
    memset(estimate->point_pulls, 0, rows * sizeof(double));
    for (size_t m = 0; m < rows; m++) {
        const size_t point = point_of(estimate, m);
        estimate->point_leverages[point] += estimate->leverages[m];
        estimate->point_pulls[point] += sqrt(estimate->leverages[m]) * fit_residuals[m];
    }
    for (size_t m = 0; m < rows; m++) {
        const size_t point = point_of(estimate, m);
        const double slack = 1 - estimate->point_leverages[point];
        if (slack < least_slack) {
            return NAN;
        }
        estimate->residuals[m] =
            fit_residuals[m] + sqrt(estimate->leverages[m]) * estimate->point_pulls[point] / slack;
    }
    return pce_norm(rows, estimate->residuals) / sqrt((double)rows);
}
