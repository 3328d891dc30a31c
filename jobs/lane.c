// Adds and leases lanes. A lane lasts as long as its pool, so any thread may walk the list.
#include "jobs/lane.h"

struct worker *weft__lane_add(struct thread_group *threads) {
    struct worker *lane = weft__workers_allocate(threads, 1);
    if (!lane) return NULL;
    weft__worker_init(lane, threads, threads->size);
    atomic_init(&lane->leased, true);
    struct worker *head = atomic_load(&threads->lanes);
    do lane->next_lane = head;
    while (!atomic_compare_exchange_weak(&threads->lanes, &head, lane));
    return lane;
}

static struct worker *lease_empty(const struct thread_group *threads) {
    for (struct worker *lane = atomic_load(&threads->lanes); lane; lane = lane->next_lane) {
        if (deque_size(&lane->deque) || !lane_try_lease(lane)) continue;
        if (deque_size(&lane->deque) == 0) return lane;
        lane_release(lane);
    }
    return NULL;
}

// Another thread may hold the lane for a moment, in search of an empty lane or a stack. Detached
// jobs must queue behind the earlier ones, so for them this waits until the lane is released.
static bool lease_again(struct worker *lane, uintptr_t last_user) {
    while (RELAXED(&lane->last_user) == last_user) {
        if (lane_try_lease(lane)) {
            if (RELAXED(&lane->last_user) == last_user) return true;
            lane_release(lane); // Another thread uses it now, and may be waiting for it.
        } else if (last_user & HOLDS_DETACHED) {
            weft__os_yield();
        } else {
            break;
        }
    }
    return false;
}

// A thread gets its last lane back, so that it finds the jobs that it left there. Any thread may
// take an empty lane, so the lanes of threads that have ended are reused.
struct worker *weft__lane_lease(struct thread_group *threads, bool detached) {
    uintptr_t last_user =
        (uintptr_t)thread_identity(threads->pool) | (detached ? HOLDS_DETACHED : 0);
    struct worker *head = atomic_load(&threads->lanes), *lane;
    for (lane = head; lane; lane = lane->next_lane)
        if (lease_again(lane, last_user)) return lane;
    lane = lease_empty(threads);
    if (!lane) lane = weft__lane_add(threads);
    for (struct worker *other = head; !lane && other; other = other->next_lane)
        if (lane_try_lease(other)) lane = other;
    if (lane) atomic_store_explicit(&lane->last_user, last_user, memory_order_relaxed);
    return lane;
}
