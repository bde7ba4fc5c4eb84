/* Finding the columns that should enter a LASSO's active set, without asking all of them often. */
#ifndef PCE_SOLVERS_SHORTLIST_H
#define PCE_SOLVERS_SHORTLIST_H

#include "pce/solvers/lasso.h"

#include <pcebench/pce/matrix.h>

typedef struct {
    const pce_matrix *matrix;
    double scale; /* the LASSO sees scale · A, whose longest column has a norm near 1 */
    double *norms, *correlations, *scores; /* [columns] */
    size_t *near;                          /* the columns that `scores` belong to */
    double *residual;                      /* [padded rows] */
    double noise; /* the rounding error of a correlation, for a column of norm 1 */

    size_t capacity, count;
    size_t *columns;
    double *entries; /* [count][padded rows] */
} pce_shortlist;

/* Check `arena->failed` afterwards. */
void pce_shortlist_init(pce_shortlist *list, pce_arena *arena, const pce_matrix *matrix);

/* Fills `correlations` with those of every column with y [rows], and returns the largest size. */
double pce_shortlist_correlate(pce_shortlist *list, const double *y);

/* Asks every column, lists those nearest to entering, and admits from the list until none on it has
 * a correlation above λ (1 + tolerance). Returns how many it admitted: 0 proves optimality. */
size_t pce_shortlist_repair(pce_shortlist *list, pce_lasso *lasso, double tolerance);

#endif
