// A forked child's calls on its parent's pool either work or are refused.
#include "test/jobs/support.h"

#include "jobs/stats.h"

#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

POOL_SUITE(fork);

static atomic_int runs;

static bool holds_in_child(bool (*check)(void)) {
    const pid_t child = fork();
    if (child == 0) {
        alarm(30);
        _exit(!check());
    }
    int status = -1;
    return child > 0 && waitpid(child, &status, 0) == child && status == 0;
}

static void count_range(size_t begin, size_t end, void *total) {
    *(atomic_int *)total += (int)(end - begin);
}

static bool loop_works(void) {
    atomic_int total = 0;
    return weft_pool_for(pool, 100, 1, count_range, &total) == WEFT_OK && total == 100;
}

static bool destroying_frees_everything(void) {
    weft_pool_destroy(pool);
    return heard.count == 0 && memory.live_bytes == 0;
}

static bool every_call_works(void) {
    weft_group group = {0}, next = {0};
    weft_job_event event = {0};
    const weft_executor executor = weft_pool_executor(pool);
    runs = 0;
    weft_pool_background(pool, &group, increment, &runs);
    weft_pool_detach(pool, &group, set_event, &event);
    weft_pool_then(pool, &group, &next, increment, &runs);
    weft_pool_wait_event(pool, &event);
    weft_pool_wait(pool, &next);
    return executor.submit(executor.user, increment, &runs) && loop_works() && fib(12) == 144 &&
           destroying_frees_everything() && runs == 3;
}

static void await_idle_pool(void) {
    while (weft__pool_unfinished(pool)) sched_yield();
}

static bool grandchild_works(void) {
    const bool worked = fib(12) == 144;
    await_idle_pool();
    return worked && holds_in_child(every_call_works);
}

Test(fork, idle_pool_starts_its_threads_again) {
#if defined(WEFT_TSAN) || defined(WEFT_ASAN)
    cr_skip_test("the sanitizers do not support new threads in the child of a threaded process");
#endif
    EACH_POOL() {
        weft_pool_background(pool, NULL, increment, &runs);
        cr_assert_eq(fib(12), 144);
        await_idle_pool();
        cr_assert(holds_in_child(every_call_works));
        cr_assert(holds_in_child(destroying_frees_everything));
        cr_assert(holds_in_child(grandchild_works));
        cr_assert_eq(fib(12), 144);
    }
}

static weft_group unfinished;

static bool queued_job_runs(void) {
    return weft_pool_wait(pool, &unfinished) == WEFT_OK && runs == 1;
}

Test(fork, job_that_was_queued_runs_in_both_processes) {
#ifdef WEFT_TSAN
    cr_skip_test("ThreadSanitizer counts fibers as threads, and so loses track of the child");
#endif
    open_pool((weft_pool_desc){.workers = 1});
    weft_pool_submit(pool, &unfinished, increment, &runs);
    cr_assert(holds_in_child(queued_job_runs));
    cr_assert(runs == 0 && queued_job_runs());
    close_pool();
}

static weft_job_event gate;

static bool every_call_is_refused(void) {
    weft_group group = {0};
    const weft_status statuses[] = {weft_pool_submit(pool, &group, increment, &runs),
                                    weft_pool_detach(pool, &group, increment, &runs),
                                    weft_pool_background(pool, &group, increment, &runs),
                                    weft_pool_then(pool, &unfinished, NULL, increment, &runs),
                                    weft_pool_notify(pool, &unfinished, increment, &runs),
                                    weft_pool_wait(pool, &unfinished),
                                    weft_pool_wait_event(pool, &gate)};
    for (size_t i = 0; i < sizeof statuses / sizeof *statuses; i++)
        if (statuses[i] != WEFT_ERR_ORDER) return false;
    if (weft_pool_executor(pool).submit(pool, increment, &runs) || !loop_works()) return false;
    weft_job_event_set(&gate);
    weft_pool_destroy(pool);
    return heard.count == 8 && strstr(heard.message, "fork") && runs == 0;
}

static atomic_int step;

static void keep_running(void *unused) {
    (void)unused;
    increment(&step);
    spin_until(&step, 2);
}

Test(fork, pool_with_a_running_job_refuses) {
    EACH_POOL() {
        step = 0;
        weft_pool_detach(pool, &unfinished, keep_running, NULL);
        spin_until(&step, 1);
        cr_assert(holds_in_child(every_call_is_refused));
        increment(&step);
    }
}

Test(fork, pool_with_a_suspended_job_refuses) {
    open_pool((weft_pool_desc){.workers = 1});
    weft_pool_detach(pool, &unfinished, await_event, &gate);
    while (stats().started == 0) sched_yield();
    await_sleeps(1);
    cr_assert(holds_in_child(every_call_is_refused));
    weft_job_event_set(&gate);
    close_pool();
}

static void fork_here(void *refused) {
    *(bool *)refused = holds_in_child(every_call_is_refused);
}

Test(fork, child_of_a_job_is_refused) {
    EACH_POOL() {
        bool refused = false;
        weft_pool_submit(pool, &unfinished, fork_here, &refused);
        weft_pool_wait(pool, &unfinished);
        cr_assert(refused);
    }
}
