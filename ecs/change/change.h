// Changes to entities, as the world's owner makes them, at once or for a command.
//
// Handles and sizes have been checked, and `place` is a living entity's. Each change reports its
// own failure, and then has changed nothing. Each fires its hooks, but leaves what they queue to
// the caller.
#ifndef WEFT_ECS_CHANGE_CHANGE_H
#define WEFT_ECS_CHANGE_CHANGE_H

#include "ecs/storage/place.h"

/// NULL data means zeros. Without `replace`, a present component is left alone.
weft_status weft__set_component(weft_world *world, weft_entity entity, struct place place,
                                uint32_t component, const void *data, bool replace);
weft_status weft__remove(weft_world *world, weft_entity entity, struct place place,
                         uint32_t component);

/// The same two, for a caller that has found the edge from the entity's archetype.
weft_status weft__add_along(weft_world *world, weft_entity entity, struct place place,
                            const struct archetype_edge *edge, const void *data);
weft_status weft__remove_along(weft_world *world, weft_entity entity, struct place place,
                               const struct archetype_edge *edge);

weft_status weft__toggle(weft_world *world, weft_entity entity, struct place place,
                         uint32_t component, bool enable);
void weft__activate(weft_world *world, weft_entity entity, struct place place, bool active);
weft_status weft__tag(weft_world *world, weft_entity entity, struct place place, uint32_t tag,
                      bool present);

/// weft__remove(), which moves the row even for a resident component.
weft_status weft__remove_column(weft_world *world, weft_entity entity, struct place place,
                                uint32_t component);

/// Removes the resident component of that column.
weft_status weft__mark_absent(weft_world *world, weft_entity entity, struct place place,
                              uint32_t column);

/// Reports an attempt to disable a resident component.
weft_status weft__refuse_resident(const weft_world *world, uint32_t component);

#endif
