/* What the words in a table mean. */
#ifndef EXPERIMENTS_TABLES_NAMES_H
#define EXPERIMENTS_TABLES_NAMES_H

#include <glib.h>
#include <pcebench/pce/status.h>
#include <stdbool.h>

/* A name without what does not count: letter case, blanks, _ and -, single quotes around it, a unit
 * in brackets, and zeros that pad a number. "Load_01 (kN)" becomes "load1". The caller frees it
 * with g_free. */
char *name_plain(const char *name);

typedef enum {
    NAMES_DIFFER,
    NAMES_MATCH,       /* the same name_plain, and the same unit if both have one */
    NAMES_OTHER_UNITS, /* one quantity in two units, which must be refused */
} name_relation;

name_relation name_compare(const char *one, const char *other);

/* Fails, and names both units, if the relation is NAMES_OTHER_UNITS. */
pce_status name_check_units(const char *given, const char *known, pce_error *error);

/* Replaces each of `names` by the only one of `known` that matches it, if there is one. Fails for a
 * name that is known in other units alone. */
pce_status names_spell_as(size_t known_count, const char *const *known, size_t count,
                          const char **names, pce_error *error);

/* Whether a name is blank or one that programs give their own numbering of the rows. */
bool name_is_row_index(const char *name);
/* Whether it is that, or such as id, run or eval_id. */
bool name_is_id(const char *name);

/* Whether a name is such as dy/dx1. If so, the caller frees its two parts with g_free. */
bool name_split_derivative(const char *name, char **output, char **input);

/* Whether a cell is such as "Average" or "Std. dev.". */
bool name_is_summary(const char *cell);
/* Whether it is that, or only starts so, as "Mean of all" and "Mean load" do. */
bool name_may_be_summary(const char *cell);

#endif
