/* The table of forms. */
#include "pce/inputs/distributions/distributions.h"

#include <stdio.h>
#include <string.h>
#include <strings.h>

#define LIST_FORM(name) &pce_form_##name,
static const pce_form *const forms[] = {PCE_FORMS(LIST_FORM)};

const pce_form *pce_form_at(size_t index) {
    return index < sizeof forms / sizeof(const pce_form *) ? forms[index] : NULL;
}

const char *pce_distribution_usage(size_t index) {
    return pce_form_at(index) ? pce_form_at(index)->usage : NULL;
}

pce_status pce_form_find(const char *name, size_t *index, pce_error *error) {
    char names[512] = "";
    for (*index = 0; pce_form_at(*index); ++*index) {
        if (strcasecmp(name, forms[*index]->name) == 0) {
            return PCE_OK;
        }
        const size_t used = strlen(names);
        snprintf(names + used, sizeof names - used, "%s, ", forms[*index]->name);
    }
    return pce_fail(error, PCE_INVALID,
                    "unknown distribution '%.200s' (choose from %sand put a name with spaces or "
                    "brackets in quotes)",
                    name, names);
}
