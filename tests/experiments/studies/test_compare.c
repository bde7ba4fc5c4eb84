/* The regression gate, on made-up studies whose truth is known. */
#include "experiments/handles.h"
#include "experiments/studies/compare.h"
#include "experiments/studies/rank_tests.h"
#include "tests/support/check.h"

#include <math.h>

static void the_tests_agree_with_scipy(void) {
    const double first[] = {1, 2, 2, 4, 7, 9, 3}, second[] = {2, 5, 8, 8, 11, INFINITY};
    const rank_evidence evidence = rank_evidence_of(COUNT(first), first, COUNT(second), second, 6);
    CHECK_RELATIVE(rank_sum_p_value(&evidence), 0.04215730549043587, 1e-12);
    CHECK(evidence.rises == 6 && evidence.falls == 0);
    CHECK_RELATIVE(sign_p_value(&(rank_evidence){.rises = 15, .falls = 5}), 0.020694732666015625,
                   1e-12);
    CHECK_RELATIVE(fisher_p_value(12, 80, 31, 100), 0.009276313228024621, 1e-11);
    CHECK(fisher_p_value(0, 100000, 100000, 100000) == 0 && fisher_p_value(5, 5, 0, 5) > 1 - 1e-12);

    const double low[] = {1, 2, 4, 7, 9, 3, 12}, high[] = {2.5, 5, 8, 10, 11, 13};
    const rank_evidence untied = rank_evidence_of(COUNT(low), low, COUNT(high), high, 0);
    CHECK_RELATIVE(rank_sum_exact_p_value(&untied, COUNT(low), COUNT(high)), 0.11713286713286714,
                   1e-12);

    double p_values[] = {0.04, 0.01, 0.9, 0.011};
    holm_correct(COUNT(p_values), p_values);
    CHECK(p_values[0] == 0.08 && p_values[1] == 0.04 && p_values[2] == 0.9 && p_values[3] == 0.04);
}

/* Two methods at five sizes. Errors are lognormal about `level`, with quartiles a factor of 12
 * apart; a recovery succeeds with probability `level`. Method b has `level_b` instead. */
static study_results *made_up(study_kind kind, uint64_t seed, double level, double level_b) {
    study_settings settings = study_defaults(kind);
    settings.seed = seed;
    study_results *results = NULL;
    REQUIRE(results_create(&settings, &results, NULL) == PCE_OK);
    g_autoptr(pce_rng) rng = pce_rng_create(seed, 0, 0);
    for (size_t c = 0; c < 10; c++) {
        study_cell *cell = NULL;
        REQUIRE(results_ensure_cell(results, c < 5 ? "a" : "b", 1 + c % 5, 0, &cell, NULL) ==
                PCE_OK);
        const double centre = c < 5 ? level : level_b;
        cell->seconds[STUDY_SOLVE] = 1;
        for (size_t t = 0; t < settings.trials; t++) {
            cell->trials[t] = (study_trial){STUDY_OK, pce_rng_uniform(rng) < centre,
                                            centre * pow(10, 0.8 * pce_rng_normal(rng)), .norm = 1};
        }
    }
    results_summarise(results);
    return results;
}

static const study_criteria USUAL = {.alpha = STUDY_ALPHA,
                                     .min_ratio = STUDY_MIN_RATIO,
                                     .min_drop = STUDY_MIN_DROP,
                                     .floor = STUDY_FLOOR,
                                     .blow_up = STUDY_BLOW_UP};

/* The gravest verdict. */
static study_verdict verdict(const study_results *before, study_results *after,
                             const study_criteria *criteria) {
    results_summarise(after);
    study_comparison comparison;
    REQUIRE(study_compare(before, after, criteria, &comparison, NULL) == PCE_OK);
    study_verdict gravest = STUDY_SAME;
    for (size_t k = 0; k < comparison.change_count; k++) {
        gravest = MAX(gravest, comparison.changes[k].verdict);
    }
    CHECK((comparison.regressions > 0) == (gravest >= STUDY_WORSE));
    CHECK(comparison.underpowered == (gravest == STUDY_TOO_FEW));
    study_comparison_clear(&comparison);
    return gravest;
}

static size_t alarms(study_kind kind, double level, double level_b, bool same_seed) {
    size_t count = 0;
    for (uint64_t pair = 0; pair < 100; pair++) {
        g_autoptr(study_results) before = made_up(kind, 2 * pair, level, level);
        g_autoptr(study_results) after = made_up(kind, 2 * pair + !same_seed, level, level_b);
        count += verdict(before, after, &USUAL) >= STUDY_WORSE;
    }
    return count;
}

static void noise_passes_and_real_losses_fail(void) {
    CHECK(alarms(STUDY_CONVERGENCE, 1e-5, 1e-5, false) <= 2);
    CHECK(alarms(STUDY_CONVERGENCE, 1e-5, 1e-4, false) >= 95);
    CHECK(alarms(STUDY_CONVERGENCE, 1e-5, 1e-6, false) <= 2);
    CHECK(alarms(STUDY_RECOVERY, 0.7, 0.7, false) <= 2);
    CHECK(alarms(STUDY_RECOVERY, 0.7, 0.5, false) >= 95);
}

