/* A campaign in the folder of `pcebench ask`, `tell` and `adapt`, which other processes may use at
 * the same time. Each call is as its namesake in <pcebench/pce/campaign.h>. */
#ifndef PCEBENCH_FOLDER_H
#define PCEBENCH_FOLDER_H

#include <pcebench/pce/campaign.h>

PCE_BEGIN_API

typedef struct study_folder study_folder;

/* Makes the folder if it is new. `settings` holds keys of adapt.ini, each followed by its value,
 * and ends in NULL. They replace the folder's. `remark` gets what a user should be told. */
pce_status study_folder_open(const char *path, const pce_inputs *inputs,
                             const char *const *settings, double tolerance, pce_monitor monitor,
                             void (*remark)(const char *text), study_folder **folder,
                             pce_error *error);
void study_folder_free(study_folder *folder);

/* The new points have the ids from `first` on. */
pce_status study_folder_ask(study_folder *folder, size_t wanted, size_t *first, size_t *count,
                            pce_error *error);
/* It saves all the runs or none, and does not fit. */
pce_status study_folder_tell(study_folder *folder, const pce_run_table *runs, const size_t *ids,
                             pce_error *error);
/* It also writes surrogate.json. */
pce_status study_folder_result(study_folder *folder, pce_surrogate **surrogate, pce_error *error);

/* The campaign as the folder has it now, to be read until the next of these calls. */
pce_status study_folder_campaign(study_folder *folder, pce_campaign **campaign, pce_error *error);

PCE_END_API

#endif
