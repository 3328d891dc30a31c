// Events: one word that is a list of waiters until it is set. The exchange that sets it is the
// setter's last touch of the event.
#include "jobs/event.h"

#include "jobs/ready.h"

static struct waiter *set_mark(struct job_event *event) {
    return (struct waiter *)(void *)event;
}

bool weft__event_enlist(struct job_event *event, struct waiter *waiter) {
    waiter->next = atomic_load(&event->waiters);
    while (waiter->next != set_mark(event))
        if (atomic_compare_exchange_weak(&event->waiters, &waiter->next, waiter)) return true;
    return false;
}

void weft_job_event_set(weft_job_event *opaque) {
    struct job_event *event = (struct job_event *)opaque;
    if (!event) return;
    struct waiter *waiters = atomic_exchange(&event->waiters, set_mark(event));
    if (waiters != set_mark(event)) weft__waiters_wake(waiters);
}

void weft_job_event_reset(weft_job_event *opaque) {
    struct job_event *event = (struct job_event *)opaque;
    struct waiter *expected = set_mark(event);
    if (event) atomic_compare_exchange_strong(&event->waiters, &expected, NULL);
}

bool weft_job_event_is_set(const weft_job_event *event) {
    return event && event_is_set((const struct job_event *)event);
}
