// The pool of guard-paged stacks. An idle fiber is a worker's spare or in the pool's list, and the
// lock on that list is taken only when a worker has none or too many.
#include "jobs/fiber.h"

#include "jobs/lane.h"

enum {
    // Room for waits to nest before a fresh fiber is needed, beyond what a job can count on.
    NESTING_ROOM = 128 << 10,
    // For the pool's own frames between a check of the floor and the job.
    FLOOR_MARGIN = 4 << 10,
    // Stacks begin at different offsets in their page, or their tops would share a few cache sets.
    COLOURS = 16,
    COLOUR_STEP = 256,
};

size_t weft__fiber_mapping_size(size_t stack_size) {
    size_t page = weft__os_page_size();
    return (STACK_GUARD + stack_size + NESTING_ROOM + page - 1) / page * page;
}

static struct fiber *map_fiber(weft_pool *pool, bool past_limit) {
    uint64_t count = atomic_load(&pool->stack_count);
    do {
        if (count >= atomic_load(&pool->stack_limit) && !past_limit) return NULL;
    } while (!atomic_compare_exchange_weak(&pool->stack_count, &count, count + 1));
    char *mapping = pool->os_calls.map_stack(pool->mapping_size);
    if (!mapping) {
        atomic_fetch_sub(&pool->stack_count, 1);
        return NULL;
    }
    size_t offset = pool->mapping_size - count % COLOURS * COLOUR_STEP - sizeof(struct fiber);
    offset -= offset % CACHE_LINE;
    struct fiber *fiber = (struct fiber *)(mapping + offset);
    fiber->mapping = mapping;
    fiber->floor = (uintptr_t)mapping + STACK_GUARD + pool->desc.stack_size + FLOOR_MARGIN;
    pool->init_fiber(&fiber->context, mapping + STACK_GUARD, offset - STACK_GUARD);
    return fiber;
}

static void unmap_fiber(weft_pool *pool, struct fiber *fiber) {
    weft__context_free(&fiber->context);
    weft__os_unmap(fiber->mapping, pool->mapping_size);
    atomic_fetch_sub(&pool->stack_count, 1);
}

static struct fiber *take_idle(weft_pool *pool) {
    weft__os_lock(&pool->fiber_lock);
    struct fiber *fiber = pool->idle_fibers;
    if (fiber) pool->idle_fibers = fiber->next;
    weft__os_unlock(&pool->fiber_lock);
    return fiber;
}

static struct fiber *take_from_unused_lane(const struct thread_group *threads) {
    struct fiber *fiber = NULL;
    for (struct worker *lane = atomic_load(&threads->lanes); lane && !fiber;
         lane = lane->next_lane) {
        if (!lane_try_lease(lane)) continue;
        if (lane->spare) fiber = pop_spare(lane);
        lane_release(lane);
    }
    return fiber;
}

bool weft__fiber_reserve(struct worker *worker, bool past_limit) {
    if (worker->spare) return true;
    weft_pool *pool = worker->pool;
    struct fiber *fiber = take_idle(pool);
    if (!fiber) fiber = map_fiber(pool, past_limit);
    if (!fiber) fiber = take_from_unused_lane(&pool->foreground);
    if (fiber) push_spare(worker, fiber);
    return fiber != NULL;
}

static void give_back(weft_pool *pool, struct fiber *fiber) {
    if (atomic_load(&pool->stack_count) > atomic_load(&pool->stack_limit)) {
        unmap_fiber(pool, fiber);
        return;
    }
    weft__os_lock(&pool->fiber_lock);
    fiber->next = pool->idle_fibers;
    pool->idle_fibers = fiber;
    weft__os_unlock(&pool->fiber_lock);
}

void weft__fiber_trim(struct worker *worker, uint32_t keep) {
    weft_pool *pool = worker->pool;
    if (!worker->spare) return;
    if (2 * RELAXED(&pool->stack_count) > RELAXED(&pool->stack_limit)) keep = 0;
    while (worker->spare_count > keep) give_back(pool, pop_spare(worker));
}

void weft__fiber_free_idle(weft_pool *pool) {
    for (struct fiber *fiber = pool->idle_fibers, *next; fiber; fiber = next) {
        next = fiber->next;
        unmap_fiber(pool, fiber);
    }
}

static uint64_t list_length(const struct fiber *fiber) {
    uint64_t length = 0;
    for (; fiber; fiber = fiber->next) length++;
    return length;
}

void weft__fiber_recount(weft_pool *pool) {
    uint64_t count = list_length(pool->idle_fibers);
    for (const struct worker *lane = atomic_load(&pool->foreground.lanes); lane;
         lane = lane->next_lane)
        count += lane->spare_count;
    atomic_store(&pool->stack_count, count);
}
