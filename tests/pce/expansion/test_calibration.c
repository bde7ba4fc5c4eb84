#include "pce/expansion/calibration.h"
#include "tests/support/bases.h"
#include "tests/support/check.h"
#include "tests/support/surrogates.h"

enum { DRAWS = 4 };

/* The expansion is 0, and its draws are the constants ±`size`, made for an error of 1. */
static pce_expansion *calibrate(double size, double value, pce_error_estimate estimate) {
    g_autoptr(pce_basis) basis = test_basis("uniform", 0, 1);
    const double zero = 0, draws[DRAWS] = {size, -size, size, -size};
    const double points[] = {-0.5, 0.5}, values[] = {value, -value};
    const pce_expansion_parts parts = {basis, &zero, 1, .draw_count = DRAWS, .draws = draws};
    estimate.runs = &(pce_runs){pce_basis_inputs(basis), 2, points, .values = values};
    pce_expansion *expansion = NULL;
    REQUIRE(pce_calibrate(&parts, &estimate, &expansion, NULL) == PCE_OK);
    return expansion;
}

static void the_draws_and_the_remainder_add_up_to_the_error(void) {
    g_autoptr(pce_rng) rng = pce_rng_create(1, 0, 0);
    for (size_t round = 0; round < test_rounds(20); round++) {
        const double error = exp(3 * pce_rng_normal(rng)), noise = error * pce_rng_uniform(rng);
        g_autoptr(pce_expansion) made = calibrate(
            exp(pce_rng_normal(rng)), 0, (pce_error_estimate){.error = error, .noise = noise});
        const pce_expansion_parts *parts = pce_expansion_parts_of(made);
        CHECK_RELATIVE(parts->cv_error, error, 1e-14);
        CHECK_RELATIVE(hypot(parts->draws[0], parts->remainder), error, 1e-12);
        CHECK(parts->remainder >= noise * (1 - 1e-12) && parts->draws[0] > 0);
    }
}

static void no_estimate_is_under_the_misses_at_the_runs(void) {
    g_autoptr(pce_expansion) made = calibrate(0.5, 8, (pce_error_estimate){.error = 1});
    CHECK_RELATIVE(pce_expansion_cv_error(made), 8, 1e-14);
    CHECK_RELATIVE(pce_expansion_parts_of(made)->draws[0], 4, 1e-14);
}

static void without_an_estimate_there_are_no_error_bars(void) {
    g_autoptr(pce_expansion) made = calibrate(0.5, 8, (pce_error_estimate){.error = NAN});
    CHECK(isnan(pce_expansion_cv_error(made)) && pce_expansion_parts_of(made)->draw_count == 0);
}

TEST_CASES(TEST(the_draws_and_the_remainder_add_up_to_the_error),
           TEST(no_estimate_is_under_the_misses_at_the_runs),
           TEST(without_an_estimate_there_are_no_error_bars));
