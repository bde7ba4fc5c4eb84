/* Inputs that parse come back the same from their text and their JSON, and all their numbers are
 * sound. */
#include "pce/inputs/joint.h"
#include "pce/inputs/json.h"
#include "tests/fuzz/fuzz.h"

#include <math.h>

enum { INPUTS_PROBED = 2, DRAWS = 4 };

static void check_round_trips(const pce_inputs *inputs) {
    g_autoptr(pce_inputs) again = NULL;
    g_autofree char *first = pce_inputs_format(inputs);
    g_assert_true(pce_inputs_parse(first, &again, NULL) == PCE_OK);
    g_autofree char *second = pce_inputs_format(again);
    g_assert_cmpstr(first, ==, second);
    g_assert_true(pce_inputs_equal(inputs, again));

    json_t *object = pce_inputs_to_json(inputs); /* NULL for a name that is not UTF-8 */
    g_autoptr(pce_inputs) loaded = NULL;
    g_assert_true(!object || (pce_inputs_from_json(object, &loaded, NULL) == PCE_OK &&
                              pce_inputs_equal(inputs, loaded)));
    json_decref(object);
}

static void check_marginal(const pce_input *input) {
    static const double scores[] = {-40, -8.5, 8.5, 40};
    const pce_interval support = pce_input_support(input);
    double x[G_N_ELEMENTS(scores) + 2] = {0};
    pce_input_from_scores(input, G_N_ELEMENTS(scores), 1, scores, x + 2);
    x[0] = pce_input_quantile(input, 0, 0.3);
    x[1] = pce_input_quantile(input, MIN(pce_input_max_degree(input), 7), 0.6);
    for (size_t k = 0; k < G_N_ELEMENTS(x); k++) {
        g_assert_true(isfinite(x[k]) && x[k] >= support.lo && x[k] <= support.hi);
        g_assert_cmpfloat_with_epsilon(pce_input_below(input, x[k]) + pce_input_above(input, x[k]),
                                       1, 1e-6);
        g_assert_true(pce_input_density(input, x[k]) >= 0);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    g_autofree char *text = g_strndup((const char *)data, size);
    g_autoptr(pce_inputs) inputs = NULL;
    pce_error error;
    if (pce_inputs_parse(text, &inputs, &error) != PCE_OK) {
        return 0;
    }
    check_round_trips(inputs);
    const size_t count = pce_inputs_count(inputs);
    if (count <= INPUTS_PROBED) {
        g_autoptr(pce_rng) rng = pce_rng_create(1, 0, 0);
        double points[DRAWS * INPUTS_PROBED];
        pce_inputs_draw(inputs, rng, DRAWS, points);
        for (size_t m = 0; m < DRAWS; m++) {
            g_assert_true(pce_inputs_check_point(inputs, points + m * count, NULL) == PCE_OK);
        }
        for (size_t i = 0; i < count; i++) {
            check_marginal(pce_inputs_at(inputs, i));
        }
    }
    return 0;
}
