/* The probability that each run of a design stands for. */
#ifndef PCE_ANALYSIS_CELLS_H
#define PCE_ANALYSIS_CELLS_H

#include <pcebench/pce/runs.h>

/* shares [table count] = the inputs' probability of each run's Voronoi cell, in normal scores. They
 * are counted on a sample, and a cell that it misses still gets one point. */
pce_status pce_cell_shares(const pce_run_table *table, double *shares, pce_error *error);

#endif
