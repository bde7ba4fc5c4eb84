/* Integers, choices, constants and measured data. */
#include "pce/inputs/joint.h"
#include "pce/inputs/polynomials.h"

#include "tests/support/bases.h"
#include "tests/support/check.h"

#include <gsl/gsl_statistics_double.h>
#include <math.h>

enum { DEGREE = 30 };

static void check_orthonormal(const pce_input *input, size_t count, const double *levels) {
    const unsigned degree = MIN(pce_input_max_degree(input), DEGREE);
    g_autofree double *values = g_new(double, (degree + 1) * count);
    g_autofree double *masses = g_new(double, count);
    pce_input_polynomials(input, degree, count, levels, values);
    for (size_t m = 0; m < count; m++) {
        masses[m] = pce_input_density(input, levels[m]);
    }
    double worst = 0;
    for (size_t i = 0; i <= degree; i++) {
        for (size_t j = 0; j <= i; j++) {
            double sum = -(i == j);
            for (size_t m = 0; m < count; m++) {
                sum += masses[m] * values[i * count + m] * values[j * count + m];
            }
            worst = fmax(worst, fabs(sum));
        }
    }
    CHECK_THAT(worst < 1e-10, "%s: the Gram matrix is off by %g", input->name, worst);
}

static void integers_are_orthonormal_up_to_their_last_degree(void) {
    static const size_t counts[] = {1, 2, 3, 31, 60, 2000, 2001, 9000};
    for (size_t k = 0; k < COUNT(counts); k++) {
        g_autofree char *text =
            g_strdup_printf("n%zu=integers(-2,%d)", counts[k], (int)counts[k] - 3);
        pce_inputs *inputs = test_inputs(text);
        const pce_input *input = pce_inputs_at(inputs, 0);
        g_autofree double *levels = g_new(double, counts[k]);
        for (size_t m = 0; m < counts[k]; m++) {
            levels[m] = (double)m - 2;
            const double middle = ((double)m + 0.5) / (double)counts[k];
            double z = NAN;
            pce_input_to_scores(input, 1, 1, &levels[m], &z);
            pce_input_from_scores(input, 1, 1, &z, &z);
            REQUIRE(pce_input_quantile(input, 0, middle) == levels[m] && z == levels[m]);
        }
        CHECK(pce_input_is_discrete(input) &&
              pce_input_max_degree(input) == MIN(counts[k] - 1, 100));
        CHECK_NEAR(pce_input_below(input, -1.5), 1.0 / (double)counts[k], 1e-15);
        check_orthonormal(input, counts[k], levels);
        pce_inputs_free(inputs);
    }
}

static void choices_keep_their_probabilities(void) {
    pce_inputs *inputs =
        test_inputs("a=choice(7:0.5,-1,1e-3,1e6) b=choice(1,10,100,1000,1e4) c=choice(x:3,y)");
    const pce_input *a = pce_inputs_at(inputs, 0);
    CHECK_NEAR(pce_input_density(a, 7), 0.5, 1e-15);
    CHECK_NEAR(pce_input_above(a, 7), 1.0 / 6, 1e-15);
    CHECK(pce_input_density(a, 6) == 0 && pce_input_quantile(a, 0, 0.2) == 1e-3);
    CHECK_NEAR(pce_input_density(pce_inputs_at(inputs, 2), 0), 0.75, 1e-15);
    check_orthonormal(a, 4, (double[]){-1, 1e-3, 7, 1e6});
    check_orthonormal(pce_inputs_at(inputs, 1), 5, (double[]){1, 10, 100, 1000, 1e4});
    CHECK_NEAR(pce_input_to_standard(pce_inputs_at(inputs, 1), 100), 0, 1e-15); /* in log x */

    enum { DRAWS = 6000 };
    double points[DRAWS][3];
    pce_rng *rng = pce_rng_create(1, 0, 0);
    pce_inputs_draw(inputs, rng, DRAWS, points[0]);
    CHECK(pce_inputs_first_beyond_reach(inputs, DRAWS, points[0]) == DRAWS);
    CHECK_NEAR(gsl_stats_mean(points[0] + 2, 3, DRAWS), 0.25, 0.02);
    pce_rng_free(rng);
    pce_inputs_free(inputs);
}

