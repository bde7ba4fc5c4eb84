#include "pce/runs/bounds.h"
#include "tests/support/check.h"
#include "tests/support/surrogates.h"

static pce_interval bounds_of(const test_runs *runs) {
    return pce_runs_bounds(
        &(pce_runs){runs->inputs, runs->table.count, runs->points, .values = runs->values});
}

static void saturating(const double *x, size_t count G_GNUC_UNUSED, double *y) {
    y[0] = x[1] > 1.5 ? NAN : fmin(fmax(x[0] + x[1], -0.5), 1);
}

static void rounded(const double *x, size_t count G_GNUC_UNUSED, double *y) {
    y[0] = round(x[0] + x[1]);
}

static void bowl(const double *x, size_t count G_GNUC_UNUSED, double *y) {
    y[0] = x[0] * x[0] + x[1] * x[1];
}

static void a_plateau_is_a_bound_and_rounding_is_none(void) {
    for (uint64_t seed = 0; seed < 5; seed++) {
        g_auto(test_runs) flat = test_draw_runs("normal*2", saturating, 1, 60, seed);
        CHECK(bounds_of(&flat).lo == -0.5 && bounds_of(&flat).hi == 1);
        g_auto(test_runs) steps = test_draw_runs("uniform*2", rounded, 1, 400, seed);
        CHECK(!pce_has_bound(bounds_of(&steps)));
    }
}

static void the_ties_of_a_grid_are_no_bound(void) {
    static const char *const lists[] = {"normal*2", "integers(-2,2)*2"};
    for (size_t k = 0; k < COUNT(lists); k++) {
        g_auto(test_runs) runs = test_draw_runs(lists[k], bowl, 1, 9, 1);
        for (size_t m = 0; m < 9; m++) {
            runs.points[2 * m] = (double)(m % 3) - 1;
            runs.points[2 * m + 1] = floor((double)m / 3) - 1;
            bowl(runs.points + 2 * m, 1, runs.values + m);
        }
        CHECK(!pce_has_bound(bounds_of(&runs)));
    }
}

TEST_CASES(TEST(a_plateau_is_a_bound_and_rounding_is_none), TEST(the_ties_of_a_grid_are_no_bound));
