#include "experiments/simulators/run_surrogate.h"

#include "experiments/files/draft.h"
#include "experiments/files/owner.h"

#include <unistd.h>

static const char CURRENT[] = "surrogate.json", STALE[] = "surrogate.stale.json";
static const file_owner ANY_RUNS = {.work = "the runs of this folder"};

static void keep_foreign(const char *path, void (*remark)(const char *text)) {
    if (owner_check(&ANY_RUNS, path, NULL) != PCE_OK && file_set_aside(path, NULL) == PCE_OK) {
        g_autofree char *text =
            g_strdup_printf("%s may be your own work, and is kept with .orig after its name", path);
        remark(text);
    }
}

void run_surrogate_retire(const char *folder, void (*remark)(const char *text)) {
    g_autofree char *path = g_build_filename(folder, CURRENT, NULL);
    g_autofree char *stale = g_build_filename(folder, STALE, NULL);
    keep_foreign(path, remark);
    rename(path, stale);
}

bool run_surrogate_is_wanting(const char *folder, const char *work) {
    g_autofree char *path = g_build_filename(folder, CURRENT, NULL);
    return !file_has_content(path) ||
           (owner_check(&(file_owner){.work = work}, path, NULL) != PCE_OK &&
            owner_check(&ANY_RUNS, path, NULL) == PCE_OK);
}

pce_status run_surrogate_write(const char *folder, const char *work, const pce_surrogate *surrogate,
                               void (*remark)(const char *text), pce_error *error) {
    g_autofree char *path = g_build_filename(folder, CURRENT, NULL), *text = NULL;
    g_autofree char *stale = g_build_filename(folder, STALE, NULL);
    pce_status status = pce_surrogate_format(surrogate, &text, error);
    keep_foreign(path, remark);
    const file_owner owners[] = {ANY_RUNS, {.work = work}};
    for (size_t k = 0; status == PCE_OK && k < G_N_ELEMENTS(owners); k++) {
        status = owner_record(&owners[k], path, strlen(text), text, error);
    }
    if (status == PCE_OK && (status = draft_replace(folder, path, text, true, error)) == PCE_OK) {
        unlink(stale);
    }
    return status;
}
