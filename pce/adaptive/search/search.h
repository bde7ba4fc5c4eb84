/* Choosing the terms in play. */
#ifndef PCE_ADAPTIVE_SEARCH_H
#define PCE_ADAPTIVE_SEARCH_H

#include "pce/adaptive/posterior/system.h"
#include "pce/adaptive/prior/prior.h"

/* Replaces the prior's candidates by the `count` terms of largest variance, or by all that are not
 * negligible beside the noise. `misfit` is the variance that the present terms leave unexplained.
 */
pce_status pce_select_terms(pce_prior *prior, size_t count, double noise, double misfit,
                            pce_error *error);

/* Screening by correlation finds terms that the law of decay overlooks, such as the few of a sparse
 * polynomial in many inputs. They are sought in the largest total-degree basis that is quick. */
pce_status pce_screening_basis(const pce_scope *scope, pce_basis **wide, pce_error *error);

/* Sets the prior's screened terms: those of that basis, other than its candidates, whose columns
 * lie much nearer to `unexplained` [rows] than chance would put them. */
pce_status pce_screen_terms(const pce_system *system, const double *unexplained, pce_prior *prior,
                            pce_error *error);

#endif
