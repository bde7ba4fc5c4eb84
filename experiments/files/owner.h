/* The one rule for overwriting: a command replaces only what it wrote itself for the same work.
 *
 * A folder's hidden ledger lists the checksum and the work of each file written through here. So a
 * user's own file, one that the user has edited and one from other work are all told from ours. */
#ifndef EXPERIMENTS_FILES_OWNER_H
#define EXPERIMENTS_FILES_OWNER_H

#include "experiments/files/files.h"

typedef struct {
    /* Any text that is equal for the same work, such as the command and the settings that matter.
     * With NULL, no file is ours. */
    const char *work;
    bool force;
    /* The folder was this work's before the command began, as its settings file shows. It may then
     * be older than its ledger: a file that the ledger never listed is kept as NAME.orig. */
    bool resumed;
    /* For a file that states its own work, and needs no ledger. May be NULL. */
    bool (*states_work)(const char *path, const char *work);
} file_owner;

/* Fails if the rule forbids writing `path`. Call it before long work, to refuse early. */
pce_status owner_check(const file_owner *owner, const char *path, pce_error *error);

/* Checks, and then writes the whole file. */
pce_status owner_write(const file_owner *owner, const char *path, size_t size, const void *bytes,
                       pce_error *error);

/* Lists these bytes as ours, for a caller that writes the file itself afterwards. */
pce_status owner_record(const file_owner *owner, const char *path, size_t size, const void *bytes,
                        pce_error *error);

/* Removes a file if it is ours, as when it would pass for the result of work that failed. */
void owner_remove(const file_owner *owner, const char *path);

#endif
