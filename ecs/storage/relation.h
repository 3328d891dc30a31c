// The pairs of a relation.
#ifndef WEFT_ECS_STORAGE_RELATION_H
#define WEFT_ECS_STORAGE_RELATION_H

#include "ecs/storage/pair_lists.h"

// These take living entities, or those that are about to be made. They tell no watcher.

uint32_t weft__pair_find(const struct relation *relation, weft_entity source, weft_entity target);

/// Makes room for `pairs` more pairs among the first `slots` entity slots.
bool weft__pairs_reserve(weft_world *world, struct relation *relation, size_t pairs, size_t slots);

/// Makes the pair or replaces its payload (NULL: zeros), by the relation's rules, and reports a
/// failure.
weft_status weft__pair_put(weft_world *world, struct relation *relation, weft_entity source,
                           weft_entity target, const void *payload);

/// Makes a pair for which there is room, and which is known to be new and within the rules. Returns
/// its payload, a copy of the one given.
char *weft__pair_append(weft_world *world, struct relation *relation, weft_entity source,
                        weft_entity target, const void *payload);

/// For a relation that was filled by weft__pair_append() from a file. False if there is no memory.
bool weft__pairs_merge_repeats(weft_world *world, struct relation *relation);

/// Ends a pair, whatever the rules for names say.
void weft__pair_erase(weft_world *world, struct relation *relation, uint32_t pair);

/// Tells the next snapshot that the pair has changed.
static inline void mark_pair(struct relation *relation, uint32_t pair) {
    relation->pair_versions.at[pair >> PAIR_PAGE_BITS] = 0;
    relation->dirty = true;
}

/// Only a free pair has no previous one.
static inline bool is_free_pair(const struct relation *relation, uint32_t index) {
    return !relation->pairs.at[index].previous[BY_AGE];
}

static inline void free_pair(struct relation *relation, uint32_t index) {
    relation->pairs.at[index].next[BY_AGE] = relation->free_pair;
    relation->pairs.at[index].previous[BY_AGE] = 0;
    relation->free_pair = index;
}

/// Takes a pair's index, for which there is room.
static inline uint32_t take_pair(struct relation *relation) {
    const uint32_t index = relation->free_pair;
    if (index) {
        relation->free_pair = relation->pairs.at[index].next[BY_AGE];
        return index;
    }
    if (!relation->pairs.count) relation->pairs.count = 1;
    return relation->pairs.count++;
}

/// Starts a slot's BY_SOURCE or BY_TARGET list at the pair.
static inline void set_first_pair(struct relation *relation, enum ring ring, uint32_t slot,
                                  uint32_t pair) {
    relation->heads.at[slot].first[ring] = pair;
    relation->head_versions.at[slot >> HEAD_PAGE_BITS] = 0;
}

/// Updates what is derived from a slot's pairs, after those have been overwritten.
void weft__source_restored(weft_world *world, struct relation *relation, uint32_t slot);

/// Ends a dying entity's pairs. Sources that must follow it, and after them those whose watchers
/// must be told, come from weft__next_pending_source() while the world has `pending_despawns`; they
/// may have died in the meantime.
void weft__relations_forget(weft_world *world, weft_entity entity);
void weft__relation_forget(weft_world *world, struct relation *relation, weft_entity entity);
weft_entity weft__next_pending_source(weft_world *world, const struct relation **relation);

/// Ends all pairs, and frees their memory.
void weft__relation_clear(weft_world *world, struct relation *relation);

#endif
