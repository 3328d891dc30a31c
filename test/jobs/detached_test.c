// Work that nobody waits for: detached and background jobs, completions, and the executor's tasks.
#include "test/jobs/support.h"

#include "jobs/lane.h"

#include <stdlib.h>

POOL_SUITE(detached);

static weft_job_event gate;
static atomic_int count;

static void meet_every_worker(void *unused) {
    (void)unused;
    increment(&count);
    spin_until(&count, (int)weft_pool_workers(pool));
}

Test(detached, jobs_use_every_worker_with_nobody_waiting) {
    EACH_POOL() {
        count = 0;
        for (uint32_t i = 0; i < *workers; i++)
            cr_assert_eq(weft_pool_detach(pool, NULL, meet_every_worker, NULL), WEFT_OK);
        spin_until(&count, (int)*workers);
        cr_assert_eq(stats().threads, *workers);
    }
}

static void take_a_number(void *number) {
    *(int *)number = count++;
}

Test(detached, jobs_start_in_order) {
    enum { JOBS = 1000 };
    static int numbers[JOBS];
    open_pool((weft_pool_desc){.workers = 1});
    weft_group group = {0};
    for (int i = 0; i < JOBS; i++) weft_pool_detach(pool, &group, take_a_number, &numbers[i]);
    close_pool();
    int misplaced = 0;
    for (int i = 0; i < JOBS; i++) misplaced += numbers[i] != i;
    cr_assert_eq(misplaced, 0);
}

static void block_until_counted(void *unused) {
    (void)unused;
    spin_until(&count, 1);
}

Test(detached, blocked_background_jobs_hold_up_no_other_work) {
    EACH_POOL() {
        weft_group group = {0};
        count = 0;
        for (int i = 0; i < 10; i++) weft_pool_background(pool, &group, block_until_counted, NULL);
        cr_assert_eq(fib(15), 610);
        cr_assert_not(weft_group_done(&group));
        weft_pool_detach(pool, NULL, increment, &count);
        weft_pool_wait(pool, &group);
    }
}

static void wait_then_fork(void *threads) {
    await_event(&gate);
    note_thread(threads);
    run_job(note_thread, (pthread_t *)threads + 1);
}

Test(detached, background_thread_runs_other_jobs_during_a_wait_and_keeps_its_children) {
    open_pool((weft_pool_desc){.workers = 3, .background_threads = 1});
    cr_assert_eq(stats().threads, 2);
    pthread_t threads[3];
    weft_group group = {0};
    weft_pool_background(pool, &group, wait_then_fork, threads);
    weft_pool_background(pool, &group, note_thread, &threads[2]);
    weft_pool_background(pool, &group, set_event, &gate);
    weft_pool_wait(pool, &group);
    cr_assert(pthread_equal(threads[0], threads[1]) && pthread_equal(threads[0], threads[2]));
    cr_assert_not(pthread_equal(threads[0], pthread_self()));
    cr_assert_eq(stats().threads, 3);
    close_pool();
}

static void wait_for_group(void *group) {
    weft_pool_wait(pool, group);
    increment(&count);
}

Test(detached, background_job_can_wait_for_the_only_worker) {
    open_pool((weft_pool_desc){.workers = 1});
    weft_group group = {0};
    weft_pool_submit(pool, &group, increment, &count);
    weft_pool_background(pool, NULL, wait_for_group, &group);
    spin_until(&count, 2);
    cr_assert(weft_group_done(&group));
    close_pool();
}

Test(detached, completion_starts_a_job_after_the_last) {
    EACH_POOL() {
        weft_group first = {0}, second = {0}, third = {0};
        int after_first = 0, after_second = 0;
        count = 0;
        for (int i = 0; i < 100; i++) weft_pool_submit(pool, &first, increment, &count);
        cr_assert_eq(weft_pool_then(pool, &first, &second, take_a_number, &after_first), WEFT_OK);
        cr_assert_eq(weft_pool_then(pool, &second, &third, take_a_number, &after_second), WEFT_OK);
        while (!weft_group_done(&third)) sched_yield();
        cr_assert(after_first == 100 && after_second == 101);
    }
}

static void free_and_count(void *group) {
    free(group);
    increment(&count);
}

Test(detached, completion_calls_the_host_which_may_free_the_group) {
    EACH_POOL() {
        atomic_int runs = 0;
        count = 0;
        for (int i = 1; i <= 300; i++) {
            weft_group *group = calloc(1, sizeof *group);
            for (int job = 0; job < i % 3; job++) weft_pool_submit(pool, group, increment, &runs);
            weft_pool_notify(pool, group, free_and_count, group);
            spin_until(&count, i);
        }
        cr_assert(count == 300 && runs == 300);
    }
}

