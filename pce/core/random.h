/* A random stream as GSL sees it, for the gsl_ran_* distributions. */
#ifndef PCE_CORE_RANDOM_H
#define PCE_CORE_RANDOM_H

#include <pcebench/pce/random.h>

#include <gsl/gsl_randist.h>

/* Shares its state with `rng`, and lives as long. */
gsl_rng *pce_rng_gsl(pce_rng *rng);

#endif
