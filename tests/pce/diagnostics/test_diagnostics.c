#include "tests/support/bases.h"
#include "tests/support/check.h"

#include <math.h>

static pce_diagnostics diagnose(size_t rows, size_t columns, const double *values,
                                size_t sparsity) {
    pce_matrix *matrix = NULL;
    pce_diagnostics found = {0};
    REQUIRE(pce_matrix_dense(rows, columns, values, &matrix, NULL) == PCE_OK);
    CHECK(pce_diagnose(matrix, sparsity, &found, NULL) == PCE_OK);
    pce_matrix_free(matrix);
    return found;
}

/* Three unit vectors at 120°. The Gram matrix of two has eigenvalues 1/2 and 3/2. */
static void a_tight_frame_has_its_known_values(void) {
    const double frame[] = {M_SQRT2, 0, -M_SQRT1_2, sqrt(1.5), -M_SQRT1_2, -sqrt(1.5)};
    const double constants[] = {0, 0.5, 1};
    for (size_t sparsity = 1; sparsity <= 3; sparsity++) {
        const pce_diagnostics found = diagnose(2, 3, frame, sparsity);
        CHECK(found.rip_exact);
        CHECK_NEAR(found.rip, constants[sparsity - 1], 1e-14);
        CHECK_NEAR(found.coherence, 0.5, 1e-14);
        CHECK_NEAR(found.bound, M_SQRT2, 1e-14);
        CHECK_NEAR(found.gram_condition, 1, 1e-14);
    }
    const pce_diagnostics graded = diagnose(2, 2, (double[]){1, 0, 0, 1e-12}, 0);
    CHECK_RELATIVE(graded.gram_condition, 1e24, 1e-12);
    CHECK(graded.coherence == 0 && isnan(graded.rip));
}

/* Orthonormal columns but for s, spread over several tiles, with cosines of c between them. Then
 * δ_s = (s − 1) c, and the greedy search must find it. */
static void the_lower_bound_finds_a_planted_set(void) {
    enum { COLUMNS = 600, ROWS = COLUMNS + 1 };
    static const size_t planted[] = {3, 77, 300, 513, 599};
    g_autofree double *values = g_new0(double, ((size_t)ROWS * COLUMNS));
    for (size_t n = 0; n < COLUMNS; n++) {
        values[n * ROWS + n] = sqrt(ROWS);
    }
    for (size_t k = 0; k < COUNT(planted); k++) {
        values[planted[k] * ROWS + planted[k]] = sqrt(0.8 * ROWS);
        values[planted[k] * ROWS + COLUMNS] = sqrt(0.2 * ROWS);
    }
    const pce_diagnostics found = diagnose(ROWS, COLUMNS, values, COUNT(planted));
    CHECK(!found.rip_exact);
    CHECK_NEAR(found.rip, 0.8, 1e-12);
    CHECK_NEAR(found.coherence, 0.2, 1e-12);
    CHECK_NEAR(found.gram_condition, 1.8 / 0.8, 1e-12);
}

static pce_diagnostics diagnose_design(const char *strategy, const char *text, size_t count) {
    pce_basis *basis = test_basis(text, 10, 1);
    pce_diagnostics found = {0};
    pce_rng *rng = pce_rng_create(1, 0, 0);
    CHECK(pce_diagnose_design(pce_strategy_find(strategy), NULL, basis, rng, count, 11, &found,
                              NULL) == PCE_OK);
    pce_rng_free(rng);
    pce_basis_free(basis);
    return found;
}

static void weighted_designs_are_near_isometries(void) {
    static const char *const strategies[] = {"induced", "asymptotic", "coherence"};
    for (size_t k = 0; k < COUNT(strategies); k++) {
        CHECK(diagnose_design(strategies[k], "normal", 3000).rip < 0.25);
    }
    CHECK(diagnose_design("mc", "normal", 3000).rip > 0.9);
    /* Legendre polynomials reach √(2p + 1) at the ends, and their envelope is √2. */
    CHECK_NEAR(diagnose_design("sobol", "uniform", 4096).bound, sqrt(21), 0.1);
    CHECK_NEAR(diagnose_design("asymptotic", "uniform", 4096).bound, M_SQRT2, 0.03);
}

TEST_CASES(TEST(a_tight_frame_has_its_known_values), TEST(the_lower_bound_finds_a_planted_set),
           TEST(weighted_designs_are_near_isometries));
