// Builds and checks the worlds that Weft's contenders run in, through the public API alone.
#include "perf/compare/weft/bed.h"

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

void *bed_create(size_t size, const compare_setting *setting, bool metered) {
    bed *b = compare_allocate(1, size);
    b->setting = *setting;
    b->ids = compare_allocate(setting->count, sizeof *b->ids);
    b->world = weft_world_create(&(weft_world_desc){
        .allocator = metered ? meter_allocator(&b->memory) : (weft_allocator){0}});
    b->pool = weft_pool_create(&(weft_pool_desc){.workers = setting->workers});
    compare_require(b->world && b->pool, "make a world and a pool");
    bed_reset_sched(b);
    b->pos = bed_component(b, "Pos", 0, sizeof(vec3));
    b->vel = bed_component(b, "Vel", 0, sizeof(vec3));
    return b;
}

void bed_destroy(void *state) {
    bed *b = state;
    weft_sched_destroy(b->sched);
    weft_pool_destroy(b->pool);
    weft_world_destroy(b->world);
    free(b->ids);
    free(b);
}

void bed_reset_sched(bed *b) {
    weft_sched_destroy(b->sched);
    b->sched =
        weft_sched_create(b->world, &(weft_sched_desc){.executor = weft_pool_executor(b->pool)});
    compare_require(b->sched != NULL, "make a scheduler");
}

typedef struct name {
    char text[48];
} name;

static name numbered(const char *word, size_t number) {
    name made;
    snprintf(made.text, sizeof made.text, "%s%zu", word, number);
    return made;
}

weft_component bed_component(const bed *b, const char *word, size_t number, size_t size) {
    const name called = numbered(word, number);
    const weft_component component = weft_component_register_plain(b->world, called.text, size, 0);
    compare_require(component.id != 0, "register a component");
    return component;
}

weft_resource bed_counter(const bed *b, size_t number) {
    const name called = numbered("Counter", number);
    const weft_resource counter =
        weft_resource_register_plain(b->world, called.text, sizeof(uint64_t), 0);
    compare_require(counter.id != 0, "register a resource");
    return counter;
}

void bed_add(const bed *b, weft_system_desc *desc) {
    const name called = numbered("system ", weft_sched_count(b->sched));
    desc->name = called.text;
    compare_require(weft_sched_add(b->sched, desc).id != 0, "add a system");
    desc->name = NULL;
}

BED_PAIR_SYSTEM(move, advance)

void bed_add_move(const bed *b) {
    bed_add(b, &(weft_system_desc){.query = {weft_writes(b->pos), weft_reads(b->vel)},
                                   .each = move,
                                   .parallel = true});
}

void bed_spawn(const bed *b, size_t index, const weft_component *more, size_t more_count) {
    const vec3 pos = first_pos(index), vel = first_vel(index);
    weft_value values[2 + FRAGMENT_MARKERS];
    values[0] = WEFT_VALUE(b->pos, pos);
    values[1] = WEFT_VALUE(b->vel, vel);
    for (size_t i = 0; i < more_count; i++) values[2 + i] = weft_zeroed(more[i]);
    b->ids[index] = weft_spawn(b->world, values, 2 + more_count);
    compare_require(b->ids[index] != 0, "spawn an entity");
}

void bed_spawn_all(const bed *b) {
    for (size_t i = 0; i < b->setting.count; i++) bed_spawn(b, i, NULL, 0);
}

void bed_tick(void *state) {
    if (weft_sched_tick(((bed *)state)->sched, 1.0 / 64) != WEFT_OK) compare_require(false, "tick");
}

uint64_t bed_sum_positions(void *state) {
    const bed *b = state;
    uint64_t sum = 0;
    for (size_t i = 0; i < b->setting.count; i++) {
        sum = digest_vec3(sum, *WEFT_GET(b->world, b->ids[i], vec3, b->pos));
    }
    return sum;
}
