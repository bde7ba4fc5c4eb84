/* The diagnostics of a strategy, over several designs. */
#ifndef EXPERIMENTS_STUDIES_DIAGNOSTICS_H
#define EXPERIMENTS_STUDIES_DIAGNOSTICS_H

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
