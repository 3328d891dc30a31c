// The structs that a world is made of. The rules for each part stand with the module that keeps it.
#ifndef WEFT_ECS_CORE_STATE_H
#define WEFT_ECS_CORE_STATE_H

#include <weft/ecs.h>

#include "ecs/base/assert.h"
#include "ecs/base/bits.h"
#include "ecs/base/bump.h"
#include "ecs/base/hash_table.h"
#include "ecs/core/kind.h"

// Registered things (registry.c).

/// A handle's id is its registry's base plus its index. The base tells worlds and kinds apart.
enum { HANDLE_INDEX_BITS = 24 };

struct named {
    const char *name;
    uint64_t hash; // Of the name.
    uint32_t index;
};

struct registry {
    uint64_t base;
    VEC(struct named *) items;
    struct hash_table names;
};

/// What hashes and files hold of a value.
enum coverage { COVER_NOTHING, COVER_BYTES, COVER_FIELDS, COVER_SAVE };

struct type {
    struct named named;
    uint32_t size, alignment, field_count;
    enum coverage coverage;
    bool owns;         // It has a hook.
    bool has_entities; // It has a WEFT_ENTITY field.
    weft_component_desc desc;
};

struct component {
    struct type type;
    VEC(struct archetype *) archetypes; // Those that have it.
    VEC(weft_query *) queries;          // Those whose first necessary component it is.
    struct stream *removals;            // NULL while nobody reads them.
    weft_query *stamps;                 // NULL while no system reads them.
};

struct resource {
    struct type type;
    void *value;
};

// Storage (archetype.c, rows.c, tags.c).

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

// Queries (query.c) and what they watch (watch.c).

/// A term, resolved in one archetype.
struct term_column {
    uint32_t size;
    uint16_t column; // NO_COLUMN for a tag or an absent component.
    uint8_t kind;    // weft_term_kind
    uint8_t rights;
};

/// What a system with `.changed` knows of 64 rows.
struct word_marks {
    uint64_t seen;           // Rows that have matched without a break since the system last ran.
    uint64_t written;        // Rows that were written since the system last ran.
    uint64_t fresh, touched; // The running system's changed set; valid only in captured words.
};

/// What a watcher knows of a chunk. The arrays share one block, and are NULL where the query has no
/// use for them. Bits past the chunk's count are clear.
struct chunk_marks {
    uint64_t dirty;    // Words that may hold a written row, or one that matches and is not seen.
    uint64_t captured; // Words that hold some of the running system's changed set.
    struct word_marks *words;
    uint64_t *members;     // Rows that have entered the query and not yet left it.
    uint64_t *stamps;      // The stamp of each row's latest change.
    uint64_t *word_stamps; // For each 64 rows, an upper bound on their stamps.
    uint64_t newest;       // An upper bound on all the chunk's stamps.
    void *block;
};

/// A query in one archetype.
struct match {
    struct archetype *archetype;
    weft_query *query;
    VEC(struct chunk_marks) marks; // One for each of the archetype's chunks, if the query watches.
    bool plain;                    // A row with no mask bit and no tag matches.
    struct term_column terms[];
};

enum watching {
    WATCH_HOOKS = 1,   // on_enter or on_exit.
    WATCH_CHANGES = 2, // A system's `.changed`.
    WATCH_SINCE = 4,   // A standalone `.changed`: stamps of writes and entries, on the outer clock.
    WATCH_STAMPS = 8,  // A component's stamps, for systems.
};

struct query_term {
    weft_term_kind kind;
    uint32_t index; // Of the component or tag.
};

struct weft_query {
    VEC(struct match *) matches; // In the order of their archetypes, but for the last `unsorted`.
    uint32_t unsorted;
    uint32_t term_count, changed_count;
    uint32_t watching;
    bool include_inactive;
    uint64_t write_bloom; // A bloom_bit() for each component that it writes or toggles.
    uint64_t test_bloom;  // The same for the enable bits and tags that it tests.
    weft_world *world;
    uint64_t serial;             // Creation order.
    uint64_t matched_epoch;      // The world's `archetype_epoch` when `matches` last changed.
    struct system_state *system; // The system that owns it, or NULL.
    uint32_t users; // The number of systems that use it, which keep it from being destroyed.
    weft_query *next_unsorted;
    weft_hook_fn *on_enter, *on_exit;
    weft_run_fn *on_restore;
    void *user;
    struct query_term terms[WEFT_MAX_TERMS];
    uint32_t changed[WEFT_MAX_TERMS];
};

// Event queues and removal logs (stream.c).

/// Entries are numbered from the stream's start; it holds those from `first` up to `end`.
struct stream {
    const struct type *type;
    bool is_log;
    char *values;
    weft_entity *entities; // Logs only; in the same allocation.
    size_t stride, room;   // Bytes an entry (at least 1), and entries allocated.
    uint64_t base;         // The number of values[0].
    uint64_t first, end;
    uint64_t settled; // `end` when the last tick ended, which is where a queue's new readers start.
    uint64_t bound;
    VEC(struct cursor *) cursors;
    bool lent; // Someone may be reading `values`, which must then stay where it is.
    struct retired *retired;
    spin_lock lock;
    struct link *pending; // Blocks of events from systems that have ended, not yet merged.
};

