// Events and suspended fibers: a wait frees its worker, and comes back on the same thread.
#include "test/jobs/support.h"

#include <errno.h>
#include <stdlib.h>

POOL_SUITE(event);

static weft_job_event ping, pong;

static void serve_first(void *rallies) {
    for (int i = 0; i < 1000; i++) {
        weft_job_event_set(&ping);
        await_event(&pong);
        weft_job_event_reset(&pong);
        ++*(int *)rallies;
    }
}

static void answer(void *rallies) {
    for (int i = 0; i < 1000; i++) {
        await_event(&ping);
        weft_job_event_reset(&ping);
        ++*(int *)rallies;
        weft_job_event_set(&pong);
    }
}

// On one thread neither job could end if a wait held the thread, or ran the other on its stack.
Test(event, waiting_fiber_frees_its_worker) {
    EACH_POOL() {
        int rallies = 0;
        weft_group group = {0};
        weft_pool_submit(pool, &group, serve_first, &rallies);
        weft_pool_submit(pool, &group, answer, &rallies);
        weft_pool_wait(pool, &group);
        cr_assert_eq(rallies, 2000);
        cr_assert_eq(stats().threads, *workers - 1);
    }
}

Test(event, stays_set_until_reset) {
    open_pool((weft_pool_desc){.workers = 1});
    cr_assert_not(weft_job_event_is_set(&ping));
    weft_job_event_set(&ping);
    weft_job_event_set(&ping);
    cr_assert_eq(weft_pool_wait_event(pool, &ping), WEFT_OK);
    cr_assert(weft_job_event_is_set(&ping));
    weft_job_event_reset(&ping);
    cr_assert_not(weft_job_event_is_set(&ping));
    close_pool();
}

static void pulse(void *event) {
    weft_job_event_set(event);
    weft_job_event_reset(event);
}

Test(event, reset_does_not_take_back_a_set) {
    open_pool((weft_pool_desc){.workers = 1});
    weft_group group = {0};
    weft_pool_detach(pool, &group, await_event, &ping);
    weft_pool_detach(pool, NULL, pulse, &ping);
    while (!weft_group_done(&group)) sched_yield();
    cr_assert_not(weft_job_event_is_set(&ping));
    close_pool();
}

enum { WAITERS = 100 };
static atomic_int arrived, disturbed;
static _Thread_local int thread_mark;

// Through a volatile pointer, so that the compiler cannot keep the address across a wait.
static int *find_mark(void) {
    return &thread_mark;
}
static int *(*volatile mark_address)(void) = find_mark;

static void spoil_errno(void *unused) {
    (void)unused;
    errno = EDOM;
}

static void wait_and_compare(void *unused) {
    (void)unused;
    int number = 1000 + arrived++;
    volatile double seed = number;
    double kept = seed * 1.5;
    const int *mark = mark_address();
    if (number == 1000 + WAITERS - 1) weft_pool_background(pool, NULL, set_event, &ping);
    errno = number;
    await_event(&ping);
    run_job(spoil_errno, NULL);
    disturbed += errno != number || mark != mark_address() || kept != seed * 1.5;
}

Test(event, waits_keep_the_thread_and_errno) {
    EACH_POOL() {
        weft_group group = {0};
        arrived = 0;
        weft_job_event_reset(&ping);
        for (int i = 0; i < WAITERS; i++) weft_pool_submit(pool, &group, wait_and_compare, NULL);
        errno = ERANGE;
        weft_pool_wait(pool, &group);
        cr_assert_eq(errno, ERANGE);
        cr_assert_eq(disturbed, 0);
        cr_assert_gt(stats().suspensions, WAITERS / 2);
    }
}

static void wait_then_free(void *event) {
    await_event(event);
    free(event);
}

static weft_job_event *_Atomic handed_over;

static void set_or_destroy(int number) {
    if (number == 0) {
        weft_job_event_set(handed_over);
    } else {
        weft_pool_destroy(pool);
    }
}

// The sanitizers see a setter that touches the event or the pool too late.
Test(event, setter_may_outlast_the_event_and_the_pool) {
    for (int i = 0; i < 50; i++) {
        open_pool((weft_pool_desc){.workers = 2, .spin_us = i % 2 ? -1 : 0});
        handed_over = calloc(1, sizeof *handed_over);
        weft_pool_detach(pool, NULL, wait_then_free, handed_over);
        on_threads(2, set_or_destroy);
        cr_assert_eq(memory.live_bytes, 0);
    }
}

static atomic_int stop;

static void rally_until_stopped(void *own) {
    weft_job_event *other = own == &ping ? &pong : &ping;
    while (!stop) {
        weft_job_event_set(other);
        await_event(own);
        weft_job_event_reset(own);
    }
    weft_job_event_set(other);
}

Test(event, fibers_that_wake_each_other_do_not_starve_a_job) {
    open_pool((weft_pool_desc){.workers = 1});
    weft_group group = {0};
    weft_pool_submit(pool, &group, increment, &stop);
    weft_pool_submit(pool, &group, rally_until_stopped, &ping);
    weft_pool_submit(pool, &group, rally_until_stopped, &pong);
    weft_pool_wait(pool, &group);
    cr_assert_eq(stop, 1);
    close_pool();
}

typedef struct Poll {
    weft_job_event go;
    weft_group polls;
    atomic_int answered;
    int rounds;
} Poll;

enum { MOST_POLLS = 10000 };

static void reply(void *arg) {
    Poll *poll = arg;
    await_event(&poll->go);
    poll->answered = 1;
}

static void poll_again(void *arg) {
    Poll *poll = arg;
    set_event(&poll->go);
    if (!poll->answered && ++poll->rounds < MOST_POLLS)
        weft_pool_submit(pool, &poll->polls, poll_again, poll);
}

static void poll_for_answer(void *arg) {
    Poll *poll = arg;
    weft_pool_submit(pool, &poll->polls, poll_again, poll);
    weft_pool_wait(pool, &poll->polls);
}

Test(event, woken_job_resumes_although_a_group_keeps_refilling_its_thread) {
    static Poll poll;
    open_pool((weft_pool_desc){.workers = 1});
    weft_pool_detach(pool, NULL, reply, &poll);
    weft_pool_detach(pool, NULL, poll_for_answer, &poll);
    close_pool();
    cr_assert_lt(poll.rounds, MOST_POLLS);
}
