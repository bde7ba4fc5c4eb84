/* The strategies on inputs beyond the classical ones, with dependence, and as nested designs. */
#include "pce/inputs/joint.h"

#include "tests/support/bases.h"
#include "tests/support/check.h"

#include <gsl/gsl_sort.h>
#include <gsl/gsl_statistics_double.h>
#include <math.h>

typedef struct {
    pce_inputs *inputs;
    size_t dimension;
    double *points, *weights;
} design;

static void design_clear(design *drawn) {
    pce_inputs_free(drawn->inputs);
    g_free(drawn->points);
    g_free(drawn->weights);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(design, design_clear)

static design draw(const char *strategy, const char *text, unsigned degree, size_t count) {
    pce_inputs *inputs = test_inputs(text);
    const size_t dimension = pce_inputs_count(inputs);
    const design drawn = {inputs, dimension, g_new0(double, (count * dimension)),
                          g_new0(double, count)};
    const pce_design_settings settings = {strategy, true, degree, .seed = 5};
    pce_error error = {0};
    CHECK_THAT(pce_design(inputs, &settings, count, drawn.points, drawn.weights, NULL, &error) ==
                   PCE_OK,
               "%s on %s: %s", strategy, text, error.message);
    return drawn;
}

static const char every_kind[] =
    "gumbel(3,2) triangular(0,1,5) weibull(0.6) normal(min=-1) freud(3) loguniform(1,99) "
    "integers(1,3) integers(0,1e6) choice(a,b:0.5,c) constant(4) data(1,2,2,7,9)";

static void every_strategy_gives_points_that_the_inputs_can_take(void) {
    for (size_t s = 0; pce_strategy_at(s); s++) {
        const char *name = pce_strategy_at(s)->name;
        const bool limited = g_str_equal(name, "asymptotic");
        g_auto(design) drawn =
            draw(name, limited ? "triangular(0,1,5) constant(1) gumbel(min=0,max=2)" : every_kind,
                 3, 200);
        CHECK_THAT(pce_inputs_first_beyond_reach(drawn.inputs, 200, drawn.points) == 200, "%s",
                   name);
    }
}

/* The largest entry of Σ w² φ φᵀ / Σ w² − I, which tends to 0 if w² undoes the sampling density. */
static double gram_error(const design *drawn, unsigned degree, size_t count) {
    pce_basis *basis = NULL;
    REQUIRE(pce_basis_create(drawn->inputs, degree, 1, &basis, NULL) == PCE_OK);
    const size_t size = pce_basis_size(basis);
    g_autofree double *gram = g_new0(double, (size * size));
    g_autofree double *row = g_new(double, size);
    for (size_t m = 0; m < count; m++) {
        for (size_t i = 0; i < size; i++) {
            row[i] =
                drawn->weights[m] * test_term_value(basis, i, drawn->points + m * drawn->dimension);
            for (size_t j = 0; j <= i; j++) {
                gram[i * size + j] += row[i] * row[j];
            }
        }
    }
    double worst = 0;
    for (size_t k = 0; k < size * size; k++) {
        worst = fmax(worst, fabs(gram[k] / gram[0] - (k % (size + 1) == 0)));
    }
    pce_basis_free(basis);
    return worst;
}

static void weighted_designs_make_the_basis_orthonormal(void) {
    static const char *const cases[][2] = {
        {"induced", "gumbel weibull(0.6) choice(1,2:0.9,5)"},
        {"induced", "normal(min=1) data(1,2,2,7,9) integers(1,9999)"},
        {"coherence", "freud(1) triangular(0,0,1)"},
        {"asymptotic", "triangular(0,1,5) normal(min=0,max=2)"}};
    for (size_t k = 0; k < COUNT(cases); k++) {
        g_auto(design) drawn = draw(cases[k][0], cases[k][1], 3, 8000);
        const double error = gram_error(&drawn, 3, 8000);
        CHECK_THAT(error < 0.1, "%s on %s: %g", cases[k][0], cases[k][1], error);
    }
}

/* Between each two zeros of φ_p lies 1/p of the equilibrium measure. */
static void csa_follows_the_zeros_of_the_polynomials(void) {
    enum { DEGREE = 100, DRAWS = 40000 };
    static const char *const inputs[] = {
        "freud(1)",      "freud(1.5)",        "freud(4)",
        "freud(20,3,2)", "triangular(0,1,5)", "normal(min=-2,max=3)",
        "gumbel",        "weibull(2)",        "normal(min=0)"};
    for (size_t k = 0; k < COUNT(inputs); k++) {
        g_auto(design) drawn = draw("csa/none", inputs[k], DEGREE, DRAWS);
        double zeros[DEGREE];
        double weights[DEGREE];
        REQUIRE(pce_input_gauss(pce_inputs_at(drawn.inputs, 0), DEGREE, zeros, weights, NULL) ==
                PCE_OK);
        gsl_sort(drawn.points, 1, DRAWS);
        double distance = 0;
        for (size_t j = 0, below = 0; j < DEGREE; j++) {
            while (below < DRAWS && drawn.points[below] < zeros[j]) {
                below++;
            }
            distance = fmax(distance, fabs((double)below / DRAWS - ((double)j + 0.5) / DEGREE));
        }
        CHECK_THAT(distance < 0.015, "%s: distance %g", inputs[k], distance);
    }
}

/* With α = 2 the general law must be the normal inputs' own, where ‖ξ‖²/4p has the mean d/(2d + 2).
 */
static void freud_inputs_share_their_degree_as_normal_ones_do(void) {
    enum { DRAWS = 20000 };
    g_auto(design) drawn = draw("csa/none", "freud(2,scale=1.4142135623730951)*3", 9, DRAWS);
    CHECK_RELATIVE(3 * gsl_stats_variance_with_fixed_mean(drawn.points, 1, 3 * (size_t)DRAWS, 0) /
                       36,
                   3.0 / 8, 0.015);
}

/* E[w² f] / E[w²] is the joint law's mean of f. */
static void dependent_designs_follow_the_joint_law(void) {
    enum { DRAWS = 6000 };
    static const char *const strategies[] = {"mc", "lhs", "sobol", "induced", "coherence"};
    for (size_t s = 0; s < COUNT(strategies); s++) {
        g_auto(design) drawn = draw(
            strategies[s], "a=normal b=gumbel c=uniform correlation(a,b=0.8 a,c=-0.4)", 4, DRAWS);
        double sums[5] = {0};
        for (size_t m = 0; m < DRAWS; m++) {
            double z[3];
            pce_inputs_to_normals(drawn.inputs, 1, drawn.points + 3 * m, z);
            const double terms[5] = {1, z[0] * z[0] - 1, z[1] * z[1] - 1, z[0] * z[1], z[0] * z[2]};
            for (size_t k = 0; k < 5; k++) {
                sums[k] += pow(drawn.weights[m], 2) * terms[k];
            }
        }
        for (size_t k = 1; k < 5; k++) {
            CHECK_THAT(fabs(sums[k] / sums[0]) < 0.08, "%s, moment %zu: %g", strategies[s], k,
                       sums[k] / sums[0]);
        }
    }
    pce_inputs *inputs = test_inputs("uniform*2 correlation(x1,x2=0.5)");
    pce_error error = {0};
    CHECK(pce_design(inputs, &(pce_design_settings){"csa", true, .degree = 2}, 0, NULL, NULL, NULL,
                     &error) == PCE_INVALID);
    CHECK_CONTAINS(error.message, "csa points do not exist for dependent inputs");
    pce_inputs_free(inputs);
}

/* The tails, which the weighted means above cannot see: E[a² Σφ²] / E[Σφ²], by a Gauss rule. */
static void dependent_induced_points_reach_as_far_as_they_should(void) {
    enum { DEGREE = 8, NODES = 12, DRAWS = 4000 };
    g_auto(design) drawn = draw("induced", "a=normal b=normal correlation(a,b=0.8)", DEGREE, DRAWS);
    pce_basis *basis = test_basis("normal*2", DEGREE, 1);
    double nodes[NODES];
    double weights[NODES];
    REQUIRE(pce_input_gauss(pce_inputs_at(drawn.inputs, 0), NODES, nodes, weights, NULL) == PCE_OK);
    double mass = 0;
    double square = 0;
    for (size_t k = 0; k < (size_t)NODES * NODES; k++) {
        const double x[2] = {nodes[k / NODES], 0.8 * nodes[k / NODES] + 0.6 * nodes[k % NODES]};
        double norm = 0;
        REQUIRE(pce_basis_norms(basis, 1, x, &norm, NULL, NULL) == PCE_OK);
        mass += weights[k / NODES] * weights[k % NODES] * norm * norm;
        square += weights[k / NODES] * weights[k % NODES] * norm * norm * x[0] * x[0];
    }
    CHECK_RELATIVE(gsl_stats_variance_with_fixed_mean(drawn.points, 2, DRAWS, 0), square / mass,
                   0.04);
    pce_basis_free(basis);
}

static void a_larger_design_starts_with_the_smaller(void) {
    static const char *const inputs[] = {"normal uniform(1,2) triangular(0,1,3)", "uniform*43",
                                         "a=normal b=gamma(2) correlation(a,b=0.5)"};
    static const size_t counts[] = {1, 2, 21, 64, 90};
    for (size_t s = 0; pce_strategy_at(s); s++) {
        const pce_strategy *strategy = pce_strategy_at(s);
        for (size_t k = 0;
             k < 2U + strategy->follows_dependence && !g_str_equal(strategy->name, "lhs"); k++) {
            g_auto(design) large = draw(strategy->name, inputs[k], 2, 150);
            for (size_t c = 0; c < COUNT(counts); c++) {
                g_auto(design) small = draw(strategy->name, inputs[k], 2, counts[c]);
                CHECK_THAT(memcmp(small.points, large.points,
                                  counts[c] * small.dimension * sizeof(double)) == 0 &&
                               memcmp(small.weights, large.weights, counts[c] * sizeof(double)) ==
                                   0,
                           "%s on %s, %zu points", strategy->name, inputs[k], counts[c]);
            }
        }
    }
}

/* Each input fills 256 cells, and the first two every grid of 256 boxes. */
static void nested_sobol_points_are_a_net(void) {
    enum { POINTS = 256, INPUTS = 83 };
    g_auto(design) drawn = draw("sobol", "uniform(0,1)*83", 0, POINTS);
    for (size_t k = 0; k < INPUTS + 8; k++) {
        const size_t i = k < INPUTS ? k : 0;
        const size_t across = k < INPUTS ? POINTS : 1U << (k - INPUTS);
        const size_t up = POINTS / across;
        bool seen[POINTS] = {false};
        for (size_t m = 0; m < POINTS; m++) {
            const double *x = drawn.points + m * INPUTS;
            seen[(size_t)(x[i] * (double)across) * up + (size_t)(x[1] * (double)up)] = true;
        }
        CHECK_THAT(!memchr(seen, false, sizeof seen), "case %zu", k);
    }
    for (size_t i = 0; i < INPUTS; i++) { /* no pair is more alike than chance would have it */
        for (size_t j = 0; j < i; j++) {
            const double *x = drawn.points;
            CHECK(fabs(gsl_stats_correlation(x + i, INPUTS, x + j, INPUTS, POINTS)) < 0.3);
        }
    }
}

TEST_CASES(TEST(every_strategy_gives_points_that_the_inputs_can_take),
           TEST(weighted_designs_make_the_basis_orthonormal),
           TEST(csa_follows_the_zeros_of_the_polynomials),
           TEST(freud_inputs_share_their_degree_as_normal_ones_do),
           TEST(dependent_designs_follow_the_joint_law),
           TEST(dependent_induced_points_reach_as_far_as_they_should),
           TEST(a_larger_design_starts_with_the_smaller), TEST(nested_sobol_points_are_a_net));
