/* Plugins, settings, measures and cancelling, through the public header. */
#include "experiments/handles.h"
#include "experiments/studies/results.h"
#include "tests/support/program.h"

#include <locale.h>
#include <math.h>

/* q = slope × a + b², for the slope at `context`. */
static pce_status differentiate(void *context, size_t dimension, size_t count, const double *points,
                                double *values, double *gradients, pce_error *error G_GNUC_UNUSED) {
    const double slope = *(const double *)context;
    for (size_t m = 0; m < count; m++) {
        const double *x = points + m * dimension;
        values[m] = slope * x[0] + x[1] * x[1];
        if (gradients) {
            memcpy(gradients + m * dimension, (double[]){slope, 2 * x[1]}, 2 * sizeof(double));
        }
    }
    return PCE_OK;
}

static pce_status evaluate(void *context, size_t dimension, size_t count, const double *points,
                           double *values, pce_error *error) {
    return differentiate(context, dimension, count, points, values, NULL, error);
}

static pce_status draw_plain(void *context G_GNUC_UNUSED, const study_task *task, double *points,
                             double *row_weights G_GNUC_UNUSED, pce_error *error G_GNUC_UNUSED) {
    pce_inputs_draw(task->inputs, task->rng, task->samples, points);
    return PCE_OK;
}

/* Predicts gain × q + offset, for q of slope 1 and the two numbers at `context`. */
static pce_status predict_askew(void *context, const study_task *task,
                                const pce_runs *runs G_GNUC_UNUSED, study_answer *answer,
                                pce_error *error) {
    const double *line = context;
    evaluate(&(double){1}, 2, task->test_count, task->test_points, answer->predictions, error);
    for (size_t m = 0; m < task->test_count; m++) {
        answer->predictions[m] = line[0] * answer->predictions[m] + line[1];
    }
    return PCE_OK;
}

/* Runs its budget and the number at `context` more, one point at a time, and fits by `ls`. */
static pce_status run_stepwise(void *context, const study_task *task, study_answer *answer,
                               pce_error *error) {
    const size_t count = task->samples + *(const size_t *)context;
    g_autofree double *points = g_new(double, 2 * count);
    g_autofree double *values = g_new(double, count);
    for (size_t m = 0; m < count; m++) {
        pce_inputs_draw(task->inputs, task->rng, 1, points + 2 * m);
        if (study_task_evaluate(task, 1, points + 2 * m, values + m, NULL, error) != PCE_OK) {
            return error->status;
        }
    }
    const pce_fit_settings settings = {pce_solver_find("ls"), .degree = task->degree};
    return pce_fit(&(pce_runs){task->inputs, count, points, .values = values}, &settings,
                   &answer->expansion, NULL, error);
}

static double slope = 1, askew[] = {1.5, 0}, shifted[] = {1, 0.25};
static size_t no_more = 0, one_more = 1;
static const study_model model = {"bowl", evaluate, &slope, .differentiate = differentiate};
static const study_plugin *const plugins[] = {
    &(study_plugin){"plain", .draw = draw_plain},
    &(study_plugin){"askew", .context = askew, .fit = predict_askew},
    &(study_plugin){"shifted", .context = shifted, .fit = predict_askew},
    &(study_plugin){"stepwise", .context = &no_more, .run = run_stepwise},
    &(study_plugin){"greedy", .context = &one_more, .run = run_stepwise},
    NULL};

static study_settings small(const char *methods) {
    static const size_t samples[] = {12};
    return (study_settings){.inputs = "uniform*2",
                            .degree = 1,
                            .methods = methods,
                            .samples = samples,
                            .samples_length = 1,
                            .trials = 4};
}

static study_options with_plugins(const char *folder) {
    return (study_options){folder, .threads = 1, .own = {&model, .plugins = plugins}};
}

static study_results *run(const study_settings *settings, const study_options *options) {
    study_results *results = NULL;
    pce_error error = {0};
    const pce_status status = study_run(settings, options, &results, &error);
    CHECK_THAT(status == PCE_OK, "%s", error.message);
    REQUIRE(results);
    return results;
}

