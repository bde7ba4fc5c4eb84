/* Writing among processes that may share no lock, as on NFS and Lustre. Nobody sweeps these
 * drafts away, since only a lock could tell a live writer's from a dead one's. */
#ifndef EXPERIMENTS_FILES_DRAFT_H
#define EXPERIMENTS_FILES_DRAFT_H

#include "experiments/files/files.h"

/* The path of a file that is removed with it. Declare it as g_auto(draft_path) draft = NULL. */
typedef char *draft_path;
void draft_discard(draft_path draft);
G_DEFINE_AUTO_CLEANUP_FREE_FUNC(draft_path, draft_discard, NULL)

/* A path in `folder` that no other process, on any host, will choose. */
draft_path draft_name(const char *folder);

/* Writes a new draft in `folder`. A `durable` one has reached the disk on return. */
pce_status draft_write(const char *folder, const char *text, bool durable, draft_path *draft,
                       pce_error *error);

/* Makes `path` appear whole and durably, unless another process was `first`. */
pce_status draft_publish(const char *path, const char *text, bool *first, pce_error *error);

/* Replaces `path` by way of a draft in `folder`, unless it holds that text already. */
pce_status draft_replace(const char *folder, const char *path, const char *text, bool durable,
                         pce_error *error);

#endif
