#include "experiments/simulators/attended.h"

#include "experiments/simulators/outputs.h"
#include "experiments/simulators/run_views.h"

#include <math.h>

static const char WORKSHOP[] = "running.part"; /* holds the folders of the runs under way */

typedef struct {
    run_folder *folder;
    const attendance *plan;
    simulator model;
    row_layout layout;
    GArray *ids;     /* of the points being run */
    size_t finished; /* runs that the folder holds */
    bool files_settled;
    gint64 next_update; /* of the tables */
} attendant;

static void attendant_clear(attendant *work) {
    row_layout_clear(&work->layout);
    g_array_unref(work->ids);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(attendant, attendant_clear)

static const double *point_of(const attendant *work, size_t id) {
    size_t count = 0;
    return pce_campaign_points(work->folder->log.campaign, &count) +
           (id - 1) * pce_inputs_count(work->folder->log.inputs);
}

static char *place_of(const attendant *work, const char *shelf, size_t id) {
    return g_strdup_printf("%s/%s/%zu", work->folder->request.path, shelf, id);
}

static pce_status prepare(void *context, size_t index, char **place, pce_error *error) {
    const attendant *work = context;
    const size_t id = g_array_index(work->ids, size_t, index);
    *place = place_of(work, WORKSHOP, id);
    return deck_lay_out(work->plan->form, point_of(work, id), *place, error);
}

/* Moves the run's folder to `kept`, or removes it if that is NULL. */
static pce_status clear_away(const attendant *work, size_t id, const char *kept, pce_error *error) {
    g_autofree char *place = place_of(work, WORKSHOP, id);
    if (!kept) {
        tree_remove(place);
        return PCE_OK;
    }
    g_autofree char *shelf = g_path_get_dirname(kept);
    const pce_status status =
        g_file_test(kept, G_FILE_TEST_EXISTS) ? file_set_aside(kept, error) : PCE_OK;
    return status != PCE_OK || (g_mkdir_with_parents(shelf, 0777) == 0 && rename(place, kept) == 0)
               ? status
               : file_fail(error, "make the folder", kept);
}

static pce_status record(attendant *work, size_t id, const double *outputs, const char *reason,
                         pce_error *error) {
    g_autofree double *point =
        g_memdup2(point_of(work, id), work->folder->log.store.dimension * sizeof(double));
    const pce_run_table run =
        row_layout_run(&work->layout, point, work->model.output_count, outputs);
    const pce_status status =
        outputs && !work->files_settled ? run_folder_settle_files(work->folder, error) : PCE_OK;
    work->files_settled = work->files_settled || outputs;
    work->finished += pce_campaign_state(work->folder->log.campaign, id) == PCE_RUN_OUT;
    return status == PCE_OK ? run_log_add(&work->folder->log, id, &run, reason, error) : status;
}

/* The tables follow each run, but take no more than a share of the time. A runs.csv that is being
 * edited must not stop the runs, so a failure waits for the end of the batch. */
static pce_status update_tables(attendant *work, pce_error *error) {
    enum { TIME_DIVISOR = 20 };
    run_log *log = &work->folder->log;
    const gint64 start = g_get_monotonic_time();
    if (start < work->next_update) {
        return PCE_OK;
    }
    const pce_status status = run_log_change(log, NULL, NULL, error);
    work->next_update = start + TIME_DIVISOR * (g_get_monotonic_time() - start);
    return status == PCE_OK ? status : run_log_read(log, error);
}

static pce_status finished(void *context, size_t index, const double *outputs, const char *reason,
                           pce_error *error) {
    attendant *work = context;
    const attendance *plan = work->plan;
    const size_t id = g_array_index(work->ids, size_t, index);
    pce_status status = record(work, id, outputs, reason, error);
    if (status != PCE_OK || (status = update_tables(work, error)) != PCE_OK) {
        return status;
    }
    for (size_t k = 0; outputs && k < work->model.output_count; k++) {
        reason = isnan(outputs[k]) ? "an output is not a finite number; the rest are kept" : reason;
    }
    g_autofree char *kept = plan->form && (reason || plan->keep_folders)
                                ? place_of(work, reason ? "failed" : "finished", id)
                                : NULL;
    if (reason) {
        g_autofree char *point = simulator_point_text(work->folder->log.inputs, point_of(work, id));
        g_autofree char *remark = g_strdup_printf("the run at %s failed%s%s: %s", point,
                                                  kept ? " in " : "", kept ? kept : "", reason);
        work->folder->request.remark(remark);
    }
    plan->progress(plan->context, work->finished, work->folder->record.budget);
    return plan->form ? clear_away(work, id, kept, error) : status;
}

static void pass_remark(void *context, const char *text) {
    ((const attendant *)context)->folder->request.remark(text);
}

/* The points are on disk before they are run, and the tables are in order afterwards. */
static pce_status run_listed(attendant *work, pce_error *error) {
    if (work->ids->len == 0) {
        return PCE_OK;
    }
    g_autoptr(GArray) points = g_array_new(FALSE, FALSE, sizeof(double));
    for (guint k = 0; k < work->ids->len; k++) {
        g_array_append_vals(points, point_of(work, g_array_index(work->ids, size_t, k)),
                            (guint)pce_inputs_count(work->folder->log.inputs));
    }
    const simulator_listener listener = {finished, work->plan->form ? prepare : NULL, pass_remark,
                                         work};
    const pce_status status =
        simulator_run(&work->model, work->ids->len, (const double *)points->data, &listener, error);
    g_array_set_size(work->ids, 0);
    const pce_status shown =
        run_log_change(&work->folder->log, NULL, NULL, status == PCE_OK ? error : &(pce_error){0});
    return status == PCE_OK ? shown : status;
}

/* A point that crashed or hung gets another chance, since the cause may be mended. */
static void list_unfinished(attendant *work) {
    const run_folder *folder = work->folder;
    size_t room = folder->record.budget - MIN(work->finished, folder->record.budget);
    pce_run_state state = PCE_RUN_OUT;
    for (size_t id = 1; (state = pce_campaign_state(folder->log.campaign, id)) != PCE_RUN_UNKNOWN;
         id++) {
        const bool mendable = work->model.successes == 0 ||
                              !g_str_equal(run_view_reason(folder->log.store.asked->pdata[id - 1]),
                                           SIMULATOR_NO_VALUE);
        if ((state == PCE_RUN_OUT && room > 0) || (state == PCE_RUN_FAILED && mendable)) {
            room -= state == PCE_RUN_OUT;
            g_array_append_val(work->ids, id);
        }
    }
}

static pce_status take_stock(attendant *work, pce_error *error) {
    pce_run_table runs;
    pce_status status = pce_campaign_runs(work->folder->log.campaign, &runs, NULL, error);
    if (status != PCE_OK) {
        return status;
    }
    status = row_layout_make(work->plan->outputs, &runs, &work->layout, error);
    work->model.output_count = work->layout.places->len;
    work->model.successes = run_store_count(&work->folder->log.store, PCE_RUN_DONE);
    work->finished = runs.count;
    runs.output_count = work->layout.names->len;
    runs.names = (const char *const *)work->layout.names->pdata;
    return status == PCE_OK ? run_folder_check_names(work->folder, &runs, error) : status;
}

pce_status run_folder_attend(run_folder *folder, const attendance *plan, pce_error *error) {
    g_auto(attendant) work = {.folder = folder,
                              .plan = plan,
                              .model = {plan->simulator, folder->log.inputs},
                              .ids = g_array_new(FALSE, FALSE, sizeof(size_t))};
    pce_status status = take_stock(&work, error);
    if (status == PCE_OK) {
        plan->progress(plan->context, work.finished, folder->record.budget);
        list_unfinished(&work);
        status = run_listed(&work, error);
    }
    for (size_t count = 1; status == PCE_OK && count > 0;) {
        size_t first = 0;
        status = run_log_ask(&folder->log, 0, &first, &count, error);
        for (size_t id = first; status == PCE_OK && id < first + count; id++) {
            g_array_append_val(work.ids, id);
        }
        status = status == PCE_OK ? run_listed(&work, error) : status;
    }
    g_autofree char *workshop = run_folder_file(folder, WORKSHOP);
    if (status == PCE_OK) {
        tree_remove(workshop);
    }
    return status;
}
