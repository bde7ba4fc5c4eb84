/* The table of forms. */
#include "pce/inputs/distributions/distributions.h"

#include <stdio.h>
#include <string.h>
#include <strings.h>

#define LIST_FORM(name) &pce_form_##name,
static const pce_form *const forms[] = {PCE_FORMS(LIST_FORM)};
enum { FORM_COUNT = sizeof forms / sizeof(const pce_form *) };

const char *pce_distribution_usage(size_t index) {
    return index < FORM_COUNT ? forms[index]->usage : NULL;
}

pce_status pce_form_find(const char *name, const pce_form **form, pce_error *error) {
    char names[512] = "";
    for (size_t k = 0; k < FORM_COUNT; k++) {
        if (strcasecmp(name, forms[k]->name) == 0) {
            *form = forms[k];
            return PCE_OK;
        }
        const size_t used = strlen(names);
        snprintf(names + used, sizeof names - used, "%s, ", forms[k]->name);
    }
    return pce_fail(error, PCE_INVALID,
                    "unknown distribution '%.200s' (choose from %sand put a name with spaces or "
                    "brackets in quotes)",
                    name, names);
}
