// Hands woken waits to the workers that they belong to, oldest first.
#include "jobs/ready.h"

static void send(struct worker *worker, struct waiter *waiter) {
    // Once the waiter is in the inbox its pool may be destroyed, which waits for active wakers.
    atomic_fetch_add(&worker->active_wakers, 1);
    waiter->next = RELAXED(&worker->inbox);
    while (!atomic_compare_exchange_weak(&worker->inbox, &waiter->next, waiter)) continue;
    weft__unpark(&worker->parker);
    atomic_fetch_sub(&worker->active_wakers, 1);
}

// Lists grow at the front; this puts the oldest first.
static struct waiter *reversed(struct waiter *list) {
    struct waiter *result = NULL;
    for (struct waiter *next; list; list = next) {
        next = list->next;
        list->next = result;
        result = list;
    }
    return result;
}

void weft__waiters_wake(struct waiter *list) {
    for (struct waiter *waiter = reversed(list), *next; waiter; waiter = next) {
        next = waiter->next;
        if (waiter->worker == weft__current) {
            make_ready(waiter->worker, waiter);
        } else {
            send(waiter->worker, waiter);
        }
    }
}

void weft__inbox_drain(struct worker *worker) {
    for (struct waiter *waiter = reversed(atomic_exchange(&worker->inbox, NULL)), *next; waiter;
         waiter = next) {
        next = waiter->next;
        make_ready(worker, waiter);
    }
}
