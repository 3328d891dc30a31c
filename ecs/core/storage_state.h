// The structs of entities, chunks and archetypes (ids.h, rows.h, archetype.c, tags.c).
#ifndef WEFT_ECS_CORE_STORAGE_STATE_H
#define WEFT_ECS_CORE_STORAGE_STATE_H

#include <weft/ecs.h>

#include "ecs/base/memory.h"

struct match;

enum { ROW_BITS = 12, MAX_CHUNKS = 1 << 20, MAX_WORDS = WEFT_MAX_CHUNK_ROWS / 64 };
enum { RECORD_PAGE_BITS = 12, NO_COLUMN = 0xffff };
#define NO_INDEX UINT32_MAX

/// An entity is generation << 32 | slot. Odd generations are alive, so a pending entity has an even
/// one. A slot whose generations have run out is in no list, and holds generation 0.
struct record {
    uint32_t generation;
    uint32_t place; // Alive: chunk id << ROW_BITS | row. Dead: the next free slot, or NO_INDEX.
};

/// The tags that a chunk's rows have, in no order: `capacity` ids, then as many masks of
/// tag_words() words. No mask is empty.
struct chunk_tags {
    uint32_t count, capacity;
    uint32_t ids[];
};

/// Each chunk caches where its columns are, for calls by id. A component uses entry
/// `id % CACHED_COLUMNS`, unless another has taken it. An unused entry holds an id that no lookup
/// of that entry can ask for.
enum { CACHED_COLUMNS = 8 };
struct cached_column {
    uint64_t component;    // Its handle's id.
    uint32_t size, offset; // The offset is that of the chunk's first value, in the slab.
};

/// Consecutive rows of one archetype, in a slab (slab.c). Each column has a mask whose bits are set
/// for the rows where it is disabled, and one last mask marks the inactive rows. Bits past `count`
/// are clear.
struct chunk {
    char *slab;
    uint64_t *masks;
    struct archetype *archetype; // NULL in a free entry, whose `index` is then the next free one.
    struct chunk_tags *tags;     // May be NULL.
    uint64_t toggled; // One bit for each mask word with toggles that hooks have not seen.
    uint32_t count;
    uint32_t first; // The index of its first row in the slab.
    uint32_t index; // Its position among its archetype's chunks.
    bool masked;    // Some mask bit may be set.
    bool dirty;     // Set by each change to it, its tags or its marks; only snapshots clear it.
    uint8_t cached_indices[CACHED_COLUMNS];
    struct cached_column column_cache[CACHED_COLUMNS]; // Not set in a snapshot.
};

struct column {
    uint32_t offset, size;
    uint32_t component;
    bool watched; // Some match in `watches` listens for writes to it.
    bool owns;    // Its type has hooks.
};

struct column_entry {
    uint16_t component, column;
};

/// Where adding or removing one component led last time.
struct archetype_edge {
    struct archetype *to;
    uint32_t component, column; // The column is that of the larger archetype.
};

/// Every used chunk but the last is full. Chunks are smaller than `rows_per_chunk` only while there
/// is just one. Emptied chunks stay, as spares, until compaction.
struct archetype {
    VEC(uint32_t) chunks; // Ids: the used ones, then the spares.
    uint32_t used_chunks;
    uint32_t count; // Rows.
    uint32_t column_count;
    uint32_t capacity, words; // Rows in each chunk as allocated, and words in each of its masks.
    uint32_t slab_chunks, slab_bytes, slab_alignment, masks_offset;
    uint32_t rows_per_chunk;
    uint32_t lookup_mask;
    struct column_entry *lookup; // Open-addressed, by component.
    VEC(struct match *) watches; // Its matches in watching queries, by the queries' serials.
    uint64_t signature;          // The sum of its components' keys.
    uint64_t born;               // The world's `archetype_epoch` when it was made.
    struct archetype_edge added, removed;
    bool owns;    // Some column's type has hooks.
    bool toggled; // Some chunk's `toggled` is not 0.
    const weft_world *world;
    union {                    // Each is valid only during the step that sets it.
        uint32_t first_cell;   // While a plan's conflicts are found.
        uint32_t chain_index;  // While a chain's archetypes are listed.
        uint32_t commit_index; // While a commit counts the rows that come and go.
    };
    struct column columns[]; // In the order of their components' names.
};

#endif
