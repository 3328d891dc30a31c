// Which of a world's entities mirror which of a sender's.
#ifndef WEFT_ECS_SNAPSHOT_MIRRORS_H
#define WEFT_ECS_SNAPSHOT_MIRRORS_H

#include "ecs/snapshot/schema.h"

struct mirror {
    weft_entity remote; // 0 in an unused one.
    weft_entity local;  // 0 until it has one. It stays when the world despawns that entity.
    uint32_t next_unused;
    bool leaving; // In the delta that is being applied.
};

enum { PAGE_MIRRORS = 128 };

struct mirror_page {
    refcount references;
    struct mirror at[PAGE_MIRRORS];
};

/// Mirrors by number. Snapshots share a list, and lists share pages; what is shared never changes.
struct mirror_list {
    refcount references;
    uint32_t count;        // Used and unused.
    uint32_t first_unused; // Or NO_INDEX.
    VEC(struct mirror_page *) pages;
};

/// All that a snapshot keeps of a replica.
struct mirror_state {
    uint64_t identity;        // What the last delta led to; 0 before the first.
    struct mirror_list *list; // NULL if it is empty.
};

struct mirrors {
    weft_world *world;
    uint64_t serial; // Tells it from the world's other replicas.
    struct mirror_state state;
    struct hash_table by_remote, by_local; // To a mirror's number, plus 1.
};

static inline uint32_t mirror_count(const struct mirror_list *list) {
    return list ? list->count : 0;
}

static inline const struct mirror *mirror_at(const struct mirror_list *list, uint32_t number) {
    return &list->pages.at[number / PAGE_MIRRORS]->at[number % PAGE_MIRRORS];
}

static inline struct mirror_state retain_mirror_state(struct mirror_state state) {
    if (state.list) ref_add(&state.list->references);
    return state;
}

void weft__mirror_state_release(const weft_allocator *memory, struct mirror_state state);

/// Looks an id up in either table, and returns a number or NO_INDEX. During a full delta a
/// sender's id has two mirrors, of which this gives the new one.
uint32_t weft__mirror_find(const struct mirrors *mirrors, const struct hash_table *table,
                           weft_entity id);

// These fail, without a report, if there is no memory.

/// Returns the new mirror's number, or NO_INDEX.
uint32_t weft__mirror_add(struct mirrors *mirrors, weft_entity remote);
bool weft__mirror_set_local(struct mirrors *mirrors, uint32_t number, weft_entity local);
bool weft__mirror_set_leaving(struct mirrors *mirrors, uint32_t number);

/// The mirror must be leaving.
void weft__mirror_drop(struct mirrors *mirrors, uint32_t number);

/// Goes to a state that these mirrors have had, or to the empty one. It needs no memory, and its
/// cost follows the pages that differ.
void weft__mirrors_restore(struct mirrors *mirrors, struct mirror_state state);

void weft__mirrors_free(struct mirrors *mirrors);

#endif
