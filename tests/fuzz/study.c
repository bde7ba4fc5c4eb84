/* The input is a study.ini and, after a form feed, a trials.csv. Settings that parse come back
 * unchanged from their own text, and the two files load as a study or fail with a message. */
#include "experiments/studies/folder.h"
#include "experiments/studies/results.h"
#include "experiments/studies/settings.h"
#include "tests/fuzz/fuzz.h"

#include <unistd.h>

static char *folder;

static void remove_folder(void) {
    folder_remove(folder, SETTINGS_FILE);
    folder_remove(folder, TRIALS_FILE);
    folder_remove(folder, SUMMARY_FILE);
    rmdir(folder);
}

static void put_file(const char *name, const char *text) {
    g_autofree char *path = g_build_filename(folder, name, NULL);
    remove(path); /* replacing or truncating a file would wait for the disk */
    FILE *stream = fopen(path, "w");
    g_assert_true(stream && fputs(text, stream) >= 0 && fclose(stream) == 0);
}

static void check_round_trip(study_kind kind, const char *text) {
    g_autoptr(settings_store) read = settings_new(kind);
    g_autoptr(settings_store) again = settings_new(kind);
    pce_error error;
    g_autoptr(settings_store) copied = NULL;
    const pce_status status = options_parse_ini(read->options, text, SETTINGS_FILE, &error);
    if (status == PCE_OK) {
        settings_publish(&read->file, read->options);
    }
    if (status == PCE_OK && settings_copy(&read->file.study, &copied, &error) == PCE_OK) {
        g_autofree char *first = settings_format(&copied->file.study);
        g_assert_true(options_parse_ini(again->options, first, SETTINGS_FILE, &error) == PCE_OK);
        settings_publish(&again->file, again->options);
        g_autofree char *second = settings_format(&again->file.study);
        g_assert_cmpstr(first, ==, second);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    if (!folder) {
        folder = g_dir_make_tmp("pcebench-fuzz-XXXXXX", NULL);
        put_file(SUMMARY_FILE, "finished\n");
        atexit(remove_folder);
    }
    g_autofree char *text = g_strndup((const char *)data, size);
    char *form_feed = strchr(text, '\f');
    if (form_feed) {
        *form_feed = '\0';
        put_file(SETTINGS_FILE, text);
        put_file(TRIALS_FILE, form_feed + 1);
        study_results *results = NULL;
        pce_error error = {0};
        g_assert_true(study_load(folder, &results, &error) == PCE_OK || error.message[0]);
        study_results_free(results);
    }
    check_round_trip(STUDY_CONVERGENCE, text);
    check_round_trip(STUDY_RECOVERY, text);
    return 0;
}
