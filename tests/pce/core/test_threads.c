#include "experiments/handles.h"
#include "tests/support/bases.h"
#include "tests/support/check.h"

#include <pcebench/pce/threads.h>

#include <omp.h>
#include <sys/wait.h>
#include <unistd.h>

static void holds_nest_and_give_the_threads_back(void) {
    omp_set_num_threads(3);
    const int outer = pce_blas_hold(), inner = pce_blas_hold();
    pce_blas_release(inner);
    CHECK(outer == 3 && omp_get_max_threads() == 1);
    pce_blas_release(outer);
    CHECK(omp_get_max_threads() == 3);
}

/* The alarm ends a child that hangs. */
static void both_sides_of_a_fork_go_on_with_threads(void) {
    enum { POINTS = 2000 };
    g_autoptr(pce_rng) rng = pce_rng_create(1, 0, 0);
    g_autoptr(pce_basis) basis = test_basis("uniform*8", 4, 1);
    g_autofree double *points = test_points(basis, rng, POINTS);
    double before[POINTS], after[POINTS];
    omp_set_num_threads(2);
    CHECK(pce_basis_norms(basis, POINTS, points, before, NULL, NULL) == PCE_OK);
    const pid_t child = fork();
    alarm(child == 0 ? 60 : 0);
    const bool same = pce_basis_norms(basis, POINTS, points, after, NULL, NULL) == PCE_OK &&
                      after[POINTS - 1] == before[POINTS - 1];
    if (child == 0) {
        _exit(!same);
    }
    int status = -1;
    CHECK(same && waitpid(child, &status, 0) == child && status == 0);
}

TEST_CASES(TEST(holds_nest_and_give_the_threads_back),
           TEST(both_sides_of_a_fork_go_on_with_threads));
