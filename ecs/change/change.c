// Changes to a living entity: its values, its set of components, its bits and its tags. All that
// can fail comes before the first thing that changes.
#include "ecs/change/change.h"

#include "ecs/call/hooks.h"
#include "ecs/change/removal_log.h"
#include "ecs/core/buffer.h"
#include "ecs/core/check.h"
#include "ecs/core/registry.h"
#include "ecs/storage/archetype.h"
#include "ecs/storage/chunk.h"
#include "ecs/storage/edge.h"
#include "ecs/storage/move.h"
#include "ecs/storage/watch.h"

/// Makes room for the entity in the target, and finds it again if that moved the chunk table.
static weft_status prepare_move(weft_world *world, struct place *from, struct archetype *target) {
    if (UNLIKELY(!has_room(target))) {
        const struct archetype *const source = from->chunk->archetype;
        const uint32_t index = from->chunk->index;
        const weft_status status = weft__chunks_reserve(world, target, target->count + (size_t)1);
        if (status) return status;
        from->chunk = chunk_at(world, source, index);
    }
    if (reserve_tags_for(world, next_row(world, target).chunk, *from) &&
        prepare_to_remove_row(world, *from)) {
        return WEFT_OK;
    }
    return weft__no_memory(world, "move an entity's tags");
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

NO_INLINE static weft_status replace_value(weft_world *world, weft_entity entity,
                                           struct place place, uint32_t column, const void *data) {
    const struct column *const info = &place.chunk->archetype->columns[column];
    char *const value = value_at(place.chunk, column, place.row);
    if (value != data) {
        const struct type *const type = &component_at(world, info->component)->type;
        // Detaching a buffer could free the block that its replacement has too.
        const bool heard = info->owns && !weft__same_block(type, value, data);
        if (heard) detach(type, value, entity);
        store_value(value, data, info->size);
        if (heard) attach(type, value, entity);
    }
    advance_clock(world, 1);
    mark_row(world, place, column);
    if (is_masked(place.chunk, column, place.row)) {
        put_mask(world, entity, place, column, false, bloom_bit(info->component));
    }
    return WEFT_OK;
}

/// Whether a move along the edge cannot fail, has no extras, and is one that nothing hears of.
ALWAYS_INLINE bool is_simple(const weft_world *world, const struct archetype_edge *edge,
                             struct place from, struct place last) {
    return is_unheard(world, from.chunk->archetype, edge) && !has_tags(from.chunk) &&
           !has_tags(last.chunk) && has_room(edge->to) &&
           (LIKELY(!(from.chunk->masked | last.chunk->masked)) ||
            !(has_mask_bits(from) || has_mask_bits(last)));
}

NO_INLINE static weft_status add_in_full(weft_world *world, weft_entity entity, struct place place,
                                         const struct archetype_edge *edge, const void *data) {
    const weft_status status = prepare_move(world, &place, edge->to);
    if (UNLIKELY(status)) return status;
    const struct place to = next_row(world, edge->to);
    const struct place last = last_row(world, place.chunk->archetype);
    move_both_extras(world, to, place, last);
    move_row(world, entity, edge, to, place, last, true, data);
    if (edge->owns) {
        attach(&component_at(world, edge->component)->type,
               value_at(to.chunk, edge->column, to.row), entity);
    }
    mark_row(world, to, edge->column);
    update_and_fire(world, entity, to, EVERY_WATCHER);
    return WEFT_OK;
}

weft_status weft__add_along(weft_world *world, weft_entity entity, struct place place,
                            const struct archetype_edge *edge, const void *data) {
    const struct place last = last_row(world, place.chunk->archetype);
    if (UNLIKELY(!is_simple(world, edge, place, last)))
        return add_in_full(world, entity, place, edge, data);
    move_row(world, entity, edge, next_row(world, edge->to), place, last, true, data);
    return WEFT_OK;
}

NO_INLINE static weft_status remove_in_full(weft_world *world, weft_entity entity,
                                            struct place place, const struct archetype_edge *edge) {
    weft_status status = prepare_move(world, &place, edge->to);
    if (!status && logs_removals(world))
        status = weft__log_removals(world, place, edge->column, edge->column + 1);
    if (UNLIKELY(status)) return status;
    const struct archetype *const source = place.chunk->archetype;
    const bool heard = edge->owns || source->watches.count || edge->to->watches.count;
    if (heard)
        copy_value(world->change.value_buffer, value_at(place.chunk, edge->column, place.row),
                   edge->size);
    const struct place to = next_row(world, edge->to);
    const struct place last = last_row(world, source);
    move_both_extras(world, to, place, last);
    move_row(world, entity, edge, to, place, last, false, NULL);
    if (!heard) return WEFT_OK;
    world->change.removed_value.entity = entity;
    world->change.removed_value.component = edge->component;
    update_and_fire(world, entity, to, EVERY_WATCHER);
    world->change.removed_value.entity = 0;
    detach(&component_at(world, edge->component)->type, world->change.value_buffer, entity);
    return WEFT_OK;
}

weft_status weft__mark_absent(weft_world *world, weft_entity entity, struct place place,
                              uint32_t column) {
    if (is_masked(place.chunk, column, place.row)) return WEFT_OK;
    const weft_status status =
        logs_removals(world) ? weft__log_removals(world, place, column, column + 1) : WEFT_OK;
    if (UNLIKELY(status)) return status;
    const struct column *const info = &place.chunk->archetype->columns[column];
    char *const value = value_at(place.chunk, column, place.row);
    const bool heard = place.chunk->archetype->watches.count;
    if (heard) copy_value(world->change.value_buffer, value, info->size);
    vacate(place, column);
    advance_clock(world, 1);
    if (!heard) return WEFT_OK;
    world->change.removed_value.entity = entity;
    world->change.removed_value.component = info->component;
    update_and_fire(world, entity, place, bloom_bit(info->component));
    world->change.removed_value.entity = 0;
    return WEFT_OK;
}

weft_status weft__remove_along(weft_world *world, weft_entity entity, struct place place,
                               const struct archetype_edge *edge) {
    const struct place last = last_row(world, place.chunk->archetype);
    if (UNLIKELY(!is_simple(world, edge, place, last)))
        return remove_in_full(world, entity, place, edge);
    move_row(world, entity, edge, next_row(world, edge->to), place, last, false, NULL);
    return WEFT_OK;
}

NO_INLINE static weft_status link_and_move(weft_world *world, weft_entity entity,
                                           struct place place, uint32_t component,
                                           const void *data) {
    const struct archetype_edge *edge;
    const weft_status status =
        weft__archetype_link(world, place.chunk->archetype, component, &edge);
    if (status) return status;
    return edge->adds ? weft__add_along(world, entity, place, edge, data)
                      : weft__remove_along(world, entity, place, edge);
}

ALWAYS_INLINE const struct archetype_edge *edge_from(const weft_world *world, struct place place,
                                                     uint32_t component) {
    return find_edge(place.chunk->archetype, world->registries[KIND_COMPONENT].base + component);
}

weft_status weft__set_component(weft_world *world, weft_entity entity, struct place place,
                                uint32_t component, const void *data, bool replace) {
    const uint32_t present = column_of(place.chunk->archetype, component);
    if (present != NO_COLUMN)
        return replace || is_vacant(place, present)
                   ? replace_value(world, entity, place, present, data)
                   : WEFT_OK;
    const struct archetype_edge *const edge = edge_from(world, place, component);
    return LIKELY(edge) ? weft__add_along(world, entity, place, edge, data)
                        : link_and_move(world, entity, place, component, data);
}

weft_status weft__remove(weft_world *world, weft_entity entity, struct place place,
                         uint32_t component) {
    if (LIKELY(!component_at(world, component)->type.desc.resident))
        return weft__remove_column(world, entity, place, component);
    const uint32_t column = column_of(place.chunk->archetype, component);
    return column == NO_COLUMN ? WEFT_OK : weft__mark_absent(world, entity, place, column);
}

weft_status weft__refuse_resident(const weft_world *world, uint32_t component) {
    return weft__fail(world, WEFT_ERR_INVALID,
                      "%s is resident, so it cannot be disabled; remove it",
                      component_name(world, component));
}

weft_status weft__remove_column(weft_world *world, weft_entity entity, struct place place,
                                uint32_t component) {
    const struct archetype_edge *const edge = edge_from(world, place, component);
    if (LIKELY(edge)) return edge->adds ? WEFT_OK : weft__remove_along(world, entity, place, edge);
    if (column_of(place.chunk->archetype, component) == NO_COLUMN) return WEFT_OK;
    return link_and_move(world, entity, place, component, NULL);
}

weft_status weft__toggle(weft_world *world, weft_entity entity, struct place place,
                         uint32_t component, bool enable) {
    const uint32_t column = column_of(place.chunk->archetype, component);
    if (UNLIKELY(column == NO_COLUMN || is_vacant(place, column))) {
        if (!enable) return WEFT_OK;
        return weft__fail(world, WEFT_ERR_ABSENT,
                          "%s cannot be enabled on an entity that lacks it; "
                          "supply it with weft_set() or weft_add()",
                          component_name(world, component));
    }
    if (bit_at(mask_of(place.chunk, column), place.row) != enable) return WEFT_OK;
    if (UNLIKELY(place.chunk->archetype->columns[column].resident))
        return weft__refuse_resident(world, component);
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
