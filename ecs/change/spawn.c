// The making and ending of entities.
#include "ecs/change/spawn.h"

#include "ecs/call/hooks.h"
#include "ecs/change/cascade.h"
#include "ecs/change/removal_log.h"
#include "ecs/core/check.h"
#include "ecs/storage/archetype.h"
#include "ecs/storage/chunk.h"
#include "ecs/storage/rows.h"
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

ALWAYS_INLINE struct spawn_cache *cached_spawn_for(weft_world *world, const weft_value *values,
                                                   size_t count) {
    const uint64_t ends = count ? values[0].component.id * 3 + values[count - 1].component.id : 0;
    return &world->spawn_cache[(ends + count * 5) % CACHED_SPAWNS];
}

ALWAYS_INLINE bool is_cached_spawn(const struct spawn_cache *cached, const weft_value *values,
                                   size_t count) {
    if (cached->count != count || !cached->archetype) return false;
    for (size_t i = 0; i < count; i++) {
        const struct spawn_column known = cached->values[i];
        if (values[i].component.id != known.id) return false;
        if (UNLIKELY(values[i].size != known.column->size) && (values[i].data || values[i].size))
            return false;
    }
    return true;
}

/// Checks the values, makes room, and caches their columns, if they are few enough.
NO_INLINE static weft_status cache_spawn(weft_world *world, const weft_value *values,
                                         size_t count) {
    struct archetype *archetype = NULL;
    weft_status status = weft__check_values(world, values, count, "weft_spawn");
    ASSUME(status || values || !count);
    if (!status) status = prepare(world, 1, values, count, &archetype);
    if (status || count > CACHED_SPAWN_VALUES) return status;
    struct spawn_cache *const cached = cached_spawn_for(world, values, count);
    cached->archetype = archetype;
    cached->count = count;
    for (size_t i = 0; i < count; i++) {
        const uint64_t id = values[i].component.id;
        cached->values[i] =
            (struct spawn_column){id, &archetype->columns[column_of(archetype, handle_index(id))]};
    }
    return WEFT_OK;
}

weft_status weft__spawn(weft_world *world, const weft_value *values, size_t value_count,
                        weft_entity *entity) {
    const struct spawn_cache *cached = values && value_count <= CACHED_SPAWN_VALUES
                                           ? cached_spawn_for(world, values, value_count)
                                           : NULL;
    if (UNLIKELY(!cached || !is_cached_spawn(cached, values, value_count) ||
                 !has_room(cached->archetype) || !has_id(world))) {
        const weft_status status = cache_spawn(world, values, value_count);
        if (status) return status;
        if (!cached) return weft__spawn_many(world, 1, values, value_count, entity);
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

static void give_ids(weft_world *world, struct place first, uint32_t count) {
    weft_entity *restrict const entities = entities_of(first.chunk) + first.row;
    struct record *const records = world->records.at;
    bool *const dirty_pages = world->dirty_pages.at;
    const uint32_t place = pack_place(world, first);
    struct id_cursor cursor = first_id(world);
    for (uint32_t i = 0; i < count; i++) {
        const weft_entity entity = entities[i] = next_id(world, &cursor);
        records[(uint32_t)entity] = (struct record){(uint32_t)(entity >> 32), place + i};
        dirty_pages[(uint32_t)entity >> RECORD_PAGE_BITS] = true;
    }
    take_ids(world, cursor, count);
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
        take_rows(first, rows);
        give_ids(world, first, rows);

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

static weft_status despawn_pending(weft_world *world) {
    weft_status first = WEFT_OK;
    while (world->change.pending_despawns) {
        const weft_entity entity = weft__next_pending_despawn(world);
        const struct place place = locate(world, entity);
        const weft_status status = place.chunk ? despawn_one(world, entity, place) : WEFT_OK;
        if (!status) continue;
        if (!first) first = status;
        // Only a `copy` hook can have failed. The source goes unlogged rather than be left behind.
        world->change.removals_logged = true;
        (void)despawn_one(world, entity, place);
        world->change.removals_logged = false;
    }
    return first;
}

weft_status weft__despawn(weft_world *world, weft_entity entity, struct place place) {
    // A commit has made room for all of its despawns.
    if (UNLIKELY(has_dependents(world, entity)) && !world->change.removals_logged) {
        const weft_status status = weft__cascade_reserve(world, entity);
        if (status) return status;
    }
    const weft_status status = despawn_one(world, entity, place);
    return UNLIKELY(world->change.pending_despawns) ? despawn_pending(world) : status;
}
