#include "experiments/simulators/outputs.h"

#include "experiments/tables/names.h"
#include "experiments/tables/points.h"

#include <math.h>

/* The names become columns of runs.csv, which must read back as they were meant. */
static pce_status check_names(char **names, const char *const *inputs, pce_error *error) {
    g_autoptr(GHashTable) taken = g_hash_table_new(g_str_hash, g_str_equal);
    for (char **name = names; *name; name++) {
        if (!g_hash_table_add(taken, g_strstrip(*name)) || g_strv_contains(inputs, *name) ||
            name_is_id(*name) || g_ascii_strcasecmp(*name, "row_weight") == 0 ||
            !g_utf8_validate(*name, -1, NULL)) {
            return pce_fail(error, PCE_INVALID, "--outputs: the name '%s' is empty or taken",
                            *name);
        }
    }
    return PCE_OK;
}

/* The place among the gradients of a name such as dy/dx1, or SIZE_MAX for any other. */
static size_t gradient_place(const char *name, char **outputs, const char *const *inputs) {
    g_autofree char *output = NULL, *input = NULL;
    if (!name_split_derivative(name, &output, &input)) {
        return SIZE_MAX;
    }
    size_t k = 0, i = 0;
    while (outputs[k] && !g_str_equal(outputs[k], output)) {
        k++;
    }
    while (inputs[i] && !g_str_equal(inputs[i], input)) {
        i++;
    }
    return outputs[k] && inputs[i] ? k * g_strv_length((char **)inputs) + i : SIZE_MAX;
}

static void add_output(row_layout *layout, const char *name) {
    g_array_append_val(layout->places, (size_t){layout->names->len});
    g_ptr_array_add(layout->names, g_strdup(name));
}

static void follow_list(row_layout *layout, char **names, const char *const *inputs) {
    g_autoptr(GStrvBuilder) plain = g_strv_builder_new();
    for (char **name = names; *name; name++) {
        if (gradient_place(*name, names, inputs) == SIZE_MAX) {
            g_strv_builder_add(plain, *name);
        }
    }
    g_auto(GStrv) outputs = g_strv_builder_end(plain);
    for (char **name = names; *name; name++) {
        const size_t place = gradient_place(*name, outputs, inputs);
        if (place == SIZE_MAX) {
            add_output(layout, *name);
        } else {
            g_array_append_val(layout->places, (size_t){g_strv_length(outputs) + place});
        }
    }
}

pce_status row_layout_make(const char *list, const pce_run_table *earlier, row_layout *layout,
                           pce_error *error) {
    *layout = (row_layout){earlier->inputs, g_ptr_array_new_with_free_func(g_free),
                           g_array_new(FALSE, FALSE, sizeof(size_t)),
                           g_array_new(FALSE, FALSE, sizeof(double))};
    g_auto(GStrv) names = g_strsplit(list ? list : "", ",", -1);
    g_autofree const char **inputs = input_names(earlier->inputs);
    if (check_names(names, inputs, error) != PCE_OK) {
        return PCE_INVALID;
    }
    follow_list(layout, names, inputs);
    if (earlier->output_count > 0 && layout->names->len != earlier->output_count) {
        g_ptr_array_set_size(layout->names, 0);
        g_array_set_size(layout->places, 0);
    }
    for (size_t k = 0; k < earlier->output_count; k++) {
        if (k < layout->names->len) {
            if (name_check_units(layout->names->pdata[k], earlier->names[k], error) != PCE_OK) {
                return pce_error_prefix(error, "--outputs");
            }
            g_free(layout->names->pdata[k]);
            layout->names->pdata[k] = g_strdup(earlier->names[k]);
        } else {
            add_output(layout, earlier->names[k]);
        }
    }
    return PCE_OK;
}

void row_layout_clear(row_layout *layout) {
    g_clear_pointer(&layout->names, g_ptr_array_unref);
    g_clear_pointer(&layout->places, g_array_unref);
    g_clear_pointer(&layout->numbers, g_array_unref);
}

pce_run_table row_layout_run(row_layout *layout, const double *point, size_t length,
                             const double *row) {
    if (!row) {
        return (pce_run_table){layout->inputs, 1, .points = point};
    }
    for (size_t k = layout->places->len; k < length; k++) {
        add_output(layout, pce_default_output_name(layout->inputs, k, length).text);
    }
    const size_t width = layout->names->len;
    const size_t slopes = length > width ? width * pce_inputs_count(layout->inputs) : 0;
    double *numbers = (double *)g_array_set_size(layout->numbers, (guint)(width + slopes))->data;
    for (size_t n = 0; n < slopes; n++) {
        numbers[width + n] = NAN;
    }
    for (size_t k = 0; k < length; k++) {
        numbers[g_array_index(layout->places, size_t, k)] = row[k];
    }
    return (pce_run_table){layout->inputs,
                           1,
                           point,
                           width,
                           (const char *const *)layout->names->pdata,
                           numbers,
                           .gradients = slopes > 0 ? numbers + width : NULL};
}
