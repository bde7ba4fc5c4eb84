#include "pce/core/vectors.h"
#include "pce/solvers/qr.h"
#include "tests/support/bases.h"
#include "tests/support/check.h"

#include <string.h>

enum { ROWS = 45, POOL = 200 };

/* Q is orthonormal, Q R is the chosen columns, and Q (Qᵀ b) + residual is b. */
static void check_factors(const pce_qr *qr, const double *pool, const double *rhs) {
    double rest[ROWS];
    double fit[ROWS];
    pce_qr_solve(qr, qr->projection, fit);
    memcpy(rest, rhs, sizeof rest);
    for (size_t j = 0; j < qr->count; j++) {
        const double *column = pool + qr->columns[j] * ROWS;
        const double *direction = pce_qr_direction(qr, j);
        pce_add_scaled(ROWS, -fit[j], column, rest);
        CHECK_NEAR(pce_dot(ROWS, direction, qr->residual), 0, 1e-11);
        for (size_t i = 0; i <= j; i++) {
            const double *earlier = pce_qr_direction(qr, i);
            CHECK_NEAR(pce_dot(ROWS, earlier, direction), i == j, 1e-12);
            CHECK_NEAR(pce_dot(ROWS, earlier, column), qr->r[i * qr->r_stride + j], 1e-11);
        }
    }
    pce_add_scaled(ROWS, -1, qr->residual, rest);
    CHECK_NEAR(pce_norm(ROWS, rest), 0, 1e-13 * (1 + pce_norm(qr->count, fit)) * ROWS);

    /* R⁻ᵀ Aᵀ b is Qᵀ b too. */
    for (size_t j = 0; j < qr->count; j++) {
        fit[j] = pce_dot(ROWS, pool + qr->columns[j] * ROWS, rhs);
    }
    pce_qr_solve_transposed(qr, fit, fit);
    pce_add_scaled(qr->count, -1, qr->projection, fit);
    CHECK_NEAR(pce_norm(qr->count, fit), 0, 1e-9);
}

static void change_at_random(size_t seed) {
    pce_rng *rng = pce_rng_create(4, seed, 0);
    g_autofree double *pool = test_normals(rng, (size_t)POOL * ROWS);
    g_autofree double *rhs = test_normals(rng, ROWS);
    pce_arena arena = {0};
    pce_qr qr;
    pce_qr_init(&qr, &arena, ROWS, ROWS, rhs);
    REQUIRE(!arena.failed);
    for (size_t change = 0; change < 5000; change++) {
        const size_t column = pce_rng_below(rng, POOL);
        bool present = false;
        for (size_t k = 0; k < qr.count; k++) {
            present = present || qr.columns[k] == column;
        }
        if (present) {
            continue;
        }
        CHECK((pce_qr_stage(&qr, pool + column * ROWS) == 0) == (qr.count == ROWS));
        while (qr.count == ROWS || (qr.count > 0 && pce_rng_below(rng, 100) < qr.count + 8)) {
            pce_qr_remove(&qr, pce_rng_below(rng, qr.count));
        }
        pce_qr_commit(&qr, column);
        if (change % 100 == 0) {
            check_factors(&qr, pool, rhs);
        }
    }
    pce_arena_free(&arena);
    pce_rng_free(rng);
}

static void the_factors_stay_accurate_through_many_changes(void) {
    for (size_t seed = 0; seed < test_rounds(2); seed++) {
        change_at_random(seed);
    }
}

static void a_column_in_the_span_is_dependent(void) {
    const double columns[3][3] = {{0.1, 0.2, 0.3}, {0.7, -0.3, 0.9}, {0.8, -0.1, 1.2}};
    pce_arena arena = {0};
    pce_qr qr;
    pce_qr_init(&qr, &arena, 3, 3, columns[2]);
    REQUIRE(!arena.failed);
    for (size_t k = 0; k < 2; k++) {
        CHECK(pce_qr_stage(&qr, columns[k]) > 0);
        pce_qr_commit(&qr, k);
    }
    CHECK(pce_qr_stage(&qr, columns[2]) == 0);
    pce_arena_free(&arena);
}

TEST_CASES(TEST(the_factors_stay_accurate_through_many_changes),
           TEST(a_column_in_the_span_is_dependent));
