#include "experiments/report/figures.h"

#include "experiments/report/messages.h"

static char *figure_path(const char *folder, const char *stem, plot_medium medium, size_t file) {
    return g_strdup_printf("%s/%s.%s", folder, stem, plot_extension(medium, file));
}

pce_status figure_check(const file_owner *owner, const char *folder, const char *stem,
                        plot_medium medium, pce_error *error) {
    pce_status status = PCE_OK;
    for (size_t k = 0; status == PCE_OK && k < PLOT_FILES; k++) {
        g_autofree char *path = figure_path(folder, stem, medium, k);
        status = owner_check(owner, path, error);
    }
    return status;
}

pce_status figure_save(const plot_figure *figure, const file_owner *owner, const char *folder,
                       const char *stem, plot_medium medium, pce_error *error) {
    pce_status status = figure_check(owner, folder, stem, medium, error);
    if (status != PCE_OK) {
        return status;
    }
    g_autoptr(GError) cause = NULL;
    GBytes *files[PLOT_FILES];
    const plot_outcome outcome = plot_draw(figure, stem, medium, files, &cause);
    for (size_t k = 0; k < PLOT_FILES; k++) {
        g_autoptr(GBytes) file = files[k];
        g_autofree char *path = figure_path(folder, stem, medium, k);
        if (!file) {
            owner_remove(owner, path); /* an earlier image would pass for this one */
        } else if (status == PCE_OK) {
            status = owner_write(owner, path, g_bytes_get_size(file), g_bytes_get_data(file, NULL),
                                 error);
        }
    }
    if (status == PCE_OK && outcome == PLOT_NO_GNUPLOT) {
        note("%s; once it is, run it on %s/%s.gp", cause->message, folder, stem);
    }
    return status == PCE_OK && outcome == PLOT_FAILED
               ? pce_fail(error, PCE_FAILED, "%s", cause->message)
               : status;
}
