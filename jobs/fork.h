// What becomes of a pool in a forked child.
#ifndef WEFT_JOBS_FORK_H
#define WEFT_JOBS_FORK_H

#include "jobs/state.h"

// weft_pool.fork_state is the fork count of the process that last used the pool, plus one of these.
// The count rises in steps of FORK_STEP.
enum { FORK_USABLE = 0, FORK_RESTARTING = 1, FORK_REFUSED = 2, FORK_STEP = 4 };

/// Records the process that a new pool belongs to. False without memory.
bool weft__fork_watch(weft_pool *pool);

/// The slow half of pool_is_usable: restarts the pool at its first use in a child, if it can.
bool weft__fork_recover(weft_pool *pool) __attribute__((cold));

/// Reports that the pool is not usable in this process.
weft_status weft__fork_refuse(const weft_pool *pool) __attribute__((cold));

/// False in a forked child, until the pool has been restarted there.
static inline bool pool_is_in_its_process(const weft_pool *pool) {
    // Acquire: pairs with the store that ends a restart.
    return atomic_load_explicit(&pool->fork_state, memory_order_acquire) == *pool->fork_count;
}

/// Every call checks this before it queues or waits, unless its thread is one of the pool's
/// workers.
static inline bool pool_is_usable(weft_pool *pool) {
    return LIKELY(pool_is_in_its_process(pool)) || weft__fork_recover(pool);
}

#endif
