// The memory of an archetype's chunks, and of their watchers' marks.
#ifndef WEFT_ECS_STORAGE_CHUNK_H
#define WEFT_ECS_STORAGE_CHUNK_H

#include "ecs/core/query_state.h"
#include "ecs/core/state.h"

/// Makes room for `rows` rows in all, with every watcher's marks, and reports a failure. It may
/// move the world's chunk table, and an only slab.
weft_status weft__chunks_reserve(weft_world *world, struct archetype *archetype, size_t rows);

/// Frees the spare chunks, and shrinks an only slab.
void weft__chunks_trim(weft_world *world, struct archetype *archetype);

/// Bytes in the block of one chunk's marks.
size_t weft__marks_size(const struct match *match, uint32_t capacity);

/// Gives a watching match marks for each of its archetype's chunks; or frees all but `keep`.
bool weft__marks_reserve(weft_world *world, struct match *match);

void weft__marks_trim(weft_world *world, struct match *match, uint32_t keep);

/// Closes the gaps in the world's table of chunks, and shrinks it.
void weft__chunks_renumber(weft_world *world);

#endif
