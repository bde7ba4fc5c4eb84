#include "pce/solvers/lasso.h"

#include "pce/core/vectors.h"

#include <math.h>
#include <string.h>

void pce_lasso_init(pce_lasso *lasso, pce_arena *arena, size_t rows, size_t columns,
                    const double *rhs) {
    const size_t capacity = pce_min_size(rows, columns);
    *lasso = (pce_lasso){.x = PCE_NEW(arena, double, capacity),
                         .signs = PCE_NEW(arena, double, capacity),
                         .z = PCE_NEW(arena, double, capacity),
                         .u = PCE_NEW(arena, double, pce_padded(rows)),
                         .slopes = PCE_NEW(arena, double, capacity),
                         .is_active = PCE_NEW(arena, bool, columns)};
    pce_qr_init(&lasso->qr, arena, rows, capacity, rhs);
}

void pce_lasso_residual(const pce_lasso *lasso, double *residual) {
    pce_set_scaled(lasso->qr.q_stride, lasso->lambda, lasso->u, residual);
    pce_add_scaled(lasso->qr.q_stride, 1, lasso->qr.residual, residual);
}

/* r_LS and u are orthogonal, so ε² = ‖r_LS‖² + λ² ‖u‖². */
double pce_lasso_lambda_for(const pce_lasso *lasso, double epsilon) {
    const double least = lasso->qr.residual_norm;
    return epsilon > least
               ? sqrt((epsilon - least) * (epsilon + least)) / pce_norm(lasso->qr.count, lasso->z)
               : 0;
}

static void drop(pce_lasso *lasso, size_t position) {
    pce_qr *qr = &lasso->qr;
    lasso->is_active[qr->columns[position]] = false;
    pce_qr_remove(qr, position);
    const size_t later = (qr->count - position) * sizeof(double);
    memmove(lasso->x + position, lasso->x + position + 1, later);
    memmove(lasso->signs + position, lasso->signs + position + 1, later);
    pce_qr_rotate(qr, lasso->z);
    pce_add_scaled(qr->q_stride, -lasso->z[qr->count], pce_qr_direction(qr, qr->count), lasso->u);
    lasso->steps++;
}

/* Along x − t · direction · slopes, the position of the first coefficient to reach zero before
 * `*length`, which becomes its t. Returns the count if none does. */
static size_t first_to_vanish(const pce_lasso *lasso, double direction, double *length) {
    size_t first = lasso->qr.count;
    double shortest = *length;
    for (size_t k = 0; k < lasso->qr.count; k++) {
        const double speed = direction * lasso->signs[k] * lasso->slopes[k];
        const double signed_size = lasso->signs[k] * lasso->x[k];
        const double size = signed_size > 0 ? signed_size : 0;
        if (size < shortest * speed) {
            shortest = size / speed;
            first = k;
        }
    }
    *length = shortest;
    return first;
}

void pce_lasso_move(pce_lasso *lasso, double target, double epsilon, double stride) {
    const pce_qr *qr = &lasso->qr;
    const double direction = target > lasso->lambda ? 1 : -1;
    double travel =
        stride * hypot(qr->residual_norm / lasso->lambda, pce_norm(qr->count, lasso->z));
    for (;;) {
        double end = target;
        if (direction < 0) {
            /* The dual point is u + r_LS / λ. */
            end = fmax(end, 1 / (1 / lasso->lambda + travel / qr->residual_norm));
            end = fmin(fmax(end, pce_lasso_lambda_for(lasso, epsilon)), lasso->lambda);
        }
        double length = fabs(end - lasso->lambda);
        pce_qr_solve(qr, lasso->z, lasso->slopes);
        const size_t leaving = first_to_vanish(lasso, direction, &length);
        pce_add_scaled(qr->count, -direction * length, lasso->slopes, lasso->x);
        if (leaving == qr->count) {
            lasso->lambda = end;
            return;
        }
        const double reached = fmax(lasso->lambda + direction * length, fmin(end, lasso->lambda));
        travel = fmax(0, travel - qr->residual_norm * (1 / reached - 1 / lasso->lambda));
        lasso->lambda = reached;
        drop(lasso, leaving);
    }
}

/* This is the step of Goldfarb and Idnani's method, on the LASSO's dual. With the column split as
 * Q h + e, raising its coefficient by t lowers x by t R⁻¹ h, which keeps the active correlations at
 * λ, and lowers its own by t ‖e‖². The objective falls all the way, so no active set comes twice.
 */
bool pce_lasso_admit(pce_lasso *lasso, size_t column, const double *entries, double sign,
                     double tolerance) {
    pce_qr *qr = &lasso->qr;
    pce_qr_stage(qr, entries);
    double excess = sign * (pce_dot(qr->q_stride, qr->staged_outside, qr->residual) +
                            lasso->lambda * pce_dot(qr->count, qr->staged_inside, lasso->z)) -
                    lasso->lambda;
    if (!(excess > tolerance)) {
        return false;
    }
    double size = 0;
    for (;;) {
        const double rate = qr->staged_norm * qr->staged_norm;
        double length = excess / rate;
        pce_qr_solve(qr, qr->staged_inside, lasso->slopes);
        const size_t leaving = first_to_vanish(lasso, sign, &length);
        if (!isfinite(length)) {
            return false; /* a dependent column that displaces none: its excess was rounding */
        }
        pce_add_scaled(qr->count, -sign * length, lasso->slopes, lasso->x);
        size += length;
        if (leaving == qr->count) {
            break;
        }
        excess = fmax(0, excess - length * rate);
        drop(lasso, leaving);
    }

    const size_t k = qr->count;
    lasso->x[k] = sign * size;
    lasso->signs[k] = sign;
    lasso->z[k] = (sign - pce_dot(k, qr->staged_inside, lasso->z)) / qr->staged_norm;
    lasso->is_active[column] = true;
    pce_qr_commit(qr, column);
    pce_add_scaled(qr->q_stride, lasso->z[k], pce_qr_direction(qr, k), lasso->u);
    lasso->steps++;
    return true;
}
