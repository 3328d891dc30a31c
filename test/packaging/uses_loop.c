// Calls libuv on a runtime's loop, in a program that asks only for Weft.
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include <uv.h>
#include <weft/weft.h>

static void stop(uv_timer_t *timer) {
    weft_runtime_stop(timer->data);
    uv_close((uv_handle_t *)timer, NULL);
}

int main(void) {
    weft_pool *pool = weft_pool_create(&(weft_pool_desc){.workers = 1});
    weft_runtime *runtime = weft_runtime_create(&(weft_runtime_desc){.pool = pool});
    if (!runtime) return 1;
    uv_timer_t timer = {.data = runtime};
    uv_timer_init(weft_runtime_loop(runtime), &timer);
    uv_timer_start(&timer, stop, 0, 0);
    const weft_status status = weft_runtime_run(runtime);
    weft_runtime_destroy(runtime);
    weft_pool_destroy(pool);
    return status == WEFT_OK ? 0 : 1;
}
