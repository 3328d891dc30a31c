// Switches between many stacks, for valgrind to watch.
#include <weft/jobs.h>

static weft_pool *pool;
static weft_job_event gate;

static void await_gate(void *passed) {
    *(int *)passed += weft_pool_wait_event(pool, &gate) == WEFT_OK;
}

static void open_gate(void *unused) {
    (void)unused;
    weft_job_event_set(&gate);
}

int main(void) {
    enum { WAITERS = 8 };
    pool = weft_pool_create(&(weft_pool_desc){.workers = 1});
    weft_group group = {0};
    int passed = 0;
    weft_pool_submit(pool, &group, open_gate, NULL);
    for (int i = 0; i < WAITERS; i++) weft_pool_submit(pool, &group, await_gate, &passed);
    weft_pool_wait(pool, &group);
    weft_pool_destroy(pool);
    return passed != WAITERS;
}
