/* pcebench tell: results for a run folder. The folder is locked only while it is read or written,
 * so a slow pipe or a long fit keeps no other call waiting. */
#include "experiments/cli/campaign.h"
#include "experiments/cli/command.h"
#include "experiments/report/messages.h"
#include "experiments/tables/names.h"
#include "experiments/tables/number.h"
#include "experiments/tables/run_file.h"

#include <math.h>
#include <poll.h>
#include <unistd.h>

typedef struct {
    campaign_settings campaign;
    const char *outputs;
    table_format format;
} tell_settings;

static const option options[] = {OPTION_GROUP(tell_settings, campaign, campaign_fit_options),
                                 {"outputs", "NAMES",
                                  "the columns to take, separated by commas; without it, all",
                                  OPTION_TEXT(tell_settings, outputs)},
                                 OPTION_GROUP(tell_settings, format, table_options),
                                 {0}};

/* `inputs` is NULL for those of the options or the folder. */
static pce_status open_folder(const invocation *call, const pce_inputs *inputs, run_folder *folder,
                              pce_error *error) {
    const tell_settings *settings = call->settings;
    const folder_request request = {call->operands[0], inputs, call->options, .waits = true};
    return campaign_open(&settings->campaign, request, folder, error);
}

/* A run whose id is a word, such as a user's own "case A", goes by its point. */
static pce_status parse_ids(const run_file *file, size_t *ids, pce_error *error) {
    for (size_t m = 0; file->ids && m < file->table.count; m++) {
        double id = 0;
        const bool whole = number_parse(file->ids[m], '.', &id) && id >= 1 && id < 1e15 &&
                           id == (double)(size_t)id;
        ids[m] = whole ? (size_t)id : 0;
        if (!whole && !file->table.points) {
            return pce_fail(error, PCE_INVALID, "line %zu: no point has the id '%s'",
                            file->table.lines[m], file->ids[m]);
        }
    }
    return PCE_OK;
}

/* Whether what was read as the first input could as well be ids. */
static bool starts_with_ids(const run_folder *folder, const pce_run_table *runs) {
    size_t handed_out = 0;
    pce_campaign_points(folder->campaign, &handed_out);
    bool all = runs->points && runs->count > 0;
    for (size_t m = 0; all && m < runs->count; m++) {
        const double first = runs->points[m * pce_inputs_count(folder->inputs)];
        all = first >= 1 && first <= (double)handed_out && first == floor(first);
    }
    return all;
}

/* Unnamed inputs take a header's first columns, which in a table of results may be outputs. */
static bool same_names(const pce_inputs *one, const pce_inputs *other) {
    g_autofree const char **names = input_names(one), **others = input_names(other);
    return g_strv_equal(names, others);
}

static pce_status tell_file(run_folder *folder, const run_file *file, const char *path,
                            pce_error *error) {
    pce_run_table runs = file->table, earlier;
    g_autofree size_t *ids = g_new0(size_t, runs.count + 1);
    pce_status status = pce_campaign_runs(folder->campaign, &earlier, NULL, error);
    if (status == PCE_OK && !file->named && starts_with_ids(folder, &runs)) {
        return pce_fail(error, PCE_INVALID,
                        "%s needs a header, such as id,y, to tell an id from an input",
                        file_label(path));
    }
    if (status == PCE_OK && pce_campaign_state(folder->campaign, 1) != PCE_RUN_UNKNOWN &&
        !same_names(runs.inputs, folder->inputs)) {
        return pce_fail(error, PCE_INVALID, "%s needs a column `id`, or the inputs' own names",
                        file_label(path));
    }
    g_autofree const char **names = earlier.names && file->named
                                        ? g_memdup2(runs.names, runs.output_count * sizeof *names)
                                        : NULL;
    if (status == PCE_OK && names) {
        status =
            names_spell_as(earlier.output_count, earlier.names, runs.output_count, names, error);
    }
    runs.names = earlier.names ? names : runs.names;
    if (status == PCE_OK) {
        status = parse_ids(file, ids, error);
    }
    if (status == PCE_OK && runs.count > 0) {
        status = pce_campaign_tell(folder->campaign, &runs, ids, error);
    }
    if (status != PCE_OK) {
        const pce_error cause = *error;
        pce_fail(error, status, "%s%s %s", file_label(path),
                 g_str_has_prefix(cause.message, "line ") ? "," : ":", cause.message);
    }
    return status;
}

