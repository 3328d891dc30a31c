// The helpers that support.h declares.
#include "test/jobs/support.h"

#include "jobs/heap.h"

#include <sched.h>
#include <stdio.h>
#include <string.h>

weft_pool *pool;
struct Heard heard;
struct Memory memory;

static void listen_to(void *user, weft_status status, const char *message) {
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    (void)user;
    pthread_mutex_lock(&lock);
    heard.status = status;
    snprintf(heard.message, sizeof heard.message, "%s", message);
    heard.count++;
    pthread_mutex_unlock(&lock);
}

static void *allocate(void *user, size_t size, size_t alignment) {
    long call = memory.calls++;
    if (call >= memory.fail_from && call < memory.fail_to) return NULL;
    memory.live_bytes += (long)size;
    return heap_allocate(user, size, alignment);
}

static void release(void *user, void *block, size_t size) {
    memory.live_bytes -= (long)size;
    heap_release(user, block, size);
}

weft_pool_desc observed(weft_pool_desc desc) {
    desc.allocator = (weft_allocator){allocate, release, NULL};
    desc.diagnostics = (weft_diagnostics){listen_to, NULL};
    return desc;
}

bool open_pool(weft_pool_desc desc) {
    desc = observed(desc);
    pool = weft_pool_create(&desc);
    cr_assert_not_null(pool, "%s", heard.message);
    return true;
}

void close_pool(void) {
    weft_pool_destroy(pool);
    pool = NULL;
    cr_assert_eq(memory.live_bytes, 0);
}

weft_pool_stats stats(void) {
    weft_pool_stats result;
    weft_pool_get_stats(pool, &result);
    return result;
}

void assert_heard(weft_status status, const char *words) {
    cr_assert_gt(heard.count, 0);
    cr_assert_eq(heard.status, status, "%s", heard.message);
    cr_assert_not_null(strstr(heard.message, words), "%s", heard.message);
}

void increment(void *counter) {
    ++*(atomic_int *)counter;
}

void set_event(void *event) {
    weft_job_event_set(event);
}

void await_event(void *event) {
    if (weft_pool_wait_event(pool, event) != WEFT_OK) abort();
}

void note_thread(void *thread) {
    *(pthread_t *)thread = pthread_self();
}

void spin_until(const atomic_int *counter, int value) {
    while (*counter < value) sched_yield();
}

void meet(void *counter) {
    increment(counter);
    spin_until(counter, 2);
}

void await_sleeps(uint64_t sleeps) {
    while (stats().sleeps < sleeps) sched_yield();
}

void run_job(weft_job_fn *job, void *arg) {
    weft_group group = {0};
    if (weft_pool_submit(pool, &group, job, arg) != WEFT_OK) abort();
    weft_pool_wait(pool, &group);
}

typedef struct {
    pthread_t thread;
    void (*body)(int number);
    int number;
} Outsider;

static void *outsider_main(void *arg) {
    const Outsider *outsider = arg;
    outsider->body(outsider->number);
    return NULL;
}

void on_threads(int count, void (*body)(int number)) {
    Outsider outsiders[count];
    for (int i = 0; i < count; i++) {
        outsiders[i] = (Outsider){.body = body, .number = i};
        cr_assert_eq(pthread_create(&outsiders[i].thread, NULL, outsider_main, &outsiders[i]), 0);
    }
    for (int i = 0; i < count; i++) pthread_join(outsiders[i].thread, NULL);
}

static void fib_in_place(void *value) {
    *(long *)value = fib((int)*(long *)value);
}

long fib(int n) {
    if (n < 2) return n;
    long left = n - 1;
    weft_group group = {0};
    if (weft_pool_submit(pool, &group, fib_in_place, &left) != WEFT_OK) fib_in_place(&left);
    long right = fib(n - 2);
    weft_pool_wait(pool, &group);
    return left + right;
}
