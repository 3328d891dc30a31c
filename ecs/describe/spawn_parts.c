// Spawning a scene's parts, as one change set. Its pairs are made just before that is installed, so
// that entry hooks find them; their sources are all new, so a refusal is undone by ending them.
#include "ecs/change/apply.h"
#include "ecs/change/change.h"
#include "ecs/change/commit_install.h"
#include "ecs/change/commit_prepare.h"
#include "ecs/core/buffer.h"
#include "ecs/core/check.h"
#include "ecs/describe/contents.h"
#include "ecs/private_api.h"
#include "ecs/storage/relation.h"

static const char call[] = "weft_spawn_parts";

struct staged_resource {
    struct resource *resource;
    struct component_change edit;
};

struct spawning {
    weft_world *world;
    weft_parts_desc desc;
    struct change_set changes;
    VEC(struct entity_change *) entities;
    VEC(struct staged_resource) resources;
    VEC(bool) given; // By resource; `count` is unused.
    char *payload;   // Room for any of the pairs'.
    size_t payload_size;
};

static weft_status no_memory(const struct spawning *spawning) {
    return weft__no_memory(spawning->world, "spawn a scene");
}

/// NULL unless it is one of the new ones.
static struct entity_change *change_of(const struct spawning *spawning, weft_entity entity) {
    const weft_entity nth = entity - WEFT_NEW_ENTITY(0);
    return nth < spawning->entities.count ? spawning->entities.at[nth] : NULL;
}

static weft_entity real_id(weft_entity entity, const void *spawning) {
    const struct entity_change *const change = change_of(spawning, entity);
    return change ? change->entity : entity;
}

static weft_entity resolve_saved(weft_entity entity, const void *arg) {
    const weft_parts_desc *const desc = arg;
    return entity && desc->resolve ? desc->resolve(entity, desc->user) : entity;
}

static bool has_form(const struct type *type, const weft_part *part) {
    if (part->size && !part->data) return false;
    if (type->element)
        return part->form == WEFT_PART_ELEMENTS && !(part->size % type->element->size);
    switch (part->form) {
    case WEFT_PART_VALUE: return fits(type, part->data, part->size);
    case WEFT_PART_COPY: return type->desc.copy && part->data && part->size == type->size;
    case WEFT_PART_SAVED: return type->desc.load != NULL;
    default: return false;
    }
}

static weft_status check_part(const struct spawning *spawning, const weft_part *part) {
    const weft_world *const world = spawning->world;
    if ((size_t)part->kind > WEFT_KIND_RELATION || part->kind == WEFT_KIND_QUEUE) {
        return weft__fail(world, WEFT_ERR_INVALID,
                          "%s takes only components, tags, pairs and resources", call);
    }
    const enum kind kind = weft__inner_kind(part->kind);
    if (!is_handle(world, kind, part->id)) return weft__bad_handle(world, kind, part->id, call);
    if (kind != KIND_RESOURCE && !change_of(spawning, part->entity)) {
        return weft__fail(world, WEFT_ERR_INVALID,
                          "%s got a part whose entity is not a WEFT_NEW_ENTITY below its count",
                          call);
    }
    if (kind == KIND_RELATION && !change_of(spawning, part->target) &&
        !locate(world, part->target).chunk) {
        return weft__dead_entity(world, part->target, call);
    }
    if (kind == KIND_TAG) return WEFT_OK;
    const struct type *const type = type_at(world, kind, handle_index(part->id));
    if (has_form(type, part)) return WEFT_OK;
    return weft__fail(world, WEFT_ERR_SIZE, "%s got %s in a form or a size that it does not have",
                      call, type->named.name);
}

static void copy_part(char *to, const struct type *type, const weft_part *part) {
    if (part->form == WEFT_PART_VALUE && part->size) {
        memcpy(to, part->data, part->size);
    } else {
        memset(to, 0, type->size);
    }
}

