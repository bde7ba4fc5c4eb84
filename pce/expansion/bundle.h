/* Outputs on one basis, with their error bars, in the form that evaluation and analysis take.
 *
 * A bundle has *members*. The first is the estimate, and each other is one draw of its error. Each
 * output is a mixture of the bundle's modes, or is its only mode, taken through the scale. */
#ifndef PCE_EXPANSION_BUNDLE_H
#define PCE_EXPANSION_BUNDLE_H

#include "pce/core/memory.h"
#include "pce/runs/bounds.h"

#include <pcebench/pce/expansion.h>

#define PCE_MAX_BUNDLE_SIZE 2.5e8 /* coefficients */

/* It owns nothing. */
typedef struct {
    const pce_basis *basis;
    size_t members, mode_count, output_count;
    const double *coefficients; /* [members][mode_count][basis size] */
    const double *loadings;     /* [output_count][mode_count], or NULL */
    const double *remainders;   /* [output_count], as in pce_expansion_parts */
    double undetermined;        /* likewise; only an output alone has any */
    double noise_share;         /* its noise over its cv_error, likewise */
    pce_output_scale scale;
    const pce_interval *bounds; /* [output_count], with lo < hi; or NULL if no output has any */
} pce_bundle;

static inline const pce_inputs *pce_bundle_inputs(const pce_bundle *bundle) {
    return pce_basis_inputs(bundle->basis);
}

static inline pce_interval pce_bundle_bounds(const pce_bundle *bundle, size_t output) {
    return bundle->bounds ? bundle->bounds[output] : PCE_UNBOUNDED;
}

/* The part of an output's remainder that may be detail, since no repeats show it to be noise. */
static inline double pce_bundle_detail(const pce_bundle *bundle, size_t output) {
    return bundle->remainders[output] * sqrt(1 - bundle->noise_share * bundle->noise_share);
}

/* It lives as long as the expansion. */
pce_bundle pce_expansion_bundle(const pce_expansion *expansion);

/* One member's coefficients [count][basis size] for the outputs from `first` on. */
void pce_bundle_mix(const pce_bundle *bundle, size_t member, size_t first, size_t count,
                    double *coefficients);

/* One output as a bundle of its own. Check `arena->failed` afterwards. */
pce_bundle pce_bundle_single(const pce_bundle *bundle, size_t output, pce_arena *arena);

/* values [count][members][mode count] of the first `members`. */
pce_status pce_bundle_modes(const pce_bundle *bundle, size_t members, size_t count,
                            const double *points, double *values, pce_error *error);

/* values [count][members][output count] of the first `members`, on the polynomial's scale. */
pce_status pce_bundle_polynomials(const pce_bundle *bundle, size_t members, size_t count,
                                  const double *points, double *values, pce_error *error);

/* Turns those into values of the outputs, within their bounds: the estimate, and the estimate plus
 * each error. */
void pce_bundle_to_outputs(const pce_bundle *bundle, size_t members, size_t count, double *values);

/* The expansions on the union of their terms, as the modes of a bundle without outputs. The
 * coefficients live in `arena`, and the caller frees `basis`. Only the fewest draws that any of
 * them has are kept. */
pce_status pce_bundle_join(size_t count, pce_expansion *const *expansions, pce_arena *arena,
                           pce_basis **basis, pce_bundle *bundle, pce_error *error);

#endif
