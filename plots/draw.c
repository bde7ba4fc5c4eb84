/* Runs gnuplot, without a shell. It draws into memory, because it leaves broken files behind on an
 * error and does not notice a full disk. */
#include "plots/figure.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gstdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

typedef struct {
    const char *format;
    int image, messages; /* files in memory: gnuplot's stdout and stderr */
    GPid child;          /* 0 unless it started */
    int wait_status;
} rendering;

static gboolean write_file(const char *path, const char *bytes, size_t size, GError **error) {
    return g_file_set_contents_full(path, bytes, (gssize)size, G_FILE_SET_CONTENTS_CONSISTENT, 0666,
                                    error);
}

static gboolean start(rendering *job, const char *gnuplot, const char *script_path,
                      GError **error) {
    job->image = memfd_create("image", MFD_CLOEXEC);
    job->messages = memfd_create("messages", MFD_CLOEXEC);
    const int script = g_open(script_path, O_RDONLY | O_CLOEXEC, 0);
    if (job->image < 0 || job->messages < 0 || script < 0) {
        g_set_error(error, G_FILE_ERROR, (int)g_file_error_from_errno(errno),
                    "cannot start gnuplot: %s", g_strerror(errno));
    } else {
        g_autofree char *choice = g_strdup_printf("to_stdout = '%s'", job->format);
        const char *arguments[] = {gnuplot, "-d", "-e", choice, "/dev/stdin", NULL};
        g_spawn_async_with_fds(NULL, (char **)arguments, NULL, G_SPAWN_DO_NOT_REAP_CHILD, NULL,
                               NULL, &job->child, script, job->image, job->messages, error);
    }
    close(script);
    return job->child != 0;
}

static gboolean save(const rendering *job, const char *path, GError **error) {
    g_autoptr(GMappedFile) image = g_mapped_file_new_from_fd(job->image, FALSE, error);
    if (!image) {
        return FALSE;
    }
    if (job->wait_status != 0 || g_mapped_file_get_length(image) == 0) {
        char messages[800] = "";
        const ssize_t length = pread(job->messages, messages, sizeof messages - 1, 0);
        g_set_error(error, G_SPAWN_ERROR, G_SPAWN_ERROR_FAILED, "gnuplot could not draw %s: %s",
                    path, length > 0 ? g_strstrip(messages) : "it gave no reason");
        return FALSE;
    }
    return write_file(path, g_mapped_file_get_contents(image), g_mapped_file_get_length(image),
                      error);
}

plot_outcome plot_draw(const plot_figure *figure, const char *folder, const char *stem,
                       GError **error) {
    g_autofree char *script = plot_compose(figure, stem, error);
    g_autofree char *script_path = g_strdup_printf("%s/%s.gp", folder, stem);
    if (!script || !write_file(script_path, script, strlen(script), error)) {
        return PLOT_FAILED;
    }
    g_autofree char *gnuplot = g_find_program_in_path("gnuplot");
    rendering jobs[] = {{"png", -1, -1, 0, -1}, {"svg", -1, -1, 0, -1}};
    gboolean drawn = gnuplot != NULL;
    for (size_t i = 0; drawn && i < G_N_ELEMENTS(jobs); i++) {
        drawn = start(&jobs[i], gnuplot, script_path, error);
    }
    for (rendering *job = jobs; job < jobs + G_N_ELEMENTS(jobs); job++) {
        while (job->child && waitpid(job->child, &job->wait_status, 0) < 0 && errno == EINTR) {
        }
        g_autofree char *path = g_strdup_printf("%s/%s.%s", folder, stem, job->format);
        drawn = drawn && save(job, path, error);
        if (!drawn) {
            g_unlink(path); /* an earlier image would pass for this one */
        }
        close(job->image);
        close(job->messages);
    }
    if (!gnuplot) {
        g_set_error(error, G_SPAWN_ERROR, G_SPAWN_ERROR_NOENT,
                    "gnuplot is not installed, so no figure was drawn; once it is, run it on %s",
                    script_path);
        return PLOT_NO_GNUPLOT;
    }
    return drawn ? PLOT_DRAWN : PLOT_FAILED;
}
