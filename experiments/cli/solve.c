/* pcebench solve: one sparse solve of the user's own system. */
#include "experiments/cli/command.h"
#include "experiments/files/files.h"
#include "experiments/handles.h"
#include "experiments/options/suggest.h"
#include "experiments/report/messages.h"
#include "experiments/tables/columns.h"
#include "experiments/tables/csv.h"
#include "pce/core/json.h"

#include <jansson.h>
#include <math.h>

typedef struct {
    const char *solver;
    pce_solve_settings solve;
    bool json;
    table_format format;
} settings;

static const option options[] = {
    {"epsilon", "E", "bound on the residual's 2-norm, or cv to cross-validate",
     OPTION_EPSILON(settings, solve.epsilon), .by_default = "cv"},
    {"folds", "K", "folds of the cross-validation", OPTION_COUNT(settings, solve.folds),
     .by_default = "5", .least = 2, .most = 1e6},
    {"solver", "NAME", "a solver from 'pcebench list'", OPTION_TEXT(settings, solver),
     .by_default = "bpdn"},
    {"json", NULL, "write one JSON object, with the status, residual and gap",
     OPTION_FLAG(settings, json)},
    OPTION_GROUP(settings, format, table_options),
    {0}};

static pce_status read_numbers(const char *path, const table_format *format, size_t *rows,
                               size_t *columns, double **values, pce_error *error) {
    g_autoptr(table) source = NULL;
    pce_status status = table_open_as(path, format, &source, error);
    if (status != PCE_OK) {
        return status;
    }
    g_autofree size_t *used = table_data_columns(source, NULL, columns);
    note_skipped_columns(source, *columns, used);
    status = table_read_matrix(source, rows, columns, values, error);
    note_passed_rows(source);
    return status;
}

static pce_status read_matrix(const char *path, const table_format *format, pce_matrix **matrix,
                              pce_error *error) {
    size_t rows = 0;
    size_t columns = 0;
    g_autofree double *by_row = NULL;
    const pce_status status = read_numbers(path, format, &rows, &columns, &by_row, error);
    if (status != PCE_OK) {
        return status;
    }
    g_autofree double *by_column = g_new(double, (rows * columns));
    for (size_t m = 0; m < rows; m++) {
        for (size_t n = 0; n < columns; n++) {
            by_column[n * rows + m] = by_row[m * columns + n];
        }
    }
    return pce_matrix_dense(rows, columns, by_column, matrix, error);
}

/* One column or one row. */
static pce_status read_rhs(const char *path, const table_format *format, const pce_matrix *matrix,
                           double **rhs, pce_error *error) {
    size_t rows = 0;
    size_t columns = 0;
    const table_format marks = {.separator = format->separator, .decimal = format->decimal};
    const pce_status status = read_numbers(path, &marks, &rows, &columns, rhs, error);
    const size_t expected = pce_matrix_row_count(matrix);
    if (status != PCE_OK || (MIN(rows, columns) == 1 && rows * columns == expected)) {
        return status;
    }
    const bool transposed = rows * columns == pce_matrix_column_count(matrix);
    return pce_fail(error, PCE_INVALID,
                    "%s holds %zu × %zu numbers, but must hold one for each of the matrix's %zu "
                    "rows%s",
                    file_label(path), rows, columns, expected,
                    transposed ? "; is the matrix transposed?" : "");
}

static void write_json(FILE *out, size_t count, const double *x, const pce_solve_info *info) {
    json_auto_t *object =
        json_pack("{ss so so so sI sI so}", "status", pce_outcome_name(info->outcome), "epsilon",
                  pce_number_json(info->epsilon), "residual", pce_number_json(info->residual),
                  "gap", pce_number_json(info->gap), "nonzeros", (json_int_t)info->nonzeros,
                  "steps", (json_int_t)info->steps, "x", pce_numbers_json(count, x));
    json_dumpf(object, out, 0);
    fputc('\n', out);
}

static void write_table(FILE *out, size_t count, const double *x, const pce_solve_info *info) {
    csv_writer csv = {.stream = out};
    fputs("x\n", out);
    for (size_t n = 0; n < count; n++) {
        csv_number(&csv, x[n]);
        csv_end_row(&csv);
    }
    g_autoptr(GString) summary = g_string_new(NULL);
    g_string_printf(summary, "status %s, nonzeros %zu, residual %.6g",
                    pce_outcome_name(info->outcome), info->nonzeros, info->residual);
    if (!isnan(info->epsilon)) {
        g_string_append_printf(summary, ", epsilon %.6g", info->epsilon);
    }
    if (!isnan(info->gap)) {
        g_string_append_printf(summary, ", relative gap %.2g", info->gap);
    }
    note("%s", summary->str);
}

static pce_status judge(const pce_solve_info *info, pce_error *error) {
    if (info->outcome == PCE_INFEASIBLE) {
        return pce_fail(error, PCE_FAILED,
                        "infeasible: the least residual is %.10g, which is above epsilon = %g",
                        info->residual, info->epsilon);
    }
    if (info->outcome == PCE_STALLED) {
        return pce_fail(error, PCE_FAILED, "the solver stalled after %zu steps, at residual %g",
                        info->steps, info->residual);
    }
    return PCE_OK;
}

static bool show_progress(void *meter, double done) {
    progress_update(meter, (size_t)(100 * done), 100);
    return true;
}

static pce_status run(const invocation *call, pce_error *error) {
    const settings *given = call->settings;
    if (g_str_equal(call->operands[0], "-") && g_str_equal(call->operands[1], "-")) {
        return pce_fail(error, PCE_INVALID, "only one of MATRIX and RHS can come from stdin");
    }
    const pce_solver *solver = NULL;
    g_autoptr(pce_matrix) matrix = NULL;
    g_autofree double *rhs = NULL;
    pce_status status = find_solver_named(given->solver, &solver, error);
    if (status == PCE_OK) {
        status = read_matrix(call->operands[0], &given->format, &matrix, error);
    }
    if (status == PCE_OK) {
        status = read_rhs(call->operands[1], &given->format, matrix, &rhs, error);
    }
    if (status != PCE_OK) {
        return status;
    }
    const size_t count = pce_matrix_column_count(matrix);
    g_autofree double *x = g_new(double, count);
    pce_solve_info info;
    pce_solve_settings watched = given->solve;
    watched.monitor = (pce_monitor){show_progress, &(progress){.label = "percent"}};
    status =
        pce_solve(solver, &(pce_problem){.matrix = matrix, .rhs = rhs}, &watched, x, &info, error);
    if (status != PCE_OK) {
        return status;
    }
    if (given->json) {
        write_json(call->out, count, x, &info);
    } else {
        write_table(call->out, count, x, &info);
    }
    return judge(&info, error);
}

const command solve_command = {
    .name = "solve",
    .summary = "find a sparse solution of one linear system",
    .operands = "MATRIX RHS",
    .description = "With the default solver, minimises |x|_1 subject to |A x - b|_2 <= epsilon.\n"
                   "MATRIX has one row for each equation, and RHS is one column or one row. If\n"
                   "epsilon is below the least residual, the status is 'infeasible', x is the\n"
                   "least-squares solution, and the exit status is 1. --header and --ignore are\n"
                   "about MATRIX alone.",
    .example = "solve matrix.csv rhs.csv --epsilon 0 --json",
    .options = options,
    .settings_size = sizeof(settings),
    .prints_result = true,
    .run = run,
};
