#include "experiments/cli/figures.h"

#include "experiments/cli/messages.h"

pce_status figure_draw(const plot_figure *figure, const char *folder, const char *stem,
                       pce_error *error) {
    g_autoptr(GError) cause = NULL;
    const plot_outcome outcome = plot_draw(figure, folder, stem, &cause);
    if (outcome == PLOT_NO_GNUPLOT) {
        note("%s", cause->message);
    }
    return outcome == PLOT_FAILED ? pce_fail(error, PCE_FAILED, "%s", cause->message) : PCE_OK;
}
