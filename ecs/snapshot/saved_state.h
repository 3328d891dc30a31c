// The schedulers' part of a snapshot. Each piece is filed under a key that comes from names alone.
#ifndef WEFT_ECS_SNAPSHOT_SAVED_STATE_H
#define WEFT_ECS_SNAPSHOT_SAVED_STATE_H

#include "ecs/snapshot/image.h"

/// `earlier` counts the world's older schedulers of the same name. A null name is an empty one.
uint64_t weft__sched_key(const char *name, uint32_t earlier);

/// Its lags and locals are zeroed. Returns NULL without a report.
struct saved_state *weft__saved_state_create(const weft_world *schema_world, uint64_t key,
                                             const char *name, uint32_t lag_count,
                                             size_t locals_size);
const struct saved_state *weft__saved_state_find(const weft_snapshot *snapshot, uint64_t key);

bool weft__states_take(const weft_world *world, weft_snapshot *snapshot);

/// The streams must be in place.
void weft__states_restore(const weft_world *world, const weft_snapshot *snapshot);

/// The sum of the keys of the archetype's watchers that are part of the state.
uint64_t weft__watchers_of(const struct archetype *archetype);

bool weft__marks_take(const weft_world *schema_world, struct snapshot_chunk *stored,
                      const struct chunk *chunk);

/// Gives a chunk whose rows are in place the stored marks, or else those of new watchers. `stored`
/// may be NULL.
void weft__marks_restore(const struct chunk *chunk, const struct snapshot_chunk *stored);

/// A scheduler of the snapshot's that had ticked, and whose name none of the world's has; or NULL.
const struct saved_state *weft__missing_sched(const weft_world *world,
                                              const weft_snapshot *snapshot);

/// Puts the states, and the lags of each, in the order of their keys.
void weft__states_sort(weft_snapshot *snapshot);

/// A key that a file may have for a system, a stream or a component's stamps.
struct saved_key {
    uint64_t saved, present;
    const struct system_state *system; // NULL for the others.
    const char *former;                // The name that `saved` comes from, if the two differ.
    uint32_t rank;                     // Among a system's names, of which the present one is first.
};

struct saved_keys {
    VEC(struct saved_key) list;
};

/// Lists those of all systems, and of all former names. Either way, the caller frees the list.
bool weft__saved_keys_list(const weft_world *world, struct saved_keys *keys);
const struct saved_key *weft__saved_key_find(const struct saved_keys *keys, uint64_t saved);

static inline uint64_t present_key(const struct saved_keys *keys, uint64_t saved) {
    const struct saved_key *const key = weft__saved_key_find(keys, saved);
    return key ? key->present : saved;
}

#endif
