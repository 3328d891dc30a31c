// The deque's slower half: growing, stealing and reordering. The job at the top is only ever taken
// by moving `top`, so a thief whose exchange succeeds has read a whole job.
#include "jobs/deque.h"

static size_t ring_size(int64_t mask) {
    return CACHE_LINE + ((size_t)mask + 1) * sizeof(struct deque_slot);
}

static void use_ring(struct deque *deque, struct ring *ring) {
    deque->mask = ring->mask;
    deque->slots = ring->slots;
    // Release: a thief that finds the ring finds the jobs copied into it.
    atomic_store_explicit(&deque->ring, ring, memory_order_release);
}

void weft__deque_init(struct deque *deque, struct deque_slot *slots) {
    atomic_init(&deque->top, 0);
    atomic_init(&deque->bottom, 0);
    atomic_init(&deque->pushing, false);
    deque->first_ring = (struct ring){.mask = FIRST_RING_SLOTS - 1, .slots = slots};
    use_ring(deque, &deque->first_ring);
}

void weft__deque_free(struct deque *deque, const weft_allocator *allocator) {
    for (struct ring *ring = RELAXED(&deque->ring), *older; ring->older; ring = older) {
        older = ring->older;
        allocator->release(allocator->user, ring, ring_size(ring->mask));
    }
}

static struct deque_slot *own_slot(const struct deque *deque, int64_t index) {
    return &deque->slots[index & deque->mask];
}

bool weft__deque_grow(struct deque *deque, const weft_allocator *allocator) {
    int64_t mask = 2 * deque->mask + 1;
    struct ring *ring = allocator->allocate(allocator->user, ring_size(mask), CACHE_LINE);
    if (!ring) return false;
    *ring = (struct ring){mask, (struct deque_slot *)((char *)ring + CACHE_LINE),
                          RELAXED(&deque->ring)};
    int64_t bottom = RELAXED(&deque->bottom);
    for (int64_t i = atomic_load(&deque->top); i < bottom; i++) {
        struct job job;
        slot_read(own_slot(deque, i), &job);
        slot_write(&ring->slots[i & mask], job);
    }
    use_ring(deque, ring);
    return true;
}

void weft__deque_reroot(struct deque *deque, const struct job_group *group,
                        const struct job_group *root) {
    // A thief may read either root. Both are true of the job.
    int64_t top = RELAXED(&deque->top);
    for (int64_t i = RELAXED(&deque->bottom) - 1; i >= top; i--) {
        struct deque_slot *slot = own_slot(deque, i);
        if (RELAXED(&slot->group) != group || RELAXED(&slot->root) == root) break;
        atomic_store_explicit(&slot->root, root, memory_order_relaxed);
    }
    // Orders the new roots before the look for sleepers, as a push does.
    atomic_store(&deque->bottom, RELAXED(&deque->bottom));
}

static bool accepts(const struct job_filter *filter, const struct job *job) {
    if (!filter) return true;
    if (filter->skips_tasks && !job->group) return false;
    const struct job_group *root = filter->ignores_roots ? NULL : root_unmarked(job->root);
    for (uint32_t i = 0; i < filter->count; i++)
        if (job->group == filter->groups[i] || root == filter->groups[i]) return true;
    return false;
}

// Returns the index of the job that it read, or -1 if the deque is empty.
static int64_t peek(const struct deque *deque, bool at_bottom, struct job *job) {
    int64_t top = atomic_load(&deque->top);
    int64_t bottom = atomic_load(&deque->bottom);
    if (top >= bottom) return -1;
    const struct ring *ring = atomic_load_explicit(&deque->ring, memory_order_acquire);
    int64_t index = at_bottom ? bottom - 1 : top;
    slot_read(&ring->slots[index & ring->mask], job);
    return index;
}

bool weft__deque_steal(struct deque *deque, const struct job_filter *filter, struct job *job) {
    int64_t top = peek(deque, false, job);
    return top >= 0 && accepts(filter, job) &&
           atomic_compare_exchange_strong(&deque->top, &top, top + 1);
}

bool weft__deque_has_match(const struct deque *deque, const struct job_filter *filter,
                           bool at_bottom) {
    struct job job;
    return peek(deque, at_bottom, &job) >= 0 && accepts(filter, &job);
}

bool weft__deque_move_to_bottom(struct deque *deque, const struct job_filter *filter) {
    int64_t bottom = RELAXED(&deque->bottom), first = RELAXED(&deque->top) + 1;
    struct job job, other;
    for (; first < bottom; first++) {
        slot_read(own_slot(deque, first), &job);
        if (accepts(filter, &job)) break;
    }
    if (first >= bottom) return false;

    // As in a pop: once the bottom is lowered, all that lies past the top is the owner's alone.
    atomic_store(&deque->bottom, first);
    int64_t top = atomic_load(&deque->top);
    int64_t kept = first > top ? first : top + 1;
    for (int64_t i = kept; i < bottom; i++) {
        slot_read(own_slot(deque, i), &job);
        if (accepts(filter, &job)) continue;
        slot_read(own_slot(deque, kept), &other);
        slot_write(own_slot(deque, i), other);
        slot_write(own_slot(deque, kept++), job);
    }
    atomic_store(&deque->bottom, bottom);
    return true;
}
