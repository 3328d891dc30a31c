// Making and ending snapshots. One that is only partly filled can be released too.
#include "ecs/snapshot/cache.h"

weft_status weft__check_given(const weft_world *world, const void *thing, const char *what,
                              const char *call) {
    return thing ? WEFT_OK : weft__fail(world, WEFT_ERR_INVALID, "%s got no %s", call, what);
}

weft_snapshot *weft__snapshot_create(struct schema *schema) {
    weft_world *const twin = schema->twin;
    weft_snapshot *const snapshot = NEW(&twin->memory, weft_snapshot, 1);
    bool made = snapshot;
    if (made) {
        atomic_init(&snapshot->references, 1);
        ref_add(&schema->references);
        snapshot->schema = schema;
        snapshot->twin = twin;
    }
    for (enum series_kind kind = 0; made && kind < SERIES_KINDS; kind++) {
        const uint32_t count = count_of_kind(twin, kind_of_series(kind));
        made = VEC_RESERVE(&twin->memory, snapshot->series[kind], count);
        if (made) snapshot->series[kind].count = count;
    }
    if (made) return snapshot;
    weft__no_memory(twin, "make a snapshot");
    weft_snapshot_release(snapshot);
    return NULL;
}

weft_snapshot *weft_snapshot_retain(const weft_snapshot *snapshot) {
    weft_snapshot *const held = (weft_snapshot *)snapshot;
    if (held) ref_add(&held->references);
    return held;
}

static void release_blocks(weft_snapshot *snapshot) {
    weft_world *const twin = snapshot->twin;
    for (uint32_t id = 0; id < snapshot->chunks.count; id++) {
        weft__frozen_release(twin, snapshot->chunks.at[id]);
    }
    for (uint32_t i = 0; i < snapshot->pages.count; i++) {
        struct shared *const page = &snapshot->pages.at[i]->shared;
        if (ref_drop(&page->references)) weft__release(&twin->memory, page, page->bytes);
    }
    for (enum series_kind kind = 0; kind < SERIES_KINDS; kind++) {
        for (uint32_t i = 0; i < snapshot->series[kind].count; i++) {
            weft__series_release(twin, type_at(twin, kind_of_series(kind), i),
                                 snapshot->series[kind].at[i]);
        }
    }
    for (uint32_t i = 0; i < snapshot->roles.count; i++) {
        weft__release(&twin->memory, snapshot->roles.at[i], snapshot->roles.at[i]->bytes);
    }
}

void weft_snapshot_release(const weft_snapshot *snapshot) {
    weft_snapshot *const dying = (weft_snapshot *)snapshot;
    if (!dying || !ref_drop(&dying->references)) return;
    weft__keeper_leave(dying);
    release_blocks(dying);
    struct schema *const schema = dying->schema;
    const weft_allocator *const memory = &dying->twin->memory;
    VEC_FREE(memory, dying->chunks);
    VEC_FREE(memory, dying->order);
    VEC_FREE(memory, dying->groups);
    VEC_FREE(memory, dying->pages);
    for (int kind = 0; kind < SERIES_KINDS; kind++) VEC_FREE(memory, dying->series[kind]);
    VEC_FREE(memory, dying->roles);
    DELETE(memory, dying, 1);
    weft__schema_release(schema);
}