static weft_status make_value(const struct spawning *spawning, const struct type *type,
                              const weft_part *part, struct component_change *edit) {
    weft_world *const world = spawning->world;
    const weft_component_desc *const desc = &type->desc;
    copy_part(edit->value, type, part);
    if (part->form == WEFT_PART_ELEMENTS) {
        const weft_status status = weft_elements_splice(
            world, edit->value, shape_of(type), 0, 0, part->data, part->size / type->element->size);
        if (status) return status;
    } else if (part->form == WEFT_PART_COPY && !desc->copy(edit->value, part->data, desc->user)) {
        return weft__fail(world, WEFT_ERR_FAILED, "the copy hook of %s failed", desc->name);
    } else if (part->form == WEFT_PART_SAVED) {
        if (!desc->load(edit->value, part->data ? part->data : "", part->size, desc->user)) {
            return weft__fail(world, WEFT_ERR_FAILED, "the load hook of %s refused a value",
                              desc->name);
        }
        // As under an iteration, `resolve` is refused whatever would upset the change set.
        world->iterating++;
        (void)weft__map_entities(type, edit->value, resolve_saved, &spawning->desc);
        world->iterating--;
    }
    edit->attached = part->form != WEFT_PART_VALUE;
    edit->action = SET_VALUE;
    return WEFT_OK;
}

static weft_status given_twice(const struct spawning *spawning, const struct type *type) {
    return weft__fail(spawning->world, WEFT_ERR_DUPLICATE, "%s got two values of %s for one place",
                      call, type->named.name);
}

static weft_status stage_component(struct spawning *spawning, const weft_part *part) {
    const uint32_t index = handle_index(part->id);
    const struct type *const type = type_at(spawning->world, KIND_COMPONENT, index);
    if (part->disabled && type->desc.resident) return weft__refuse_resident(spawning->world, index);
    struct component_change *const edit = weft__component_change_of(
        &spawning->changes, change_of(spawning, part->entity), index, true);
    if (!edit) return no_memory(spawning);
    if (edit->action == SET_VALUE) return given_twice(spawning, type);
    edit->enabled = part->disabled ? TURN_OFF : TURN_ON;
    return make_value(spawning, type, part, edit);
}

static weft_status stage_resource(struct spawning *spawning, const weft_part *part) {
    struct resource *const resource = resource_of(spawning->world, (weft_resource){part->id});
    const struct type *const type = &resource->type;
    if (!VEC_RESERVE(&spawning->world->memory, spawning->given, type->named.index + 1))
        return no_memory(spawning);
    if (spawning->given.at[type->named.index]) return given_twice(spawning, type);
    spawning->given.at[type->named.index] = true;
    const struct staged_resource staged = {
        resource, {.value = weft__bump_take(&spawning->changes.bump, type->size, type->alignment)}};
    if (!staged.edit.value || !VEC_PUSH(&spawning->world->memory, spawning->resources, staged))
        return no_memory(spawning);
    return make_value(spawning, type, part,
                      &spawning->resources.at[spawning->resources.count - 1].edit);
}

static weft_status stage_part(struct spawning *spawning, const weft_part *part) {
    const weft_status status = check_part(spawning, part);
    if (status) return status;
    if (part->kind == WEFT_KIND_COMPONENT) return stage_component(spawning, part);
    if (part->kind == WEFT_KIND_RESOURCE) return stage_resource(spawning, part);
    if (part->kind == WEFT_KIND_RELATION) {
        spawning->payload_size = max_size(spawning->payload_size, part->size);
        return WEFT_OK;
    }
    return weft__entity_change_tag(&spawning->changes, change_of(spawning, part->entity),
                                   handle_index(part->id), true)
               ? WEFT_OK
               : no_memory(spawning);
}

