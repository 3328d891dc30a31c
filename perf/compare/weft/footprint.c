// What Weft holds in memory besides its users' values, counted at the world's allocator.
#include "perf/compare/gauges.h"
#include "perf/compare/weft/bed.h"

/// Ends the bed, and returns the bytes that it gained since it held `before`, for each of its
/// count.
static double gain_each(bed *b, size_t before) {
    const double gain = ((double)b->memory.live - (double)before) / (double)b->setting.count;
    bed_destroy(b);
    return gain;
}

double gauge_entity_bytes(const compare_setting *setting) {
    bed *b = bed_create(sizeof *b, setting, true);
    const size_t before = b->memory.live;
    bed_spawn_all(b);
    bed_add_move(b);
    bed_tick(b);
    return gain_each(b, before) - 2 * sizeof(vec3);
}

static void ignore(weft_ctx *ctx, const weft_view *view) {
    (void)ctx;
    (void)view;
}

double gauge_watched_bytes(const compare_setting *setting) {
    bed *b = bed_create(sizeof *b, setting, true);
    bed_spawn_all(b);
    bed_add_move(b);
    bed_tick(b);
    const size_t before = b->memory.live;
    bed_add(
        b, &(weft_system_desc){.query = {weft_reads(b->pos)}, .changed = {b->pos}, .each = ignore});
    // An outside watcher too, which needs a stamp for each row.
    const weft_query_desc outside = {.terms = {weft_reads(b->pos)}, .changed = {b->pos}};
    compare_require(weft_query_create(b->world, &outside) != NULL, "make a query");
    bed_tick(b);
    // Single writes, since those of whole chunks might need no mark for each row.
    for (size_t i = 0; i < setting->count; i += 2)
        WEFT_EDIT(b->world, b->ids[i], vec3, b->pos)->x++;
    bed_tick(b);
    return gain_each(b, before);
}

double gauge_archetype_bytes(const compare_setting *setting) {
    bed *b = bed_create(sizeof *b, setting, true);
    for (size_t i = 0; i < setting->count; i++) bed_component(b, "Marker", i, 0);
    const size_t before = b->memory.live;
    for (size_t i = 0; i < setting->count; i++) {
        const weft_component marker = weft_component_at(b->world, 2 + i); // After Pos and Vel.
        bed_spawn(b, i, &marker, 1);
    }
    return gain_each(b, before);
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
