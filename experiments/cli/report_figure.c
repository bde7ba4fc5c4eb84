#include "experiments/cli/figures.h"
#include "experiments/cli/report.h"

#include <gsl/gsl_sort_double.h>
#include <math.h>

enum { DENSITY_BINS = 60, SHOWN_INPUTS = 12, SHOWN_RUNS = 2000 };

/* A histogram of all but the outer 0.2% on each side. */
static void add_density(plot_figure *figure, const double *values) {
    const size_t cut = REPORT_DRAWS / 500;
    const double low = values[cut], width = (values[REPORT_DRAWS - 1 - cut] - low) / DENSITY_BINS;
    plot_number(figure, "bin_width", width);
    plot_block(figure, "density");
    for (size_t bin = 0, next = cut; bin < DENSITY_BINS; bin++) {
        const size_t first = next;
        while (next < REPORT_DRAWS && values[next] <= low + (double)(bin + 1) * width) {
            next++;
        }
        PLOT_ROW(figure, low + ((double)bin + 0.5) * width,
                 (double)(next - first) / (REPORT_DRAWS * width));
    }
}

static void add_sobol_indices(plot_figure *figure, const pce_expansion *expansion) {
    const pce_inputs *inputs = pce_basis_inputs(pce_expansion_basis(expansion));
    const size_t input_count = pce_inputs_count(inputs), shown = MIN(input_count, SHOWN_INPUTS);
    double main_indices[PCE_MAX_INPUTS], total_indices[PCE_MAX_INPUTS];
    size_t order[SHOWN_INPUTS];
    const char *names[SHOWN_INPUTS];
    pce_expansion_sobol(expansion, main_indices, total_indices);
    gsl_sort_largest_index(order, shown, total_indices, 1, input_count);
    plot_block(figure, "sobol");
    for (size_t k = 0; k < shown; k++) {
        names[k] = pce_inputs_at(inputs, order[k])->name;
        PLOT_ROW(figure, (double)k + 1, main_indices[order[k]], total_indices[order[k]]);
    }
    plot_texts(figure, "inputs", shown, names);
    plot_number(figure, "input_count", (double)input_count);
}

static void add_coefficients(plot_figure *figure, const pce_expansion *expansion) {
    const size_t count = pce_basis_size(pce_expansion_basis(expansion));
    g_autofree double *sizes = g_new(double, count);
    for (size_t n = 0; n < count; n++) {
        sizes[n] = fabs(pce_expansion_coefficients(expansion)[n]);
    }
    gsl_sort(sizes, 1, count);
    plot_block(figure, "coefficients");
    for (size_t rank = 1; rank <= count; rank += 1 + rank / 200) {
        PLOT_ROW(figure, (double)rank, sizes[count - rank]);
    }
}

pce_status report_figure(const fitted_output *output, const double *held_out, const char *folder,
                         const char *stem, pce_error *error) {
    g_autofree double *values = NULL;
    const pce_status status = report_draw_values(output, &values, error);
    if (status != PCE_OK) {
        return status;
    }
    g_autoptr(plot_figure) figure = plot_new("fit");
    plot_text(figure, "output_name", output->name);
    plot_text(figure, "solver", output->info.solver->name);
    plot_number(figure, "run_count", (double)output->runs.count);
    add_density(figure, values);
    add_sobol_indices(figure, output->expansion);
    add_coefficients(figure, output->expansion);
    plot_block(figure, "held_out");
    for (size_t m = 0; m < output->runs.count; m += 1 + output->runs.count / SHOWN_RUNS) {
        PLOT_ROW(figure, output->runs.values[m], held_out[m]);
    }
    return figure_draw(figure, folder, stem, error);
}
