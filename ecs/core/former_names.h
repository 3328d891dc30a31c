// The names that older files have for registered things, and the names of dropped ones.
#ifndef WEFT_ECS_CORE_FORMER_NAMES_H
#define WEFT_ECS_CORE_FORMER_NAMES_H

#include "ecs/core/state.h"

/// The item need not be registered yet. Reports a failure.
weft_status weft__former_name_add(weft_world *world, enum kind kind, struct named *item,
                                  const char *name);

/// Takes back the former names of the newest item, which was never registered.
void weft__former_names_trim(weft_world *world, enum kind kind, const struct named *item);

/// Gives a schema world the former names of the world's tags, and its dropped names.
weft_status weft__former_names_copy(weft_world *schema_world, const weft_world *world);
void weft__former_names_free(weft_world *world, enum kind kind);

/// The item that has or had the name, or NULL.
static inline struct named *item_known_as(const weft_world *world, enum kind kind,
                                          const char *name) {
    const struct registry *const registry = &world->registries[kind];
    struct named *const item = weft__table_find_name(&registry->names, name);
    if (item || !registry->formers.count) return item;
    const struct former_name *const former = weft__table_find_name(&registry->former_names, name);
    return former ? former->item : NULL;
}

/// Whether the name was given to weft_declare_dropped().
bool weft__is_dropped(const weft_world *world, const char *name);

#endif
