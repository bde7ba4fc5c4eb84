#include "experiments/bridge/forward.h"
#include "experiments/cli/command.h"
#include "experiments/handles.h"
#include "experiments/report/messages.h"
#include "experiments/tables/columns.h"
#include "experiments/tables/csv.h"

#include <math.h>
#include <pcebench/pce/threads.h>

/* Rows read at a time, unless their results are too many, and rows that one thread takes. */
enum { BLOCK_ROWS = 1024, BLOCK_VALUES = 1 << 22, TASK_ROWS = 16 };

typedef struct {
    const char *model;
    bool gradient;
    forward_settings own;
    table_format format;
} model_settings;

static const option options[] = {{"model", "NAME", "which model; see pcebench list",
                                  OPTION_TEXT(model_settings, model), .by_default = "diffusion"},
                                 {"gradient", NULL, "add the columns dq/dx1, dq/dx2 and so on",
                                  OPTION_FLAG(model_settings, gradient)},
                                 FORWARD_OPTIONS(model_settings, own, forward_all_options),
                                 OPTION_GROUP(model_settings, format, table_options),
                                 {0}};

typedef struct {
    point_table *points;
    size_t dimension;
    const fwd_function *function;
    size_t outputs, slopes; /* results of each row */
} model_job;

/* One input for each column of data: under the model's own names if the header has any of them. */
static pce_status name_inputs(const fwd_model *model, const table *source, size_t columns,
                              pce_inputs **inputs, pce_error *error) {
    g_autoptr(pce_inputs) usual = NULL;
    const pce_status status = pce_inputs_parse(model->inputs, &usual, error);
    for (size_t i = 0; status == PCE_OK && i < pce_inputs_count(usual); i++) {
        const char *name = pce_inputs_at(usual, i)->name;
        g_autofree char *numbered = g_strdup_printf("x%zu", i + 1);
        if (!g_str_equal(name, numbered) && table_find_column(source, name) != TABLE_NO_COLUMN) {
            *inputs = g_steal_pointer(&usual);
            return PCE_OK;
        }
    }
    g_autofree char *list = g_strdup_printf("normal*%zu", MIN(columns, model->max_dimension));
    return status == PCE_OK ? pce_inputs_parse(list, inputs, error) : status;
}

/* Finds the inputs' columns. Only a header can show that further columns are no inputs. */
static pce_status match_columns(const fwd_model *model, point_table *points, pce_inputs **inputs,
                                size_t *dimension, pce_error *error) {
    const char *const results[] = {"q", NULL};
    g_free(table_data_columns(points->source, results, dimension));
    if (*dimension == 0) {
        return pce_fail(error, PCE_INVALID, "%s has no column of inputs",
                        table_label(points->source));
    }
    pce_status status = name_inputs(model, points->source, *dimension, inputs, error);
    if (status == PCE_OK) {
        points->inputs = *inputs;
        status = points_match(points, results, false, error);
    }
    if (status != PCE_OK) {
        return pce_error_prefix(error, "every column that --ignore leaves is an input of %s",
                                model->name);
    }
    *dimension = points->matching == MATCHED_BY_NAME ? pce_inputs_count(*inputs) : *dimension;
    return PCE_OK;
}

static pce_status evaluate(const model_job *job, size_t rows, const double *points, double *values,
                           double *gradients, pce_error *error) {
    pce_status status = PCE_OK;
    const int threads = pce_blas_hold();
#pragma omp parallel for schedule(dynamic) num_threads(threads)
    for (size_t first = 0; first < rows; first += TASK_ROWS) {
        const size_t count = MIN(rows - first, (size_t)TASK_ROWS);
        const double *part = points + first * job->dimension;
        double *results = values + first * job->outputs;
        fwd_error cause;
        if ((job->slopes > 0
                 ? fwd_function_gradient(job->function, count, part, results,
                                         gradients + first * job->slopes, &cause)
                 : fwd_function_evaluate(job->function, count, part, results, &cause)) != FWD_OK) {
#pragma omp critical
            status = forward_fail(&cause, error);
        }
    }
    pce_blas_release(threads);
    return status;
}

