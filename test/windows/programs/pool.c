// What the pool does in its own way on Windows: the switch, pinning and mapped memory.
#ifdef _WIN32
#include <string.h>
#include <weft/jobs.h>
#include <windows.h>

#include "test/windows/programs/require.h"

enum { WAITERS = 100, STACK_SIZE = 256 << 10 };

static weft_pool *pool;
static weft_job_event gate;
static LONG arrived;

static void require_own_stack(void) {
    const NT_TIB *const block = (const NT_TIB *)NtCurrentTeb();
    const char *const here = __builtin_frame_address(0);
    REQUIRE(here < (char *)block->StackBase && here > (char *)block->StackLimit);
    void *frames[60];
    const unsigned depth = CaptureStackBackTrace(0, 60, frames, NULL);
    REQUIRE(depth >= 2 && depth < 60);
}

static __attribute__((noinline)) void use_whole_stack(void) {
    volatile char block[STACK_SIZE - 1024];
    for (size_t i = 0; i < sizeof block; i += 512) block[i] = 1;
}

// The registers that Windows, unlike Linux, has a callee keep.
// clang-format off
#define SAVED_REGISTERS(X) \
    X(double, xmm6, "x") X(double, xmm7, "x") X(double, xmm8, "x") X(double, xmm9, "x") \
    X(double, xmm10, "x") X(double, xmm11, "x") X(double, xmm12, "x") X(double, xmm13, "x") \
    X(double, xmm14, "x") X(double, xmm15, "x") X(intptr_t, rsi, "r") X(intptr_t, rdi, "r")
// clang-format on
#define FILL(Type, name, class)                                                                    \
    register Type name __asm__(#name) = (Type)(intptr_t)arg;                                       \
    __asm__ volatile("" : "+" class(name));
#define VERIFY(Type, name, class)                                                                  \
    __asm__ volatile("" : "+" class(name));                                                        \
    wrong += name != (Type)(intptr_t)arg;

static void wait_with_full_registers(void *arg) {
    if (InterlockedIncrement(&arrived) == WAITERS) weft_job_event_set(&gate);
    use_whole_stack();
    SAVED_REGISTERS(FILL)
    int wrong = weft_pool_wait_event(pool, &gate) != WEFT_OK;
    SAVED_REGISTERS(VERIFY)
    REQUIRE(!wrong);
    require_own_stack();
}

static void a_wait_keeps_registers_and_stack_bounds(uint32_t workers) {
    pool = weft_pool_create(&(weft_pool_desc){.workers = workers, .stack_size = STACK_SIZE});
    weft_group group = {0};
    weft_job_event_reset(&gate);
    arrived = 0;
    for (intptr_t i = 0; i < WAITERS; i++)
        REQUIRE(weft_pool_submit(pool, &group, wait_with_full_registers, (void *)i) == WEFT_OK);
    REQUIRE(weft_pool_wait(pool, &group) == WEFT_OK);
    require_own_stack();
    weft_pool_stats stats;
    weft_pool_get_stats(pool, &stats);
    REQUIRE(stats.suspensions >= WAITERS / 2);
    weft_pool_destroy(pool);
}

static void read_affinity(void *affinity) {
    REQUIRE(GetThreadGroupAffinity(GetCurrentThread(), affinity));
}

static void pinning_leaves_a_worker_one_cpu(void) {
    GROUP_AFFINITY own, pinned = {0};
    read_affinity(&own);
    REQUIRE(weft_available_cpus() == (uint32_t)__builtin_popcountll(own.Mask));
    pool = weft_pool_create(&(weft_pool_desc){.workers = 2, .pin = true});
    weft_group group = {0};
    REQUIRE(weft_pool_detach(pool, &group, read_affinity, &pinned) == WEFT_OK);
    while (!weft_group_done(&group)) Sleep(1);
    REQUIRE(__builtin_popcountll(pinned.Mask) == 1);
    weft_pool_destroy(pool);
}

static void mapped_blocks_are_aligned_and_given_back(void) {
    enum { SIZE = 1 << 20, ALIGNMENT = 1 << 22 };
    weft_numa *numa = weft_numa_create();
    const weft_allocator memory = weft_numa_allocator(numa);
    void *const block = memory.allocate(memory.user, SIZE, ALIGNMENT);
    REQUIRE(block && (uintptr_t)block % ALIGNMENT == 0);
    memory.release(memory.user, memset(block, 1, SIZE), SIZE);
    MEMORY_BASIC_INFORMATION region;
    REQUIRE(VirtualQuery(block, &region, sizeof region) && region.State == MEM_FREE);
    weft_numa_destroy(numa);
}

int main(void) {
    for (uint32_t workers = 1; workers <= 4; workers *= 2)
        a_wait_keeps_registers_and_stack_bounds(workers);
    pinning_leaves_a_worker_one_cpu();
    mapped_blocks_are_aligned_and_given_back();
    return 0;
}
#endif
