#include "pce/basis/sums.h"

#include "tests/support/bases.h"
#include "tests/support/check.h"

#include <math.h>

static unsigned total_degree(const pce_basis *basis, size_t term) {
    const pce_factor *factors = NULL;
    unsigned total = 0;
    for (size_t k = pce_basis_term(basis, term, &factors); k-- > 0;) {
        total += factors[k].degree;
    }
    return total;
}

static void total_degree_sets_are_complete_and_ordered(void) {
    const struct {
        const char *inputs;
        unsigned degree;
        size_t size;
    } sets[] = {{"normal*2", 30, 496},
                {"uniform*30", 2, 496},
                {"uniform*20", 4, 10626},
                {"uniform*100", 1, 101},
                {"normal*3", 0, 1}};
    for (size_t k = 0; k < COUNT(sets); k++) {
        pce_basis *basis = test_basis(sets[k].inputs, sets[k].degree, 1);
        const size_t input_count = pce_inputs_count(pce_basis_inputs(basis));
        CHECK(pce_basis_size(basis) == sets[k].size);
        CHECK(pce_total_degree_size(input_count, sets[k].degree) == (double)sets[k].size);
        CHECK(pce_basis_degree(basis) == sets[k].degree);
        CHECK(total_degree(basis, 0) == 0);
        for (size_t n = 1; n < sets[k].size; n++) {
            CHECK(total_degree(basis, n - 1) <= total_degree(basis, n));
        }
        pce_basis_free(basis);
    }
}

static void a_hyperbolic_set_keeps_its_boundary(void) {
    pce_basis *basis = test_basis("uniform*2", 8, 0.5);
    CHECK(pce_basis_size(basis) == 23);
    size_t found = 0;
    for (size_t n = 0; n < pce_basis_size(basis); n++) {
        const pce_factor *factors = NULL;
        found += pce_basis_term(basis, n, &factors) == 2 && factors[0].degree == 2 &&
                 factors[1].degree == 2;
    }
    CHECK(found == 1);
    pce_basis_free(basis);
}

static void no_index_set_passes_an_input_s_highest_degree(void) {
    pce_inputs *inputs = test_inputs("integers(1,3) constant(2) uniform choice(a,b,c,d)");
    pce_basis *sets[3] = {NULL};
    REQUIRE(pce_basis_create(inputs, 6, 1, &sets[0], NULL) == PCE_OK);
    REQUIRE(pce_basis_create(inputs, 6, 0.5, &sets[1], NULL) == PCE_OK);
    REQUIRE(pce_basis_hyperbolic_cross(inputs, 6, &sets[2], NULL) == PCE_OK);
    size_t sizes[3] = {0};
    for (unsigned code = 0; code < 3 * 7 * 4; code++) {
        const unsigned level = code % 3, degree = code / 3 % 7, word = code / 21 > 0;
        sizes[0] += level + degree + word <= 6;
        sizes[1] += sqrt(level) + sqrt(degree) + word <= sqrt(6);
        sizes[2] += (level + 1) * (degree + 1) * (word + 1) <= 7;
    }
    for (size_t k = 0; k < COUNT(sets); k++) {
        CHECK(pce_basis_size(sets[k]) == sizes[k]);
        pce_basis_free(sets[k]);
    }
    pce_error error;
    CHECK(pce_basis_from_indices(inputs, 1, (const uint16_t[]){3, 0, 0, 0}, sets, &error) ==
          PCE_INVALID);
    CHECK_CONTAINS(error.message, "degree 3 in x1");
    pce_inputs_free(inputs);
    pce_basis *small = test_basis("integers(0,1)*12", 100, 1);
    CHECK(pce_basis_size(small) == 4096);
    pce_basis_free(small);
}

static void bad_sets_are_refused(void) {
    pce_inputs *inputs = test_inputs("uniform*100");
    pce_basis *basis = NULL;
    pce_error error;
    CHECK(pce_basis_create(inputs, 20, 1, &basis, &error) == PCE_TOO_LARGE);
    CHECK_CONTAINS(error.message, "about 2.9e22 terms");
    CHECK(pce_basis_create(inputs, 20, 0.9, &basis, &error) == PCE_TOO_LARGE);
    CHECK(pce_basis_create(inputs, 2, 0, &basis, &error) == PCE_INVALID);
    CHECK(pce_basis_create(inputs, PCE_MAX_DEGREE + 1, 0.01, &basis, &error) == PCE_TOO_LARGE);
    const uint16_t indices[3][100] = {{1, 2}, {0, 3}, {1, 2}};
    CHECK(pce_basis_from_indices(inputs, 3, (const uint16_t *)indices, &basis, &error) ==
          PCE_INVALID);
    CHECK_CONTAINS(error.message, "multi-index 3");
    CHECK(basis == NULL);
    pce_inputs_free(inputs);
}

