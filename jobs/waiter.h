// Treats a wait for a group and a wait for an event alike.
#ifndef WEFT_JOBS_WAITER_H
#define WEFT_JOBS_WAITER_H

#include "jobs/event.h"
#include "jobs/group.h"

/// Adds the waiter to its group or event, once. If that is done or set, marks the waiter due.
static inline void waiter_enlist(struct waiter *waiter) {
    if (waiter->enlisted) return;
    waiter->enlisted = true;
    waiter->due = waiter->group ? !weft__group_enlist(waiter->group, waiter)
                                : !weft__event_enlist(waiter->event, waiter);
}

static inline bool waiter_is_over(const struct waiter *waiter) {
    if (waiter->enlisted) return waiter->due;
    return waiter->group ? group_is_done(waiter->group) : event_is_set(waiter->event);
}

#endif
