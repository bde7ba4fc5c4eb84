#include "experiments/studies/diagnostics.h"

#include "experiments/handles.h"

#include <gsl/gsl_statistics_double.h>

static pce_status diagnose_trial(const diagnose_settings *cell, const pce_strategy *strategy,
                                 const pce_weighting *weighting, size_t trial,
                                 pce_diagnostics *found, pce_error *error) {
    g_autoptr(pce_rng) rng = pce_rng_create(cell->seed, cell->samples, trial);
    if (!rng) {
        return pce_fail(error, PCE_NO_MEMORY, "%s", pce_status_message(PCE_NO_MEMORY));
    }
    return pce_diagnose_design(strategy, weighting, cell->basis, rng, cell->samples, cell->sparsity,
                               found, error);
}

pce_status diagnose_medians(const diagnose_settings *cell, const pce_strategy *strategy,
                            const pce_weighting *weighting, pce_diagnostics *medians,
                            pce_error *error) {
    const size_t trials = cell->trials;
    g_autofree pce_diagnostics *found = g_new0(pce_diagnostics, trials);
    g_autofree pce_error *errors = g_new0(pce_error, trials);
#pragma omp parallel for schedule(dynamic)
    for (size_t trial = 0; trial < trials; trial++) {
        diagnose_trial(cell, strategy, weighting, trial, &found[trial], &errors[trial]);
    }
    g_autofree double *values = g_new(double, 4 * trials);
    for (size_t trial = 0; trial < trials; trial++) {
        if (errors[trial].status != PCE_OK) {
            return pce_fail(error, errors[trial].status, "%s", errors[trial].message);
        }
        values[4 * trial] = found[trial].coherence;
        values[4 * trial + 1] = found[trial].bound;
        values[4 * trial + 2] = found[trial].rip;
        values[4 * trial + 3] = found[trial].gram_condition;
    }
    *medians = (pce_diagnostics){.coherence = gsl_stats_median(values, 4, trials),
                                 .bound = gsl_stats_median(values + 1, 4, trials),
                                 .rip = gsl_stats_median(values + 2, 4, trials),
                                 .rip_exact = found[0].rip_exact,
                                 .gram_condition = gsl_stats_median(values + 3, 4, trials)};
    return PCE_OK;
}
