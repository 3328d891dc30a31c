// Changes to a living entity: its values, its set of components, its bits and its tags. All that
// can fail comes before the first thing that changes.
#include "ecs/change/change.h"

#include "ecs/call/hooks.h"
#include "ecs/change/removal_log.h"
#include "ecs/core/check.h"
#include "ecs/core/registry.h"
#include "ecs/storage/archetype.h"
#include "ecs/storage/chunk.h"
#include "ecs/storage/rows.h"
#include "ecs/storage/watch.h"

static weft_status prepare_move_slowly(weft_world *world, struct place *from,
                                       struct archetype *target) {
    const struct archetype *const source = from->chunk->archetype;
    const uint32_t index = from->chunk->index;
    const weft_status status = weft__chunks_reserve(world, target, target->count + (size_t)1);
    if (status) return status;
    from->chunk = chunk_at(world, source, index);
    if (reserve_tags_for(world, next_row(world, target).chunk, *from) &&
        prepare_to_remove_row(world, *from)) {
        return WEFT_OK;
    }
    return weft__no_memory(world, "move an entity's tags");
}

/// Makes room for the entity in the target, and finds it again if that moved the chunk table.
ALWAYS_INLINE weft_status prepare_move(weft_world *world, struct place *from,
                                       struct archetype *target) {
    if (LIKELY(has_room(target) && !from->chunk->tags &&
               !last_chunk(world, from->chunk->archetype)->tags)) {
        return WEFT_OK;
    }
    return prepare_move_slowly(world, from, target);
}

/// Moves a row to an archetype that has one column more, or one fewer, at `odd`.
ALWAYS_INLINE void move_row(weft_world *world, weft_entity entity, struct place to,
                            struct place from, uint32_t odd, bool adding) {
    const struct column *const source = from.chunk->archetype->columns;
    const struct column *const target = to.chunk->archetype->columns;
    char *const to_data = to.chunk->slab;
    const char *const from_data = from.chunk->slab;
    const size_t to_row = slab_row(to), from_row = slab_row(from);
    const uint32_t shared = (adding ? from : to).chunk->archetype->column_count;
    take_rows(to, 1);
    for (uint32_t i = 0; i < shared; i++) {
        const uint32_t past = i >= odd;
        const struct column *const in = &source[adding ? i : i + past],
                                   *const out = &target[adding ? i + past : i];
        const size_t size = in->size;
        copy_value(to_data + out->offset + to_row * size, from_data + in->offset + from_row * size,
                   size);
    }
    set_place(world, to, entity);
    move_extras(world, to, from);
    remove_row(world, from);
    advance_clock(world, 1);
}

static void update_and_fire(weft_world *world, weft_entity entity, struct place place,
                            uint64_t bloom) {
    weft__update_membership(world, place, bloom);
    fire_due(world, entity);
}

ALWAYS_INLINE void put_mask(weft_world *world, weft_entity entity, struct place place,
                            uint32_t column, bool hidden, uint64_t bloom) {
    put_mask_bit(place, column, hidden);
    if (UNLIKELY(place.chunk->archetype->watches.count))
        update_and_fire(world, entity, place, bloom);
}

static void replace_value(weft_world *world, weft_entity entity, struct place place,
                          uint32_t column, const void *data) {
    const struct column *const info = &place.chunk->archetype->columns[column];
    char *const value = value_at(place.chunk, column, place.row);
    if (value != data) {
        if (info->owns) detach(&component_at(world, info->component)->type, value, entity);
        store_value(value, data, info->size);
        if (info->owns) attach(&component_at(world, info->component)->type, value, entity);
    }
    advance_clock(world, 1);
    mark_row(world, place, column);
    if (is_masked(place.chunk, column, place.row)) {
        put_mask(world, entity, place, column, false, bloom_bit(info->component));
    }
}

