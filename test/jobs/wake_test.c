// Sleeping and waking under stress, and what the counters and the profiler show of it. A lost
// wake-up shows as a timeout.
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include "test/jobs/support.h"

#include "jobs/os.h"

#include <signal.h>

POOL_SUITE(wake);

enum { CROWD = 64 };
static atomic_int count;

static void meet_the_crowd(void *counter) {
    increment(counter);
    spin_until(counter, CROWD);
}

Test(wake, burst_of_jobs_wakes_every_sleeper) {
    open_pool((weft_pool_desc){.workers = CROWD});
    await_sleeps(CROWD - 1);
    for (int round = 0; round < 3; round++) {
        atomic_int met = 0;
        weft_group group = {0};
        for (int i = 0; i < CROWD; i++) weft_pool_submit(pool, &group, meet_the_crowd, &met);
        weft_pool_wait(pool, &group);
        cr_assert_eq(met, CROWD);
    }
    close_pool();
}

// Nobody waits through the pool, so every job needs its own wake-up, timed to race with the sleep.
Test(wake, job_that_arrives_as_workers_fall_asleep_runs) {
    static const int32_t spins[] = {-1, 1};
    for (uint32_t variant = 0; variant < 4; variant++) {
        open_pool((weft_pool_desc){.workers = 2 + variant / 2, .spin_us = spins[variant % 2]});
        weft_group group = {0};
        count = 0;
        for (int i = 1; i <= 1000; i++) {
            for (int delay = i % 100; delay > 0; delay--) cpu_relax();
            weft_pool_submit(pool, &group, increment, &count);
            spin_until(&count, i);
        }
        close_pool();
        cr_assert_eq(count, 1000);
    }
}

static void mixed_work(void *unused) {
    (void)unused;
    weft_job_event event = {0};
    weft_group group = {0};
    weft_pool_submit(pool, &group, await_event, &event);
    (count % 2 ? weft_pool_background : weft_pool_detach)(pool, &group, set_event, &event);
    count += fib(9) == 34;
    weft_pool_wait(pool, &group);
}

static void submit_mixed_work(int number) {
    (void)number;
    for (int round = 0; round < 25; round++) {
        weft_group group = {0};
        for (int i = 0; i < 8; i++) weft_pool_submit(pool, &group, mixed_work, NULL);
        weft_pool_wait(pool, &group);
    }
}

Test(wake, mixed_work_from_several_threads_finishes) {
    EACH_POOL() {
        count = 0;
        on_threads(3, submit_mixed_work);
        cr_assert_eq(count, 600);
    }
}

Test(wake, sixty_four_workers_share_one_cpu) {
    struct cpu_mask one = {0};
    cpu_mask_add(&one, (uint32_t)sched_getcpu());
    cr_assert(weft__os_set_affinity(&one));
    cr_assert_eq(weft_available_cpus(), 1);
    open_pool((weft_pool_desc){.workers = CROWD});
    on_threads(3, submit_mixed_work);
    cr_assert_eq(count, 600);
    cr_assert_eq(fib(20), 6765);
    close_pool();
}

static atomic_int zones[WEFT_ZONE_WAIT + 1], open_zones, mismatches;

static uint64_t begin_zone(void *user, const weft_zone *zone) {
    mismatches += user != zones || !zone->name;
    zones[zone->kind]++;
    open_zones++;
    return (uint64_t)pthread_self();
}

static void end_zone(void *user, uint64_t token) {
    mismatches += user != zones || token != (uint64_t)pthread_self();
    open_zones--;
}

Test(wake, profiler_and_counters_see_jobs_steals_sleeps_and_waits) {
    open_pool((weft_pool_desc){.workers = 2, .profiler = {begin_zone, end_zone, zones}});
    await_sleeps(1);
    weft_group group = {0};
    for (int i = 0; i < 2; i++) weft_pool_submit(pool, &group, meet, &count);
    weft_pool_wait(pool, &group);
    weft_pool_stats seen = stats();
    close_pool();
    cr_assert(seen.submitted == 2 && seen.started == 2 && zones[WEFT_ZONE_JOB] == 2);
    cr_assert(seen.steals == 1 && zones[WEFT_ZONE_STEAL] == 1);
    cr_assert(seen.suspensions == 1 && zones[WEFT_ZONE_WAIT] == 1);
    cr_assert(seen.queued == 0 && seen.threads == 1 && seen.stacks == 2);
    cr_assert(zones[WEFT_ZONE_SLEEP] >= 1 && open_zones == 0 && mismatches == 0);
}

Test(wake, counters_show_the_depth_of_the_queues) {
    open_pool((weft_pool_desc){.workers = 1});
    weft_group group = {0};
    for (int i = 0; i < 5; i++) weft_pool_submit(pool, &group, increment, &count);
    cr_assert(stats().queued == 5 && stats().started == 0);
    uint64_t older_struct[2] = {0, 77};
    weft_pool_get_stats_sized(pool, (weft_pool_stats *)older_struct, sizeof *older_struct);
    cr_assert(older_struct[0] == 5 && older_struct[1] == 77);
    close_pool();
}

static void note_interrupts_blocked(void *blocked) {
    sigset_t mask;
    pthread_sigmask(SIG_BLOCK, NULL, &mask);
    *(int *)blocked = sigismember(&mask, SIGINT);
}

Test(wake, only_pool_threads_block_signals) {
    open_pool((weft_pool_desc){.workers = 1});
    int on_caller = -1, on_thread = -1;
    run_job(note_interrupts_blocked, &on_caller);
    weft_pool_detach(pool, NULL, note_interrupts_blocked, &on_thread);
    close_pool();
    cr_assert(on_caller == 0 && on_thread == 1);
}
