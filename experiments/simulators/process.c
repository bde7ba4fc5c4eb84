#include "experiments/simulators/process.h"

#include "experiments/files/files.h"
#include "experiments/simulators/guard.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum { LARGEST_CAPTURE = 1 << 30, WAIT_MILLISECONDS = 50 };

/* These make MPI_Init join this program's job, or take itself for a task of srun. Outside a job,
 * MCA settings are the user's own. */
static bool belongs_to_mpi(const char *entry, bool in_job) {
    const bool is_own = g_str_has_prefix(entry, "OMPI_ALLOW_RUN_AS_ROOT") ||
                        (!in_job && g_pattern_match_simple("????_MCA_*", entry));
    return !is_own &&
           (g_str_has_prefix(entry, "OMPI_") || g_str_has_prefix(entry, "PMIX_") ||
            g_str_has_prefix(entry, "PMI_") || g_str_has_prefix(entry, "SLURM_STEP_ID="));
}

static GStrv child_environment(void) {
    g_auto(GStrv) inherited = g_get_environ();
    const bool in_job = g_environ_getenv(inherited, "PMIX_RANK") ||
                        g_environ_getenv(inherited, "OMPI_COMM_WORLD_RANK");
    /* LC_ALL would override LC_NUMERIC, so LANG takes its place. */
    const char *whole_locale = g_environ_getenv(inherited, "LC_ALL");
    const bool overridden = whole_locale && *whole_locale;
    g_autoptr(GStrvBuilder) kept = g_strv_builder_new();
    for (char **entry = inherited; *entry; entry++) {
        if (!belongs_to_mpi(*entry, in_job) && !(overridden && g_str_has_prefix(*entry, "LC_"))) {
            g_strv_builder_add(kept, *entry);
        }
    }
    GStrv environment = g_environ_setenv(g_strv_builder_end(kept), "LC_NUMERIC", "C", TRUE);
    /* Rows that wait in a buffer would make a batch seem to hang. */
    environment = g_environ_setenv(environment, "PYTHONUNBUFFERED", "1", FALSE);
    environment = g_environ_setenv(environment, "GFORTRAN_UNBUFFERED_PRECONNECTED", "y", FALSE);
    return overridden ? g_environ_setenv(environment, "LANG", whole_locale, TRUE) : environment;
}

static void close_once(int *descriptor) {
    if (*descriptor >= 0) {
        close(*descriptor);
    }
    *descriptor = -1;
}

pce_status process_start(const process_request *request, process *child, pce_error *error) {
    int lifeline[2] = {-1, -1}, output[2] = {-1, -1};
    int input = memfd_create("input", MFD_CLOEXEC);
    const size_t length = request->input ? strlen(request->input) : 0;
    *child = (process){.errors = request->keep_errors ? memfd_create("errors", MFD_CLOEXEC) : -1};
    if (input >= 0 &&
        (length == 0 || pwrite(input, request->input, length, 0) == (ssize_t)length) &&
        socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, lifeline) == 0 &&
        pipe2(output, O_CLOEXEC) == 0 && fcntl(output[0], F_SETFL, O_NONBLOCK) == 0) {
        g_auto(GStrv) environment = child_environment();
        child->guard = guard_start(&(guard_orders){
            .words = (char *[]){"/bin/sh", "-c", (char *)request->command, NULL},
            .environment = environment,
            .folder = request->folder,
            .streams = {input, output[1], child->errors >= 0 ? child->errors : STDERR_FILENO},
            .lifeline = lifeline[1]});
    }
    const pce_status status = child->guard > 0 ? PCE_OK : file_fail(error, "start", "the command");
    child->lifeline = lifeline[0];
    child->output = output[0];
    close_once(&input);
    close_once(&lifeline[1]);
    close_once(&output[1]);
    if (status != PCE_OK) {
        g_free(process_end(child, NULL));
    }
    return status;
}

