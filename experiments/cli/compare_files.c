#include "experiments/cli/compare_files.h"

#include "experiments/report/messages.h"
#include "experiments/studies/compare.h"
#include "pce/core/json.h"

#include <jansson.h>

char *change_size(const study_change *change) {
    return change->samples == 0   ? g_strdup("all")
           : change->sparsity > 0 ? g_strdup_printf("%zu, %zu", change->samples, change->sparsity)
                                  : g_strdup_printf("%zu", change->samples);
}

static json_t *json_text_or_null(const char *text) {
    g_autofree char *valid = text ? g_utf8_make_valid(text, -1) : NULL;
    return valid ? json_string(valid) : json_null();
}

static json_t *change_json(const study_change *change) {
    g_autofree char *verdict = g_ascii_strdown(study_verdict_name(change->verdict), -1);
    return json_pack("{s:o, s:I, s:I, s:o, s:o, s:o, s:o, s:s, s:b}", "method",
                     json_text_or_null(change->method), "samples", (json_int_t)change->samples,
                     "sparsity", (json_int_t)change->sparsity, "baseline",
                     pce_number_json(change->before), "new", pce_number_json(change->after),
                     "p_value", pce_number_json(change->p_value), "time_ratio",
                     pce_number_json(change->time_ratio), "verdict", verdict, "passed",
                     change->verdict < STUDY_WORSE);
}

static json_t *pair_json(const struct study_pair *pair) {
    const study_comparison *comparison = &pair->comparison;
    json_t *rows = json_array(), *differences = json_array();
    for (size_t k = 0; k < comparison->change_count; k++) {
        json_array_append_new(rows, change_json(&comparison->changes[k]));
    }
    g_auto(GStrv) lines = g_strsplit(comparison->differences, "\n", -1);
    for (char **line = lines; *line; line++) {
        json_array_append_new(differences, json_text_or_null(*line));
    }
    return json_pack("{s:o, s:b, s:o, s:o, s:o}", "name", json_text_or_null(pair->name), "passed",
                     comparison->regressions == 0, "mismatch",
                     json_text_or_null(comparison->mismatch), "differences", differences, "rows",
                     rows);
}

char *gate_json(const study_gate *gate) {
    json_t *studies = json_array();
    for (size_t k = 0; k < gate->count; k++) {
        json_array_append_new(studies, pair_json(&gate->pairs[k]));
    }
    json_t *root = json_pack("{s:b, s:I, s:o}", "passed", gate->regressions == 0, "regressions",
                             (json_int_t)gate->regressions, "studies", studies);
    char *dumped = json_dumps(root, JSON_INDENT(1));
    char *text = g_strconcat(dumped, "\n", NULL);
    free(dumped);
    json_decref(root);
    return text;
}

static void append_attribute(GString *xml, const char *name, const char *value) {
    g_autofree char *shown = printable(value); /* XML has no way to write a control character */
    g_autofree char *escaped = g_markup_escape_text(shown, -1);
    g_string_append_printf(xml, " %s=\"%s\"", name, escaped);
}

/* `failure` is NULL for a case that passes. */
static void append_case(GString *xml, const char *suite, const char *name, const char *failure) {
    g_string_append(xml, "    <testcase");
    append_attribute(xml, "classname", suite);
    append_attribute(xml, "name", name);
    if (failure) {
        g_string_append(xml, "><failure");
        append_attribute(xml, "message", failure);
    }
    g_string_append(xml, failure ? "/></testcase>\n" : "/>\n");
}

static void append_suite(GString *xml, const struct study_pair *pair) {
    const study_comparison *comparison = &pair->comparison;
    const char *suite = g_str_equal(pair->name, ".") ? "study" : pair->name;
    g_string_append(xml, "  <testsuite");
    append_attribute(xml, "name", suite);
    g_string_append_printf(xml, " tests=\"%zu\" failures=\"%zu\">\n", comparison->change_count + 1,
                           comparison->regressions);
    append_case(xml, suite, pair->baseline ? "the same problem" : "the claim holds",
                comparison->mismatch);
    for (size_t k = 0; k < comparison->change_count; k++) {
        const study_change *change = &comparison->changes[k];
        g_autofree char *size = change_size(change);
        g_autofree char *name = g_strdup_printf("%s at %s", change->method, size);
        g_autofree char *failure =
            g_strdup_printf("%s: %.3g → %.3g, p = %.2g", study_verdict_name(change->verdict),
                            change->before, change->after, change->p_value);
        append_case(xml, suite, name, change->verdict >= STUDY_WORSE ? failure : NULL);
    }
    g_string_append(xml, "  </testsuite>\n");
}

char *gate_junit(const study_gate *gate) {
    GString *xml = g_string_new("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n");
    for (size_t k = 0; k < gate->count; k++) {
        append_suite(xml, &gate->pairs[k]);
    }
    return g_string_free(g_string_append(xml, "</testsuites>\n"), FALSE);
}
