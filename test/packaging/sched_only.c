// Ticks a world with no pool, to show that weft::sched is usable without the other layers.
#include <weft/weft.h>

static void count(weft_ctx *ctx) {
    int *runs = weft_ctx_user(ctx);
    ++*runs;
}

int main(void) {
    int runs = 0;
    weft_world *world = weft_world_create(NULL);
    weft_sched *sched = weft_sched_create(world, NULL);
    weft_sched_add(sched, &(weft_system_desc){.name = "count", .run = count, .user = &runs});
    const weft_status status = weft_sched_tick(sched, 1.0);
    weft_sched_destroy(sched);
    weft_world_destroy(world);
    return status == WEFT_OK && runs == 1 ? 0 : 1;
}