static void words_are_found_and_unknown_levels_named(void) {
    pce_inputs *inputs =
        test_inputs("m=choice(steel,'cast iron',304) n=integers(1,3) g=constant(9.81)");
    const pce_input *m = pce_inputs_at(inputs, 0);
    pce_error error = {0};
    double x = NAN;
    CHECK(pce_input_find_word(m, "304", &x, &error) == PCE_OK && x == 2);
    CHECK(g_strcmp0(pce_input_word(m, 1), "cast iron") == 0 && !pce_input_word(m, 0.5) &&
          !pce_input_word(m, 3));
    CHECK(pce_input_find_word(m, "wood", &x, &error) == PCE_INVALID);
    CHECK_CONTAINS(error.message,
                   "m = 'wood' is not one of its levels 'steel', 'cast iron', '304'");
    CHECK(pce_inputs_check_point(inputs, (double[]){0, 2.0000000001, 9.81}, &error) == PCE_OK);
    CHECK(pce_inputs_check_point(inputs, (double[]){0, 2.4, 9.81}, &error) == PCE_INVALID);
    CHECK_CONTAINS(error.message, "n = 2.4 is not one of its levels, of which the nearest is 2");
    CHECK(pce_inputs_check_point(inputs, (double[]){0, 2, 9.8}, &error) == PCE_INVALID);
    CHECK_CONTAINS(error.message, "g = 9.8 is not its constant value 9.81");

    double values[3] = {0};
    pce_input_polynomials(pce_inputs_at(inputs, 2), 2, 1, &(double){9.81}, values);
    CHECK(values[0] == 1 && values[1] == 0 && values[2] == 0);
    pce_inputs_free(inputs);
}

static pce_inputs *data_of(size_t count, const double *values) {
    pce_inputs *inputs = NULL;
    REQUIRE(pce_inputs_create(
                1, &(pce_input_spec){.distribution = "data", .count = count, .values = values},
                &inputs, NULL) == PCE_OK);
    return inputs;
}

static void data_keeps_the_moments_and_range_of_its_values(void) {
    static const size_t counts[] = {5, 200, 1025, 100000};
    pce_rng *rng = pce_rng_create(2, 0, 0);
    for (size_t k = 0; k < COUNT(counts); k++) {
        const size_t count = counts[k];
        g_autofree double *values = test_normals(rng, count);
        for (size_t m = 0; m < count; m++) {
            values[m] = exp(values[m]) - 1;
        }
        pce_inputs *inputs = data_of(count, values);
        const pce_input *input = pce_inputs_at(inputs, 0);
        double a[2];
        double b[2];
        pce_input_recurrence(input, 1, a, b);
        const double mean = gsl_stats_mean(values, 1, count);
        CHECK_NEAR(input->shift + input->scale * a[0], mean, 1e-12);
        CHECK_RELATIVE(input->scale * b[1], gsl_stats_sd_with_fixed_mean(values, 1, count, mean),
                       1e-4);
        const pce_interval support = pce_input_support(input);
        CHECK(support.lo == gsl_stats_min(values, 1, count) &&
              support.hi == gsl_stats_max(values, 1, count));
        if (count <= 200) {
            check_orthonormal(input, count, values);
        }
        const double width = support.hi - support.lo;
        CHECK(pce_inputs_check_reach(inputs, &(double){support.hi + 0.09 * width}, NULL) == PCE_OK);
        CHECK(pce_inputs_check_reach(inputs, &(double){support.hi + 0.51 * width}, NULL) ==
              PCE_INVALID);

        char *text = pce_inputs_format(inputs);
        pce_inputs *again = test_inputs(text);
        CHECK(pce_inputs_equal(inputs, again) && strlen(text) < 32000);
        free(text);
        pce_inputs_free(again);
        pce_inputs_free(inputs);
    }
    pce_rng_free(rng);
}

static void rounded_values_return_to_their_bound_or_level(void) {
    pce_inputs *inputs =
        test_inputs("uniform(-pi,pi) choice(0.3333333333,1) constant(pi) loguniform(1e-3,1)");
    const pce_input *angle = pce_inputs_at(inputs, 0);
    CHECK(pce_input_unround(angle, 3.142, 0.0005) == M_PI);
    CHECK(pce_input_unround(angle, 3.143, 0.0005) == 3.143 &&
          pce_input_unround(angle, 3.14, 0.005) == 3.14);
    CHECK(pce_input_unround(pce_inputs_at(inputs, 1), 0.333, 0.0005) == 0.3333333333);
    CHECK(pce_input_unround(pce_inputs_at(inputs, 1), 0, 0.5) == 0);
    CHECK(pce_input_unround(pce_inputs_at(inputs, 2), 3.14, 0.005) == M_PI);
    CHECK(pce_input_unround(pce_inputs_at(inputs, 3), 0, 0.5) == 0);
    pce_inputs_free(inputs);
}

TEST_CASES(TEST(integers_are_orthonormal_up_to_their_last_degree),
           TEST(choices_keep_their_probabilities), TEST(words_are_found_and_unknown_levels_named),
           TEST(data_keeps_the_moments_and_range_of_its_values),
           TEST(rounded_values_return_to_their_bound_or_level));
