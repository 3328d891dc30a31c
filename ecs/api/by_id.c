// Reading, editing and toggling by id. In a large world each call waits for its entity's record,
// and the fewer instructions wait with it, the more calls the processor overlaps. So the usual case
// goes through the archetype's column cache and calls nothing; every other starts afresh, with all
// its checks.
#include "ecs/change/apply.h"
#include "ecs/change/change.h"
#include "ecs/core/check.h"
#include "ecs/storage/accessor.h"
#include "ecs/storage/column_cache.h"
#include "ecs/storage/ids.h"
#include "ecs/storage/watch.h"

/// Returns the cache entry of a living entity's component, or NULL if the call needs a second look.
ALWAYS_INLINE const struct cached_column *find_cached(const weft_world *world, weft_entity entity,
                                                      weft_component component,
                                                      struct place *place) {
    if (UNLIKELY(!is_unowned(world) || !find_place(world, entity, place))) return NULL;
    return find_column(place->chunk->archetype, component.id);
}

enum purpose { TO_READ, TO_EDIT };

/// For a call that has been checked.
ALWAYS_INLINE void *find_value(const weft_world *world, weft_entity entity,
                               weft_component component, enum purpose purpose) {
    struct place place;
    if (!find_place(world, entity, &place)) return NULL;
    const struct cached_column *const cached = find_column(place.chunk->archetype, component.id);
    if (!cached || is_disabled(place, cached)) return NULL;
    if (purpose == TO_EDIT) {
        advance_clock((weft_world *)world, 1);
        mark_row(world, place, cached->column);
    }
    return cached_value(place, cached);
}

NO_INLINE static const void *get_in_full(const weft_world *world, weft_entity entity,
                                         weft_component component, size_t size) {
    if (check_component(world, component, size, "weft_get")) return NULL;
    return find_value(world, entity, component, TO_READ);
}

ALWAYS_INLINE const void *get(const weft_world *world, weft_entity entity, weft_component component,
                              size_t size) {
    struct place place;
    const struct cached_column *const cached = find_cached(world, entity, component, &place);
    if (UNLIKELY(!cached || cached->size != size))
        return get_in_full(world, entity, component, size);
    return is_disabled(place, cached) ? NULL : cached_value(place, cached);
}

const void *weft_get(const weft_world *world, weft_entity entity, weft_component component,
                     size_t size) {
    return get(world, entity, component, size);
}

NO_INLINE static void *edit_in_full(weft_world *world, weft_entity entity, weft_component component,
                                    size_t size) {
    if (check_component(world, component, size, "weft_edit")) return NULL;
    return find_value(world, entity, component, TO_EDIT);
}

NO_INLINE static void *mark_for_several(weft_world *world, struct place place, uint32_t column,
                                        void *value) {
    mark_row(world, place, column);
    return value;
}

ALWAYS_INLINE void *edit(weft_world *world, weft_entity entity, weft_component component,
                         size_t size) {
    struct place place;
    const struct cached_column *const cached = find_cached(world, entity, component, &place);
    if (UNLIKELY(!cached || cached->size != size))
        return edit_in_full(world, entity, component, size);
    if (is_disabled(place, cached)) return NULL;
    char *const value = cached_value(place, cached);
    __builtin_prefetch(value, 1);
    advance_clock(world, 1);
    if (cached->watched && !mark_sole(world, place))
        return mark_for_several(world, place, cached->column, value);
    mark_column(place.chunk, cached->column);
    return value;
}

void *weft_edit(weft_world *world, weft_entity entity, weft_component component, size_t size) {
    return edit(world, entity, component, size);
}

static weft_status check_many(const weft_world *world, bool given, weft_component component,
                              size_t size, const char *call) {
    const weft_status status = check_component(world, component, size, call);
    if (status || given) return status;
    weft__fail(world, WEFT_ERR_INVALID, "%s got no array", call);
    return WEFT_ERR_INVALID;
}

weft_status weft_get_many(const weft_world *world, const weft_entity *entities, size_t count,
                          weft_component component, size_t size, const void **values) {
    const weft_status status =
        check_many(world, !count || (entities && values), component, size, __func__);
    for (size_t i = 0; !status && i < count; i++) {
        fetch_records(world, entities, count, i);
        values[i] = get(world, entities[i], component, size);
        __builtin_prefetch(values[i]);
    }
    return status;
}

weft_status weft_edit_many(weft_world *world, const weft_entity *entities, size_t count,
                           weft_component component, size_t size, void **values) {
    const weft_status status =
        check_many(world, !count || (entities && values), component, size, __func__);
    for (size_t i = 0; !status && i < count; i++) {
        fetch_records(world, entities, count, i);
        values[i] = edit(world, entities[i], component, size);
    }
    return status;
}

const weft_accessor *weft_accessor_of(weft_world *world, weft_component component, size_t size) {
    if (check_component(world, component, size, __func__)) return NULL;
    const weft_accessor *const accessor = weft__accessor_of(world, handle_index(component.id));
    if (!accessor) weft__no_memory(world, "make an accessor");
    return accessor;
}

weft_presence weft_presence_of(const weft_world *world, weft_entity entity,
                               weft_component component) {
    if (check_handle(world, KIND_COMPONENT, component.id, __func__)) return WEFT_ABSENT;
    return presence_at(locate(world, entity), handle_index(component.id));
}

NO_INLINE static weft_status toggle_in_full(weft_world *world, weft_entity entity,
                                            weft_component component, bool enable) {
    const char *const call = enable ? "weft_enable" : "weft_disable";
    const weft_status status = check_handle(world, KIND_COMPONENT, component.id, call);
    if (status) return status;
    if (world->change.hook)
        return (enable ? weft_cmd_enable : weft_cmd_disable)(world->change.hook, entity, component);
    const struct place place = locate(world, entity);
    if (!place.chunk) return weft__dead_entity(world, entity, call);
    return finish_change(world,
                         weft__toggle(world, entity, place, handle_index(component.id), enable));
}

ALWAYS_INLINE weft_status toggle(weft_world *world, weft_entity entity, weft_component component,
                                 bool enable) {
    struct place place;
    const struct cached_column *const cached = find_cached(world, entity, component, &place);
    if (UNLIKELY(!cached || !cached->toggles_quietly || world->change.hook)) {
        return toggle_in_full(world, entity, component, enable);
    }
    uint64_t *const word = &place.chunk->masks[cached->mask + place.row / 64];
    if (UNLIKELY(!(*word & row_bit(place.row)) == enable)) return WEFT_OK;
    *word ^= row_bit(place.row);
    advance_clock(world, 1);
    place.chunk->masked += enable ? UINT32_MAX : 1;
    mark_bits(place.chunk);
    return WEFT_OK;
}

weft_status weft_enable(weft_world *world, weft_entity entity, weft_component component) {
    return toggle(world, entity, component, true);
}

weft_status weft_disable(weft_world *world, weft_entity entity, weft_component component) {
    return toggle(world, entity, component, false);
}
