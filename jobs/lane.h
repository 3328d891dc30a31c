// Lanes: the workers that threads lease for the length of a call.
#ifndef WEFT_JOBS_LANE_H
#define WEFT_JOBS_LANE_H

#include "jobs/state.h"

/// Returns a new lane, leased to the caller, or NULL without memory.
struct worker *weft__lane_add(struct thread_group *threads);
/// Returns NULL only if every lane is leased and there is no memory for another. A thread's
/// detached jobs get a different lane from the jobs that it may wait for.
struct worker *weft__lane_lease(struct thread_group *threads, bool detached);

static inline bool lane_try_lease(struct worker *lane) {
    // Acquire: pairs with lane_release.
    return !RELAXED(&lane->leased) &&
           !atomic_exchange_explicit(&lane->leased, true, memory_order_acquire);
}

static inline void lane_release(struct worker *lane) {
    WEFT_ASSERT(lane->is_lane && RELAXED(&lane->leased) && !lane->waits);
    atomic_store_explicit(&lane->leased, false, memory_order_release);
}

/// The common case of weft__lane_lease, for jobs that are not detached: leases the lane that this
/// thread used last, or returns NULL.
static ALWAYS_INLINE struct worker *lane_lease_last(const struct thread_group *threads,
                                                    struct worker *const *current_slot) {
    const uintptr_t user = (uintptr_t)current_slot;
    struct worker *lane = atomic_load(&threads->lanes);
    while (lane && RELAXED(&lane->last_user) != user) lane = lane->next_lane;
    if (UNLIKELY(!lane || !lane_try_lease(lane))) return NULL;
    if (LIKELY(RELAXED(&lane->last_user) == user)) return lane;
    lane_release(lane);
    return NULL;
}

#endif
