// The making and ending of entities.
#include "ecs/change/spawn.h"

#include "ecs/call/hooks.h"
#include "ecs/change/cascade.h"
#include "ecs/change/pairs.h"
#include "ecs/change/removal_log.h"
#include "ecs/core/check.h"
#include "ecs/storage/archetype.h"
#include "ecs/storage/chunk.h"
#include "ecs/storage/rows.h"
#include "ecs/storage/spawn_cache.h"
#include "ecs/storage/watch.h"

static weft_status find_archetype(weft_world *world, const weft_value *values, size_t count,
                                  struct archetype **archetype) {
    const struct component *components[WEFT_MAX_ENTITY_COMPONENTS];
    for (size_t i = 0; i < count; i++) {
        components[i] = component_at(world, handle_index(values[i].component.id));
    }
    return weft__archetype_of(world, components, (uint32_t)count, archetype);
}

static weft_status prepare(weft_world *world, size_t count, const weft_value *values,
                           size_t value_count, struct archetype **archetype) {
    if (count > world->max_entities - world->alive) {
        weft__fail(world, WEFT_ERR_LIMIT,
                   "spawning would pass the world's limit of %u "
                   "entities; despawn some, or raise its max_entities",
                   world->max_entities);
        return WEFT_ERR_LIMIT;
    }
    if (!weft__ids_reserve(world, count)) {
        weft__no_memory(world, "spawn");
        return WEFT_ERR_NO_MEMORY;
    }
    const weft_status status = find_archetype(world, values, value_count, archetype);
    return status ? status : weft__chunks_reserve(world, *archetype, (*archetype)->count + count);
}

/// Tells the type hooks and the watchers of a new row.
static void attach_and_enter(weft_world *world, struct place place) {
    const struct archetype *const archetype = place.chunk->archetype;
    const weft_entity entity = entities_of(place.chunk)[place.row];
    for (uint32_t column = 0; column < archetype->column_count; column++) {
        if (archetype->columns[column].owns) {
            attach(&component_at(world, archetype->columns[column].component)->type,
                   value_at(place.chunk, column, place.row), entity);
        }
        mark_row(world, place, column);
    }
    weft__update_membership(world, place, EVERY_WATCHER);
    fire_due(world, entity);
}

/// Checks the values, makes room, and adds them to the cache unless `*cached` is their entry.
NO_INLINE static weft_status prepare_spawn(weft_world *world, const weft_value *values,
                                           size_t count, const struct cached_spawn **cached) {
    struct archetype *archetype = NULL;
    weft_status status = weft__check_values(world, values, count, "weft_spawn");
    ASSUME(status || values || !count);
    if (!status) status = prepare(world, 1, values, count, &archetype);
    if (status) return status;
    if (!*cached) *cached = weft__spawn_cache_add(world, archetype, values, count);
    if (*cached) return WEFT_OK;
    weft__no_memory(world, "spawn");
    return WEFT_ERR_NO_MEMORY;
}

weft_status weft__spawn(weft_world *world, const weft_value *values, size_t value_count,
                        weft_entity *entity) {
    const struct cached_spawn *cached = find_spawn(world, values, value_count);
    if (UNLIKELY(!cached || !has_room(cached->archetype) || !has_id(world))) {
        const struct cached_spawn *prepared = cached;
        const weft_status status = prepare_spawn(world, values, value_count, &prepared);
        if (status) return status;
        cached = prepared;
    }
    const struct archetype *const archetype = cached->archetype;
    const struct place place = add_entity(world, archetype, entity);
    advance_clock(world, 1);
    char *const slab = place.chunk->slab;
    const size_t row = slab_row(place);
    for (size_t i = 0; i < value_count; i++) {
        const struct column *const column = cached->values[i].column;
        store_value(slab + column->offset + row * column->size, values[i].data, column->size);
    }
    if (UNLIKELY(archetype->owns || archetype->watches.count)) attach_and_enter(world, place);
    return WEFT_OK;
}

ALWAYS_INLINE void give_id(weft_world *world, struct id_cursor *cursor, weft_entity *to,
                           uint32_t place) {
    const weft_entity entity = *to = next_id(world, cursor);
    put_record(world, (uint32_t)entity, (struct record){(uint32_t)(entity >> 32), place});
}

static void give_ids(weft_world *restrict world, struct place first, uint32_t count) {
    weft_entity *restrict const entities = entities_of(first.chunk) + first.row;
    const uint32_t place = pack_place(world, first);
    struct id_cursor cursor = first_id(world);
    uint32_t i = 0;
    // A loop of their own for the slots in the array, whose cache misses then overlap.
    for (const size_t recent = min_size(count, cursor.recent); i < recent; i++) {
        ASSUME(cursor.recent);
        give_id(world, &cursor, &entities[i], place + i);
    }
    for (; i < count; i++) give_id(world, &cursor, &entities[i], place + i);
    take_ids(world, cursor, count);
}

void weft__spawn_rows(weft_world *world, struct place first, uint32_t count) {
    take_rows(first, count);
    give_ids(world, first, count);
}

