#include "tests/support/check.h"

#include <dlfcn.h>
#include <gsl/gsl_cblas.h>

/* GSL brings its own CBLAS, which is ten times slower and wins if it is loaded first. */
static void cblas_resolves_to_openblas(void) {
    const double x[] = {3, 4};
    CHECK(cblas_ddot(2, x, 1, x, 1) == 25);
    static const char *const names[] = {"cblas_ddot", "cblas_dgemm", "cblas_dgemv", "cblas_sgemm"};
    for (size_t k = 0; k < COUNT(names); k++) {
        Dl_info source;
        REQUIRE(dladdr(dlsym(RTLD_DEFAULT, names[k]), &source));
        CHECK_CONTAINS(source.dli_fname, "openblas");
    }
}

TEST_CASES(TEST(cblas_resolves_to_openblas));
