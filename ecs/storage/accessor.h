// The tables behind weft_accessor_get(). Each has an entry for every chunk that a record can name.
#ifndef WEFT_ECS_STORAGE_ACCESSOR_H
#define WEFT_ECS_STORAGE_ACCESSOR_H

#include "ecs/core/state.h"

/// Finds or makes the component's accessor; NULL if there is no memory. Running systems may call
/// this together.
const weft_accessor *weft__accessor_of(weft_world *world, uint32_t component);

/// Makes room in every accessor for one more chunk.
bool weft__accessors_reserve(weft_world *world);

/// Tell every accessor of a chunk that is new or has moved, and that the records have moved.
void weft__accessors_follow_chunk(const weft_world *world, const struct chunk *chunk);
void weft__accessors_follow_records(const weft_world *world);

void weft__accessors_free(weft_world *world);

#endif
