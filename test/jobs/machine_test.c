// Fitting the machine: CPU quotas, pinning, steal order and interleaved memory.
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include "test/jobs/support.h"

#include "jobs/cgroup.h"
#include "jobs/cpus.h"
#include "jobs/pool.h"
#include "jobs/steal.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

POOL_SUITE(machine);

static uint32_t affinity_count(void) {
    struct cpu_mask mask;
    weft__os_get_affinity(&mask);
    return cpu_mask_count(&mask);
}

Test(machine, cgroup_quotas_are_read_from_v1_and_v2_files) {
    static const struct {
        const char *fixture;
        uint32_t cpus;
    } cases[] = {{"v2-quota", 3},           {"v2-parent", 4},
                 {"v2-no-proc", 1},         {"v2-unlimited", UINT32_MAX},
                 {"v1-quota", 6},           {"v1-container", 2},
                 {"malformed", UINT32_MAX}, {"v1-unlimited", UINT32_MAX},
                 {"absent", UINT32_MAX},    {"v2-moved", 3},
                 {"v1-moved", 2},           {"v2-other-tree", UINT32_MAX}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        char root[4096];
        snprintf(root, sizeof root, WEFT_SOURCE_DIR "/test/jobs/cgroups/%s", cases[i].fixture);
        cr_assert_eq(weft__cgroup_cpus(root), cases[i].cpus, "%s", cases[i].fixture);
    }
}

Test(machine, default_pool_has_a_worker_for_each_usable_cpu) {
    pool = weft_pool_create(NULL);
    cr_assert_eq(weft_pool_workers(pool), weft_available_cpus());
    cr_assert_leq(weft_available_cpus(), affinity_count());
    cr_assert_eq(fib(10), 55);
    close_pool();
}

static atomic_int met;

static void note_affinity(void *cpu) {
    *(uint32_t *)cpu = affinity_count() == 1 ? (uint32_t)sched_getcpu() : UINT32_MAX;
    meet(&met);
}

Test(machine, pinned_workers_get_a_cpu_each_and_the_caller_stays_free) {
    uint32_t allowed = affinity_count(), cpus[2];
    open_pool((weft_pool_desc){.workers = 2, .pin = true});
    for (int i = 0; i < 2; i++) weft_pool_detach(pool, NULL, note_affinity, &cpus[i]);
    close_pool();
    cr_assert(cpus[0] != UINT32_MAX && cpus[1] != UINT32_MAX && heard.count == 0);
    cr_assert(allowed == 1 || cpus[0] != cpus[1]);
    cr_assert_eq(affinity_count(), allowed);
}

static void note_affinity_count(void *count) {
    *(uint32_t *)count = affinity_count();
}

// Fills in what is available, and then the affinity of a new pool's thread.
static void count_cpus(void *arg) {
    uint32_t *counts = arg;
    counts[0] = weft_available_cpus();
    weft_pool *inner = weft_pool_create(NULL);
    weft_pool_background(inner, NULL, note_affinity_count, &counts[1]);
    weft_pool_destroy(inner);
}

Test(machine, pinned_job_sees_the_cpus_of_the_process) {
    uint32_t counts[2] = {0};
    open_pool((weft_pool_desc){.workers = 1, .pin = true});
    weft_pool_detach(pool, NULL, count_cpus, counts);
    close_pool();
    cr_assert_eq(counts[0], weft_available_cpus());
    cr_assert_eq(counts[1], affinity_count());
}

static atomic_int rebindings;

// Takes the place of the C library's function, for hwloc too.
int sched_setaffinity(pid_t pid, size_t size, const cpu_set_t *set) {
    rebindings++;
    return (int)syscall(SYS_sched_setaffinity, pid, size, set);
}

Test(machine, discovery_does_not_rebind_the_caller) {
    open_pool((weft_pool_desc){.workers = 1, .pin = true});
    weft_numa_destroy(weft_numa_create());
    close_pool();
    cr_assert_eq(rebindings, 0);
}

