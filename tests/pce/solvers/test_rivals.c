/* What is particular to ls, omp, sp, lars and bcs. */
#include "experiments/handles.h"
#include "pce/core/vectors.h"
#include "pce/solvers/leave_one_out.h"
#include "tests/support/bases.h"
#include "tests/support/check.h"

#include <lapacke.h>
#include <math.h>

static pce_solve_info solve_dense(const char *name, size_t rows, size_t columns,
                                  const double *entries, const double *rhs, double epsilon,
                                  double *x) {
    g_autoptr(pce_matrix) matrix = NULL;
    pce_solve_info info;
    REQUIRE(pce_matrix_dense(rows, columns, entries, &matrix, NULL) == PCE_OK);
    REQUIRE(pce_solve(pce_solver_find(name), &(pce_problem){.matrix = matrix, .rhs = rhs},
                      &(pce_solve_settings){.epsilon = epsilon}, x, &info, NULL) == PCE_OK);
    return info;
}

enum { RUNS = 50, TWICE = 2 * RUNS };

/* Fits exp(x + y/2) / (2 + z) on `count` rows, which cycle through the first 50 points of a
 * Kronecker sequence, and predicts it at the next point. */
static double predict(const char *name, unsigned degree, size_t count, double epsilon,
                      pce_solve_info *info) {
    double points[TWICE + 1][3], values[TWICE + 1], x[84], prediction = NAN;
    for (size_t m = 0; m <= TWICE; m++) {
        const double position = (double)(m < TWICE ? m % RUNS : RUNS) + 1;
        for (size_t i = 0; i < 3; i++) {
            points[m][i] = 2 * fmod(position * sqrt((const double[]){2, 3, 5}[i]), 1) - 1;
        }
        values[m] = exp(points[m][0] + points[m][1] / 2) / (2 + points[m][2]);
    }
    g_autoptr(pce_basis) basis = test_basis("uniform*3", degree, 1);
    const pce_runs runs = {pce_basis_inputs(basis), count, points[0], values, NULL};
    REQUIRE(pce_solve_runs(pce_solver_find(name), basis, &runs,
                           &(pce_solve_settings){.epsilon = epsilon}, x, info, NULL) == PCE_OK);
    CHECK(pce_basis_combine(basis, x, 1, points[TWICE], &prediction, NULL) == PCE_OK);
    return prediction;
}

/* From scikit-learn's orthogonal_mp on columns of norm 1, OpenTURNS' LARS with
 * CorrectedLeaveOneOut, and NumPy's lstsq. */
static void fits_equal_those_of_other_implementations(void) {
    pce_solve_info info;
    CHECK_NEAR(predict("omp", 6, RUNS, 0.05, &info), 0.35316549794670127, 1e-12);
    CHECK(info.nonzeros == 24);
    CHECK_NEAR(predict("lars", 6, RUNS, PCE_CROSS_VALIDATE, &info), 0.3592536132946874, 1e-12);
    CHECK(info.nonzeros == 25);
    CHECK_NEAR(predict("ls", 6, RUNS, 0, &info), 0.15040965291723749, 1e-12);
}

static void repeating_every_run_changes_no_leave_one_out(void) {
    pce_solve_info once, twice;
    CHECK_NEAR(predict("lars", 6, TWICE, PCE_CROSS_VALIDATE, &twice),
               predict("lars", 6, RUNS, PCE_CROSS_VALIDATE, &once), 1e-12);
    CHECK_NEAR(predict("ls", 3, TWICE, 0, &twice), predict("ls", 3, RUNS, 0, &once), 1e-12);
    CHECK_RELATIVE(twice.leave_one_out, once.leave_one_out, 1e-12);
}

static void leave_one_out_respects_the_weights(void) {
    const double weights[] = {1, 1, M_SQRT2}, rhs[] = {0, 1, 4 * M_SQRT2};
    const double expected[] = {-3, -5.0 / 3, 3.5};
    double mean, direction[3], residuals[3];
    const pce_solve_info info = solve_dense("ls", 3, 1, weights, rhs, 0, &mean);
    CHECK_NEAR(info.leave_one_out, sqrt((9 + 25.0 / 9 + 2 * 3.5 * 3.5) / 3), 1e-14);
    for (size_t m = 0; m < 3; m++) {
        direction[m] = weights[m] / 2;
        residuals[m] = rhs[m] - weights[m] * mean;
    }
    pce_arena arena = {0};
    pce_leave_one_out estimate;
    pce_matrix *matrix = NULL;
    REQUIRE(pce_matrix_dense(3, 1, direction, &matrix, NULL) == PCE_OK);
    pce_leave_one_out_init(&estimate, &arena, &(pce_problem){.matrix = matrix});
    pce_matrix_free(matrix);
    REQUIRE(!arena.failed);
    pce_leave_one_out_add(&estimate, direction);
    pce_leave_one_out_error(&estimate, residuals);
    for (size_t m = 0; m < 3; m++) {
        CHECK_NEAR(estimate.residuals[m] / weights[m], expected[m], 1e-14);
    }
    pce_arena_free(&arena);
}

