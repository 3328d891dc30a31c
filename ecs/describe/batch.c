// Spawning a batch, as one change set. Its pairs are made just before that is installed, so that
// entry hooks find them; their sources are all new, so a refusal is undone by ending them.
#include <weft/batch.h>

#include "ecs/change/apply.h"
#include "ecs/change/change.h"
#include "ecs/change/commit_install.h"
#include "ecs/change/commit_prepare.h"
#include "ecs/core/buffer.h"
#include "ecs/core/check.h"
#include "ecs/describe/contents.h"
#include "ecs/storage/relation.h"

static const char call[] = "weft_spawn_batch";

struct staged_resource {
    struct resource *resource;
    struct component_change edit;
};

struct batch {
    weft_world *world;
    weft_batch_desc desc;
    struct change_set changes;
    VEC(struct entity_change *) entities;
    VEC(struct staged_resource) resources;
    char *payload; // Room for any of the pairs'.
    size_t payload_size;
};

static weft_status no_memory(const struct batch *batch) {
    return weft__no_memory(batch->world, "spawn a batch");
}

/// NULL unless it is one of the batch's.
static struct entity_change *change_of(const struct batch *batch, weft_entity entity) {
    const weft_entity nth = entity - WEFT_BATCH_ENTITY(0);
    return nth < batch->entities.count ? batch->entities.at[nth] : NULL;
}

static weft_entity real_id(weft_entity entity, const void *batch) {
    const struct entity_change *const change = change_of(batch, entity);
    return change ? change->entity : entity;
}

static weft_entity resolve_saved(weft_entity entity, const void *arg) {
    const weft_batch_desc *const desc = arg;
    return entity && desc->resolve ? desc->resolve(entity, desc->user) : entity;
}

static bool has_form(const struct type *type, const weft_batch_part *part) {
    if (part->size && !part->data) return false;
    if (type->element)
        return part->form == WEFT_BATCH_ELEMENTS && !(part->size % type->element->size);
    switch (part->form) {
    case WEFT_BATCH_VALUE: return fits(type, part->data, part->size);
    case WEFT_BATCH_COPY: return type->desc.copy && part->data && part->size == type->size;
    case WEFT_BATCH_SAVED: return type->desc.load != NULL;
    default: return false;
    }
}

static weft_status check_part(const struct batch *batch, const weft_batch_part *part) {
    const weft_world *const world = batch->world;
    if ((size_t)part->kind > WEFT_KIND_RELATION || part->kind == WEFT_KIND_QUEUE) {
        return weft__fail(world, WEFT_ERR_INVALID,
                          "%s takes only components, tags, pairs and resources", call);
    }
    const enum kind kind = weft__inner_kind(part->kind);
    if (!is_handle(world, kind, part->id)) return weft__bad_handle(world, kind, part->id, call);
    if (kind != KIND_RESOURCE && !change_of(batch, part->entity)) {
        return weft__fail(world, WEFT_ERR_INVALID,
                          "%s got a part whose entity is not a WEFT_BATCH_ENTITY below its count",
                          call);
    }
    if (kind == KIND_RELATION && !change_of(batch, part->target) &&
        !locate(world, part->target).chunk) {
        return weft__dead_entity(world, part->target, call);
    }
    if (kind == KIND_TAG) return WEFT_OK;
    const struct type *const type = type_at(world, kind, handle_index(part->id));
    if (has_form(type, part)) return WEFT_OK;
    return weft__fail(world, WEFT_ERR_SIZE, "%s got %s in a form or a size that it does not have",
                      call, type->named.name);
}

static void copy_part(char *to, const struct type *type, const weft_batch_part *part) {
    if (part->form == WEFT_BATCH_VALUE && part->size) {
        memcpy(to, part->data, part->size);
    } else {
        memset(to, 0, type->size);
    }
}