Test(detached, second_completion_is_refused) {
    open_pool((weft_pool_desc){.workers = 2});
    weft_group group = {0}, next = {0};
    weft_pool_submit(pool, &group, await_event, &gate);
    cr_assert_eq(weft_pool_then(pool, &group, &group, increment, &count), WEFT_ERR_CYCLE);
    cr_assert_eq(weft_pool_notify(pool, &group, increment, &count), WEFT_OK);
    cr_assert_eq(weft_pool_then(pool, &group, &next, increment, &count), WEFT_ERR_BUSY);
    assert_heard(WEFT_ERR_BUSY, "already has a completion");
    cr_assert(weft_group_done(&next));
    weft_job_event_set(&gate);
    close_pool();
    cr_assert_eq(count, 1);
}

static void signal_after_forking(void *latch) {
    weft_executor executor = weft_pool_executor(pool);
    count += fib(6) == 8;
    executor.signal(executor.user, latch);
}

static void tick(void *unused) {
    (void)unused;
    weft_executor executor = weft_pool_executor(pool);
    for (int i = 0; i < 100; i++) {
        weft_latch latch = {0};
        if (executor.submit(executor.user, signal_after_forking, &latch))
            executor.wait(executor.user, &latch);
    }
}

Test(detached, executor_runs_tasks_and_latches_from_outside_and_inside) {
    EACH_POOL() {
        weft_group rooms = {0};
        count = 0;
        cr_assert_eq(weft_pool_executor(pool).workers, *workers);
        for (int i = 0; i < 4; i++) weft_pool_detach(pool, &rooms, tick, NULL);
        tick(NULL);
        run_job(tick, NULL);
        weft_pool_wait(pool, &rooms);
        cr_assert_eq(count, 600);
    }
}

Test(detached, steady_use_allocates_nothing) {
    EACH_POOL() {
        long before = memory.calls;
        tick(NULL);
        cr_assert_eq(fib(15), 610);
        cr_assert_eq(memory.calls, before);
    }
}

static void pass_on(void *unused) {
    (void)unused;
    int hop = ++count;
    if (hop < 100) (hop % 2 ? weft_pool_background : weft_pool_detach)(pool, NULL, pass_on, NULL);
}

Test(detached, destroy_runs_all_that_is_queued) {
    for (uint32_t workers = 1; workers <= 3; workers++) {
        weft_group group = {0};
        atomic_int runs = 0;
        count = 0;
        weft_job_event_reset(&gate);
        open_pool((weft_pool_desc){.workers = workers});
        for (int i = 0; i < 500; i++) weft_pool_submit(pool, &group, increment, &runs);
        weft_pool_submit(pool, &group, await_event, &gate);
        weft_pool_submit(pool, &group, set_event, &gate);
        weft_pool_submit(pool, &group, pass_on, NULL);
        close_pool();
        cr_assert(runs == 500 && count == 100 && weft_group_done(&group));
    }
}

static void destroy_own_pool(void *unused) {
    (void)unused;
    weft_pool_destroy(pool);
}

Test(detached, job_cannot_destroy_its_pool) {
    open_pool((weft_pool_desc){.workers = 2});
    run_job(destroy_own_pool, NULL);
    assert_heard(WEFT_ERR_BUSY, "its own pool");
    cr_assert_eq(fib(10), 55);
    close_pool();
}

static void *look_into_lane(void *lane) {
    for (int i = 0; i < 20; i++) weft__os_nap();
    lane_release(lane);
    return NULL;
}

// Another thread leases a lane for a moment when it looks for an empty one, or for a stack.
Test(detached, jobs_keep_their_order_while_another_thread_looks_into_their_lane) {
    int numbers[3];
    atomic_int met = 0;
    open_pool((weft_pool_desc){.workers = 1});
    weft_pool_detach(pool, NULL, meet, &met);
    spin_until(&met, 1);
    for (int i = 0; i < 2; i++) weft_pool_detach(pool, NULL, take_a_number, &numbers[i]);
    struct worker *lane = weft__lane_lease(&pool->foreground, true);
    pthread_t looker;
    cr_assert_eq(pthread_create(&looker, NULL, look_into_lane, lane), 0);
    weft_pool_detach(pool, NULL, take_a_number, &numbers[2]);
    pthread_join(looker, NULL);
    increment(&met);
    close_pool();
    cr_assert(numbers[0] == 0 && numbers[1] == 1 && numbers[2] == 2);
}
