/* Where settings come from: options that were given, then a file, then a preset. */
#ifndef EXPERIMENTS_STUDIES_SOURCES_H
#define EXPERIMENTS_STUDIES_SOURCES_H

#include "experiments/studies/settings.h"

/* Any may be NULL. If these are themselves among the options, the file may set them. */
typedef struct {
    const char *preset;
    const char *sweep; /* "KEY=…", of a key that counts as given */
} settings_sources;

/* Fills in what the `options` of `file` were not given, from the file at `path`, which may be NULL,
 * and from the preset. */
pce_status settings_gather(study_kind kind, settings_file *file, option_set *options,
                           const char *path, const settings_sources *sources, pce_error *error);

/* The presets by position: the name, or NULL past the last, and the INI text. Its first line is a
 * comment that describes it. `text` may be NULL. */
const char *study_preset_at(size_t index, const char **text);

#endif