static void an_interpolant_has_no_leave_one_out(void) {
    const double powers[] = {1, 1, 1, -1, 0, 2, 1, 0, 4}, rhs[] = {2, 1, 17};
    double x[3];
    const pce_solve_info info = solve_dense("ls", 3, 3, powers, rhs, PCE_CROSS_VALIDATE, x);
    CHECK(info.outcome == PCE_SOLVED && isnan(info.leave_one_out));
    for (size_t n = 0; n < 3; n++) {
        CHECK_NEAR(x[n], (double)n + 1, 1e-14);
    }
}

/* For A = u vᵀ the answer is v (uᵀ b) / (‖u‖² ‖v‖²). */
static void least_squares_finds_the_rank_of_any_shape(void) {
    g_autoptr(pce_rng) rng = pce_rng_create(1, 0, 0);
    for (size_t round = 0; round < test_rounds(30); round++) {
        const size_t rows = 1 + pce_rng_below(rng, 30), columns = 1 + pce_rng_below(rng, 30);
        g_autofree double *u = test_normals(rng, rows), *v = test_normals(rng, columns);
        g_autofree double *rhs = test_normals(rng, rows);
        double entries[30 * 30], x[30];
        for (size_t n = 0; n < columns; n++) {
            pce_set_scaled(rows, v[n], u, entries + n * rows);
        }
        solve_dense("ls", rows, columns, entries, rhs, 0, x);
        const double factor = pce_dot(rows, u, rhs) / pce_dot(rows, u, u) / pce_dot(columns, v, v);
        for (size_t n = 0; n < columns; n++) {
            CHECK_NEAR(x[n], factor * v[n], 1e-11);
        }
    }
}

static void pursuits_meet_epsilon_or_say_that_they_cannot(void) {
    const char *const names[] = {"omp", "sp", "lars"};
    /* Columns: one twice, one of zeros, and another. The last two rows cannot be fitted. */
    const double entries[] = {1, 0, 0, 0, 1, 0, 0, 0, 0, 0, 0, 0, 0, 1, 0, 0}, rhs[] = {4, 2, 0, 1};
    for (size_t i = 0; i < COUNT(names); i++) {
        double x[4];
        pce_solve_info info = solve_dense(names[i], 4, 4, entries, rhs, 3, x);
        CHECK(info.outcome == PCE_SOLVED && info.nonzeros == 1);
        CHECK_NEAR(info.residual, sqrt(5), 1e-14);
        info = solve_dense(names[i], 4, 4, entries, rhs, 0.5, x);
        CHECK(info.outcome == PCE_INFEASIBLE && info.nonzeros == 2);
        CHECK_NEAR(info.residual, 1, 1e-14);
    }
}

/* The decoy, column 0, is closest to b = column 1 + column 2, and is no part of it. */
static void subspace_pursuit_drops_a_wrong_first_choice(void) {
    const double entries[] = {1, 1, 0.5, 0, 1, 0, 0, 0, 0, 1, 0, 0}, rhs[] = {1, 1, 0, 0};
    double x[3];
    const pce_solve_info info = solve_dense("sp", 4, 3, entries, rhs, 0, x);
    CHECK(x[0] == 0);
    CHECK_NEAR(info.residual, 0, 1e-15);
}

enum { ROWS = 30, COLUMNS = 70 };

/* log p(b) for prior variances γ, less a constant, from the covariance σ² I + A diag(γ) Aᵀ. */
static double log_evidence(const double *entries, const double *rhs, double sigma,
                           const double *priors) {
    double covariance[ROWS][ROWS] = {0}, solved[ROWS], sum = 0;
    for (size_t m = 0; m < ROWS; m++) {
        covariance[m][m] = sigma * sigma;
        solved[m] = rhs[m];
        for (size_t n = 0; n < COLUMNS; n++) {
            pce_add_scaled(ROWS, priors[n] * entries[n * ROWS + m], entries + n * ROWS,
                           covariance[m]);
        }
    }
    CHECK(LAPACKE_dposv(LAPACK_COL_MAJOR, 'L', ROWS, 1, covariance[0], ROWS, solved, ROWS) == 0);
    for (size_t m = 0; m < ROWS; m++) {
        sum -= log(covariance[m][m]) + rhs[m] * solved[m] / 2;
    }
    return sum;
}

