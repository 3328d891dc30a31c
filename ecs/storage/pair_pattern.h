// Making the same pairs among many groups of new entities. Their lists are worked out once.
#ifndef WEFT_ECS_STORAGE_PAIR_PATTERN_H
#define WEFT_ECS_STORAGE_PAIR_PATTERN_H

#include "ecs/storage/pair_lists.h"

/// Its arrays of two are by ring: BY_SOURCE and BY_TARGET.
struct pattern_pair {
    const weft_entity *ends[2]; // In each group.
    const char *payload;
    uint32_t next[2], previous[2]; // In the pattern.
    bool first[2];
    uint32_t index; // In the relation, for the group that is being made.
};

/// Puts a pair last in the list that starts at `*first`, which is NO_INDEX if that is empty.
void weft__pattern_link(struct pattern_pair *pattern, uint32_t nth, enum ring ring,
                        uint32_t *first);

/// As weft__pair_append() of each pair, group by group. The lists that they join must be empty, and
/// the relation's downward order must not be up to date.
void weft__pattern_append(weft_world *world, struct relation *relation,
                          struct pattern_pair *pattern, uint32_t length, size_t groups);

#endif
