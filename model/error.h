#ifndef MODEL_ERROR_H
#define MODEL_ERROR_H

#include <pcebench/model.h>

/* Fills `error`, unless it is NULL, in printf's style. */
void fwd_describe(fwd_error *error, fwd_status status, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

#define FWD_FAIL(error, status, ...)                                                               \
    (fwd_describe((error), (status), __VA_ARGS__), (fwd_status)(status))
#define FWD_OUT_OF_MEMORY(error) FWD_FAIL((error), FWD_NO_MEMORY, "out of memory")

#endif
