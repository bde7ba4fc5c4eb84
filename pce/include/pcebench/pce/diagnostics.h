/* How well a system suits sparse recovery and least squares. */
#ifndef PCEBENCH_PCE_DIAGNOSTICS_H
#define PCEBENCH_PCE_DIAGNOSTICS_H

#include <pcebench/pce/matrix.h>
#include <pcebench/pce/sampling.h>

PCE_BEGIN_API

/* Diagnostics store the M × N matrix, and compare every pair of its columns. */
#define PCE_DIAGNOSE_MAX_ENTRIES 1e8 /* M N */
#define PCE_DIAGNOSE_MAX_WORK 1e13   /* M N² */
#define PCE_DIAGNOSE_MAX_SPARSITY 200

/* Of an M × N matrix A. */
typedef struct {
    double coherence; /* the largest |cosine| between two columns */
    double bound;     /* K = max |A[m][n]| */
    /* δ_s of A/√M: the farthest that an eigenvalue of s columns' Gram matrix lies from 1. It is
     * exact where every set of columns could be tried, and a lower bound otherwise. */
    double rip;
    bool rip_exact;
    /* Of AᵀA or, where M < N makes that singular, of A Aᵀ. Past about 1e30 it is rounding. */
    double gram_condition;
} pce_diagnostics;

/* `sparsity` is s, at most N. With 0, `rip` is left out and is NaN. */
pce_status pce_diagnose(const pce_matrix *matrix, size_t sparsity, pce_diagnostics *diagnostics,
                        pce_error *error);

/* The same for diag(w) Φ on a design drawn as by pce_sample. Weights that are not `normalised` are
 * first scaled to a mean square of 1, so that all methods are measured alike. */
pce_status pce_diagnose_design(const pce_strategy *strategy, const pce_weighting *weighting,
                               const pce_basis *basis, pce_rng *rng, size_t count, size_t sparsity,
                               pce_diagnostics *diagnostics, pce_error *error);

PCE_END_API

#endif
