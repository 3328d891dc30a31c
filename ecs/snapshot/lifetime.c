// Making and ending snapshots. One that is only partly filled can be released too.
#include "ecs/snapshot/lifetime.h"

#include "ecs/core/check.h"
#include "ecs/core/locals.h"
#include "ecs/snapshot/blocks.h"
#include "ecs/snapshot/cache.h"
#include "ecs/snapshot/history.h"

weft_snapshot *weft__snapshot_create(struct schema *schema) {
    weft_world *const schema_world = schema->schema_world;
    weft_snapshot *const snapshot = NEW(&schema_world->memory, weft_snapshot, 1);
    bool made = snapshot;
    if (made) {
        atomic_init(&snapshot->references, 1);
        ref_add(&schema->references);
        snapshot->schema = schema;
        snapshot->schema_world = schema_world;
    }
    for (enum kind kind = 0; made && kind < KIND_COUNT; kind++) {
        const uint32_t count = has_arrays(kind) ? count_of_kind(schema_world, kind) : 0;
        made = VEC_RESERVE(&schema_world->memory, snapshot->arrays[kind], count);
        if (made) snapshot->arrays[kind].count = count;
    }
    if (made) return snapshot;
    weft__no_memory(schema_world, "make a snapshot");
    weft_snapshot_release(snapshot);
    return NULL;
}

weft_snapshot *weft_snapshot_retain(const weft_snapshot *snapshot) {
    weft_snapshot *const held = (weft_snapshot *)snapshot;
    if (held) ref_add(&held->references);
    return held;
}

static void release_blocks(weft_snapshot *snapshot) {
    weft_world *const schema_world = snapshot->schema_world;
    for (uint32_t id = 0; id < snapshot->chunks.count; id++) {
        weft__snapshot_chunk_release(schema_world, snapshot->chunks.at[id]);
    }
    for (uint32_t i = 0; i < snapshot->pages.count; i++) {
        release_page(&schema_world->memory, snapshot->pages.at[i]);
    }
    for (enum kind kind = 0; kind < KIND_COUNT; kind++) {
        for (uint32_t i = 0; i < snapshot->arrays[kind].count; i++) {
            weft__array_release(schema_world, type_at(schema_world, kind, i),
                                snapshot->arrays[kind].at[i]);
        }
    }
    for (uint32_t i = 0; i < snapshot->states.count; i++) {
        weft__locals_type_release(snapshot->states.at[i]->locals_type);
        weft__release(&schema_world->memory, snapshot->states.at[i], snapshot->states.at[i]->bytes);
    }
}

void weft_snapshot_release(const weft_snapshot *snapshot) {
    weft_snapshot *const dying = (weft_snapshot *)snapshot;
    if (!dying || !ref_drop(&dying->references)) return;
    weft__cache_leave(dying);
    weft__history_leave(dying);
    release_blocks(dying);
    struct schema *const schema = dying->schema;
    const weft_allocator *const memory = &dying->schema_world->memory;
    VEC_FREE(memory, dying->chunks);
    VEC_FREE(memory, dying->chunk_order);
    VEC_FREE(memory, dying->groups);
    VEC_FREE(memory, dying->pages);
    for (int kind = 0; kind < KIND_COUNT; kind++) VEC_FREE(memory, dying->arrays[kind]);
    VEC_FREE(memory, dying->states);
    DELETE(memory, dying, 1);
    weft__schema_release(schema);
}