static void plugins_meet_the_points_of_built_in_methods(void) {
    const study_settings settings = small("mc+ls,plain+ls,stepwise,greedy,leja:degree=2");
    const study_options options = with_plugins(NULL);
    g_autoptr(study_results) results = run(&settings, &options);
    for (size_t t = 0; t < settings.trials; t++) {
        const double expected = results->cells[0].trials[t].error;
        CHECK(expected > 0.1 && results->cells[1].trials[t].error == expected);
        CHECK_RELATIVE(results->cells[2].trials[t].error, expected, 1e-12);
        CHECK_CONTAINS(results->cells[3].trials[t].reason, "more runs than its budget");
    }
    CHECK(results->cells[4].median < 1e-14);
}

/* a + b² has mean 1/3, variance 1/3 + 4/45, and reaches 2. */
static void the_measures_have_their_closed_forms(void) {
    const study_settings settings = small("mc+askew,plain+shifted");
    const study_options options = with_plugins(NULL);
    g_autoptr(study_results) results = run(&settings, &options);
    const double *gained = results->cells[0].measures, *moved = results->cells[1].measures;
    const double deviation = sqrt(1.0 / 3 + 4.0 / 45);
    CHECK_RELATIVE(gained[STUDY_VARIANCE_ERROR], 1.5 * 1.5 - 1, 1e-12);
    CHECK_RELATIVE(gained[STUDY_MEAN_ERROR], 0.5 / 3 / deviation, 0.05);
    CHECK_RELATIVE(gained[STUDY_MAX_ERROR], 0.5 * 2, 0.03);
    CHECK_RELATIVE(gained[STUDY_RELATIVE_ERROR], hypot(0.5, gained[STUDY_MEAN_ERROR]), 1e-12);
    CHECK_RELATIVE(moved[STUDY_RELATIVE_ERROR], 0.25 / deviation, 0.02);
    CHECK_RELATIVE(moved[STUDY_MEAN_ERROR], moved[STUDY_RELATIVE_ERROR], 1e-12);
    CHECK(moved[STUDY_VARIANCE_ERROR] < 1e-14);
}

static void a_method_may_have_its_own_settings(void) {
    study_settings settings = small("mc+ls,mc+ls:degree=2,mc:Degree = 2:epsilon=9,"
                                    "mc+ls:degree=2:index-set=hyperbolic-cross");
    const study_options options = with_plugins(NULL);
    g_autoptr(study_results) results = run(&settings, &options);
    const study_cell *cells = results->cells;
    CHECK(results->term_count == 3 && cells[0].median > 0.1 && cells[1].median < 1e-13);
    CHECK(g_str_equal(cells[2].method, "mc:degree=2:epsilon=9"));
    CHECK(cells[2].trials[0].epsilon == 9 && cells[2].trials[0].nonzeros == 0);
    CHECK(cells[3].median < 1e-13 && cells[3].trials[0].nonzeros <= 5);

    study_results *none = NULL;
    pce_error error;
    settings.methods = "mc:degre=2";
    CHECK(study_run(&settings, &options, &none, &error) == PCE_INVALID);
    CHECK_CONTAINS(error.message, "did you mean 'degree'");
}

/* Three runs give nine equations, for six terms. */
static void gradients_add_equations_and_count_as_solves(void) {
    study_settings settings = small("mc+ls,mc+ls:gradients=false,leja");
    settings.samples = (const size_t[]){3};
    settings.degree = 2;
    settings.gradients = true;
    const study_options options = with_plugins(NULL);
    g_autoptr(study_results) results = run(&settings, &options);
    CHECK(results->cells[0].median < 1e-11 && results->cells[0].solves == 6);
    CHECK(results->cells[1].median > 1e-3 && results->cells[1].solves == 3);
    CHECK(results->cells[2].failed == 0 && results->cells[2].solves == 3);
}

static void zeros_give_the_defaults_and_models_take_their_settings(void) {
    study_settings settings = small("mc");
    settings.sigma = 0.5;
    settings.model_settings = "kernel=exponential length=0.3";
    g_autoptr(study_results) results = run(&settings, NULL);
    const study_settings *used = &results->settings;
    CHECK(used->test_samples == 10000 && used->seed == 1 && used->epsilon == PCE_CROSS_VALIDATE);
    CHECK(used->mean == 0.1 && used->sigma == 0.5 && used->length == 0.3);
    CHECK(g_strcmp0(used->model_settings, "kernel=exponential") == 0);

    settings = *used;
    settings.mean = settings.sigma = 0;
    g_autoptr(study_results) plain = run(&settings, NULL);
    CHECK_RELATIVE(plain->cells[0].trials[0].norm, 0.125, 1e-12);
}

