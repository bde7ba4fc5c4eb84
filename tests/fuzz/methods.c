/* The name of a method that parses is itself a method, and the same one. */
#include "experiments/studies/method.h"
#include "tests/fuzz/fuzz.h"

#include <pcebench/study.h>

static void parse_for(const char *inputs_text, const char *text, bool skip_missing) {
    g_autoptr(pce_inputs) inputs = NULL;
    study_methods methods, again;
    pce_error error;
    g_assert_true(pce_inputs_parse(inputs_text, &inputs, &error) == PCE_OK);
    if (study_methods_parse(text, skip_missing, inputs, NULL, &methods, &error) != PCE_OK) {
        return;
    }
    for (size_t k = 0; k < methods.count; k++) {
        const study_method *method = &methods.at[k];
        g_assert_true(study_methods_parse(method->name, false, inputs, NULL, &again, &error) ==
                      PCE_OK);
        g_assert_true(again.count == 1 && again.at[0].strategy == method->strategy &&
                      again.at[0].solver == method->solver);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    g_autofree char *text = g_strndup((const char *)data, size);
    parse_for("uniform normal", text, false);
    parse_for("exponential", text, true);
    return 0;
}