static weft_status make_value(const struct batch *batch, const struct type *type,
                              const weft_batch_part *part, struct component_change *edit) {
    weft_world *const world = batch->world;
    const weft_component_desc *const desc = &type->desc;
    copy_part(edit->value, type, part);
    if (part->form == WEFT_BATCH_ELEMENTS) {
        const weft_status status = weft_elements_splice(
            world, edit->value, shape_of(type), 0, 0, part->data, part->size / type->element->size);
        if (status) return status;
    } else if (part->form == WEFT_BATCH_COPY && !desc->copy(edit->value, part->data, desc->user)) {
        return weft__fail(world, WEFT_ERR_FAILED, "the copy hook of %s failed", desc->name);
    } else if (part->form == WEFT_BATCH_SAVED) {
        if (!desc->load(edit->value, part->data ? part->data : "", part->size, desc->user)) {
            return weft__fail(world, WEFT_ERR_FAILED, "the load hook of %s refused a value",
                              desc->name);
        }
        // As under an iteration, `resolve` is refused whatever would upset the batch.
        world->iterating++;
        (void)weft__map_entities(type, edit->value, resolve_saved, &batch->desc);
        world->iterating--;
    }
    edit->attached = part->form != WEFT_BATCH_VALUE;
    edit->action = SET_VALUE;
    return WEFT_OK;
}

static weft_status given_twice(const struct batch *batch, const struct type *type) {
    return weft__fail(batch->world, WEFT_ERR_DUPLICATE, "%s got two values of %s for one place",
                      call, type->named.name);
}

static weft_status stage_component(struct batch *batch, const weft_batch_part *part) {
    const uint32_t index = handle_index(part->id);
    const struct type *const type = type_at(batch->world, KIND_COMPONENT, index);
    if (part->disabled && type->desc.resident) return weft__refuse_resident(batch->world, index);
    struct component_change *const edit =
        weft__component_change_of(&batch->changes, change_of(batch, part->entity), index, true);
    if (!edit) return no_memory(batch);
    if (edit->action == SET_VALUE) return given_twice(batch, type);
    edit->enabled = part->disabled ? TURN_OFF : TURN_ON;
    return make_value(batch, type, part, edit);
}

static weft_status stage_resource(struct batch *batch, const weft_batch_part *part) {
    struct resource *const resource =
        (struct resource *)named_at(batch->world, KIND_RESOURCE, handle_index(part->id));
    const struct type *const type = &resource->type;
    for (uint32_t i = 0; i < batch->resources.count; i++) {
        if (batch->resources.at[i].resource == resource) return given_twice(batch, type);
    }
    const struct staged_resource staged = {
        resource, {.value = weft__bump_take(&batch->changes.bump, type->size, type->alignment)}};
    if (!staged.edit.value || !VEC_PUSH(&batch->world->memory, batch->resources, staged))
        return no_memory(batch);
    return make_value(batch, type, part, &batch->resources.at[batch->resources.count - 1].edit);
}

static weft_status stage_part(struct batch *batch, const weft_batch_part *part) {
    const weft_status status = check_part(batch, part);
    if (status) return status;
    if (part->kind == WEFT_KIND_COMPONENT) return stage_component(batch, part);
    if (part->kind == WEFT_KIND_RESOURCE) return stage_resource(batch, part);
    if (part->kind == WEFT_KIND_RELATION) {
        batch->payload_size = max_size(batch->payload_size, part->size);
        return WEFT_OK;
    }
    return weft__entity_change_tag(&batch->changes, change_of(batch, part->entity),
                                   handle_index(part->id), true)
               ? WEFT_OK
               : no_memory(batch);
}

static weft_status stage(struct batch *batch) {
    const weft_batch_desc *const desc = &batch->desc;
    if (desc->count > batch->world->max_entities - batch->world->alive) {
        return weft__fail(batch->world, WEFT_ERR_LIMIT,
                          "%zu more entities would pass the world's limit of %u; despawn some, or "
                          "raise its max_entities",
                          desc->count, batch->world->max_entities);
    }
    if (!VEC_RESERVE(&batch->world->memory, batch->entities, desc->count)) return no_memory(batch);
    for (size_t i = 0; i < desc->count; i++) {
        struct entity_change *const change = weft__entity_change_add(&batch->changes, 0);
        if (!change) return no_memory(batch);
        change->spawns = true;
        change->active = desc->inactive && desc->inactive[i] ? TURN_OFF : TURN_ON;
        batch->entities.at[batch->entities.count++] = change;
    }
    weft_status status = WEFT_OK;
    for (size_t i = 0; !status && i < desc->part_count; i++)
        status = stage_part(batch, &desc->parts[i]);
    if (status) return status;
    batch->payload = weft__bump_take(&batch->changes.bump, batch->payload_size, 1);
    return batch->payload ? WEFT_OK : no_memory(batch);
}

