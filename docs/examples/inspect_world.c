// Attaches the inspector to a scheduler. With a port as its argument, it goes on until Ctrl-C.
#include <stdio.h>
#include <stdlib.h>
#include <uv.h>
#include <weft/weft.h>

typedef struct Position {
    float x, y;
} Position;

static void orbit(weft_ctx *ctx, const weft_view *view) {
    const float dt = (float)weft_ctx_dt(ctx);
    Position *at = WEFT_WRITE(view, Position, 0);
    WEFT_EACH_ROW(view, row) {
        const float turn = 20 * dt / (10 + at[row].x * at[row].x + at[row].y * at[row].y);
        at[row].x -= turn * at[row].y;
        at[row].y += turn * at[row].x;
    }
}

int main(int argc, char **argv) {
    weft_world *world = weft_world_create(NULL);
    const weft_component position = WEFT_COMPONENT_OF(world, Position, WEFT_F32, x, y);
    for (int i = -1000; i <= 1000; i++) {
        const Position at = {(float)i / 100, 0};
        WEFT_SPAWN(world, WEFT_VALUE(position, at));
    }
    weft_sched *sched = weft_sched_create(world, NULL);
    weft_sched_add(sched, &(weft_system_desc){
                              .name = "orbit", .query = {weft_writes(position)}, .each = orbit});

    const uint16_t port = argc > 1 ? (uint16_t)strtoul(argv[1], NULL, 10) : 0;
    weft_inspector *inspector = weft_inspector_create(
        &(weft_inspector_desc){.sched = sched, .port = port, .control = true});
    if (!inspector) return 1;
    fprintf(stderr, "open %s\n", weft_inspector_url(inspector));

    while (argc > 1 || weft_sched_next_tick(sched) < 3) {
        weft_sched_tick(sched, 1.0 / 60);
        uv_sleep(16);
    }
    printf("%zu entities were on show\n", weft_world_count(world));
    weft_inspector_destroy(inspector);
    weft_sched_destroy(sched);
    weft_world_destroy(world);
    return 0;
}
