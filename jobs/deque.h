// A growing Chase-Lev deque of jobs. Its owner pushes and pops at the bottom, anyone steals from
// the top, and each job leaves exactly once. Modelled in test/models/deque.pml.
//
// The ordering sits on the operations because ThreadSanitizer does not model fences.
#ifndef WEFT_JOBS_DEQUE_H
#define WEFT_JOBS_DEQUE_H

#include "jobs/assertion.h"
#include "jobs/compiler.h"
#include "jobs/os.h"

#include <stdatomic.h>
#include <weft/jobs.h>

#define RELAXED(atomic) atomic_load_explicit(atomic, memory_order_relaxed)

enum { FIRST_RING_SLOTS = 256, FILTER_GROUPS = 8 };

struct job_group;

/// The root is only compared and never followed, so the group that it names may be gone.
struct job {
    weft_job_fn *fn;
    void *arg;
    struct job_group *group;      ///< NULL if nobody counts the job.
    const struct job_group *root; ///< The outermost group that cannot end before the job does.
};

// The lowest bit of a root marks the jobs that descend from an executor's task, and so from a tick.
enum { ROOT_IN_TICK = 1 };

static inline const struct job_group *root_in_tick(const struct job_group *root) {
    return root ? (const struct job_group *)((uintptr_t)root | ROOT_IN_TICK) : NULL;
}

static inline bool root_is_in_tick(const struct job_group *root) {
    return (uintptr_t)root & ROOT_IN_TICK;
}

static inline const struct job_group *root_unmarked(const struct job_group *root) {
    return (const struct job_group *)((uintptr_t)root & ~(uintptr_t)ROOT_IN_TICK);
}

/// Accepts the jobs that some group of the list cannot finish without. NULL accepts all.
struct job_filter {
    uint32_t count;
    bool ignores_roots; ///< Accepts only the groups' own jobs.
    bool skips_tasks;   ///< Refuses jobs with no group, such as an executor's tasks.
    const struct job_group *groups[FILTER_GROUPS];
};

/// Atomic because a thief that is about to lose its race may read a slot while it is rewritten.
struct deque_slot {
    _Atomic(weft_job_fn *) fn;
    _Atomic(void *) arg;
    _Atomic(struct job_group *) group;
    _Atomic(const struct job_group *) root;
};

/// An outgrown ring lasts as long as the deque, since a thief may still be reading it.
struct ring {
    int64_t mask;
    struct deque_slot *slots;
    struct ring *older;
};

struct deque {
    // Both ends share a line: a thief reads both, and so does the owner.
    _Alignas(CACHE_LINE) _Atomic int64_t top;
    _Atomic int64_t bottom;
    _Atomic(struct ring *) ring;
    _Atomic bool pushing; ///< A job is about to appear, and its pusher may not see new sleepers.
    int64_t mask;         ///< The owner's copy of the ring's.
    struct deque_slot *slots; ///< The owner's copy of the ring's.
    _Alignas(CACHE_LINE) struct ring first_ring;
};

/// `slots` has room for FIRST_RING_SLOTS, and outlasts the deque.
void weft__deque_init(struct deque *deque, struct deque_slot *slots);
void weft__deque_free(struct deque *deque, const weft_allocator *allocator);

/// Owner only. Doubles the room; false without memory.
bool weft__deque_grow(struct deque *deque, const weft_allocator *allocator);

/// Takes the oldest job if the filter accepts it. May also fail for losing a race.
bool weft__deque_steal(struct deque *deque, const struct job_filter *filter, struct job *job);

/// Tells whether the filter accepts the oldest job, or with `at_bottom`, for the owner, the newest.
bool weft__deque_has_match(const struct deque *deque, const struct job_filter *filter,
                           bool at_bottom);

/// Owner only. Moves the accepted jobs to the bottom, and tells whether there were any. If so, the
/// deque looked empty meanwhile, and the caller must wake sleepers as after a push.
bool weft__deque_move_to_bottom(struct deque *deque, const struct job_filter *filter);

/// Owner only. Gives a new root to the run of the group's jobs at the bottom.
void weft__deque_reroot(struct deque *deque, const struct job_group *group,
                        const struct job_group *root);

