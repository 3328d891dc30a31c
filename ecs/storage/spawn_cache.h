// The lists of components that have been spawned, each checked and found in its archetype.
#ifndef WEFT_ECS_STORAGE_SPAWN_CACHE_H
#define WEFT_ECS_STORAGE_SPAWN_CACHE_H

#include "ecs/core/state.h"

struct cached_spawn {
    struct archetype *archetype;
    struct cached_spawn *successor; // The list that was spawned after this one, last time.
    size_t count;
    struct spawn_column {
        uint64_t id;
        const struct column *column;
    } values[]; // In the order that the spawn gave them.
};

ALWAYS_INLINE bool is_spawn_of(const struct cached_spawn *cached, const weft_value *values,
                               size_t count) {
    if (UNLIKELY(cached->count != count)) return false;
    for (size_t i = 0; i < count; i++) {
        const struct spawn_column known = cached->values[i];
        if (UNLIKELY(values[i].component.id != known.id)) return false;
        if (UNLIKELY(values[i].size != known.column->size) && (values[i].data || values[i].size))
            return false;
    }
    return true;
}

/// Returns the list of these components in this order, if it is known and the sizes are right, or
/// NULL. The list becomes the latest.
const struct cached_spawn *weft__spawn_cache_find(weft_world *world, const weft_value *values,
                                                  size_t count);

/// weft__spawn_cache_find(), which first tries the list that followed the latest one last time.
ALWAYS_INLINE const struct cached_spawn *find_spawn(weft_world *world, const weft_value *values,
                                                    size_t count) {
    if (LIKELY(world->latest_spawn && values)) {
        struct cached_spawn *const expected = world->latest_spawn->successor;
        if (LIKELY(is_spawn_of(expected, values, count))) return world->latest_spawn = expected;
    }
    return weft__spawn_cache_find(world, values, count);
}

/// Adds checked values that find_spawn() does not know. NULL if there is no memory.
const struct cached_spawn *weft__spawn_cache_add(weft_world *world, struct archetype *archetype,
                                                 const weft_value *values, size_t count);

void weft__spawn_cache_clear(weft_world *world);

#endif
