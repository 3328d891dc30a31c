// Deadlines in order, for one thread. The nodes are their owners', so nothing here can fail.
#ifndef WEFT_RUNTIME_TIMERS_H
#define WEFT_RUNTIME_TIMERS_H

#include <stdbool.h>
#include <stdint.h>

/// Zero it, and set `fire` and `user`.
typedef struct Timer {
    void (*fire)(void *user);
    void *user;
    uint64_t deadline, serial;
    bool pending;
    struct Timer *child, *sibling;
    struct Timer **link; ///< What points to it.
} Timer;

/// Zero is empty. It must not move.
typedef struct Timers {
    Timer *first; ///< The earliest; among equals, the one set first.
    uint64_t serial;
} Timers;

/// Adds the timer, or moves it.
void weft__timers_set(Timers *timers, Timer *timer, uint64_t deadline);

/// Does nothing unless the timer is pending.
void weft__timers_cancel(Timers *timers, Timer *timer);

#endif
