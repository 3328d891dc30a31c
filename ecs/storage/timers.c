// A hashed timing wheel with at least as many buckets as timers, so that a tick visits the timers
// that are due and on average at most one more. Each ring is in the order of setting.
#include "ecs/storage/timers.h"

#include <stdlib.h>

#include "ecs/core/check.h"
#include "ecs/core/registry.h"
#include "ecs/storage/delivery.h"
#include "ecs/storage/stream.h"

enum { LEAST_CAPACITY = 16 };

static uint32_t slot_of(const struct timers *timers, const struct timer *timer) {
    return (uint32_t)((size_t)((const char *)timer - timers->slots) / timers->stride);
}

static uint32_t *due_bucket(const struct timers *timers, uint64_t due) {
    return &timers->buckets[RING_DUE][due & (timers->capacity - 1)];
}

static uint64_t hash_of_address(const struct timers *timers, const void *address) {
    struct address to;
    memcpy(&to, address, sizeof to);
    // Salted, here and for ids, so that a file cannot crowd one ring. No result depends on it.
    return mix64((to.entity ^ to.key) + (uintptr_t)timers);
}

static uint32_t *owner_bucket(const struct timers *timers, uint64_t id, const void *address) {
    id += timers->stream->addressed ? hash_of_address(timers, address) : (uintptr_t)timers;
    return &timers->buckets[RING_OWNER][mix64(id) & (timers->capacity - 1)];
}

static uint32_t *address_bucket(const struct timers *timers, const void *address) {
    WEFT_ASSERT(timers->ring_count > RING_ADDRESS);
    const uint64_t hash = hash_of_address(timers, address);
    return &timers->buckets[RING_ADDRESS][hash & (timers->capacity - 1)];
}

static uint32_t *bucket_of(const struct timers *timers, const struct timer *timer,
                           enum timer_ring ring) {
    return ring == RING_DUE     ? due_bucket(timers, timer->due)
           : ring == RING_OWNER ? owner_bucket(timers, timer->id, timer_value(timer))
                                : address_bucket(timers, timer_value(timer));
}

static struct timer_links *links_of(const struct timers *timers, uint32_t slot,
                                    enum timer_ring ring) {
    return ring == RING_ADDRESS ? (struct timer_links *)(void *)timer_at(timers, slot + 1) - 1
                                : &timer_at(timers, slot)->rings[ring];
}

static void ring_append(const struct timers *timers, uint32_t slot, enum timer_ring ring) {
    uint32_t *const first = bucket_of(timers, timer_at(timers, slot), ring);
    if (*first == NO_INDEX) *first = links_of(timers, slot, ring)->previous = slot;
    const uint32_t last = links_of(timers, *first, ring)->previous;
    *links_of(timers, slot, ring) = (struct timer_links){*first, last};
    links_of(timers, last, ring)->next = slot;
    links_of(timers, *first, ring)->previous = slot;
}

static void ring_erase(const struct timers *timers, uint32_t slot, enum timer_ring ring) {
    const struct timer_links links = *links_of(timers, slot, ring);
    uint32_t *const first = bucket_of(timers, timer_at(timers, slot), ring);
    links_of(timers, links.previous, ring)->next = links.next;
    links_of(timers, links.next, ring)->previous = links.previous;
    if (*first == slot) *first = links.next == slot ? NO_INDEX : links.next;
}

static void join_rings(const struct timers *timers, uint32_t slot, enum timer_ring from) {
    for (enum timer_ring ring = from; ring < timers->ring_count; ring++)
        ring_append(timers, slot, ring);
}

static void leave_rings(const struct timers *timers, uint32_t slot, enum timer_ring from) {
    for (enum timer_ring ring = from; ring < timers->ring_count; ring++)
        ring_erase(timers, slot, ring);
}

/// The slot after this one, or NO_INDEX at the ring's end. Call it before removing the slot.
static uint32_t ring_next(const struct timers *timers, const uint32_t *bucket, uint32_t slot,
                          enum timer_ring ring) {
    const uint32_t next = links_of(timers, slot, ring)->next;
    return next == *bucket ? NO_INDEX : next;
}

static size_t memory_size(const struct timers *timers) {
    return timers->capacity *
           (timers->stride + sizeof(struct listed_timer) + timers->ring_count * sizeof(uint32_t));
}

