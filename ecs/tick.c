// The steps of a tick, and of a system's life, that change the world.
#include "ecs/tick.h"

#include <stdio.h>

#include "ecs/call/hooks.h"
#include "ecs/change/apply.h"
#include "ecs/mail/deliver.h"
#include "ecs/storage/stream.h"

size_t weft__number_columns(const weft_world *world, size_t first, uint32_t per_column) {
    for (uint32_t i = 0; i < world->archetypes.count; i++) {
        world->archetypes.at[i]->first_cell = (uint32_t)first;
        first += (size_t)world->archetypes.at[i]->column_count * per_column;
    }
    return first;
}

bool weft__sched_attach(weft_world *world, struct sched_state *sched, const char *name) {
    sched->name = weft__copy_string(&world->memory, name ? name : "");
    sched->serial = ++world->serial;
    return sched->name && VEC_PUSH(&world->memory, world->scheds, sched);
}

void weft__sched_detach(weft_world *world, struct sched_state *sched) {
    VEC_ERASE(world->scheds, sched);
    VEC_FREE(&world->memory, sched->systems);
    weft__release_string(&world->memory, sched->name);
}

uint64_t weft__sched_identity(const weft_world *world, const struct sched_state *sched) {
    return hash_combine(world->registries[KIND_COMPONENT].base, sched->serial);
}

weft_status weft__system_watch(weft_world *world, struct system_state *system,
                               const weft_query_desc *desc) {
    char subject[WEFT_MAX_NAME + 16];
    (void)snprintf(subject, sizeof subject, "system \"%s\"", system->name);
    system->query = weft__query_create(world, desc, WATCH_CHANGES, subject);
    if (!system->query) return WEFT_ERR_INVALID;
    system->query->system = system;
    return WEFT_OK;
}

/// The system's hooks stay silent meanwhile, since its entries come afterwards.
static weft_status initialise(weft_world *world, struct system_state *system,
                              weft_run_fn *on_init) {
    weft_query *const query = system->query;
    if (!query) return weft__run_as_owner(world, system, on_init, system->user);

    weft_hook_fn *const on_enter = query->on_enter, *const on_exit = query->on_exit;
    query->on_enter = query->on_exit = NULL;
    const weft_status status = weft__run_as_owner(world, system, on_init, system->user);
    weft__set_members(query, false, true);
    if (status) return status;
    query->on_enter = on_enter;
    query->on_exit = on_exit;
    return WEFT_OK;
}

weft_status weft__system_start(weft_world *world, struct system_state *system,
                               weft_run_fn *on_init) {
    const weft_status status = on_init ? initialise(world, system, on_init) : WEFT_OK;
    if (status) return status;
    if (system->query) weft__set_members(system->query, true, false);
    (void)finish_change(world, WEFT_OK);
    return WEFT_OK;
}

void weft__system_stop(weft_world *world, struct system_state *system, weft_run_fn *on_shutdown) {
    weft_query *const query = system->query;
    if (query) {
        weft__set_members(query, false, false);
        query->on_enter = query->on_exit = NULL;
        (void)finish_change(world, WEFT_OK);
    }
    if (on_shutdown) (void)weft__run_as_owner(world, system, on_shutdown, system->user);
}

weft_status weft__world_acquire(weft_world *world, const char *call) {
    uintptr_t owner = OWNER_NONE;
    if (!atomic_compare_exchange_strong(&world->owner, &owner, weft__thread_id())) {
        return weft__fail(world, WEFT_ERR_BUSY,
                          "%s was called while the world is already ticking; tick "
                          "it once at a time",
                          call);
    }
    if (LIKELY(!world->callers && !world->change.hook && !world->iterating)) return WEFT_OK;
    atomic_store(&world->owner, OWNER_NONE);
    return weft__check_idle(world, call);
}

void weft__world_release(weft_world *world) {
    if (world->message_count || world->told_of_memory) weft__deliver_messages(world);
    atomic_store_explicit(&world->owner, OWNER_NONE, memory_order_release);
}

weft_status weft__tick_resume(weft_world *world, const char *call) {
    if (world->callers > 1 || world->change.hook) {
        return weft__fail(world, WEFT_ERR_BUSY,
                          "%s was called inside a hook or an iteration; call it afterwards", call);
    }
    atomic_store(&world->owner, weft__thread_id());
    return WEFT_OK;
}

weft_status weft__tick_end(weft_world *world, struct sched_state *sched, uint32_t threads) {
    WEFT_ASSERT(world->callers == 1 && !world->change.hook && !world->iterating);
    WEFT_ASSERT(!world->change.queued.first && !world->change.firing.count);
    if (world->busy_queues || world->logs.count) weft__streams_tidy(world, true);
    if (UNLIKELY(world_count(world, KIND_MAILBOX))) weft__mail_end_tick(world);
    if (UNLIKELY(world->timed_queues)) weft__timers_end_tick(world);
    WEFT_ASSERT(!world->unresolved[0] && !world->unresolved[1]);
    if (world->block_pool.used) weft__block_pool_rewind(&world->block_pool, threads);
    if (UNLIKELY(world->dummies)) weft__dummies_free(world, false);
    const weft_status status = world->change.outer_error;
    world->change.outer_error = WEFT_OK;
    world->callers--;
    sched->tick++;
    return status;
}

void weft__segment_settle(weft_world *world) {
    const weft_status merged = weft__merge_all_events(world);
    weft__settle_toggles(world);
    note_error(world, merged);
    (void)weft__finish_change(world, WEFT_OK);
}

void weft__exclusive_begin(weft_world *world, const struct system_state *system) {
    WEFT_ASSERT(world->owner == OWNER_SYSTEMS);
    atomic_store(&world->owner, weft__thread_id());
    world->change.ignored_watcher = system->ignore_own_changes ? system->query : NULL;
    world->change.current_system = system->name;
}

void weft__exclusive_end(weft_world *world) {
    WEFT_ASSERT(world->owner == weft__thread_id());
    (void)weft__finish_change(world, WEFT_OK);
    world->change.ignored_watcher = NULL;
    world->change.current_system = NULL;
    atomic_store(&world->owner, OWNER_SYSTEMS);
}
