// All that ecs and sched ask of the platform: a clock, a thread's identity, a way to wait, and a
// heap. os_windows.c defines them for Windows, and os.c elsewhere. Files are in os_file.h.
#ifndef WEFT_ECS_BASE_OS_H
#define WEFT_ECS_BASE_OS_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define LIKELY(condition) __builtin_expect(!!(condition), 1)
#define UNLIKELY(condition) __builtin_expect(!!(condition), 0)
#define ASSUME(condition) ((condition) ? (void)0 : __builtin_unreachable())
#define ALWAYS_INLINE static inline __attribute__((always_inline))
#define NO_INLINE __attribute__((noinline))
#define COLD __attribute__((cold, noinline))
#define CACHE_LINE 64

// For plain words that running systems may share. The scheduler's edges order what matters.
#define LOAD(place) __atomic_load_n(&(place), __ATOMIC_RELAXED)
#define STORE(place, value) __atomic_store_n(&(place), value, __ATOMIC_RELAXED)

/// Monotonic.
uint64_t weft__now_ns(void);

/// Greater than 2, unique among living threads, and the same in every copy of Weft in the process.
uintptr_t weft__thread_id(void);

/// Waits a little: spins while `round` is low, then yields, then naps.
void weft__backoff(uint32_t round);
enum { BACKOFF_SPIN_ROUNDS = 128 };

#ifdef __SANITIZE_ADDRESS__
#define HAS_ADDRESS_SANITIZER 1
#elif defined(__has_feature)
#define HAS_ADDRESS_SANITIZER __has_feature(address_sanitizer)
#else
#define HAS_ADDRESS_SANITIZER 0
#endif

/// The C library's heap, at any alignment. What the first returns goes only to the second.
void *weft__heap_allocate(size_t size, size_t alignment);
void weft__heap_release(void *memory);

/// For sections that hold no user code but the allocator.
typedef atomic_bool spin_lock;

static inline void spin_acquire(spin_lock *lock) {
    uint32_t round = 0;
    while (atomic_exchange_explicit(lock, true, memory_order_acquire)) {
        while (atomic_load_explicit(lock, memory_order_relaxed)) weft__backoff(round++);
    }
}

static inline void spin_release(spin_lock *lock) {
    atomic_store_explicit(lock, false, memory_order_release);
}

#endif
