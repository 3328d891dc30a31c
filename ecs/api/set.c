// Setting, adding and removing components by id. The usual case finds a cached column or an edge by
// the handle's id, which proves the handle good. Every other starts afresh, with all its checks.
#include "ecs/change/apply.h"
#include "ecs/change/change.h"
#include "ecs/change/move_many.h"
#include "ecs/core/check.h"
#include "ecs/storage/column_cache.h"
#include "ecs/storage/edge.h"
#include "ecs/storage/rows.h"
#include "ecs/storage/watch.h"

/// Finds a living entity, if the world is free and changes take effect at once.
ALWAYS_INLINE bool find_changeable(const weft_world *world, weft_entity entity,
                                   struct place *place) {
    return LIKELY(is_unowned(world) && !world->change.hook) && find_place(world, entity, place);
}

ALWAYS_INLINE weft_status set_or_add(weft_world *world, weft_entity entity, weft_value value,
                                     bool replace, const char *call) {
    weft_status status = check_entry(world, call);
    if (!status)
        status =
            check_data(world, KIND_COMPONENT, value.component.id, value.data, value.size, call);
    if (UNLIKELY(status)) return status;
    if (UNLIKELY(world->change.hook)) {
        return replace ? weft_cmd_set(world->change.hook, entity, value)
                       : weft_cmd_add(world->change.hook, entity, value.component);
    }
    const uint32_t component = handle_index(value.component.id);
    const struct place place = locate(world, entity);
    if (UNLIKELY(!place.chunk)) return weft__dead_entity(world, entity, call);
    if (UNLIKELY(world->iterating) && presence_at(place, component) == WEFT_ABSENT)
        return weft__under_iteration(world, call);
    return finish_change(world,
                         weft__set_component(world, entity, place, component, value.data, replace));
}

NO_INLINE static weft_status set_in_full(weft_world *world, weft_entity entity,
                                         weft_component component, const void *data, size_t size) {
    return set_or_add(world, entity, weft_value_of(component, data, size), true, "weft_set");
}

NO_INLINE static weft_status add_and_finish(weft_world *world, weft_entity entity,
                                            struct place place, const struct archetype_edge *edge,
                                            const void *data) {
    return finish_change(world, weft__add_along(world, entity, place, edge, data));
}

NO_INLINE static weft_status replace_and_finish(weft_world *world, struct place place,
                                                const struct cached_column *cached,
                                                const void *data) {
    char *const value = cached_value(place, cached);
    if (value != data) store_value(value, data, cached->size);
    advance_clock(world, 1);
    mark_row(world, place, cached->column);
    return finish_change(world, WEFT_OK);
}

/// Whether the column is resident, and nothing watches its rows.
ALWAYS_INLINE bool is_quiet_resident(const weft_world *world, struct place place,
                                     const struct cached_column *cached) {
    return cached->resident && !place.chunk->archetype->watches.count && !world->iterating;
}

NO_INLINE static weft_status fill_vacancy(weft_world *world, struct place place,
                                          const struct cached_column *cached, const void *data) {
    if (data) copy_value(cached_value(place, cached), data, cached->size);
    put_mask_bit(place, cached->column, false);
    mark_column(place.chunk, cached->column);
    advance_clock(world, 1);
    return finish_change(world, WEFT_OK);
}

/// The largest value that is replaced without a call.
enum { INLINE_SIZE = 32 };

ALWAYS_INLINE weft_status replace_cached(weft_world *world, weft_entity entity, struct place place,
                                         const struct cached_column *cached,
                                         weft_component component, const void *data, size_t size) {
    if (UNLIKELY(cached->size != size || cached->owns || is_disabled(place, cached)))
        return is_quiet_resident(world, place, cached) && cached->size == size
                   ? fill_vacancy(world, place, cached, data)
                   : set_in_full(world, entity, component, data, size);
    char *const value = cached_value(place, cached);
    __builtin_prefetch(value, 1);
    if (UNLIKELY(size > INLINE_SIZE || !data || value == data ||
                 (cached->watched && !mark_sole(world, place))))
        return replace_and_finish(world, place, cached, data);
    advance_clock(world, 1);
    mark_column(place.chunk, cached->column);
    copy_value(value, data, size);
    return finish_change(world, WEFT_OK);
}

weft_status weft_set_unpacked(weft_world *world, weft_entity entity, weft_component component,
                              const void *data, size_t size) {
    struct place place;
    if (UNLIKELY(!find_changeable(world, entity, &place)))
        return set_in_full(world, entity, component, data, size);
    const struct cached_column *const cached = find_column(place.chunk->archetype, component.id);
    if (!cached) {
        const struct archetype_edge *const edge = find_edge(place.chunk->archetype, component.id);
        if (UNLIKELY(!edge || edge->size != size || world->iterating))
            return set_in_full(world, entity, component, data, size);
        return add_and_finish(world, entity, place, edge, data);
    }
    return replace_cached(world, entity, place, cached, component, data, size);
}

