// Reading one component by id, inline, for loops that look up many entities.
//
// The world owns each accessor and keeps it up to date through every change, restore and
// compaction, so it is never stale, and lasts until the world is destroyed. Who may read is checked
// only when it is asked for: use the world's where weft_get() is allowed, and a ctx's within the
// call that asked for it. The layouts below are permanent; programs have no need of their members.
#ifndef WEFT_ACCESSOR_H
#define WEFT_ACCESSOR_H

#include <weft/world.h>

WEFT_BEGIN_C

typedef struct weft_accessor_chunk {
    const uint64_t *missing; ///< A bit for each row, set where the component is absent or disabled.
    const char *values;
} weft_accessor_chunk;

typedef struct weft_accessor {
    const uint32_t *slot_count;
    const uint32_t *records; ///< For each slot: a generation, then chunk * 4096 + row.
    const weft_accessor_chunk *chunks;
    size_t size;
} weft_accessor;

/// Returns the component's accessor, or NULL. `size` is that of its type. The first call for a
/// component allocates 16 bytes for each of the world's chunks.
WEFT_API const weft_accessor *weft_accessor_of(weft_world *world, weft_component component,
                                               size_t size);

/// The same, for a call that may use weft_ctx_get() on any entity. A failure fails the system.
WEFT_API const weft_accessor *weft_ctx_accessor_of(weft_ctx *ctx, weft_component component,
                                                   size_t size);

/// Returns what weft_get() would. A null accessor finds nothing.
WEFT_INLINE const void *weft_accessor_get(const weft_accessor *accessor, weft_entity entity) {
    if (!accessor) return NULL;
    // Read before any test of the entity, so that a compiler can take them out of a loop.
    const weft_accessor known = *accessor;
    const size_t slot_count = *known.slot_count, slot = (uint32_t)entity;
    const uint32_t generation = (uint32_t)(entity >> 32);
    if (slot >= slot_count || !(generation & 1) || known.records[2 * slot] != generation)
        return NULL;
    const size_t place = known.records[2 * slot + 1], row = place % 4096;
    const weft_accessor_chunk *const chunk = &known.chunks[place / 4096];
    if (chunk->missing[row / 64] >> place % 64 & 1) return NULL;
    return chunk->values + row * known.size;
}

WEFT_END_C

#define WEFT_ACCESSOR(world, Type, component) weft_accessor_of(world, component, sizeof(Type))
#define WEFT_CTX_ACCESSOR(ctx, Type, component) weft_ctx_accessor_of(ctx, component, sizeof(Type))

#endif