static void end_pairs(const struct batch *batch, size_t parts) {
    while (parts--) {
        const weft_batch_part *const part = &batch->desc.parts[parts];
        if (part->kind != WEFT_KIND_RELATION) continue;
        struct relation *const relation = relation_at(batch->world, handle_index(part->id));
        const uint32_t pair =
            weft__pair_find(relation, real_id(part->entity, batch), real_id(part->target, batch));
        if (pair) weft__pair_erase(batch->world, relation, pair);
    }
}

static weft_status make_pairs(const struct batch *batch, uint32_t slots) {
    weft_world *const world = batch->world;
    for (size_t i = 0; i < batch->desc.part_count; i++) {
        const weft_batch_part *const part = &batch->desc.parts[i];
        if (part->kind != WEFT_KIND_RELATION) continue;
        struct relation *const relation = relation_at(world, handle_index(part->id));
        if (part->size) {
            memcpy(batch->payload, part->data, part->size);
            (void)weft__map_entities(&relation->type, batch->payload, real_id, batch);
        }
        const weft_status status =
            weft__pairs_reserve(world, relation, 1, slots)
                ? weft__pair_put(world, relation, real_id(part->entity, batch),
                                 real_id(part->target, batch), part->size ? batch->payload : NULL)
                : no_memory(batch);
        if (!status) continue;
        end_pairs(batch, i);
        return status;
    }
    return WEFT_OK;
}

static void install(struct batch *batch, struct commit *commit) {
    for (uint32_t i = 0; i < batch->resources.count; i++) {
        struct staged_resource *const staged = &batch->resources.at[i];
        const struct type *const type = &staged->resource->type;
        (void)weft__map_entities(type, staged->edit.value, real_id, batch);
        if (staged->edit.attached) detach(type, staged->resource->value, 0);
        memcpy(staged->resource->value, staged->edit.value, type->size);
        staged->edit.attached = false;
    }
    weft__change_set_map(&batch->changes, real_id, batch);
    for (uint32_t i = 0; batch->desc.entities && i < batch->entities.count; i++)
        batch->desc.entities[i] = batch->entities.at[i]->entity;
    weft__commit_install(commit);
}

weft_status weft_spawn_batch_sized(weft_world *world, const weft_batch_desc *desc,
                                   size_t desc_size) {
    struct batch batch = {.world = world};
    weft_status status = weft__check_idle(world, call);
    if (!status)
        status = weft__read_desc(world, &batch.desc, sizeof batch.desc, desc, desc_size, call);
    if (!status && batch.desc.part_count)
        status = weft__check_given(world, batch.desc.parts, "parts", call);
    if (status) return status;
    weft__change_set_begin(&batch.changes, world);
    struct commit commit = {.world = world, .changes = &batch.changes, .subject = "the batch"};
    status = stage(&batch);
    if (!status) status = weft__commit_prepare(&commit);
    if (!status) status = make_pairs(&batch, commit.slots);
    if (!status) install(&batch, &commit);
    weft__commit_end(&commit);
    status = finish_change(world, status);
    for (uint32_t i = 0; i < batch.resources.count; i++) {
        const struct staged_resource *const staged = &batch.resources.at[i];
        if (staged->edit.attached) detach(&staged->resource->type, staged->edit.value, 0);
    }
    VEC_FREE(&world->memory, batch.resources);
    VEC_FREE(&world->memory, batch.entities);
    weft__change_set_end(&batch.changes);
    return status;
}
