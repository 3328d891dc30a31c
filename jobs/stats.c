// Sums the workers' counters. Each has one writer, so counting costs no shared cache line.
#include "jobs/stats.h"

#include "jobs/thread_group.h"

#include <string.h>

#define TOTAL(pool, counter) total(pool, offsetof(struct counters, counter))

static uint64_t total(const weft_pool *pool, size_t offset) {
    const struct thread_group *both[] = {&pool->foreground, &pool->background};
    uint64_t sum = 0;
    for (size_t i = 0; i < sizeof both / sizeof *both; i++)
        for (const struct worker *worker = NULL;
             (worker = weft__thread_group_next(both[i], worker));)
            sum +=
                atomic_load((const _Atomic uint64_t *)((const char *)&worker->counters + offset));
    return sum;
}

uint64_t weft__pool_unfinished(const weft_pool *pool) {
    // Both sums only grow, and `finished` never exceeds `submitted`. It is read first, so equal
    // sums mean that they were equal at the moment between the two reads.
    uint64_t finished = TOTAL(pool, finished);
    return TOTAL(pool, submitted) - finished;
}

static weft_pool_stats gather(const weft_pool *pool) {
    const struct thread_group *front = &pool->foreground, *back = &pool->background;
    weft_pool_stats stats = {.started = TOTAL(pool, started),
                             .steals = TOTAL(pool, steals),
                             .sleeps = TOTAL(pool, sleeps),
                             .suspensions = TOTAL(pool, suspensions),
                             .queued = weft__thread_group_queued(front, UINT64_MAX) +
                                       weft__thread_group_queued(back, UINT64_MAX),
                             .stacks = atomic_load(&pool->stack_count),
                             .threads = atomic_load(&front->started) + atomic_load(&back->started)};
    stats.submitted = TOTAL(pool, submitted);
    return stats;
}

void weft_pool_get_stats_sized(const weft_pool *pool, weft_pool_stats *stats, size_t stats_size) {
    if (!stats) return;
    memset(stats, 0, stats_size);
    if (!pool) return;
    weft_pool_stats known = gather(pool);
    memcpy(stats, &known, stats_size < sizeof known ? stats_size : sizeof known);
}
