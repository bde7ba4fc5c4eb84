/* pcebench adapt: a run folder with the user's simulator attached. */
#include "experiments/cli/campaign.h"
#include "experiments/cli/command.h"
#include "experiments/report/messages.h"
#include "experiments/simulators/attended.h"

typedef struct {
    campaign_settings campaign;
    simulator_settings simulator;
    const char *out, *outputs, *template_path;
    bool keep_folders, same_model;
} adapt_settings;

static const option options[] = {
    {"command", "CMD", "the simulator, as a shell command",
     OPTION_TEXT(adapt_settings, simulator.command), .required = true},
    {"out", "DIR", "the folder for runs.csv and surrogate.json", OPTION_TEXT(adapt_settings, out),
     .required = true},
    OPTION_GROUP(adapt_settings, campaign, campaign_options),
    {"outputs", "NAMES", "names for the outputs, separated by commas; dy/dx is a derivative",
     OPTION_TEXT(adapt_settings, outputs)},
    OPTION_GROUP(adapt_settings, simulator, simulator_options),
    {"template", "FILE", "run in a new folder, with a copy of FILE in which {name} is filled in",
     OPTION_TEXT(adapt_settings, template_path)},
    {"keep-folders", NULL, "keep those folders for all runs, and not only for failed ones",
     OPTION_FLAG(adapt_settings, keep_folders)},
    {"same-model", NULL, "keep the folder's runs although the command or its files have changed",
     OPTION_FLAG(adapt_settings, same_model)},
    {0}};

static void show_progress(void *meter, size_t runs, size_t budget) {
    progress_update(meter, runs, budget);
}

static pce_status spend_budget(const adapt_settings *settings, run_folder *folder,
                               pce_error *error) {
    g_auto(deck) form = {0};
    const size_t done = run_store_count(&folder->log.store, PCE_RUN_DONE);
    pce_status status = PCE_OK;
    if (settings->template_path) {
        status = deck_read(settings->template_path, folder->log.inputs, settings->simulator.command,
                           &form, error);
    }
    if (status != PCE_OK) {
        return status;
    }
    if (form.unused) {
        note("%s has no {%s}; the command gets that input only on stdin", settings->template_path,
             form.unused);
    }
    if (done > 0) {
        note("resuming %s after run %zu", settings->out,
             done + run_store_count(&folder->log.store, PCE_RUN_FAILED));
    }
    const attendance plan = {
        settings->simulator,    settings->outputs, settings->template_path ? &form : NULL,
        settings->keep_folders, show_progress,     &(progress){.label = "runs"}};
    return run_folder_attend(folder, &plan, error);
}

static pce_status conclude(run_folder *folder, pce_error *error) {
    g_autoptr(pce_surrogate) surrogate = NULL;
    const size_t done = run_store_count(&folder->log.store, PCE_RUN_DONE);
    const size_t failed = run_store_count(&folder->log.store, PCE_RUN_FAILED);
    if (failed <= done) {
        campaign_note_tolerance(folder);
    }
    pce_status status = done > 0 ? run_folder_fit(folder, &surrogate, error) : PCE_OK;
    if (status == PCE_OK && surrogate) {
        status = campaign_report(folder, surrogate, error);
    }
    if (status == PCE_OK && failed > done) {
        return pce_fail(error, PCE_FAILED, "%s failed; %s/failures.csv has the reasons",
                        done > 0 ? "most runs" : "every run", folder->request.path);
    }
    return status;
}

static pce_status run(const invocation *call, pce_error *error) {
    const adapt_settings *settings = call->settings;
    if (settings->template_path && settings->simulator.batch != 1) {
        return pce_fail(error, PCE_INVALID, "a --template is for one point, so --batch must be 1");
    }
    const folder_request request = {.path = settings->out,
                                    .options = call->options,
                                    .command = settings->simulator.command,
                                    .template_path = settings->template_path,
                                    .same_model = settings->same_model,
                                    .needs_budget = true};
    g_auto(run_folder) folder = {0};
    pce_status status = campaign_open(&settings->campaign, request, &folder, error);
    if (status == PCE_OK) {
        status = spend_budget(settings, &folder, error);
    }
    return status == PCE_OK ? conclude(&folder, error) : status;
}

const command adapt_command = {
    .name = "adapt",
    .summary = "run your simulator where it helps most, and fit a surrogate",
    .description =
        "CMD is started once for each point. It reads the point on stdin, as values\n"
        "separated by spaces, and prints one row of outputs. With --batch it gets a line\n"
        "for each of several points, and every point is run twice to check the order.\n"
        "A new folder needs --inputs and --budget. Every run is saved as it ends. The\n"
        "same command line resumes, and a larger budget continues.",
    .example = "adapt --inputs 'E=normal(2.9e7,1.45e6) t=uniform(1,10)' --budget 60 \\\n"
               "      --command ./beam --jobs 4 --out beam",
    .options = options,
    .settings_size = sizeof(adapt_settings),
    .run = run,
};
