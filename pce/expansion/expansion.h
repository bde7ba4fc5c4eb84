/* What the library itself does with an expansion. */
#ifndef PCE_EXPANSION_EXPANSION_H
#define PCE_EXPANSION_EXPANSION_H

#include <pcebench/pce/expansion.h>

/* The power of two of which a file gives one term's draws as whole multiples. */
int pce_draw_exponent(const pce_expansion_parts *parts, size_t term);

/* Rounds the draws to those multiples, so that error bars are the same after saving and loading. */
void pce_expansion_round_draws(pce_expansion *expansion);

/* Only before anything else can see the expansion. */
void pce_expansion_set_bounds(pce_expansion *expansion, pce_interval bounds);

/* The expansion of one term, without error. */
pce_status pce_constant_expansion(const pce_inputs *inputs, double value, double cv_error,
                                  pce_expansion **expansion, pce_error *error);

void pce_free_expansions(size_t count, pce_expansion *const *expansions);

/* marks [table count] = whether the fit of an output names that run as an outlier. */
void pce_mark_outliers(const pce_expansion *fit, size_t count, bool *marks);

/* Copies the parts, less the terms that are zero in the coefficients and in every draw. */
pce_status pce_expansion_assemble(const pce_expansion_parts *parts, pce_expansion **expansion,
                                  pce_error *error);

#endif