struct queue {
    struct type type;
    struct stream stream;
};

struct cursor {
    struct stream *stream;
    uint64_t next;      // The next entry to read. Any before the stream's `first` were lost.
    bool outside;       // It is a weft_reader's, so it must not affect systems or the hash.
    weft_events window; // What the running system reads.
};

// Relations (relation.c).

enum ring { BY_SOURCE, BY_TARGET, BY_AGE, RING_COUNT };

/// In three circular lists, each oldest first. Free pairs are linked through next[BY_AGE].
struct pair {
    weft_entity source, target;
    uint32_t next[RING_COUNT], previous[RING_COUNT];
};

/// The first pair of an entity's BY_SOURCE and BY_TARGET lists. Pair 0 is unused, and means none.
struct pair_heads {
    uint32_t first[2];
};

struct relation {
    struct type type;
    bool despawn_sources;
    bool dirty; // Set by each change; only snapshots clear it.
    VEC(struct pair) pairs;
    char *payloads;
    uint32_t payload_capacity;
    VEC(struct pair_heads) heads; // By entity slot; `count` is unused.
    uint32_t oldest, free_pair, count;
    uint32_t pending_despawns, last_pending_despawn; // Ended pairs whose sources are yet to die.
    // The order of a pass by depth, made on demand (depth.c).
    spin_lock lock;
    bool ordered, cyclic;
    VEC(uint32_t) depth_order; // Each source's first pair.
    VEC(uint32_t) levels;      // Where each level of `depth_order` ends.
};

// Systems, as far as the world knows them (system.c).

/// World-wide access to one registered thing.
struct grant {
    uint64_t id;
    enum kind kind;
    uint32_t rights;
    void *value;           // A resource's value, or NULL.
    uint32_t size;         // The size of that value.
    struct cursor *cursor; // For a queue that it reads, or a component whose removals it does.
    bool wakes;            // Unread entries make it run.
};

/// How long a system's parallel work took, when it is timed.
struct parallel_time {
    uint64_t wall_ns, work_ns, span_ns;
};

enum { PERMITS = 3 };

/// A system's identity, rights and lasting state. The scheduler embeds it.
struct system_state {
    // A quick turn reads only up to the first permit.
    const char *name;
    void *user;
    double elapsed; // The time steps of the ticks that have skipped it since it last ran.

    weft_permit permits[PERMITS + 1]; // For its first few resources; the last is always empty.
    weft_query *query;                // May be NULL.
    VEC(struct grant) grants;
    uint32_t mode; // The `enum ctx_mode` flags of its calls.
    uint32_t grain;
    uint32_t rank; // Its place in the plan.
    uint32_t cursor_count;
    uint64_t cost_ns;   // The work of its last timed turn; UINT64_MAX until there is one.
    weft_status status; // Its first failure in this tick, or its commands'.
    uint64_t commands_dropped;
    bool timed;         // The present turn is being timed.
    bool out_of_memory; // Some call found no memory, which another failure must not hide.
    bool ignore_own_changes;
    bool reads_topology;
    VEC(weft_query *) queries; // Those that it declares with weft_uses_query().
    struct sched_state *sched;
    uint64_t name_hash;
    void *locals;
    size_t locals_size;
    weft_run_fn *on_restore;
    struct parallel_time parallel_time;
};

/// A scheduler, as far as the world knows it.
struct sched_state {
    const char *name;
    uint64_t serial; // Its place in the creation order of the world's queries and schedulers.
    uint64_t tick;
    double dt;
    uint64_t stamp_base; // The stamp of a running system's writes is this plus its rank.
    VEC(struct system_state *) systems; // In the order they were added.
    bool unranked;                      // Call `rank` before relying on the systems' ranks.
    weft_status (*rank)(struct sched_state *sched);
};

// The world.

struct output_block;

/// Blocks of commands, events and messages, in linear mode's order (output.c).
struct output_list {
    struct output_block *first, *last;
};

struct job;

/// What one thread needs to run calls: memory for the tick, and a way to share work.
struct thread_state {
    struct bump bump;
    const weft_profiler *profiler; // NULL if there is none.
    /// Runs the job with whatever help there is, and returns when it is done. NULL: there is none.
    void (*spread)(struct thread_state *thread, struct job *job, uint64_t cost_ns);
    uint64_t spread_above_ns; // Cheaper work stays on this thread.
};

enum { CACHED_SPAWNS = 8, CACHED_SPAWN_VALUES = 12 };

/// A list of components that was spawned lately, checked and found in its archetype.
struct spawn_cache {
    struct archetype *archetype; // NULL in an unused one.
    size_t count;
    struct spawn_column {
        uint64_t id;
        const struct column *column;
    } values[CACHED_SPAWN_VALUES];
};

struct firing {
    weft_query *query;
    bool enter;
};

