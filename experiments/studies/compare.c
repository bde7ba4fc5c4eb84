/* The regression gate. A row is worse if the loss is both significant and large enough to matter.
 * Each method also has a row for all its cells together, which catches a loss that is spread thin.
 * Different methods share random streams, so they are never pooled. */
#include "experiments/studies/rank_tests.h"
#include "experiments/studies/results.h"

#include <float.h>
#include <math.h>

typedef struct {
    const study_results *before, *after;
    const study_criteria *criteria;
    bool recovery;
    size_t pairs; /* trials that have the same streams in both studies */
} contest;

typedef struct {
    study_change change;
    rank_evidence evidence;
    double p_gain;
    double loss;     /* the logarithm of the ratio of medians, or the drop in probability */
    bool can_change; /* false if every trial of both has the same score */
    double seconds_before, seconds_after;
} row;

/* Larger is worse. Errors under the floor are tied. */
static double *scores_of(const contest *match, const study_cell *cell, size_t count, double floor) {
    double *scores = g_new(double, count);
    for (size_t t = 0; t < count; t++) {
        const study_trial *outcome = &cell->trials[t];
        scores[t] = match->recovery ? !outcome->recovered : fmax(trial_loss(outcome), floor);
    }
    return scores;
}

/* With pairs there are two tests, and the better of them pays a factor of 2. */
static double p_value(const contest *match, double rank_sum, const rank_evidence *evidence) {
    return match->pairs > 0 ? fmin(1, 2 * fmin(rank_sum, sign_p_value(evidence))) : rank_sum;
}

static void test_rank_sums(const contest *match, row *line) {
    const rank_evidence reversed = rank_evidence_reversed(&line->evidence);
    line->change.p_value = p_value(match, rank_sum_p_value(&line->evidence), &line->evidence);
    line->p_gain = p_value(match, rank_sum_p_value(&reversed), &reversed);
}

static void test_recoveries(const contest *match, row *line) {
    const size_t first = match->before->settings.trials, second = match->after->settings.trials;
    const size_t found_before = (size_t)llround(line->change.before * (double)first);
    const size_t found_after = (size_t)llround(line->change.after * (double)second);
    const rank_evidence reversed = rank_evidence_reversed(&line->evidence);
    line->change.p_value =
        p_value(match, fisher_p_value(found_after, second, found_before, first), &line->evidence);
    line->p_gain =
        p_value(match, fisher_p_value(found_before, first, found_after, second), &reversed);
}

/* A trial that used to succeed, a cell that had no failure, or significantly more failures. */
static bool fails_anew(const contest *match, const study_cell *before, const study_cell *after) {
    for (size_t t = 0; t < match->pairs; t++) {
        if (before->trials[t].status == STUDY_OK && after->trials[t].status != STUDY_OK) {
            return true;
        }
    }
    const double p = fisher_p_value(before->failed, match->before->settings.trials, after->failed,
                                    match->after->settings.trials);
    return before->failed == 0 ? after->failed > 0
                               : p * (double)match->before->cell_count < match->criteria->alpha;
}

static double seconds_per_trial(const study_cell *cell, size_t trials) {
    double seconds = 0;
    for (size_t stage = 0; stage < STUDY_STAGES; stage++) {
        seconds += cell->seconds[stage];
    }
    return seconds / (double)trials;
}

static row compare_cell(const contest *match, const study_cell *before) {
    row line = {{before->method, before->samples, before->sparsity,
                 match->recovery ? before->probability : before->median, NAN, 1, NAN,
                 STUDY_MISSING},
                .p_gain = 1};
    const size_t first = match->before->settings.trials, second = match->after->settings.trials;
    const study_cell *after =
        study_find_cell(match->after, before->method, before->samples, before->sparsity);
    if (!after || cell_trials_run(match->after, after) < second) {
        return line;
    }
    const double floor = fmax(match->criteria->floor * before->trials[0].norm, DBL_MIN);
    g_autofree double *old_scores = scores_of(match, before, first, floor);
    g_autofree double *new_scores = scores_of(match, after, second, floor);
    line.evidence = rank_evidence_of(first, old_scores, second, new_scores, match->pairs);
    line.can_change = line.evidence.variance > 0;
    line.change.verdict = fails_anew(match, before, after) ? STUDY_NEWLY_FAILING : STUDY_SAME;
    line.seconds_before = seconds_per_trial(before, first);
    line.seconds_after = seconds_per_trial(after, second);
    if (match->recovery) {
        line.change.after = after->probability;
        line.loss = before->probability - after->probability;
        test_recoveries(match, &line);
    } else {
        line.change.after = after->median;
        line.loss =
            log(CLAMP(after->median, floor, DBL_MAX)) - log(CLAMP(before->median, floor, DBL_MAX));
        test_rank_sums(match, &line);
    }
    return line;
}

/* Means over the cells of a method: geometric for errors. Its loss is the mean over the cells that
 * can change, so that those at the floor, or always recovered, do not dilute it. */
