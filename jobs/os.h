// The operating system as the pool sees it. os_windows.c defines it for Windows, and os.c for
// Linux.
#ifndef WEFT_JOBS_OS_H
#define WEFT_JOBS_OS_H

#include "jobs/cpu_mask.h"

#include <weft/base.h>

#ifdef _WIN32
typedef void *os_thread;
typedef struct {
    void *state;
} os_lock; ///< An SRWLOCK.
#define OS_LOCK_INIT                                                                               \
    { 0 }
#else
#include <pthread.h>
typedef pthread_t os_thread;
typedef pthread_mutex_t os_lock;
#define OS_LOCK_INIT PTHREAD_MUTEX_INITIALIZER
#endif

enum { CACHE_LINE = 64, STACK_GUARD = 64 << 10 };

/// Monotonic nanoseconds.
uint64_t weft__os_now(void);
void weft__os_yield(void);
/// Sleeps a fraction of a millisecond, for the rare waits that nobody signals.
void weft__os_nap(void);

/// Sleeps while `*word` is `expected`; may return early.
void weft__os_futex_wait(const uint32_t *word, uint32_t expected);
void weft__os_futex_wake(const uint32_t *word);

void weft__os_lock(os_lock *lock);
bool weft__os_try_lock(os_lock *lock);
void weft__os_unlock(os_lock *lock);
void weft__os_lock_free(os_lock *lock);

/// The C library's heap. What the first returns goes only to the second.
void *weft__os_allocate(size_t size, size_t alignment);
void weft__os_release(void *memory);

size_t weft__os_page_size(void);
/// Returns zeroed pages at a multiple of `alignment`, a power of two, or NULL.
void *weft__os_map(size_t size, size_t alignment);
void weft__os_unmap(void *memory, size_t size);
/// Like weft__os_map, but any access to the first STACK_GUARD bytes faults.
void *weft__os_map_stack(size_t size);

/// Starts a thread that takes no asynchronous signals. Returns 0 or an errno value.
int weft__os_start_thread(os_thread *thread, void *(*run)(void *), void *arg);
void weft__os_join_thread(os_thread thread);
void weft__os_name_this_thread(const char *name);

/// Has `enter_child` called in every forked child. It must be the same function each time. False
/// without memory.
bool weft__os_on_fork(void (*enter_child)(void));

/// Returns the C++ runtime's __cxa_eh_globals for this thread, or NULL if the program has none.
void *weft__os_exceptions(void);

/// Gets the CPUs that this thread may run on, of which there is at least one.
void weft__os_get_affinity(struct cpu_mask *mask);
bool weft__os_set_affinity(const struct cpu_mask *mask);

/// Writes the system's description of an errno value.
void weft__os_describe_error(int error, char *text, size_t size);

// These two are for the files of cgroups, so on Windows they find nothing.

/// Reads the start of a file as a string. False if it cannot.
bool weft__os_read_text(const char *path, char *text, size_t size);
/// Calls `visit` with each line of a file, without its newline. False if the file cannot be opened.
bool weft__os_read_lines(const char *path, void (*visit)(char *line, void *arg), void *arg);

/// Tells the CPU that this is a spin loop.
static inline void cpu_relax(void) {
#if defined(__x86_64__)
    __builtin_ia32_pause();
#elif defined(__aarch64__)
    __asm__ volatile("isb");
#endif
}

#endif
