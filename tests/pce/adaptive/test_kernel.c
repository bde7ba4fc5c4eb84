/* The kernel prior, against its definition. */
#include "experiments/handles.h"
#include "pce/adaptive/kernel/kriging.h"
#include "tests/support/bases.h"
#include "tests/support/check.h"

#include <gsl/gsl_statistics_double.h>
#include <math.h>

enum { RUNS = 60, PROBES = 500, DRAWS = 40, MOST_INPUTS = 4 };

typedef struct {
    pce_inputs *inputs;
    double points[(RUNS + 2 * PROBES) * MOST_INPUTS], values[RUNS];
    pce_runs runs;
    pce_axes axes;
    pce_kriging kriging;
} fixture;

/* A cone in the standard variables, which no kernel fits so well that rounding would show. */
static fixture *fixture_create(const char *inputs, uint64_t seed) {
    fixture *made = g_new0(fixture, 1);
    made->inputs = test_inputs(inputs);
    const size_t dimension = pce_inputs_count(made->inputs);
    g_autoptr(pce_rng) rng = pce_rng_create(seed, 0, 0);
    pce_inputs_draw(made->inputs, rng, RUNS + 2 * PROBES, made->points);
    for (size_t k = 0; k < RUNS * dimension; k++) {
        const pce_input *input = pce_inputs_at(made->inputs, k % dimension);
        double *value = &made->values[k / dimension];
        *value = hypot(*value, pce_input_to_standard(input, made->points[k]) - 0.3);
    }
    made->runs = (pce_runs){made->inputs, RUNS, made->points, .values = made->values};
    REQUIRE(pce_axes_choose(&made->runs, &made->axes, NULL) == PCE_OK);
    REQUIRE(pce_kriging_fit(&made->axes, &made->runs, NULL, 0, &made->kriging, NULL) == PCE_OK);
    return made;
}

