/* Covers the (head, tail) pairs of a basis with tiles that have few empty places. */
#include "pce/basis/basis.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    uint64_t likeness; /* heads that are close in this have nearly the same tails */
    uint32_t part;
    uint32_t last_term; /* the head's terms are a list through `earlier_term` */
} head_entry;

typedef struct {
    head_entry *heads;
    size_t head_count;
    uint32_t *earlier_term; /* [size] */
    size_t *place_of_tail;  /* [part count]: one more than its latest place among all tiles */
} tiling;

static int compare_heads(const void *first, const void *second) {
    const head_entry *a = first;
    const head_entry *b = second;
    if (a->likeness != b->likeness) {
        return a->likeness < b->likeness ? -1 : 1;
    }
    return (a->part > b->part) - (a->part < b->part);
}

/* In a total-degree set, a head's tails depend only on its degree and its last input. */
static uint64_t head_likeness(const pce_basis *basis, size_t term) {
    const pce_factor *factors = NULL;
    pce_basis_term(basis, term, &factors);
    uint64_t length = 0;
    for (size_t part = basis->splits[term].head; part != 0; length++) {
        part =
            part < basis->first_compound ? 0 : basis->compounds[part - basis->first_compound].head;
    }
    uint64_t degree = 0;
    for (size_t k = 0; k < length; k++) {
        degree += factors[k].degree;
    }
    return length == 0 ? 0 : length << 32 | degree << 16 | factors[length - 1].input;
}

static void list_heads(const pce_basis *basis, tiling *plan) {
    for (size_t part = 0; part < basis->part_count; part++) {
        plan->heads[part] = (head_entry){.part = (uint32_t)part, .last_term = PCE_NO_TERM};
    }
    for (size_t term = 0; term < basis->size; term++) {
        head_entry *head = &plan->heads[basis->splits[term].head];
        plan->earlier_term[term] = head->last_term;
        head->last_term = (uint32_t)term;
    }
    for (size_t part = 0; part < basis->part_count; part++) {
        head_entry head = plan->heads[part];
        if (head.last_term != PCE_NO_TERM) {
            head.likeness = head_likeness(basis, head.last_term);
            plan->heads[plan->head_count++] = head;
        }
    }
    qsort(plan->heads, plan->head_count, sizeof(head_entry), compare_heads);
}

/* Gives each tail of the group's heads a place in the group's tiles, and fills the tiles if they
 * exist yet. Returns a term that is there twice, or PCE_NO_TERM. */
static uint32_t lay_group(pce_basis *basis, tiling *plan, size_t index, size_t first_tile) {
    pce_head_group *group = &basis->groups[index];
    const size_t first_place = first_tile * PCE_TILE_TAILS;
    size_t next_place = first_place;
    for (size_t h = 0; h < PCE_TILE_HEADS && index * PCE_TILE_HEADS + h < plan->head_count; h++) {
        const head_entry *head = &plan->heads[index * PCE_TILE_HEADS + h];
        group->heads[h] = head->part;
        for (uint32_t term = head->last_term; term != PCE_NO_TERM;
             term = plan->earlier_term[term]) {
            const uint32_t tail = basis->splits[term].tail;
            if (plan->place_of_tail[tail] <= first_place) {
                plan->place_of_tail[tail] = ++next_place;
            }
            if (basis->tiles) {
                const size_t place = plan->place_of_tail[tail] - 1;
                pce_tile *tile = &basis->tiles[place / PCE_TILE_TAILS];
                uint32_t *entry = &tile->terms[place % PCE_TILE_TAILS][h];
                if (*entry != PCE_NO_TERM) {
                    return *entry;
                }
                *entry = term;
                tile->tails[place % PCE_TILE_TAILS] = tail;
            }
        }
    }
    group->first_tile = first_tile;
    group->tile_count = (next_place - first_place + PCE_TILE_TAILS - 1) / PCE_TILE_TAILS;
    return PCE_NO_TERM;
}

pce_status pce_basis_lay_tiles(pce_basis *basis, pce_error *error) {
    pce_arena scratch = {0};
    tiling plan = {.heads = PCE_NEW(&scratch, head_entry, basis->part_count),
                   .earlier_term = PCE_NEW(&scratch, uint32_t, basis->size),
                   .place_of_tail = PCE_NEW(&scratch, size_t, basis->part_count)};
    if (scratch.failed) {
        return pce_arena_fail(&scratch, error);
    }
    list_heads(basis, &plan);
    basis->group_count = (plan.head_count + PCE_TILE_HEADS - 1) / PCE_TILE_HEADS;
    basis->groups = PCE_NEW(&basis->arena, pce_head_group, basis->group_count);
    if (!basis->groups) {
        return pce_arena_fail(&scratch, error);
    }

    size_t tile_count = 0;
    for (size_t g = 0; g < basis->group_count; g++) {
        lay_group(basis, &plan, g, tile_count);
        tile_count += basis->groups[g].tile_count;
    }
    basis->tiles = PCE_NEW(&basis->arena, pce_tile, tile_count);
    if (!basis->tiles) {
        return pce_arena_fail(&scratch, error);
    }
    for (size_t t = 0; t < tile_count; t++) {
        memset(basis->tiles[t].terms, 0xFF, sizeof basis->tiles[t].terms); /* PCE_NO_TERM */
    }
    memset(plan.place_of_tail, 0, basis->part_count * sizeof(size_t));
    uint32_t repeated = PCE_NO_TERM;
    for (size_t g = 0; g < basis->group_count && repeated == PCE_NO_TERM; g++) {
        repeated = lay_group(basis, &plan, g, basis->groups[g].first_tile);
    }
    pce_arena_free(&scratch);
    return repeated == PCE_NO_TERM
               ? PCE_OK
               : pce_fail(error, PCE_INVALID, "multi-index %u repeats an earlier one",
                          repeated + 1);
}
