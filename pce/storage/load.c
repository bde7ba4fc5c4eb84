/* Surrogates from files and streams. */
#include <pcebench/pce/surrogate.h>

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Reads to the end, or to just past the limit. NULL on failure. */
static char *read_stream(FILE *stream, size_t *length) {
    char *text = NULL;
    *length = 0;
    for (size_t room = 1 << 16; !feof(stream) && *length <= PCE_MAX_SURROGATE_BYTES; room *= 2) {
        char *grown = realloc(text, room + 1);
        *length += grown ? fread(grown + *length, 1, room + 1 - *length, stream) : 0;
        if (!grown || ferror(stream)) {
            free(grown ? grown : text);
            return NULL;
        }
        text = grown;
    }
    return text;
}

pce_status pce_surrogate_load(const char *path, pce_surrogate **surrogate, pce_error *error) {
    *surrogate = NULL;
    FILE *stream = strcmp(path, "-") == 0 ? stdin : fopen(path, "re");
    size_t length = 0;
    char *text = stream ? read_stream(stream, &length) : NULL;
    const pce_status status =
        text ? pce_surrogate_parse(text, length, surrogate, error)
             : pce_fail(error, PCE_INVALID, "cannot read it: %s", strerror(errno));
    if (status != PCE_OK) {
        pce_error_prefix(error, "%s", stream == stdin ? "standard input" : path);
    }
    if (stream && stream != stdin) {
        fclose(stream);
    }
    free(text);
    return status;
}
