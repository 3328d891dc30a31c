// The making and ending of entities. The rules of change.h hold here too.
#ifndef WEFT_ECS_CHANGE_SPAWN_H
#define WEFT_ECS_CHANGE_SPAWN_H

#include "ecs/storage/place.h"

/// Checks the values too.
weft_status weft__spawn(weft_world *world, const weft_value *values, size_t value_count,
                        weft_entity *entity);

weft_status weft__spawn_many(weft_world *world, size_t count, const weft_value *values,
                             size_t value_count, weft_entity *entities);

/// Also despawns the sources that relations tie to it.
weft_status weft__despawn(weft_world *world, weft_entity entity, struct place place);

#endif
