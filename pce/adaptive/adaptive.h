/* The adaptive method's fit of given runs, for the rest of the library. */
#ifndef PCE_ADAPTIVE_ADAPTIVE_H
#define PCE_ADAPTIVE_ADAPTIVE_H

#include <pcebench/pce/adaptive.h>
#include <pcebench/pce/fit.h>

/* Reads the settings' degree, which it takes literally, their scale, monitor and drop_outliers. The
 * runs may repeat points, and outliers are listed by their position among them. */
pce_status pce_adaptive_fit(const pce_runs *runs, const pce_fit_settings *settings,
                            pce_expansion **expansion, pce_error *error);

#endif
