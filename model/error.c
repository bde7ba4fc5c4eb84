#include "model/error.h"

#include <stdarg.h>
#include <stdio.h>

void fwd_describe(fwd_error *error, fwd_status status, const char *format, ...) {
    if (error == NULL) {
        return;
    }
    va_list arguments;
    va_start(arguments, format);
    error->status = status;
    vsnprintf(error->message, sizeof error->message, format, arguments);
    va_end(arguments);
}