#ifdef WEFT_HAVE_HWLOC

// 128 cores of 2 threads: 8 cores to a cache, 32 to a NUMA node, 64 to a package.
static const char large_machine[] = "package:2 numa:2 l3:4 core:8 pu:2";

static void allow_256_cpus(struct cpu_mask *allowed) {
    *allowed = (struct cpu_mask){0};
    for (uint32_t cpu = 0; cpu < 256; cpu++) cpu_mask_add(allowed, cpu);
}

static int distance(uint32_t a, uint32_t b) {
    return (a / 2 != b / 2) + (a / 16 != b / 16) + (a / 64 != b / 64) + (a / 128 != b / 128);
}

static bool row_is_nearest_first(const struct placement *placement, uint32_t worker) {
    const uint16_t *row = placement_order(placement, worker);
    bool seen[256] = {0};
    for (uint32_t i = 0, reached = 0; i + 1 < placement->workers; i++) {
        uint32_t away = distance(placement->cpus[worker], placement->cpus[row[i]]);
        if (away < reached || seen[row[i]] || row[i] == worker) return false;
        seen[row[i]] = true;
        reached = away;
    }
    return row[placement->workers - 1] == worker;
}

Test(machine, workers_spread_over_128_cores_and_steal_nearest_first) {
    setenv("HWLOC_SYNTHETIC", large_machine, 1);
    weft_allocator allocator = observed((weft_pool_desc){0}).allocator;
    struct cpu_mask allowed;
    allow_256_cpus(&allowed);
    for (uint32_t workers = 4; workers <= 256; workers *= 2) {
        struct placement placement;
        cr_assert(weft__placement_init(&placement, workers, &allowed, &allocator));
        int wrong = 0;
        for (uint32_t i = 0; i < workers; i++)
            wrong += placement.cpus[i] != i * 256 / workers || !row_is_nearest_first(&placement, i);
        cr_assert_eq(wrong, 0, "%u workers", workers);
        weft__placement_free(&placement, &allocator);
    }
}

// Both lists of CPUs are strings of digits.
static void assert_placed(const char *machine, const char *allowed_cpus, const char *expected) {
    setenv("HWLOC_SYNTHETIC", machine, 1);
    const weft_allocator allocator = observed((weft_pool_desc){0}).allocator;
    struct cpu_mask allowed = {0};
    for (const char *cpu = allowed_cpus; *cpu; cpu++)
        cpu_mask_add(&allowed, (uint32_t)(*cpu - '0'));
    struct placement placement;
    cr_assert(weft__placement_init(&placement, (uint32_t)strlen(expected), &allowed, &allocator));
    char placed[16] = {0};
    for (uint32_t i = 0; i < placement.workers; i++) placed[i] = (char)('0' + placement.cpus[i]);
    weft__placement_free(&placement, &allocator);
    cr_assert_str_eq(placed, expected);
}

Test(machine, topology_from_the_environment_keeps_to_the_affinity_mask) {
    assert_placed("core:8 pu:1", "5", "55");
    assert_placed("core:8 pu:1", "367", "367");
    assert_placed("core:2 pu:1", "167", "167");
}

// The mask leaves two cores with two threads each, and three with one.
Test(machine, whole_cores_go_before_second_threads) {
    assert_placed("core:5 pu:2", "0123468", "02468");
    assert_placed("core:5 pu:2", "0123468", "012468");
    assert_placed("core:5 pu:2", "0123468", "012346801");
}

static int start_nothing(pthread_t *thread, void *(*run)(void *), void *arg) {
    (void)thread;
    (void)run;
    (void)arg;
    return 0;
}