void process_wait(size_t count, const process *const *children) {
    struct pollfd events[2 * PROCESS_MOST_AT_ONCE];
    for (size_t k = 0; k < count; k++) {
        const int lifeline = children[k]->exited ? -1 : children[k]->lifeline;
        events[2 * k] = (struct pollfd){.fd = children[k]->output, .events = POLLIN};
        events[2 * k + 1] = (struct pollfd){.fd = lifeline, .events = POLLIN};
    }
    poll(events, 2 * count, WAIT_MILLISECONDS);
}

bool process_read(process *child, GString *text) {
    if (!child->exited) {
        child->status = SIGKILL; /* stands if the guard has gone without a word */
        child->exited =
            recv(child->lifeline, &child->status, sizeof child->status, MSG_DONTWAIT) >= 0 ||
            errno != EAGAIN;
    }
    char bytes[1 << 16];
    const ssize_t length = child->output >= 0 ? read(child->output, bytes, sizeof bytes) : 0;
    if (length > 0) {
        g_string_append_len(text, bytes, length);
    } else if (length == 0 || (errno != EAGAIN && errno != EINTR)) {
        close_once(&child->output);
    }
    return length > 0;
}

static void append_last_line(int file, GString *text) {
    char tail[256] = "";
    const off_t start = lseek(file, 0, SEEK_END) - (off_t)sizeof tail + 1;
    if (pread(file, tail, sizeof tail - 1, MAX(start, 0)) > 0 && *g_strchomp(tail)) {
        const char *last_break = strrchr(tail, '\n');
        g_autofree char *line = g_utf8_make_valid(last_break ? last_break + 1 : tail, -1);
        g_string_append_printf(text, ": %s", line);
    }
}

char *process_end(process *child, const char *reason) {
    shutdown(child->lifeline, SHUT_WR);
    if (child->guard > 0) {
        siginfo_t unused;
        if (TEMP_FAILURE_RETRY(waitid(P_PID, (id_t)child->guard, &unused, WEXITED | WNOWAIT)) ==
            0) {
            kill(-child->guard, SIGKILL); /* in case the guard was itself killed */
            waitpid(child->guard, NULL, 0);
        }
    }
    child->guard = 0;
    GString *ending = g_string_new(reason);
    if (!reason && WIFEXITED(child->status)) {
        g_string_printf(ending, "exited with status %d", WEXITSTATUS(child->status));
    } else if (!reason) {
        g_string_printf(ending, "was killed by signal %d", WTERMSIG(child->status));
    }
    if (child->errors >= 0) {
        append_last_line(child->errors, ending);
    }
    close_once(&child->lifeline);
    close_once(&child->output);
    close_once(&child->errors);
    return g_string_free(ending, FALSE);
}

pce_status process_capture(const char *command, const char *const *arguments, double timeout,
                           GString *output, pce_error *error) {
    g_autoptr(GString) line = g_string_new(command);
    for (; arguments && *arguments; arguments++) {
        g_autofree char *word = g_shell_quote(*arguments);
        g_string_append_printf(line, " %s", word);
    }
    process child;
    const pce_status status =
        process_start(&(process_request){.command = line->str, .keep_errors = true}, &child, error);
    if (status != PCE_OK) {
        return status;
    }
    const int64_t start = g_get_monotonic_time();
    const char *reason = NULL;
    for (bool more = false; !reason && ((more = process_read(&child, output)) || !child.exited);) {
        if (output->len > LARGEST_CAPTURE) {
            reason = "was stopped for printing too much";
        } else if (timeout > 0 &&
                   (double)(g_get_monotonic_time() - start) > timeout * G_USEC_PER_SEC) {
            reason = "was stopped at the timeout";
        } else if (!more) {
            process_wait(1, &(const process *){&child});
        }
    }
    g_autofree char *ending = process_end(&child, reason);
    return !reason && child.status == 0 ? PCE_OK
                                        : pce_fail(error, PCE_FAILED, "the command %s", ending);
}
