// A plug-in with its own copy of the pool, and more thread-locals than the static block has room
// for.
#include "test/jobs/programs/fib.h"

_Thread_local char plugin_scratch[1 << 16];

weft_job_fn *const plugin_fib_job = fib_job;

bool plugin_uses_own_pool(void);
weft_status plugin_wait(weft_pool *pool, weft_group *group);

bool plugin_uses_own_pool(void) {
    weft_pool *pool = weft_pool_create(&(weft_pool_desc){.workers = 2});
    const bool right = fib_is_right(pool, fib_job);
    weft_pool_destroy(pool);
    return right;
}

weft_status plugin_wait(weft_pool *pool, weft_group *group) {
    return weft_pool_wait(pool, group);
}
