/* Philox 4×64 as a GSL generator. The seed and the stream are its key, and the substream is the
 * high word of its counter. */
#include "pce/core/random.h"

#include <Random123/philox.h>
#include <limits.h>
#include <stdlib.h>

struct pce_rng {
    gsl_rng gsl;
    philox4x64_key_t key;
    philox4x64_ctr_t counter;
    philox4x64_ctr_t block;
    unsigned words_left; /* in `block` */
};

static uint64_t next_word(pce_rng *rng) {
    if (rng->words_left == 0) {
        rng->block = philox4x64(rng->counter, rng->key);
        rng->counter.v[0]++;
        rng->words_left = 4;
    }
    return rng->block.v[4 - rng->words_left--];
}

static unsigned long next_integer(void *state) {
    return (unsigned long)next_word(state);
}

static double next_uniform(void *state) {
    uint64_t bits = 0;
    while (bits == 0) {
        bits = next_word(state) >> 11;
    }
    return (double)bits * 0x1p-53;
}

static const gsl_rng_type philox = {
    .name = "philox4x64",
    .max = ULONG_MAX,
    .size = sizeof(pce_rng),
    .get = next_integer,
    .get_double = next_uniform,
};

pce_rng *pce_rng_create(uint64_t seed, uint64_t stream, uint64_t substream) {
    pce_rng *rng = malloc(sizeof *rng);
    if (rng) {
        *rng = (pce_rng){.gsl = {.type = &philox, .state = rng},
                         .key = {{seed, stream}},
                         .counter = {{0, 0, 0, substream}}};
    }
    return rng;
}

void pce_rng_free(pce_rng *rng) {
    free(rng);
}

gsl_rng *pce_rng_gsl(pce_rng *rng) {
    return &rng->gsl;
}

double pce_rng_uniform(pce_rng *rng) {
    return next_uniform(rng);
}

/* The ratio method keeps all 53 bits, where GSL's ziggurat keeps 24. */
double pce_rng_normal(pce_rng *rng) {
    return gsl_ran_gaussian_ratio_method(&rng->gsl, 1);
}

size_t pce_rng_below(pce_rng *rng, size_t bound) {
    return bound > 1 ? gsl_rng_uniform_int(&rng->gsl, bound) : 0;
}
