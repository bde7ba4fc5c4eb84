#include "experiments/cli/command.h"
#include "experiments/handles.h"
#include "experiments/options/suggest.h"
#include "experiments/report/messages.h"
#include "experiments/tables/number.h"

typedef struct {
    const char *outputs, *quantiles;
    double above, below;
    pce_report_settings report;
} analyze_settings;

static const option options[] = {
    {"quantiles", "P1,P2", "probabilities, such as 0.05,0.999",
     OPTION_TEXT(analyze_settings, quantiles)},
    {"above", "T", "the probability of a value over T", OPTION_REAL(analyze_settings, above)},
    {"below", "T", "the probability of a value under T", OPTION_REAL(analyze_settings, below)},
    {"second-order", NULL, "the Sobol indices of pairs of inputs",
     OPTION_FLAG(analyze_settings, report.second_order)},
    {"outputs", "NAMES", "report only these, separated by commas",
     OPTION_TEXT(analyze_settings, outputs)},
    {"show-untrusted", NULL, "print statistics even if the verdict is untrusted",
     OPTION_FLAG(analyze_settings, report.show_untrusted)},
    {"json", NULL, "print JSON", OPTION_FLAG(analyze_settings, report.json)},
    {"seed", "N", "seed of the draws behind quantiles and probabilities",
     OPTION_SEED(analyze_settings, report.seed), .by_default = "1"},
    {0}};

static pce_status read_quantiles(const char *list, GArray *probabilities, pce_error *error) {
    g_auto(GStrv) words = g_strsplit(list ? list : "", ",", -1);
    for (char **word = words; *word; word++) {
        double probability = 0;
        if (!number_parse(g_strstrip(*word), '.', &probability)) {
            return pce_fail(error, PCE_INVALID,
                            "--quantiles: '%s' is not a probability such as 0.95", *word);
        }
        g_array_append_val(probabilities, probability);
    }
    return PCE_OK;
}

static pce_status find_outputs(const char *list, const pce_surrogate *surrogate, GArray *outputs,
                               pce_error *error) {
    g_autoptr(GPtrArray) known = g_ptr_array_new();
    for (size_t k = 0; k < pce_surrogate_output_count(surrogate); k++) {
        g_ptr_array_add(known, (char *)pce_surrogate_output_name(surrogate, k));
    }
    g_auto(GStrv) names = g_strsplit(list ? list : "", ",", -1);
    for (char **name = names; *name; name++) {
        guint place = 0;
        if (!g_ptr_array_find_with_equal_func(known, g_strstrip(*name), g_str_equal, &place)) {
            return fail_unknown_name(error, "output", *name, known);
        }
        g_array_append_vals(outputs, &(size_t){place}, 1);
    }
    return PCE_OK;
}

static pce_status run(const invocation *call, pce_error *error) {
    const analyze_settings *settings = call->settings;
    g_autoptr(GArray) quantiles = g_array_new(FALSE, FALSE, sizeof(double));
    g_autoptr(GArray) outputs = g_array_new(FALSE, FALSE, sizeof(size_t));
    g_autoptr(pce_surrogate) surrogate = NULL;
    pce_status status = read_quantiles(settings->quantiles, quantiles, error);
    if (status == PCE_OK) {
        status = pce_surrogate_load(call->operands[0], &surrogate, error);
    }
    if (status == PCE_OK) {
        status = find_outputs(settings->outputs, surrogate, outputs, error);
    }
    progress meter = {.label = "analysing"};
    pce_report_settings report = settings->report;
    report.output_count = outputs->len;
    report.outputs = (const size_t *)outputs->data;
    report.quantile_count = quantiles->len;
    report.quantiles = (const double *)quantiles->data;
    report.above = options_given(call->options, "above") ? &settings->above : NULL;
    report.below = options_given(call->options, "below") ? &settings->below : NULL;
    report.monitor = progress_monitor(&meter);
    g_autofree char *text = NULL;
    if (status == PCE_OK) {
        status = pce_surrogate_report(surrogate, &report, &text, error);
    }
    if (status == PCE_OK) {
        fputs(text + strspn(text, "\n"), call->out);
    }
    return status;
}

const command analyze_command = {
    .name = "analyze",
    .summary = "report a saved surrogate: quantiles, probabilities and indices",
    .operands = "SURROGATE",
    .description =
        "Every number comes with its 95% interval, if the fit has error bars. With both\n"
        "thresholds, the probability is that of a value between them, or outside them\n"
        "if --above is the larger.",
    .example = "analyze beam.json --quantiles 0.5,0.999 --above 12 --second-order",
    .options = options,
    .settings_size = sizeof(analyze_settings),
    .prints_result = true,
    .run = run,
};
