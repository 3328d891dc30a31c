// Bad input, limits, and a system that refuses memory, stacks or threads: each gets a status,
// leaks nothing, and leaves every accepted job to run.
#include "test/jobs/support.h"

#include "jobs/cpus.h"
#include "jobs/pool.h"

#include <criterion/redirect.h>
#include <errno.h>
#include <limits.h>

POOL_SUITE(failure);

static atomic_int accepted, runs, misreported;

static void tally(weft_status status) {
    accepted += status == WEFT_OK;
    misreported += status != WEFT_OK &&
                   (heard.count == 0 || (status != WEFT_ERR_NO_MEMORY && status != WEFT_ERR_OS));
}

static void count_range(size_t begin, size_t end, void *total) {
    *(atomic_int *)total += (int)(end - begin);
}

static void overfill_a_queue(void *unused) {
    (void)unused;
    weft_group group = {0};
    atomic_int looped = 0;
    for (int i = 0; i < 600; i++) tally(weft_pool_submit(pool, &group, increment, &runs));
    weft_pool_for(pool, 100, 1, count_range, &looped);
    misreported += looped != 100;
    weft_pool_wait(pool, &group);
}

static void use_every_feature(void) {
    weft_group group = {0}, next = {0};
    weft_executor executor = weft_pool_executor(pool);
    overfill_a_queue(NULL);
    weft_pool_submit(pool, &group, overfill_a_queue, NULL);
    weft_pool_wait(pool, &group);
    for (int i = 0; i < 300; i++) {
        tally(weft_pool_background(pool, &group, increment, &runs));
        tally(weft_pool_detach(pool, &group, increment, &runs));
        accepted += executor.submit(executor.user, increment, &runs);
    }
    tally(weft_pool_then(pool, &group, &next, increment, &runs));
    weft_pool_wait(pool, &next);
    weft_pool_wait(pool, &group);
    misreported += fib(12) != 144;
}

// Stacks and threads are refused by the same numbering as allocations.
static bool refuses_next_call(void) {
    long call = memory.calls++;
    return call >= memory.fail_from && call < memory.fail_to;
}

static void *map_stack(size_t size) {
    return refuses_next_call() ? NULL : weft__os_map_stack(size);
}

static int start_thread(pthread_t *thread, void *(*run)(void *), void *arg) {
    return refuses_next_call() ? EAGAIN : weft__os_start_thread(thread, run, arg);
}

static void open_fallible(weft_pool_desc desc) {
    desc = observed(desc);
    pool =
        weft__pool_create(&desc, &(struct os_calls){map_stack, start_thread, weft__allowed_cpus});
}

static void fail_each_call(weft_pool_desc desc, long run_length) {
    for (long n = 0;; n++) {
        memory.calls = 0;
        heard.count = accepted = runs = 0;
        memory.fail_from = n;
        memory.fail_to = n + run_length;
        open_fallible(desc);
        if (pool) use_every_feature();
        cr_assert(pool || heard.count == 1, "call %ld", n);
        close_pool();
        cr_assert(accepted == runs && misreported == 0, "call %ld", n);
        if (memory.calls <= n) break;
    }
    cr_assert_gt(memory.fail_from, 10);
    cr_assert_eq(heard.count, 0);
}

Test(failure, any_one_allocation_stack_or_thread_may_be_refused) {
    fail_each_call((weft_pool_desc){.workers = 1}, 1);
    fail_each_call((weft_pool_desc){.workers = 2, .pin = true}, 1);
}

Test(failure, everything_may_be_refused_from_any_point_on) {
    fail_each_call((weft_pool_desc){.workers = 1}, INT_MAX);
    fail_each_call((weft_pool_desc){.workers = 3}, INT_MAX);
}

static int never_start(pthread_t *thread, void *(*run)(void *), void *arg) {
    (void)thread;
    (void)run;
    (void)arg;
    return EAGAIN;
}

Test(failure, one_worker_gets_by_when_no_thread_can_start) {
    weft_pool_desc desc = observed((weft_pool_desc){.workers = 1});
    pool = weft__pool_create(
        &desc, &(struct os_calls){weft__os_map_stack, never_start, weft__allowed_cpus});
    weft_group group = {0};
    weft_job_event gate = {0};
    cr_assert_eq(weft_pool_detach(pool, &group, increment, &runs), WEFT_ERR_OS);
    cr_assert_eq(weft_pool_background(pool, &group, increment, &runs), WEFT_ERR_OS);
    cr_assert_eq(weft_pool_notify(pool, &group, increment, &runs), WEFT_ERR_OS);
    assert_heard(WEFT_ERR_OS, "cannot start a thread (Resource temporarily unavailable)");
    cr_assert(weft_group_done(&group));
    // Only by running a stranger's job can the caller get out of this wait.
    weft_pool_submit(pool, &group, set_event, &gate);
    run_job(await_event, &gate);
    close_pool();
    cr_assert_eq(runs, 0);
}

static void wait_with_nothing_left(void *status) {
    memory.fail_to = LONG_MAX;
    *(weft_status *)status = weft_pool_wait_event(pool, &(weft_job_event){0});
}

Test(failure, event_wait_fails_when_no_stack_can_be_mapped) {
    open_fallible((weft_pool_desc){.workers = 1});
    weft_status status = WEFT_OK;
    run_job(wait_with_nothing_left, &status);
    cr_assert_eq(status, WEFT_ERR_NO_MEMORY);
    assert_heard(WEFT_ERR_NO_MEMORY, "no stack is left");
    close_pool();
}

static weft_group abandoned;

static void submit_and_abandon(int number) {
    (void)number;
    weft_pool_submit(pool, &abandoned, increment, &runs);
}

