/* The surrogate.json of a folder of runs, which is there only while it is current. */
#ifndef EXPERIMENTS_SIMULATORS_RUN_SURROGATE_H
#define EXPERIMENTS_SIMULATORS_RUN_SURROGATE_H

#include <pcebench/pce/surrogate.h>

/* Moves it to surrogate.stale.json, or to a .orig file if the folder's commands did not write it.
 */
void run_surrogate_retire(const char *folder, void (*remark)(const char *text));

/* `work` is any text that is equal for the same runs and settings. A surrogate that the user has
 * put there is not wanting. */
bool run_surrogate_is_wanting(const char *folder, const char *work);
pce_status run_surrogate_write(const char *folder, const char *work, const pce_surrogate *surrogate,
                               void (*remark)(const char *text), pce_error *error);

#endif
