#include "experiments/cli/help.h"
#include "experiments/files/files.h"
#include "experiments/options/suggest.h"
#include "experiments/report/messages.h"

enum { EXIT_BAD_USAGE = 2 };

static pce_status run_named(const char *name, const char *const *words, pce_error *error) {
    g_autoptr(GPtrArray) known = g_ptr_array_new();
    const command *entry = NULL;
    for (size_t k = 0; (entry = command_at(k)); k++) {
        if (g_str_equal(entry->name, name)) {
            return command_run(entry, words, error);
        }
        g_ptr_array_add(known, (char *)entry->name);
    }
    return fail_unknown_name(error, "command", name, known);
}

static pce_status dispatch(const char *const *words, pce_error *error) {
    if (g_str_equal(words[0], "--version")) {
        printf("pcebench %s\n", pce_version());
        return PCE_OK;
    }
    if (!g_strv_contains((const char *[]){"--help", "-h", "help", NULL}, words[0])) {
        return run_named(words[0], words + 1, error);
    }
    if (words[1]) {
        return run_named(words[1], (const char *[]){"--help", NULL}, error);
    }
    help_for_program(stdout);
    return PCE_OK;
}

int main(int argc, char **argv) {
    if (argc < 2) {
        help_for_program(stderr);
        return EXIT_BAD_USAGE;
    }
    pce_error error = {0};
    pce_status status = dispatch((const char *const *)argv + 1, &error);
    if ((fflush(stdout) != 0 || ferror(stdout)) && status == PCE_OK) {
        status = file_fail(&error, "write to", "standard output");
    }
    if (status == PCE_OK) {
        return EXIT_SUCCESS;
    }
    note("%s", error.message);
    return status == PCE_INVALID || status == PCE_TOO_LARGE ? EXIT_BAD_USAGE : EXIT_FAILURE;
}
