/* Inputs that parse have a text that parses to the same inputs. */
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    g_autofree char *text = g_strndup((const char *)data, size);
    g_autoptr(pce_inputs) inputs = NULL;
    g_autoptr(pce_inputs) again = NULL;
    pce_error error;
    if (pce_inputs_parse(text, &inputs, &error) == PCE_OK) {
        g_autofree char *first = pce_inputs_format(inputs);
        g_assert_true(pce_inputs_parse(first, &again, &error) == PCE_OK);
        g_autofree char *second = pce_inputs_format(again);
        g_assert_cmpstr(first, ==, second);
    }
    return 0;
}
