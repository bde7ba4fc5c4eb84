#include "experiments/cli/campaign.h"

#include "experiments/cli/command.h"
#include "experiments/report/messages.h"

const option campaign_fit_options[] = {
    OPTION_GROUP(campaign_settings, inputs, optional_input_options),
    {"degree", "P", "the largest total degree", OPTION_DEGREE(campaign_settings, degree),
     .by_default = "auto"},
    {"scale", "NAME", "the scale on which outputs are expanded: auto, linear or log",
     OPTION_TEXT(campaign_settings, scale), .by_default = "auto"},
    {"bounds", "LIST", "what outputs cannot pass, such as 'y=0:1 z=0:', or 0:1 for all",
     OPTION_TEXT(campaign_settings, bounds)},
    {"drop-outliers", NULL, "runs that the others contradict are faults: leave them out",
     OPTION_FLAG(campaign_settings, drop_outliers)},
    {0}};

const option campaign_options[] = {
    {"", .type = OPTION_IS_GROUP, .group = campaign_fit_options},
    {"budget", "M", "runs in all, with failed ones and those that the folder holds",
     OPTION_COUNT(campaign_settings, budget), .least = 1, .most = PCE_MAX_BUDGET},
    {"above", "T", "spend the runs on the probability of a value over T",
     OPTION_REAL(campaign_settings, above)},
    {"below", "T", "or on that of a value under T; both together are as in analyze",
     OPTION_REAL(campaign_settings, below)},
    {"aim", "NAME", "the output that those thresholds are for (default: the first)",
     OPTION_TEXT(campaign_settings, aim)},
    {"tolerance", "R", "stop once the error is under R times the output's sd, or that probability",
     OPTION_REAL(campaign_settings, tolerance), .least = 0, .most = 1},
    SEED_OPTION(campaign_settings),
    {0}};

static void remark(const char *text) {
    note("%s", text);
}

pce_status campaign_open(const campaign_settings *settings, folder_request request,
                         run_folder *folder, pce_error *error) {
    g_autoptr(pce_inputs) inputs = NULL;
    const pce_status status =
        request.inputs ? PCE_OK : inputs_read_noting(&settings->inputs, note, &inputs, error);
    request.inputs = inputs ? inputs : request.inputs;
    request.tolerance = settings->tolerance;
    request.remark = remark;
    return status == PCE_OK ? run_folder_open(&request, folder, error) : status;
}

pce_status campaign_refit(run_folder *folder, pce_error *error) {
    pce_error cause;
    const pce_status status = run_store_count(&folder->log.store, PCE_RUN_DONE) > 0
                                  ? run_folder_fit(folder, NULL, &cause)
                                  : PCE_OK;
    if (status != PCE_OK && status != PCE_IO) {
        note("the runs are saved, but give no surrogate yet: %s", cause.message);
    }
    return status == PCE_IO ? pce_fail(error, status, "%s", cause.message) : PCE_OK;
}

static void print_place(const run_folder *folder, const char *label, const char *name, size_t count,
                        const char *what) {
    g_autofree char *path = run_folder_file(folder, name);
    if (count > 0) {
        printf(what ? "  %-11s%s (%zu %s)\n" : "  %-11s%s\n", label, path, count, what);
    }
}

static pce_status print_report(const pce_surrogate *surrogate, const pce_report_settings *settings,
                               pce_error *error) {
    g_autofree char *text = NULL;
    const pce_status status = pce_surrogate_report(surrogate, settings, &text, error);
    fputs(text ? text : "", stdout);
    return status;
}

/* The thresholds mean nothing to the other outputs, which come first and without them. */
static pce_status print_reports(const run_folder *folder, const pce_surrogate *surrogate,
                                pce_error *error) {
    const size_t count = pce_surrogate_output_count(surrogate);
    size_t aimed = 0, others[PCE_FEW_OUTPUTS];
    const pce_report_settings aim = {1, &aimed, .above = run_folder_threshold(folder, "above"),
                                     .below = run_folder_threshold(folder, "below"), .seed = 1};
    if (!aim.above && !aim.below) {
        return print_report(surrogate, NULL, error);
    }
    for (size_t k = 0; k < count; k++) {
        aimed =
            g_strcmp0(pce_surrogate_output_name(surrogate, k), folder->record.aim) == 0 ? k : aimed;
    }
    pce_report_settings rest = {.outputs = others, .seed = 1};
    for (size_t k = 0; count <= PCE_FEW_OUTPUTS && k + 1 < count; k++) {
        others[rest.output_count++] = k < aimed ? k : k + 1;
    }
    const pce_status status = count > 1 ? print_report(surrogate, &rest, error) : PCE_OK;
    return status == PCE_OK ? print_report(surrogate, &aim, error) : status;
}

pce_status campaign_report(const run_folder *folder, const pce_surrogate *surrogate,
                           pce_error *error) {
    const run_store *store = &folder->log.store;
    const size_t done = run_store_count(store, PCE_RUN_DONE);
    const size_t failed = run_store_count(store, PCE_RUN_FAILED), total = done + failed;
    printf("Made %zu run%s\n", total, total == 1 ? "" : "s");
    print_place(folder, "runs", "runs.csv", done, NULL);
    print_place(folder, "failures", "failures.csv", failed, "failed");
    print_place(folder, "pending", "pending.csv", run_store_count(store, PCE_RUN_OUT), "still out");
    print_place(folder, "surrogate", "surrogate.json", surrogate != NULL, NULL);
    return surrogate ? print_reports(folder, surrogate, error) : PCE_OK;
}

void campaign_note_tolerance(const run_folder *folder) {
    if (folder->request.tolerance > 0) {
        note(pce_campaign_met_tolerance(folder->log.campaign)
                 ? "the tolerance is met"
                 : "the budget ended before the tolerance was met");
    }
}
