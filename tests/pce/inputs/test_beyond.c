/* Expansions past the outermost values of data. */
#include "pce/basis/sums.h"

#include "tests/support/check.h"

#include <pcebench/pce/expansion.h>

#include <math.h>

enum { DEGREE = 20, ROWS = 41 };

/* φ_1 + φ_3 + φ_DEGREE / 100, for rows that span [−1, 1]. */
static pce_expansion *expand(double cv_error) {
    double rows[ROWS];
    for (size_t m = 0; m < ROWS; m++) {
        rows[m] = 2.0 * (double)m / (ROWS - 1) - 1;
    }
    pce_inputs *inputs = NULL;
    pce_basis *basis = NULL;
    pce_expansion *expansion = NULL;
    REQUIRE(pce_inputs_from_rows(1, NULL, ROWS, rows, &inputs, NULL) == PCE_OK);
    REQUIRE(pce_basis_from_indices(inputs, 3, (uint16_t[]){1, 3, DEGREE}, &basis, NULL) == PCE_OK);
    REQUIRE(pce_expansion_create(basis, (double[]){1, 1, 0.01}, cv_error, &expansion, NULL) ==
            PCE_OK);
    pce_basis_free(basis);
    pce_inputs_free(inputs);
    return expansion;
}

static double value_at(const pce_expansion *expansion, double x) {
    double value = NAN;
    CHECK(pce_expansion_evaluate(expansion, 1, &x, &value, NULL) == PCE_OK);
    return value;
}

static double cubic(double x) {
    return sqrt(3) * x + sqrt(7) * (2.5 * x * x - 1.5) * x;
}

static void a_noisy_fit_goes_on_as_its_cubic_and_an_exact_one_whole(void) {
    pce_expansion *plain = expand(NAN), *exact = expand(1e-15), *noisy = expand(0.05);
    for (int k = -150; k <= 150; k++) {
        const double x = k / 100.0;
        CHECK(value_at(exact, x) == value_at(plain, x));
        CHECK(fabs(x) > 1 || value_at(noisy, x) == value_at(plain, x));
        CHECK(fabs(value_at(noisy, x) - cubic(x)) < 0.2);
    }
    CHECK(value_at(plain, 1.5) > 1e6);
    pce_expansion_free(plain);
    pce_expansion_free(exact);
    pce_expansion_free(noisy);
}

static void slopes_are_those_of_the_held_values(void) {
    static const double places[] = {-1.3, -1.002, 0.9, 1.002, 1.01, 1.3};
    pce_expansion *noisy = expand(0.05);
    const pce_basis *basis = pce_expansion_basis(noisy);
    for (size_t k = 0; k < COUNT(places); k++) {
        const double x = places[k], step = 1e-7;
        double slope = NAN;
        CHECK(pce_basis_gradient(basis, pce_expansion_coefficients(noisy), 1, &x, &slope, NULL) ==
              PCE_OK);
        CHECK_NEAR(slope, (value_at(noisy, x + step) - value_at(noisy, x - step)) / (2 * step),
                   1e-5);
    }
    pce_expansion_free(noisy);
}

TEST_CASES(TEST(a_noisy_fit_goes_on_as_its_cubic_and_an_exact_one_whole),
           TEST(slopes_are_those_of_the_held_values));
