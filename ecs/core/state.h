// The structs that a world is made of. The rules for each part stand with the module that keeps it.
#ifndef WEFT_ECS_CORE_STATE_H
#define WEFT_ECS_CORE_STATE_H

#include <weft/ecs.h>

#include "ecs/base/assert.h"
#include "ecs/base/bits.h"
#include "ecs/base/bump.h"
#include "ecs/core/query_state.h"
#include "ecs/core/registry_state.h"
#include "ecs/core/relation_state.h"
#include "ecs/core/scheduler_state.h"
#include "ecs/core/storage_state.h"

// Event queues and removal logs (stream.c).

/// Entries are numbered from the stream's start; it holds those from `first` up to `end`.
struct stream {
    struct link link; // In the world's `busy_queues`.
    bool busy;
    const struct type *type;
    bool is_log;
    char *values;
    weft_entity *entities; // Logs only; in the same allocation.
    size_t stride, room;   // Bytes an entry (at least 1), and entries allocated.
    uint64_t base;         // The number of values[0].
    uint64_t first, end;
    uint64_t settled; // `end` when the last tick ended, which is where a queue's new readers start.
    uint64_t bound;
    uint32_t reserved; // Entries that a cascade, or commands in phases, are making room for.
    VEC(struct cursor *) cursors;
    bool lent; // Someone may be reading `values`, which must then stay where it is.
    struct retired *retired;
    spin_lock lock;
    struct link *pending;  // Blocks of events from systems that have ended, not yet merged.
    struct timers *timers; // NULL until it has had one (timers.c).
    bool addressed;        // Its entries are letters.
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

// The world.

struct id_holders;
struct tiling;
struct output_block;

/// Blocks of commands, or of events and messages, in linear mode's order (output.c).
struct output_list {
    struct output_block *first, *last;
    struct output_block *last_group; // The first block of the last group.
};

/// What a finished call leaves for the world's owner.
struct call_result {
    struct output_list messages, commands;
};

struct job;

/// What one thread needs to run calls: memory for the tick, and a way to share work.
struct thread_state {
    struct bump bump;
    const weft_profiler *profiler; // NULL if there is none.
    /// Runs the job with whatever help there is, and returns when it is done. NULL: there is none.
    void (*spread)(struct thread_state *thread, struct job *job, uint64_t cost_ns);
    uint64_t spread_above_ns; // Cheaper work stays on this thread.
    struct bump window_bump;  // For commands in phases; it lasts one window.
    // Memory from `window_bump` that a phase uses again and again.
    void *scratch;
    size_t scratch_size;
    uint64_t scratch_epoch;
};

/// The last answer of weft_entity_tag_at().
struct listed_tag {
    weft_entity entity;
    uint64_t stamp;
    size_t index;
    const struct named *tag;
};

struct firing {
    weft_query *query;
    bool enter;
    uint64_t rank; // Set just before the hooks fire.
};

/// All that a change in progress keeps outside the rows, whoever asked for it.
struct change_state {
    weft_ctx *hook;            // The ctx of the running hook, which takes all changes as commands.
    VEC(struct firing) firing; // The hooks that are due. It has room for every query.
    struct output_list queued; // The commands of hooks and iterations, yet to be applied.
    bool draining;             // `queued` is being applied.
    bool deferring;            // A tick's commands are being applied.
    bool silent; // Failures are not reported, because the work will be tried in another way.
    bool removals_logged;      // A commit has logged the removals that it is making.
    uint32_t pending_despawns; // Ended pairs whose sources are yet to die.
    VEC(weft_entity) cascade;  // The entities that a despawn is making room for (cascade.c).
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
enum {
    OWNER_NONE = 0,
    OWNER_SYSTEMS = 1,
    OWNER_NEVER = 2, // In the stand-in world that a refused weft_ctx_world() returns.
};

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
    VEC(struct archetype *) active; // Those that are not dormant. It has room for all.
    uint32_t active_empty;          // How many of those have no rows.
    bool outdated;                  // The order, or some `active` list, is out of date.
    weft_query *outdated_queries;
    struct hash_table archetype_table; // By signature.
    uint64_t archetype_epoch;          // Counts the making and freeing of archetypes.
    LIST(weft_query *) queries;
    LIST(weft_query *) loose_queries; // Those with no necessary component.
    VEC(struct stream *) logs;
    uint32_t deferred_queries; // How many queries have deferred hooks.
    struct link *busy_queues;  // Those that a tick has to look at, in no order.
    struct link *timed_queues; // Their `struct timers`, in no order.
    // Events that may hold pending ids: of systems, and of hooks (pending_ids.c).
    struct link *unresolved[2];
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
    struct block_pool window_pool; // Rewound after each window of commands, so it stays in cache.
    struct link *dummy, *dummies;  // The buffer that is set aside, and those in use (dummy.h).
    size_t dummy_size;
    VEC(char) messages;     // Held until the tick ends: a status byte, then a string, for each.
    uint64_t message_count; // In this tick, with those past the limit.
    bool told_of_memory;
    _Atomic uint64_t refusals; // Calls that were refused because the world was ticking.

    // The slab that was last replaced by a larger one is kept until the next is, because the value
    // that a caller is setting may lie in it.
    char *outgrown;
    size_t outgrown_size;
    void *snapshots; // What the next snapshot may share, which `forget_snapshots` lets go.
    void (*forget_snapshots)(weft_world *world);
    struct id_holders *id_holders; // What must follow a restore; NULL while there is nothing.

    struct hierarchy hierarchy;
    weft_query *key_query; // Over the entities that have keys; NULL until keys are used.
    struct tiling *tiling; // NULL unless it is a tile of a cluster (tiling.h).
    struct listed_tag listed_tag;
    struct hash_table spawn_cache;     // Of `struct cached_spawn`.
    struct cached_spawn *latest_spawn; // NULL while the cache is empty.
    struct accessor *accessors;        // A list.
    spin_lock accessors_lock;          // Held while one is made, which a running system may do.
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

static inline struct resource *resource_of(const weft_world *world, weft_resource handle) {
    return (struct resource *)named_at(world, KIND_RESOURCE, handle_index(handle.id));
}

static inline struct component *component_at(const weft_world *world, uint32_t index) {
    return (struct component *)named_at(world, KIND_COMPONENT, index);
}

static inline const char *component_name(const weft_world *world, uint32_t index) {
    return named_at(world, KIND_COMPONENT, index)->name;
}

#endif
