/* One trial of a study, written out in full. */
#ifndef EXPERIMENTS_STUDIES_DUMP_H
#define EXPERIMENTS_STUDIES_DUMP_H

#include "experiments/studies/plan.h"

/* Runs one trial alone, and writes runs.csv (points, values, weights) and coefficients.csv into
 * options->folder. Of a trial that fails, it writes what there is and then fails. */
pce_status study_dump(const study_settings *settings, const study_options *options,
                      const study_trial_key *key, pce_error *error);

#endif
