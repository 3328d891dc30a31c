// Events: one word that is a list of waiters until it is set. The exchange that sets it is the
// setter's last touch of the event.
#include "jobs/group.h"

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

weft_status weft_pool_wait_event(weft_pool *pool, weft_job_event *opaque) {
    struct job_event *event = (struct job_event *)opaque;
    if (!pool || !event)
        return weft__pool_refuse_null(pool, "weft_pool_wait_event", "pool and event");
    if (event_is_set(event)) return WEFT_OK;
    // The job that will set the event may be next in this thread's queue, and needs a stack.
    struct worker *worker = worker_in(pool);
    if (worker && !worker->spare && !weft__fiber_reserve(worker, false))
        return weft__pool_fail(&pool->desc, WEFT_ERR_NO_MEMORY,
                               "a job cannot wait on an event, as no stack is left (%llu are "
                               "mapped); raise .max_stacks from %u, lower .stack_size, or let "
                               "fewer jobs wait at once",
                               (unsigned long long)atomic_load(&pool->stack_count),
                               pool->desc.max_stacks);
    weft__pool_await(pool, &(struct waiter){.event = event}, true);
    return WEFT_OK;
}