/* Nothing is written unless every file is accepted. */
static pce_status record_files(const invocation *call, const pce_inputs *inputs, run_folder *folder,
                               pce_error *error) {
    const tell_settings *settings = call->settings;
    const char *const *paths = call->operands + 1;
    g_autoptr(GArray) files = g_array_new(FALSE, TRUE, sizeof(run_file));
    g_array_set_clear_func(files, (GDestroyNotify)run_file_clear);
    g_array_set_size(files, (guint)call->operand_count - 1);
    pce_status status = PCE_OK;
    for (guint k = 0; status == PCE_OK && k < files->len; k++) {
        const run_request request = {.data = paths[k],
                                     .outputs = settings->outputs,
                                     .format = &settings->format,
                                     .keep_failed = true,
                                     .ids_suffice = true};
        status = run_file_read(&request, inputs, &g_array_index(files, run_file, k), error);
    }
    if (status == PCE_OK) {
        status = open_folder(call, inputs, folder, error);
    }
    for (guint k = 0; status == PCE_OK && k < files->len; k++) {
        status = tell_file(folder, &g_array_index(files, run_file, k), paths[k], error);
    }
    pce_run_table runs;
    if (status == PCE_OK &&
        (status = pce_campaign_runs(folder->campaign, &runs, NULL, error)) == PCE_OK) {
        status = run_folder_check_names(folder, &runs, error);
    }
    if (status == PCE_OK) {
        status = run_log_write(folder, error);
    }
    run_folder_unlock(folder);
    for (guint k = 0; status == PCE_OK && k < files->len; k++) {
        const run_file *file = &g_array_index(files, run_file, k);
        printf("Read %zu run%s\n%s", file->table.count, file->table.count == 1 ? "" : "s",
               file->account->str);
    }
    return status;
}

/* It grows with every piece of news. */
static size_t knowledge(const pce_run_table *runs) {
    size_t count = runs->count;
    for (size_t n = 0; n < runs->count * runs->output_count; n++) {
        count += isnan(runs->values[n]) ? 0 : 1;
    }
    return count;
}

/* If more runs have been told in the meantime, the surrogate is for that later call to write. */
static pce_status save_if_current(const invocation *call, run_folder *fitted,
                                  const pce_surrogate *surrogate, pce_error *error) {
    g_auto(run_folder) now = {0};
    pce_run_table before, after;
    pce_status status = open_folder(call, fitted->inputs, &now, error);
    if (status != PCE_OK ||
        (status = pce_campaign_runs(fitted->campaign, &before, NULL, error)) != PCE_OK ||
        (status = pce_campaign_runs(now.campaign, &after, NULL, error)) != PCE_OK) {
        return status;
    }
    return knowledge(&after) > knowledge(&before) ? PCE_OK : campaign_save(&now, surrogate, error);
}

static pce_status run(const invocation *call, pce_error *error) {
    /* In `ask | simulator | tell`, the folder exists by the time that results come. */
    if (g_strv_contains(call->operands + 1, "-")) {
        poll(&(struct pollfd){.fd = STDIN_FILENO, .events = POLLIN}, 1, -1);
    }
    g_auto(run_folder) first_look = {0}, folder = {0};
    pce_status status = open_folder(call, NULL, &first_look, error);
    run_folder_unlock(&first_look);
    if (status != PCE_OK ||
        (status = record_files(call, first_look.inputs, &folder, error)) != PCE_OK) {
        return status;
    }
    g_autoptr(pce_surrogate) surrogate = NULL;
    pce_error cause;
    if (pce_campaign_result(folder.campaign, &surrogate, &cause) == PCE_OK) {
        status = save_if_current(call, &folder, surrogate, error);
    } else {
        note("the runs are saved, but give no surrogate yet: %s", cause.message);
    }
    return status == PCE_OK ? campaign_report(&folder, surrogate, error) : status;
}

const command tell_command = {
    .name = "tell",
    .summary = "take the results of those points, or runs of your own",
    .operands = "DIR FILE...",
    .description =
        "Each FILE has `id` and outputs, or inputs and outputs, for any points in any\n"
        "order; nan marks a failed run. It updates DIR/runs.csv and DIR/surrogate.json.\n"
        "Telling a run twice does no harm, and calls may overlap. To start a folder with\n"
        "runs that you already have, give --inputs.",
    .example = "tell beam results.csv",
    .options = options,
    .settings_size = sizeof(tell_settings),
    .run = run,
};
