/* Multi-indices in sparse form, and sets of them with look-up in constant time. */
#ifndef PCE_ADAPTIVE_TERMS_H
#define PCE_ADAPTIVE_TERMS_H

#include "pce/core/memory.h"
#include "pce/core/order.h"

#include <pcebench/pce/basis.h>

enum { PCE_MAX_FACTORS = 8 }; /* inputs that interact in one term */

typedef struct {
    uint16_t count, order;               /* of the factors, and their total degree |λ| */
    pce_factor factors[PCE_MAX_FACTORS]; /* by input; zeros past `count` */
} pce_term;

unsigned pce_term_degree(const pce_term *term, size_t input);

/* The term with another degree for one input. It must have room for the factor. */
pce_term pce_term_with(const pce_term *term, size_t input, unsigned degree);

/* A term's key is Σ degree × pce_input_key(input), modulo 2⁶⁴, so a neighbour's key is one addition
 * away. Terms are told apart by key alone: a million of them clash with a chance near 1e-7. */
static inline uint64_t pce_input_key(size_t input) {
    uint64_t key = (input + 1) * 0x9e3779b97f4a7c15; /* SplitMix64 */
    key = (key ^ key >> 30) * 0xbf58476d1ce4e5b9;
    key = (key ^ key >> 27) * 0x94d049bb133111eb;
    return key ^ key >> 31;
}

typedef struct {
    size_t count, capacity;
    pce_term *at; /* in the order of their addition */
    uint64_t *keys;
    uint32_t *slots;
    size_t slot_mask;
} pce_term_set;

#define PCE_ABSENT SIZE_MAX

pce_term_set pce_term_set_create(pce_arena *arena, size_t capacity);

/* The term's position, or PCE_ABSENT. */
size_t pce_term_find(const pce_term_set *set, const pce_term *term);
size_t pce_term_find_key(const pce_term_set *set, uint64_t key);

/* Returns false if the term is there already, or the set is full. */
bool pce_term_add(pce_term_set *set, const pce_term *term);

pce_status pce_term_basis(const pce_inputs *inputs, size_t count, const pce_term *terms,
                          pce_basis **basis, pce_error *error);

#endif
