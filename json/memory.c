// Growing arrays, and the arena.
#include "json/memory.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

enum { BLOCK_SIZE = 1 << 16 };

bool weft__json_grow(void *at, size_t *capacity, size_t needed, size_t element_size) {
    if (needed > SIZE_MAX / 2 / element_size) return false;
    const size_t grown = needed + needed / 2 + 8;
    void *memory;
    memcpy(&memory, at, sizeof memory);
    memory = realloc(memory, grown * element_size);
    if (!memory) return false;
    memcpy(at, &memory, sizeof memory);
    *capacity = grown;
    return true;
}

void *weft__json_take(struct arena *arena, size_t size, size_t alignment) {
    if (!arena->next || size + alignment > (size_t)(arena->end - arena->next)) {
        const size_t room = size + alignment + BLOCK_SIZE;
        void **const block = calloc(1, sizeof *block + room);
        if (!block) return NULL;
        *block = arena->blocks;
        *arena = (struct arena){block, (char *)(block + 1), (char *)(block + 1) + room};
    }
    char *const taken = arena->next + (-(uintptr_t)arena->next & (alignment - 1));
    arena->next = taken + size;
    return taken;
}

void weft__json_arena_free(struct arena *arena) {
    while (arena->blocks) {
        void **const block = arena->blocks;
        arena->blocks = *block;
        free((void *)block);
    }
}

bool weft__json_read_desc(void *to, size_t to_size, const void *desc, size_t desc_size) {
    memset(to, 0, to_size);
    if (!desc) return true;
    memcpy(to, desc, desc_size < to_size ? desc_size : to_size);
    while (to_size < desc_size && !((const char *)desc)[to_size]) to_size++;
    return to_size >= desc_size;
}
