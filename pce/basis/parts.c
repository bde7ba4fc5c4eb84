/* Splits each term into a head and a tail, sharing the parts that terms have in common. */
#include "pce/basis/basis.h"

#include <string.h>

/* The compound parts so far, with a hash table (open addressing) from a pair to its part. */
typedef struct {
    pce_basis *basis;
    pce_part_pair *compounds;
    uint32_t *slots; /* 0 where empty */
    size_t slot_mask;
} part_index;

static uint32_t compound_part(part_index *index, pce_part_pair pair) {
    pce_basis *basis = index->basis;
    const uint64_t key = (uint64_t)pair.head << 32 | pair.tail;
    size_t slot = (size_t)((key ^ key >> 29) * 0x9E3779B97F4A7C15U >> 32) & index->slot_mask;
    for (; index->slots[slot] != 0; slot = (slot + 1) & index->slot_mask) {
        const pce_part_pair known = index->compounds[index->slots[slot] - basis->first_compound];
        if (known.head == pair.head && known.tail == pair.tail) {
            return index->slots[slot];
        }
    }
    index->compounds[basis->part_count - basis->first_compound] = pair;
    index->slots[slot] = (uint32_t)basis->part_count++;
    return index->slots[slot];
}

static uint32_t product_part(part_index *index, const pce_factor *factors, size_t count) {
    uint32_t part = 0;
    for (size_t k = 0; k < count; k++) {
        const uint32_t single =
            index->basis->axes[factors[k].input].first_part + factors[k].degree - 1;
        part = k == 0 ? single : compound_part(index, (pce_part_pair){part, single});
    }
    return part;
}

/* How many leading factors make the head: those that leave the two degrees most nearly equal. */
static size_t head_length(const pce_factor *factors, size_t count) {
    unsigned tail_degree = 0;
    for (size_t k = 0; k < count; k++) {
        tail_degree += factors[k].degree;
    }
    unsigned head_degree = 0;
    size_t length = 0;
    while (length < count && head_degree + factors[length].degree < tail_degree) {
        head_degree += factors[length].degree;
        tail_degree -= factors[length++].degree;
    }
    return length;
}

pce_status pce_basis_split_terms(pce_basis *basis, pce_error *error) {
    const size_t most_compounds = basis->first_factor[basis->size];
    size_t slot_count = 1;
    while (slot_count <= most_compounds) {
        slot_count *= 2;
    }
    pce_arena scratch = {0};
    part_index index = {.basis = basis,
                        .compounds = PCE_NEW(&scratch, pce_part_pair, most_compounds),
                        .slots = PCE_NEW(&scratch, uint32_t, slot_count),
                        .slot_mask = slot_count - 1};
    basis->splits = PCE_NEW(&basis->arena, pce_part_pair, basis->size);
    if (scratch.failed || basis->arena.failed) {
        return pce_arena_fail(&scratch, error);
    }

    basis->part_count = basis->first_compound;
    for (size_t term = 0; term < basis->size; term++) {
        const pce_factor *factors = NULL;
        const size_t count = pce_basis_term(basis, term, &factors);
        const size_t length = head_length(factors, count);
        basis->splits[term].head = product_part(&index, factors, length);
        basis->splits[term].tail = product_part(&index, factors + length, count - length);
    }

    const size_t compound_count = basis->part_count - basis->first_compound;
    basis->compounds = PCE_NEW(&basis->arena, pce_part_pair, compound_count);
    if (!basis->compounds) {
        return pce_arena_fail(&scratch, error);
    }
    memcpy(basis->compounds, index.compounds, compound_count * sizeof(pce_part_pair));
    pce_arena_free(&scratch);
    return PCE_OK;
}
