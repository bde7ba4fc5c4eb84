#include "pce/basis/basis.h"
#include "pce/matrix/matrix.h"

#include "tests/support/bases.h"
#include "tests/support/check.h"

#include <math.h>

static double plain_dot(size_t count, const double *x, size_t x_stride, const double *y,
                        double *size) {
    double sum = 0;
    *size = 0;
    for (size_t k = 0; k < count; k++) {
        sum += x[k * x_stride] * y[k];
        *size += fabs(x[k * x_stride] * y[k]);
    }
    return sum;
}

/* Every operation of `matrix` against plain loops over `entries`, [columns][rows]. */
static void check_operations(const pce_matrix *matrix, const double *entries, pce_rng *rng) {
    const size_t rows = pce_matrix_row_count(matrix);
    const size_t columns = pce_matrix_column_count(matrix);
    REQUIRE(rows > 0 && columns > 0);
    g_autofree double *x = test_normals(rng, 2 * columns);
    g_autofree double *y = test_normals(rng, 2 * rows);
    g_autofree double *forward = g_new0(double, 2 * rows);
    g_autofree double *backward = g_new0(double, 2 * columns);
    g_autofree double *norms = g_new0(double, columns);
    g_autofree double *column = g_new0(double, rows);
    pce_matrix_apply(matrix, 2, x, forward);
    pce_matrix_apply_transposed(matrix, 2, y, backward);
    pce_matrix_column_norms(matrix, norms);
    double size = 0;
    for (size_t k = 0; k < 2 * rows; k++) {
        const double sum =
            plain_dot(columns, entries + k % rows, rows, x + k / rows * columns, &size);
        CHECK_NEAR(forward[k], sum, 1e-13 * size);
    }
    for (size_t k = 0; k < 2 * columns; k++) {
        const double sum =
            plain_dot(rows, entries + k % columns * rows, 1, y + k / columns * rows, &size);
        CHECK_NEAR(backward[k], sum, 1e-13 * size);
    }
    for (size_t n = 0; n < columns; n++) {
        const double *expected = entries + n * rows;
        CHECK_RELATIVE(norms[n], sqrt(plain_dot(rows, expected, 1, expected, &size)), 1e-13);
        pce_matrix_columns(matrix, 1, &n, column);
        const size_t m = pce_rng_below(rng, rows);
        CHECK_RELATIVE(column[m], expected[m], 1e-13);
    }
}

/* The same for some of its rows, with the columns scaled. */
static void check_views(const pce_matrix *matrix, const double *entries, pce_rng *rng) {
    const size_t rows = pce_matrix_row_count(matrix);
    const size_t columns = pce_matrix_column_count(matrix);
    const size_t chosen[] = {rows - 1, 0, rows / 2};
    g_autofree double *scales = test_normals(rng, columns);
    g_autofree double *expected = g_new0(double, 3 * columns);
    for (size_t k = 0; k < 3 * columns; k++) {
        expected[k] = entries[k / 3 * rows + chosen[k % 3]] * scales[k / 3];
    }
    pce_matrix *scaled = NULL;
    pce_matrix *selection = NULL;
    REQUIRE(pce_matrix_scale_columns(matrix, scales, &scaled, NULL) == PCE_OK);
    CHECK(pce_matrix_select_rows(scaled, 1, &rows, &selection, NULL) == PCE_INVALID);
    REQUIRE(pce_matrix_select_rows(scaled, 3, chosen, &selection, NULL) == PCE_OK);
    check_operations(selection, expected, rng);
    pce_matrix_free(selection);
    pce_matrix_free(scaled);
}

static void check_basis(const pce_basis *basis, size_t rows, pce_rng *rng) {
    const size_t columns = pce_basis_size(basis);
    const size_t input_count = pce_inputs_count(pce_basis_inputs(basis));
    g_autofree double *points = test_points(basis, rng, rows);
    g_autofree double *weights = test_normals(rng, rows);
    g_autofree double *entries = g_new0(double, (rows * columns));
    for (size_t k = 0; k < rows * columns; k++) {
        entries[k] =
            weights[k % rows] * test_term_value(basis, k / rows, points + k % rows * input_count);
    }
    pce_matrix *matrices[2] = {NULL};
    REQUIRE(pce_matrix_design(basis, rows, points, weights, &matrices[0], NULL) == PCE_OK);
    REQUIRE(pce_matrix_dense(rows, columns, entries, &matrices[1], NULL) == PCE_OK);
    for (size_t k = 0; k < 2; k++) {
        check_operations(matrices[k], entries, rng);
        check_views(matrices[k], entries, rng);
        pce_matrix_free(matrices[k]);
    }
}

