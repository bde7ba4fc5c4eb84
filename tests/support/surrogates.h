/* Surrogates with known answers. */
#ifndef TESTS_SUPPORT_SURROGATES_H
#define TESTS_SUPPORT_SURROGATES_H

#include "experiments/handles.h"

/* One output y on `scale`, whose polynomial is Σ slopes[i] φ_1(x_i). With a `doubt` above 0, its
 * constant term has 16 draws of that RMS. */
pce_surrogate *test_linear_surrogate(const char *inputs, const double *slopes,
                                     pce_output_scale scale, double doubt);

typedef void test_model(const double *x, size_t output_count, double *values);

/* Runs at random points. Declare it as g_auto(test_runs) runs = test_draw_runs(…). */
typedef struct {
    pce_run_table table;
    pce_inputs *inputs;
    double *points, *values;
} test_runs;

test_runs test_draw_runs(const char *inputs, test_model *model, size_t output_count, size_t count,
                         uint64_t seed);
/* The same at the points of `pcebench sample`. */
test_runs test_design_runs(const char *inputs, test_model *model, size_t output_count, size_t count,
                           uint64_t seed);
void test_runs_clear(test_runs *runs);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(test_runs, test_runs_clear)

/* It ends the case if the fit fails. */
pce_surrogate *test_fit(const pce_run_table *table, const pce_fit_settings *settings);

/* A copy by way of its file. */
pce_surrogate *test_reload(const pce_surrogate *surrogate);

/* errors [outputs] = the RMS error on other runs, over the RMS about their mean. */
void test_relative_errors(const pce_surrogate *surrogate, const test_runs *truth, double *errors);

bool test_has_finding(const pce_surrogate *surrogate, size_t output, const char *code);

#endif
