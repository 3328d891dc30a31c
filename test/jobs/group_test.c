// Groups and parallel loops: every job runs once, and a wait returns only after the last.
#include "test/jobs/support.h"

#include <stdlib.h>

POOL_SUITE(group);

Test(group, fork_join_gives_the_serial_result) {
    EACH_POOL() {
        cr_assert_eq(fib(20), 6765);
    }
}

enum { MANY = 20000 };
static atomic_int runs[MANY];

static void submit_many(void *unused) {
    (void)unused;
    weft_group group = {0};
    for (int i = 0; i < MANY; i++) weft_pool_submit(pool, &group, increment, &runs[i]);
    weft_pool_wait(pool, &group);
}

static int miscounted(int expected) {
    int wrong = 0;
    for (int i = 0; i < MANY; i++) wrong += atomic_exchange(&runs[i], 0) != expected;
    return wrong;
}

Test(group, queues_grow_and_each_job_runs_once) {
    EACH_POOL() {
        submit_many(NULL);
        run_job(submit_many, NULL);
        cr_assert_eq(miscounted(2), 0);
    }
}

Test(group, submit_never_runs_the_job) {
    open_pool((weft_pool_desc){.workers = 1});
    weft_group group = {0};
    cr_assert(weft_group_done(&group));
    for (int i = 0; i < MANY; i++) weft_pool_submit(pool, &group, increment, &runs[i]);
    cr_assert_eq(miscounted(0), 0);
    cr_assert_not(weft_group_done(&group));
    cr_assert_eq(weft_pool_wait(pool, &group), WEFT_OK);
    cr_assert(weft_group_done(&group));
    cr_assert_eq(miscounted(1), 0);
    close_pool();
}

static weft_group shared;

static void split_in_own_group(void *slot) {
    long index = (atomic_int *)slot - runs;
    increment(slot);
    for (long child = 2 * index + 1; child <= 2 * index + 2 && child < MANY; child++)
        weft_pool_submit(pool, &shared, split_in_own_group, &runs[child]);
}

Test(group, wait_covers_jobs_that_jobs_add) {
    EACH_POOL() {
        weft_pool_submit(pool, &shared, split_in_own_group, runs);
        weft_pool_wait(pool, &shared);
        cr_assert_eq(miscounted(1), 0);
    }
}

static void write_one(void *value) {
    *(int *)value = 1;
}

// The sanitizers see any later touch of the freed group, and any unordered write of the value.
Test(group, may_be_freed_as_soon_as_its_wait_returns) {
    open_pool((weft_pool_desc){.workers = 3, .spin_us = -1});
    int sum = 0;
    for (int i = 0; i < 2000; i++) {
        int values[2] = {0};
        weft_group *group = calloc(1, sizeof *group);
        weft_pool_submit(pool, group, write_one, &values[0]);
        weft_pool_background(pool, group, write_one, &values[1]);
        weft_pool_wait(pool, group);
        free(group);
        sum += values[0] + values[1];
    }
    cr_assert_eq(sum, 4000);
    close_pool();
}

static void wait_for_shared(void *counter) {
    increment(counter);
    weft_pool_wait(pool, &shared);
    increment(counter);
}

Test(group, wakes_all_of_its_waiters) {
    EACH_POOL() {
        weft_job_event gate = {0};
        weft_group waiters = {0};
        atomic_int steps = 0;
        weft_pool_background(pool, &shared, await_event, &gate);
        for (int i = 0; i < 20; i++) weft_pool_detach(pool, &waiters, wait_for_shared, &steps);
        spin_until(&steps, 20);
        cr_assert_eq(steps, 20);
        weft_job_event_set(&gate);
        weft_pool_wait(pool, &waiters);
        cr_assert_eq(steps, 40);
    }
}

static void wait_for_own_group(void *status) {
    *(weft_status *)status = weft_pool_wait(pool, &shared);
}

Test(group, job_that_waits_on_its_own_group_is_refused) {
    EACH_POOL() {
        weft_status status = WEFT_OK;
        weft_pool_submit(pool, &shared, wait_for_own_group, &status);
        weft_pool_wait(pool, &shared);
        cr_assert_eq(status, WEFT_ERR_CYCLE);
        assert_heard(WEFT_ERR_CYCLE, "its own group");
    }
}

typedef struct {
    size_t count, grain;
    atomic_int misshapen;
} Ranges;

static void mark_range(size_t begin, size_t end, void *arg) {
    Ranges *ranges = arg;
    bool whole = end - begin == ranges->grain || end == ranges->count;
    ranges->misshapen += begin % ranges->grain != 0 || !whole || begin >= end;
    for (size_t i = begin; i < end && ranges->count == MANY; i++) increment(&runs[i]);
}

Test(group, loop_ranges_follow_from_count_and_grain_alone) {
    static const size_t grains[][2] = {{1, 1}, {7, 7}, {MANY, MANY}, {SIZE_MAX, SIZE_MAX}, {0, 79}};
    EACH_POOL() {
        for (size_t i = 0; i < sizeof grains / sizeof *grains; i++) {
            Ranges ranges = {MANY, grains[i][1], 0};
            cr_assert_eq(weft_pool_for(pool, MANY, grains[i][0], mark_range, &ranges), WEFT_OK);
            cr_assert_eq(ranges.misshapen, 0);
            cr_assert_eq(miscounted(1), 0);
        }
    }
}

static void add_length(size_t begin, size_t end, void *total) {
    *(atomic_size_t *)total += end - begin;
}

Test(group, loop_takes_any_count) {
    open_pool((weft_pool_desc){.workers = 2});
    atomic_size_t total = 0;
    weft_pool_for(pool, 0, 0, add_length, &total);
    cr_assert_eq(total, 0);
    weft_pool_for(pool, SIZE_MAX, 0, add_length, &total);
    cr_assert_eq(total, SIZE_MAX);
    close_pool();
}

static void inner_loops(size_t begin, size_t end, void *total) {
    for (size_t i = begin; i < end; i++) weft_pool_for(pool, 100, 3, add_length, total);
}

Test(group, loops_nest) {
    EACH_POOL() {
        atomic_size_t total = 0;
        weft_pool_for(pool, 100, 1, inner_loops, &total);
        cr_assert_eq(total, 10000);
    }
}
