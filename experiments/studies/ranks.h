/* The processes that share a study under mpirun. Without a launcher there is one, and MPI is never
 * started. The first rank leads: it alone holds the folder and hands out the trials. */
#ifndef EXPERIMENTS_STUDIES_RANKS_H
#define EXPERIMENTS_STUDIES_RANKS_H

#include <pcebench/pce/status.h>

typedef struct {
    int rank, size;
    int on_this_machine;
} rank_group;

#define ONE_RANK ((rank_group){0, 1, 1})

/* Starts MPI, until the process exits, if a launcher started this process and the caller has not.
 * Fails on every rank unless all give the same `settings` text. */
pce_status ranks_join(const char *settings, rank_group *group, pce_error *error);

/* Copies the leader's bytes to every rank. */
void ranks_broadcast(const rank_group *group, void *bytes, size_t size);

/* From another rank, one thread at a time: sends a request, and returns the leader's answer. */
uint64_t ranks_ask(const void *request, size_t size);

/* From another rank, once it has no more to ask. */
void ranks_sign_off(void);

/* On the leader: answers requests of `size` bytes until every other rank has signed off. */
void ranks_serve(const rank_group *group, size_t size,
                 uint64_t (*answer)(void *context, const void *request), void *context);

#endif
