#include "pce/expansion/expansion.h"

#include "tests/support/surrogates.h"

#include "tests/support/bases.h"
#include "tests/support/check.h"

#include <gsl/gsl_statistics_double.h>
#include <math.h>

pce_surrogate *test_linear_surrogate(const char *inputs, const double *slopes,
                                     pce_output_scale scale, double doubt) {
    enum { DRAWS = 16 };
    g_autoptr(pce_basis) basis = test_basis(inputs, 1, 1);
    const size_t size = pce_basis_size(basis);
    g_autofree double *coefficients = g_new0(double, size), *draws = g_new0(double, (DRAWS * size));
    for (size_t n = 1; n < size; n++) {
        const pce_factor *factor = NULL;
        pce_basis_term(basis, n, &factor);
        coefficients[n] = slopes[factor->input];
    }
    for (size_t r = 0; r < DRAWS; r++) {
        draws[r * size] = r % 2 ? doubt : -doubt;
    }
    const pce_expansion_parts parts = {
        basis, coefficients, doubt, scale, .draw_count = doubt > 0 ? DRAWS : 0, .draws = draws};
    pce_expansion *expansion = NULL;
    pce_surrogate *surrogate = NULL;
    REQUIRE(pce_expansion_assemble(&parts, &expansion, NULL) == PCE_OK);
    REQUIRE(pce_surrogate_create(pce_basis_inputs(basis), &surrogate, NULL) == PCE_OK);
    REQUIRE(pce_surrogate_add(surrogate, "y", expansion, NULL) == PCE_OK);
    return surrogate;
}

test_runs test_draw_runs(const char *inputs, test_model *model, size_t output_count, size_t count,
                         uint64_t seed) {
    test_runs runs = {.inputs = test_inputs(inputs)};
    const size_t dimension = pce_inputs_count(runs.inputs);
    runs.points = g_new(double, (count * dimension));
    runs.values = g_new(double, (count * output_count));
    g_autoptr(pce_rng) rng = pce_rng_create(seed, 0, 0);
    pce_inputs_draw(runs.inputs, rng, count, runs.points);
    for (size_t m = 0; m < count; m++) {
        model(runs.points + m * dimension, output_count, runs.values + m * output_count);
    }
    runs.table =
        (pce_run_table){runs.inputs, count, runs.points, output_count, .values = runs.values};
    return runs;
}

test_runs test_design_runs(const char *inputs, test_model *model, size_t output_count, size_t count,
                           uint64_t seed) {
    const test_runs runs = test_draw_runs(inputs, model, output_count, count, seed);
    g_autoptr(pce_basis) basis = test_basis(inputs, 0, 1);
    g_autoptr(pce_rng) rng = pce_rng_create(seed, 0, 0);
    REQUIRE(pce_strategy_find("sobol")->draw_nested(basis, rng, count, runs.points, NULL) ==
            PCE_OK);
    for (size_t m = 0; m < count; m++) {
        model(runs.points + m * pce_inputs_count(runs.inputs), output_count,
              runs.values + m * output_count);
    }
    return runs;
}

void test_runs_clear(test_runs *runs) {
    pce_inputs_free(runs->inputs);
    g_free(runs->points);
    g_free(runs->values);
}

pce_surrogate *test_fit(const pce_run_table *table, const pce_fit_settings *settings) {
    pce_surrogate *surrogate = NULL;
    pce_error error = {0};
    const pce_status status = pce_surrogate_fit(table, settings, &surrogate, &error);
    REQUIRE(CHECK_THAT(status == PCE_OK, "%s", error.message));
    return surrogate;
}

pce_surrogate *test_reload(const pce_surrogate *surrogate) {
    g_autofree char *text = NULL;
    pce_surrogate *loaded = NULL;
    REQUIRE(pce_surrogate_format(surrogate, &text, NULL) == PCE_OK);
    REQUIRE(pce_surrogate_parse(text, strlen(text), &loaded, NULL) == PCE_OK);
    return loaded;
}

void test_relative_errors(const pce_surrogate *surrogate, const test_runs *truth, double *errors) {
    const size_t count = truth->table.count, outputs = truth->table.output_count;
    g_autofree double *values = g_new(double, (count * outputs));
    REQUIRE(pce_surrogate_evaluate(surrogate, count, truth->points, values, NULL) == PCE_OK);
    for (size_t k = 0; k < outputs; k++) {
        double norm = 0;
        for (size_t m = 0; m < count; m++) {
            norm = hypot(norm, values[m * outputs + k] - truth->values[m * outputs + k]);
        }
        errors[k] = norm / sqrt(gsl_stats_tss(truth->values + k, outputs, count));
    }
}

bool test_has_finding(const pce_surrogate *surrogate, size_t output, const char *code) {
    const pce_assessment *assessment = pce_surrogate_assessment(surrogate, output);
    bool found = false;
    for (size_t k = 0; k < assessment->finding_count; k++) {
        found = found || g_str_equal(assessment->findings[k].code, code);
    }
    return found;
}
