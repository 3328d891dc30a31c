// The platform calls of ecs and sched: clock_gettime, and otherwise standard C.
#ifndef _POSIX_C_SOURCE
#define _POSIX_C_SOURCE 200809L
#endif
#include "ecs/base/os.h"

#ifndef _WIN32
#include <stdlib.h>
#include <threads.h>
#include <time.h>

enum { YIELD_ROUNDS = 2000, NAP_NS = 50000 };

uint64_t weft__now_ns(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * 1000000000U + (uint64_t)now.tv_nsec;
}

uintptr_t weft__thread_id(void) {
    return (uintptr_t)thrd_current();
}

void weft__backoff(uint32_t round) {
    if (round < BACKOFF_SPIN_ROUNDS) {
#if defined(__x86_64__)
        __builtin_ia32_pause();
#elif defined(__aarch64__)
        __asm__ volatile("isb");
#endif
    } else if (round < YIELD_ROUNDS) {
        thrd_yield();
    } else {
        (void)thrd_sleep(&(struct timespec){.tv_nsec = NAP_NS}, NULL);
    }
}

#if HAS_ADDRESS_SANITIZER
// The sanitizer must know each block's own bounds.
void *weft__heap_allocate(size_t size, size_t alignment) {
    if (alignment <= _Alignof(max_align_t)) return malloc(size);
    return aligned_alloc(alignment, (size + alignment - 1) & ~(alignment - 1));
}

void weft__heap_release(void *memory) {
    free(memory);
}
#else
// glibc's aligned_alloc() searches for more room than it keeps, so a freed block is too small for
// the next of its size, and a server that takes a snapshot in every tick keeps growing. This
// keeps the padding, and puts malloc()'s pointer just before the block.
void *weft__heap_allocate(size_t size, size_t alignment) {
    if (alignment < _Alignof(max_align_t)) alignment = _Alignof(max_align_t);
    if (size > SIZE_MAX - 2 * alignment) return NULL;
    char *const start = malloc(((size + alignment - 1) & ~(alignment - 1)) + alignment);
    if (!start) return NULL;
    void **const block =
        (void **)(void *)(start + alignment - ((uintptr_t)start & (alignment - 1)));
    block[-1] = start;
    return block;
}

void weft__heap_release(void *memory) {
    if (memory) free(((void **)memory)[-1]);
}
#endif

#endif
