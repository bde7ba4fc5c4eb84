/* pcebench compare: the regression gate. */
#include "experiments/cli/messages.h"
#include "experiments/cli/study_command.h"
#include "experiments/studies/results.h"

#include <math.h>

static const option options[] = {
    {"alpha", "P", "the chance of any false alarm", OPTION_REAL(study_criteria, alpha),
     .preset = G_STRINGIFY(STUDY_ALPHA), .least = 1e-12, .most = 0.5},
    {"min-ratio", "R", "the least growth of a median error that counts",
     OPTION_REAL(study_criteria, min_ratio), .preset = G_STRINGIFY(STUDY_MIN_RATIO), .least = 1,
     .most = 1e100},
    {"min-drop", "P", "the least fall in a recovery probability that counts",
     OPTION_REAL(study_criteria, min_drop), .preset = G_STRINGIFY(STUDY_MIN_DROP), .most = 1},
    {"floor", "F", "errors under this fraction of the output's RMS are rounding, and all equal",
     OPTION_REAL(study_criteria, floor), .preset = G_STRINGIFY(STUDY_FLOOR), .most = 1},
    {"max-slowdown", "R", "also fail if a method takes more than R times as long",
     OPTION_REAL(study_criteria, max_slowdown), .least = 1, .most = 1e100},
    {0}};

static void print_change(const study_change *change, bool recovery, int width, FILE *out) {
    static const char *const verdicts[] = {
        [STUDY_SAME] = "same",       [STUDY_BETTER] = "better",
        [STUDY_WORSE] = "WORSE",     [STUDY_NEWLY_FAILING] = "NEWLY FAILING",
        [STUDY_MISSING] = "MISSING", [STUDY_SLOWER] = "SLOWER"};
    g_autofree char *size = change->samples == 0 ? g_strdup("all")
                            : recovery
                                ? g_strdup_printf("%zu, %zu", change->samples, change->sparsity)
                                : g_strdup_printf("%zu", change->samples);
    fprintf(out, "%-*s  %9s  ", width, change->method, size);
    if (change->verdict == STUDY_MISSING) {
        fprintf(out, "%46s  %s\n", "", verdicts[change->verdict]);
        return;
    }
    fprintf(out, recovery ? "%8.2f  %8.2f  %+8.2f" : "%8.2e  %8.2e  %8.3g", change->before,
            change->after,
            recovery ? change->after - change->before : fabs(change->after / change->before));
    fprintf(out, "  %8.2g  %6.2f  %s\n", change->p_value, change->time_ratio,
            verdicts[change->verdict]);
}

static void print_comparison(const study_results *baseline, const study_comparison *comparison,
                             FILE *out) {
    const bool recovery = baseline->settings.kind == STUDY_RECOVERY;
    const int width = study_method_width(baseline);
    if (*comparison->differences) {
        fprintf(out, "Settings that differ:\n%s\n\n", comparison->differences);
    }
    fprintf(out, "%-*s  %9s  baseline       new  %8s         p  time ×  verdict\n", width, "method",
            recovery ? "M, s" : "samples", recovery ? "change" : "ratio");
    for (size_t k = 0; k < comparison->change_count; k++) {
        print_change(&comparison->changes[k], recovery, width, out);
    }
    fputs(comparison->regressions == 0 ? "\nNo regression.\n" : "", out);
    fflush(out);
    if (comparison->underpowered) {
        note("with so few trials no loss in a single cell can be significant; use 10 or more");
    }
}

static pce_status run(const invocation *call, pce_error *error) {
    g_autoptr(study_results) baseline = NULL;
    g_autoptr(study_results) candidate = NULL;
    study_comparison comparison;
    if (study_load(call->operands[0], &baseline, error) != PCE_OK ||
        study_load(call->operands[1], &candidate, error) != PCE_OK ||
        study_compare(baseline, candidate, call->settings, &comparison, error) != PCE_OK) {
        return error->status;
    }
    print_comparison(baseline, &comparison, call->out);
    const size_t regressions = comparison.regressions, rows = comparison.change_count;
    study_comparison_clear(&comparison);
    return regressions == 0
               ? PCE_OK
               : pce_fail(error, PCE_FAILED, "regression in %zu of %zu rows", regressions, rows);
}

const command compare_command = {
    .name = "compare",
    .summary = "fail if a study is really worse than its baseline",
    .operands = "BASELINE_DIR NEW_DIR",
    .description =
        "The exit status is 1 if a loss is both significant and large enough, if a cell is\n"
        "missing or if trials newly fail. The seeds may be the same or different.",
    .example = "compare results/before results/after",
    .options = options,
    .settings_size = sizeof(study_criteria),
    .run = run,
};
