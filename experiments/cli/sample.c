/* pcebench sample: a design for the user's own simulator. */
#include "experiments/bridge/inputs.h"
#include "experiments/cli/command.h"
#include "experiments/report/messages.h"
#include "experiments/studies/method.h"
#include "experiments/tables/columns.h"
#include "experiments/tables/points.h"

#include <gsl/gsl_sort.h>
#include <gsl/gsl_statistics_double.h>
#include <math.h>
#include <pcebench/study.h>

enum { INPUTS_SHOWN = 8 };

typedef struct {
    input_settings inputs;
    const char *strategy;
    size_t samples;
    int degree;
    double hyperbolic;
    uint64_t seed;
} settings;

static const option options[] = {
    OPTION_GROUP(settings, inputs, input_options),
    {"samples", "M", "the number of points", OPTION_COUNT(settings, samples), .required = true,
     .least = 1, .most = 1e7},
    {"strategy", "NAME", "STRATEGY[/WEIGHTS], from 'pcebench list'",
     OPTION_TEXT(settings, strategy), .by_default = "sobol"},
    {"degree", "P", "total degree of the basis, for the strategies and weights that depend on it",
     OPTION_DEGREE(settings, degree), .by_default = "auto"},
    {"hyperbolic", "Q", "keep the terms whose q-norm is at most P",
     OPTION_REAL(settings, hyperbolic), .by_default = "1", .least = 1e-6, .most = 1},
    SEED_OPTION(settings),
    {0}};

/* The studies' reader of methods knows what a misspelt name may have meant. */
static pce_status check_strategy(const char *text, const pce_inputs *inputs, pce_error *error) {
    study_methods methods;
    if (study_methods_parse(text, false, inputs, NULL, &methods, error) != PCE_OK) {
        return pce_error_prefix(error, "--strategy");
    }
    if (methods.count != 1 || !methods.at[0].strategy || strchr(text, '+')) {
        return pce_fail(error, PCE_INVALID,
                        "--strategy takes one STRATEGY[/WEIGHTS], not '%s' ('pcebench adapt' runs "
                        "the adaptive method)",
                        text);
    }
    return PCE_OK;
}

static void write_design(FILE *out, const pce_inputs *inputs, size_t count, const double *points,
                         const double *row_weights) {
    const size_t dimension = pce_inputs_count(inputs);
    csv_writer csv = {.stream = out};
    csv_input_names(&csv, inputs);
    if (row_weights) {
        csv_text(&csv, "row_weight");
    }
    csv_end_row(&csv);
    for (size_t m = 0; m < count; m++) {
        csv_point(&csv, inputs, points + m * dimension);
        if (row_weights) {
            csv_number(&csv, row_weights[m]);
        }
        csv_end_row(&csv);
    }
}

/* The range of each continuous input, with the probability beyond its rarer end; the rarest first.
 */
static void describe_reach(const pce_inputs *inputs, size_t count, const double *points) {
    const size_t dimension = pce_inputs_count(inputs);
    double lows[PCE_MAX_INPUTS];
    double highs[PCE_MAX_INPUTS];
    double tails[PCE_MAX_INPUTS];
    size_t order[PCE_MAX_INPUTS];
    size_t continuous = 0;
    double unbounded_tail = 1;
    for (size_t i = 0; i < dimension; i++) {
        const pce_input *input = pce_inputs_at(inputs, i);
        gsl_stats_minmax(&lows[i], &highs[i], points + i, dimension, count);
        const double below = pce_input_tail(input, lows[i]);
        const double above = pce_input_tail(input, highs[i]);
        const pce_interval support = pce_input_support(input);
        continuous += !pce_input_is_discrete(input);
        tails[i] = pce_input_is_discrete(input) ? INFINITY : fmin(below, above);
        unbounded_tail =
            fmin(unbounded_tail, fmin(isinf(pce_input_to_standard(input, support.lo)) ? below : 1,
                                      isinf(support.hi) ? above : 1));
    }
    gsl_sort_index(order, tails, 1, dimension);
    for (size_t k = 0; k < MIN(continuous, INPUTS_SHOWN); k++) {
        const size_t i = order[k];
        note("%s runs from %.6g to %.6g, and reaches a tail of probability %.1g",
             pce_inputs_at(inputs, i)->name, lows[i], highs[i], tails[i]);
    }
    if (continuous > INPUTS_SHOWN) {
        note("the other %zu inputs reach no farther", continuous - INPUTS_SHOWN);
    }
    /* Monte Carlo would go as far out in under one design in a thousand. */
    if (2 * unbounded_tail * (double)(count * dimension) < 1e-3) {
        note("this is far beyond the reach of %zu random draws: check that your model holds there",
             count);
    }
}

static pce_status run(const invocation *call, pce_error *error) {
    const settings *given = call->settings;
    g_autoptr(pce_inputs) inputs = NULL;
    pce_status status = inputs_read_noting(&given->inputs, note, &inputs, error);
    if (status == PCE_OK) {
        status = check_strategy(given->strategy, inputs, error);
    }
    if (status != PCE_OK) {
        return status;
    }
    const size_t size = given->samples * pce_inputs_count(inputs);
    if (size > TABLE_MAX_VALUES) {
        return pce_fail(error, PCE_TOO_LARGE, "a design of %zu numbers passes the limit of %d",
                        size, TABLE_MAX_VALUES);
    }
    g_autofree double *points = g_try_new(double, size);
    g_autofree double *row_weights = g_try_new(double, given->samples);
    if (!points || !row_weights) {
        return pce_fail(error, PCE_NO_MEMORY, "no memory for a design of %zu numbers", size);
    }
    const pce_design_settings design = {.strategy = given->strategy,
                                        .has_degree = given->degree != PCE_ANY_DEGREE,
                                        .degree = (unsigned)given->degree,
                                        .hyperbolic = given->hyperbolic,
                                        .seed = given->seed};
    bool weighted = false;
    status = pce_design(inputs, &design, given->samples, points, row_weights, &weighted, error);
    if (status == PCE_OK) {
        write_design(call->out, inputs, given->samples, points, weighted ? row_weights : NULL);
        describe_reach(inputs, given->samples, points);
    }
    return status;
}

const command sample_command = {
    .name = "sample",
    .summary = "write a design for your own simulator",
    .description = "Writes the points in physical units, then row_weight if the strategy has\n"
                   "weights. Run your model on each row, add its outputs as columns, and pass the\n"
                   "table to 'pcebench fit'. How far the design reaches into the tails goes to\n"
                   "stderr. With the same seed, a larger design starts with the smaller one, for\n"
                   "every strategy but lhs.",
    .example = "sample --inputs 'E=normal(2.9e7,1.45e6) t=uniform(1,10)' --samples 100",
    .options = options,
    .settings_size = sizeof(settings),
    .prints_result = true,
    .run = run,
};
