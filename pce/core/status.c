#include <pcebench/pce/status.h>

#include "pce/core/memory.h"

#include <ctype.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

enum { LONGEST_NAME = 100 }; /* of a mistyped one, the rest is not read */

const char *pce_version(void) {
    return PCEBENCH_VERSION;
}

const char *pce_status_message(pce_status status) {
    static const char *const messages[] = {
        [PCE_OK] = "success",
        [PCE_INVALID] = "invalid input",
        [PCE_TOO_LARGE] = "past a limit of size",
        [PCE_NO_MEMORY] = "out of memory",
        [PCE_IO] = "reading or writing failed",
        [PCE_FAILED] = "the work failed",
        [PCE_CANCELLED] = "cancelled",
    };
    return status <= PCE_CANCELLED ? messages[status] : "unknown status";
}

pce_status pce_fail(pce_error *error, pce_status status, const char *format, ...) {
    if (error) {
        error->status = status;
        va_list arguments;
        va_start(arguments, format);
        vsnprintf(error->message, sizeof error->message, format, arguments);
        va_end(arguments);
    }
    return status;
}

/* The fewest insertions, deletions and changes that turn one word into the other. */
static size_t edit_distance(const char *from, const char *to) {
    const size_t length = strnlen(to, LONGEST_NAME);
    size_t row[LONGEST_NAME + 1];
    for (size_t j = 0; j <= length; j++) {
        row[j] = j;
    }
    for (; *from; from++) {
        size_t diagonal = row[0]++;
        for (size_t j = 1; j <= length; j++) {
            const size_t change =
                diagonal + (tolower((unsigned char)*from) != tolower((unsigned char)to[j - 1]));
            diagonal = row[j];
            row[j] = pce_min_size(change, pce_min_size(row[j], row[j - 1]) + 1);
        }
    }
    return row[length];
}

pce_status pce_fail_unknown(pce_error *error, const char *kind, const char *name, size_t count,
                            const char *const *known) {
    char all[sizeof error->message] = "";
    const char *closest = NULL;
    const size_t length = strlen(name);
    size_t least = length > 3 ? 3 : 2;
    for (size_t k = 0; k < count; k++) {
        const bool shortened = length > 2 && strncmp(known[k], name, length) == 0;
        const size_t distance = shortened ? 1 : edit_distance(known[k], name), used = strlen(all);
        if (distance < least) {
            least = distance;
            closest = known[k];
        }
        snprintf(all + used, sizeof all - used, "%s%s", k > 0 ? ", " : "", known[k]);
    }
    return closest ? pce_fail(error, PCE_INVALID, "unknown %s '%.100s'; did you mean '%s'?", kind,
                              name, closest)
                   : pce_fail(error, PCE_INVALID, "unknown %s '%.100s'; choose from %s", kind, name,
                              all);
}

pce_status pce_error_prefix(pce_error *error, const char *format, ...) {
    if (!error) {
        return PCE_FAILED;
    }
    char context[sizeof error->message];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(context, sizeof context, format, arguments);
    va_end(arguments);
    const pce_error cause = *error;
    return pce_fail(error, cause.status, "%s: %s", context, cause.message);
}
