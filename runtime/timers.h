// Deadlines in order, for one thread. Callers provide the nodes, so nothing here allocates or
// fails.
#ifndef WEFT_RUNTIME_TIMERS_H
#define WEFT_RUNTIME_TIMERS_H

#include <stdbool.h>
#include <stdint.h>

/// Zero it, and set `fire` and `user`.
struct timer {
    void (*fire)(void *user);
    void *user;
    uint64_t deadline, serial;
    bool pending;
    struct timer *child, *sibling;
    struct timer **link; ///< The pointer that points to this timer.
};

/// A zeroed struct is an empty heap. It must not move in memory.
struct timers {
    struct timer *first; ///< The earliest; among equals, the one set first.
    uint64_t serial;
};

/// Adds the timer, or moves it.
void weft__loop_timers_set(struct timers *timers, struct timer *timer, uint64_t deadline);

/// Does nothing unless the timer is pending.
void weft__loop_timers_cancel(struct timers *timers, struct timer *timer);

#endif
