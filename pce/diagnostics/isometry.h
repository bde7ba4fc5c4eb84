/* The restricted isometry constant. */
#ifndef PCE_DIAGNOSTICS_ISOMETRY_H
#define PCE_DIAGNOSTICS_ISOMETRY_H

#include <pcebench/pce/diagnostics.h>

/* A/√M, stored. */
typedef struct {
    size_t rows, columns;
    double *values; /* [columns][rows] */
    double *norms;  /* [columns] */
    size_t closest; /* a column of the pair that sets the coherence */
} pce_stored_matrix;

/* Fills in `rip` and `rip_exact`, for 1 ≤ sparsity ≤ columns. */
pce_status pce_estimate_isometry(const pce_stored_matrix *matrix, size_t sparsity,
                                 pce_diagnostics *diagnostics, pce_error *error);

#endif
