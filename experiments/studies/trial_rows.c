#include "experiments/studies/trial_rows.h"

#include "experiments/studies/results.h"

#include <math.h>

const char *const stage_names[STUDY_STAGES] = {"design", "model", "solve", "measure"};

static const char *const status_names[] = {[STUDY_OK] = "ok",
                                           [STUDY_STALLED] = "stalled",
                                           [STUDY_MODEL_FAILED] = "model-failed",
                                           [STUDY_FAILED] = "failed"};

typedef struct {
    const char *name;
    size_t offset;
} real_column;

#define COLUMN(member)                                                                             \
    { #member, offsetof(study_trial, member) }

static const real_column real_columns[][10] = {
    [STUDY_CONVERGENCE] = {COLUMN(error), COLUMN(epsilon), COLUMN(nonzeros), COLUMN(residual),
                           COLUMN(gap), COLUMN(estimate), COLUMN(norm)},
    [STUDY_RECOVERY] = {COLUMN(epsilon), COLUMN(nonzeros), COLUMN(residual), COLUMN(gap),
                        COLUMN(error), COLUMN(estimate), COLUMN(norm), COLUMN(noise), COLUMN(tail)},
};

char *trial_rows_header(study_kind kind, bool timed) {
    GString *header = g_string_new("method,samples,trial,status,");
    g_string_append(header, kind == STUDY_RECOVERY ? "sparsity,recovered," : "");
    for (const real_column *column = real_columns[kind]; column->name; column++) {
        g_string_append_printf(header, "%s,", column->name);
    }
    for (size_t stage = 0; timed && stage < STUDY_STAGES; stage++) {
        g_string_append_printf(header, "%s,", stage_names[stage]);
    }
    return g_string_free(g_string_append(header, "reason\n"), FALSE);
}

void trial_rows_write(csv_writer *csv, study_kind kind, const study_trial_key *key,
                      const study_trial *outcome, const double *seconds) {
    csv_text(csv, key->method);
    csv_count(csv, key->samples);
    csv_count(csv, key->trial);
    csv_text(csv, status_names[outcome->status]);
    if (kind == STUDY_RECOVERY) {
        csv_count(csv, key->sparsity);
        csv_count(csv, outcome->recovered);
    }
    for (const real_column *column = real_columns[kind]; column->name; column++) {
        const double value = *(const double *)((const char *)outcome + column->offset);
        csv_number(csv, isnan(value) ? NAN : value); /* a NaN's sign is not read back */
    }
    csv_numbers(csv, seconds ? STUDY_STAGES : 0, seconds);
    csv_text(csv, outcome->reason ? outcome->reason : "");
    csv_end_row(csv);
}

/* Leaves `value` as it is if the table has no such column. */
static pce_status number_named(table *source, const char *name, double *value, pce_error *error) {
    const size_t column = table_find_column(source, name);
    return column == TABLE_NO_COLUMN ? PCE_OK : table_number(source, column, value, error);
}

static const char *text_named(const table *source, const char *name) {
    const size_t column = table_find_column(source, name);
    return column == TABLE_NO_COLUMN ? "" : table_text(source, column);
}

pce_status table_count_named(table *source, const char *name, size_t *count, pce_error *error) {
    double value = 0;
    pce_status status = number_named(source, name, &value, error);
    if (status == PCE_OK && !(value >= 0 && value < 1e15 && value == floor(value))) {
        status = table_fail(source, error, "%s is not a whole number", name);
    }
    *count = status == PCE_OK ? (size_t)value : 0;
    return status;
}

static pce_status read_outcome(table *source, study_kind kind, study_trial *outcome,
                               pce_error *error) {
    const char *status_text = text_named(source, "status"), *reason = text_named(source, "reason");
    outcome->status = STUDY_OK;
    while (outcome->status < STUDY_FAILED &&
           g_ascii_strcasecmp(status_text, status_names[outcome->status]) != 0) {
        outcome->status++;
    }
    outcome->reason = *reason ? g_strdup(reason) : NULL;
    size_t recovered = 0;
    pce_status status = table_count_named(source, "recovered", &recovered, error);
    outcome->recovered = recovered > 0 && outcome->status == STUDY_OK;
    for (const real_column *column = real_columns[kind]; status == PCE_OK && column->name;
         column++) {
        double *value = (double *)((char *)outcome + column->offset);
        *value = NAN;
        status = number_named(source, column->name, value, error);
    }
    return status;
}

static pce_status read_row(study_results *results, table *source, bool adds_cells,
                           pce_error *error) {
    study_trial_key key = {.method = text_named(source, "method")};
    if (table_count_named(source, "samples", &key.samples, error) != PCE_OK ||
        table_count_named(source, "sparsity", &key.sparsity, error) != PCE_OK ||
        table_count_named(source, "trial", &key.trial, error) != PCE_OK) {
        return error->status;
    }
    if (key.samples == 0 || key.trial == 0 || key.trial > results->settings.trials ||
        !(adds_cells || study_find_cell(results, key.method, key.samples, key.sparsity))) {
        return table_fail(source, error, "study.ini has no such trial");
    }
    study_cell *cell = NULL;
    pce_status status =
        results_ensure_cell(results, key.method, key.samples, key.sparsity, &cell, error);
    if (status != PCE_OK) {
        return status;
    }
    if (cell->trials[key.trial - 1].status != STUDY_ABSENT) {
        return table_fail(source, error, "this trial is listed twice");
    }
    results->reused++;
    status = read_outcome(source, results->settings.kind, &cell->trials[key.trial - 1], error);
    for (size_t stage = 0; status == PCE_OK && stage < STUDY_STAGES; stage++) {
        double seconds = 0;
        status = number_named(source, stage_names[stage], &seconds, error);
        cell->seconds[stage] += seconds;
    }
    return status;
}

pce_status trial_rows_read(void *context, table *source, pce_error *error) {
    study_results *results = context;
    const char *required[] = {"method", "samples", "trial", "status",
                              results->settings.kind == STUDY_RECOVERY ? "recovered" : "error"};
    for (size_t k = 0; k < G_N_ELEMENTS(required); k++) {
        if (table_find_column(source, required[k]) == TABLE_NO_COLUMN) {
            return pce_fail(error, PCE_INVALID, "%s has no column '%s'", table_label(source),
                            required[k]);
        }
    }
    const bool adds_cells = results->cell_count == 0;
    pce_status status = PCE_OK;
    for (bool found = true; status == PCE_OK && found;) {
        status = table_next_row(source, &found, error);
        if (status == PCE_OK && found) {
            status = read_row(results, source, adds_cells, error);
        }
    }
    return status;
}
