// What Weft holds in memory besides its users' values, counted at the world's allocator.
#include "perf/compare/gauges.h"
#include "perf/compare/weft/fixture.h"

/// Ends the fixture, and returns the bytes that it gained since it held `before`, for each of its
/// count.
static double gain_each(fixture *f, size_t before) {
    const double gain = ((double)f->memory.live - (double)before) / (double)f->setting.count;
    fixture_destroy(f);
    return gain;
}

double gauge_entity_bytes(const compare_setting *setting) {
    fixture *f = fixture_create(sizeof *f, setting, true);
    const size_t before = f->memory.live;
    fixture_spawn_all(f);
    fixture_add_move(f);
    fixture_tick(f);
    return gain_each(f, before) - 2 * sizeof(vec3);
}

static void ignore(weft_ctx *ctx, const weft_view *view) {
    (void)ctx;
    (void)view;
}

double gauge_watched_bytes(const compare_setting *setting) {
    fixture *f = fixture_create(sizeof *f, setting, true);
    fixture_spawn_all(f);
    fixture_add_move(f);
    fixture_tick(f);
    const size_t before = f->memory.live;
    fixture_add(
        f, &(weft_system_desc){.query = {weft_reads(f->pos)}, .changed = {f->pos}, .each = ignore});
    // An outside watcher too, which needs a stamp for each row.
    const weft_query_desc outside = {.terms = {weft_reads(f->pos)}, .changed = {f->pos}};
    compare_require(weft_query_create(f->world, &outside) != NULL, "make a query");
    fixture_tick(f);
    // Single writes, since those of whole chunks might need no mark for each row.
    for (size_t i = 0; i < setting->count; i += 2)
        WEFT_EDIT(f->world, f->ids[i], vec3, f->pos)->x++;
    fixture_tick(f);
    return gain_each(f, before);
}

double gauge_archetype_bytes(const compare_setting *setting) {
    fixture *f = fixture_create(sizeof *f, setting, true);
    for (size_t i = 0; i < setting->count; i++) fixture_component(f, "Marker", i, 0);
    const size_t before = f->memory.live;
    for (size_t i = 0; i < setting->count; i++) {
        const weft_component marker = weft_component_at(f->world, 2 + i); // After Pos and Vel.
        fixture_spawn(f, i, &marker, 1);
    }
    return gain_each(f, before);
}

double gauge_empty_world_bytes(const compare_setting *setting) {
    (void)setting;
    meter memory = {0};
    weft_world *world =
        weft_world_create(&(weft_world_desc){.allocator = meter_allocator(&memory)});
    compare_require(world != NULL, "make a world");
    const size_t bytes = memory.live;
    weft_world_destroy(world);
    return (double)bytes;
}
