/* The steps that several strategies share. */
#include "pce/core/random.h"
#include "pce/sampling/strategies.h"

#include <math.h>

static void draw_chebyshev(pce_rng *rng, double p, size_t size, double *xi) {
    (void)p;
    for (size_t i = 0; i < size; i++) {
        xi[i] = cos(M_PI * pce_rng_uniform(rng));
    }
}

/* For a shape k > 1 the polynomials live on the Marchenko-Pastur support, with ends
 * (√(p + k − 1) ∓ √p)², and [0, 4p] is mapped onto it. */
static double suit_shape(const pce_input *input, double p, double xi) {
    if (input->family != PCE_LAGUERRE || input->shape_a <= 1) {
        return xi;
    }
    const double root = sqrt(p + input->shape_a - 1);
    return pow(root - sqrt(p), 2) + xi * root / sqrt(p);
}

void pce_draw_groups(const pce_basis *basis, pce_group_law *normal, pce_group_law *gamma,
                     pce_rng *rng, size_t count, double *points) {
    const pce_inputs *inputs = pce_basis_inputs(basis);
    const size_t dimension = pce_inputs_count(inputs);
    const double p = fmax(pce_basis_degree(basis), 1); /* at 0 the laws shrink to one point */
    pce_group_law *const laws[] = {
        [PCE_JACOBI] = draw_chebyshev, [PCE_HERMITE] = normal, [PCE_LAGUERRE] = gamma};
    size_t sizes[3] = {0};
    for (size_t i = 0; i < dimension; i++) {
        sizes[pce_inputs_at(inputs, i)->family]++;
    }
    double xi[3][PCE_MAX_INPUTS] = {0};
    for (size_t m = 0; m < count; m++) {
        for (size_t family = 0; family < 3; family++) {
            if (sizes[family] > 0) {
                laws[family](rng, p, sizes[family], xi[family]);
            }
        }
        size_t used[3] = {0};
        for (size_t i = 0; i < dimension; i++) {
            const pce_input *input = pce_inputs_at(inputs, i);
            const double drawn = xi[input->family][used[input->family]++];
            points[m * dimension + i] = pce_input_to_physical(input, suit_shape(input, p, drawn));
        }
    }
}

void pce_set_radius(size_t size, double radius, double *xi) {
    double squares = 0;
    for (size_t i = 0; i < size; i++) {
        squares += xi[i] * xi[i];
    }
    const double scale = squares > 0 ? radius / sqrt(squares) : 0;
    for (size_t i = 0; i < size; i++) {
        xi[i] *= scale;
    }
}

void pce_draw_on_sphere(pce_rng *rng, size_t size, double radius, double *xi) {
    for (size_t i = 0; i < size; i++) {
        xi[i] = pce_rng_normal(rng);
    }
    pce_set_radius(size, radius, xi);
}

double pce_draw_in_cell(const pce_input *input, pce_rng *rng, size_t cell, size_t cell_count) {
    const double probability = ((double)cell + pce_rng_uniform(rng)) / (double)cell_count;
    return pce_input_quantile(input, 0, fmin(probability, 1 - 0x1p-53));
}

void pce_draw_permutation(pce_rng *rng, size_t count, size_t *order) {
    for (size_t m = 0; m < count; m++) {
        order[m] = m;
    }
    gsl_ran_shuffle(pce_rng_gsl(rng), order, count, sizeof *order);
}
