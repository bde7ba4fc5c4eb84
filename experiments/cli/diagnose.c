/* pcebench diagnose: how well each method's matrix suits sparse recovery. */
#include "experiments/bridge/inputs.h"
#include "experiments/cli/command.h"
#include "experiments/report/messages.h"
#include "experiments/studies/diagnostics.h"
#include "experiments/studies/method.h"
#include "experiments/tables/csv.h"

typedef struct {
    input_settings inputs;
    const char *methods;
    int degree;
    double hyperbolic;
    const size_t *samples;
    size_t samples_length, sparsity, trials;
    uint64_t seed;
} settings;

static const option options[] = {
    OPTION_GROUP(settings, inputs, input_options),
    {"degree", "P", "total degree of the basis", OPTION_DEGREE(settings, degree), .required = true},
    {"hyperbolic", "Q", "keep the terms whose q-norm is at most P",
     OPTION_REAL(settings, hyperbolic), .by_default = "1"},
    {"methods", "A,B", "each STRATEGY[/WEIGHTS] (default: the slides' strategies)",
     OPTION_TEXT(settings, methods)},
    {"samples", "M1,M2", "numbers of points", OPTION_COUNTS(settings, samples, samples_length),
     .required = true, .least = 1, .most = STUDY_MAX_SAMPLES},
    {"sparsity", "S", "the order s of the RIP constant", OPTION_COUNT(settings, sparsity),
     .by_default = "10", .least = 1, .most = PCE_DIAGNOSE_MAX_SPARSITY},
    {"trials", "T", "designs over which to take medians", OPTION_COUNT(settings, trials),
     .by_default = "1", .least = 1, .most = 1e4},
    SEED_OPTION(settings),
    {0}};

static void write_row(FILE *out, const char *method, const diagnose_settings *cell,
                      const pce_diagnostics *found) {
    const size_t terms = pce_basis_size(cell->basis);
    csv_writer csv = {.stream = out};
    csv_text(&csv, method);
    csv_count(&csv, cell->samples);
    csv_count(&csv, terms);
    csv_number(&csv, found->coherence);
    csv_number(&csv, found->bound);
    csv_count(&csv, cell->sparsity);
    csv_number(&csv, found->rip);
    csv_text(&csv, found->rip_exact ? "exact" : "lower_bound");
    csv_number(&csv, found->gram_condition);
    csv_text(&csv, cell->samples < terms ? "rows" : "columns");
    csv_end_row(&csv);
}

static pce_status write_table(const settings *given, const study_methods *methods,
                              const pce_basis *basis, FILE *out, pce_error *error) {
    const size_t total = methods->count * given->samples_length;
    g_autofree diagnose_settings *cells = g_new(diagnose_settings, total);
    g_autofree pce_diagnostics *found = g_new0(pce_diagnostics, total);
    progress meter = {.label = "matrices"};
    progress_update(&meter, 0, total);
    for (size_t k = 0; k < total; k++) {
        const study_method *method = &methods->at[k / given->samples_length];
        cells[k] = (diagnose_settings){.basis = basis,
                                       .samples = given->samples[k % given->samples_length],
                                       .sparsity = MIN(given->sparsity, pce_basis_size(basis)),
                                       .trials = given->trials,
                                       .seed = given->seed};
        if (diagnose_medians(&cells[k], method->strategy, method->weighting, &found[k], error) !=
            PCE_OK) {
            return pce_error_prefix(error, "%s", method->name);
        }
        progress_update(&meter, k + 1, total);
    }
    fputs("method,samples,terms,coherence,bound_k,sparsity,rip,rip_kind,gram_condition,gram_of\n",
          out);
    for (size_t k = 0; k < total; k++) {
        write_row(out, methods->at[k / given->samples_length].name, &cells[k], &found[k]);
    }
    return PCE_OK;
}

static pce_status run(const invocation *call, pce_error *error) {
    const settings *given = call->settings;
    g_autoptr(pce_inputs) inputs = NULL;
    if (inputs_read(&given->inputs, &inputs, error) != PCE_OK) {
        return error->status;
    }
    if (given->degree == PCE_ANY_DEGREE) {
        return pce_fail(error, PCE_INVALID, "--degree must be a number here");
    }
    study_methods methods;
    if (study_methods_parse(given->methods, false, inputs, NULL, &methods, error) != PCE_OK) {
        return pce_error_prefix(error, "--methods");
    }
    for (size_t k = 0; k < methods.count; k++) {
        if (!methods.at[k].strategy) {
            return pce_fail(error, PCE_INVALID, "--methods: %s has no fixed design to diagnose",
                            methods.at[k].name);
        }
    }
    g_autoptr(pce_basis) basis = NULL;
    const pce_status status =
        pce_basis_create(inputs, (unsigned)given->degree, given->hyperbolic, &basis, error);
    return status == PCE_OK ? write_table(given, &methods, basis, call->out, error) : status;
}

const command diagnose_command = {
    .name = "diagnose",
    .summary = "measure the coherence, RIP constant and conditioning of designs",
    .description =
        "For the weighted matrix A of each method: the mutual coherence; its largest\n"
        "entry K; the RIP constant of A/sqrt(M), exact where every set of S columns can\n"
        "be tried and otherwise a lower bound; and the condition number of the Gram\n"
        "matrix of its columns, or of its rows where there are fewer points than terms.",
    .example = "diagnose --inputs 'normal*2' --degree 10 --methods mc,csa --samples 50,300",
    .options = options,
    .settings_size = sizeof(settings),
    .prints_result = true,
    .run = run,
};