static void write_header(const model_job *job, csv_writer *csv) {
    for (size_t k = 0; k < job->outputs; k++) {
        g_autofree char *name = g_strdup_printf("q%zu", k + 1);
        csv_text(csv, job->outputs == 1 ? "q" : name);
    }
    for (size_t i = 0; i < job->slopes; i++) {
        const char *input = table_column_name(job->points->source, job->points->columns[i]);
        g_autofree char *name =
            *input ? g_strconcat("dq/d", input, NULL) : g_strdup_printf("dq/dx%zu", i + 1);
        csv_text(csv, name);
    }
    csv_end_row(csv);
}

static bool all_finite(size_t count, const double *values) {
    size_t finite = 0;
    while (finite < count && isfinite(values[finite])) {
        finite++;
    }
    return finite == count;
}

static pce_status stream_values(const model_job *job, csv_writer *csv, pce_error *error) {
    const size_t capacity = CLAMP(BLOCK_VALUES / job->outputs, 1, (size_t)BLOCK_ROWS);
    g_autofree double *points = g_new(double, (capacity * job->dimension));
    g_autofree double *values = g_new0(double, (capacity * (job->outputs + job->slopes)));
    double *gradients = values + capacity * job->outputs;
    size_t lines[BLOCK_ROWS] = {0};
    pce_status status = PCE_OK;
    write_header(job, csv);
    for (bool found = true; status == PCE_OK && found && !ferror(csv->stream);) {
        size_t rows = 0;
        for (; status == PCE_OK && found && rows < capacity; rows += found) {
            status = point_table_next(job->points, points + rows * job->dimension, &found, error);
            lines[rows] = table_line(job->points->source);
        }
        if (status == PCE_OK) {
            status = evaluate(job, rows, points, values, gradients, error);
        }
        for (size_t m = 0; status == PCE_OK && m < rows; m++) {
            const double *value = values + m * job->outputs, *slope = gradients + m * job->slopes;
            if (!all_finite(job->outputs, value) || !all_finite(job->slopes, slope)) {
                return pce_fail(error, PCE_FAILED,
                                "%s, line %zu: the model has no finite value at this point",
                                table_label(job->points->source), lines[m]);
            }
            csv_numbers(csv, job->outputs, value);
            csv_numbers(csv, job->slopes, slope);
            csv_end_row(csv);
        }
    }
    return status;
}

static pce_status run(const invocation *call, pce_error *error) {
    const model_settings *settings = call->settings;
    const fwd_model *model = NULL;
    g_autoptr(pce_inputs) inputs = NULL;
    g_auto(point_table) points = {.range = POINTS_ANYWHERE};
    g_autoptr(fwd_function) function = NULL;
    model_job job = {.points = &points};
    pce_status status = forward_find_model(settings->model, &model, error);
    if (status == PCE_OK) {
        status = table_open_as(call->operands[0], &settings->format, &points.source, error);
    }
    if (status == PCE_OK) {
        status = match_columns(model, &points, &inputs, &job.dimension, error);
    }
    if (status == PCE_OK) {
        status = forward_set_up(model, job.dimension, &settings->own, &function, error);
    }
    if (status != PCE_OK) {
        return status;
    }
    job.function = function;
    job.outputs = fwd_function_traits(function).outputs;
    job.slopes = settings->gradient ? job.dimension : 0;
    note_lost_modes(fwd_function_traits(function).lost_modes, job.dimension);
    csv_writer csv = {.stream = call->out};
    status = stream_values(&job, &csv, error);
    note_points(&points);
    return status;
}

const command model_command = {
    .name = "model",
    .summary = "evaluate a built-in model at the points of a table",
    .operands = "POINTS",
    .description =
        "Every column but results, row_weight and ids is an input, from left to right unless\n"
        "the header numbers them x1, x2 and so on, or has the model's own names. The result\n"
        "is the column q, or q1, q2 and so on for a field or a time series.",
    .example = "model points.csv --sigma 0.5 --gradient",
    .options = options,
    .settings_size = sizeof(model_settings),
    .prints_result = true,
    .run = run,
};