// The second thread takes over the first one's lane, where the only stack was left.
Test(failure, last_stack_is_found_wherever_it_was_left) {
    open_fallible((weft_pool_desc){.workers = 1});
    run_job(increment, &runs);
    memory.fail_to = LONG_MAX;
    on_threads(1, submit_and_abandon);
    run_job(increment, &runs);
    cr_assert_eq(runs, 2);
    close_pool();
}

static void fork_without_a_lane(int number) {
    (void)number;
    for (int i = 0; i < 20; i++) misreported += fib(10) != 55;
}

Test(failure, more_threads_than_lanes_finish_without_memory) {
    EACH_POOL() {
        memory.fail_to = LONG_MAX;
        on_threads(6, fork_without_a_lane);
        memory.fail_to = 0;
    }
    cr_assert_eq(misreported, 0);
}

Test(failure, null_arguments_are_refused) {
    open_pool((weft_pool_desc){.workers = 1});
    weft_group group = {0};
    const weft_status statuses[] = {weft_pool_submit(pool, NULL, increment, &runs),
                                    weft_pool_submit(pool, &group, NULL, NULL),
                                    weft_pool_wait(pool, NULL),
                                    weft_pool_for(pool, 1, 1, NULL, NULL),
                                    weft_pool_detach(pool, &group, NULL, NULL),
                                    weft_pool_background(pool, &group, NULL, NULL),
                                    weft_pool_then(pool, NULL, &group, increment, &runs),
                                    weft_pool_notify(pool, &group, NULL, NULL),
                                    weft_pool_wait_event(pool, NULL)};
    for (size_t i = 0; i < sizeof statuses / sizeof *statuses; i++)
        cr_assert_eq(statuses[i], WEFT_ERR_INVALID, "call %zu", i);
    cr_assert_eq(heard.count, 9);
    assert_heard(WEFT_ERR_INVALID, "was given NULL");
    cr_assert(weft_group_done(&group) && stats().submitted == 0);
    close_pool();
}

Test(failure, null_pool_is_reported_on_stderr, .init = cr_redirect_stderr) {
    weft_pool_destroy(NULL);
    weft_job_event_set(NULL);
    weft_job_event_reset(NULL);
    cr_assert(weft_pool_workers(NULL) == 0 && !weft_pool_executor(NULL).submit);
    cr_assert_eq(weft_pool_wait(NULL, &(weft_group){0}), WEFT_ERR_INVALID);
    fflush(stderr);
    cr_assert_stderr_eq_str("weft: weft_pool_wait was given NULL; it needs a pool and group\n");
}

static void assert_refused(weft_pool_desc desc, weft_status status, const char *words) {
    desc.diagnostics = observed(desc).diagnostics;
    cr_assert_null(weft_pool_create(&desc));
    assert_heard(status, words);
}

static void assert_works(weft_pool_desc desc) {
    open_pool(desc);
    cr_assert_eq(fib(10), 55);
    cr_assert_eq(weft_pool_background(pool, NULL, increment, &runs), WEFT_OK);
    close_pool();
}

Test(failure, limits_hold_at_the_limit_and_refuse_one_past) {
#if !defined(WEFT_TSAN) && !defined(WEFT_ASAN) // They spend milliseconds on each thread.
    assert_works((weft_pool_desc){.workers = WEFT_MAX_WORKERS});
    assert_works((weft_pool_desc){.background_threads = WEFT_MAX_WORKERS});
    assert_works((weft_pool_desc){.workers = 1, .stack_size = WEFT_MAX_STACK_SIZE});
#endif
    assert_works((weft_pool_desc){.stack_size = WEFT_MIN_STACK_SIZE});
    assert_works((weft_pool_desc){.max_stacks = UINT32_MAX, .spin_us = INT32_MAX, .workers = 1});
    assert_refused((weft_pool_desc){.workers = WEFT_MAX_WORKERS + 1}, WEFT_ERR_LIMIT, "1025");
    assert_refused((weft_pool_desc){.background_threads = WEFT_MAX_WORKERS + 1}, WEFT_ERR_LIMIT,
                   ".background_threads (1025)");
    assert_refused((weft_pool_desc){.stack_size = WEFT_MIN_STACK_SIZE - 1}, WEFT_ERR_LIMIT,
                   ".stack_size");
    assert_refused((weft_pool_desc){.stack_size = WEFT_MAX_STACK_SIZE + 1}, WEFT_ERR_LIMIT,
                   ".stack_size");
}

static void end_zone(void *user, uint64_t token) {
    (void)user;
    (void)token;
}

Test(failure, half_an_allocator_or_profiler_is_refused) {
    weft_pool_desc desc = observed((weft_pool_desc){0});
    desc.allocator.release = NULL;
    assert_refused(desc, WEFT_ERR_INVALID, ".allocator");
    assert_refused((weft_pool_desc){.profiler.end = end_zone}, WEFT_ERR_INVALID, ".profiler");
}

Test(failure, older_descriptors_work_and_newer_fields_are_refused) {
    struct {
        weft_pool_desc known;
        uint64_t future;
    } desc = {observed((weft_pool_desc){.workers = 3, .stack_size = 1}), 0};
    pool = weft_pool_create_sized(&desc.known, offsetof(weft_pool_desc, stack_size));
    cr_assert_eq(weft_pool_workers(pool), 3);
    close_pool();
    desc.known.stack_size = 0;
    pool = weft_pool_create_sized(&desc.known, sizeof desc);
    cr_assert_not_null(pool);
    close_pool();
    desc.future = 1;
    cr_assert_null(weft_pool_create_sized(&desc.known, sizeof desc));
    assert_heard(WEFT_ERR_VERSION, "descriptor");
}