static inline void slot_read(const struct deque_slot *slot, struct job *job) {
    job->fn = RELAXED(&slot->fn);
    job->arg = RELAXED(&slot->arg);
    job->group = RELAXED(&slot->group);
    job->root = RELAXED(&slot->root);
}

static inline void slot_write(struct deque_slot *slot, struct job job) {
    atomic_store_explicit(&slot->fn, job.fn, memory_order_relaxed);
    atomic_store_explicit(&slot->arg, job.arg, memory_order_relaxed);
    atomic_store_explicit(&slot->group, job.group, memory_order_relaxed);
    atomic_store_explicit(&slot->root, job.root, memory_order_relaxed);
}

/// Never misses a job that stays queued throughout the call.
static inline uint64_t deque_size(const struct deque *deque) {
    int64_t top = atomic_load(&deque->top);
    int64_t size = atomic_load(&deque->bottom) - top;
    return size > 0 ? (uint64_t)size : 0;
}

/// Owner only. Returns how many slots are taken, given the bottom.
static ALWAYS_INLINE int64_t deque_used(const struct deque *deque, int64_t bottom) {
    // Acquire: a thief's read of a slot comes before the slot's reuse.
    return bottom - atomic_load_explicit(&deque->top, memory_order_acquire);
}

/// Owner only.
static inline bool deque_has_room(const struct deque *deque) {
    return deque_used(deque, RELAXED(&deque->bottom)) <= deque->mask;
}

/// Owner only, with room.
static inline void deque_push(struct deque *deque, struct job job) {
    WEFT_ASSERT(deque_has_room(deque));
    int64_t bottom = RELAXED(&deque->bottom);
    slot_write(&deque->slots[bottom & deque->mask], job);
    // Publishes the slot, and precedes the pusher's look for sleepers: a thread that announces its
    // sleep either sees this job or is seen.
    atomic_store(&deque->bottom, bottom + 1);
}

/// Owner only, with room. A push with no fence of its own, in two halves. The caller must have a
/// full fence between them, and whoever takes a last look before sleeping must heed `pushing`.
static ALWAYS_INLINE void deque_begin_push(struct deque *deque) {
    atomic_store_explicit(&deque->pushing, true, memory_order_relaxed);
}

static ALWAYS_INLINE void deque_end_push(struct deque *deque, int64_t bottom, struct job job) {
    WEFT_ASSERT(deque_has_room(deque) && bottom == RELAXED(&deque->bottom));
    slot_write(&deque->slots[bottom & deque->mask], job);
    atomic_store_explicit(&deque->bottom, bottom + 1, memory_order_release);
    // Release: whoever sees the push ended sees its job.
    atomic_store_explicit(&deque->pushing, false, memory_order_release);
}

/// Owner only. Returns the slot of the newest job, which is the owner's until its next push.
/// Returns NULL if there is none, or if `group` is given and the job is not of that group.
static ALWAYS_INLINE const struct deque_slot *deque_pop_slot(struct deque *deque,
                                                             const struct job_group *group) {
    int64_t last = RELAXED(&deque->bottom) - 1;
    if (UNLIKELY(RELAXED(&deque->top) > last)) return NULL;
    const struct deque_slot *slot = &deque->slots[last & deque->mask];
    if (group && UNLIKELY(RELAXED(&slot->group) != group)) return NULL;

    // Pairs with a thief's reads of top, then bottom: one of the two sees the other coming.
    atomic_store(&deque->bottom, last);
    int64_t top = atomic_load(&deque->top);
    if (UNLIKELY(top >= last)) {
        bool won = top == last && atomic_compare_exchange_strong(&deque->top, &top, last + 1);
        atomic_store_explicit(&deque->bottom, last + 1, memory_order_release);
        if (!won) return NULL;
    }
    if (!slot) __builtin_unreachable(); // Spares the caller's test.
    return slot;
}

/// Owner only. Takes the newest job if it belongs to `group`; NULL takes any.
static inline bool deque_pop(struct deque *deque, const struct job_group *group, struct job *job) {
    const struct deque_slot *slot = deque_pop_slot(deque, group);
    if (slot) slot_read(slot, job);
    return slot != NULL;
}

#endif