static void empty_buckets(const struct timers *timers) {
    memset(timers->buckets[0], 0xff,
           (size_t)timers->capacity * timers->ring_count * sizeof(uint32_t));
}

static bool grow(weft_world *world, struct timers *timers, size_t total) {
    const struct timers old = *timers;
    timers->capacity = LEAST_CAPACITY;
    while (timers->capacity < total) timers->capacity *= 2;
    char *const slots = weft__allocate(&world->memory, memory_size(timers), _Alignof(struct timer));
    if (!slots) {
        timers->capacity = old.capacity;
        return false;
    }
    timers->slots = slots;
    timers->listed = (struct listed_timer *)(void *)(slots + timers->capacity * timers->stride);
    timers->buckets[RING_DUE] = (uint32_t *)(timers->listed + timers->capacity);
    for (uint32_t ring = RING_OWNER; ring < timers->ring_count; ring++)
        timers->buckets[ring] = timers->buckets[ring - 1] + timers->capacity;
    empty_buckets(timers);
    if (old.used) memcpy(slots, old.slots, old.used * timers->stride);
    for (uint32_t i = 0; i < old.capacity; i++) {
        const uint32_t *const bucket = &old.buckets[RING_DUE][i];
        for (uint32_t at = *bucket; at != NO_INDEX; at = ring_next(&old, bucket, at, RING_DUE))
            join_rings(timers, at, RING_DUE);
    }
    weft__release(&world->memory, old.slots, memory_size(&old));
    return true;
}

bool weft__timers_reserve(weft_world *world, struct stream *stream, size_t total) {
    if (!stream->timers) {
        struct timers *const made = NEW(&world->memory, struct timers, 1);
        if (!made) return false;
        made->stream = stream;
        const bool migrates = stream->addressed && world->tiling;
        made->ring_count = migrates ? TIMER_RINGS : RING_ADDRESS;
        made->stride = sizeof(struct timer) + align_up(stream->type->size, _Alignof(struct timer)) +
                       (migrates ? sizeof(struct timer_links) : 0);
        made->free_slot = NO_INDEX;
        link_push(&world->timed_queues, &made->link);
        stream->timers = made;
    }
    return total <= stream->timers->capacity ||
           (total <= WEFT_MAX_TIMERS && grow(world, stream->timers, total));
}

uint32_t weft__timer_add(struct timers *timers, uint64_t ticks, uint64_t id, const void *value) {
    WEFT_ASSERT(timers->count < timers->capacity);
    const bool reuses = timers->free_slot != NO_INDEX;
    const uint32_t slot = reuses ? timers->free_slot : timers->used++;
    struct timer *const timer = timer_at(timers, slot);
    if (reuses) timers->free_slot = timer->rings[RING_DUE].next;
    *timer = (struct timer){.due = timers->now + ticks, .id = id, .serial = ++timers->serial};
    if (value) {
        copy_value(timer_value(timer), value, timers->stream->type->size);
    } else {
        memset(timer_value(timer), 0, timers->stream->type->size);
    }
    join_rings(timers, slot, RING_DUE);
    if (!timers->count++ || timer->due < timers->earliest) timers->earliest = timer->due;
    return slot;
}

static void remove_slot(struct timers *timers, uint32_t slot) {
    struct timer *const timer = timer_at(timers, slot);
    leave_rings(timers, slot, RING_DUE);
    timer->serial = 0;
    timer->rings[RING_DUE].next = timers->free_slot;
    timers->free_slot = slot;
    timers->count--;
}

void weft__timer_remove(struct timers *timers, struct timer *timer) {
    remove_slot(timers, slot_of(timers, timer));
}

static bool is_for(const struct timer *timer, const struct address *address) {
    return !address || memcmp(timer_value(timer), address, sizeof *address) == 0;
}

size_t weft__timers_list_cancelled(const struct timers *timers, uint64_t id,
                                   const struct address *address) {
    if (!timers || !timers->count) return 0;
    const uint32_t *const bucket = owner_bucket(timers, id, address);
    size_t count = 0;
    for (uint32_t at = *bucket; at != NO_INDEX; at = ring_next(timers, bucket, at, RING_OWNER)) {
        struct timer *const timer = timer_at(timers, at);
        if (timer->id == id && is_for(timer, address)) timers->listed[count++].timer = timer;
    }
    return count;
}

