// Built-in things are registered like any other, so a world that never uses them has none.
#include "ecs/storage/builtin.h"

#include "ecs/core/check.h"
#include "ecs/core/registry.h"
#include "ecs/storage/names.h"

struct relation *weft__relation_create(weft_world *world, const weft_relation_desc *desc) {
    weft_component_desc layout =
        weft__plain_desc(desc->name, desc->size, desc->alignment, desc->fields);
    layout.details = desc->details;
    struct relation *const relation =
        (struct relation *)weft__type_create(world, KIND_RELATION, &layout);
    if (!relation) return NULL;
    const weft_component_desc *const resolved = &relation->type.desc;
    relation->desc = *desc;
    relation->desc.name = resolved->name;
    relation->desc.alignment = resolved->alignment;
    relation->desc.details = resolved->details;
    memcpy(relation->desc.fields, resolved->fields, sizeof resolved->fields);
    relation->despawn_sources = desc->despawn_sources || desc->despawn_sources_first;
    relation->despawn_sources_first = desc->despawn_sources_first;
    relation->exclusive = desc->exclusive;
    relation->acyclic = desc->acyclic;
    relation->dirty = true;
    weft__register(world, KIND_RELATION, &relation->type.named);
    if (!relation->despawn_sources) return relation;
    struct relation **link = &world->hierarchy.cascading;
    while (*link && strcmp((*link)->type.named.name, desc->name) < 0)
        link = &(*link)->next_cascading;
    relation->next_cascading = *link;
    return *link = relation;
}

/// Why a descriptor that is known to be good was refused.
static weft_status refusal(const weft_world *world, enum kind kind, const char *name) {
    if (type_named(world, kind, name)) return WEFT_ERR_DUPLICATE;
    return count_of_kind(world, kind) == WEFT_MAX_COMPONENTS ? WEFT_ERR_LIMIT : WEFT_ERR_NO_MEMORY;
}

weft_status weft__register_hierarchy(weft_world *world) {
    static const weft_relation_desc parent = {.name = WEFT_PARENT_RELATION,
                                              .exclusive = true,
                                              .acyclic = true,
                                              .despawn_sources_first = true};
    static const weft_relation_desc name = {
        .name = WEFT_NAME_RELATION,
        .size = sizeof(struct entity_name),
        .alignment = 1,
        .fields = {WEFT_FIELD(struct entity_name, text, WEFT_STRING)}};
    struct hierarchy *const hierarchy = &world->hierarchy;
    if (!hierarchy->parent) hierarchy->parent = weft__relation_create(world, &parent);
    if (!hierarchy->parent) return refusal(world, KIND_RELATION, parent.name);
    if (!hierarchy->name) hierarchy->name = weft__relation_create(world, &name);
    return hierarchy->name ? WEFT_OK : refusal(world, KIND_RELATION, name.name);
}

weft_status weft__register_prefab(weft_world *world) {
    static const weft_component_desc marker = {.name = WEFT_PREFAB_MARKER};
    if (world->hierarchy.prefab) return WEFT_OK;
    struct type *const type = weft__type_create(world, KIND_COMPONENT, &marker);
    if (!type) return refusal(world, KIND_COMPONENT, marker.name);
    weft__register(world, KIND_COMPONENT, &type->named);
    world->hierarchy.prefab = (struct component *)type;
    return WEFT_OK;
}

bool weft__is_builtin(enum kind kind, const char *name) {
    if (kind == KIND_COMPONENT) return strcmp(name, WEFT_PREFAB_MARKER) == 0;
    return kind == KIND_RELATION &&
           (strcmp(name, WEFT_PARENT_RELATION) == 0 || strcmp(name, WEFT_NAME_RELATION) == 0);
}

weft_status weft__register_builtin(weft_world *world, enum kind kind, const char *name) {
    if (!weft__is_builtin(kind, name) || type_named(world, kind, name)) return WEFT_OK;
    return kind == KIND_COMPONENT ? weft__register_prefab(world) : weft__register_hierarchy(world);
}
