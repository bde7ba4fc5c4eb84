/* What every solver in the table that works on a matrix must do. */
#include "pce/basis/sums.h"

#include "experiments/handles.h"
#include "tests/support/bases.h"
#include "tests/support/check.h"

#include <math.h>
#include <omp.h>

enum { TERMS = 84, INPUTS = 3, MAX_ROWS = 200 };

static const double epsilons[] = {0, PCE_CROSS_VALIDATE};

typedef struct {
    size_t count;
    double points[MAX_ROWS * INPUTS], values[MAX_ROWS], weights[MAX_ROWS], truth[TERMS];
    const double *gradients;
} sample;

typedef struct {
    double x[TERMS];
    pce_solve_info info;
} answer;

static pce_basis *make_basis(void) {
    return test_basis("uniform*3", 6, 1);
}

/* Runs of an expansion with five terms, plus normal noise. */
static sample draw(uint64_t seed, size_t count, double noise) {
    g_autoptr(pce_basis) basis = make_basis();
    g_autoptr(pce_rng) rng = pce_rng_create(seed, 0, 0);
    sample made = {.count = count};
    for (size_t k = 0; k < 5; k++) {
        made.truth[k * k + pce_rng_below(rng, k + 1)] = pow(-0.5, (double)k);
    }
    pce_inputs_draw(pce_basis_inputs(basis), rng, count, made.points);
    CHECK(pce_basis_combine(basis, made.truth, count, made.points, made.values, NULL) == PCE_OK);
    for (size_t m = 0; m < count; m++) {
        made.values[m] += noise * pce_rng_normal(rng);
        made.weights[m] = 0.5 + pce_rng_uniform(rng);
    }
    return made;
}

static answer solve(const pce_solver *solver, const sample *data, double epsilon) {
    g_autoptr(pce_basis) basis = make_basis();
    const pce_runs runs = {pce_basis_inputs(basis), data->count,    data->points, data->values,
                           data->weights,           data->gradients};
    answer found = {0};
    pce_error error = {0};
    const pce_status status =
        pce_solve_runs(solver, basis, &runs, &(pce_solve_settings){.epsilon = epsilon}, found.x,
                       &found.info, &error);
    CHECK_THAT(status == PCE_OK, "%s: %s", solver->name, error.message);
    CHECK_THAT(found.info.outcome != PCE_STALLED, "%s stalled", solver->name);
    return found;
}

static void check_distance(const pce_solver *solver, const double *x, double scale,
                           const double *expected, double tolerance) {
    double distance = 0;
    for (size_t n = 0; n < TERMS; n++) {
        distance = hypot(distance, x[n] / scale - expected[n]);
    }
    CHECK_THAT(distance <= tolerance, "%s is off by %g, at scale %g", solver->name, distance,
               scale);
}

static void for_each_solver(void (*check)(const pce_solver *solver, double epsilon)) {
    for (size_t i = 0; pce_solver_at(i); i++) {
        for (size_t e = 0; e < COUNT(epsilons) && pce_solver_at(i)->solve; e++) {
            check(pce_solver_at(i), epsilons[e]);
        }
    }
}

