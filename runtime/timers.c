// A pairing heap: no timer is earlier than its parent.
#include "runtime/timers.h"
#include "runtime/assert.h"

#include <stddef.h>

static void attach(struct timer **link, struct timer *timer) {
    *link = timer;
    if (timer) timer->link = link;
}

// Joins two heaps. The root's `sibling` and `link` are left for the caller.
static struct timer *meld(struct timer *a, struct timer *b) {
    if (!a || !b) return a ? a : b;
    const bool a_first =
        a->deadline != b->deadline ? a->deadline < b->deadline : a->serial < b->serial;
    struct timer *parent = a_first ? a : b, *child = a_first ? b : a;
    attach(&child->sibling, parent->child);
    attach(&parent->child, child);
    return parent;
}

// Joins a list of heaps: first in pairs from the left, then the pairs from the right. That order
// keeps removal logarithmic.
static struct timer *meld_siblings(struct timer *next) {
    struct timer *pairs = NULL, *root = NULL;
    while (next) {
        struct timer *a = next, *b = a->sibling;
        next = b ? b->sibling : NULL;
        struct timer *pair = meld(a, b);
        pair->sibling = pairs;
        pairs = pair;
    }
    while (pairs) {
        struct timer *pair = pairs;
        pairs = pair->sibling;
        root = meld(root, pair);
    }
    return root;
}

static void add_heap(struct timers *timers, struct timer *heap) {
    attach(&timers->first, meld(timers->first, heap));
    if (timers->first) timers->first->sibling = NULL;
}

void weft__loop_timers_cancel(struct timers *timers, struct timer *timer) {
    if (!timer->pending) return;
    WEFT_ASSERT(*timer->link == timer);
    timer->pending = false;
    attach(timer->link, timer->sibling);
    add_heap(timers, meld_siblings(timer->child));
}

void weft__loop_timers_set(struct timers *timers, struct timer *timer, uint64_t deadline) {
    weft__loop_timers_cancel(timers, timer);
    timer->deadline = deadline;
    timer->serial = timers->serial++;
    timer->pending = true;
    timer->child = NULL;
    add_heap(timers, timer);
}
