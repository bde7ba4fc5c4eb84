#include "experiments/cli/help.h"

enum { HELP_COLUMN = 24, PAGE_WIDTH = 80 };

/* Prints a term, and beside it a text that wraps at the page's edge. */
static void print_entry(FILE *stream, int indent, const char *term, const char *text) {
    g_auto(GStrv) words = g_strsplit(text, " ", -1);
    long column = fprintf(stream, "  %-*s ", indent - 4, term);
    for (char **word = words; *word; word++) {
        const long width = 1 + g_utf8_strlen(*word, -1);
        if (column + width > PAGE_WIDTH) {
            column = fprintf(stream, "\n%*s", indent - 1, "") - 1;
        }
        fprintf(stream, " %s", *word);
        column += width;
    }
    fputc('\n', stream);
}

void help_for_program(const command *const *commands, FILE *stream) {
    fputs("Usage: pcebench COMMAND [OPTIONS]\n\n"
          "Sparse polynomial chaos expansions: fit them, and compare the methods that do.\n\n"
          "Commands:\n",
          stream);
    for (; *commands; commands++) {
        print_entry(stream, 15, (*commands)->name, (*commands)->summary);
    }
    fputs("\n'pcebench COMMAND --help' gives a command's options and an example, and\n"
          "'pcebench --version' the version.\n",
          stream);
}

static void print_option(const option *entry) {
    g_autofree char *term =
        g_strdup_printf("--%s %s", entry->name, entry->placeholder ? entry->placeholder : "");
    g_autoptr(GString) text = g_string_new(entry->help);
    if (entry->required) {
        g_string_append(text, " (required)");
    } else if (entry->by_default) {
        g_string_append_printf(text, " (default: %s)", entry->by_default);
    }
    print_entry(stdout, HELP_COLUMN, term, text->str);
}

void help_for_command(const command *chosen, const option_set *options) {
    printf("Usage: pcebench %s %s%s[OPTIONS]\n\n", chosen->name,
           chosen->operands ? chosen->operands : "", chosen->operands ? " " : "");
    printf("%c%s.\n", g_ascii_toupper(chosen->summary[0]), chosen->summary + 1);
    if (chosen->description) {
        printf("\n%s\n", chosen->description);
    }
    puts("\nOptions:");
    const option *entry = NULL;
    for (size_t k = 0; (entry = options_at(options, k)); k++) {
        if (*entry->help) {
            print_option(entry);
        }
    }
    print_entry(stdout, HELP_COLUMN, "--help", "show this text");
    printf("\nExample:\n  pcebench %s\n", chosen->example);
}
