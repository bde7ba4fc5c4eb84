/* Which points a campaign has handed out, and what it has been told. */
#ifndef PCE_CAMPAIGN_LEDGER_H
#define PCE_CAMPAIGN_LEDGER_H

#include "pce/core/memory.h"

#include <pcebench/pce/campaign.h>

typedef struct {
    double *point;
    double *values;    /* [output count], NaN where missing; NULL until it has one */
    double *gradients; /* [output count][input count], likewise */
    bool told;
    size_t chain; /* the previous run in the same bucket, counted from 1 */
} pce_entry;

typedef struct {
    size_t count, capacity;
    pce_entry *entries;
    double *points; /* [count][input count], into which the entries point */
} pce_entry_list;

/* Start one with its inputs. */
typedef struct {
    const pce_inputs *inputs;
    pce_arena arena;     /* of all that it holds */
    size_t output_count; /* 0 until it is known */
    const char **names;  /* may be NULL */
    pce_entry_list asked, own;
    size_t *buckets; /* the last of the own runs whose point has each hash, counted from 1 */
} pce_ledger;

/* Adds entries that have not been told. */
pce_status pce_ledger_append(pce_ledger *ledger, pce_entry_list *list, size_t count,
                             const double *points, pce_error *error);

/* As pce_campaign_tell. */
pce_status pce_ledger_tell(pce_ledger *ledger, const pce_run_table *runs, const size_t *ids,
                           pce_error *error);

/* A copy of the runs in their standing order, with their ids, and of the points still out. */
typedef struct {
    pce_arena arena;
    pce_run_table runs;
    const size_t *ids;
    size_t out_count; /* their points follow those of the runs */
} pce_snapshot;

/* Replaces what `snapshot` held. */
pce_status pce_ledger_snapshot(const pce_ledger *ledger, pce_snapshot *snapshot, pce_error *error);

bool pce_output_varies(const pce_run_table *runs, size_t output);

#endif
