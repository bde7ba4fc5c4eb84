/* How commands draw figures. */
#ifndef EXPERIMENTS_CLI_FIGURES_H
#define EXPERIMENTS_CLI_FIGURES_H

#include <pcebench/pce/status.h>
#include <pcebench/plot.h>

/* Writes STEM.svg, STEM.png and STEM.gp into a folder that exists. Without gnuplot it writes the
 * script, tells the user and succeeds. */
pce_status figure_draw(const plot_figure *figure, const char *folder, const char *stem,
                       pce_error *error);

#endif
