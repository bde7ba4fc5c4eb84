#include "pce/adaptive/prior/mixture.h"

#include "pce/core/memory.h"
#include "pce/core/simd.h"

#include <math.h>

/* Mostly near 0, with a long tail of terms that all but vanish and a short one that stand out. */
static const double shifts[PCE_MIXTURE_SIZE] = {-70, -36, -20, -12, -7, -4, -2, 0, 2, 4, 7, 11};
const pce_mixture pce_first_mixture = {
    {0.03, 0.01, 0.01, 0.02, 0.03, 0.06, 0.2, 0.54, 0.09, 0.0097, 3e-4, 3e-6}};
const pce_mixture pce_no_shifts = {{[7] = 1}};

enum { LANES = 16, SQUARINGS = 12, NEGLIGIBLE = 300 };

/* exp(−|x|), as (1 − |x|/n)ⁿ. That is near enough for a weight, and it vectorises. */
static inline double fading(double x) {
    const double held = fabs(x) < NEGLIGIBLE ? fabs(x) : NEGLIGIBLE;
    double power = 1 - held / (1 << SQUARINGS);
#pragma GCC unroll 16
    for (int k = 0; k < SQUARINGS; k++) {
        power *= power;
    }
    return power;
}

/* Coefficients side by side, under each shift. */
typedef struct {
    double typical[LANES], square[LANES], noise[LANES]; /* v at u = 0, r² and c */
    double kept[PCE_MIXTURE_SIZE][LANES], lost[PCE_MIXTURE_SIZE][LANES];
    double surprise[PCE_MIXTURE_SIZE][LANES], weight[PCE_MIXTURE_SIZE][LANES];
    double mean_kept[LANES], mean_lost[LANES], kept_variance[LANES], observed[LANES];
} block;

PCE_VECTORISED static void weigh(const pce_mixture *mixture, const double *scales, block *of) {
    double least[LANES], total[LANES] = {0};
    for (size_t k = 0; k < PCE_MIXTURE_SIZE; k++) {
#pragma omp simd
        for (size_t l = 0; l < LANES; l++) {
            const double variance = of->typical[l] * scales[k];
            const double precision = 1 / (variance + of->noise[l]);
            of->kept[k][l] = variance * precision;
            of->lost[k][l] = of->noise[l] * precision;
            of->surprise[k][l] = of->square[l] * precision;
        }
        for (size_t l = 0; l < LANES && mixture->probability[k] > 0; l++) {
            least[l] = of->surprise[k][l]; /* it falls as the shift grows */
        }
    }
    for (size_t k = 0; k < PCE_MIXTURE_SIZE; k++) {
#pragma omp simd
        for (size_t l = 0; l < LANES; l++) {
            of->weight[k][l] = mixture->probability[k] * sqrt(of->lost[k][l]) *
                               fading((of->surprise[k][l] - least[l]) / 2);
            total[l] += of->weight[k][l];
        }
    }
    for (size_t k = 0; k < PCE_MIXTURE_SIZE; k++) {
#pragma omp simd
        for (size_t l = 0; l < LANES; l++) {
            const double weight = of->weight[k][l] /= total[l];
            of->mean_kept[l] += weight * of->kept[k][l];
            of->mean_lost[l] += weight * of->lost[k][l];
            of->observed[l] += weight * of->kept[k][l] * of->surprise[k][l];
        }
    }
    for (size_t k = 0; k < PCE_MIXTURE_SIZE; k++) {
#pragma omp simd
        for (size_t l = 0; l < LANES; l++) {
            const double by_kept = of->kept[k][l] - of->mean_kept[l];
            const double by_lost = of->lost[k][l] - of->mean_lost[l];
            const double deviation = of->mean_kept[l] < 0.5 ? by_kept : by_lost;
            of->kept_variance[l] += of->weight[k][l] * deviation * deviation;
        }
    }
}

void pce_tilt(const pce_mixture *mixture, size_t count, const double *typical,
              const pce_cavity *cavities, pce_tilted *laws) {
    double scales[PCE_MIXTURE_SIZE];
    for (size_t k = 0; k < PCE_MIXTURE_SIZE; k++) {
        scales[k] = exp(shifts[k]);
    }
    block of;
    for (size_t first = 0; first < count; first += LANES) {
        for (size_t l = 0; l < LANES; l++) {
            const size_t n = pce_min_size(first + l, count - 1);
            of.typical[l] = typical[n];
            of.square[l] = cavities[n].mean * cavities[n].mean;
            of.noise[l] = cavities[n].variance;
            of.mean_kept[l] = of.mean_lost[l] = of.kept_variance[l] = of.observed[l] = 0;
        }
        weigh(mixture, scales, &of);
        for (size_t l = 0; l < pce_min_size(LANES, count - first); l++) {
            pce_tilted *law = &laws[first + l];
            for (size_t k = 0; k < PCE_MIXTURE_SIZE; k++) {
                law->shifts.probability[k] = of.weight[k][l];
            }
            law->kept = of.mean_kept[l];
            law->lost = of.mean_lost[l];
            law->kept_variance = of.kept_variance[l];
            law->observed = of.observed[l];
        }
    }
}