// With no real threads, the test plays every worker. The last of a node robs its node first, where
// going round by number would cross to the next.
Test(machine, thief_follows_its_steal_order) {
    setenv("HWLOC_SYNTHETIC", large_machine, 1);
    weft_pool_desc desc = observed((weft_pool_desc){.workers = 16, .pin = true});
    pool = weft__pool_create(&desc,
                             &(struct os_calls){weft__os_map_stack, start_nothing, allow_256_cpus});
    struct worker *workers = pool->foreground.workers;
    static const int expected[] = {0, 1, 2, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    for (int i = 0; i < 15; i++)
        deque_push(&workers[expected[i]].deque, (struct job){.arg = &workers[expected[i]]});
    for (int i = 0; i < 15; i++) {
        struct job job;
        cr_assert(weft__job_steal(&workers[3], NULL, &job));
        cr_assert_eq(job.arg, &workers[expected[i]], "steal %d", i);
    }
    pool->foreground.started = 0;
    close_pool();
}

#endif

static bool is_interleaved(const void *address) {
    static char maps[1 << 20];
    FILE *file = fopen("/proc/self/numa_maps", "r");
    bool interleaved = false;
    while (file && fgets(maps, sizeof maps, file) && strtoull(maps, NULL, 16) <= (uintptr_t)address)
        interleaved = strstr(maps, " interleave") != NULL;
    if (file) fclose(file);
    return interleaved;
}

static bool may_set_memory_policy(void) {
    enum { INTERLEAVE = 3 };
    unsigned long nodes = 1;
    void *page = weft__os_map(weft__os_page_size(), 1);
    syscall(SYS_mbind, page, weft__os_page_size(), INTERLEAVE, &nodes, 64, 0);
    bool allowed = is_interleaved(page);
    weft__os_unmap(page, weft__os_page_size());
    return allowed;
}

Test(machine, numa_allocator_interleaves_large_blocks) {
#ifndef WEFT_HAVE_HWLOC
    cr_skip_test("built without hwloc");
#endif
    if (!may_set_memory_policy()) cr_skip_test("the system refuses memory policies");
    weft_numa *numa = weft_numa_create();
    weft_allocator allocator = weft_numa_allocator(numa);
    static const size_t sizes[] = {64, 32 << 10, 1 << 20};
    for (size_t i = 0; i < 3; i++) {
        void *block = allocator.allocate(allocator.user, sizes[i], 64);
        cr_assert_eq(is_interleaved(block), i > 0, "%zu bytes", sizes[i]);
        allocator.release(allocator.user, block, sizes[i]);
    }
    weft_numa_destroy(numa);
}

Test(machine, numa_allocator_gives_aligned_separate_blocks_and_reuses_them) {
    enum { BLOCKS = 300 };
    static const size_t sizes[] = {1, 8191, 8192, 33000, 65536, 262144, 262145};
    static const size_t alignments[] = {1, 64, 4096, 65536};
    weft_numa *numa = weft_numa_create();
    weft_allocator allocator = weft_numa_allocator(numa);
    unsigned char *blocks[BLOCKS];
    int wrong = 0;
    for (size_t round = 0; round < 2; round++) {
        for (size_t i = 0; i < BLOCKS; i++) {
            size_t alignment = alignments[(i + round) % 4];
            blocks[i] = allocator.allocate(allocator.user, sizes[i % 7], alignment);
            wrong += (uintptr_t)blocks[i] % alignment != 0;
            blocks[i][0] = blocks[i][sizes[i % 7] - 1] = (unsigned char)i;
        }
        for (size_t i = 0; i < BLOCKS; i++) {
            wrong += blocks[i][0] != (unsigned char)i || blocks[i][sizes[i % 7] - 1] != *blocks[i];
            allocator.release(allocator.user, blocks[i], sizes[i % 7]);
        }
    }
    cr_assert_eq(wrong, 0);
    cr_assert_eq(allocator.allocate(allocator.user, 262144, 1), blocks[BLOCKS - 1]);
    cr_assert_null(allocator.allocate(allocator.user, SIZE_MAX, 64));
    weft_numa_destroy(numa);
}
