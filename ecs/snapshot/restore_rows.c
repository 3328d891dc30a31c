// Restoring entities. A chunk or a page of records that is still the snapshot's is left alone.
#include "ecs/snapshot/restore_rows.h"

#include "ecs/core/archetype_order.h"
#include "ecs/core/check.h"
#include "ecs/snapshot/blocks.h"
#include "ecs/snapshot/saved_state.h"
#include "ecs/storage/archetype.h"
#include "ecs/storage/chunk.h"
#include "ecs/storage/ids.h"
#include "ecs/storage/query.h"
#include "ecs/storage/tags.h"

static weft_status find_archetype(const struct restoring *restoring, const struct archetype *layout,
                                  struct archetype **archetype) {
    const struct component *components[WEFT_MAX_ENTITY_COMPONENTS];
    for (uint32_t i = 0; i < layout->column_count; i++) {
        const struct type *ours;
        const weft_status status =
            weft__counterpart(restoring, KIND_COMPONENT,
                              column_type(restoring->snapshot->schema_world, layout, i), &ours);
        if (status) return status;
        components[i] = (const struct component *)ours;
    }
    return weft__archetype_of(restoring->world, components, layout->column_count, archetype);
}

/// The world's handle for one of the snapshot's tags, which it names if need be.
static weft_tag our_tag(const struct restoring *restoring, uint32_t theirs) {
    return weft_tag_named(restoring->world,
                          named_at(restoring->snapshot->schema_world, KIND_TAG, theirs)->name);
}

static weft_status prepare_tag(const struct restoring *restoring, uint32_t theirs) {
    const weft_tag tag = our_tag(restoring, theirs);
    if (!tag.id) return tag_failure(restoring->world);
    const char *const name = named_at(restoring->snapshot->schema_world, KIND_TAG, theirs)->name;
    if (strcmp(name, weft_tag_name(restoring->world, tag)) == 0) return WEFT_OK;
    return weft__fail(restoring->world, WEFT_ERR_UNKNOWN,
                      "the snapshot has the tag \"%s\", which this world has renamed; save the "
                      "snapshot and load it, to convert it",
                      name);
}

static weft_status prepare_chunk(struct restoring *restoring, struct chunk *chunk,
                                 const struct chunk *source) {
    weft_world *const world = restoring->world;
    const uint32_t ours = chunk->tags ? chunk->tags->count : 0;
    const uint32_t theirs = source->tags ? source->tags->count : 0;
    if (theirs > ours && !weft__tags_reserve(world, chunk, theirs - ours)) {
        return weft__restore_no_memory(restoring);
    }
    for (uint32_t i = 0; !restoring->cache && i < theirs; i++) {
        const weft_status status = prepare_tag(restoring, source->tags->ids[i]);
        if (status) return status;
    }
    weft_status status = WEFT_OK;
    for (uint32_t i = 0; !status && chunk->archetype->owns && i < chunk->archetype->column_count;
         i++) {
        status = weft__prepare_values(restoring, column_type(world, chunk->archetype, i),
                                      value_at(source, i, 0), source->count);
    }
    return status;
}

/// Whether restoring an unchanged chunk of the archetype would do nothing.
static bool is_inert(const weft_world *world, const struct archetype *archetype) {
    for (uint32_t i = 0; i < archetype->column_count; i++) {
        const struct type *const type = column_type(world, archetype, i);
        if (type->desc.transient || (type->owns && !type->element)) return false;
    }
    return true;
}

/// Whether a chunk of an inert archetype is still the snapshot's. Preparing and installing get the
/// same answer, since nothing touches the chunk between them.
static bool is_kept(const struct restoring *restoring, const struct archetype *archetype,
                    uint32_t index, const struct snapshot_chunk *stored, uint64_t watchers) {
    const struct snapshot_cache *const cache = restoring->cache;
    const uint32_t id = archetype->chunks.at[index];
    return cache && stored && stored->watchers == watchers && id < cache->chunks.capacity &&
           !restoring->world->chunks.at[id].dirty && cache->chunks.at[id] == stored->shared.version;
}

static weft_status prepare_group(struct restoring *restoring, struct group group) {
    const weft_snapshot *const snapshot = restoring->snapshot;
    struct archetype *archetype = NULL;
    weft_status status = find_archetype(restoring, archetype_of_group(snapshot, group), &archetype);
    if (!status) status = weft__chunks_reserve(restoring->world, archetype, group.rows);
    restoring->archetypes.at[restoring->archetypes.count++] = archetype;
    const bool skips = !status && archetype->owns && is_inert(restoring->world, archetype);
    const uint64_t watchers = skips ? weft__watchers_of(archetype) : 0;
    for (uint32_t index = 0; !status && index < group.chunk_count; index++) {
        const uint32_t id = snapshot->chunk_order.at[group.first + index];
        restoring->chunk_ids.at[id] = archetype->chunks.at[index];
        restoring->renumbered |= id != archetype->chunks.at[index];
        if (skips && is_kept(restoring, archetype, index, snapshot->chunks.at[id], watchers))
            continue;
        status = prepare_chunk(restoring, chunk_at(restoring->world, archetype, index),
                               &snapshot->chunks.at[id]->chunk);
    }
    return status;
}