/* A posterior mean has aᵀ r = σ² x / γ, which gives its prior variances back. */
static void no_single_change_raises_the_evidence_of_bcs(void) {
    g_autoptr(pce_rng) rng = pce_rng_create(2, 0, 0);
    for (size_t round = 0; round < test_rounds(3); round++) {
        g_autofree double *entries = test_normals(rng, (size_t)ROWS * COLUMNS);
        g_autofree double *rhs = test_normals(rng, ROWS);
        const double sigma = 0.4;
        double x[COLUMNS], priors[COLUMNS], residual[ROWS];
        const pce_solve_info info =
            solve_dense("bcs", ROWS, COLUMNS, entries, rhs, sigma * sqrt(ROWS), x);
        CHECK(info.nonzeros > 0 && info.steps > info.nonzeros);
        memcpy(residual, rhs, sizeof residual);
        for (size_t n = 0; n < COLUMNS; n++) {
            pce_add_scaled(ROWS, -x[n], entries + n * ROWS, residual);
        }
        for (size_t n = 0; n < COLUMNS; n++) {
            priors[n] = sigma * sigma * x[n] / pce_dot(ROWS, entries + n * ROWS, residual);
            CHECK(priors[n] >= 0);
        }
        const double reached = log_evidence(entries, rhs, sigma, priors);
        for (size_t n = 0; n < COLUMNS; n++) {
            const double own = priors[n], others[] = {0, own / 1.5, own * 1.5, 1e-3, 1e-2, 1e-1};
            for (size_t k = 0; k < COUNT(others); k++) {
                priors[n] = others[k];
                CHECK(log_evidence(entries, rhs, sigma, priors) <= reached + 0.005);
            }
            priors[n] = own;
        }
    }
}

static void least_squares_spans_several_panels(void) {
    enum { ROWS = 600, COLUMNS = 530 };
    g_autoptr(pce_rng) rng = pce_rng_create(9, 0, 0);
    g_autofree double *entries = test_normals(rng, (size_t)ROWS * COLUMNS),
                      *rhs = test_normals(rng, ROWS);
    double x[COLUMNS];
    solve_dense("ls", ROWS, COLUMNS, entries, rhs, 0, x);
    for (size_t n = 0; n < COLUMNS; n++) {
        pce_add_scaled(ROWS, -x[n], entries + n * ROWS, rhs);
    }
    for (size_t n = 0; n < COLUMNS; n++) {
        CHECK_NEAR(pce_dot(ROWS, entries + n * ROWS, rhs), 0, 1e-11);
    }
}

/* The total degree 12 in 8 inputs has 125970 terms, so only a small exponent reaches this one. */
static void adaptive_lars_finds_its_degree_and_exponent(void) {
    enum { POINTS = 150, INPUTS = 8 };
    g_autoptr(pce_rng) rng = pce_rng_create(2, 0, 0);
    g_autoptr(pce_basis) basis = test_basis("uniform*8", 1, 1);
    g_autofree double *points = test_points(basis, rng, POINTS);
    double values[POINTS];
    for (size_t m = 0; m < POINTS; m++) {
        const double *x = points + m * INPUTS;
        values[m] = pow(x[0], 12) + x[1] * x[2];
    }
    const pce_runs runs = {pce_basis_inputs(basis), POINTS, points, values};
    const pce_solver *solver = pce_solver_find("adaptive-lars");
    g_autoptr(pce_expansion) exact = NULL, capped = NULL;
    REQUIRE(solver->fit(&runs, PCE_ANY_DEGREE, &exact, NULL) == PCE_OK);
    REQUIRE(solver->fit(&runs, 4, &capped, NULL) == PCE_OK);
    CHECK_NEAR(pce_expansion_variance(exact), 1.0 / 25 - 1.0 / 169 + 1.0 / 9, 1e-12);
    CHECK(pce_expansion_cv_error(exact) < 1e-12);
    CHECK(pce_basis_degree(pce_expansion_basis(capped)) == 4);
    CHECK_NEAR(pce_expansion_cv_error(capped), 0.08, 0.04);
}

TEST_CASES(TEST(adaptive_lars_finds_its_degree_and_exponent),
           TEST(least_squares_spans_several_panels),
           TEST(fits_equal_those_of_other_implementations),
           TEST(repeating_every_run_changes_no_leave_one_out),
           TEST(leave_one_out_respects_the_weights), TEST(an_interpolant_has_no_leave_one_out),
           TEST(least_squares_finds_the_rank_of_any_shape),
           TEST(pursuits_meet_epsilon_or_say_that_they_cannot),
           TEST(subspace_pursuit_drops_a_wrong_first_choice),
           TEST(no_single_change_raises_the_evidence_of_bcs));
