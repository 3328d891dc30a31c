// Taking a snapshot: each block is the previous snapshot's if its version is, and else a copy.
// Dirty flags become versions as they are met, so a take that fails loses no change.
#include "ecs/snapshot/take.h"

#include "ecs/core/check.h"
#include "ecs/snapshot/blocks.h"
#include "ecs/snapshot/lifetime.h"
#include "ecs/snapshot/saved_state.h"
#include "ecs/snapshot/value.h"
#include "ecs/storage/ids.h"
#include "ecs/storage/relation.h"
#include "ecs/storage/stream.h"
#include "ecs/storage/tags.h"

struct taking {
    weft_world *world;
    struct snapshot_cache *cache;
    const weft_snapshot *base; // Empty if there is none.
    weft_snapshot *snapshot;
};

static weft_status out_of_memory(const struct taking *taking) {
    return weft__no_memory(taking->world, "take a snapshot");
}

/// Adds a reference to the block, if it is there and of that version.
static bool share(void *block, uint64_t version) {
    struct shared *const shared = block;
    if (!shared || shared->version != version) return false;
    ref_add(&shared->references);
    return true;
}

static weft_status copy_chunk(const struct taking *taking, struct snapshot_chunk *stored,
                              const struct chunk *chunk) {
    weft_world *const schema_world = taking->snapshot->schema_world;
    if (has_tags(chunk) && !weft__tags_reserve(schema_world, &stored->chunk, chunk->tags->count)) {
        return out_of_memory(taking);
    }
    if (!weft__marks_take(schema_world, stored, chunk)) return out_of_memory(taking);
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
    if (stored && stored->watchers == watchers && share(stored, version)) {
        taking->snapshot->chunks.at[id] = stored;
        return WEFT_OK;
    }
    stored =
        weft__snapshot_chunk_create(taking->snapshot->schema_world, chunk->archetype, chunk->count);
    if (!stored) return out_of_memory(taking);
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
        return out_of_memory(taking);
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
        if (!share(page, version)) {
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

static struct snapshot_array *add_array(const struct taking *taking, enum array_kind kind,
                                        const struct type *type, size_t count) {
    return taking->snapshot->arrays[kind].at[type->named.index] =
               weft__array_create(taking->world, kind, type, count);
}

/// A resource can be written at any time, so only a comparison tells that it has not been.
static weft_status take_resource(const struct taking *taking, uint32_t index) {
    const struct resource *const resource =
        (struct resource *)named_at(taking->world, KIND_RESOURCE, index);
    const struct type *const type = &resource->type;
    struct snapshot_array *array = array_at(taking->base, ARRAY_RESOURCE, index);
    if (array && !is_held(type) &&
        (is_blank(type) || memcmp(array->values, resource->value, type->size) == 0)) {
        ref_add(&array->shared.references);
        taking->snapshot->arrays[ARRAY_RESOURCE].at[index] = array;
        return WEFT_OK;
    }
    if (!(array = add_array(taking, ARRAY_RESOURCE, type, 1))) return out_of_memory(taking);
    return weft__duplicate(taking->world, type, array->values, resource->value, 1, &array->held);
}

static weft_status take_stream(const struct taking *taking, const struct stream *stream) {
    const uint64_t from = weft__stream_unread(stream), count = stream->end - from;
    if (!count) return WEFT_OK;
    struct snapshot_array *const array =
        add_array(taking, stream->is_log ? ARRAY_LOG : ARRAY_QUEUE, stream->type, count);
    if (!array) return out_of_memory(taking);
    if (stream->is_log) {
        memcpy(array->entities, stream->entities + (from - stream->base),
               count * sizeof *array->entities);
    } else {
        array->unsettled = behind_end(stream, stream->settled);
    }
    return weft__duplicate(taking->world, stream->type, array->values, stream_value(stream, from),
                           count, &array->held);
}

static weft_status take_relation(const struct taking *taking, uint32_t index) {
    struct relation *const relation = relation_at(taking->world, index);
    if (!relation->count) return WEFT_OK;
    const uint64_t version =
        current_version(taking->cache, &taking->cache->relations.at[index], &relation->dirty);
    struct snapshot_array *array = array_at(taking->base, ARRAY_RELATION, index);
    if (share(array, version)) {
        taking->snapshot->arrays[ARRAY_RELATION].at[index] = array;
        return WEFT_OK;
    }
    array = add_array(taking, ARRAY_RELATION, &relation->type, relation->count);
    if (!array) return out_of_memory(taking);
    array->shared.version = version;
    const size_t size = relation->type.size;
    uint32_t pair = relation->oldest;
    for (size_t i = 0; i < array->count; i++, pair = relation->pairs.at[pair].next[BY_AGE]) {
        array->entities[2 * i] = relation->pairs.at[pair].source;
        array->entities[2 * i + 1] = relation->pairs.at[pair].target;
        copy_value(array->values + i * size, payload_of(relation, pair), size);
    }
    return WEFT_OK;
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
    if (!take_records(taking) || !weft__states_take(world, snapshot)) return out_of_memory(taking);
    weft_status status = take_rows(taking);
    for (uint32_t i = 0; !status && i < count_of_kind(world, KIND_RESOURCE); i++) {
        status = take_resource(taking, i);
    }
    for (uint32_t i = 0; !status && i < count_of_kind(world, KIND_QUEUE); i++) {
        status = take_stream(taking, queue_stream(world, i));
    }
    for (uint32_t i = 0; !status && i < world->logs.count; i++) {
        status = take_stream(taking, world->logs.at[i]);
    }
    for (uint32_t i = 0; !status && i < count_of_kind(world, KIND_RELATION); i++) {
        status = take_relation(taking, i);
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