/// All that a change in progress keeps outside the rows, whoever asked for it.
struct change_state {
    weft_ctx *hook;            // The ctx of the running hook, which takes all changes as commands.
    VEC(struct firing) firing; // The hooks that are due. It has room for every query.
    struct output_list queued; // The commands of hooks and iterations, yet to be applied.
    bool draining;             // `queued` is being applied.
    bool removals_logged;      // A commit has logged the removals that it is making.
    uint32_t pending_despawns; // Ended pairs whose sources are yet to die.
    weft_status pending_error; // The first failure of a hook or a queued command.
    weft_status outer_error;   // An inner call returned it, and the outermost must too.
    const weft_query *ignored_watcher; // It is not told of writes: they are its own system's.
    const char *current_system;        // The name of the system that messages are about.
    struct {
        weft_entity entity;
        uint32_t component;
    } removed_value;    // What is in `value_buffer` while the hooks of a removal run.
    char *value_buffer; // Room for any one component's value.
    size_t value_buffer_size, value_buffer_alignment;
};

/// A world's `owner` is none between ticks and the systems while ordinary ones run. At any other
/// time it is the id of the one thread that may use the world.
enum { OWNER_NONE = 0, OWNER_SYSTEMS = 1 };

struct weft_world {
    atomic_uintptr_t owner;
    struct change_state change;

    uint32_t iterating; // How many passes the world's owner is inside.
    uint32_t alive, max_entities;
    // The free slots are linked through their records, the latest to be freed first. The front of
    // that list is also an array, whose entries can be read without waiting for each other.
    VEC(uint32_t) recent_slots; // The latest is last.
    uint32_t older_slot;        // Where the list goes on after them, or NO_INDEX.
    uint32_t first_generation;
    bool may_have_retired; // Some slot may be neither alive nor free.
    VEC(struct record) records;
    VEC(bool)
    dirty_pages; // One for each page of records. A change sets it, and a snapshot clears it.
    VEC(struct chunk) chunks;
    uint32_t free_chunk;
    uint64_t clock; // The latest stamp. Every change advances it, watched or not.
    uint64_t bias;  // Callers outside systems see clock + bias, which a restore never lowers.
    struct registry registries[KIND_COUNT];
    VEC(struct archetype *)
    archetypes;        // Sorted by their components' names, except the last `unsorted`.
    uint32_t unsorted; // sort_archetypes() brings this to 0.
    weft_query *unsorted_queries;
    struct hash_table archetype_table; // By signature.
    uint64_t archetype_epoch;          // Counts the making and freeing of archetypes.
    VEC(weft_query *) queries;
    VEC(weft_query *) loose_queries; // Those with no necessary component.
    VEC(struct stream *) logs;
    VEC(weft_reader *) readers;
    VEC(struct sched_state *) scheds;
    uint64_t serial;
    uint64_t seed;
    size_t chunk_size;

    bool toggled;             // Some archetype's `toggled` is set.
    bool events_pending;      // Some queue has events that are yet to be merged.
    uint32_t callers;         // Ticks and calls that are using the block pool.
    struct system_state host; // Stands in for a system, in calls that have none.
    struct thread_state thread;
    struct block_pool block_pool;
    VEC(char) messages; // Held until the tick ends: a status byte, then a string, for each.

    // The slab that was last replaced by a larger one is kept until the next is, because the value
    // that a caller is setting may lie in it.
    char *outgrown;
    size_t outgrown_size;
    void *snapshots; // What the next snapshot may share, which `forget_snapshots` lets go.
    void (*forget_snapshots)(weft_world *world);

    struct spawn_cache spawn_cache[CACHED_SPAWNS];
    weft_world_stats stats;
    weft_allocator memory;
    weft_diagnostics diagnostics;
};

/// Every change takes a stamp, whether anything watches it or not. Only the world's owner calls
/// this.
ALWAYS_INLINE void advance_clock(weft_world *world, uint64_t changes) {
    WEFT_ASSERT(world->owner == OWNER_NONE || world->owner == weft__thread_id());
    world->clock += changes;
}

/// Tells the next snapshot that it cannot share the chunk. Running systems may call this together.
ALWAYS_INLINE void mark_dirty(struct chunk *chunk) {
    share_flag(&chunk->dirty);
}

static inline uint32_t handle_index(uint64_t id) {
    return (uint32_t)id & ((1U << HANDLE_INDEX_BITS) - 1);
}

static inline uint64_t bloom_bit(uint32_t index) {
    return (uint64_t)1 << (index & 63);
}

static inline struct named *named_at(const weft_world *world, enum kind kind, uint32_t index) {
    WEFT_ASSERT(index < world->registries[kind].items.count);
    return world->registries[kind].items.at[index];
}

static inline struct component *component_at(const weft_world *world, uint32_t index) {
    return (struct component *)named_at(world, KIND_COMPONENT, index);
}

static inline const char *component_name(const weft_world *world, uint32_t index) {
    return named_at(world, KIND_COMPONENT, index)->name;
}

#endif
