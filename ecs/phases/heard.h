// Whether a hook might hear of a change. A command that one might is applied alone.
#ifndef WEFT_ECS_PHASES_HEARD_H
#define WEFT_ECS_PHASES_HEARD_H

#include "ecs/storage/watch.h"

/// For a change to the bits or tags in `bloom`, or with EVERY_WATCHER to whether the row is active.
static inline bool hears_of_bits(const struct archetype *archetype, uint64_t bloom) {
    for (uint32_t i = 0; i < archetype->watches.count; i++) {
        const weft_query *const query = archetype->watches.at[i]->query;
        if (query->watching & WATCH_HOOKS && !is_deferred(query) &&
            (bloom == EVERY_WATCHER || query->test_bloom & bloom))
            return true;
    }
    return false;
}

/// For a move between archetypes, either of which may be NULL, that adds or removes the component
/// in `bloom`. `row` is the entity's, if nothing has changed it yet.
bool weft__hears_of_move(const struct archetype *from, const struct archetype *to, uint64_t bloom,
                         struct place row);

/// Whether the query watches the archetype, which may be NULL.
bool weft__is_watched_by(const struct archetype *archetype, const weft_query *query);

#endif
