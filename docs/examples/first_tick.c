// A thousand ships move for one second, on every core.
#include <stdio.h>
#include <weft/weft.h>

typedef struct {
    float x, y;
} Position;
typedef struct {
    float x, y;
} Velocity;

static void move(weft_ctx *ctx, const weft_view *view) {
    Position *position = WEFT_WRITE(view, Position, 0);
    const Velocity *velocity = WEFT_READ(view, Velocity, 1);
    const float dt = (float)weft_ctx_dt(ctx);
    WEFT_EACH_ROW(view, i) {
        position[i].x += velocity[i].x * dt;
        position[i].y += velocity[i].y * dt;
    }
}

int main(void) {
    weft_world *world = weft_world_create(NULL);
    const weft_component position = WEFT_COMPONENT_OF(world, Position, WEFT_F32, x, y);
    const weft_component velocity = WEFT_COMPONENT_OF(world, Velocity, WEFT_F32, x, y);

    weft_entity ship = 0;
    for (int n = 0; n < 1000; n++) {
        ship = WEFT_SPAWN(world, WEFT_VALUE(position, (Position){0, 0}),
                          WEFT_VALUE(velocity, (Velocity){3, 4}));
    }

    weft_pool *pool = weft_pool_create(NULL);
    weft_sched *sched =
        weft_sched_create(world, &(weft_sched_desc){.executor = weft_pool_executor(pool)});
    weft_sched_add(sched, &(weft_system_desc){
                              .name = "move",
                              .query = {weft_writes(position), weft_reads(velocity)},
                              .each = move,
                              .parallel = true,
                          });

    for (int tick = 0; tick < 64; tick++) {
        if (weft_sched_tick(sched, 1.0 / 64) != WEFT_OK) return 1;
    }

    const Position *at = WEFT_GET(world, ship, Position, position);
    printf("%zu ships, the last at %.1f, %.1f\n", weft_world_count(world), at->x, at->y);

    weft_sched_destroy(sched);
    weft_pool_destroy(pool);
    weft_world_destroy(world);
}
