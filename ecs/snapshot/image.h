// The structs of a snapshot. Its blocks never change once it is made, and other snapshots of the
// same world may hold them too.
#ifndef WEFT_ECS_SNAPSHOT_IMAGE_H
#define WEFT_ECS_SNAPSHOT_IMAGE_H

#include "ecs/snapshot/schema.h"
#include "ecs/storage/place.h"
#include "ecs/storage/relation_image.h"

/// Heads each shared block. Among one cache's blocks, equal versions mean equal contents.
struct shared {
    refcount references;
    uint64_t version;
    size_t bytes;
};

/// What a system's `.changed`, or a component's stamps, knew of a chunk's rows.
struct snapshot_marks {
    uint64_t key; // Of the watcher (saved_state.c).
    bool stamped;
    uint64_t *words; // A stamp for each row; or the words of `seen`, then those of `written`.
};

/// The values of one held column of a chunk, which other chunks with those values share. Each of
/// them has a bitwise copy in its own slab, to be read like any other column.
struct held_column {
    struct shared shared;
    size_t held; // How many of the values are attached.
    char *values;
    _Atomic uint64_t hashes[]; // Of each value; 0 until a delta needs it.
};

/// A chunk with an archetype of its own, so that storage.h reads it as it does a live one.
struct snapshot_chunk {
    struct shared shared;
    struct chunk chunk;
    struct held_column **held;        // By column, if any owns; NULL for one that is not held.
    uint64_t watchers;                // The sum of the marks' keys.
    _Atomic uint64_t hash;            // Of its rows; 0 until a delta needs it.
    VEC(struct snapshot_marks) marks; // By key.
};

/// A column of a snapshot's chunk, if it is held; else NULL.
static inline struct held_column *held_column_of(const struct chunk *chunk, uint32_t column) {
    const struct snapshot_chunk *const stored =
        (const void *)((const char *)chunk - offsetof(struct snapshot_chunk, chunk));
    return stored->held ? stored->held[column] : NULL;
}

enum { PAGE_RECORDS = 1 << RECORD_PAGE_BITS };

struct page {
    struct shared shared;
    struct record records[];
};

static inline void release_page(const weft_allocator *memory, struct page *page) {
    if (page && ref_drop(&page->shared.references)) weft__release(memory, page, page->shared.bytes);
}

/// A resource, the unread entries of a stream, or a relation's pairs, oldest first.
struct snapshot_array {
    struct shared shared;
    size_t count, held;
    uint64_t unsettled;    // How far behind the end a queue's new reader starts.
    weft_entity *entities; // entities_in() for each entry.
    char *values;
    /// A queue's waiting timers, or NULL; with them `count` may be 0. They are laid out as pairs
    /// are, with a delay and an id for the two entities.
    struct snapshot_array *timers;
    struct relation_image *pairs; // If not NULL it holds the entries, and the two arrays are empty.
};

static inline size_t entities_in(enum kind kind) {
    return weft__kinds[kind]->ids_per_entry;
}

/// `array` may be NULL.
static inline struct entry_walk walk_entries(const struct snapshot_array *array, enum kind kind,
                                             const struct type *type) {
    if (!array) return (struct entry_walk){0};
    return (struct entry_walk){array->entities,
                               array->values,
                               array->count,
                               entities_in(kind),
                               type->size,
                               array->pairs,
                               0};
}

/// Whether snapshots have arrays for the kind.
static inline bool has_arrays(enum kind kind) {
    return weft__kinds[kind]->take != NULL;
}

/// Streams are renumbered to end here, so no cursor is further behind.
#define MAX_LAG ((uint64_t)1 << 62)

static inline uint64_t behind_end(const struct stream *stream, uint64_t number) {
    return stream->end - number < MAX_LAG ? stream->end - number : MAX_LAG;
}

struct lag {
    uint64_t key; // Of the stream.
    uint64_t behind;
};

/// A scheduler or a system, in one allocation.
struct saved_state {
    uint64_t key;
    uint64_t time; // A scheduler's tick number, or the bits of a system's `elapsed`.
    size_t bytes, locals_size;
    uint32_t lag_count;
    char *name, *locals;
    struct locals_type *locals_type; // A reference, or NULL.
    struct lag lags[];               // By key.
};

/// An archetype that has rows: a range of the snapshot's `chunk_order`.
struct group {
    uint32_t first, chunk_count, rows;
};

struct history;
struct lineage;
struct snapshot_cache;

struct weft_snapshot {
    refcount references;
    struct schema *schema;
    weft_world *schema_world;
    struct snapshot_cache *cache; // NULL if it was loaded.
    weft_snapshot *newer, *older; // In the cache's list, under its lock.
    struct history *history;      // Its world's, and its own place in that.
    struct lineage *lineage;

    VEC(struct snapshot_chunk *)
    chunks;                    // By the chunk ids in the records; NULL where there are no rows.
    VEC(uint32_t) chunk_order; // Chunk ids, in canonical order.
    VEC(struct group) groups;
    VEC(struct page *) pages;
    VEC(struct snapshot_array *)
    arrays[KIND_COUNT];               // By index; NULL where there is nothing to keep.
    VEC(struct saved_state *) states; // By key.
    uint32_t slots, alive, free_slot, first_generation;
    uint64_t seed, clock;
    _Atomic uint64_t hash; // Of all rows; 0 until a delta needs it.
};

static inline struct record *record_at(const weft_snapshot *snapshot, uint32_t slot) {
    return &snapshot->pages.at[slot / PAGE_RECORDS]->records[slot % PAGE_RECORDS];
}

static inline uint32_t page_count(uint32_t slots) {
    return (uint32_t)(((size_t)slots + PAGE_RECORDS - 1) / PAGE_RECORDS);
}

static inline uint32_t records_in_page(uint32_t slots, uint32_t page) {
    return (uint32_t)min_size(PAGE_RECORDS, slots - (size_t)page * PAGE_RECORDS);
}

static inline struct place locate_in_snapshot(const weft_snapshot *snapshot, weft_entity entity) {
    const uint32_t slot = (uint32_t)entity, generation = (uint32_t)(entity >> 32);
    if (slot >= snapshot->slots || !(generation & 1)) return (struct place){0};
    const struct record record = *record_at(snapshot, slot);
    if (record.generation != generation) return (struct place){0};
    return (struct place){&snapshot->chunks.at[record.place >> ROW_BITS]->chunk,
                          record.place % WEFT_MAX_CHUNK_ROWS};
}

/// The nth chunk in canonical order.
static inline struct snapshot_chunk *snapshot_chunk_at(const weft_snapshot *snapshot,
                                                       uint32_t nth) {
    return snapshot->chunks.at[snapshot->chunk_order.at[nth]];
}

static inline const struct archetype *archetype_of_group(const weft_snapshot *snapshot,
                                                         struct group group) {
    return snapshot_chunk_at(snapshot, group.first)->chunk.archetype;
}

static inline struct snapshot_array *array_at(const weft_snapshot *snapshot, enum kind kind,
                                              uint32_t index) {
    return index < snapshot->arrays[kind].count ? snapshot->arrays[kind].at[index] : NULL;
}

static inline struct snapshot_array *array_named(const weft_snapshot *snapshot, enum kind kind,
                                                 const char *name) {
    const struct type *const type = type_named(snapshot->schema_world, kind, name);
    return type ? array_at(snapshot, kind, type->named.index) : NULL;
}

/// `world` is the chunk's world, or its schema world.
static inline const struct type *column_type(const weft_world *world,
                                             const struct archetype *archetype, uint32_t column) {
    return &component_at(world, archetype->columns[column].component)->type;
}

#endif
