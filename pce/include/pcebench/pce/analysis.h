/* What a surrogate says of its outputs, and how far that can be trusted. All is in the outputs' own
 * units and under the inputs' joint law. Threads may ask of one surrogate at the same time. */
#ifndef PCEBENCH_PCE_ANALYSIS_H
#define PCEBENCH_PCE_ANALYSIS_H

#include <pcebench/pce/surrogate.h>

PCE_BEGIN_API

typedef enum {
    PCE_GOOD,
    PCE_ROUGH,     /* the mean and the large indices hold; outer quantiles and small ones may not */
    PCE_UNTRUSTED, /* the statistics are not results */
} pce_verdict;

const char *pce_verdict_name(pce_verdict verdict);

typedef struct {
    const char *code;    /* such as "outlier"; docs/your-model.md lists them */
    const char *message; /* what was found, and what to do */
} pce_finding;

typedef struct {
    pce_verdict verdict;
    double error;          /* the estimated RMS error, or NaN */
    double relative_error; /* as a share of the output's standard deviation */
    size_t finding_count;  /* 0 for a sound fit */
    const pce_finding *findings;
    double
        noise; /* the part of `error`, in quadrature, that repeated runs show to be noise; or 0 */
    /* The relative error of the mean response, which is without that noise. The verdict goes by it.
     */
    double response_error;
    size_t run_count;   /* those that count; 0 if the surrogate holds no runs, as in old files */
    size_t failed_runs; /* those without a value, which are not among them */
    pce_interval run_range; /* of their values, or NaN; a quantile outside it is an extrapolation */
} pce_assessment;

/* It lives until the surrogate is freed or gains an output. */
const pce_assessment *pce_surrogate_assessment(const pce_surrogate *surrogate, size_t output);

/* A number and its 95% interval. The bounds are NaN for a fit without error bars. */
typedef struct {
    double value, low, high;
} pce_estimate;

/* The lists have an entry for each input. They are NaN where the output is constant, and so are
 * Shapley effects that the finding "missed-dependence" withholds. */
typedef struct {
    pce_estimate mean, sd;
    const pce_estimate *sobol_main, *sobol_total; /* NULL for dependent inputs */
    const pce_estimate *shapley;                  /* NULL for independent ones */
} pce_statistics;

/* Computed on the first call. The lists live as long as the surrogate. */
pce_status pce_surrogate_statistics(const pce_surrogate *surrogate, size_t output,
                                    pce_statistics *statistics, pce_error *error);

/* Of all outputs as one field: each index weighted by its output's variance. `first` and `total`
 * [input count] get the main and total Sobol indices, or both the Shapley effects. */
pce_status pce_surrogate_field_indices(const pce_surrogate *surrogate, double *first, double *total,
                                       pce_error *error);

/* The share of the variance that each pair of independent inputs adds to its two main effects, as
 * a symmetric matrix with a diagonal of zeros. */
pce_status pce_surrogate_second_order(const pce_surrogate *surrogate, size_t output,
                                      double *indices, pce_error *error);

#define PCE_LEAST_PROBABILITY 1e-12

/* quantiles [count] at `probabilities` [count], none nearer than the above to 0 or 1. */
pce_status pce_surrogate_quantiles(const pce_surrogate *surrogate, size_t output, size_t count,
                                   const double *probabilities, uint64_t seed,
                                   pce_estimate *quantiles, pce_error *error);

/* The probability that the output is over `above`, or under `below`; pass NaN for the one not
 * meant. With both, it is that of lying between them if above < below, and otherwise outside. The
 * interval is never NaN. Where no run is in the event, it reaches what the runs alone support. */
pce_status pce_surrogate_probability(const pce_surrogate *surrogate, size_t output, double above,
                                     double below, uint64_t seed, pce_estimate *probability,
                                     pce_error *error);

#define PCE_UNKNOWN_COUNT ((size_t)-1)

typedef struct {
    pce_estimate estimate;
    /* Where the runs widened that interval, the one that holds if the model goes on as it does
     * among them. NaN if they did not, or if they refute it. */
    pce_interval extrapolated;
    size_t runs_beyond; /* in the event; PCE_UNKNOWN_COUNT if the runs that are kept do not tell */
} pce_probability;

/* The same probability, with what it rests on. */
pce_status pce_surrogate_probability_details(const pce_surrogate *surrogate, size_t output,
                                             double above, double below, uint64_t seed,
                                             pce_probability *probability, pce_error *error);

/* Zeros give the usual report. New members take their room from `reserved`. */
typedef struct {
    size_t output_count; /* to report one by one; with 0, all of a few, and one table of many */
    const size_t *outputs;
    size_t quantile_count;
    const double *quantiles;
    const double *above, *below; /* thresholds, as for pce_surrogate_probability, or NULL */
    bool second_order;
    bool show_untrusted; /* print untrusted statistics too; JSON always has them */
    bool json;
    uint64_t seed;
    pce_monitor monitor;
    uint64_t reserved[8];
} pce_report_settings;

/* All of the above as text for people, or as JSON. The caller frees it. `settings` may be NULL. */
pce_status pce_surrogate_report(const pce_surrogate *surrogate, const pce_report_settings *settings,
                                char **text, pce_error *error);

PCE_END_API

#endif