static void sums_and_norms_match_the_definition(void) {
    enum { POINTS = 70, INPUTS = 5 };
    pce_rng *rng = pce_rng_create(1, 0, 0);
    pce_basis *basis =
        test_basis("uniform(0,2) normal(1,3) gamma(2) beta(2,5) lognormal(0,1)", 6, 1);
    g_autofree double *points = test_points(basis, rng, POINTS);
    g_autofree double *coefficients = test_normals(rng, pce_basis_size(basis));
    double sums[POINTS], two_norms[POINTS], max_norms[POINTS];
    CHECK(pce_basis_combine(basis, coefficients, POINTS, points, sums, NULL) == PCE_OK);
    CHECK(pce_basis_norms(basis, POINTS, points, two_norms, max_norms, NULL) == PCE_OK);
    for (size_t m = 0; m < POINTS; m++) {
        double sum = 0, norm = 0, largest = 0;
        for (size_t n = 0; n < pce_basis_size(basis); n++) {
            const double value = test_term_value(basis, n, points + m * INPUTS);
            sum += coefficients[n] * value;
            norm = hypot(norm, value);
            largest = fmax(largest, fabs(value));
        }
        CHECK_NEAR(sums[m], sum, 1e-13 * norm);
        CHECK_RELATIVE(two_norms[m], norm, 1e-13);
        CHECK_RELATIVE(max_norms[m], largest, 1e-13);
    }
    pce_basis_free(basis);
    pce_rng_free(rng);
}

static void many_sums_are_each_the_single_one(void) {
    enum { POINTS = 300, VECTORS = 19 };
    pce_rng *rng = pce_rng_create(2, 0, 0);
    pce_basis *basis = test_basis("uniform(0,2)*4 beta(2,5)", 6, 1);
    const size_t size = pce_basis_size(basis);
    g_autofree double *points = test_points(basis, rng, POINTS);
    g_autofree double *coefficients = test_normals(rng, VECTORS * size);
    double all[POINTS][VECTORS], one[POINTS];
    CHECK(pce_basis_combine_many(basis, VECTORS, coefficients, POINTS, points, *all, NULL) ==
          PCE_OK);
    for (size_t v = 0; v < VECTORS; v++) {
        CHECK(pce_basis_combine(basis, coefficients + v * size, POINTS, points, one, NULL) ==
              PCE_OK);
        for (size_t m = 0; m < POINTS; m++) {
            CHECK_NEAR(all[m][v], one[m], 1e-10);
        }
    }
    pce_basis_free(basis);
    pce_rng_free(rng);
}

static void gradients_match_differences(void) {
    enum { POINTS = 35, INPUTS = 5 };
    pce_rng *rng = pce_rng_create(3, 0, 0);
    pce_basis *basis =
        test_basis("loguniform(1,5) normal(1,3) gumbel(4,2) beta(2,5) lognormal(1,0.5)", 5, 1);
    g_autofree double *points = test_points(basis, rng, POINTS);
    g_autofree double *coefficients = test_normals(rng, pce_basis_size(basis));
    double gradients[POINTS * INPUTS];
    CHECK(pce_basis_gradient(basis, coefficients, POINTS, points, gradients, NULL) == PCE_OK);
    for (size_t k = 0; k < COUNT(gradients); k++) {
        double sum = 0, size = 0;
        for (size_t n = 0; n < pce_basis_size(basis); n++) {
            const double slope = test_term_slope(basis, n, points + k - k % INPUTS, k % INPUTS);
            sum += coefficients[n] * slope;
            size += fabs(slope);
        }
        CHECK_NEAR(gradients[k], sum, 1e-9 * size);
    }
    pce_basis_free(basis);
    pce_rng_free(rng);
}

/* The sizes are those of Adcock, Brugiapaglia and Webster's figures 7.2 and 7.3. */
static void hyperbolic_crosses_have_their_published_sizes(void) {
    const struct {
        const char *inputs;
        unsigned degree;
        size_t size;
    } sets[] = {{"uniform*4", 43, 998}, {"uniform*8", 22, 1843}, {"normal", 7, 8}};
    for (size_t k = 0; k < COUNT(sets); k++) {
        pce_inputs *inputs = test_inputs(sets[k].inputs);
        pce_basis *basis = NULL;
        REQUIRE(pce_basis_hyperbolic_cross(inputs, sets[k].degree, &basis, NULL) == PCE_OK);
        CHECK(pce_basis_size(basis) == sets[k].size && total_degree(basis, 0) == 0);
        pce_basis_free(basis);
        pce_inputs_free(inputs);
    }
}

static void norms_survive_where_their_squares_overflow(void) {
    pce_basis *basis = test_basis("exponential", 200, 1);
    const double point = 900;
    double norm = 0;
    CHECK(pce_basis_norms(basis, 1, &point, &norm, NULL, NULL) == PCE_OK);
    const double top = test_term_value(basis, 200, &point);
    CHECK(top > 1e160 && norm >= top && norm < 2 * top);
    pce_basis_free(basis);
}

TEST_CASES(TEST(total_degree_sets_are_complete_and_ordered),
           TEST(a_hyperbolic_set_keeps_its_boundary),
           TEST(no_index_set_passes_an_input_s_highest_degree), TEST(bad_sets_are_refused),
           TEST(sums_and_norms_match_the_definition), TEST(many_sums_are_each_the_single_one),
           TEST(gradients_match_differences), TEST(hyperbolic_crosses_have_their_published_sizes),
           TEST(norms_survive_where_their_squares_overflow));