#define EVERY_SOLVER(name)                                                                         \
    static void name##_for(const pce_solver *solver, double epsilon);                              \
    static void name(void) {                                                                       \
        for_each_solver(name##_for);                                                               \
    }                                                                                              \
    static void name##_for(const pce_solver *solver, double epsilon)

/* Least squares alone knows nothing of sparsity, and needs more rows than terms. */
EVERY_SOLVER(a_sparse_expansion_is_recovered) {
    for (uint64_t seed = 0; seed < test_rounds(5); seed++) {
        const sample data = draw(seed, solver == pce_solver_find("ls") ? 150 : 60, 0);
        const answer found = solve(solver, &data, epsilon);
        check_distance(solver, found.x, 1, data.truth, 1e-10);
        CHECK(found.info.outcome == PCE_SOLVED);
    }
}

/* The values alone are far too few. */
EVERY_SOLVER(derivatives_stand_in_for_runs) {
    g_autoptr(pce_basis) basis = make_basis();
    sample data = draw(1, solver == pce_solver_find("ls") ? 40 : 18, 0);
    double gradients[MAX_ROWS * INPUTS];
    CHECK(pce_basis_gradient(basis, data.truth, data.count, data.points, gradients, NULL) ==
          PCE_OK);
    gradients[4] = NAN;
    data.gradients = gradients;
    const answer found = solve(solver, &data, epsilon);
    check_distance(solver, found.x, 1, data.truth, 1e-10);
}

/* Against refits without each point, whose derivatives and repeat go with it. */
static void leave_one_out_leaves_out_whole_points(void) {
    g_autoptr(pce_basis) basis = make_basis();
    g_autoptr(pce_rng) rng = pce_rng_create(5, 0, 0);
    sample data = draw(4, 45, 0.1);
    g_autofree double *gradients = test_normals(rng, data.count * INPUTS);
    data.gradients = gradients;
    memcpy(data.points + INPUTS, data.points, INPUTS * sizeof(double));
    double squares = 0;
    for (size_t m = 0; m < data.count; m++) {
        sample others = data;
        others.weights[m] = others.weights[m < 2 ? 1 - m : m] = 0;
        const answer refit = solve(pce_solver_find("ls"), &others, 0);
        double value = 0;
        CHECK(pce_basis_combine(basis, refit.x, 1, data.points + m * INPUTS, &value, NULL) ==
              PCE_OK);
        squares += pow(data.weights[m] * (value - data.values[m]), 2);
    }
    CHECK_RELATIVE(solve(pce_solver_find("ls"), &data, 0).info.leave_one_out,
                   sqrt(squares / (double)data.count), 1e-9);
}

EVERY_SOLVER(the_scale_of_the_data_and_of_the_rows_does_not_matter) {
    const double scales[][2] = {{1e-150, 1}, {1e150, 1}, {1, 1e-150}, {1, 1e150}};
    for (size_t i = 0; i < COUNT(scales); i++) {
        sample data = draw(1, 150, 0);
        for (size_t m = 0; m < data.count; m++) {
            data.values[m] *= scales[i][0];
            data.weights[m] *= scales[i][1];
        }
        const answer found = solve(solver, &data, epsilon);
        check_distance(solver, found.x, scales[i][0], data.truth, 1e-10);
    }
}

EVERY_SOLVER(zero_data_give_zero) {
    sample data = draw(1, 20, 0);
    memset(data.values, 0, sizeof data.values);
    const answer found = solve(solver, &data, epsilon);
    CHECK(found.info.nonzeros == 0 && found.info.outcome == PCE_SOLVED);
}

EVERY_SOLVER(noise_is_not_amplified) {
    const sample data = draw(2, MAX_ROWS, 1e-3);
    const answer found = solve(solver, &data, epsilon);
    check_distance(solver, found.x, 1, data.truth, epsilon == 0 ? 1e-2 : 5e-3);
}

EVERY_SOLVER(a_few_rows_or_one_point_repeated_are_no_fault) {
    for (size_t count = 1; count <= 6; count++) {
        sample data = draw(count, count, 0.1);
        solve(solver, &data, epsilon);
        memset(data.points, 0, sizeof data.points);
        solve(solver, &data, epsilon);
    }
}

typedef struct {
    size_t calls, limit;
    double done;
} watcher;

static bool watch(void *context, double done) {
    watcher *seen = context;
    CHECK(done >= seen->done && done <= 1);
    seen->done = done;
    return ++seen->calls < seen->limit;
}

EVERY_SOLVER(a_monitor_sees_progress_and_can_cancel) {
    const sample data = draw(3, 60, 1e-3);
    g_autoptr(pce_basis) basis = make_basis();
    const pce_runs runs = {pce_basis_inputs(basis), data.count, data.points, data.values};
    watcher whole = {.limit = SIZE_MAX};
    pce_solve_settings settings = {.epsilon = epsilon, .monitor = {watch, &whole}};
    answer found;
    CHECK(pce_solve_runs(solver, basis, &runs, &settings, found.x, &found.info, NULL) == PCE_OK);
    CHECK(whole.done == 1 && (whole.calls > 10 || solver == pce_solver_find("ls")));
    for (size_t limit = 1; limit <= whole.calls; limit += 1 + whole.calls / 5) {
        watcher part = {.limit = limit};
        settings.monitor.context = &part;
        pce_error error = {0};
        CHECK(pce_solve_runs(solver, basis, &runs, &settings, found.x, &found.info, &error) ==
              PCE_CANCELLED);
        CHECK(part.calls == limit && error.status == PCE_CANCELLED);
    }
}

/* So many rows are condensed. The residual is measured on the rows themselves. */
EVERY_SOLVER(a_tall_problem_has_the_same_answer) {
    enum { ROWS = 4200 };
    g_autoptr(pce_basis) basis = test_basis("uniform*3", 3, 1);
    g_autoptr(pce_rng) rng = pce_rng_create(6, 0, 0);
    g_autofree double *points = test_points(basis, rng, ROWS), *values = g_new(double, ROWS);
    const double truth[TERMS] = {1, 0, -0.5, [7] = 0.25, [19] = 0.1}, noise = 1e-3;
    CHECK(pce_basis_combine(basis, truth, ROWS, points, values, NULL) == PCE_OK);
    for (size_t m = 0; m < ROWS; m++) {
        values[m] += noise * pce_rng_normal(rng);
    }
    const pce_runs runs = {pce_basis_inputs(basis), ROWS, points, values};
    const pce_solve_settings settings = {.epsilon =
                                             epsilon == 0 ? 1.02 * noise * sqrt(ROWS) : epsilon};
    answer found = {0};
    CHECK(pce_solve_runs(solver, basis, &runs, &settings, found.x, &found.info, NULL) == PCE_OK);
    check_distance(solver, found.x, 1, truth, noise / 2);
    if (solver == pce_solver_find("bpdn") && epsilon == 0) {
        CHECK_RELATIVE(found.info.residual, settings.epsilon, 1e-10);
    }
}

EVERY_SOLVER(the_thread_count_changes_no_bit) {
    const sample data = draw(3, MAX_ROWS, 1e-3);
    omp_set_num_threads(2);
    const answer two = solve(solver, &data, epsilon);
    omp_set_num_threads(1);
    const answer one = solve(solver, &data, epsilon);
    check_distance(solver, two.x, 1, one.x, 0);
}

TEST_CASES(TEST(a_monitor_sees_progress_and_can_cancel), TEST(a_tall_problem_has_the_same_answer),
           TEST(derivatives_stand_in_for_runs), TEST(leave_one_out_leaves_out_whole_points),
           TEST(the_thread_count_changes_no_bit), TEST(a_sparse_expansion_is_recovered),
           TEST(the_scale_of_the_data_and_of_the_rows_does_not_matter), TEST(zero_data_give_zero),
           TEST(noise_is_not_amplified), TEST(a_few_rows_or_one_point_repeated_are_no_fault));
