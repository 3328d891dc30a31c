// Ticks a world on OpenMP tasks. Weft starts no threads of its own.
#include <omp.h>
#include <stdio.h>
#include <weft/weft.h>

typedef struct Walker {
    int64_t distance;
} Walker;

static bool submit(void *user, void (*task)(void *arg), void *arg) {
    (void)user;
#pragma omp task firstprivate(task, arg)
    task(arg);
    return true;
}

static void wander(weft_ctx *ctx, const weft_view *view) {
    Walker *walkers = WEFT_WRITE(view, Walker, 0);
    WEFT_EACH_ROW(view, i) {
        const weft_entity entity = weft_view_entity(view, i);
        walkers[i].distance += (int64_t)(weft_ctx_random(ctx, entity, 0) % 7) - 3;
        if (walkers[i].distance > 20) weft_cmd_despawn(ctx, entity);
    }
}

/// Returns the world's hash, or 0 on a failure.
static uint64_t simulate(const weft_sched_desc *desc) {
    weft_world *world = weft_world_create(NULL);
    weft_sched *sched = weft_sched_create(world, desc);
    const weft_component walker = WEFT_COMPONENT(world, Walker);
    weft_sched_add(sched, &(weft_system_desc){.name = "wander",
                                              .query = {weft_writes(walker)},
                                              .each = wander,
                                              .parallel = true});
    const weft_value zeros = weft_zeroed(walker);
    weft_status status = weft_spawn_many(world, 50000, &zeros, 1, NULL);
    for (int tick = 0; tick < 60 && status == WEFT_OK; tick++) status = weft_sched_tick(sched, 1.0);

    const uint64_t hash = status == WEFT_OK ? weft_world_hash(world) : 0;
    weft_sched_destroy(sched);
    weft_world_destroy(world);
    return hash;
}

int main(void) {
    uint64_t hash = 0;
#pragma omp parallel
#pragma omp single
    hash = simulate(&(weft_sched_desc){
        .executor = {.submit = submit, .workers = (uint32_t)omp_get_num_threads()}});

    const bool same = hash != 0 && hash == simulate(&(weft_sched_desc){.linear = true});
    printf("OpenMP tasks: the hash %s linear mode's\n", same ? "equals" : "DIFFERS from");
    return same ? 0 : 1;
}
