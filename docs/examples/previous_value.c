// A generic system: one function keeps last tick's value of any component chosen at run time.
#include <stdio.h>
#include <string.h>
#include <weft/weft.h>

typedef struct {
    float x, y;
} Position;
typedef struct {
    int points;
} Health;

static void copy_column(weft_ctx *ctx, const weft_view *view) {
    const size_t size = ((const weft_component_desc *)weft_ctx_user(ctx))->size;
    const char *now = weft_view_read(view, 0, size);
    char *before = weft_view_write(view, 1, size);
    WEFT_EACH_ROW(view, i) memcpy(before + i * size, now + i * size, size);
}

// Registers a twin of a plain component, and a system that fills it as each tick begins.
static weft_component keep_previous(weft_sched *sched, weft_component component) {
    weft_world *world = weft_sched_world(sched);
    const weft_component_desc *original = weft_component_describe(world, component);
    char name[WEFT_MAX_NAME + 1];
    snprintf(name, sizeof name, "Previous %s", original->name);
    weft_component_desc twin = *original;
    twin.name = name;
    const weft_component previous = weft_component_register(world, &twin);

    const weft_system_desc system = {
        .name = name,
        .stage = WEFT_STAGE_FIRST,
        .query = {weft_reads(component), weft_writes(previous)},
        .each = copy_column,
        .parallel = true,
        .user = (void *)original,
    };
    weft_sched_add(sched, &system);
    return previous;
}

static void wade(weft_ctx *ctx, const weft_view *view) {
    (void)ctx;
    Position *position = WEFT_WRITE(view, Position, 0);
    Health *health = WEFT_WRITE(view, Health, 1);
    WEFT_EACH_ROW(view, i) {
        position[i].x += 1.5f;
        health[i].points -= 10;
    }
}

int main(void) {
    weft_world *world = weft_world_create(NULL);
    weft_pool *pool = weft_pool_create(NULL);
    weft_sched *sched =
        weft_sched_create(world, &(weft_sched_desc){.executor = weft_pool_executor(pool)});

    const weft_component position = WEFT_COMPONENT(world, Position);
    const weft_component health = WEFT_COMPONENT(world, Health);
    const weft_component old_position = keep_previous(sched, position);
    const weft_component old_health = keep_previous(sched, health);
    const weft_system_desc system = {
        .name = "wade", .query = {weft_writes(position), weft_writes(health)}, .each = wade};
    weft_sched_add(sched, &system);

    const weft_entity hero = WEFT_SPAWN(world, weft_zeroed(position), weft_zeroed(old_position),
                                        WEFT_VALUE(health, (Health){100}), weft_zeroed(old_health));
    for (int tick = 0; tick < 3; tick++) {
        if (weft_sched_tick(sched, 1.0) != WEFT_OK) return 1;
    }
    printf("x went from %.1f to %.1f\n", WEFT_GET(world, hero, Position, old_position)->x,
           WEFT_GET(world, hero, Position, position)->x);
    printf("health went from %d to %d\n", WEFT_GET(world, hero, Health, old_health)->points,
           WEFT_GET(world, hero, Health, health)->points);

    // Each instance declares only its own two components, so they share a batch.
    for (size_t i = 0; i < weft_sched_count(sched); i++) {
        const weft_system_report *report = weft_sched_system_at(sched, i);
        printf("batch %u: %s\n", (unsigned)report->batch, report->name);
    }

    weft_sched_destroy(sched);
    weft_pool_destroy(pool);
    weft_world_destroy(world);
}