static void every_kind_of_matrix_matches_its_entries(void) {
    const struct {
        const char *inputs;
        unsigned degree;
        double q;
        size_t rows;
    } cases[] = {{"uniform", 0, 1, 1},           {"normal", 9, 1, 5},
                 {"uniform normal", 12, 1, 531}, {"uniform*9", 4, 1, 37},
                 {"gamma(2)*4", 11, 0.6, 64},    {"beta(2,5)*6", 7, 1, 3}};
    pce_rng *rng = pce_rng_create(2, 0, 0);
    for (size_t k = 0; k < COUNT(cases); k++) {
        pce_basis *basis = test_basis(cases[k].inputs, cases[k].degree, cases[k].q);
        check_basis(basis, cases[k].rows, rng);
        pce_basis_free(basis);
    }
    pce_rng_free(rng);
}

static void any_set_of_terms_works(void) {
    pce_rng *rng = pce_rng_create(3, 0, 0);
    pce_basis *full = test_basis("uniform*3 normal*3", 7, 1);
    for (size_t round = 0; round < test_rounds(10); round++) {
        size_t terms[60];
        for (size_t k = 0; k < COUNT(terms); k++) {
            terms[k] = pce_basis_size(full) - 1 - 28 * k - pce_rng_below(rng, 28);
        }
        pce_basis *basis = NULL;
        REQUIRE(pce_basis_subset(full, COUNT(terms), terms, &basis, NULL) == PCE_OK);
        check_basis(basis, 11, rng);
        pce_basis_free(basis);
    }
    pce_basis_free(full);
    pce_rng_free(rng);
}

/* A third of the rows are absent. The entries are checked against differences. */
static void check_derivative_rows(const pce_basis *basis, size_t count, pce_rng *rng) {
    const size_t columns = pce_basis_size(basis),
                 inputs = pce_inputs_count(pce_basis_inputs(basis));
    g_autofree double *points = test_points(basis, rng, count);
    g_autofree double *weights = test_normals(rng, count * (inputs + 1));
    for (size_t k = 1; k < count * (inputs + 1); k++) {
        weights[k] = pce_rng_below(rng, 3) == 0 ? NAN : weights[k];
    }
    pce_matrix *matrix = NULL;
    REQUIRE(pce_matrix_gradient_design(basis, count, points, weights, &matrix, NULL) == PCE_OK);
    g_autofree double *entries = g_new(double, (pce_matrix_row_count(matrix) * columns));
    pce_matrix_columns(matrix, columns, NULL, entries);
    const double *entry = entries;
    for (size_t n = 0; n < columns; n++) {
        for (size_t k = 0; k < count * (inputs + 1); k++) {
            const double *point = points + k / (inputs + 1) * inputs;
            const size_t kind = k % (inputs + 1);
            if (!isnan(weights[k])) {
                const double plain = kind == 0 ? test_term_value(basis, n, point)
                                               : test_term_slope(basis, n, point, kind - 1);
                CHECK_NEAR(*entry++, weights[k] * plain, 1e-8 * (1 + fabs(plain)));
            }
        }
    }
    check_operations(matrix, entries, rng);
    check_views(matrix, entries, rng);
    pce_matrix_free(matrix);
}

static void derivative_rows_match_their_entries(void) {
    pce_rng *rng = pce_rng_create(4, 0, 0);
    pce_basis *wide = test_basis("uniform(0,3)*3 normal(2,4) lognormal(1,0.3)", 5, 1);
    pce_basis *narrow = test_basis("uniform normal", 4, 1);
    check_derivative_rows(wide, 13, rng);
    check_derivative_rows(narrow, 531, rng);
    pce_basis_free(wide);
    pce_basis_free(narrow);
    pce_rng_free(rng);
}

TEST_CASES(TEST(derivative_rows_match_their_entries),
           TEST(every_kind_of_matrix_matches_its_entries), TEST(any_set_of_terms_works));