static void fixture_free(fixture *made) {
    pce_kriging_clear(&made->kriging);
    pce_inputs_free(made->inputs);
    g_free(made);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC(fixture, fixture_free)

static void the_layers_add_up_to_the_formula(void) {
    g_autoptr(fixture) of = fixture_create("uniform normal", 1);
    const pce_kernel kernel = pce_kernel_of(&(pce_shape){{-30, log(1.5), -1, 0.5}}, 2);
    const pce_sites *sites = &of->kriging.process.sites;
    double block[RUNS][RUNS];
    pce_kernel_between(&kernel, sites, sites, block[0]);
    for (size_t m = 0; m < RUNS; m++) {
        const double *x = sites->coordinates, *y = x + RUNS;
        const double s = exp(-1) * pow(x[m] - x[0], 2) + exp(0.5) * pow(y[m] - y[0], 2);
        double sum = 0, shares = 0;
        for (int j = 0; j < KERNEL_LAYERS; j++) {
            sum += pow(8, -j) * exp(-pow(4, j) * s);
            shares += pow(8, -j);
        }
        CHECK_NEAR(block[0][m], sum / shares, 1e-14);
    }
}

static void no_shape_nearby_is_clearly_likelier(void) {
    for (uint64_t seed = 0; seed < test_rounds(5); seed++) {
        g_autoptr(fixture) of = fixture_create("uniform*2 normal", seed);
        pce_process *process = &of->kriging.process;
        const pce_shape found = process->shape;
        const double deviance = process->deviance;
        for (size_t move = 0; move < (size_t)2 * (PCE_RATES + 3); move++) {
            pce_shape moved = found;
            moved.logs[move / 2] += move % 2 ? 0.3 : -0.3;
            CHECK_THAT(pce_process_solve(process, &moved) > deviance - 0.5, "move %zu", move);
        }
    }
}

/* The process has mean 0 about the mean of its runs, so the last is made to equal that. */
static void a_left_out_residual_is_that_of_a_fit_without_the_run(void) {
    g_autoptr(fixture) of = fixture_create("uniform*3", 2);
    const pce_shape shape = of->kriging.process.shape;
    pce_kriging others, all;
    pce_runs fewer = of->runs;
    fewer.count--;
    REQUIRE(pce_kriging_fit(&of->axes, &fewer, &shape, 0, &others, NULL) == PCE_OK);
    of->values[RUNS - 1] = others.centre;
    REQUIRE(pce_kriging_fit(&of->axes, &of->runs, &shape, 0, &all, NULL) == PCE_OK);
    double mean = 0, sd = 0;
    REQUIRE(pce_kriging_predict(&others, 1, of->points + 3 * fewer.count, &mean, &sd, NULL) ==
            PCE_OK);
    CHECK_RELATIVE(all.residuals[RUNS - 1], others.centre - mean, 1e-6);
    CHECK_RELATIVE(all.deviations[RUNS - 1] / pce_kriging_noise(&all),
                   hypot(sd / pce_kriging_noise(&others), 1), 1e-6);
    pce_kriging_clear(&others);
    pce_kriging_clear(&all);
}

/* The last run is made wrong, and equal to the mean of the others, which both fits then share. */
static void a_deletion_has_the_residual_of_a_fit_without_the_earlier_ones(void) {
    g_autoptr(fixture) of = fixture_create("uniform*3", 3);
    const pce_shape shape = of->kriging.process.shape;
    pce_kriging all, fewer;
    of->values[RUNS - 1] = gsl_stats_mean(of->values, 1, RUNS - 1);
    REQUIRE(pce_kriging_fit(&of->axes, &of->runs, &shape, 0, &all, NULL) == PCE_OK);
    pce_deletion deletions[2];
    size_t count = COUNT(deletions);
    REQUIRE(pce_kriging_delete(&all, 0, &count, deletions, NULL) == PCE_OK);
    pce_runs rest = of->runs;
    rest.count = deletions[0].run == RUNS - 1 ? RUNS - 1 : 0;
    REQUIRE(count == 2 && pce_kriging_fit(&of->axes, &rest, &shape, 0, &fewer, NULL) == PCE_OK);
    const double t = fewer.residuals[deletions[1].run] / fewer.deviations[deletions[1].run];
    CHECK_RELATIVE(deletions[1].studentised, fabs(t) * sqrt((RUNS - 2) / (RUNS - 1 - t * t)), 1e-4);
    pce_kriging_clear(&fewer);
    pce_kriging_clear(&all);
}

static double rms(const double *a, const double *b) {
    double sum = 0;
    for (size_t m = 0; m < PROBES; m++) {
        sum += pow(a[m] - (b ? b[m] : 0), 2) / PROBES;
    }
    return sqrt(sum);
}

static void the_expansion_follows_the_mean_at_new_points(void) {
    const char *const lists[] = {"uniform", "beta(2,5) triangular(0,1,4) uniform*2",
                                 "integers(1,6) constant(3) choice(a,b,c,d) uniform",
                                 "a=uniform b=uniform c=uniform correlation(a,b=0.8)"};
    for (size_t k = 0; k < COUNT(lists); k++) {
        g_autoptr(fixture) of = fixture_create(lists[k], k);
        const double *probes = of->points + RUNS * pce_inputs_count(of->inputs);
        const double *fresh = probes + PROBES * pce_inputs_count(of->inputs);
        double means[2 * PROBES], sds[2 * PROBES], values[PROBES];
        REQUIRE(pce_kriging_predict(&of->kriging, COUNT(means), probes, means, sds, NULL) ==
                PCE_OK);
        const double sd = rms(sds, NULL);
        const pce_kriging_goal goal = {-1, sd / 10, PROBES, DRAWS, probes, means, 1};
        g_autoptr(pce_expansion) expansion = NULL;
        REQUIRE(pce_kriging_expand(&of->kriging, &goal, &expansion, NULL) == PCE_OK);
        REQUIRE(pce_expansion_evaluate(expansion, PROBES, fresh, values, NULL) == PCE_OK);
        CHECK_THAT(rms(values, means + PROBES) < sd / 5, "%s", lists[k]);
        const pce_expansion_parts *parts = pce_expansion_parts_of(expansion);
        double drawn = 0;
        for (size_t r = 0; r < DRAWS; r++) {
            const double *draw = parts->draws + r * pce_basis_size(parts->basis);
            REQUIRE(pce_basis_combine(parts->basis, draw, PROBES, fresh, values, NULL) == PCE_OK);
            drawn = hypot(drawn, rms(values, NULL) / sqrt(DRAWS));
        }
        CHECK_THAT(drawn > sd / 3 && drawn < 1.5 * sd, "%s: %g", lists[k], drawn / sd);
    }
}

TEST_CASES(TEST(the_layers_add_up_to_the_formula), TEST(no_shape_nearby_is_clearly_likelier),
           TEST(a_left_out_residual_is_that_of_a_fit_without_the_run),
           TEST(a_deletion_has_the_residual_of_a_fit_without_the_earlier_ones),
           TEST(the_expansion_follows_the_mean_at_new_points));
