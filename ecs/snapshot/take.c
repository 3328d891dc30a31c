// Taking a snapshot: each block is the previous snapshot's if its version is, and else a copy.
// Dirty flags become versions as they are met, so a take that fails loses no change.
#include "ecs/snapshot/take.h"

#include "ecs/snapshot/history.h"
#include "ecs/snapshot/lifetime.h"
#include "ecs/snapshot/saved_state.h"
#include "ecs/snapshot/value.h"
#include "ecs/storage/ids.h"
#include "ecs/storage/tags.h"

static weft_status copy_chunk(const struct taking *taking, struct snapshot_chunk *stored,
                              const struct chunk *chunk) {
    weft_world *const schema_world = taking->snapshot->schema_world;
    if (has_tags(chunk) && !weft__tags_reserve(schema_world, &stored->chunk, chunk->tags->count)) {
        return take_no_memory(taking);
    }
    if (!weft__marks_take(schema_world, stored, chunk)) return take_no_memory(taking);
    weft__copy_tags(&stored->chunk, chunk);
    weft__copy_ids_and_masks(&stored->chunk, chunk);
    weft_status status = WEFT_OK;
    for (uint32_t i = 0; !status && i < chunk->archetype->column_count; i++) {
        status = weft__duplicate(schema_world, column_type(schema_world, chunk->archetype, i),
                                 value_at(&stored->chunk, i, 0), value_at(chunk, i, 0),
                                 chunk->count, &stored->held);
    }
    return status;
}

static weft_status take_chunk(const struct taking *taking, uint32_t id, uint64_t watchers) {
    struct chunk *const chunk = &taking->world->chunks.at[id];
    const uint64_t version =
        current_version(taking->cache, &taking->cache->chunks.at[id], &chunk->dirty);
    struct snapshot_chunk *stored =
        id < taking->base->chunks.count ? taking->base->chunks.at[id] : NULL;
    // A watcher that leaves does not dirty its chunks.
    if (stored && stored->watchers == watchers && share_block(stored, version)) {
        taking->snapshot->chunks.at[id] = stored;
        return WEFT_OK;
    }
    stored =
        weft__snapshot_chunk_create(taking->snapshot->schema_world, chunk->archetype, chunk->count);
    if (!stored) return take_no_memory(taking);
    stored->shared.version = version;
    taking->snapshot->chunks.at[id] = stored;
    return copy_chunk(taking, stored, chunk);
}

static weft_status take_rows(const struct taking *taking) {
    const weft_world *const world = taking->world;
    weft_snapshot *const snapshot = taking->snapshot;
    if (!VEC_RESERVE(&world->memory, snapshot->chunks, world->chunks.count) ||
        !VEC_RESERVE(&world->memory, snapshot->chunk_order, world->chunks.count) ||
        !VEC_RESERVE(&world->memory, snapshot->groups, world->archetypes.count)) {
        return take_no_memory(taking);
    }
    snapshot->chunks.count = world->chunks.count;
    for (uint32_t i = 0; i < world->archetypes.count; i++) {
        const struct archetype *const archetype = world->archetypes.at[i];
        if (!archetype->count) continue;
        snapshot->groups.at[snapshot->groups.count++] =
            (struct group){snapshot->chunk_order.count, archetype->used_chunks, archetype->count};
        const uint64_t watchers = weft__watchers_of(archetype);
        for (uint32_t index = 0; index < archetype->used_chunks; index++) {
            const uint32_t id = archetype->chunks.at[index];
            snapshot->chunk_order.at[snapshot->chunk_order.count++] = id;
            const weft_status status = take_chunk(taking, id, watchers);
            if (status) return status;
        }
    }
    return WEFT_OK;
}

static bool take_records(const struct taking *taking) {
    const weft_world *const world = taking->world;
    weft_snapshot *const snapshot = taking->snapshot;
    const uint32_t pages = page_count(snapshot->slots);
    if (!VEC_RESERVE(&world->memory, snapshot->pages, pages)) return false;
    for (uint32_t i = 0; i < pages; i++) {
        const uint64_t version =
            current_version(taking->cache, &taking->cache->pages.at[i], &world->dirty_pages.at[i]);
        struct page *page = i < taking->base->pages.count ? taking->base->pages.at[i] : NULL;
        if (!share_block(page, version)) {
            const uint32_t count = records_in_page(snapshot->slots, i);
            if (!(page = weft__page_create(world, count))) return false;
            page->shared.version = version;
            memcpy(page->records, world->records.at + (size_t)i * PAGE_RECORDS,
                   count * sizeof *page->records);
        }
        snapshot->pages.at[snapshot->pages.count++] = page;
    }
    return true;
}

static weft_status take_all(const struct taking *taking) {
    const weft_world *const world = taking->world;
    weft_snapshot *const snapshot = taking->snapshot;
    snapshot->slots = world->records.count;
    snapshot->alive = world->alive;
    snapshot->free_slot = first_free_slot(world);
    snapshot->first_generation = world->first_generation;
    snapshot->seed = world->seed;
    snapshot->clock = world->clock;
    if (!take_records(taking) || !weft__history_take(taking->world, snapshot, taking->base) ||
        !weft__states_take(world, snapshot)) {
        return take_no_memory(taking);
    }
    weft_status status = take_rows(taking);
    for (enum kind kind = 0; kind < KIND_COUNT; kind++) {
        for (uint32_t i = 0; !status && i < snapshot->arrays[kind].count; i++)
            status = weft__kinds[kind]->take(taking, named_at(world, kind, i));
    }
    return status;
}

weft_status weft__snapshot_take(weft_world *world, const char *call, weft_snapshot **taken) {
    static const weft_snapshot nothing;
    *taken = NULL;
    weft_status status = weft__check_idle(world, call);
    if (status) return status;
    struct snapshot_cache *const cache = weft__cache_of(world);
    weft_snapshot *const snapshot = cache ? weft__snapshot_create(cache->schema) : NULL;
    if (!snapshot) return WEFT_ERR_NO_MEMORY;
    const weft_snapshot *const base = weft__cache_newest(cache);
    status = take_all(&(struct taking){world, cache, base ? base : &nothing, snapshot});
    weft_snapshot_release(base);
    if (status) {
        weft_snapshot_release(snapshot);
        return status;
    }
    weft__cache_promote(cache, snapshot);
    *taken = snapshot;
    return WEFT_OK;
}

weft_snapshot *weft_snapshot_take(weft_world *world) {
    weft_snapshot *snapshot;
    (void)weft__snapshot_take(world, __func__, &snapshot);
    return snapshot;
}
