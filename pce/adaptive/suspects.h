/* A search for terms that the law of decay overlooks, such as the few of a sparse polynomial in
 * many inputs. */
#ifndef PCE_ADAPTIVE_SUSPECTS_H
#define PCE_ADAPTIVE_SUSPECTS_H

#include "pce/adaptive/prior.h"
#include "pce/adaptive/system.h"

/* The total-degree basis to search: the largest that is quick, up to the degree `max_order`. */
pce_status pce_suspects_basis(const pce_inputs *inputs, unsigned max_order, pce_basis **wide,
                              pce_error *error);

/* Sets the prior's suspects: the terms of `wide`, other than its candidates, whose columns lie much
 * nearer to `unexplained` [rows] than chance would put them. */
pce_status pce_find_suspects(const pce_basis *wide, const pce_system *system,
                             const double *unexplained, pce_prior *prior, pce_error *error);

#endif