static void small_losses_and_rounding_pass(void) {
    CHECK(alarms(STUDY_CONVERGENCE, 1e-5, 1.5e-5, true) == 0);
    CHECK(alarms(STUDY_CONVERGENCE, 1e-5, 2.5e-5, true) == 100);
    CHECK(alarms(STUDY_CONVERGENCE, 1e-16, 1e-14, true) == 0);
}

static void failures_gaps_and_time_have_their_own_verdicts(void) {
    study_criteria criteria = USUAL;
    g_autoptr(study_results) before = made_up(STUDY_CONVERGENCE, 1, 1e-5, 1e-5);
    g_autoptr(study_results) after = made_up(STUDY_CONVERGENCE, 1, 1e-5, 1e-7);
    CHECK(verdict(before, after, &criteria) == STUDY_BETTER);
    after->cells[0].seconds[STUDY_MODEL] = 10;
    CHECK(verdict(before, after, &criteria) == STUDY_BETTER);
    criteria.max_slowdown = 2;
    CHECK(verdict(before, after, &criteria) == STUDY_SLOWER);
    for (size_t c = 0; c < after->cell_count; c++) {
        memset(after->cells[c].seconds, 0, sizeof after->cells[c].seconds);
    }
    CHECK(verdict(before, after, &criteria) == STUDY_UNTIMED);
    criteria.max_slowdown = 0;
    after->cells[3].trials[7].status = STUDY_STALLED;
    CHECK(verdict(before, after, &criteria) == STUDY_NEWLY_FAILING);
    CHECK(verdict(after, after, &criteria) == STUDY_SAME);
    after->cells[3].trials[7].status = STUDY_ABSENT;
    CHECK(verdict(before, after, &criteria) == STUDY_MISSING);
}

static void any_share_of_blown_up_trials_fails(void) {
    g_autoptr(study_results) before = made_up(STUDY_CONVERGENCE, 1, 1e-5, 1e-5);
    g_autoptr(study_results) after = made_up(STUDY_CONVERGENCE, 1, 1e-5, 1e-5);
    for (size_t t = 0; t < 20; t++) {
        after->cells[2].trials[t].error *= 1000;
        CHECK(t == 0 || verdict(before, after, &USUAL) >= STUDY_WORSE);
    }
    CHECK(verdict(after, before, &USUAL) < STUDY_WORSE);

    /* The best trials becoming luckier is no excuse for the worst. */
    g_autoptr(study_results) mixed = made_up(STUDY_CONVERGENCE, 1, 1e-5, 1e-5);
    const study_cell *cell = &mixed->cells[2];
    for (size_t t = 0; t < 20; t++) {
        double *error = &cell->trials[t].error;
        *error *= *error > cell->q75 ? 1000 : *error < cell->q25 ? 1e-3 : 1;
    }
    CHECK(verdict(before, mixed, &USUAL) == STUDY_BLOWN_UP);

    /* A method that now draws other points has equal seeds, and pairs that tell nothing. */
    size_t count = 0;
    for (uint64_t seed = 2; seed < 102; seed++) {
        g_autoptr(study_results) scattered = made_up(STUDY_CONVERGENCE, seed, 1e-5, 1e-5);
        scattered->settings.seed = before->settings.seed;
        count += verdict(before, scattered, &USUAL) >= STUDY_WORSE;
    }
    CHECK(count <= 2);
}

static void separate_seeds_raise_few_false_alarms(void) {
    study_settings settings = study_defaults(STUDY_CONVERGENCE);
    settings.model = "ishigami";
    settings.degree = 3;
    settings.methods = "mc,csa";
    settings.samples = (const size_t[]){8, 16};
    settings.samples_length = 2;
    settings.trials = 10;
    settings.epsilon = 0;
    settings.test_samples = 50;
    size_t count = 0;
    for (settings.seed = 1; settings.seed <= 200;) {
        study_results *pair[2] = {NULL};
        for (size_t k = 0; k < 2; k++, settings.seed++) {
            REQUIRE(study_run(&settings, &(study_options){.threads = 1}, &pair[k], NULL) == PCE_OK);
        }
        count += verdict(pair[0], pair[1], &USUAL) >= STUDY_WORSE;
        study_results_free(pair[0]);
        study_results_free(pair[1]);
    }
    CHECK_THAT(count <= 2, "%zu false alarms", count);
}

TEST_CASES(TEST(the_tests_agree_with_scipy), TEST(noise_passes_and_real_losses_fail),
           TEST(small_losses_and_rounding_pass), TEST(any_share_of_blown_up_trials_fails),
           TEST(separate_seeds_raise_few_false_alarms),
           TEST(failures_gaps_and_time_have_their_own_verdicts));
