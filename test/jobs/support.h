// What the pool's tests share. Each test is a process of its own, so it has these globals to
// itself. A job records what it saw and the test asserts it, since Criterion cannot fail from a
// fiber.
#ifndef WEFT_TEST_JOBS_SUPPORT_H
#define WEFT_TEST_JOBS_SUPPORT_H

#include "jobs/context.h"

#include <criterion/criterion.h>
#include <pthread.h>
#include <stdatomic.h>
#include <weft/jobs.h>

#define POOL_SUITE(name) TestSuite(name, .timeout = 60)

/// Repeats the statement that follows with `pool` open at each of several worker counts.
#define EACH_POOL()                                                                                \
    for (const uint32_t *workers = (const uint32_t[]){1, 2, 7, 0};                                 \
         *workers && open_pool((weft_pool_desc){.workers = *workers}); close_pool(), workers++)

extern weft_pool *pool;

/// What the pool's diagnostic callback has heard.
extern struct Heard {
    atomic_int count;
    weft_status status;
    char message[512];
} heard;

/// The pool's allocator. It refuses calls numbered in [fail_from, fail_to), from 0.
extern struct Memory { atomic_long calls, live_bytes, fail_from, fail_to; } memory;

/// Adds the listening callback and the counting allocator.
weft_pool_desc observed(weft_pool_desc desc);
bool open_pool(weft_pool_desc desc);
/// Also checks that the pool gave back all of its memory.
void close_pool(void);
weft_pool_stats stats(void);
/// Checks the latest diagnostic.
void assert_heard(weft_status status, const char *words);

/// Jobs. Their arguments are an atomic_int, an event, an event and a pthread_t.
void increment(void *counter);
void set_event(void *event);
void await_event(void *event);
void note_thread(void *thread);

/// Yields until the counter reaches the value, without telling the pool.
void spin_until(const atomic_int *counter, int value);
/// A job that returns only once two have been given the same atomic_int, on different threads.
void meet(void *counter);
/// Waits until threads have gone to sleep this many times in all.
void await_sleeps(uint64_t sleeps);
/// Submits one job and waits for it.
void run_job(weft_job_fn *job, void *arg);
/// Runs `body` on so many new threads at once, giving each its number, and joins them.
void on_threads(int count, void (*body)(int number));

/// Computes a Fibonacci number with one fork a call. What cannot be queued runs directly.
long fib(int n);

#endif
