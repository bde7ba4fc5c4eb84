#include "experiments/studies/plan.h"

#include "experiments/studies/models.h"

#include <math.h>

/* The most coordinates in one design or test set: 2 GB. */
static const double MAX_COORDINATES = 250e6;

/* The highest degree up to 30 whose basis is no larger than the presets' of this kind. */
static unsigned usual_degree(study_kind kind, size_t dimension) {
    const double most_terms = kind == STUDY_RECOVERY ? 496 : 10626;
    unsigned degree = 30;
    while (degree > 1 && pce_total_degree_size(dimension, degree) > most_terms + 0.5) {
        degree--;
    }
    return degree;
}

static pce_status choose_inputs(study_plan *plan, pce_error *error) {
    const char *text = plan->settings->inputs ? plan->settings->inputs : "normal*2";
    if (pce_inputs_parse(text, &plan->inputs, error) != PCE_OK) {
        return pce_error_prefix(error, "inputs");
    }
    plan->dimension = pce_inputs_count(plan->inputs);
    g_autofree char *canonical = pce_inputs_format(plan->inputs);
    return settings_set(plan->store, "inputs", error, "%s", canonical ? canonical : text);
}

static pce_status choose_methods(study_plan *plan, bool skip_missing, const study_descriptors *own,
                                 pce_error *error) {
    if (study_methods_parse(plan->settings->methods, skip_missing, plan->inputs, own,
                            &plan->methods, error) != PCE_OK) {
        return error->status;
    }
    g_autoptr(GString) names = g_string_new(NULL);
    for (size_t k = 0; k < plan->methods.count; k++) {
        g_string_append_printf(names, ",%s", plan->methods.at[k].name);
    }
    return settings_set(plan->store, "methods", error, "%s", names->str + 1);
}

static pce_status choose_basis(study_plan *plan, pce_error *error) {
    study_settings *settings = &plan->store->file.study;
    if (settings->degree == PCE_ANY_DEGREE) {
        settings->degree = (int)usual_degree(settings->kind, plan->dimension);
        settings->uncapped = true;
    }
    bool needed = settings->kind == STUDY_RECOVERY;
    for (size_t k = 0; k < plan->methods.count; k++) {
        needed = needed || plan->methods.at[k].strategy;
    }
    return needed ? pce_basis_create(plan->inputs, (unsigned)settings->degree, settings->hyperbolic,
                                     &plan->basis, error)
                  : PCE_OK;
}

static int compare_sizes(const void *a, const void *b) {
    return (*(const size_t *)a > *(const size_t *)b) - (*(const size_t *)a < *(const size_t *)b);
}

/* Sorts one of the store's own lists, and drops repeats. Returns its largest entry, or 0. */
static size_t tidy_list(const size_t *list, size_t *length) {
    if (*length == 0) {
        return 0;
    }
    size_t *sizes = (size_t *)list, kept = 1;
    qsort(sizes, *length, sizeof *sizes, compare_sizes);
    for (size_t k = 1; k < *length; k++) {
        if (sizes[k] != sizes[kept - 1]) {
            sizes[kept++] = sizes[k];
        }
    }
    *length = kept;
    return sizes[kept - 1];
}

static pce_status choose_recovery_sizes(study_plan *plan, pce_error *error) {
    study_settings *settings = &plan->store->file.study;
    const size_t term_count = pce_basis_size(plan->basis);
    const bool listed = settings->samples_length > 0;
    if (listed != (settings->sparsity_length > 0) || (listed && settings->grid > 0)) {
        return pce_fail(error, PCE_INVALID, "give either a grid, or both samples and sparsity");
    }
    const size_t densest = tidy_list(settings->sparsity, &settings->sparsity_length);
    if (densest > term_count) {
        return pce_fail(error, PCE_INVALID, "a sparsity of %zu is more than the basis's %zu terms",
                        densest, term_count);
    }
    if (!listed && settings->grid == 0) {
        settings->grid = 10;
    }
    settings->known_noise = settings->known_noise && settings->epsilon == 0;
    return PCE_OK;
}

static pce_status choose_sizes(study_plan *plan, pce_error *error) {
    study_settings *settings = &plan->store->file.study;
    if (settings->kind == STUDY_RECOVERY) {
        if (choose_recovery_sizes(plan, error) != PCE_OK) {
            return error->status;
        }
    } else if (settings->samples_length == 0) {
        settings_set(plan->store, "samples", error, "50,100,200,300,400");
    }
    const size_t most_samples = settings->grid > 0
                                    ? pce_basis_size(plan->basis)
                                    : tidy_list(settings->samples, &settings->samples_length);
    const size_t most_points = MAX(most_samples, settings->test_samples);
    if ((double)most_points * (double)plan->dimension > MAX_COORDINATES) {
        return pce_fail(error, PCE_TOO_LARGE,
                        "%zu points of %zu inputs are past the limit of %.0f coordinates",
                        most_points, plan->dimension, MAX_COORDINATES);
    }
    return PCE_OK;
}

pce_status plan_create(const study_settings *settings, const study_descriptors *own,
                       study_plan *plan, pce_error *error) {
    *plan = (study_plan){0};
    const bool has_model = settings->kind == STUDY_CONVERGENCE;
    const pce_status status = settings_copy(settings, &plan->store, error);
    plan->settings = &plan->store->file.study;
    if (status != PCE_OK || (has_model && model_choose(plan->store, own->model, error) != PCE_OK) ||
        choose_inputs(plan, error) != PCE_OK ||
        choose_methods(plan, settings->skip_missing, own, error) != PCE_OK ||
        choose_basis(plan, error) != PCE_OK || choose_sizes(plan, error) != PCE_OK ||
        (has_model && model_set_up(plan, own->model, error) != PCE_OK)) {
        return error->status;
    }
    return PCE_OK;
}

void plan_clear(study_plan *plan) {
    settings_free(plan->store);
    pce_inputs_free(plan->inputs);
    pce_basis_free(plan->basis);
    fwd_function_free(plan->built_in);
    g_free(plan->test_points);
    g_free(plan->test_values);
}

const study_method *plan_method(const study_plan *plan, const char *name) {
    for (size_t k = 0; k < plan->methods.count; k++) {
        if (g_str_equal(plan->methods.at[k].name, name)) {
            return &plan->methods.at[k];
        }
    }
    return NULL;
}

static size_t cell_centre(size_t whole, size_t grid, size_t position) {
    return (size_t)fmax(1, round((double)whole * ((double)position + 0.5) / (double)grid));
}

void plan_cell_size(const study_settings *settings, size_t term_count, size_t column, size_t row,
                    size_t *samples, size_t *sparsity) {
    if (settings->grid > 0) {
        *samples = cell_centre(term_count, settings->grid, column);
        *sparsity = cell_centre(*samples, settings->grid, row);
    } else {
        *samples = settings->samples[column];
        *sparsity = settings->sparsity_length > 0 ? settings->sparsity[row] : 0;
    }
}
