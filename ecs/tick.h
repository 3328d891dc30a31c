// All that a scheduler may use of a world. With the headers below, whose short paths are inline, it
// is the only part of ecs/ that sched/ includes, apart from ecs/base/.
#ifndef WEFT_ECS_TICK_H
#define WEFT_ECS_TICK_H

#include "ecs/call/system_state.h"
#include "ecs/call/violation.h"
#include "ecs/core/archetype_order.h"
#include "ecs/core/check.h"
#include "ecs/core/dummy.h"
#include "ecs/core/locals.h"
#include "ecs/pass/chain_pass.h"
#include "ecs/pass/kept_view.h"
#include "ecs/pass/merge.h"
#include "ecs/phases/commands.h"
#include "ecs/phases/deferred.h"
#include "ecs/storage/archetype.h"
#include "ecs/storage/query.h"
#include "ecs/storage/timers.h"
#include "ecs/sync/sync.h"

static inline const weft_allocator *world_memory(const weft_world *world) {
    return &world->memory;
}

static inline struct bump world_bump(weft_world *world) {
    return (struct bump){.block_pool = &world->block_pool};
}

/// Counts the making and freeing of archetypes.
static inline uint64_t world_epoch(const weft_world *world) {
    return world->archetype_epoch;
}

/// Only the counts of commands are up to date.
static inline const weft_world_stats *world_stats(const weft_world *world) {
    return &world->stats;
}

/// How many things of the kind the world has registered.
static inline uint32_t world_count(const weft_world *world, enum kind kind) {
    return world->registries[kind].items.count;
}

/// Whether the queue of that index holds a mailbox's waiting letters.
static inline bool is_mail_queue(const weft_world *world, uint32_t index) {
    return weft__table_find_name(&world->registries[KIND_MAILBOX].names,
                                 named_at(world, KIND_QUEUE, index)->name);
}

/// Gives each archetype a `first_cell`, from `first` on, with `per_column` numbers for each of its
/// columns. Returns the next number.
size_t weft__number_columns(const weft_world *world, size_t first, uint32_t per_column);

// Schedulers and systems, between ticks.

/// Names the scheduler, and makes it known to the world. Returns false if there is no memory.
/// Detaching is safe after a failure.
bool weft__sched_attach(weft_world *world, struct sched_state *sched, const char *name);
void weft__sched_detach(weft_world *world, struct sched_state *sched);
/// Tells this scheduler's handles from those of any other.
uint64_t weft__sched_identity(const weft_world *world, const struct sched_state *sched);

/// Makes the system's own query, and reports a failure. No hook fires yet.
weft_status weft__system_watch(weft_world *world, struct system_state *system,
                               const weft_query_desc *desc);
/// Calls `on_init`, which may be NULL, and then fires the system's entries. If `on_init` fails, its
/// hooks never fire.
weft_status weft__system_start(weft_world *world, struct system_state *system,
                               weft_run_fn *on_init);
/// Fires the system's exits, and then calls `on_shutdown`, which may be NULL. Its hooks never fire
/// again.
void weft__system_stop(weft_world *world, struct system_state *system, weft_run_fn *on_shutdown);

/// Bracket a call of user code, during which all that needs an idle world is refused.
static inline void callback_begin(weft_world *world) {
    world->callers++;
}

static inline void callback_end(weft_world *world) {
    world->callers--;
}

// A tick: acquire, begin, then each segment's begin, end, settle and weft__apply_commands(), then
// end and release.

/// Makes this thread the owner of an idle world, or reports why not.
weft_status weft__world_acquire(weft_world *world, const char *call);
/// Delivers the messages that were held back, and leaves the world without an owner.
void weft__world_release(weft_world *world);

static inline void tick_begin(weft_world *world, struct sched_state *sched, double dt) {
    if (UNLIKELY(has_many_empty_archetypes(world))) weft__archetypes_make_dormant(world);
    world->callers++;
    sched->dt = dt;
    if (UNLIKELY(world->timed_queues)) weft__timers_fire(world);
}

/// Makes this thread the owner of a world that is between segments, or reports why not.
weft_status weft__tick_resume(weft_world *world, const char *call);
/// The calls on the world that have been refused in this tick. Call it once.
static inline uint64_t tick_refusals(weft_world *world) {
    return atomic_load_explicit(&world->refusals, memory_order_relaxed) ? weft__take_refusals(world)
                                                                        : 0;
}

/// Frees what lasts only a tick, of which `threads` may have had some. Returns the first failure
/// that no system answers for.
weft_status weft__tick_end(weft_world *world, struct sched_state *sched, uint32_t threads);

/// Reserves a stamp for each of the ranks `begin` up to `end`, and hands the world to their
/// systems.
static inline void segment_begin(weft_world *world, struct sched_state *sched, uint32_t begin,
                                 uint32_t end) {
    WEFT_ASSERT(!world->outdated && !world->change.queued.first);
    sched->stamp_base = world->clock + 1 - begin;
    advance_clock(world, end - begin);
    atomic_store_explicit(&world->owner, OWNER_SYSTEMS, memory_order_release);
}

/// Takes the world back for this thread. Returns whether the systems toggled something that is
/// watched.
static inline bool segment_end(weft_world *world) {
    WEFT_ASSERT(world->owner == OWNER_SYSTEMS);
    atomic_store_explicit(&world->owner, weft__thread_id(), memory_order_release);
    return world->toggled;
}

/// Lets a segment's events and toggles take effect, with the hooks that they fire.
void weft__segment_settle(weft_world *world);

/// Bracket an exclusive phase, on its thread, within a segment.
void weft__exclusive_begin(weft_world *world, const struct system_state *system);
void weft__exclusive_end(weft_world *world);

#endif
