// Outside threads: any number at once, each helping only with what it waits for.
#include "test/jobs/support.h"

POOL_SUITE(outside);

static atomic_int right_answers;

static void fork_and_join(int number) {
    (void)number;
    for (int i = 0; i < 10; i++) right_answers += fib(13) == 233;
}

Test(outside, many_threads_submit_and_wait_at_once) {
    EACH_POOL() {
        right_answers = 0;
        on_threads(8, fork_and_join);
        cr_assert_eq(right_answers, 80);
    }
}

static weft_group shared;
static atomic_int total, early;

static void share_a_group(int number) {
    (void)number;
    for (int i = 0; i < 500; i++) {
        atomic_int mine = 0;
        weft_pool_submit(pool, &shared, increment, &mine);
        weft_pool_wait(pool, &shared);
        early += mine != 1;
    }
}

Test(outside, threads_share_one_group) {
    EACH_POOL() {
        on_threads(4, share_a_group);
    }
    cr_assert_eq(early, 0);
}

static void submit_and_leave(int number) {
    (void)number;
    weft_pool_submit(pool, &shared, increment, &total);
}

Test(outside, jobs_outlive_their_thread_and_its_lane_is_reused) {
    open_pool((weft_pool_desc){.workers = 1});
    long before = memory.calls;
    for (int i = 0; i < 50; i++) {
        on_threads(1, submit_and_leave);
        weft_pool_wait(pool, &shared);
    }
    cr_assert_eq(total, 50);
    cr_assert_eq(memory.calls, before);
    close_pool();
}

Test(outside, waiter_digs_out_its_jobs_and_leaves_strangers) {
    enum { GROUPS = 5, EACH = 200 };
    static const int order[GROUPS] = {2, 0, 4, 3, 1};
    open_pool((weft_pool_desc){.workers = 1});
    weft_group groups[GROUPS] = {0};
    atomic_int runs[GROUPS] = {0};
    for (int i = 0; i < GROUPS * EACH; i++)
        weft_pool_submit(pool, &groups[i % GROUPS], increment, &runs[i % GROUPS]);
    for (int i = 0; i < GROUPS; i++) {
        weft_pool_wait(pool, &groups[order[i]]);
        cr_assert_eq(runs[order[i]], EACH);
        cr_assert_eq(stats().started, (uint64_t)(i + 1) * EACH);
    }
    cr_assert_eq(stats().threads, 0);
    close_pool();
}

static weft_job_event gate;

static void note_thread_and_open(void *thread) {
    note_thread(thread);
    weft_job_event_set(&gate);
}

Test(outside, stranger_that_a_wait_depends_on_runs_elsewhere) {
    EACH_POOL() {
        pthread_t stranger = pthread_self();
        weft_job_event_reset(&gate);
        weft_pool_submit(pool, &shared, note_thread_and_open, &stranger);
        run_job(await_event, &gate);
        weft_pool_wait(pool, &shared);
        cr_assert_not(pthread_equal(stranger, pthread_self()));
    }
}

static void start_and_forget(void *unused) {
    (void)unused;
    weft_pool_submit(pool, &shared, await_event, &gate);
}

// Had the waiter started the child, it could not return to open the gate.
Test(outside, waiter_is_not_held_by_a_child_that_its_group_does_not_need) {
    EACH_POOL() {
        weft_job_event_reset(&gate);
        run_job(start_and_forget, NULL);
        cr_assert_not(weft_group_done(&shared));
        weft_job_event_set(&gate);
        weft_pool_wait(pool, &shared);
    }
}

static atomic_int started, met;
static weft_latch latch;

static void await_sleeping_waiter(void) {
    uint64_t sleeps = stats().sleeps;
    increment(&started);
    await_sleeps(sleeps + 1);
}

static void meet_in_local_group(void *unused) {
    (void)unused;
    await_sleeping_waiter();
    weft_group group = {0};
    weft_pool_submit(pool, &group, meet, &met);
    meet(&met);
    weft_pool_wait(pool, &group);
    weft_pool_executor(pool).signal(pool, &latch);
}

static void meet_in_distant_group(void *unused) {
    (void)unused;
    static weft_group group;
    await_sleeping_waiter();
    for (int i = 0; i < 2; i++) weft_pool_submit(pool, &group, meet, &met);
    weft_pool_wait(pool, &group);
}

static void meet_a_task(void *unused) {
    (void)unused;
    await_sleeping_waiter();
    weft_pool_executor(pool).submit(pool, meet, &met);
    meet(&met);
}

// The pool's only thread is busy, so only the waiter can come to the meeting.
Test(outside, sleeping_waiter_wakes_to_help_with_descendants) {
    static weft_job_fn *const parents[] = {meet_in_local_group, meet_in_distant_group, meet_a_task};
    for (size_t i = 0; i < sizeof parents / sizeof *parents; i++) {
        open_pool((weft_pool_desc){.workers = 2});
        started = 0;
        met = 0;
        weft_pool_submit(pool, &shared, parents[i], NULL);
        spin_until(&started, 1);
        weft_pool_wait(pool, &shared);
        cr_assert(met == 2 && stats().threads == 1);
        close_pool();
    }
}

Test(outside, ticking_thread_helps_with_what_its_tasks_submit) {
    open_pool((weft_pool_desc){.workers = 2});
    weft_executor executor = weft_pool_executor(pool);
    cr_assert(executor.submit(executor.user, meet_in_local_group, NULL));
    spin_until(&started, 1);
    executor.wait(executor.user, &latch);
    cr_assert(met == 2 && stats().threads == 1);
    close_pool();
}

static void wait_or_submit_late(int number) {
    if (number == 0) {
        await_event(&gate);
    } else {
        await_sleeps(1);
        weft_pool_submit(pool, &shared, set_event, &gate);
    }
}

Test(outside, job_submitted_after_the_only_worker_fell_asleep_still_runs) {
    open_pool((weft_pool_desc){.workers = 1});
    on_threads(2, wait_or_submit_late);
    cr_assert(weft_job_event_is_set(&gate));
    close_pool();
}

static void call_into(void *other) {
    weft_group group = {0};
    weft_pool_submit(other, &group, increment, &total);
    weft_pool_wait(other, &group);
    total += fib(5) == 5;
}

Test(outside, job_is_an_outsider_to_another_pool) {
    weft_pool *other = weft_pool_create(&(weft_pool_desc){.workers = 1});
    EACH_POOL() {
        total = 0;
        for (int i = 0; i < 50; i++) weft_pool_submit(pool, &shared, call_into, other);
        weft_pool_wait(pool, &shared);
        cr_assert_eq(total, 100);
    }
    weft_pool_destroy(other);
}
