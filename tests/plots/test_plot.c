#include "tests/support/check.h"

#include <glib/gstdio.h>
#include <pcebench/plot.h>
#include <string.h>

static plot_figure *example(const char *text) {
    plot_figure *figure = plot_new("convergence");
    plot_text(figure, "heading", text);
    plot_texts(figure, "methods", 2, (const char *[]){"first", text});
    plot_block(figure, "errors");
    for (int method = 1; method <= 2; method++) {
        PLOT_ROW(figure, 50, 1e-3 / method, 2e-3 / method, 4e-3 / method);
        PLOT_ROW(figure, 100, 1e-6 * method, 2e-6 * method, 8e-6 * method);
        plot_end_set(figure);
    }
    return figure;
}

/* The content of a file, which is then removed. NULL if there is none. */
static char *take(const char *folder, const char *name) {
    g_autofree char *path = g_build_filename(folder, name, NULL);
    char *content = NULL;
    g_file_get_contents(path, &content, NULL, NULL);
    g_unlink(path);
    return content;
}

static bool remove_file(const char *folder, const char *name) {
    g_autofree char *content = take(folder, name);
    return content != NULL;
}

static void text_stays_text_and_the_script_redraws(void) {
    g_autofree char *folder = g_dir_make_tmp("plot 'a' XXXXXX", NULL);
    g_autoptr(plot_figure) figure = example("\"1 `echo ran` '2 @x a_b^c \\n <script> &#x; # \xff");
    g_autoptr(GError) error = NULL;
    REQUIRE(plot_draw(figure, folder, "|odd name", &error) == PLOT_DRAWN);
    g_autofree char *svg = take(folder, "|odd name.svg");
    g_autofree char *png = take(folder, "|odd name.png");
    CHECK_CONTAINS(svg, "\"1 `echo ran` '2 @x a_b^c \\n &lt;script> &amp;");
    CHECK(svg && !strstr(svg, "<script>") && !strstr(svg, "&#x;"));
    CHECK(png && g_str_has_prefix(png, "\x89PNG"));

    const char *redraw[] = {"gnuplot", "-d", "./|odd name.gp", NULL};
    int status = -1;
    g_spawn_sync(folder, (char **)redraw, NULL, G_SPAWN_SEARCH_PATH, NULL, NULL, NULL, NULL,
                 &status, NULL);
    g_autofree char *redrawn = take(folder, "|odd name.svg");
    CHECK(status == 0 && g_strcmp0(svg, redrawn) == 0);
    CHECK(remove_file(folder, "|odd name.png") && remove_file(folder, "|odd name.gp"));
    CHECK(g_rmdir(folder) == 0);
}

static void a_script_error_leaves_no_image(void) {
    g_autofree char *folder = g_dir_make_tmp(NULL, NULL);
    g_autoptr(plot_figure) figure = plot_new("convergence");
    g_autoptr(GError) error = NULL;
    REQUIRE(plot_draw(figure, folder, "empty", &error) == PLOT_FAILED);
    CHECK_CONTAINS(error->message, "heading");
    CHECK(remove_file(folder, "empty.gp") && g_rmdir(folder) == 0);
}

static void without_gnuplot_the_script_is_written(void) {
    g_autofree char *folder = g_dir_make_tmp(NULL, NULL);
    g_autofree char *path = g_strdup(g_getenv("PATH"));
    g_autoptr(plot_figure) figure = example("plain");
    g_autoptr(GError) error = NULL;
    g_setenv("PATH", folder, TRUE);
    const plot_outcome outcome = plot_draw(figure, folder, "errors", &error);
    g_setenv("PATH", path, TRUE);
    REQUIRE(outcome == PLOT_NO_GNUPLOT);
    CHECK_CONTAINS(error->message, "gnuplot is not installed");
    CHECK(remove_file(folder, "errors.gp") && g_rmdir(folder) == 0);
}

TEST_CASES(TEST(text_stays_text_and_the_script_redraws), TEST(a_script_error_leaves_no_image),
           TEST(without_gnuplot_the_script_is_written));
