// Weft's neighbour searches: a sync, and a parallel system that searches around each row.
#include "perf/compare/neighbours.h"
#include "perf/compare/libraries.h"
#include "perf/compare/weft/fixture.h"

typedef struct searching {
    fixture f;
    weft_space space;
    _Atomic uint64_t sum;
} searching;

// In a new world, the low half of an entity's id is its place in spawn order.

static void sum_within(weft_ctx *ctx, const weft_view *view) {
    searching *const s = weft_ctx_user(ctx);
    const weft_entity *const entities = weft_ctx_points(ctx, s->space)->entities;
    const vec3 *const pos = WEFT_READ(view, vec3, 0);
    uint64_t sum = 0;
    WEFT_EACH_ROW(view, i) {
        const weft_found found = weft_ctx_within(ctx, s->space, &pos[i], NEIGHBOUR_RADIUS);
        uint64_t ids = 0;
        for (size_t n = 0; n < found.count; n++) ids += (uint32_t)entities[found.points[n]];
        sum += ((uint32_t)weft_view_entity(view, i) + 1) * ids;
    }
    s->sum += sum;
}

static void sum_nearest(weft_ctx *ctx, const weft_view *view) {
    searching *const s = weft_ctx_user(ctx);
    const weft_points *const points = weft_ctx_points(ctx, s->space);
    const float *const xs = points->axes[0], *const ys = points->axes[1];
    const float *const zs = points->axes[2];
    const vec3 *const pos = WEFT_READ(view, vec3, 0);
    const float side = neighbour_side(s->f.setting.count);
    uint64_t sum = 0;
    WEFT_EACH_ROW(view, i) {
        const weft_found found = weft_ctx_nearest(ctx, s->space, &pos[i], side, NEIGHBOUR_K);
        compare_require(found.count == NEIGHBOUR_K, "find the nearest");
        const uint32_t j = found.points[NEIGHBOUR_K - 1];
        const float x = xs[j] - pos[i].x, y = ys[j] - pos[i].y, z = zs[j] - pos[i].z;
        sum += neighbour_digest((uint32_t)weft_view_entity(view, i), x * x + y * y + z * z);
    }
    s->sum += sum;
}

static void *create(const compare_setting *setting, weft_each_fn *each) {
    searching *const s = fixture_create(sizeof *s, setting, false);
    const float side = neighbour_side(setting->count);
    const weft_space_desc space = {.name = "points",
                                   .position = s->f.pos,
                                   .dimensions = 3,
                                   .type = WEFT_F32,
                                   .high = {side, side, side},
                                   .reach = each == sum_within ? NEIGHBOUR_RADIUS : side,
                                   .cell = NEIGHBOUR_RADIUS};
    s->space = weft_space_register(s->f.world, &space);
    const weft_sync_desc sync = {.name = "sync", .spaces = {s->space}};
    compare_require(weft_sched_add_sync(s->f.sched, &sync).id, "add a sync");
    fixture_add(&s->f, &(weft_system_desc){.query = {weft_reads(s->f.pos)},
                                           .access = {weft_searches(s->space)},
                                           .each = each,
                                           .user = s,
                                           .parallel = true});
    vec3 *const points = neighbour_points(setting);
    for (size_t i = 0; i < setting->count; i++)
        compare_require(WEFT_SPAWN(s->f.world, WEFT_VALUE(s->f.pos, points[i])), "spawn an entity");
    free(points);
    return s;
}

static void *create_within(const compare_setting *setting, const compare_threads *threads) {
    (void)threads;
    return create(setting, sum_within);
}

static void *create_nearest(const compare_setting *setting, const compare_threads *threads) {
    (void)threads;
    return create(setting, sum_nearest);
}

static uint64_t checksum(void *state) {
    return ((searching *)state)->sum;
}

const compare_contender compare_weft_neighbours[] = {
    {"within", create_within, fixture_tick, checksum, .destroy = fixture_destroy},
    {"nearest", create_nearest, fixture_tick, checksum, .destroy = fixture_destroy},
    {0},
};
