// Commands in phases. A window is a stretch of a tick's commands in which no user code would run.
// Only some integers depend on their order: ids, rows, stamps and places in logs. So those are
// decided first, and then each row is changed or moved by the worker that has its chunk to itself.
//
// - link.c, by piece: finds each command's entity, and lists it under its chunk's bucket.
// - fold.c, by bucket: follows each entity through its commands, and makes a move for each new
// archetype.
// - sequence.c, by piece: lists, in command order, what the order decides.
// - plan.c, by partition: replays the rows' comings and goings on integers, and the ids on a stack.
// - route.c, by bucket: gives each move its destination, and gets the last of the memory.
// - rows.c, pairs.c, by bucket, relation: change the world, and cannot fail.
//
// Nothing that can be seen changes before the last. Until then the window can be cut short or given
// up.
#ifndef WEFT_ECS_PHASES_WINDOW_H
#define WEFT_ECS_PHASES_WINDOW_H

#include "ecs/change/apply.h"
#include "ecs/storage/ids.h"

enum {
    MOST_BUCKETS = 128,
    PARTITIONS = 8,  // Of the archetypes, and of the relations.
    MOST_MOVES = 16, // Of one entity in a window.
};

enum step_flag {
    STEP_PENDING = 1, // Its entity is spawned in this window.
    STEP_TARGET = 2,  // It stands for the target of the pair in the step before.
    STEP_DROPPED = 4, // Its entity is dead by then.
    STEP_CHANGES = 8, // It advances the clock.
    STEP_MOVES = 16,
    STEP_PAIRS = 32, // It makes or ends pairs.
};

/// A command, as it concerns one entity.
struct step {
    struct command *command;
    struct output *output;
    union {
        struct step
            *next; // In its bucket; after the fold, among the changes that are made in place.
        struct move *move; // After the fold, with STEP_MOVES.
    };
    uint32_t place; // The entity's when the window begins, as in its record.
    uint16_t piece;
    uint16_t flags : 6;
    uint16_t rank : 10; // How many steps of its piece advance the clock, up to and with this one.
};

_Static_assert(MOST_BUCKETS < UINT8_MAX, "a home fits its byte");
_Static_assert(MOST_GROUP_STEPS < 1 << 10, "a rank fits its bits");

/// An entry that a move adds to a removal log, or to a query's deferred exits.
struct log_note {
    struct stream *log; // NULL ends a list.
    uint32_t column, position;
};

/// An entity leaves one archetype, joins another, or both. A packed row follows it if it does
/// both, and only the id that would begin one if it is a spawn.
struct move {
    struct archetype *from, *to; // NULL for a spawn, and for a despawn.
    struct step *step;           // NULL for a row that only fills a hole.
    struct move *next_leaving;   // In the bucket of the chunk that it leaves.
    struct move *next_arriving;  // In the bucket of its destination.
    struct move *earlier, *then; // The entity's moves before and after it.
    struct step *changes;        // What is done in place after it arrives.
    struct log_note *notes;      // May be NULL.
    uint32_t stay;        // Its row in `from`; or with STAY_JOINED, the step that brought it there.
    uint32_t destination; // As in a record.
    uint32_t tags;   // The most that the entity can have, from when it leaves until its next move.
    uint32_t column; // That it adds or removes.
};

#define STAY_JOINED 0x80000000U

static inline char *packed_row_of(const struct move *move) {
    return (char *)(move + 1);
}

/// Asks for a move that another worker may have written, and for a short packed row. NULL is fine.
ALWAYS_INLINE void fetch_move(const struct move *move) {
    for (uintptr_t line = 0; line < 3; line++)
        __builtin_prefetch((const void *)((uintptr_t)move +
                                          line * CACHE_LINE)); // NOLINT(performance-no-int-to-ptr)
}

struct row_event {
    struct archetype *archetype;
    uint32_t stay;
    bool joins;
};

/// A spawn, whose `id` is 0 and goes to `*pending`; or a despawn of `id`, or if that is 1 of
/// `*pending`.
struct id_event {
    weft_entity id, *pending;
};

/// Consecutive commands, which one worker links and sequences.
struct piece {
    struct command_cursor start;
    uint32_t first, count; // Steps.
    struct step **buckets; // The first step in each.
    uint16_t *bucket_sizes;

    uint32_t changes, clock; // How far its steps advance the clock, and how far earlier pieces' do.
    uint32_t commands, dropped;
    struct row_event *rows; // By partition.
    uint16_t row_ends[PARTITIONS];
    struct id_event *ids;
    struct step **pair_steps;
    struct move **logged_moves;
    uint32_t id_count, pair_count, logged_count;
};

struct bucket {
    struct step *changes; // To make in place before any row leaves.
    struct move *leaving; // Each entity's first.
    struct tail *tails;
    uint32_t rounds; // The most moves of one entity.
};

/// What becomes of an archetype's rows. Only rows from `low` on can fill a hole.
struct archetype_plan {
    struct archetype *archetype;
    uint32_t leaves, joins;
    uint32_t low, lowest; // `lowest` is the least that its count really becomes.
    uint32_t count;       // In the end.
    uint32_t passing; // Entities that join and leave again. Each gets a row past `count` meanwhile.
    uint32_t *stays;  // By row from `low` on: the stay that is there.
    uint32_t *rows;   // By row from `low` on: where the entity that began there is, or NO_INDEX.
};