static void fill_rows(struct place first, uint32_t count, const weft_value *value, size_t skip) {
    const struct archetype *const archetype = first.chunk->archetype;
    const uint32_t column = column_of(archetype, handle_index(value->component.id));
    const size_t size = archetype->columns[column].size;
    char *const to = value_at(first.chunk, column, first.row);
    if (value->data) {
        memcpy(to, (const char *)value->data + skip * size, count * size);
    } else {
        memset(to, 0, count * size);
    }
}

weft_status weft__spawn_many(weft_world *world, size_t count, const weft_value *values,
                             size_t value_count, weft_entity *entities) {
    struct archetype *archetype = NULL;
    const weft_status status =
        count ? prepare(world, count, values, value_count, &archetype) : WEFT_OK;
    for (size_t done = 0; !status && done < count;) {
        const struct place first = next_row(world, archetype);
        const bool heard = archetype->owns || archetype->watches.count;
        const uint32_t rows =
            heard ? 1 : (uint32_t)min_size(count - done, archetype->capacity - first.row);
        weft__spawn_rows(world, first, rows);
        advance_clock(world, rows);
        for (size_t i = 0; i < value_count; i++) fill_rows(first, rows, &values[i], done);
        if (entities)
            memcpy(entities + done, entities_of(first.chunk) + first.row, rows * sizeof *entities);
        if (heard) attach_and_enter(world, first);
        done += rows;
    }
    return status;
}

/// Logs the row's values, fires its exits while they can still be read, and detaches them.
static weft_status exit_and_detach(weft_world *world, weft_entity entity, struct place place) {
    const struct archetype *const archetype = place.chunk->archetype;
    if (logs_removals(world)) {
        const weft_status status = weft__log_removals(world, place, 0, archetype->column_count);
        if (status) return status;
    }
    weft__marks_move(world, (struct place){0}, place);
    fire_due(world, entity);
    for (uint32_t column = 0; archetype->owns && column < archetype->column_count; column++) {
        detach(&component_at(world, archetype->columns[column].component)->type,
               value_at(place.chunk, column, place.row), entity);
    }
    return WEFT_OK;
}

ALWAYS_INLINE weft_status despawn_one(weft_world *world, weft_entity entity, struct place place) {
    const struct archetype *const archetype = place.chunk->archetype;
    if (UNLIKELY(!prepare_to_remove_row(world, place))) return weft__no_memory(world, "despawn");
    if (UNLIKELY(archetype->owns || archetype->watches.count || logs_removals(world))) {
        const weft_status status = exit_and_detach(world, entity, place);
        if (status) return status;
    }
    if (UNLIKELY(place.chunk->masked || place.chunk->tags))
        weft__move_extras(world, (struct place){0}, place);
    remove_row(world, place);
    free_id(world, entity);
    advance_clock(world, 1);
    if (world->registries[KIND_RELATION].items.count) weft__relations_forget(world, entity);
    return WEFT_OK;
}

/// For an entity that must not be left behind. Keeps the first failure.
static void despawn_anyway(weft_world *world, weft_entity entity, weft_status *first) {
    const struct place place = place_of(world, entity);
    const weft_status status = despawn_one(world, entity, place);
    if (!status) return;
    if (!*first) *first = status;
    // Only a `copy` hook can have failed, so the entity goes unlogged.
    world->change.removals_logged = true;
    (void)despawn_one(world, entity, place);
    world->change.removals_logged = false;
}

static weft_status finish_cascade(weft_world *world, weft_status status) {
    while (world->change.pending_despawns) {
        const struct relation *relation;
        const weft_entity source = weft__next_pending_source(world, &relation);
        if (!locate(world, source).chunk) continue;
        if (relation->despawn_sources) {
            despawn_anyway(world, source, &status);
        } else {
            weft__tell_pair_watchers(world, relation, source);
        }
    }
    return status;
}

weft_status weft__despawn_listed(weft_world *world, const weft_entity *entities, size_t count) {
    weft_status status =
        count ? despawn_one(world, entities[0], place_of(world, entities[0])) : WEFT_OK;
    if (status) return status;
    for (size_t i = 1; i < count; i++) despawn_anyway(world, entities[i], &status);
    return finish_cascade(world, status);
}

/// Whether a cascade can do without a list: it needs no memory, and no source dies first.
static bool is_simple_cascade(const weft_world *world) {
    for (const struct relation *relation = world->hierarchy.cascading; relation;
         relation = relation->next_cascading) {
        if (relation->despawn_sources_first && relation->count) return false;
    }
    return !world->logs.count && !count_of_kind(world, KIND_TAG);
}

weft_status weft__despawn(weft_world *world, weft_entity entity, struct place place) {
    if (UNLIKELY(has_dependents(world, entity)) && !is_simple_cascade(world)) {
        const weft_status status = weft__cascade_reserve(world, entity);
        return status ? status
                      : weft__despawn_listed(world, world->change.cascade.at,
                                             world->change.cascade.count);
    }
    const weft_status status = despawn_one(world, entity, place);
    return UNLIKELY(world->change.pending_despawns) ? finish_cascade(world, status) : status;
}
