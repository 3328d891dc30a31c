// The making and ending of entities. The rules of change.h hold here too.
#ifndef WEFT_ECS_CHANGE_SPAWN_H
#define WEFT_ECS_CHANGE_SPAWN_H

#include "ecs/storage/place.h"

/// Checks the values too.
weft_status weft__spawn(weft_world *world, const weft_value *values, size_t value_count,
                        weft_entity *entity);

weft_status weft__spawn_many(weft_world *world, size_t count, const weft_value *values,
                             size_t value_count, weft_entity *entities);

/// Takes rows of one chunk, from next_row() on, and gives them the next ids. There must be room.
/// Their values, the clock and the watchers are left to the caller.
void weft__spawn_rows(weft_world *world, struct place first, uint32_t count);

/// Also despawns the sources that relations tie to it.
weft_status weft__despawn(weft_world *world, weft_entity entity, struct place place);

/// Despawns whole cascades, listed by weft__cascade_add(), for which there is room.
weft_status weft__despawn_listed(weft_world *world, const weft_entity *entities, size_t count);

#endif