static row pool_method(const contest *match, const GArray *cells, const char *method) {
    row line = {.change = {.method = method}};
    double count = 0, changeable = 0;
    for (guint k = 0; k < cells->len; k++) {
        const row *part = &g_array_index(cells, row, k);
        if (part->change.method == method && part->change.verdict != STUDY_MISSING) {
            rank_evidence_add(&line.evidence, &part->evidence);
            line.change.before += match->recovery ? part->change.before : log(part->change.before);
            line.change.after += match->recovery ? part->change.after : log(part->change.after);
            line.loss += part->loss;
            line.seconds_before += part->seconds_before;
            line.seconds_after += part->seconds_after;
            changeable += part->can_change;
            count++;
        }
    }
    line.change.before =
        match->recovery ? line.change.before / count : exp(line.change.before / count);
    line.change.after =
        match->recovery ? line.change.after / count : exp(line.change.after / count);
    line.loss /= fmax(changeable, 1);
    test_rank_sums(match, &line);
    return line;
}

static study_change judge(const contest *match, const row *line, double p_loss, double p_gain) {
    const study_criteria *criteria = match->criteria;
    const double least = match->recovery ? criteria->min_drop - 1e-9 : log(criteria->min_ratio);
    study_change change = line->change;
    change.p_value = p_loss;
    change.time_ratio = line->seconds_before > 0 && line->seconds_after > 0
                            ? line->seconds_after / line->seconds_before
                            : NAN;
    if (change.verdict != STUDY_SAME) {
        return change;
    }
    if (p_loss < criteria->alpha && line->loss >= least) {
        change.verdict = STUDY_WORSE;
    } else if (change.samples == 0 && criteria->max_slowdown > 0 &&
               change.time_ratio > criteria->max_slowdown) {
        change.verdict = STUDY_SLOWER;
    } else if (p_gain < criteria->alpha && -line->loss >= least) {
        change.verdict = STUDY_BETTER;
    }
    return change;
}

static void judge_rows(const contest *match, const GArray *rows, study_comparison *comparison) {
    g_autofree double *losses = g_new(double, rows->len);
    g_autofree double *gains = g_new(double, rows->len);
    for (guint k = 0; k < rows->len; k++) {
        losses[k] = g_array_index(rows, row, k).change.p_value;
        gains[k] = g_array_index(rows, row, k).p_gain;
    }
    holm_correct(rows->len, losses);
    holm_correct(rows->len, gains);
    comparison->change_count = rows->len;
    comparison->changes = g_new(study_change, rows->len);
    for (guint k = 0; k < rows->len; k++) {
        comparison->changes[k] = judge(match, &g_array_index(rows, row, k), losses[k], gains[k]);
        comparison->regressions += comparison->changes[k].verdict >= STUDY_WORSE;
    }
}

/* Whether one cell would pass even if each new trial were worse than every old one. */
static bool is_underpowered(const contest *match, size_t row_count) {
    const double first = (double)match->before->settings.trials;
    const double second = (double)match->after->settings.trials, n = first + second;
    const rank_evidence extreme = {first * second / 2, first * second * (n + 1) / 12, match->pairs,
                                   0};
    return p_value(match, rank_sum_p_value(&extreme), &extreme) * (double)row_count >=
           match->criteria->alpha;
}

static pce_status check_baseline(const contest *match, pce_error *error) {
    const study_results *baseline = match->before;
    if (baseline->settings.kind != match->after->settings.kind) {
        return pce_fail(error, PCE_INVALID, "a %s study cannot be compared with a %s study",
                        study_kind_name(baseline->settings.kind),
                        study_kind_name(match->after->settings.kind));
    }
    bool complete = baseline->cell_count > 0;
    for (size_t c = 0; c < baseline->cell_count; c++) {
        complete =
            complete && cell_trials_run(baseline, &baseline->cells[c]) == baseline->settings.trials;
    }
    return complete ? PCE_OK
                    : pce_fail(error, PCE_INVALID, "the baseline lacks some of its trials");
}

pce_status study_compare(const study_results *baseline, const study_results *candidate,
                         const study_criteria *criteria, study_comparison *comparison,
                         pce_error *error) {
    const study_settings *before = &baseline->settings, *after = &candidate->settings;
    const contest match = {baseline, candidate, criteria, before->kind == STUDY_RECOVERY,
                           before->seed == after->seed ? MIN(before->trials, after->trials) : 0};
    *comparison = (study_comparison){0};
    if (check_baseline(&match, error) != PCE_OK) {
        return PCE_INVALID;
    }
    g_autoptr(GArray) rows = g_array_new(FALSE, FALSE, sizeof(row));
    g_autoptr(GPtrArray) methods = g_ptr_array_new(); /* the cells of a method share one text */
    for (size_t c = 0; c < baseline->cell_count; c++) {
        const row line = compare_cell(&match, &baseline->cells[c]);
        g_array_append_val(rows, line);
        if (line.change.verdict != STUDY_MISSING &&
            !g_ptr_array_find(methods, line.change.method, NULL)) {
            g_ptr_array_add(methods, (char *)line.change.method);
        }
    }
    for (guint k = 0; k < methods->len; k++) {
        const row line = pool_method(&match, rows, methods->pdata[k]);
        g_array_append_val(rows, line);
    }
    judge_rows(&match, rows, comparison);
    comparison->underpowered = is_underpowered(&match, rows->len);
    comparison->differences = settings_differences(before, after, "\n");
    return PCE_OK;
}

void study_comparison_clear(study_comparison *comparison) {
    g_free(comparison->changes);
    g_free(comparison->differences);
    *comparison = (study_comparison){0};
}
