/* Counter-based random streams (Philox). A stream depends on its three keys and nothing else. */
#ifndef PCEBENCH_PCE_RANDOM_H
#define PCEBENCH_PCE_RANDOM_H

#include <pcebench/pce/status.h>

PCE_BEGIN_API

typedef struct pce_rng pce_rng;

/* Streams whose keys differ anywhere are independent. Returns NULL when out of memory. */
pce_rng *pce_rng_create(uint64_t seed, uint64_t stream, uint64_t substream);
void pce_rng_free(pce_rng *rng);

double pce_rng_uniform(pce_rng *rng); /* 53 bits, strictly between 0 and 1 */
double pce_rng_normal(pce_rng *rng);
size_t pce_rng_below(pce_rng *rng, size_t bound); /* uniform on 0 … bound − 1 */

PCE_END_API

#endif
