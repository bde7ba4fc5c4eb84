#include "experiments/files/draft.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

void draft_discard(draft_path draft) {
    unlink(draft);
    g_free(draft);
}

draft_path draft_name(const char *folder) {
    return g_strdup_printf("%s/draft-%s-%ld-%08x", folder, g_get_host_name(), (long)getpid(),
                           g_random_int());
}

pce_status draft_write(const char *folder, const char *text, bool durable, draft_path *draft,
                       pce_error *error) {
    *draft = draft_name(folder);
    FILE *stream = g_mkdir_with_parents(folder, 0777) == 0 ? fopen(*draft, "wxe") : NULL;
    if (!stream) {
        return file_fail(error, "write in the folder", folder);
    }
    const bool written =
        fputs(text, stream) >= 0 && fflush(stream) == 0 && (!durable || fsync(fileno(stream)) == 0);
    return fclose(stream) == 0 && written ? PCE_OK : file_fail(error, "write", *draft);
}

/* NFS may report an error for a link that it made. Some file systems have no links. */
static bool take_name(const char *draft, const char *path) {
    if (link(draft, path) == 0) {
        return true;
    }
    const int cause = errno;
    struct stat facts;
    if (stat(draft, &facts) == 0 && facts.st_nlink == 2) {
        return true;
    }
    errno = cause;
    return (cause == EPERM || cause == ENOTSUP || cause == ENOSYS) &&
           renameat2(AT_FDCWD, draft, AT_FDCWD, path, RENAME_NOREPLACE) == 0;
}

pce_status draft_publish(const char *path, const char *text, bool *first, pce_error *error) {
    g_autofree char *folder = g_path_get_dirname(path);
    g_auto(draft_path) draft = NULL;
    const pce_status status = draft_write(folder, text, true, &draft, error);
    *first = status == PCE_OK && take_name(draft, path);
    if (!*first) {
        return status != PCE_OK || errno == EEXIST ? status : file_fail(error, "write", path);
    }
    const int listing = open(folder, O_RDONLY | O_CLOEXEC);
    if (listing >= 0) {
        fsync(listing);
        close(listing);
    }
    return PCE_OK;
}

pce_status draft_replace(const char *folder, const char *path, const char *text, bool durable,
                         pce_error *error) {
    g_autofree char *old = NULL;
    if (g_file_get_contents(path, &old, NULL, NULL) && g_str_equal(old, text)) {
        return PCE_OK;
    }
    g_auto(draft_path) draft = NULL;
    const pce_status status = draft_write(folder, text, durable, &draft, error);
    return status != PCE_OK || rename(draft, path) == 0 ? status : file_fail(error, "write", path);
}
