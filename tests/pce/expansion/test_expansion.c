#include "tests/support/bases.h"
#include "tests/support/check.h"

#include <math.h>

static void moments_and_indices_come_from_the_coefficients(void) {
    pce_inputs *inputs = test_inputs("normal*3");
    const uint16_t indices[] = {1, 0, 0, 0, 0, 0, 1, 2, 0, 0, 0, 5, 0, 1, 0};
    const double coefficients[] = {2, 7, -1, 0, 3};
    pce_basis *basis = NULL;
    pce_expansion *expansion = NULL;
    REQUIRE(pce_basis_from_indices(inputs, 5, indices, &basis, NULL) == PCE_OK);
    REQUIRE(pce_expansion_create(basis, coefficients, 0.5, &expansion, NULL) == PCE_OK);
    CHECK(pce_basis_size(pce_expansion_basis(expansion)) == 4);
    CHECK(pce_expansion_mean(expansion) == 7);
    CHECK_RELATIVE(pce_expansion_variance(expansion), 14, 1e-15);
    double main_indices[3], total_indices[3];
    pce_expansion_sobol(expansion, main_indices, total_indices);
    const double main_parts[] = {4, 9, 0}, total_parts[] = {5, 10, 0};
    for (size_t i = 0; i < 3; i++) {
        CHECK_NEAR(main_indices[i], main_parts[i] / 14, 1e-15);
        CHECK_NEAR(total_indices[i], total_parts[i] / 14, 1e-15);
    }
    double value = 0;
    CHECK(pce_expansion_evaluate(expansion, 1, (double[]){0.5, 2, 9}, &value, NULL) == PCE_OK);
    CHECK_RELATIVE(value, 7 + 2 * 0.5 + 3 * 2 - 0.5 * 3 / M_SQRT2, 1e-15);
    pce_expansion_free(expansion);
    pce_basis_free(basis);
    pce_inputs_free(inputs);
}

static void an_expansion_of_zero_has_no_terms_and_no_indices(void) {
    pce_basis *basis = test_basis("uniform", 1, 1);
    pce_expansion *expansion = NULL;
    CHECK(pce_expansion_create(basis, (double[]){0, NAN}, NAN, &expansion, NULL) == PCE_INVALID);
    REQUIRE(pce_expansion_create(basis, (double[]){0, 0}, NAN, &expansion, NULL) == PCE_OK);
    double value = 1, main_index = 0, total_index = 0;
    CHECK(pce_expansion_evaluate(expansion, 1, &(double){0.3}, &value, NULL) == PCE_OK);
    pce_expansion_sobol(expansion, &main_index, &total_index);
    CHECK(value == 0 && pce_expansion_variance(expansion) == 0);
    CHECK(isnan(main_index) && isnan(total_index));
    pce_expansion_free(expansion);
    pce_basis_free(basis);
}

TEST_CASES(TEST(moments_and_indices_come_from_the_coefficients),
           TEST(an_expansion_of_zero_has_no_terms_and_no_indices));
