// A queue's waiting timers. A mailbox's are its queue's, and their values start with the address.
#ifndef WEFT_ECS_STORAGE_TIMERS_H
#define WEFT_ECS_STORAGE_TIMERS_H

#include "ecs/core/state.h"

struct address;

/// Each timer is in the rings of the tick that it is due, and of what cancels it: its id, with a
/// letter's address. A tile's letters are also in that of their address alone, since they migrate
/// with it. A ring also has the timers whose keys share its bucket.
enum timer_ring { RING_DUE, RING_OWNER, RING_ADDRESS, TIMER_RINGS };

struct timer_links {
    uint32_t next, previous;
};

/// Its value follows, unaligned, and then any links for RING_ADDRESS.
struct timer {
    uint64_t due, id;
    uint64_t serial; // Counts from 1 in the order of setting; 0 in a free slot.
    struct timer_links rings[RING_ADDRESS];
};

struct listed_timer {
    uint64_t due, serial;
    struct timer *timer;
};

struct timers {
    struct link link; // In the world's `timed_queues`.
    struct stream *stream;
    uint64_t now;      // The present tick, or between ticks the next. Only differences are state.
    uint64_t earliest; // No timer is due before it.
    uint64_t serial;
    bool behind;   // There was no memory to fire this tick's, so `now` waits for them.
    size_t stride; // Of a timer with its value.
    uint32_t ring_count;
    uint32_t count, used, free_slot;
    uint32_t capacity; // 0 or a power of two. Each of these has so many, in one allocation:
    char *slots;
    struct listed_timer *listed;
    uint32_t *buckets[TIMER_RINGS]; // The first slot of each ring, or NO_INDEX.
};

static inline char *timer_value(const struct timer *timer) {
    return (char *)(timer + 1);
}

static inline struct timer *timer_at(const struct timers *timers, uint32_t slot) {
    return (struct timer *)(void *)(timers->slots + slot * timers->stride);
}

static inline size_t timer_count(const struct stream *stream) {
    return stream->timers ? stream->timers->count : 0;
}

/// Makes room for `total` timers in the queue. Slots keep their numbers.
bool weft__timers_reserve(weft_world *world, struct stream *stream, size_t total);

/// Needs room. A null value is zeros. Returns the slot.
uint32_t weft__timer_add(struct timers *timers, uint64_t ticks, uint64_t id, const void *value);
void weft__timer_remove(struct timers *timers, struct timer *timer);

/// `address` is NULL unless the timers are letters.
void weft__timers_cancel(struct timers *timers, uint64_t id, const struct address *address);

/// Puts what that would cancel in `listed`, in any order, and returns how many.
size_t weft__timers_list_cancelled(const struct timers *timers, uint64_t id,
                                   const struct address *address);

/// Maps a timer's id and its WEFT_ENTITY fields.
void weft__timer_map(struct timers *timers, struct timer *timer,
                     weft_entity (*map)(weft_entity entity, const void *arg), const void *arg);

/// Puts all the timers, or a tile's for one address, in `listed`, in the order that they will fire,
/// and returns how many. The list lasts until the next is made or a timer is added. So an entity's
/// letters go to another world by: list, add there with `due - now`, and remove here.
size_t weft__timers_list(const struct timers *timers, const struct address *address);

void weft__timers_clear(struct timers *timers);

/// Gives back the memory of timers that are empty.
void weft__timers_trim(weft_world *world, struct timers *timers);
void weft__timers_free(weft_world *world, struct timers *timers);

/// As a tick begins, moves what is due to the queues. A failure is reported, and is the tick's.
void weft__timers_fire(weft_world *world);
void weft__timers_end_tick(const weft_world *world);

#endif
