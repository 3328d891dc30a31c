// Entities' names, and finding an entity by its parent and its name.
#ifndef WEFT_ECS_STORAGE_NAMES_H
#define WEFT_ECS_STORAGE_NAMES_H

#include "ecs/storage/pair_lists.h"

/// The payload of a name's pair. All after the text is zeros.
struct entity_name {
    char text[WEFT_MAX_ENTITY_NAME + 1];
};

/// NULL if it has none. It takes a living entity, or a slot.
static inline const char *entity_name(const weft_world *world, weft_entity entity) {
    const struct relation *const names = world->hierarchy.name;
    const uint32_t pair = names ? first_pair(names, BY_SOURCE, entity) : 0;
    return pair ? payload_of(names, pair) : NULL;
}

/// Why a text cannot be a name, as a phrase to follow "the name", with its status. NULL and ""
/// give a name of zeros.
weft_status weft__name_from(struct entity_name *name, const char *text, const char **fault);

/// Whether the bytes are a name as weft__name_from() makes it, and not the empty one.
bool weft__is_name(const char *payload);

/// The child of a living entity, or with 0 the root, that has the name; else 0. Readers may call
/// this together.
weft_entity weft__named_child(const weft_world *world, weft_entity parent, const char *name);

/// weft_lookup(), from a living entity or 0.
weft_entity weft__follow_path(const weft_world *world, weft_entity from, const char *path);

/// Refuses, with a report, to let the entity have this name under this parent if another has it.
weft_status weft__check_name_free(const weft_world *world, weft_entity entity, weft_entity parent,
                                  const char *name);

void weft__name_index_add(const weft_world *world, uint32_t slot);

/// Call this whenever the slot's name or parent may have changed.
static inline void names_note(const weft_world *world, const struct relation *changed,
                              uint32_t slot) {
    const struct hierarchy *const hierarchy = &world->hierarchy;
    if (hierarchy->name && (changed == hierarchy->name || changed == hierarchy->parent) &&
        atomic_load_explicit(&hierarchy->name->names_indexed, memory_order_relaxed))
        weft__name_index_add(world, slot);
}

#endif
