// Taking a snapshot: each block is the previous snapshot's if its version is, and else a copy.
// Dirty flags become versions as they are met, so a take that fails loses no change.
// Any thread may make the copies of rows and records, but only the caller's calls hooks.
#include "ecs/snapshot/take.h"

#include "ecs/base/parallel_for.h"
#include "ecs/core/executor_check.h"
#include "ecs/snapshot/history.h"
#include "ecs/snapshot/lifetime.h"
#include "ecs/snapshot/saved_state.h"
#include "ecs/snapshot/value.h"
#include "ecs/storage/ids.h"
#include "ecs/storage/tags.h"

/// The making of the blocks that a snapshot could not share, whose places in it are still NULL.
struct copying {
    const struct taking *taking;
    atomic_bool out_of_memory;
};

/// Returns false if there is no memory. `missing` of the `count` places are to be filled.
static bool copy_blocks(const struct taking *taking, size_t count, size_t missing, range_fn *copy) {
    struct copying copying = {.taking = taking};
    if (missing) {
        weft__parallel_for(missing > CHUNKS_PER_RANGE ? taking->executor : NULL, count,
                           CHUNKS_PER_RANGE * count / missing, copy, &copying);
    }
    return !copying.out_of_memory;
}

/// Leaves out the held columns.
static bool copy_chunk(const struct taking *taking, uint32_t id) {
    weft_world *const schema_world = taking->snapshot->schema_world;
    const struct chunk *const chunk = &taking->world->chunks.at[id];
    struct snapshot_chunk *const stored = taking->snapshot->chunks.at[id] =
        weft__snapshot_chunk_create(schema_world, chunk->archetype, chunk->count);
    if (!stored) return false;
    stored->shared.version = taking->cache->chunks.at[id];
    if ((has_tags(chunk) &&
         !weft__tags_reserve(schema_world, &stored->chunk, chunk->tags->count)) ||
        !weft__marks_take(schema_world, stored, chunk)) {
        return false;
    }
    weft__copy_tags(&stored->chunk, chunk);
    weft__copy_ids_and_masks(&stored->chunk, chunk);
    for (uint32_t i = 0; i < chunk->archetype->column_count; i++) {
        const struct type *const type = column_type(schema_world, chunk->archetype, i);
        if (is_held(type)) continue;
        (void)weft__duplicate(schema_world, type, value_at(&stored->chunk, i, 0),
                              value_at(chunk, i, 0), chunk->count, NULL);
    }
    return true;
}

static void copy_chunks(void *arg, size_t begin, size_t end) {
    struct copying *const copying = arg;
    const weft_snapshot *const snapshot = copying->taking->snapshot;
    for (size_t nth = begin; nth < end && !copying->out_of_memory; nth++) {
        const uint32_t id = snapshot->chunk_order.at[nth];
        if (!snapshot->chunks.at[id] && !copy_chunk(copying->taking, id))
            copying->out_of_memory = true;
    }
}

static struct snapshot_chunk *base_chunk(const struct taking *taking, uint32_t id) {
    return id < taking->base->chunks.count ? taking->base->chunks.at[id] : NULL;
}

static bool share_chunk(const struct taking *taking, uint32_t id, uint64_t watchers) {
    struct chunk *const chunk = &taking->world->chunks.at[id];
    struct snapshot_chunk *const stored = base_chunk(taking, id);
    uint64_t *const known = &taking->cache->chunks.at[id];
    taking->cache->written.at[id] =
        stored && stored->shared.version == *known ? chunk->dirty : UINT32_MAX;
    const uint64_t version = current_version(taking->cache, known, &(bool){chunk->dirty != 0});
    chunk->dirty = 0;
    // A watcher that leaves does not dirty its chunks.
    if (!stored || stored->watchers != watchers || !share_block(stored, version)) return false;
    taking->snapshot->chunks.at[id] = stored;
    return true;
}

/// A column that has not been written is the base's, and costs no call of a hook.
static weft_status hold_column(const struct taking *taking, uint32_t id, uint32_t column) {
    const weft_world *const schema_world = taking->snapshot->schema_world;
    const struct chunk *const chunk = &taking->world->chunks.at[id];
    struct snapshot_chunk *const stored = taking->snapshot->chunks.at[id];
    const struct type *const type = column_type(schema_world, chunk->archetype, column);
    if (!is_held(type)) return WEFT_OK;
    if (taking->cache->written.at[id] & dirty_bit(column)) {
        struct held_column *const held = weft__held_column_add(schema_world, stored, column);
        if (!held) return take_no_memory(taking);
        const weft_status status =
            weft__duplicate(schema_world, type, held->values, value_at(chunk, column, 0),
                            chunk->count, &held->held);
        if (status) return status;
    } else {
        WEFT_ASSERT(base_chunk(taking, id)->chunk.count == chunk->count);
        stored->held[column] = base_chunk(taking, id)->held[column];
        ref_add(&stored->held[column]->shared.references);
    }
    show_held_column(stored, column);
    return WEFT_OK;
}

