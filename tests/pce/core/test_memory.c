#include "pce/core/memory.h"
#include "tests/support/check.h"

static void arrays_are_zeroed_and_aligned(void) {
    pce_arena arena = {0};
    for (size_t count = 1; count < 100; count += 7) {
        const double *values = PCE_NEW(&arena, double, count);
        REQUIRE(values);
        CHECK((uintptr_t)values % 64 == 0);
        CHECK(values[0] == 0 && values[count - 1] == 0);
    }
    pce_arena_free(&arena);
}

static void an_overflowing_size_fails(void) {
    pce_arena arena = {0};
    pce_error error;
    CHECK(PCE_NEW(&arena, double, SIZE_MAX / 4) == NULL);
    CHECK(arena.failed);
    CHECK(pce_arena_fail(&arena, &error) == PCE_NO_MEMORY);
    CHECK(pce_error_prefix(&error, "trial %d", 3) == PCE_NO_MEMORY);
    CHECK_CONTAINS(error.message, "trial 3: out of memory");
}

TEST_CASES(TEST(arrays_are_zeroed_and_aligned), TEST(an_overflowing_size_fails));
