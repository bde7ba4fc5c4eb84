/* How commands draw figures. */
#ifndef EXPERIMENTS_REPORT_FIGURES_H
#define EXPERIMENTS_REPORT_FIGURES_H

#include "experiments/files/owner.h"

#include <pcebench/plot.h>

/* Fails if figure_save would refuse to replace a file. Call it before long work. */
pce_status figure_check(const file_owner *owner, const char *folder, const char *stem,
                        plot_medium medium, pce_error *error);

/* Writes STEM.gp, STEM.svg and STEM.png, or for print STEM.pdf, and makes the folder if needed.
 * Without gnuplot it writes the script, tells the user and succeeds. */
pce_status figure_save(const plot_figure *figure, const file_owner *owner, const char *folder,
                       const char *stem, plot_medium medium, pce_error *error);

#endif
