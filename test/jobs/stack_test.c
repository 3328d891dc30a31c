// Stacks: their size, their guard, and what happens when none is left.
#include "test/jobs/support.h"

#include <execinfo.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

POOL_SUITE(stack);

enum { SMALL = 64 << 10 };

static __attribute__((noinline)) void use_stack(size_t bytes) {
    volatile char block[bytes];
    for (size_t i = bytes; i >= 512; i -= 512) block[i - 1] = 1;
    (void)block[bytes - 1];
}

static char *volatile overflow_start;

// Passes only if the fault is just below the stack, in memory that is mapped but forbidden.
static void on_fault(int signal_number, siginfo_t *fault, void *context) {
    (void)signal_number;
    (void)context;
    long depth = overflow_start - (char *)fault->si_addr;
    _exit(fault->si_code == SEGV_ACCERR && depth > SMALL && depth < 4L * SMALL ? 42 : 1);
}

static void overflow(void *unused) {
    (void)unused;
    overflow_start = __builtin_frame_address(0);
    for (size_t bytes = 1024; bytes < 8UL * SMALL; bytes += 1024) use_stack(bytes);
}

Test(stack, overflow_hits_a_guard_page, .exit_code = 42) {
    static char handler_stack[256 << 10];
    sigaltstack(&(stack_t){.ss_sp = handler_stack, .ss_size = sizeof handler_stack}, NULL);
    struct sigaction action = {.sa_sigaction = on_fault, .sa_flags = SA_SIGINFO | SA_ONSTACK};
    sigaction(SIGSEGV, &action, NULL);
    open_pool((weft_pool_desc){.workers = 1, .stack_size = SMALL});
    run_job(overflow, NULL);
}

typedef struct {
    int levels_left;
    size_t stack_to_use;
} Nest;

static void nest(void *arg) {
    Nest *state = arg;
    if (state->stack_to_use) use_stack(state->stack_to_use);
    if (--state->levels_left > 0) run_job(nest, state);
}

Test(stack, ten_thousand_nested_waits_finish_on_defaults) {
    for (uint32_t workers = 0; workers < 2; workers++) {
        open_pool((weft_pool_desc){.workers = workers});
        Nest state = {10000, 0};
        run_job(nest, &state);
        cr_assert_eq(state.levels_left, 0);
        cr_assert_eq(heard.count, 0);
        close_pool();
    }
}

Test(stack, every_job_gets_the_whole_stack_size_at_any_depth) {
    static const size_t sizes[][2] = {{0, 256 << 10}, {1 << 20, 1 << 20}};
    for (size_t i = 0; i < 2; i++) {
        open_pool((weft_pool_desc){.workers = 1, .stack_size = sizes[i][0]});
        Nest state = {1200, sizes[i][1]};
        run_job(nest, &state);
        cr_assert_eq(state.levels_left, 0);
        cr_assert_gt(stats().stacks, 1);
        close_pool();
    }
}

Test(stack, wait_runs_its_own_jobs_with_no_switch) {
    open_pool((weft_pool_desc){.workers = 1});
    run_job(nest, &(Nest){50, 0});
    // The one switch is from the outside thread's own stack.
    cr_assert_eq(stats().suspensions, 1);
    cr_assert_eq(stats().stacks, 1);
    close_pool();
}

static weft_job_event gate;
static atomic_int waited, refused;

static void try_to_wait(void *unused) {
    (void)unused;
    increment(weft_pool_wait_event(pool, &gate) == WEFT_OK ? &waited : &refused);
}

// One thread starts the jobs newest first, so the gate opens after all have tried to wait.
static void crowd_the_gate(int waiters) {
    weft_group group = {0};
    waited = refused = 0;
    weft_job_event_reset(&gate);
    weft_pool_submit(pool, &group, set_event, &gate);
    for (int i = 0; i < waiters; i++) weft_pool_submit(pool, &group, try_to_wait, NULL);
    weft_pool_wait(pool, &group);
}

Test(stack, many_jobs_wait_at_once_and_their_stacks_are_reused) {
#ifdef WEFT_TSAN
    enum { WAITERS = 100 }; // Each fiber costs it as much as a thread.
#else
    enum { WAITERS = 10000 };
#endif
    open_pool((weft_pool_desc){.workers = 1});
    for (int round = 0; round < 2; round++) {
        crowd_the_gate(WAITERS);
        cr_assert_eq(waited, WAITERS);
        cr_assert_eq(stats().stacks, WAITERS + 1);
    }
    close_pool();
}

Test(stack, event_wait_fails_one_past_the_limit) {
    open_pool((weft_pool_desc){.workers = 1, .max_stacks = 8});
    crowd_the_gate(7);
    cr_assert(waited == 7 && refused == 0 && heard.count == 0);
    crowd_the_gate(8);
    cr_assert(waited == 7 && refused == 1);
    assert_heard(WEFT_ERR_NO_MEMORY, ".max_stacks");
    cr_assert_eq(stats().stacks, 8);
    close_pool();
}

Test(stack, running_out_does_not_hang_nested_waits) {
    for (uint32_t workers = 1; workers <= 3; workers++) {
        open_pool((weft_pool_desc){.workers = workers, .stack_size = SMALL, .max_stacks = 1});
        Nest state = {3000, 0};
        run_job(nest, &state);
        cr_assert_eq(state.levels_left, 0);
        cr_assert_eq(fib(16), 987);
        close_pool();
    }
    assert_heard(WEFT_ERR_LIMIT, ".max_stacks");
}

static weft_group held;

static void poll_gate(void *unused) {
    (void)unused;
    while (!weft_job_event_is_set(&gate)) sched_yield();
}

static void wait_for_held(void *counter) {
    weft_pool_wait(pool, &held);
    increment(counter);
}

// The job that lets the others go is queued behind more waiters than there are stacks.
Test(stack, running_out_does_not_hang_waits_on_a_queued_job) {
    for (uint32_t workers = 1; workers <= 3; workers++) {
        open_pool((weft_pool_desc){.workers = workers, .max_stacks = 4});
        atomic_int done = 0;
        weft_job_event_reset(&gate);
        weft_pool_background(pool, &held, poll_gate, NULL);
        for (int i = 0; i < 12; i++) weft_pool_detach(pool, NULL, wait_for_held, &done);
        weft_pool_detach(pool, NULL, set_event, &gate);
        close_pool();
        cr_assert_eq(done, 12);
    }
}

static void measure_backtrace(void *depth) {
    void *frames[64];
    *(int *)depth = backtrace(frames, 64);
}

Test(stack, unwinding_stops_at_the_base_of_a_fiber) {
    open_pool((weft_pool_desc){.workers = 1});
    int depth = 0;
    run_job(measure_backtrace, &depth);
    cr_assert(depth >= 3 && depth <= 12, "%d frames", depth);
    close_pool();
}
