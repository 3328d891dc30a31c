// Memory for a refused call to return when the world's allocator has none. Its caller will not
// check for NULL, so this comes from the C library's heap, and at last from a buffer that was set
// aside.
#ifndef WEFT_ECS_CORE_DUMMY_H
#define WEFT_ECS_CORE_DUMMY_H

#include "ecs/core/state.h"

/// Sets aside a buffer of at least this size. Its pages are never touched unless it is used.
bool weft__dummy_reserve(weft_world *world, size_t size);
/// Returns zeroed memory that lasts until weft__dummies_free(). Any thread may call it.
void *weft__dummy_take(weft_world *world, size_t size);
/// Frees what was taken, and with `all` what was set aside.
void weft__dummies_free(weft_world *world, bool all);

#endif
