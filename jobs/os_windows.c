// The pool's calls into Windows 8 or later.
#include "jobs/os.h"

#ifdef _WIN32
#include <errno.h>
#include <malloc.h>
#include <process.h>
#include <stdlib.h>
#include <string.h>
#include <windows.h>

_Static_assert(sizeof(os_lock) == sizeof(SRWLOCK), "an os_lock is an SRWLOCK");

// What VirtualAlloc() aligns to.
enum { GRANULARITY = 64 << 10 };

uint64_t weft__os_now(void) {
    LARGE_INTEGER now, rate;
    QueryPerformanceCounter(&now);
    QueryPerformanceFrequency(&rate);
    const uint64_t ticks = (uint64_t)now.QuadPart, per_second = (uint64_t)rate.QuadPart;
    return ticks / per_second * 1000000000U + ticks % per_second * 1000000000U / per_second;
}

void weft__os_yield(void) {
    SwitchToThread();
}

void weft__os_nap(void) {
    Sleep(1);
}

void weft__os_futex_wait(const uint32_t *word, uint32_t expected) {
    WaitOnAddress((void *)word, &expected, sizeof expected, INFINITE);
}

void weft__os_futex_wake(const uint32_t *word) {
    WakeByAddressAll((void *)word);
}

void weft__os_lock(os_lock *lock) {
    AcquireSRWLockExclusive((SRWLOCK *)lock);
}

bool weft__os_try_lock(os_lock *lock) {
    return TryAcquireSRWLockExclusive((SRWLOCK *)lock);
}

void weft__os_unlock(os_lock *lock) {
    ReleaseSRWLockExclusive((SRWLOCK *)lock);
}

void weft__os_lock_free(os_lock *lock) {
    (void)lock;
}

void *weft__os_allocate(size_t size, size_t alignment) {
    return _aligned_malloc(size, alignment);
}

void weft__os_release(void *memory) {
    _aligned_free(memory);
}

size_t weft__os_page_size(void) {
    SYSTEM_INFO system;
    GetSystemInfo(&system);
    return system.dwPageSize;
}

/// Reserves `reserved` bytes, and commits `size` of them from the first multiple of `alignment`
/// that is `skipped` or more bytes in. Returns the committed part.
static char *map(size_t reserved, size_t skipped, size_t alignment, size_t size) {
    char *const mapping = VirtualAlloc(NULL, reserved, MEM_RESERVE, PAGE_NOACCESS);
    if (!mapping) return NULL;
    char *const start = mapping + skipped + (-(uintptr_t)(mapping + skipped) & (alignment - 1));
    if (VirtualAlloc(start, size, MEM_COMMIT, PAGE_READWRITE)) return start;
    VirtualFree(mapping, 0, MEM_RELEASE);
    return NULL;
}

void *weft__os_map(size_t size, size_t alignment) {
    const size_t slack = alignment > GRANULARITY ? alignment : 0;
    return size > SIZE_MAX - slack ? NULL : map(size + slack, 0, alignment, size);
}

void weft__os_unmap(void *memory, size_t size) {
    (void)size;
    MEMORY_BASIC_INFORMATION region;
    if (VirtualQuery(memory, &region, sizeof region))
        VirtualFree(region.AllocationBase, 0, MEM_RELEASE);
}

void *weft__os_map_stack(size_t size) {
    char *const stack = map(size, STACK_GUARD, 1, size - STACK_GUARD);
    return stack ? stack - STACK_GUARD : NULL;
}

/// A function that not every Windows or program has, or NULL.
static void (*find_function(const wchar_t *module, const char *name))(void) {
    const HMODULE loaded = GetModuleHandleW(module);
    return loaded ? (void (*)(void))GetProcAddress(loaded, name) : NULL;
}

struct start {
    void *(*run)(void *);
    void *arg;
};

static unsigned __stdcall enter_thread(void *arg) {
    const struct start start = *(struct start *)arg;
    free(arg);
    start.run(start.arg);
    return 0;
}

int weft__os_start_thread(os_thread *thread, void *(*run)(void *), void *arg) {
    struct start *const start = malloc(sizeof *start);
    if (!start) return ENOMEM;
    *start = (struct start){run, arg};
    *thread = (os_thread)_beginthreadex(NULL, 0, enter_thread, start, 0, NULL);
    if (*thread) return 0;
    free(start);
    return EAGAIN;
}

void weft__os_join_thread(os_thread thread) {
    WaitForSingleObject(thread, INFINITE);
    CloseHandle(thread);
}

void weft__os_name_this_thread(const char *name) {
    typedef HRESULT WINAPI describe_fn(HANDLE thread, const wchar_t *description);
    describe_fn *const describe =
        (describe_fn *)find_function(L"kernelbase.dll", "SetThreadDescription");
    wchar_t wide[32];
    if (describe && MultiByteToWideChar(CP_UTF8, 0, name, -1, wide, ARRAYSIZE(wide)))
        describe(GetCurrentThread(), wide);
}

bool weft__os_on_fork(void (*enter_child)(void)) {
    (void)enter_child;
    return true;
}

// Weak, so that it is NULL unless a C++ runtime is linked into the same file as the pool.
extern void *__cxa_get_globals(void) __attribute__((weak));

void *weft__os_exceptions(void) {
    typedef void *globals_fn(void);
    // gcc forgets that a symbol is weak if only code refers to it.
    static globals_fn *const volatile linked = __cxa_get_globals;
    globals_fn *globals = linked;
    if (!globals) globals = (globals_fn *)find_function(L"libstdc++-6.dll", "__cxa_get_globals");
    return globals ? globals() : NULL;
}

// CPUs are those of the thread's processor group, of which there are at most 64.
void weft__os_get_affinity(struct cpu_mask *mask) {
    *mask = (struct cpu_mask){0};
    GROUP_AFFINITY affinity;
    if (!GetThreadGroupAffinity(GetCurrentThread(), &affinity)) affinity.Mask = 1;
    for (uint32_t cpu = 0; cpu < 64; cpu++)
        if (affinity.Mask >> cpu & 1) cpu_mask_add(mask, cpu);
}

bool weft__os_set_affinity(const struct cpu_mask *mask) {
    DWORD_PTR bits = 0;
    for (uint32_t cpu = 0; cpu < 64; cpu++) bits |= (DWORD_PTR)cpu_mask_has(mask, cpu) << cpu;
    return SetThreadAffinityMask(GetCurrentThread(), bits) != 0;
}

void weft__os_describe_error(int error, char *text, size_t size) {
    strerror_s(text, size, error);
}

bool weft__os_read_text(const char *path, char *text, size_t size) {
    (void)path, (void)text, (void)size;
    return false;
}

bool weft__os_read_lines(const char *path, void (*visit)(char *line, void *arg), void *arg) {
    (void)path, (void)visit, (void)arg;
    return false;
}

#endif
