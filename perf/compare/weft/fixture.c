// Builds and checks the worlds that Weft's contenders run in, through the public API alone.
#include "perf/compare/weft/fixture.h"
#include "perf/compare/chain_loops.h"

#include <malloc.h>
#include <stdio.h>
#include <stdlib.h>

static void *metered_allocate(void *user, size_t size, size_t alignment) {
    meter *bytes = user;
    void *memory = NULL;
    if (posix_memalign(&memory, alignment < sizeof memory ? sizeof memory : alignment, size)) {
        return NULL;
    }
    const size_t live = atomic_fetch_add(&bytes->live, size) + size;
    size_t peak = bytes->peak;
    while (peak < live && !atomic_compare_exchange_weak(&bytes->peak, &peak, live)) continue;
    return memory;
}

static void metered_release(void *user, void *memory, size_t size) {
    ((meter *)user)->live -= size;
    free(memory);
}

weft_allocator meter_allocator(meter *bytes) {
    return (weft_allocator){metered_allocate, metered_release, bytes};
}

void *fixture_create(size_t size, const compare_setting *setting, bool metered) {
    fixture *f = compare_allocate(1, size);
    f->setting = *setting;
    f->ids = compare_allocate(setting->count, sizeof *f->ids);
    f->world = weft_world_create(&(weft_world_desc){
        .allocator = metered ? meter_allocator(&f->memory) : (weft_allocator){0}});
    f->pool = weft_pool_create(&(weft_pool_desc){.workers = setting->workers});
    compare_require(f->world && f->pool, "make a world and a pool");
    fixture_reset_sched(f);
    f->pos = fixture_component(f, "Pos", 0, sizeof(vec3));
    f->vel = fixture_component(f, "Vel", 0, sizeof(vec3));
    return f;
}

void fixture_destroy(void *state) {
    fixture *f = state;
    weft_sched_destroy(f->sched);
    weft_pool_destroy(f->pool);
    weft_world_destroy(f->world);
    free(f->ids);
    free(f);
}

void fixture_trim_heap(void) {
#ifdef __GLIBC__
    malloc_trim(0);
#endif
}

void fixture_reset_sched(fixture *f) {
    weft_sched_destroy(f->sched);
    f->sched = weft_sched_create(
        f->world, &(weft_sched_desc){.executor = weft_pool_executor(f->pool),
                                     .no_chains = f->setting.variant == COMPARE_UNCHAINED});
    compare_require(f->sched != NULL, "make a scheduler");
}

typedef struct name {
    char text[48];
} name;

static name numbered(const char *word, size_t number) {
    name made;
    snprintf(made.text, sizeof made.text, "%s%zu", word, number);
    return made;
}

weft_component fixture_component(const fixture *f, const char *word, size_t number, size_t size) {
    const name called = numbered(word, number);
    const weft_component component = weft_component_register_plain(f->world, called.text, size, 0);
    compare_require(component.id != 0, "register a component");
    return component;
}

weft_resource fixture_counter(const fixture *f, size_t number) {
    const name called = numbered("Counter", number);
    const weft_resource counter =
        weft_resource_register_plain(f->world, called.text, sizeof(uint64_t), 0);
    compare_require(counter.id != 0, "register a resource");
    return counter;
}

void fixture_add(const fixture *f, weft_system_desc *desc) {
    const name called = numbered("system ", weft_sched_count(f->sched));
    desc->name = called.text;
    compare_require(weft_sched_add(f->sched, desc).id != 0, "add a system");
    desc->name = NULL;
}

static void move_runs(weft_ctx *ctx, const weft_view *view) {
    (void)ctx;
    vec3 *pos = WEFT_WRITE(view, vec3, 0);
    const vec3 *vel = WEFT_READ(view, vec3, 1);
    WEFT_EACH_RUN(view, begin, end) {
        for (size_t i = begin; i < end; i++) advance(&pos[i], &vel[i]);
    }
}

void fixture_add_move(const fixture *f) {
    const bool by_runs = f->setting.variant == COMPARE_BY_RUNS;
    fixture_add(f, &(weft_system_desc){.query = {weft_writes(f->pos), weft_reads(f->vel)},
                                       .each = by_runs ? move_runs
                                                       : chain_loops_default.systems[CHAIN_MOVE],
                                       .parallel = true});
}

void fixture_spawn(const fixture *f, size_t index, const weft_component *more, size_t more_count) {
    const vec3 pos = first_pos(index), vel = first_vel(index);
    weft_value values[2 + FRAGMENT_MARKERS];
    values[0] = WEFT_VALUE(f->pos, pos);
    values[1] = WEFT_VALUE(f->vel, vel);
    for (size_t i = 0; i < more_count; i++) values[2 + i] = weft_zeroed(more[i]);
    f->ids[index] = weft_spawn(f->world, values, 2 + more_count);
    compare_require(f->ids[index] != 0, "spawn an entity");
}

void fixture_spawn_all(const fixture *f) {
    for (size_t i = 0; i < f->setting.count; i++) fixture_spawn(f, i, NULL, 0);
}

void fixture_tick(void *state) {
    if (weft_sched_tick(((fixture *)state)->sched, 1.0 / 64) != WEFT_OK)
        compare_require(false, "tick");
}

uint64_t fixture_sum_positions(void *state) {
    const fixture *f = state;
    uint64_t sum = 0;
    for (size_t i = 0; i < f->setting.count; i++) {
        sum = digest_vec3(sum, *WEFT_GET(f->world, f->ids[i], vec3, f->pos));
    }
    return sum;
}