weft_status weft__prepare_rows(struct restoring *restoring) {
    weft_world *const world = restoring->world;
    const weft_snapshot *const snapshot = restoring->snapshot;
    if (!VEC_RESERVE(&world->memory, restoring->archetypes, snapshot->groups.count) ||
        !VEC_RESERVE(&world->memory, restoring->chunk_ids, snapshot->chunks.count) ||
        !weft__records_reserve(world, snapshot->slots)) {
        return weft__restore_no_memory(restoring);
    }
    weft_status status = WEFT_OK;
    for (uint32_t i = 0; !status && i < snapshot->groups.count; i++) {
        status = prepare_group(restoring, snapshot->groups.at[i]);
    }
    return status;
}

static void empty_chunk(const weft_world *world, struct chunk *chunk) {
    const struct archetype *const archetype = chunk->archetype;
    for (uint32_t i = 0; archetype->owns && i < archetype->column_count; i++) {
        const struct type *const type = column_type(world, archetype, i);
        for (uint32_t row = 0; type->owns && row < chunk->count; row++) {
            detach(type, value_at(chunk, i, row), entities_of(chunk)[row]);
        }
    }
    if (chunk->masked) memset(chunk->masks, 0, masks_size(archetype));
    if (chunk->tags) chunk->tags->count = 0;
    chunk->count = 0;
    chunk->masked = false;
    mark_dirty(chunk);
}

static void fill_chunk(struct restoring *restoring, struct chunk *chunk,
                       const struct chunk *source) {
    chunk->count = source->count;
    weft__copy_ids_and_masks(chunk, source);
    weft__copy_tags(chunk, source);
    for (uint32_t i = 0; !restoring->cache && chunk->tags && i < chunk->tags->count; i++) {
        chunk->tags->ids[i] = handle_index(our_tag(restoring, chunk->tags->ids[i]).id);
    }
    for (uint32_t i = 0; i < chunk->archetype->column_count; i++) {
        weft__install_values(restoring, column_type(restoring->world, chunk->archetype, i),
                             value_at(chunk, i, 0), value_at(source, i, 0), entities_of(source),
                             source->count);
    }
}

static void install_group(struct restoring *restoring, struct archetype *archetype,
                          struct group group) {
    const weft_world *const world = restoring->world;
    const bool inert = is_inert(world, archetype);
    const uint64_t watchers = weft__watchers_of(archetype);
    for (uint32_t index = 0; index < max_size(archetype->used_chunks, group.chunk_count); index++) {
        struct chunk *const chunk = chunk_at(world, archetype, index);
        const struct snapshot_chunk *const stored =
            index < group.chunk_count ? snapshot_chunk_at(restoring->snapshot, group.first + index)
                                      : NULL;
        uint64_t *const version = stored && restoring->cache && stored->watchers == watchers
                                      ? &restoring->cache->chunks.at[archetype->chunks.at[index]]
                                      : NULL;
        if (inert && is_kept(restoring, archetype, index, stored, watchers)) continue;
        empty_chunk(world, chunk);
        if (stored) fill_chunk(restoring, chunk, &stored->chunk);
        weft__marks_restore(chunk, stored);
        if (!version) continue;
        *version = stored->shared.version;
        chunk->dirty = 0;
    }
    if (!archetype->count) weft__archetype_filled(archetype);
    if (!group.rows) archetype_emptied(archetype);
    archetype->used_chunks = group.chunk_count;
    archetype->count = group.rows;
}

static void renumber(const struct restoring *restoring, struct record *to,
                     const struct record *from, uint32_t count) {
    const uint32_t *const ids = restoring->chunk_ids.at;
    for (uint32_t i = 0; i < count; i++) {
        to[i] = from[i];
        if (!(from[i].generation & 1)) continue;
        to[i].place =
            ids[from[i].place >> ROW_BITS] << ROW_BITS | from[i].place % WEFT_MAX_CHUNK_ROWS;
    }
}

static void install_records(const struct restoring *restoring) {
    weft_world *const world = restoring->world;
    const weft_snapshot *const snapshot = restoring->snapshot;
    for (uint32_t i = 0; i < snapshot->pages.count; i++) {
        const struct page *const page = snapshot->pages.at[i];
        struct record *const records = world->records.at + (size_t)i * PAGE_RECORDS;
        const uint32_t count = records_in_page(snapshot->slots, i);
        uint64_t *const version =
            restoring->cache && !restoring->renumbered ? &restoring->cache->pages.at[i] : NULL;
        if (restoring->renumbered) {
            renumber(restoring, records, page->records, count);
        } else if (!version || world->dirty_pages.at[i] || *version != page->shared.version) {
            memcpy(records, page->records, count * sizeof *records);
        }
        if (version) *version = page->shared.version;
        world->dirty_pages.at[i] = !version;
    }
    for (uint32_t i = snapshot->pages.count; i < page_count(world->records.count); i++) {
        world->dirty_pages.at[i] = true;
    }
    world->records.count = snapshot->slots;
}

void weft__install_rows(struct restoring *restoring) {
    const weft_world *const world = restoring->world;
    // Both lists are in canonical order.
    sort_archetypes(world);
    for (uint32_t i = 0, next = 0; i < world->archetypes.count; i++) {
        struct archetype *const archetype = world->archetypes.at[i];
        const bool has_rows =
            next < restoring->archetypes.count && restoring->archetypes.at[next] == archetype;
        if (!has_rows && !archetype->count) continue;
        install_group(restoring, archetype,
                      has_rows ? restoring->snapshot->groups.at[next++] : (struct group){0});
    }
    install_records(restoring);
}
