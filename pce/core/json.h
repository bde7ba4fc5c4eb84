/* JSON. What makes a value returns NULL when out of memory, and what takes one owns it and
 * passes a NULL on, so that one check at the end serves. */
#ifndef PCE_CORE_JSON_H
#define PCE_CORE_JSON_H

#include <pcebench/pce/status.h>

#include <jansson.h>

static inline double pce_json_number_or(const json_t *value, double otherwise) {
    return json_is_number(value) ? json_number_value(value) : otherwise;
}

json_t *pce_number_json(double value); /* null unless it is finite */
json_t *pce_numbers_json(size_t count, const double *values);

json_t *pce_json_append(json_t *array, json_t *item);
json_t *pce_json_set(json_t *object, const char *key, json_t *value);

/* On one line. */
pce_status pce_json_write(FILE *stream, json_t *value, pce_error *error);

/* An object of a list, a member to a line. Jansson's own indentation would give every degree of
 * every term a line. */
pce_status pce_json_write_item(FILE *stream, json_t *object, bool first, pce_error *error);

#endif
