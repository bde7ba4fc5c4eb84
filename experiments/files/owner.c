#include "experiments/files/owner.h"

#include <glib/gstdio.h>

/* The ledger has a line "NAME WORK CONTENT" of three checksums for each version of a file. A line
 * is added before its file takes its name, so a kill in between leaves the older file ours too. */
static const char LEDGER[] = ".pcebench-written";

typedef enum { FILE_FREE, FILE_OURS, FILE_INHERITED, FILE_FOREIGN, FILE_CHANGED } file_standing;

static char *ledger_path(const char *path) {
    g_autofree char *folder = g_path_get_dirname(path);
    return g_build_filename(folder, LEDGER, NULL);
}

static void append_checksum(GString *line, size_t size, const void *bytes) {
    enum { DIGITS = 20 };
    g_autofree char *sum = g_compute_checksum_for_data(G_CHECKSUM_SHA256, bytes, size);
    g_string_append_printf(line, "%.*s ", DIGITS, sum);
}

static GString *begin_line(const char *path) {
    GString *line = g_string_new("\n");
    g_autofree char *name = g_path_get_basename(path);
    append_checksum(line, strlen(name), name);
    return line;
}

static file_standing standing_in_ledger(const file_owner *owner, const char *path) {
    g_autofree char *place = ledger_path(path);
    g_autofree char *ledger = NULL;
    g_autoptr(GString) line = begin_line(path);
    if (!g_file_get_contents(place, &ledger, NULL, NULL) || !strstr(ledger, line->str)) {
        return owner->resumed ? FILE_INHERITED : FILE_FOREIGN;
    }
    append_checksum(line, strlen(owner->work), owner->work);
    g_autoptr(GMappedFile) file = g_mapped_file_new(path, FALSE, NULL);
    if (!file || !strstr(ledger, line->str)) {
        return FILE_FOREIGN;
    }
    append_checksum(line, g_mapped_file_get_length(file), g_mapped_file_get_contents(file));
    return strstr(ledger, line->str) ? FILE_OURS : FILE_CHANGED;
}

static file_standing standing_of(const file_owner *owner, const char *path) {
    if (!file_has_content(path)) {
        return FILE_FREE;
    }
    if (owner->force) {
        return FILE_OURS;
    }
    if (owner->states_work) {
        return owner->states_work(path, owner->work) ? FILE_OURS : FILE_FOREIGN;
    }
    return owner->work ? standing_in_ledger(owner, path) : FILE_FOREIGN;
}

static pce_status check_standing(file_standing standing, const char *path, pce_error *error) {
    if (standing == FILE_FOREIGN || standing == FILE_CHANGED) {
        return pce_fail(error, PCE_INVALID, "%s exists, and %s; move it, or add --force", path,
                        standing == FILE_CHANGED ? "has changed since this command wrote it"
                                                 : "may hold other work");
    }
    return PCE_OK;
}

pce_status owner_check(const file_owner *owner, const char *path, pce_error *error) {
    return check_standing(standing_of(owner, path), path, error);
}

pce_status owner_record(const file_owner *owner, const char *path, size_t size, const void *bytes,
                        pce_error *error) {
    g_autoptr(GString) line = begin_line(path);
    append_checksum(line, strlen(owner->work), owner->work);
    append_checksum(line, size, bytes);
    g_autofree char *place = ledger_path(path);
    FILE *ledger = fopen(place, "ae");
    if (!ledger) {
        return file_fail(error, "write", place);
    }
    fputs(line->str, ledger);
    return fclose(ledger) == 0 ? PCE_OK : file_fail(error, "write", place);
}

pce_status owner_write(const file_owner *owner, const char *path, size_t size, const void *bytes,
                       pce_error *error) {
    const file_standing standing = standing_of(owner, path);
    g_auto(output_file) file = {0};
    pce_status status = check_standing(standing, path, error);
    if (status == PCE_OK) {
        status = output_open(path, &file, error);
    }
    if (status == PCE_OK && standing == FILE_INHERITED) {
        status = file_set_aside(path, error);
    }
    if (status == PCE_OK && owner->work && !owner->states_work) {
        status = owner_record(owner, path, size, bytes, error);
    }
    if (status != PCE_OK) {
        return status;
    }
    fwrite(bytes, 1, size, file.stream);
    return output_commit(&file, error);
}

void owner_remove(const file_owner *owner, const char *path) {
    if (standing_of(owner, path) == FILE_OURS) {
        g_unlink(path);
    }
}
