/* Joins the model library to the rest. */
#ifndef EXPERIMENTS_BRIDGE_FORWARD_H
#define EXPERIMENTS_BRIDGE_FORWARD_H

#include "experiments/options/options.h"

#include <pcebench/model.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(fwd_function, fwd_function_free)

/* Passes on a failure of the model library. */
pce_status forward_fail(const fwd_error *cause, pce_error *error);

/* Fails, with a suggestion, on an unknown name. */
pce_status forward_find_model(const char *name, const fwd_model **model, pce_error *error);

/* The settings of all built-in models, as options store them. */
typedef union {
    double real;
    size_t count;     /* of a `whole` setting */
    const char *word; /* of a choice */
} forward_value;

typedef struct {
    forward_value at[FWD_MAX_SETTINGS];
} forward_settings;

/* A row of an option table that brings in, for a member of type forward_settings, one of the sets
 * below. Each option has its usual value as its default. */
#define FORWARD_OPTIONS(settings, member, set)                                                     \
    { "", .type = OPTION_IS_GROUP, .offset = offsetof(settings, member), .generate = (set) }

bool forward_all_options(size_t index, option *row);
bool forward_study_options(size_t index, option *row); /* all but the auxiliary ones */
bool forward_field_options(size_t index, option *row); /* those that shape the coefficient */

/* The usual value of every setting. */
forward_settings forward_defaults(void);

/* Where a setting is stored, or NULL for an unknown name. */
forward_value *forward_find_value(forward_settings *settings, const char *name);

/* Fails if a setting that `model` lacks has left its usual value. NULL is a model with none. */
pce_status forward_check_unused(const fwd_model *model, const forward_settings *settings,
                                pce_error *error);

/* Makes that check, and sets the model up. */
pce_status forward_set_up(const fwd_model *model, size_t dimension,
                          const forward_settings *settings, fwd_function **function,
                          pce_error *error);

#endif
