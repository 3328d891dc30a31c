// The public calls on entities: their checks, and then a change or, inside a hook, a command.
#include "ecs/change/apply.h"
#include "ecs/change/change.h"
#include "ecs/change/spawn.h"
#include "ecs/core/check.h"
#include "ecs/storage/tags.h"
#include "ecs/storage/watch.h"

weft_entity weft_spawn(weft_world *world, const weft_value *values, size_t value_count) {
    if (check_entry(world, __func__)) return 0;
    if (UNLIKELY(world->change.hook))
        return weft_cmd_spawn(world->change.hook, values, value_count);
    weft_entity entity = 0;
    if (!check_structural(world, __func__))
        (void)finish_change(world, weft__spawn(world, values, value_count, &entity));
    return entity;
}

static weft_status queue_spawns(weft_ctx *hook, size_t count, const weft_value *values,
                                size_t value_count, weft_entity *entities) {
    weft_value row[WEFT_MAX_ENTITY_COMPONENTS];
    for (size_t n = 0; n < count; n++) {
        for (size_t i = 0; i < value_count; i++) {
            row[i] = values[i];
            if (row[i].data) row[i].data = (const char *)row[i].data + n * row[i].size;
        }
        const weft_entity entity = weft_cmd_spawn(hook, row, value_count);
        if (!entity) return WEFT_ERR_NO_MEMORY;
        if (entities) entities[n] = entity;
    }
    return WEFT_OK;
}

weft_status weft_spawn_many(weft_world *world, size_t count, const weft_value *values,
                            size_t value_count, weft_entity *entities) {
    weft_status status = check_entry(world, __func__);
    if (!status) status = weft__check_values(world, values, value_count, __func__);
    if (status) return status;
    if (world->change.hook)
        return queue_spawns(world->change.hook, count, values, value_count, entities);
    status = check_structural(world, __func__);
    return status ? status
                  : finish_change(world,
                                  weft__spawn_many(world, count, values, value_count, entities));
}

weft_status weft_despawn(weft_world *world, weft_entity entity) {
    weft_status status = check_entry(world, __func__);
    if (UNLIKELY(status)) return status;
    if (UNLIKELY(world->change.hook)) return weft_cmd_despawn(world->change.hook, entity);
    const struct place place = locate(world, entity);
    status = place.chunk ? check_structural(world, __func__)
                         : weft__dead_entity(world, entity, __func__);
    return status ? status : finish_change(world, weft__despawn(world, entity, place));
}

weft_status weft_despawn_many(weft_world *world, const weft_entity *entities, size_t count) {
    weft_status status = check_entry(world, __func__);
    if (status) return status;
    if (count && !entities) return weft__fail(world, WEFT_ERR_INVALID, "%s got no array", __func__);
    for (size_t i = 0; !world->change.hook && i < count; i++) {
        if (!locate(world, entities[i]).chunk)
            return weft__dead_entity(world, entities[i], __func__);
    }
    for (size_t i = 0; !status && i < count; i++) {
        if (world->change.hook || locate(world, entities[i]).chunk)
            status = weft_despawn(world, entities[i]);
    }
    return status;
}

bool weft_alive(const weft_world *world, weft_entity entity) {
    return !check_entry(world, __func__) && locate(world, entity).chunk;
}

weft_status weft_set_active(weft_world *world, weft_entity entity, bool active) {
    const weft_status status = check_entry(world, __func__);
    if (status) return status;
    if (world->change.hook) return weft_cmd_set_active(world->change.hook, entity, active);
    const struct place place = locate(world, entity);
    if (!place.chunk) return weft__dead_entity(world, entity, __func__);
    weft__activate(world, entity, place, active);
    return finish_change(world, WEFT_OK);
}

bool weft_active(const weft_world *world, weft_entity entity) {
    return !check_entry(world, __func__) && is_active(locate(world, entity));
}

static weft_status put_tag(weft_world *world, weft_entity entity, weft_tag tag, bool present,
                           const char *call) {
    const weft_status status = check_handle(world, KIND_TAG, tag.id, call);
    if (status) return status;
    if (world->change.hook)
        return (present ? weft_cmd_tag_add : weft_cmd_tag_remove)(world->change.hook, entity, tag);
    const struct place place = locate(world, entity);
    if (!place.chunk) return weft__dead_entity(world, entity, call);
    return finish_change(world, weft__tag(world, entity, place, handle_index(tag.id), present));
}

weft_status weft_tag_add(weft_world *world, weft_entity entity, weft_tag tag) {
    return put_tag(world, entity, tag, true, __func__);
}

weft_status weft_tag_remove(weft_world *world, weft_entity entity, weft_tag tag) {
    return put_tag(world, entity, tag, false, __func__);
}

bool weft_has_tag(const weft_world *world, weft_entity entity, weft_tag tag) {
    return !check_handle(world, KIND_TAG, tag.id, __func__) &&
           is_tagged(locate(world, entity), handle_index(tag.id));
}

weft_component weft_entity_component_at(const weft_world *world, weft_entity entity, size_t index) {
    if (check_entry(world, __func__)) return (weft_component){0};
    const struct place place = locate(world, entity);
    const struct chunk *const chunk = place.chunk;
    if (!chunk || index >= chunk->archetype->column_count) return (weft_component){0};
    for (uint32_t column = 0; chunk->masked && column <= index; column++) {
        if (is_vacant(place, column) && ++index == chunk->archetype->column_count)
            return (weft_component){0};
    }
    return (weft_component){world->registries[KIND_COMPONENT].base +
                            chunk->archetype->columns[index].component};
}

weft_tag weft_entity_tag_at(const weft_world *world, weft_entity entity, size_t index) {
    if (check_entry(world, __func__)) return (weft_tag){0};
    const struct place place = locate(world, entity);
    if (!place.chunk) return (weft_tag){0};
    // A loop over the indices goes on from the last answer, which no caller can tell.
    struct listed_tag *const last = &((weft_world *)world)->listed_tag;
    if (last->entity != entity || last->stamp != outer_stamp(world) || last->index > index)
        *last =
            (struct listed_tag){entity, outer_stamp(world), 0, weft__tag_after(world, place, NULL)};
    for (; last->tag && last->index < index; last->index++)
        last->tag = weft__tag_after(world, place, last->tag);
    const struct named *const tag = last->tag;
    return (weft_tag){tag ? world->registries[KIND_TAG].base + tag->index : 0};
}
