// A world's beginning, compaction and end.
#include "ecs/core/archetype_order.h"
#include "ecs/core/check.h"
#include "ecs/core/dummy.h"
#include "ecs/core/id_holders.h"
#include "ecs/core/registry.h"
#include "ecs/storage/archetype.h"
#include "ecs/storage/chunk.h"
#include "ecs/storage/ids.h"
#include "ecs/storage/place.h"
#include "ecs/storage/stream.h"

enum { DEFAULT_CHUNK_SIZE = 32768, MAX_CHUNK_SIZE = 1 << 28 };

static weft_status check_desc(const weft_world *reporter, const weft_world_desc *desc) {
    if (!desc->allocator.allocate != !desc->allocator.release) {
        return weft__fail(reporter, WEFT_ERR_INVALID,
                          "an allocator needs both allocate and release, or neither");
    }
    if (desc->chunk_size <= MAX_CHUNK_SIZE && desc->max_entities <= WEFT_MAX_ENTITIES &&
        desc->first_stamp <= INT64_MAX) {
        return WEFT_OK;
    }
    return weft__fail(reporter, WEFT_ERR_LIMIT,
                      "a world's chunk_size is at most %d, its max_entities "
                      "%u and its first_stamp 2^63 - 1",
                      MAX_CHUNK_SIZE, WEFT_MAX_ENTITIES);
}

weft_world *weft_world_create_sized(const weft_world_desc *given, size_t desc_size) {
    weft_world_desc desc;
    weft_world reporter = {0};
    (void)weft__read_desc(NULL, &desc, sizeof desc, given, min_size(desc_size, sizeof desc), "");
    reporter.diagnostics = desc.diagnostics;
    if (weft__read_desc(&reporter, &desc, sizeof desc, given, desc_size, "weft_world_create") ||
        check_desc(&reporter, &desc)) {
        return NULL;
    }
    const weft_allocator memory = weft__allocator_or_default(desc.allocator);
    weft_world *const world = NEW(&memory, weft_world, 1);
    if (!world) {
        weft__no_memory(&reporter, "make a world");
        return NULL;
    }
    world->memory = memory;
    world->diagnostics = desc.diagnostics;
    world->seed = desc.seed;
    world->chunk_size = desc.chunk_size ? desc.chunk_size : DEFAULT_CHUNK_SIZE;
    world->max_entities = desc.max_entities ? desc.max_entities : WEFT_MAX_ENTITIES;
    world->clock = desc.first_stamp;
    world->first_generation = desc.first_generation | 1;
    world->older_slot = world->free_chunk = NO_INDEX;
    world->block_pool.memory = world->window_pool.memory = &world->memory;
    world->thread.bump.block_pool = &world->block_pool;
    // The time tells apart worlds that had one address in turn.
    const uint64_t identity = hash_combine((uintptr_t)world, weft__now_ns()) >> 27 | 1;
    for (uint64_t kind = 0; kind < KIND_COUNT; kind++) {
        world->registries[kind].base = (identity << 3 | kind) << HANDLE_INDEX_BITS;
    }
    return world;
}

static void detach_all(weft_world *world, const struct archetype *archetype) {
    for (uint32_t index = 0; index < archetype->used_chunks; index++) {
        const struct chunk *const chunk = chunk_at(world, archetype, index);
        for (uint32_t row = 0; row < chunk->count; row++) {
            for (uint32_t column = 0; column < archetype->column_count; column++) {
                detach(&component_at(world, archetype->columns[column].component)->type,
                       value_at(chunk, column, row), entities_of(chunk)[row]);
            }
        }
    }
}

static void release_spare(weft_world *world, bool ending) {
    if (world->id_holders) world->id_holders->release(world, ending);
    if (world->forget_snapshots) world->forget_snapshots(world);
    weft__block_pool_rewind(&world->block_pool, 1);
    weft__block_pool_trim(&world->block_pool);
    weft__block_pool_trim(&world->window_pool);
    weft__release(&world->memory, world->outgrown, world->outgrown_size);
    world->outgrown = NULL;
    VEC_FREE(&world->memory, world->change.cascade);
    set_free_slots(world, first_free_slot(world));
    VEC_FREE(&world->memory, world->recent_slots);
    VEC_FREE(&world->memory, world->messages);
}

static void free_tables(weft_world *world) {
    const weft_allocator *const memory = &world->memory;
    VEC_FREE(memory, world->records);
    VEC_FREE(memory, world->dirty_pages);
    VEC_FREE(memory, world->chunks);
    VEC_FREE(memory, world->archetypes);
    VEC_FREE(memory, world->active);
    LIST_FREE(memory, world->queries);
    LIST_FREE(memory, world->loose_queries);
    VEC_FREE(memory, world->logs);
    VEC_FREE(memory, world->readers);
    VEC_FREE(memory, world->scheds);
    VEC_FREE(memory, world->change.firing);
    weft__table_free(memory, &world->archetype_table);
    weft__release(memory, world->change.value_buffer, world->change.value_buffer_size);
}

void weft_world_destroy(weft_world *world) {
    if (!world || weft__check_idle(world, __func__)) return;
    if (world->scheds.count) {
        weft__fail(world, WEFT_ERR_BUSY, "the world still has a scheduler; destroy that first");
        return;
    }
    while (world->queries.count)
        (void)weft_query_destroy(world->queries.at[world->queries.count - 1]);
    while (world->readers.count) weft_reader_destroy(world->readers.at[world->readers.count - 1]);
    sort_archetypes(world);
    for (uint32_t i = 0; i < world->archetypes.count; i++) {
        if (world->archetypes.at[i]->owns) detach_all(world, world->archetypes.at[i]);
    }
    weft__archetypes_destroy(world, false);
    release_spare(world, true);
    weft__registries_destroy(world);
    free_tables(world);
    weft__dummies_free(world, true);
    const weft_allocator memory = world->memory;
    DELETE(&memory, world, 1);
}

size_t weft_world_count(const weft_world *world) {
    return check_entry(world, __func__) ? 0 : world->alive;
}

weft_status weft_world_compact(weft_world *world) {
    const weft_status status = weft__check_idle(world, __func__);
    if (status) return status;
    weft__archetypes_destroy(world, true);
    weft__chunks_renumber(world);
    weft__streams_tidy(world, false);
    for (enum kind kind = 0; kind < KIND_COUNT; kind++) {
        for (uint32_t i = 0; weft__kinds[kind]->compact && i < count_of_kind(world, kind); i++)
            weft__kinds[kind]->compact(world, named_at(world, kind, i));
    }
    release_spare(world, false);
    return WEFT_OK;
}

const weft_world_stats *weft_world_get_stats(weft_world *world) {
    if (check_entry(world, __func__)) return NULL;
    world->stats.entities = world->alive;
    world->stats.archetypes = world->archetypes.count;
    world->stats.chunks = 0;
    for (uint32_t i = 0; i < world->archetypes.count; i++) {
        world->stats.chunks += world->archetypes.at[i]->used_chunks;
    }
    return &world->stats;
}
