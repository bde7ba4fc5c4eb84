/* The findings of `pcebench reproduce`, written out. The caller frees the text with g_free. */
#ifndef EXPERIMENTS_REPRODUCE_REPORT_H
#define EXPERIMENTS_REPRODUCE_REPORT_H

#include "experiments/report/document.h"
#include "experiments/reproduce/section.h"

/* `sections` holds at least one. Figures are linked from their parts' folders. */
char *report_compose(document_format format, const GPtrArray *sections);

#endif
