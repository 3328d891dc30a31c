// The floating-point mode belongs to a job: it survives a wait, and reaches no other job.
#include "test/jobs/support.h"

#include <fenv.h>
#include <float.h>

POOL_SUITE(float_mode);

// A mode is told by what arithmetic does in it. On x86-64, long double uses the other unit.
enum { UP = 1, LONG_UP = 2, FLUSHES = 4, USUAL = 0, UNUSUAL = UP | LONG_UP | FLUSHES };

static __attribute__((noinline)) int observed_mode(void) {
    volatile float one = 1, tiny = FLT_MIN;
    volatile long double long_one = 1;
    return (one + tiny > 1 ? UP : 0) | (long_one + tiny > 1 ? LONG_UP : 0) |
           (tiny / 4 == 0 ? FLUSHES : 0);
}

static void set_unusual_mode(void *unused) {
    (void)unused;
    fesetround(FE_UPWARD);
#if defined(__x86_64__)
    __builtin_ia32_ldmxcsr(__builtin_ia32_stmxcsr() | 1 << 15);
#elif defined(__aarch64__)
    uint64_t fpcr;
    __asm__ volatile("mrs %0, fpcr" : "=r"(fpcr));
    __asm__ volatile("msr fpcr, %0" : : "r"(fpcr | 1 << 24));
#else
    cr_skip_test("the test cannot turn on flushing on this CPU");
#endif
}

static atomic_int checks, wrong;

static void expect_mode(int mode) {
    checks++;
    wrong += observed_mode() != mode;
}

static void assert_checked(int count) {
    cr_assert_eq(wrong, 0, "%d of %d", wrong, checks);
    cr_assert_eq(atomic_exchange(&checks, 0), count);
}

static void check_and_change(void *unused) {
    expect_mode(USUAL);
    set_unusual_mode(unused);
}

static void wait_inline_in_each_mode(void *unused) {
    for (int unusual = 0; unusual < 2; unusual++) {
        if (unusual) set_unusual_mode(unused);
        for (int count = 1; count <= 3; count += 2) {
            weft_group group = {0};
            for (int i = 0; i < count; i++) weft_pool_submit(pool, &group, check_and_change, NULL);
            weft_pool_wait(pool, &group);
            expect_mode(unusual ? UNUSUAL : USUAL);
        }
    }
}

Test(float_mode, waiter_and_the_jobs_that_it_runs_keep_their_own) {
    EACH_POOL() {
        run_job(wait_inline_in_each_mode, NULL);
        assert_checked(12);
        cr_assert_eq(observed_mode(), USUAL);
    }
}

enum { WAITERS = 20 };
static weft_job_event gate;
static atomic_int arrived;

static void wait_suspended(void *unused) {
    expect_mode(USUAL);
    const int number = ++arrived;
    if (number % 2) set_unusual_mode(unused);
    if (number == WAITERS) weft_job_event_set(&gate);
    await_event(&gate);
    expect_mode(number % 2 ? UNUSUAL : USUAL);
}

Test(float_mode, suspended_jobs_keep_their_own) {
    EACH_POOL() {
        weft_group group = {0};
        arrived = 0;
        weft_job_event_reset(&gate);
        for (int i = 0; i < WAITERS; i++) weft_pool_submit(pool, &group, wait_suspended, NULL);
        weft_pool_wait(pool, &group);
        assert_checked(2 * WAITERS);
    }
}

Test(float_mode, outside_thread_keeps_its_own_and_gives_it_to_no_job_or_thread) {
    EACH_POOL() {
        weft_group group = {0};
        set_unusual_mode(NULL);
        run_job(check_and_change, NULL);
        weft_pool_background(pool, &group, check_and_change, NULL);
        weft_pool_detach(pool, &group, check_and_change, NULL);
        weft_pool_wait(pool, &group);
        expect_mode(UNUSUAL);
        assert_checked(4);
        fesetenv(FE_DFL_ENV);
    }
}

static void expect_unusual(void *unused) {
    (void)unused;
    expect_mode(UNUSUAL);
}

Test(float_mode, jobs_start_in_the_mode_that_the_pool_was_made_in) {
    set_unusual_mode(NULL);
    open_pool((weft_pool_desc){.workers = 2});
    fesetenv(FE_DFL_ENV);
    run_job(expect_unusual, NULL);
    weft_pool_background(pool, NULL, expect_unusual, NULL);
    close_pool();
    expect_mode(USUAL);
    assert_checked(3);
}

Test(float_mode, callback_reaches_no_job) {
    open_pool((weft_pool_desc){.workers = 1, .background_threads = 1});
    weft_group group = {0};
    weft_pool_background(pool, &group, await_event, &gate);
    weft_pool_notify(pool, &group, check_and_change, NULL);
    weft_job_event_set(&gate);
    weft_pool_wait(pool, &group);
    weft_pool_background(pool, NULL, check_and_change, NULL);
    close_pool();
    assert_checked(2);
}

static void check_range(size_t begin, size_t end, void *unused) {
    (void)begin;
    (void)end;
    expect_unusual(unused);
    fesetenv(FE_DFL_ENV);
}

Test(float_mode, every_range_of_a_loop_starts_in_the_mode_of_its_caller) {
    EACH_POOL() {
        set_unusual_mode(NULL);
        weft_pool_for(pool, 100, 1, check_range, NULL);
        expect_mode(UNUSUAL);
        assert_checked(101);
        fesetenv(FE_DFL_ENV);
    }
}
