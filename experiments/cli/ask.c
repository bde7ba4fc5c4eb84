/* pcebench ask: the next points of a run folder, to be run anywhere. */
#include "experiments/cli/campaign.h"
#include "experiments/cli/command.h"
#include "experiments/report/messages.h"

typedef struct {
    campaign_settings campaign;
    size_t count;
} ask_settings;

static const option options[] = {
    OPTION_GROUP(ask_settings, campaign, campaign_options),
    {"count", "K", "points to hand out; without it, as many as the method likes",
     OPTION_COUNT(ask_settings, count), .least = 0, .most = PCE_MAX_BUDGET},
    {0}};

static pce_status note_end(run_folder *folder, pce_error *error) {
    run_tally tally;
    const pce_status status = run_log_tally(folder, &tally, error);
    if (tally.out > 0) {
        note("%s/pending.csv lists the %zu point%s still out", folder->request.path, tally.out,
             tally.out == 1 ? "" : "s");
    }
    campaign_note_tolerance(folder);
    return status;
}

static pce_status run(const invocation *call, pce_error *error) {
    const ask_settings *settings = call->settings;
    const folder_request request = {
        .path = call->operands[0], .options = call->options, .needs_budget = true, .waits = true};
    const bool wants_none = options_given(call->options, "count") && settings->count == 0;
    g_auto(run_folder) folder = {0};
    size_t count = 0, last = 0;
    pce_status status = campaign_open(&settings->campaign, request, &folder, error);
    if (status == PCE_OK && !wants_none) {
        status = pce_campaign_ask(folder.campaign, settings->count, &count, error);
    }
    if (status == PCE_OK && !wants_none) {
        status = count > 0 ? run_log_write(&folder, error) : note_end(&folder, error);
    }
    /* Whoever reads the points may be waiting to tell. */
    run_folder_unlock(&folder);
    if (status == PCE_OK) {
        pce_campaign_points(folder.campaign, &last);
        run_log_print_points(&folder, last - count + 1, false, call->out);
    }
    return status;
}

const command ask_command = {
    .name = "ask",
    .summary = "hand out the next points to run, on a cluster or by hand",
    .operands = "DIR",
    .description =
        "Prints a column `id` and the inputs; `tell` takes the results. Points still out\n"
        "are not asked again, and DIR/pending.csv lists them. Once the budget is spent or\n"
        "the tolerance is met, only the header is printed. A new folder needs --inputs\n"
        "and --budget, and remembers them.",
    .example = "ask beam --inputs 'E=normal(2.9e7,1.45e6) t=uniform(1,10)' --budget 60 --count 20",
    .options = options,
    .settings_size = sizeof(ask_settings),
    .prints_result = true,
    .run = run,
};
