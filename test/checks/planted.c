// Deliberate faults. Each test's assertions hold, so only a sanitizer can fail it.
#include <criterion/criterion.h>
#include <limits.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>

static void *volatile last_block;

Test(planted, leak) {
    // Many blocks, since a stale register may keep one reachable.
    for (int n = 0; n < 100; n++) last_block = malloc(64);
    cr_assert_not_null(last_block);
}

Test(planted, overflow) {
    volatile int largest = INT_MAX;
    volatile int sum = largest + 1;
    cr_assert_neq(sum, 0);
}

static volatile int unguarded;
static atomic_bool written;

// Relaxed: the flag puts the two writes one after the other in time without ordering them.
static void *write_unguarded(void *arg) {
    unguarded = 1;
    atomic_store_explicit(&written, true, memory_order_relaxed);
    return arg;
}

Test(planted, race) {
    pthread_t thread;
    cr_assert_eq(pthread_create(&thread, NULL, write_unguarded, NULL), 0);
    while (!atomic_load_explicit(&written, memory_order_relaxed)) sched_yield();
    unguarded = 2;
    cr_assert_eq(pthread_join(thread, NULL), 0);
}
