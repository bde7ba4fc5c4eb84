/* A model's runs: where it was evaluated, and what it gave. */
#ifndef PCEBENCH_PCE_RUNS_H
#define PCEBENCH_PCE_RUNS_H

#include <pcebench/pce/inputs.h>

PCE_BEGIN_API

/* The runs of one output. The arrays stay the caller's. */
typedef struct {
    const pce_inputs *inputs;
    size_t count;
    const double *points;      /* [count][input count] */
    const double *values;      /* [count] */
    const double *row_weights; /* [count], or NULL for 1 */
    /* [count][input count]: ∂value/∂input in physical units, NaN where unknown. NULL for none. */
    const double *gradients;
} pce_runs;

/* The runs of several outputs at the same points. The arrays stay the caller's. */
typedef struct {
    const pce_inputs *inputs;
    size_t count;
    const double *points; /* [count][input count] */
    size_t output_count;
    const char *const *names;  /* [output_count], in UTF-8; NULL for y, or y1, y2, … */
    const double *values;      /* [count][output_count]; NaN where a run failed */
    const double *row_weights; /* [count], or NULL for 1 */
    const double *gradients;   /* [count][output_count][input count], NaN where unknown, or NULL */
    const size_t *lines;       /* [count]: where each run stands in its file, or NULL */
    bool designed;             /* the points were placed for these inputs, and not observed */
    /* [output_count]: what each cannot pass, where lo < hi. Either may be infinite. May be NULL. */
    const pce_interval *bounds;
    uint64_t reserved[3]; /* zeros; new members take their room from here */
} pce_run_table;

typedef struct {
    char text[32];
} pce_name;

/* "y", or "y1", "y2", …, for one of `count` outputs that have no names. It is never an input's.
 * `inputs` may be NULL. */
pce_name pce_default_output_name(const pce_inputs *inputs, size_t output, size_t count);

/* The position of the output that has this name, or would get it by default. */
pce_status pce_run_table_find(const pce_run_table *table, const char *name, size_t *output,
                              pce_error *error);

/* Reads `bounds` [output count] from text such as "y=0:1 z=0:", which may be NULL. A range without
 * a name is for all outputs, and a later one replaces an earlier. Against a table without outputs,
 * only the ranges are checked. */
pce_status pce_bounds_parse(const char *text, const pce_run_table *table, pce_interval *bounds,
                            pce_error *error);

/* The number of distinct points; the count itself when out of memory. */
size_t pce_run_table_distinct(const pce_run_table *table);

/* Tells tables apart by their points, values, names and weights. It is never 0. */
uint64_t pce_run_table_fingerprint(const pce_run_table *table);

PCE_END_API

#endif
