// The operating system as the pool sees it. A port replaces os.c and nothing else.
#ifndef WEFT_JOBS_OS_H
#define WEFT_JOBS_OS_H

#include <pthread.h>
#include <weft/base.h>

enum { CACHE_LINE = 64, STACK_GUARD = 64 << 10 };

/// Monotonic nanoseconds.
uint64_t weft__os_now(void);
void weft__os_yield(void);
/// Sleeps a fraction of a millisecond, for the rare waits that nobody signals.
void weft__os_nap(void);

/// Sleeps while `*word` is `expected`; may return early.
void weft__os_futex_wait(const uint32_t *word, uint32_t expected);
void weft__os_futex_wake(const uint32_t *word);

size_t weft__os_page_size(void);
/// Returns zeroed pages, or NULL.
void *weft__os_map(size_t size);
void weft__os_unmap(void *memory, size_t size);
/// Like weft__os_map, but any access to the first STACK_GUARD bytes faults.
void *weft__os_map_stack(size_t size);

/// Starts a thread that takes no asynchronous signals. Returns 0 or an errno value.
int weft__os_start_thread(pthread_t *thread, void *(*run)(void *), void *arg);
void weft__os_join_thread(pthread_t thread);
void weft__os_name_this_thread(const char *name);
/// Keeps the thread to these CPUs.
bool weft__os_pin_this_thread(const uint32_t *cpus, uint32_t count);

/// Returns how many CPUs the thread may run on, at least 1, and lists the first `capacity`.
uint32_t weft__os_allowed_cpus(uint32_t *cpus, uint32_t capacity);

/// Reads the start of a file as a string. False if it cannot.
bool weft__os_read_text(const char *path, char *text, size_t size);

/// Tells the CPU that this is a spin loop.
static inline void cpu_relax(void) {
#if defined(__x86_64__)
    __builtin_ia32_pause();
#elif defined(__aarch64__)
    __asm__ volatile("isb");
#endif
}

#endif