static void options_by_name_override_a_preset(void) {
    study_settings *settings = NULL;
    const char *const names[] = {"degree", "kernel", "sigma"}, *const values[] = {
                                                                   "2", "exponential", "0"};
    REQUIRE(study_settings_parse(STUDY_RECOVERY, "high-beta", 3, names, values, &settings, NULL) ==
            PCE_OK);
    CHECK(settings->kind == STUDY_CONVERGENCE && settings->trials == 10 && settings->sigma == 0);
    CHECK(settings->degree == 2 && !settings->uncapped);
    CHECK_CONTAINS(settings->model_settings, "kernel=exponential");
    study_settings_free(settings);
    CHECK(study_settings_parse(STUDY_RECOVERY, NULL, 3, names, values, &settings, NULL) ==
          PCE_INVALID);
}

static bool until_half(void *context G_GNUC_UNUSED, double done) {
    return done < 0.5;
}

static void a_cancelled_study_resumes_unless_its_model_has_changed(void) {
    scratch_reset();
    const study_settings settings = small("mc,csa");
    study_options options = with_plugins("out");
    options.monitor.proceed = until_half;
    study_results *none = NULL;
    pce_error error;
    CHECK(study_run(&settings, &options, &none, NULL) == PCE_CANCELLED && !none);
    options.monitor.proceed = NULL;
    slope = 2;
    CHECK(study_run(&settings, &options, &none, &error) == PCE_INVALID);
    CHECK_CONTAINS(error.message, "the model has changed");
    slope = 1;
    g_autoptr(study_results) results = run(&settings, &options);
    CHECK(results->reused == 4 && results->cells[1].failed == 0);
}

static void a_hosts_locale_changes_no_file(void) {
    scratch_reset();
    scratch_write("comma.map",
                  "<code_set_name> ASCII\nCHARMAP\n<U0000>..<U007F> \\x00\nEND CHARMAP\n");
    scratch_write("comma.def", "LC_NUMERIC\ndecimal_point \",\"\nthousands_sep \"\"\n"
                               "grouping -1\nEND LC_NUMERIC\n");
    run_shell(
        "localedef -c -f ./comma.map -i comma.def ./comma"); /* it warns of what is left out */
    study_settings settings = small("mc:epsilon=0.5,csa");
    settings.inputs = "uniform(0.5,1.5)*2";
    settings.sigma = 0.25;
    settings.model_settings = "length=0.75";
    g_autoptr(study_results) plain = run(&settings, &(study_options){.folder = "plain"});

    g_autofree char *here = g_get_current_dir();
    g_setenv("LOCPATH", here, TRUE);
    REQUIRE(setlocale(LC_NUMERIC, "comma") && *localeconv()->decimal_point == ',');
    g_autoptr(study_results) comma =
        run(&settings, &(study_options){.folder = "out", .export_test = true});
    g_autoptr(study_results) loaded = NULL;
    CHECK(study_load("out", &loaded, NULL) == PCE_OK);
    setlocale(LC_NUMERIC, "C");
    g_unsetenv("LOCPATH");
    CHECK_NEAR(loaded->cells[1].seconds[STUDY_SOLVE], comma->cells[1].seconds[STUDY_SOLVE], 1e-6);
    CHECK(loaded->cells[1].seconds[STUDY_SOLVE] > 0);
    CHECK_SUCCESS(run_shell("diff -r -x timings.csv -x test_points.csv -x '.*' plain out && "
                            "awk -F, 'NF != 3 { exit 1 }' out/test_points.csv"));
}

TEST_CASES(TEST(plugins_meet_the_points_of_built_in_methods),
           TEST(the_measures_have_their_closed_forms), TEST(a_method_may_have_its_own_settings),
           TEST(gradients_add_equations_and_count_as_solves),
           TEST(zeros_give_the_defaults_and_models_take_their_settings),
           TEST(a_cancelled_study_resumes_unless_its_model_has_changed),
           TEST(options_by_name_override_a_preset), TEST(a_hosts_locale_changes_no_file));