static weft_status stage(struct spawning *spawning) {
    const weft_parts_desc *const desc = &spawning->desc;
    if (desc->count > spawning->world->max_entities - spawning->world->alive) {
        return weft__fail(spawning->world, WEFT_ERR_LIMIT,
                          "%zu more entities would pass the world's limit of %u; despawn some, or "
                          "raise its max_entities",
                          desc->count, spawning->world->max_entities);
    }
    if (!VEC_RESERVE(&spawning->world->memory, spawning->entities, desc->count))
        return no_memory(spawning);
    for (size_t i = 0; i < desc->count; i++) {
        struct entity_change *const change = weft__entity_change_add(&spawning->changes, 0);
        if (!change) return no_memory(spawning);
        change->spawns = true;
        change->active = desc->inactive && desc->inactive[i] ? TURN_OFF : TURN_ON;
        spawning->entities.at[spawning->entities.count++] = change;
    }
    weft_status status = WEFT_OK;
    for (size_t i = 0; !status && i < desc->part_count; i++)
        status = stage_part(spawning, &desc->parts[i]);
    if (status) return status;
    spawning->payload = weft__bump_take(&spawning->changes.bump, spawning->payload_size, 1);
    return spawning->payload ? WEFT_OK : no_memory(spawning);
}

static void end_pairs(const struct spawning *spawning, size_t parts) {
    while (parts--) {
        const weft_part *const part = &spawning->desc.parts[parts];
        if (part->kind != WEFT_KIND_RELATION) continue;
        struct relation *const relation = relation_at(spawning->world, handle_index(part->id));
        const uint32_t pair = weft__pair_find(relation, real_id(part->entity, spawning),
                                              real_id(part->target, spawning));
        if (pair) weft__pair_erase(spawning->world, relation, pair);
    }
}

static weft_status make_pairs(const struct spawning *spawning, uint32_t slots) {
    weft_world *const world = spawning->world;
    for (size_t i = 0; i < spawning->desc.part_count; i++) {
        const weft_part *const part = &spawning->desc.parts[i];
        if (part->kind != WEFT_KIND_RELATION) continue;
        struct relation *const relation = relation_at(world, handle_index(part->id));
        if (part->size) {
            memcpy(spawning->payload, part->data, part->size);
            (void)weft__map_entities(&relation->type, spawning->payload, real_id, spawning);
        }
        const weft_status status =
            weft__pairs_reserve(world, relation, 1, slots)
                ? weft__pair_put(world, relation, real_id(part->entity, spawning),
                                 real_id(part->target, spawning),
                                 part->size ? spawning->payload : NULL)
                : no_memory(spawning);
        if (!status) continue;
        end_pairs(spawning, i);
        return status;
    }
    return WEFT_OK;
}

static void install(struct spawning *spawning, struct commit *commit) {
    for (uint32_t i = 0; i < spawning->resources.count; i++) {
        struct staged_resource *const staged = &spawning->resources.at[i];
        const struct type *const type = &staged->resource->type;
        (void)weft__map_entities(type, staged->edit.value, real_id, spawning);
        if (staged->edit.attached) detach(type, staged->resource->value, 0);
        memcpy(staged->resource->value, staged->edit.value, type->size);
        staged->edit.attached = false;
    }
    weft__change_set_map(&spawning->changes, real_id, spawning);
    for (uint32_t i = 0; spawning->desc.entities && i < spawning->entities.count; i++)
        spawning->desc.entities[i] = spawning->entities.at[i]->entity;
    weft__commit_install(commit);
}

weft_status weft_spawn_parts(weft_world *world, const weft_parts_desc *desc) {
    struct spawning spawning = {.world = world, .desc = *desc};
    weft_status status = weft__check_idle(world, call);
    if (!status && spawning.desc.part_count)
        status = weft__check_given(world, spawning.desc.parts, "parts", call);
    if (status) return status;
    weft__change_set_begin(&spawning.changes, world);
    struct commit commit = {.world = world, .changes = &spawning.changes, .subject = "the scene"};
    status = stage(&spawning);
    if (!status) status = weft__commit_prepare(&commit);
    if (!status) status = make_pairs(&spawning, commit.slots);
    if (!status) install(&spawning, &commit);
    weft__commit_end(&commit);
    status = finish_change(world, status);
    for (uint32_t i = 0; i < spawning.resources.count; i++) {
        const struct staged_resource *const staged = &spawning.resources.at[i];
        if (staged->edit.attached) detach(&staged->resource->type, staged->edit.value, 0);
    }
    VEC_FREE(&world->memory, spawning.resources);
    VEC_FREE(&world->memory, spawning.given);
    VEC_FREE(&world->memory, spawning.entities);
    weft__change_set_end(&spawning.changes);
    return status;
}
