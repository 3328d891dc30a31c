// The structs of entities, chunks and archetypes (ids.h, rows.h, archetype.c, tags.c).
#ifndef WEFT_ECS_CORE_STORAGE_STATE_H
#define WEFT_ECS_CORE_STORAGE_STATE_H

#include <weft/ecs.h>

#include "ecs/base/bits.h"
#include "ecs/base/hash_table.h"
#include "ecs/base/list.h"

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

/// What a call by id needs of a column, found by its handle's id with no other check of the handle.
/// An unused entry has NO_COLUMN, and an id whose search cannot start at that entry.
struct cached_column {
    uint64_t component; // Its handle's id.
    uint32_t size, offset;
    uint32_t mask; // Where its mask starts among a chunk's, in words.
    uint16_t column;
    bool watched, owns, resident; // As in `struct column`.
    bool toggles_quietly;         // It is not resident, and nothing watches its archetype.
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
    uint32_t first;  // The index of its first row in the slab.
    uint32_t index;  // Its position among its archetype's chunks.
    uint32_t masked; // How many mask bits are set. Running systems change it atomically.
    /// Not 0 after any change to it, its tags or its marks; only snapshots clear it. An owning
    /// column is unchanged while its dirty_bit() is clear.
    uint32_t dirty;
};

struct column {
    uint32_t offset, size;
    uint32_t component;
    bool watched;  // Some match in `watches` listens for writes to it.
    bool owns;     // Its type has hooks.
    bool resident; // Its mask marks the rows where it is absent, whose values are zeros.
};

struct column_entry {
    uint16_t component, column;
};

/// A column that a move keeps: its offsets in the slabs of the two archetypes, and a value's size.
struct column_copy {
    uint32_t from, to, size;
};

/// Where adding or removing one component leads (edge.c). The offsets follow both layouts, so read
/// them after making room.
struct archetype_edge {
    struct archetype *to;
    uint32_t component;
    uint32_t column, offset, size; // The component's column, in the larger archetype.
    uint32_t copy_count;
    bool adds;
    bool owns;         // The component's type has hooks.
    bool marks_absent; // It removes a resident component, which only a commit moves a row for.
    struct column_copy copies[]; // The columns that both have, less the markers.
};

/// How many rows a cascade takes from an archetype, and the tags of the rows that may fill the
/// holes.
struct leaving {
    uint32_t rows, tags, most_tags;
};

/// Every used chunk but the last is full. Chunks are smaller than `rows_per_chunk` only while there
/// is just one. Emptied chunks stay, as spares, until compaction.
struct archetype {
    VEC(uint32_t) chunks; // Ids: the used ones, then the spares.
    uint32_t used_chunks;
    uint32_t column_count;
    uint32_t count;           // Rows.
    uint32_t capacity, words; // Rows in each chunk as allocated, and words in each of its masks.
    uint32_t slab_chunks, slab_bytes, slab_alignment, masks_offset;
    uint32_t rows_per_chunk;
    uint32_t lookup_mask;
    struct column_entry *lookup;        // Open-addressed, by component.
    struct cached_column *column_cache; // By handle; not set in a snapshot.
    LIST(struct match *) watches;       // Its matches in watching queries, by the queries' serials.
    uint64_t signature;                 // The sum of its components' keys.
    uint64_t born;                      // The world's `archetype_epoch` when it was made.
    struct hash_table edges;            // By the id of the component's handle.
    bool owns;                          // Some column's type has hooks.
    bool toggled;                       // Some chunk's `toggled` is not 0.
    bool dormant; // It is empty, and is left out of the `active` lists (archetype_order.h).
    const weft_world *world;
    union {                     // Each is valid only during the step that sets it.
        uint32_t first_cell;    // While a plan's conflicts are found.
        uint32_t chain_index;   // While a chain's archetypes are listed.
        struct leaving leaving; // While a cascade makes room.
        uint32_t plan_index;    // While commands apply in phases.
        uint32_t commit_index;  // While a commit counts the rows that come and go.
    };
    struct column columns[]; // In the order of their components' names.
};

/// Tells the next snapshot that it cannot share the chunk. Running systems may call this together.
ALWAYS_INLINE void mark_dirty(struct chunk *chunk) {
    if (LOAD(chunk->dirty) != UINT32_MAX) STORE(chunk->dirty, UINT32_MAX);
}

static inline uint32_t dirty_bit(uint32_t column) {
    return (uint32_t)1 << column % 32;
}

/// mark_dirty(), for a write to one column and nothing else.
ALWAYS_INLINE void mark_column(struct chunk *chunk, uint32_t column) {
    if (UNLIKELY(~LOAD(chunk->dirty) & dirty_bit(column)))
        __atomic_fetch_or(&chunk->dirty, dirty_bit(column), __ATOMIC_RELAXED);
}

/// mark_dirty(), for a change to masks or marks that leaves every value alone. It takes the bit
/// that is the least likely to be a column's.
ALWAYS_INLINE void mark_bits(struct chunk *chunk) {
    mark_column(chunk, 31);
}

#endif
