/* The inputs' joint law, and the normal scores behind it. */
#ifndef PCE_INPUTS_JOINT_H
#define PCE_INPUTS_JOINT_H

#include <pcebench/pce/inputs.h>

/* Whether the marginals and the dependence are the same. Names are not compared. */
bool pce_inputs_equal(const pce_inputs *one, const pce_inputs *other);

/* The normal scores' correlation, [input count][input count]; NULL for independent inputs. That of
 * rows is fitted to them, and is positive definite even if columns are tied. */
const double *pce_inputs_correlation(const pce_inputs *inputs);

/* The equally likely rows of inputs made from rows, and their number; 0 for any other inputs. Past
 * 2^22 numbers, they are a subset with the same means and spreads. `points` may be NULL. */
size_t pce_inputs_rows(const pce_inputs *inputs, const double **points);

/* Independent standard normals, [count][input count], to points of the joint law, and back. Input i
 * depends on the first i + 1 normals alone. Rows are stood in for by their marginals under their
 * fitted correlation. The two arrays may be the same. */
void pce_inputs_from_normals(const pce_inputs *inputs, size_t count, const double *normals,
                             double *points);
void pce_inputs_to_normals(const pce_inputs *inputs, size_t count, const double *points,
                           double *normals);

/* Normal scores z to values F⁻¹(Φ(z)), and back, accurate far into both tails. A level gets the
 * score of the middle of its probability. Both arrays have their entries `stride` apart, and may be
 * the same. */
void pce_input_from_scores(const pce_input *input, size_t count, size_t stride,
                           const double *scores, double *x);
void pce_input_to_scores(const pce_input *input, size_t count, size_t stride, const double *x,
                         double *scores);

#endif
