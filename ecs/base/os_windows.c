// The platform calls of ecs and sched, on Windows.
#include "ecs/base/os.h"

#ifdef _WIN32
#include <malloc.h>
#include <windows.h>

// A sleep can last a whole period of the system's timer, 16 ms, so it comes late.
enum { YIELD_ROUNDS = 20000 };

uint64_t weft__now_ns(void) {
    LARGE_INTEGER now, rate;
    QueryPerformanceCounter(&now);
    QueryPerformanceFrequency(&rate);
    return (uint64_t)(now.QuadPart / rate.QuadPart * 1000000000 +
                      now.QuadPart % rate.QuadPart * 1000000000 / rate.QuadPart);
}

uintptr_t weft__thread_id(void) {
    return (uintptr_t)GetCurrentThreadId() + 2;
}

void weft__backoff(uint32_t round) {
    if (round < BACKOFF_SPIN_ROUNDS) {
        YieldProcessor();
    } else if (round < YIELD_ROUNDS) {
        SwitchToThread();
    } else {
        Sleep(1);
    }
}

void *weft__heap_allocate(size_t size, size_t alignment) {
    return _aligned_malloc(size,
                           alignment < _Alignof(max_align_t) ? _Alignof(max_align_t) : alignment);
}

void weft__heap_release(void *memory) {
    _aligned_free(memory);
}

#endif
