/* The work of `pcebench diagnose`, which `reproduce` shares. */
#ifndef EXPERIMENTS_CLI_DIAGNOSE_H
#define EXPERIMENTS_CLI_DIAGNOSE_H

#include <pcebench/study.h>

typedef struct {
    const pce_basis *basis;
    size_t samples, sparsity, trials;
    uint64_t seed;
} diagnose_settings;

/* The median of each diagnostic over the trials' designs. */
pce_status diagnose_medians(const diagnose_settings *cell, const pce_strategy *strategy,
                            const pce_weighting *weighting, pce_diagnostics *medians,
                            pce_error *error);

#endif
