/* Each NAME.c here is a libFuzzer target for one parser. scripts/fuzz builds and runs them. */
#ifndef TESTS_FUZZ_FUZZ_H
#define TESTS_FUZZ_FUZZ_H

#include "experiments/handles.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

#endif