void weft__timers_cancel(struct timers *timers, uint64_t id, const struct address *address) {
    for (size_t i = 0, count = weft__timers_list_cancelled(timers, id, address); i < count; i++)
        weft__timer_remove(timers, timers->listed[i].timer);
}

void weft__timer_map(struct timers *timers, struct timer *timer,
                     weft_entity (*map)(weft_entity entity, const void *arg), const void *arg) {
    const uint32_t slot = slot_of(timers, timer);
    leave_rings(timers, slot, RING_OWNER);
    timer->id = map(timer->id, arg);
    weft__map_entities(timers->stream->type, timer_value(timer), map, arg);
    join_rings(timers, slot, RING_OWNER);
}

static int by_firing_order(const void *left, const void *right) {
    const struct listed_timer *const a = left, *const b = right;
    if (a->due != b->due) return a->due < b->due ? -1 : 1;
    return (a->serial > b->serial) - (a->serial < b->serial);
}

static size_t list_ring(const struct timers *timers, const uint32_t *bucket, enum timer_ring ring,
                        const struct address *address, size_t count) {
    for (uint32_t at = *bucket; at != NO_INDEX; at = ring_next(timers, bucket, at, ring)) {
        struct timer *const timer = timer_at(timers, at);
        if (is_for(timer, address))
            timers->listed[count++] = (struct listed_timer){timer->due, timer->serial, timer};
    }
    return count;
}

size_t weft__timers_list(const struct timers *timers, const struct address *address) {
    if (!timers || !timers->count) return 0;
    size_t count =
        address ? list_ring(timers, address_bucket(timers, address), RING_ADDRESS, address, 0) : 0;
    for (uint64_t due = timers->now; !address && count < timers->count; due++)
        count = list_ring(timers, due_bucket(timers, due), RING_DUE, NULL, count);
    // The wheel has them in order, unless some are more than one turn away.
    size_t sorted = 1;
    while (sorted < count &&
           by_firing_order(&timers->listed[sorted - 1], &timers->listed[sorted]) < 0)
        sorted++;
    if (sorted < count) qsort(timers->listed, count, sizeof *timers->listed, by_firing_order);
    return count;
}

void weft__timers_clear(struct timers *timers) {
    if (timers->count) empty_buckets(timers);
    timers->count = timers->used = 0;
    timers->free_slot = NO_INDEX;
}

void weft__timers_trim(weft_world *world, struct timers *timers) {
    if (!timers || timers->count) return;
    weft__timers_clear(timers);
    weft__release(&world->memory, timers->slots, memory_size(timers));
    timers->slots = NULL;
    timers->capacity = 0;
}

void weft__timers_free(weft_world *world, struct timers *timers) {
    if (!timers) return;
    weft__release(&world->memory, timers->slots, memory_size(timers));
    DELETE(&world->memory, timers, 1);
}

static bool fire(weft_world *world, struct timers *timers) {
    const uint32_t *const bucket = due_bucket(timers, timers->now);
    for (uint32_t at = *bucket, next; at != NO_INDEX; at = next) {
        next = ring_next(timers, bucket, at, RING_DUE);
        const struct timer *const timer = timer_at(timers, at);
        if (timer->due != timers->now) continue;
        if (!weft__stream_append(world, timers->stream, timer_value(timer), 1)) return false;
        remove_slot(timers, at);
    }
    const uint32_t coming = *due_bucket(timers, timers->now + 1);
    if (coming != NO_INDEX) __builtin_prefetch(timer_at(timers, coming));
    return true;
}

void weft__timers_fire(weft_world *world) {
    bool whole = true;
    for (struct link *link = world->timed_queues; link; link = link->next) {
        struct timers *const timers = (struct timers *)link;
        timers->behind = timers->count && timers->now >= timers->earliest && !fire(world, timers);
        whole &= !timers->behind;
    }
    if (!whole) world->change.outer_error = weft__no_memory(world, "fire timers, which now wait");
}

void weft__timers_end_tick(const weft_world *world) {
    for (struct link *link = world->timed_queues; link; link = link->next) {
        struct timers *const timers = (struct timers *)link;
        timers->now += !timers->behind;
    }
}