static weft_status copy_held_columns(const struct taking *taking) {
    const weft_snapshot *const snapshot = taking->snapshot;
    weft_status status = WEFT_OK;
    for (uint32_t i = 0; i < snapshot->groups.count; i++) {
        const struct group group = snapshot->groups.at[i];
        if (!archetype_of_group(snapshot, group)->owns) continue;
        for (uint32_t nth = 0; !status && nth < group.chunk_count; nth++) {
            const uint32_t id = snapshot->chunk_order.at[group.first + nth];
            if (snapshot->chunks.at[id] == base_chunk(taking, id)) continue;
            const uint32_t count = archetype_of_group(snapshot, group)->column_count;
            for (uint32_t column = 0; !status && column < count; column++)
                status = hold_column(taking, id, column);
        }
    }
    return status;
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
    size_t missing = 0;
    for (uint32_t i = 0; i < world->archetypes.count; i++) {
        const struct archetype *const archetype = world->archetypes.at[i];
        if (!archetype->count) continue;
        snapshot->groups.at[snapshot->groups.count++] =
            (struct group){snapshot->chunk_order.count, archetype->used_chunks, archetype->count};
        const uint64_t watchers = weft__watchers_of(archetype);
        for (uint32_t index = 0; index < archetype->used_chunks; index++) {
            const uint32_t id = archetype->chunks.at[index];
            snapshot->chunk_order.at[snapshot->chunk_order.count++] = id;
            missing += !share_chunk(taking, id, watchers);
        }
    }
    return copy_blocks(taking, snapshot->chunk_order.count, missing, copy_chunks)
               ? copy_held_columns(taking)
               : take_no_memory(taking);
}

static void copy_pages(void *arg, size_t begin, size_t end) {
    struct copying *const copying = arg;
    const struct taking *const taking = copying->taking;
    const weft_snapshot *const snapshot = taking->snapshot;
    for (size_t i = begin; i < end && !copying->out_of_memory; i++) {
        if (snapshot->pages.at[i]) continue;
        const uint32_t count = records_in_page(snapshot->slots, (uint32_t)i);
        struct page *const page = snapshot->pages.at[i] = weft__page_create(taking->world, count);
        if (!page) {
            copying->out_of_memory = true;
            return;
        }
        page->shared.version = taking->cache->pages.at[i];
        memcpy(page->records, taking->world->records.at + i * PAGE_RECORDS,
               count * sizeof *page->records);
    }
}

static bool take_records(const struct taking *taking) {
    const weft_world *const world = taking->world;
    weft_snapshot *const snapshot = taking->snapshot;
    const uint32_t pages = page_count(snapshot->slots);
    if (!VEC_RESERVE(&world->memory, snapshot->pages, pages)) return false;
    size_t missing = 0;
    for (uint32_t i = 0; i < pages; i++) {
        const uint64_t version =
            current_version(taking->cache, &taking->cache->pages.at[i], &world->dirty_pages.at[i]);
        struct page *const page = i < taking->base->pages.count ? taking->base->pages.at[i] : NULL;
        const bool shared = share_block(page, version);
        snapshot->pages.at[snapshot->pages.count++] = shared ? page : NULL;
        missing += !shared;
    }
    return copy_blocks(taking, pages, missing, copy_pages);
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

static weft_status take_with(weft_world *world, const weft_executor *executor, const char *call,
                             weft_snapshot **taken) {
    static const weft_snapshot nothing;
    *taken = NULL;
    weft_status status = weft__check_idle(world, call);
    if (!status && executor) status = check_executor(world, executor, call);
    if (status) return status;
    struct snapshot_cache *const cache = weft__cache_of(world);
    weft_snapshot *const snapshot = cache ? weft__snapshot_create(cache->schema) : NULL;
    if (!snapshot) return WEFT_ERR_NO_MEMORY;
    const weft_snapshot *const base = weft__cache_newest(cache);
    status = take_all(&(struct taking){world, cache, base ? base : &nothing, snapshot, executor});
    weft_snapshot_release(base);
    if (status) {
        weft_snapshot_release(snapshot);
        return status;
    }
    weft__cache_promote(cache, snapshot);
    *taken = snapshot;
    return WEFT_OK;
}

weft_status weft__snapshot_take(weft_world *world, const char *call, weft_snapshot **taken) {
    return take_with(world, NULL, call, taken);
}

weft_snapshot *weft_snapshot_take_parallel(weft_world *world, weft_executor executor) {
    weft_snapshot *snapshot;
    (void)take_with(world, &executor, __func__, &snapshot);
    return snapshot;
}

weft_snapshot *weft_snapshot_take(weft_world *world) {
    weft_snapshot *snapshot;
    (void)weft__snapshot_take(world, __func__, &snapshot);
    return snapshot;
}