weft_status weft_add(weft_world *world, weft_entity entity, weft_component component) {
    struct place place;
    const struct archetype_edge *const edge = find_changeable(world, entity, &place)
                                                  ? find_edge(place.chunk->archetype, component.id)
                                                  : NULL;
    if (LIKELY(edge && edge->adds && !world->iterating))
        return add_and_finish(world, entity, place, edge, NULL);
    return set_or_add(world, entity, weft_zeroed(component), false, __func__);
}

NO_INLINE static weft_status remove_in_full(weft_world *world, weft_entity entity,
                                            weft_component component, const char *call) {
    const weft_status status = check_handle(world, KIND_COMPONENT, component.id, call);
    if (UNLIKELY(status)) return status;
    if (UNLIKELY(world->change.hook)) return weft_cmd_remove(world->change.hook, entity, component);
    const uint32_t index = handle_index(component.id);
    const struct place place = locate(world, entity);
    if (UNLIKELY(!place.chunk)) return weft__dead_entity(world, entity, call);
    if (UNLIKELY(world->iterating) && presence_at(place, index) != WEFT_ABSENT)
        return weft__under_iteration(world, call);
    return finish_change(world, weft__remove(world, entity, place, index));
}

weft_status weft_remove(weft_world *world, weft_entity entity, weft_component component) {
    struct place place;
    const struct archetype_edge *const edge = find_changeable(world, entity, &place)
                                                  ? find_edge(place.chunk->archetype, component.id)
                                                  : NULL;
    if (UNLIKELY(!edge || edge->adds || world->iterating))
        return remove_in_full(world, entity, component, __func__);
    if (edge->marks_absent)
        return finish_change(world, weft__mark_absent(world, entity, place, edge->column));
    return finish_change(world, weft__remove_along(world, entity, place, edge));
}

/// Checks all of a call for many entities but the entities themselves.
static weft_status check_many(const weft_world *world, const weft_entity *entities, size_t count,
                              weft_value values, const char *call) {
    weft_status status = check_entry(world, call);
    if (!status)
        status =
            check_data(world, KIND_COMPONENT, values.component.id, values.data, values.size, call);
    if (status || entities || !count) return status;
    weft__fail(world, WEFT_ERR_INVALID, "%s got no array", call);
    return WEFT_ERR_INVALID;
}

/// Moves the first few entities together, if the first two are alike, and returns how many.
ALWAYS_INLINE size_t move_alike(weft_world *world, const weft_entity *entities, size_t count,
                                struct place first, const struct archetype_edge *edge,
                                const void *data) {
    const struct archetype *const source = first.chunk->archetype;
    struct place second;
    if (count < 2 || source->watches.count || !find_place(world, entities[1], &second) ||
        second.chunk->archetype != source)
        return 0;
    return weft__move_many(world, entities, count, source, edge, data);
}

/// Finds a living entity, for a call that has been admitted, if its structure may change at once.
ALWAYS_INLINE bool find_movable(const weft_world *world, weft_entity entity, struct place *place) {
    return LIKELY(!world->change.hook && !world->iterating) && find_place(world, entity, place);
}

weft_status weft_set_many(weft_world *world, const weft_entity *entities, size_t count,
                          weft_value values) {
    weft_status status = check_many(world, entities, count, values, __func__);
    const weft_component component = values.component;
    for (size_t i = 0, done; !status && i < count; i += done ? done : 1) {
        fetch_records(world, entities, count, i);
        const char *const data = values.data ? (const char *)values.data + i * values.size : NULL;
        const weft_entity entity = entities[i];
        const struct cached_column *cached = NULL;
        const struct archetype_edge *edge = NULL;
        struct place place;
        if (find_movable(world, entity, &place)) {
            cached = find_column(place.chunk->archetype, component.id);
            if (!cached) edge = find_edge(place.chunk->archetype, component.id);
        }
        done = edge ? move_alike(world, entities + i, count - i, place, edge, data) : 0;
        if (done) {
            status = finish_change(world, WEFT_OK);
        } else if (edge) {
            status = add_and_finish(world, entity, place, edge, data);
        } else if (cached) {
            status = replace_cached(world, entity, place, cached, component, data, cached->size);
        } else {
            status = set_or_add(world, entity, weft_value_of(component, data, values.size), true,
                                __func__);
        }
    }
    return status;
}

weft_status weft_remove_many(weft_world *world, const weft_entity *entities, size_t count,
                             weft_component component) {
    weft_status status = check_many(world, entities, count, weft_zeroed(component), __func__);
    for (size_t i = 0, done; !status && i < count; i += done ? done : 1) {
        fetch_records(world, entities, count, i);
        struct place place;
        const struct archetype_edge *const edge =
            find_movable(world, entities[i], &place)
                ? find_edge(place.chunk->archetype, component.id)
                : NULL;
        const bool removes = edge && !edge->adds && !edge->marks_absent;
        done = removes ? move_alike(world, entities + i, count - i, place, edge, NULL) : 0;
        if (!removes) {
            status = remove_in_full(world, entities[i], component, __func__);
        } else {
            status = finish_change(
                world, done ? WEFT_OK : weft__remove_along(world, entities[i], place, edge));
        }
    }
    return status;
}
