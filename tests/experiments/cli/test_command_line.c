#include "experiments/cli/command.h"
#include "tests/support/program.h"

static void every_command_has_help_with_an_example(void) {
    const program_result overview = run_shell("pcebench --help");
    CHECK_SUCCESS(overview);
    for (size_t k = 0; program_commands[k]; k++) {
        const char *name = program_commands[k]->name;
        const program_result help = run_shell("pcebench %s --help", name);
        g_autofree char *example = g_strdup_printf("Example:\n  pcebench %s", name);
        CHECK_CONTAINS(overview.out, name);
        CHECK_SUCCESS(help);
        CHECK_CONTAINS(help.out, example);
    }
    CHECK_CONTAINS(run_shell("pcebench --version").out, PCEBENCH_VERSION);
}

/* A default that does not parse would silently leave its field at zero. */
static void every_default_is_a_valid_value(void) {
    for (size_t k = 0; program_commands[k]; k++) {
        g_autofree void *settings = g_malloc0(program_commands[k]->settings_size);
        g_autoptr(option_set) set = options_bind(program_commands[k]->options, settings);
        const option *entry = NULL;
        for (size_t j = 0; (entry = options_at(set, j)); j++) {
            CHECK_THAT(!entry->by_default ||
                           options_assign(set, entry, entry->by_default, NULL) == PCE_OK,
                       "%s --%s", program_commands[k]->name, entry->name);
        }
    }
}

static void bad_usage_names_its_cause(void) {
    static const char *const cases[][2] = {
        {"", "Usage:"},
        {"predcit", "did you mean 'predict'"},
        {"fit x --input normal", "did you mean 'inputs'"},
        {"sample --samples 5", "--inputs is required"},
        {"fit --inputs normal", "DATA is missing"},
        {"fit x y z --inputs normal", "unexpected argument 'z'"},
        {"fit x --inputs --force", "--inputs needs a value"},
        {"fit x --inputs normal --degree=2.5", "--degree: '2.5' is not a whole number"},
        {"fit x --inputs normal --epsilon -1", "--epsilon: -1 is below"},
        {"fit x --inputs normal --threads 0", "--threads"},
        {"fit x --inputs normal --solver bpnd", "did you mean 'bpdn'"},
        {"fit x --inputs normal", "cannot read x"},
    };
    for (size_t k = 0; k < COUNT(cases); k++) {
        CHECK_EXIT(run_shell("pcebench %s", cases[k][0]), 2, cases[k][1]);
    }
}

static void results_never_replace_other_work_unasked(void) {
    static const char predict[] = "pcebench predict \"$DATA/surrogates/version1.json\"";
    scratch_write("good.csv", "1,1,1\n");
    scratch_write("bad.csv", "1,1,1\n1,1,x\n");
    scratch_write("kept.csv", "precious\n");
    CHECK_EXIT(run_shell("%s good.csv --out kept.csv", predict), 2, "kept.csv exists");
    CHECK_EXIT(run_shell("%s bad.csv --out kept.csv --force", predict), 2, "line 2");
    CHECK_CONTAINS(scratch_read("kept.csv"), "precious");
    CHECK_SUCCESS(run_shell("%s good.csv --out kept.csv --force", predict));
    CHECK_CONTAINS(scratch_read("kept.csv"), "y,flat\n");
    CHECK(!strstr(run_shell("ls").out, ".part"));
    CHECK_EXIT(run_shell("%s good.csv > /dev/full", predict), 1, "No space left");
    CHECK_EXIT(run_shell("%s good.csv --out /dev/full", predict), 1, "No space left");
}

TEST_CASES(TEST(every_command_has_help_with_an_example), TEST(every_default_is_a_valid_value),
           TEST(bad_usage_names_its_cause), TEST(results_never_replace_other_work_unasked));
