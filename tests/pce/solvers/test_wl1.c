#include "tests/support/bases.h"
#include "tests/support/check.h"

#include <math.h>

/* With one run, min Σ ω |x| puts everything on the term with the largest |φ| / ω. */
static void check_single_run(const char *input, double point, size_t term, double value_of_term) {
    pce_basis *basis = test_basis(input, 2, 1);
    const pce_runs runs = {pce_basis_inputs(basis), 1, &point, &(double){1}, NULL};
    double x[3];
    pce_solve_info info;
    REQUIRE(pce_solve_runs(pce_solver_find("wl1"), basis, &runs, &(pce_solve_settings){0}, x, &info,
                           NULL) == PCE_OK);
    CHECK(info.nonzeros == 1);
    CHECK_RELATIVE(x[term], 1 / value_of_term, 1e-14);
    pce_basis_free(basis);
}

static void the_weights_decide_between_terms(void) {
    /* Below its supremum no Jacobi polynomial beats the constant, however large it is. */
    check_single_run("uniform", 0.999, 0, 1);
    check_single_run("beta(2,5)", 0.999, 0, 1);
    check_single_run("beta(0.2,0.3)", 0.1, 0, 1);
    /* Hermite: ξ / √3 passes 1 at 1.732, and (ξ² − 1) / √10 passes that at 2.267. */
    check_single_run("normal", 1.73, 0, 1);
    check_single_run("normal", 1.74, 1, 1.74);
    check_single_run("normal", 2.26, 1, 2.26);
    check_single_run("normal", 2.27, 2, (2.27 * 2.27 - 1) / M_SQRT2);
}

TEST_CASES(TEST(the_weights_decide_between_terms));
