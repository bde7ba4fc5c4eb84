/* The findings of `pcebench reproduce`, written out. The caller frees each text with g_free. */
#ifndef EXPERIMENTS_REPRODUCE_REPORT_H
#define EXPERIMENTS_REPRODUCE_REPORT_H

#include "experiments/reproduce/section.h"

/* `sections` holds at least one. Figures are linked from their parts' folders. */
char *report_html(const GPtrArray *sections);
char *report_markdown(const GPtrArray *sections);

#endif
