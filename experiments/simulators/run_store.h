/* The truth about a folder's runs: the records store/1, store/2, …, which never change.
 *
 * A record gives the new state of some runs, by id. A writer reads all n records and links its own
 * to the name n + 1. If that is taken it reads again, so no decision rests on a lock. The file
 * store/summary only saves readers from opening every record.
 *
 * A record may bring a new runs.csv, as a draft. Whoever reads the record renames that draft into
 * place, or to DRAFT.void if the user has saved runs.csv since. A draft can be renamed just once,
 * and before the next record is written. So runs.csv never goes back in time, and the store knows
 * which runs it was given. */
#ifndef EXPERIMENTS_SIMULATORS_RUN_STORE_H
#define EXPERIMENTS_SIMULATORS_RUN_STORE_H

#include "experiments/files/draft.h"

#include <pcebench/pce/campaign.h>

typedef struct {
    bool is_own;
    size_t number;       /* its id, or its place among the user's own, from 1 */
    pce_run_state state; /* an own run that is out was withdrawn */
    double *point;
    double *values, *gradients; /* as in a row of pce_run_table; NULL where it has none */
    char *reason;               /* why it failed, or NULL */
    size_t shown;               /* the record whose runs.csv first had these values, or 0 */
    bool is_changed;
} stored_run;

/* Declare it as g_auto(run_store) store = {0}. */
typedef struct {
    char *folder, *path; /* of the runs, and of the store in it */
    size_t number;       /* of the last record */
    size_t landed;       /* the last record whose runs.csv took its place */
    char *draft, *base;  /* the last record's runs.csv, and the checksum of the one it replaces */
    char *inputs;        /* as text; NULL while there is no record */
    size_t dimension, width;
    GStrv names; /* [width] */
    GPtrArray *own, *asked;
    bool is_restarted, is_changed, has_news; /* since the last record; news is of values */
} run_store;

/* Replaces what `store` held. A folder without records gives an empty store. */
pce_status run_store_read(const char *folder, run_store *store, pce_error *error);
void run_store_clear(run_store *store);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(run_store, run_store_clear)

/* Whether another record has been added since. */
bool run_store_is_behind(const run_store *store);

/* The own runs and then those handed out. NULL past the last. */
stored_run *run_store_at(const run_store *store, size_t index);
size_t run_store_count(const run_store *store, pce_run_state state);
/* Whether runs.csv was given the run as it is now. */
bool run_store_has_shown(const run_store *store, const stored_run *run);
/* Whether the run has these numbers. NULL stands for NaNs. */
bool run_store_agrees(const run_store *store, const stored_run *run, const double *values,
                      const double *gradients);

/* These change the store in memory, until it is committed. The first forgets all runs. */
void run_store_restart(run_store *store, const char *inputs, size_t dimension);
void run_store_name(run_store *store, const pce_run_table *runs); /* unless it has names */
stored_run *run_store_add(run_store *store, bool is_own, const double *point);
/* The run is done if it has a value, and has otherwise failed. */
void run_store_set(run_store *store, stored_run *run, const double *point, const double *values,
                   const double *gradients);
void run_store_withdraw(run_store *store, stored_run *run);
void run_store_touch(run_store *store, stored_run *run);

/* Adds the changes as a record, unless another writer was `first`. `view` is the text with all the
 * runs that is to replace `old` as runs.csv. Both may be NULL. */
pce_status run_store_commit(run_store *store, const char *old, const char *view, bool *first,
                            pce_error *error);

/* Settles the last record's runs.csv. Call it before reading that file, and before a commit. */
pce_status run_store_land(run_store *store, pce_error *error);

/* Whether `text` is what the runs.csv of that record replaced. */
bool run_store_replaced(const run_store *store, size_t number, const char *text);

/* The text of a table of the folder, which is empty if there is none. Free it with g_free. */
pce_status run_store_read_table(const run_store *store, const char *name, char **text,
                                pce_error *error);

#endif
