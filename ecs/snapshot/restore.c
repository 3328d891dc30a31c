// Putting a world back. Types match by name, so the snapshot may be another world's.
#include "ecs/snapshot/restore.h"

#include "ecs/call/hooks.h"
#include "ecs/snapshot/saved_state.h"
#include "ecs/storage/relation.h"
#include "ecs/storage/watch.h"

weft_status weft__restore_no_memory(const struct restoring *restoring) {
    return weft__no_memory(restoring->world, "restore a snapshot");
}

weft_status weft__counterpart(const struct restoring *restoring, enum kind kind,
                              const struct type *theirs, const struct type **ours) {
    const char *const name = theirs->named.name;
    *ours = type_named(restoring->world, kind, name);
    if (!*ours) {
        return weft__fail(restoring->world, WEFT_ERR_UNKNOWN,
                          "the snapshot has the %s \"%s\", which this world lacks; register it",
                          weft__kind_name(kind), name);
    }
    if (weft__same_layout(*ours, theirs)) return WEFT_OK;
    return weft__fail(restoring->world, WEFT_ERR_SIZE,
                      "the snapshot's %s \"%s\" is not laid out as this world's; save the "
                      "snapshot and load it, to convert it",
                      weft__kind_name(kind), name);
}

weft_status weft__prepare_values(struct restoring *restoring, const struct type *type,
                                 const char *values, size_t count) {
    if (!is_held(type)) return WEFT_OK;
    weft_world *const world = restoring->world;
    struct snapshot_array *const copies =
        VEC_ROOM(&world->memory, restoring->staged)
            ? weft__array_create(world, ARRAY_RESOURCE, type, count)
            : NULL;
    if (!copies) return weft__restore_no_memory(restoring);
    restoring->staged.at[restoring->staged.count++] = (struct staged){type, copies};
    return weft__duplicate(world, type, copies->values, values, count, &copies->held);
}

void weft__install_values(struct restoring *restoring, const struct type *type, char *to,
                          const char *values, const weft_entity *entities, size_t count) {
    if (values && !is_blank(type)) {
        if (is_held(type)) {
            struct snapshot_array *const copies =
                restoring->staged.at[restoring->installed++].copies;
            copies->held = 0;
            values = copies->values;
        }
        memcpy(to, values, count * type->size);
        return;
    }
    memset(to, 0, count * type->size);
    for (size_t i = 0; type->owns && i < count; i++) {
        attach(type, to + i * type->size, entities ? entities[i] : 0);
    }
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
    weft_status status = weft__prepare_rows(restoring);
    if (!status) status = weft__prepare_arrays(restoring);
    if (status || !restoring->cache) return status;
    return weft__cache_reserve(restoring->cache, world, snapshot->slots)
               ? WEFT_OK
               : weft__restore_no_memory(restoring);
}

static void install(struct restoring *restoring) {
    weft_world *const world = restoring->world;
    const weft_snapshot *const snapshot = restoring->snapshot;
    world->alive = snapshot->alive;
    world->free_slot = snapshot->free_slot;
    world->may_have_retired = true;
    world->first_generation = snapshot->first_generation;
    world->seed = snapshot->seed;
    world->clock = snapshot->clock;
    weft__install_rows(restoring);
    weft__install_arrays(restoring);
    weft__states_restore(world, snapshot);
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
    return status ? status : weft__after_restore(world, outer_before);
}
