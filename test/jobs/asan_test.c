// What AddressSanitizer and LeakSanitizer know of fibers.
#include "test/jobs/support.h"

#ifdef WEFT_ASAN

#include <sanitizer/asan_interface.h>
#include <sanitizer/lsan_interface.h>
#include <sys/mman.h>
#include <unistd.h>

POOL_SUITE(asan);

enum { HOLDERS = 10 };
static weft_job_event gate;
static atomic_int holding;

// Its address is taken, so the variable is on the fake stack if there is one.
static __attribute__((noinline)) void allocate_into(char *volatile *block) {
    *block = malloc(100);
}

static void hold_memory(void *unused) {
    (void)unused;
    char *volatile block;
    allocate_into(&block);
    increment(&holding);
    await_event(&gate);
    free(block);
}

static void check_for_leaks(void *leaks) {
    *(int *)leaks = holding == HOLDERS ? __lsan_do_recoverable_leak_check() : -1;
    weft_job_event_set(&gate);
}

// One thread starts the jobs newest first, so the check runs while all the others are suspended.
Test(asan, memory_of_waiting_jobs_and_threads_is_no_leak) {
    open_pool((weft_pool_desc){.workers = 1});
    weft_group group = {0};
    int leaks = -1;
    char *volatile block;
    allocate_into(&block);
    weft_pool_submit(pool, &group, check_for_leaks, &leaks);
    for (int i = 0; i < HOLDERS; i++) weft_pool_submit(pool, &group, hold_memory, NULL);
    weft_pool_wait(pool, &group);
    free(block);
    cr_assert_eq(leaks, 0);
    close_pool();
}

static void note_fake_stack(void *fake_stack) {
    *(void **)fake_stack = __asan_get_current_fake_stack();
}

Test(asan, fake_stack_goes_with_its_fiber) {
    open_pool((weft_pool_desc){.workers = 1});
    void *fake_stack = NULL, *own = __asan_get_current_fake_stack();
    run_job(note_fake_stack, &fake_stack);
    const size_t page = (size_t)sysconf(_SC_PAGESIZE);
    const bool was_mapped = fake_stack && msync(fake_stack, page, MS_ASYNC) == 0;
    close_pool();
    if (!own) cr_skip_test("detect_stack_use_after_return is off");
    cr_assert(was_mapped && msync(fake_stack, page, MS_ASYNC) != 0);
    cr_assert_eq(__asan_get_current_fake_stack(), own);
}

#endif
