#include "pce/core/memory.h"

#include <stdlib.h>

enum { ALIGNMENT = 64 };

/* A block starts with a pointer to the one before it. calloc leaves large blocks untouched, so
 * workspace sized for the worst case costs only what is used. */
void *pce_arena_allocate(pce_arena *arena, size_t count, size_t size) {
    void **block = count <= SIZE_MAX / 2 / size ? calloc(1, count * size + ALIGNMENT) : NULL;
    if (!block) {
        arena->failed = true;
        return NULL;
    }
    *block = arena->last_block;
    arena->last_block = block;
    return (char *)block + (ALIGNMENT - (uintptr_t)block % ALIGNMENT);
}

void pce_arena_free(pce_arena *arena) {
    void **block = arena->last_block;
    *arena = (pce_arena){0};
    while (block) {
        void **earlier = *block;
        free(block);
        block = earlier;
    }
}
