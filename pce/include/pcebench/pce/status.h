/* How calls fail. The library never prints or exits, and holds no mutable global state. */
#ifndef PCEBENCH_PCE_STATUS_H
#define PCEBENCH_PCE_STATUS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
#define PCE_BEGIN_API _Pragma("GCC visibility push(default)") extern "C" {
#define PCE_END_API                                                                                \
    }                                                                                              \
    _Pragma("GCC visibility pop")
#else
#define PCE_BEGIN_API _Pragma("GCC visibility push(default)")
#define PCE_END_API _Pragma("GCC visibility pop")
#endif

PCE_BEGIN_API

typedef enum {
    PCE_OK,
    PCE_INVALID,   /* a bad argument, option or file */
    PCE_TOO_LARGE, /* past a stated limit of size */
    PCE_NO_MEMORY,
    PCE_IO,        /* the system could not read or write */
    PCE_FAILED,    /* the input was good, but the work did not succeed */
    PCE_CANCELLED, /* a monitor asked to stop */
} pce_status;

/* The last argument of every call that can fail, written only on failure. It may be NULL. */
typedef struct {
    pce_status status;
    char message[1024]; /* names the bad value; lower case, no full stop */
} pce_error;

const char *pce_status_message(pce_status status);

/* Fills `error` in printf's style and returns `status`. For descriptors written by the caller. */
pce_status pce_fail(pce_error *error, pce_status status, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* Fails with "unknown KIND 'NAME'", and the closest of the `known` names, or all if none is close.
 */
pce_status pce_fail_unknown(pce_error *error, const char *kind, const char *name, size_t count,
                            const char *const *known);

/* Puts "CONTEXT: " before the message of a call that has failed, and returns its status. */
pce_status pce_error_prefix(pce_error *error, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* Watches long work. `proceed` gets the share that is done, from 0 to 1, and returns false to
 * cancel it. Any of the library's threads may call it, but only one at a time. It may be NULL. */
typedef struct {
    bool (*proceed)(void *context, double done);
    void *context;
} pce_monitor;

/* The release of the library that is loaded, as "MAJOR.MINOR.PATCH". */
const char *pce_version(void);

PCE_END_API

#endif