weft_status weft__set_component(weft_world *world, weft_entity entity, struct place place,
                                uint32_t component, const void *data, bool replace) {
    struct archetype *const source = place.chunk->archetype;
    const uint32_t present = column_of(source, component);
    if (present != NO_COLUMN) {
        if (replace) replace_value(world, entity, place, present, data);
        return WEFT_OK;
    }
    weft_status status = WEFT_OK;
    if (UNLIKELY(!source->added.to || source->added.component != component)) {
        status = weft__archetype_link(world, source, component);
    }
    const struct archetype_edge link = source->added;
    if (!status) status = prepare_move(world, &place, link.to);
    if (UNLIKELY(status)) return status;
    const struct place to = next_row(world, link.to);
    char *const value = value_at(to.chunk, link.column, to.row);
    store_value(value, data, link.to->columns[link.column].size); // First: `data` may be in a row.
    move_row(world, entity, to, place, link.column, true);
    if (LIKELY(!link.to->owns && !link.to->watches.count && !world->change.firing.count))
        return WEFT_OK;
    attach(&component_at(world, component)->type, value, entity);
    mark_row(world, to, link.column);
    update_and_fire(world, entity, to, EVERY_WATCHER);
    return WEFT_OK;
}

weft_status weft__remove(weft_world *world, weft_entity entity, struct place place,
                         uint32_t component) {
    struct archetype *const source = place.chunk->archetype;
    weft_status status = WEFT_OK;
    if (UNLIKELY(!source->removed.to || source->removed.component != component)) {
        if (column_of(source, component) == NO_COLUMN) return WEFT_OK;
        status = weft__archetype_link(world, source, component);
    }
    const struct archetype_edge link = source->removed;
    if (!status) status = prepare_move(world, &place, link.to);
    if (!status && logs_removals(world))
        status = weft__log_removals(world, place, link.column, link.column + 1);
    if (UNLIKELY(status)) return status;
    const bool heard = source->owns || source->watches.count || link.to->watches.count;
    if (heard)
        memcpy(world->change.value_buffer, value_at(place.chunk, link.column, place.row),
               source->columns[link.column].size);
    const struct place to = next_row(world, link.to);
    move_row(world, entity, to, place, link.column, false);
    if (LIKELY(!heard)) return WEFT_OK;
    world->change.removed_value.entity = entity;
    world->change.removed_value.component = component;
    update_and_fire(world, entity, to, EVERY_WATCHER);
    world->change.removed_value.entity = 0;
    detach(&component_at(world, component)->type, world->change.value_buffer, entity);
    return WEFT_OK;
}

weft_status weft__toggle(weft_world *world, weft_entity entity, struct place place,
                         uint32_t component, bool enable) {
    const uint32_t column = column_of(place.chunk->archetype, component);
    if (UNLIKELY(column == NO_COLUMN)) {
        if (!enable) return WEFT_OK;
        return weft__fail(world, WEFT_ERR_ABSENT,
                          "%s cannot be enabled on an entity that lacks it; "
                          "supply it with weft_set() or weft_add()",
                          component_name(world, component));
    }
    if (bit_at(mask_of(place.chunk, column), place.row) != enable) return WEFT_OK;
    advance_clock(world, 1);
    mark_row(world, place, column);
    put_mask(world, entity, place, column, !enable, bloom_bit(component));
    return WEFT_OK;
}

void weft__activate(weft_world *world, weft_entity entity, struct place place, bool active) {
    if (is_active(place) == active) return;
    advance_clock(world, 1);
    put_mask(world, entity, place, place.chunk->archetype->column_count, !active, EVERY_WATCHER);
}

weft_status weft__tag(weft_world *world, weft_entity entity, struct place place, uint32_t tag,
                      bool present) {
    const uint64_t *const mask = weft__tag_mask(place.chunk, tag);
    if ((mask && bit_at(mask, place.row)) == present) return WEFT_OK;
    if (!mask && !weft__tags_reserve(world, place.chunk, 1))
        return weft__no_memory(world, "add a tag");
    weft__tag_put(place, tag, present);
    advance_clock(world, 1);
    update_and_fire(world, entity, place, bloom_bit(tag));
    return WEFT_OK;
}
