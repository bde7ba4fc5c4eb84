#include "tests/support/program.h"

#include <ftw.h>
#include <glib.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

static char *folder;
static GPtrArray *texts;

static int remove_entry(const char *path, const struct stat *facts G_GNUC_UNUSED,
                        int kind G_GNUC_UNUSED, struct FTW *position) {
    return position->level > 0 ? remove(path) : 0;
}

static void empty_folder(void) {
    nftw(folder, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
}

static void leave_folder(void) {
    empty_folder();
    rmdir(folder);
}

static void enter_folder(void) {
    if (folder) {
        return;
    }
    folder = g_dir_make_tmp("pcebench test XXXXXX", NULL);
    REQUIRE(folder && chdir(folder) == 0);
    texts = g_ptr_array_new();
    atexit(leave_folder);
    g_autofree char *programs = g_path_get_dirname(TEST_PROGRAM);
    g_autofree char *search_path = g_strjoin(":", programs, g_getenv("PATH"), NULL);
    g_setenv("PATH", search_path, TRUE);
    g_setenv("DATA", TEST_DATA, TRUE);
}

static const char *keep(char *text) {
    g_ptr_array_add(texts, text);
    return text;
}

program_result run_shell(const char *format, ...) {
    enter_folder();
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *line = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    char *words[] = {"/bin/sh", "-c", line, NULL};
    char *out = NULL, *err = NULL;
    int status = 0;
    REQUIRE(
        g_spawn_sync(NULL, words, NULL, G_SPAWN_DEFAULT, NULL, NULL, &out, &err, &status, NULL));
    return (program_result){WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status),
                            keep(out), keep(err)};
}

void scratch_reset(void) {
    enter_folder();
    empty_folder();
}

void scratch_write(const char *path, const char *text) {
    enter_folder();
    REQUIRE(g_file_set_contents(path, text, -1, NULL));
}

const char *scratch_read(const char *path) {
    enter_folder();
    char *text = NULL;
    return g_file_get_contents(path, &text, NULL, NULL) ? keep(text) : NULL;
}

bool check_exit(program_result result, int status, const char *message, const char *file,
                unsigned line) {
    return check_that(result.status == status && strstr(result.err, message), file, line,
                      "expected status %d and \"%s\", but got %d and \"%s\"", status, message,
                      result.status, result.err);
}
