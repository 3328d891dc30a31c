// Putting a world back. Types match by name, so the snapshot may be another world's.
#include "ecs/call/hooks.h"
#include "ecs/change/apply.h"
#include "ecs/core/check.h"
#include "ecs/snapshot/blocks.h"
#include "ecs/snapshot/history.h"
#include "ecs/snapshot/restore_arrays.h"
#include "ecs/snapshot/restore_rows.h"
#include "ecs/snapshot/saved_state.h"
#include "ecs/storage/ids.h"
#include "ecs/storage/relation.h"
#include "ecs/storage/watch.h"

static weft_status tell_restored(weft_world *world) {
    weft_status first = WEFT_OK;
    for (uint32_t t = 0; t < world->scheds.count; t++) {
        const struct sched_state *const sched = world->scheds.at[t];
        for (uint32_t i = 0; i < sched->systems.count; i++) {
            struct system_state *const system = sched->systems.at[i];
            if (!system->on_restore) continue;
            const weft_status status =
                weft__run_as_owner(world, system, system->on_restore, system->user);
            if (!first) first = status;
        }
    }
    for (uint32_t i = 0; i < world->queries.count; i++) {
        const weft_query *const query = world->queries.at[i];
        if (!query->on_restore) continue;
        const weft_status status = weft__run_as_owner(world, NULL, query->on_restore, query->user);
        if (!first) first = status;
    }
    return first;
}

/// For when a restore has replaced the rows, and the marks of WATCH_CHANGES and WATCH_STAMPS
/// queries: starts every pairing afresh, makes every outside stamp new, and calls each
/// `on_restore`. `outer_before` is outer_stamp() from before the clock was put back.
static weft_status after_restore(weft_world *world, uint64_t outer_before) {
    world->bias = outer_before + 1 - world->clock;
    for (uint32_t q = 0; q < world->queries.count; q++) {
        weft_query *const query = world->queries.at[q];
        for (uint32_t i = 0; query->watching & WATCH_SINCE && i < query->matches.count; i++) {
            const struct match *const match = query->matches.at[i];
            for (uint32_t index = 0; index < match->marks.count; index++) {
                weft__watch_reset(match, chunk_at(world, match->archetype, index));
            }
        }
        weft__set_members(query, true, true);
    }
    return tell_restored(world);
}

static weft_status prepare(struct restoring *restoring) {
    weft_world *const world = restoring->world;
    const weft_snapshot *const snapshot = restoring->snapshot;
    if (snapshot->schema_world->chunk_size != world->chunk_size) {
        return weft__fail(world, WEFT_ERR_INVALID,
                          "the snapshot's chunk_size is %zu, and this world's %zu; save the "
                          "snapshot and load it, to convert it",
                          snapshot->schema_world->chunk_size, world->chunk_size);
    }
    if (snapshot->alive > world->max_entities) {
        return weft__fail(world, WEFT_ERR_LIMIT,
                          "the snapshot has %u entities, but this world's max_entities is %u",
                          snapshot->alive, world->max_entities);
    }
    weft_status status =
        restoring->cache ? WEFT_OK : weft__register_builtins(world, snapshot->schema_world);
    if (!status) status = weft__prepare_rows(restoring);
    if (!status) status = weft__prepare_arrays(restoring);
    if (!status && !weft__history_prepare_restore(world, snapshot)) {
        status = weft__restore_no_memory(restoring);
    }
    if (status || !restoring->cache) return status;
    return weft__cache_reserve(restoring->cache, world, snapshot->slots)
               ? WEFT_OK
               : weft__restore_no_memory(restoring);
}

static void install(struct restoring *restoring) {
    weft_world *const world = restoring->world;
    const weft_snapshot *const snapshot = restoring->snapshot;
    world->alive = snapshot->alive;
    set_free_slots(world, snapshot->free_slot);
    world->may_have_retired = true;
    world->first_generation = snapshot->first_generation;
    world->seed = snapshot->seed;
    world->clock = snapshot->clock;
    weft__install_rows(restoring);
    weft__install_arrays(restoring);
    weft__states_restore(world, snapshot);
    weft__history_restore(world, snapshot);
    if (restoring->cache) weft__cache_promote(restoring->cache, (weft_snapshot *)snapshot);
}

static void tidy(struct restoring *restoring) {
    weft_world *const world = restoring->world;
    for (uint32_t i = 0; i < restoring->staged.count; i++) {
        weft__array_release(world, restoring->staged.at[i].type, restoring->staged.at[i].copies);
    }
    for (uint32_t i = 0; i < restoring->relations.count; i++) {
        weft__relation_clear(world, &restoring->relations.at[i]);
    }
    VEC_FREE(&world->memory, restoring->archetypes);
    VEC_FREE(&world->memory, restoring->chunk_ids);
    VEC_FREE(&world->memory, restoring->staged);
    VEC_FREE(&world->memory, restoring->relations);
}

weft_status weft_world_restore(weft_world *world, const weft_snapshot *snapshot) {
    weft_status status = weft__check_idle(world, __func__);
    if (!status) status = weft__check_given(world, snapshot, "snapshot", __func__);
    if (status) return status;
    struct restoring restoring = {.world = world, .snapshot = snapshot};
    if (snapshot->cache == world->snapshots) restoring.cache = snapshot->cache;
    const uint64_t outer_before = outer_stamp(world);
    status = prepare(&restoring);
    if (!status) install(&restoring);
    tidy(&restoring);
    return status ? status : after_restore(world, outer_before);
}
