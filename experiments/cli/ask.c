/* pcebench ask: the next points of a run folder, to be run anywhere. */
#include "experiments/cli/campaign.h"
#include "experiments/cli/command.h"
#include "experiments/report/messages.h"
#include "experiments/simulators/run_views.h"

typedef struct {
    campaign_settings campaign;
    size_t count;
    bool pending;
} ask_settings;

static const option options[] = {
    OPTION_GROUP(ask_settings, campaign, campaign_options),
    {"count", "K", "points to hand out; without it, as many as the method likes",
     OPTION_COUNT(ask_settings, count), .least = 0, .most = PCE_MAX_BUDGET},
    {"pending", NULL, "print the points that are still out, and draw none",
     OPTION_FLAG(ask_settings, pending)},
    {0}};

static void note_end(const run_folder *folder) {
    const size_t out = run_store_count(&folder->log.store, PCE_RUN_OUT);
    if (out > 0) {
        note("%s/pending.csv lists the %zu point%s still out", folder->request.path, out,
             out == 1 ? "" : "s");
    }
    campaign_note_tolerance(folder);
}

static pce_status run(const invocation *call, pce_error *error) {
    const ask_settings *settings = call->settings;
    const folder_request request = {.path = call->operands[0],
                                    .options = call->options,
                                    .needs_budget = !settings->pending,
                                    .waits = true};
    const bool counted = options_given(call->options, "count");
    if (settings->pending && counted) {
        return pce_fail(error, PCE_INVALID, "--pending draws no points, so it takes no --count");
    }
    g_auto(run_folder) folder = {0};
    size_t first = 1, count = settings->pending ? SIZE_MAX - 1 : 0;
    pce_status status = campaign_open(&settings->campaign, request, &folder, error);
    if (status == PCE_OK && !settings->pending && (!counted || settings->count > 0) &&
        (status = run_log_ask(&folder.log, settings->count, &first, &count, error)) == PCE_OK &&
        count == 0) {
        note_end(&folder);
    }
    /* Whoever reads the points may be waiting to tell. */
    run_folder_unlock(&folder);
    if (status != PCE_OK) {
        return status;
    }
    run_view_print_points(&folder.log.store, folder.log.inputs, first, first + count - 1,
                          settings->pending, call->out);
    fflush(call->out);
    return campaign_refit(&folder, error);
}

const command ask_command = {
    .name = "ask",
    .summary = "hand out the next points to run, on a cluster or by hand",
    .operands = "DIR",
    .description =
        "Prints a column `id` and the inputs; `tell` takes the results. Points still out\n"
        "are not asked again, and --pending prints them. Once the budget is spent or\n"
        "the tolerance is met, only the header is printed. A new folder needs --inputs\n"
        "and --budget, and remembers them.",
    .example = "ask beam --inputs 'E=normal(2.9e7,1.45e6) t=uniform(1,10)' --budget 60 --count 20",
    .options = options,
    .settings_size = sizeof(ask_settings),
    .prints_result = true,
    .run = run,
};