/// The rows of one chunk that may fill holes.
struct tail {
    const struct archetype_plan *plan;
    uint32_t index;
    struct move *leaving;
    struct tail *next; // In its bucket.
};

struct window {
    weft_world *world;
    struct thread_state *thread; // The owner's.
    struct parallel_time *time;  // NULL if it is not timed.
    struct piece *pieces;
    struct step *steps;
    uint32_t piece_count, step_count;
    uint32_t cut; // The first step that must be applied alone, or `step_count`.
    bool failed;  // There was no memory, or something is rare enough to be left to the other way.

    uint32_t workers, bucket_count;
    struct bucket *buckets;
    // One more than the bucket of each chunk, or 0 while it has none; after those, the same for the
    // calls that have pending entities. Both are hashed, and those that clash share a bucket.
    uint8_t *homes;
    uint32_t home_mask;
    uint32_t *promised_tags; // By chunk id: how many more tags it has room for.
    uint32_t rounds;         // The most moves of one entity.

    uint32_t *joined_rows; // By step: the row in which the stay that it begins ends up.
    struct archetype_plan *plans[PARTITIONS];
    uint32_t plan_counts[PARTITIONS];
    struct id_cursor ids;
    weft_entity *freed; // The ids that end, and whose slots are still free at the end.
    uint32_t freed_count, ids_taken;
    uint32_t first_freed_slot; // What the first of `freed` is linked to.

    struct move **arrivals; // By round, then bucket.
    bool needs_tag_room;
    uint32_t round;
    uint64_t clock; // The world's, when the window begins.
};

typedef void phase_fn(struct window *window, struct thread_state *thread, uint32_t item);
/// Runs `phase` for each item, on any workers, and returns whether the window is still good.
bool weft__run_phase(struct window *window, phase_fn *phase, uint32_t count);

#define EACH_PLAN(plan, window)                                                                    \
    for (uint32_t partition = 0; partition < PARTITIONS; partition++)                              \
        for (const struct archetype_plan *plan = (window)->plans[partition];                       \
             plan < (window)->plans[partition] + (window)->plan_counts[partition]; plan++)

/// Calls `visit` for each removal log and each list of deferred exits, until it returns false.
bool weft__each_log(weft_world *world, bool (*visit)(weft_world *world, struct stream *log));

/// Makes `promised_tags`, which covers the first `covered` chunks, cover all. It fails the window
/// if it cannot.
bool weft__grow_promises(struct window *window, uint32_t covered);

/// The slow half of window_take().
void *weft__window_refill(struct window *window, struct thread_state *thread, size_t size);

/// Returns memory that lasts the window, or fails the window.
ALWAYS_INLINE void *window_take(struct window *window, struct thread_state *thread, size_t size) {
    struct bump *const bump = &thread->window_bump;
    size = align_up(size, 8);
    if (UNLIKELY(bump->epoch != window->world->window_pool.epoch ||
                 size >= (size_t)(bump->end - bump->next)))
        return weft__window_refill(window, thread, size);
    bump->next += size;
    return bump->next - size;
}
#define WINDOW_NEW(window, thread, Type, count)                                                    \
    ((Type *)window_take(window, thread, sizeof(Type) * (count)))

/// Like window_take(), for memory that lasts only until this worker next calls it.
void *weft__window_scratch(struct window *window, struct thread_state *thread, size_t size);

/// Has this step, and all after it, left out of the window.
void weft__window_cut(struct window *window, const struct step *step);

/// Makes room for `more` tags in a chunk that this worker has to itself, or fails the window.
void weft__promise_tags(struct window *window, struct chunk *chunk, uint32_t more);

static inline bool has_room_for_all_tags(const weft_world *world, const struct chunk *chunk) {
    return chunk->tags && chunk->tags->capacity >= count_of_kind(world, KIND_TAG);
}

static inline uint8_t *home_of(const struct window *window, uint32_t place) {
    return &window->homes[place >> ROW_BITS & window->home_mask];
}

/// For a chunk that has a step, or that the plan has given rows.
static inline uint32_t bucket_of(const struct window *window, uint32_t place) {
    return *home_of(window, place) - 1U;
}

/// Where to put the nth of a few long tasks: each worker begins with one.
static inline uint32_t early_bucket(const struct window *window, uint32_t nth) {
    return (nth % window->workers * window->bucket_count / window->workers +
            nth / window->workers) &
           (window->bucket_count - 1);
}

static inline uint32_t partition_of(const struct archetype *archetype) {
    return (uint32_t)(archetype->born % PARTITIONS);
}

static inline struct place unpack_place(const weft_world *world, uint32_t place) {
    struct chunk *const chunk = &world->chunks.at[place >> ROW_BITS];
    ASSUME(chunk);
    return (struct place){chunk, place % WEFT_MAX_CHUNK_ROWS};
}

/// The place of an archetype's nth row, as in a record.
static inline uint32_t place_of_row(const struct archetype *archetype, uint32_t row) {
    return archetype->chunks.at[row / archetype->rows_per_chunk] << ROW_BITS |
           row % archetype->rows_per_chunk;
}

/// The entity that a step is about, which may be pending.
static inline weft_entity entity_of_step(const struct step *step) {
    return step->flags & STEP_TARGET ? *(weft_entity *)(step->command + 1) : step->command->entity;
}

#endif
