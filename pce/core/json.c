#include "pce/core/json.h"

#include <math.h>

json_t *pce_number_json(double value) {
    return isfinite(value) ? json_real(value) : json_null();
}

json_t *pce_numbers_json(size_t count, const double *values) {
    json_t *array = json_array();
    for (size_t k = 0; k < count; k++) {
        array = pce_json_append(array, pce_number_json(values[k]));
    }
    return array;
}

json_t *pce_json_append(json_t *array, json_t *item) {
    if (json_array_append_new(array, item) != 0) {
        json_decref(array);
        return NULL;
    }
    return array;
}

json_t *pce_json_set(json_t *object, const char *key, json_t *value) {
    if (json_object_set_new(object, key, value) != 0) {
        json_decref(object);
        return NULL;
    }
    return object;
}

pce_status pce_json_write(FILE *stream, json_t *value, pce_error *error) {
    const bool written = value && json_dumpf(value, stream, JSON_COMPACT | JSON_ENCODE_ANY) == 0;
    json_decref(value);
    return written ? PCE_OK
                   : pce_fail(error, PCE_INVALID, "a name is not UTF-8 text, or memory ran out");
}

pce_status pce_json_write_item(FILE *stream, json_t *object, bool first, pce_error *error) {
    pce_status status = object ? PCE_OK : pce_json_write(stream, NULL, error);
    const char *key = NULL, *lead = first ? "\n    {" : ",\n    {";
    json_t *value = NULL;
    json_object_foreach(object, key, value) {
        fprintf(stream, "%s\"%s\": ", lead, key);
        status = status == PCE_OK ? pce_json_write(stream, json_incref(value), error) : status;
        lead = json_object_size(object) > 3 ? ",\n     " : ", ";
    }
    fputc('}', stream);
    json_decref(object);
    return status;
}
