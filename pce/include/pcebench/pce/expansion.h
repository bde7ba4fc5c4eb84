/* A polynomial chaos expansion Σ α_n φ_n of one output. Immutable, so threads may share one. */
#ifndef PCEBENCH_PCE_EXPANSION_H
#define PCEBENCH_PCE_EXPANSION_H

#include <pcebench/pce/basis.h>
#include <pcebench/pce/scale.h>

PCE_BEGIN_API

typedef struct pce_expansion pce_expansion;

/* Copies the terms of `basis` whose coefficients are not zero. `cv_error` is an estimate of the
 * RMS error in the output's units, or NaN where there is none. */
pce_status pce_expansion_create(const pce_basis *basis, const double *coefficients, double cv_error,
                                pce_expansion **expansion, pce_error *error);

#define PCE_MAX_DRAWS 64

/* All that an expansion holds. Members that are 0 are absent. */
typedef struct {
    const pce_basis *basis;
    const double *coefficients; /* [basis size], on the scale */
    double cv_error;            /* in the output's units, or NaN */
    pce_output_scale scale;
    /* Equally likely errors of the coefficients, [draw_count][basis size]. Error bars come from
     * them and from `remainder`, the standard deviation on the scale of what no term describes:
     * noise, and detail too fine for the basis. */
    size_t draw_count;
    const double *draws;
    double remainder;
    /* The part of cv_error, in quadrature, that the layout of the runs can never show. */
    double undetermined;
    /* Runs that the others contradict, by position, and whether the fit left them out. */
    size_t outlier_count;
    const size_t *outliers;
    bool outliers_dropped;
    /* The part of cv_error, in quadrature, that runs at the same point show to be noise. */
    double noise;
    /* Each run as the other runs predict it, by position and in the output's units; or NaN. */
    size_t run_count;
    const double *left_out;
    /* What the output cannot pass, if lo < hi. Either may be infinite. */
    pce_interval bounds;
} pce_expansion_parts;

const pce_expansion_parts *pce_expansion_parts_of(const pce_expansion *expansion);
void pce_expansion_free(pce_expansion *expansion);

const pce_basis *pce_expansion_basis(const pce_expansion *expansion);     /* may have no terms */
const double *pce_expansion_coefficients(const pce_expansion *expansion); /* on its scale */
double pce_expansion_cv_error(const pce_expansion *expansion);

pce_status pce_expansion_evaluate(const pce_expansion *expansion, size_t count,
                                  const double *points, double *values, pce_error *error);

/* In the output's units. They are exact on the linear scale with independent inputs. Otherwise each
 * call integrates numerically, and <pcebench/pce/analysis.h> is the faster way. */
double pce_expansion_mean(const pce_expansion *expansion);
double pce_expansion_variance(const pce_expansion *expansion);
double pce_expansion_deviation(const pce_expansion *expansion); /* the standard deviation */

/* Main and total Sobol indices, one for each input. NaN where the variance is zero, or the inputs
 * are dependent. */
void pce_expansion_sobol(const pce_expansion *expansion, double *main_indices,
                         double *total_indices);

PCE_END_API

#endif
