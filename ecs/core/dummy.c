// Dummy buffers from outside the world's allocator.
#include "ecs/core/dummy.h"

#include <stdlib.h>

static struct link *allocate(size_t size) {
    const size_t header = sizeof(struct link) + WEFT_MAX_ALIGNMENT;
    return size <= PTRDIFF_MAX - header ? calloc(1, header + size) : NULL;
}

static void *bytes_of(struct link *buffer) {
    char *const bytes = (char *)(buffer + 1);
    return bytes + (-(uintptr_t)bytes & (WEFT_MAX_ALIGNMENT - 1));
}

bool weft__dummy_reserve(weft_world *world, size_t size) {
    if (size <= world->dummy_size) return true;
    struct link *const buffer = allocate(size);
    if (!buffer) return false;
    if (world->dummy) link_push(&world->dummies, world->dummy); // A call may still have it.
    world->dummy = buffer;
    world->dummy_size = size;
    return true;
}

void *weft__dummy_take(weft_world *world, size_t size) {
    struct link *const buffer = allocate(size);
    if (!buffer) return world->dummy && size <= world->dummy_size ? bytes_of(world->dummy) : NULL;
    link_push(&world->dummies, buffer);
    return bytes_of(buffer);
}

void weft__dummies_free(weft_world *world, bool all) {
    while (world->dummies) {
        struct link *const buffer = world->dummies;
        world->dummies = buffer->next;
        free(buffer);
    }
    if (all) free(world->dummy);
}
