// Searches equal brute force, in order, whatever the space.
#include "test/space/cloud.h"

#include "ecs/space/space.h"
#include "test/stress/dice.h"

#include <math.h>

enum { PROBES = 12, IN_RADIUS = 0, DENSE_INDEXES, SPARSE_INDEXES };

static uint64_t seed;

static double fraction(uint64_t *dice) {
    return roll(dice, 1 << 30) * 0x1p-30;
}

/// Favours what rounding could get wrong: the box's edges, cells' edges, and a reach from a point.
static spot random_spot(uint64_t *dice) {
    const weft_space_desc *const desc = &cloud.desc;
    const spot *const other = cloud.count && !one_in(dice, 3)
                                  ? &cloud.points[roll(dice, (uint32_t)cloud.count)].at
                                  : NULL;
    if (other && one_in(dice, 10)) return *other;
    double at[3] = {0};
    for (uint32_t a = 0; a < desc->dimensions; a++) {
        const double low = desc->low[a], high = desc->high[a], length = high - low;
        const double near = other ? spot_axis(other, a) : low + fraction(dice) * length;
        const double choices[] = {low,
                                  high,
                                  near,
                                  near,
                                  near + desc->reach,
                                  near - desc->reach,
                                  low + floor((near - low) / desc->reach) * desc->reach,
                                  near + (fraction(dice) - 0.5) * desc->reach,
                                  near + (fraction(dice) - 0.5) * desc->reach,
                                  near + (fraction(dice) - 0.5) * desc->reach * 3,
                                  low - length * fraction(dice)};
        at[a] = PICK(dice, choices);
        if (one_in(dice, 8)) {
            const float way = one_in(dice, 2) ? INFINITY : -INFINITY;
            at[a] = desc->type == WEFT_F64 ? nextafter(at[a], way) : nextafterf((float)at[a], way);
        }
        if (desc->wrap[a] && (at[a] < low || at[a] > high)) at[a] = low + fraction(dice) * length;
    }
    return spot_at(at[0], at[1], at[2]);
}

static weft_space_desc random_space(uint64_t *dice) {
    static const double reaches[] = {1, 0.1, 2.5, 7.3}, cells[] = {0, 0, 0, 0.2, 0.5, 3, 1e-4};
    static const double lengths[] = {2, 3, 4.7, 10, 10, 1000}, lows[] = {0, 0, -3.3, 1e4};
    weft_space_desc desc = {.dimensions = 2 + roll(dice, 2)};
    desc.type = one_in(dice, 2) ? WEFT_F32 : WEFT_F64;
    desc.keyed = one_in(dice, 2);
    desc.reach = PICK(dice, reaches);
    desc.cell = desc.reach * PICK(dice, cells);
    for (uint32_t a = 0; a < desc.dimensions; a++) {
        desc.low[a] = PICK(dice, lows);
        desc.high[a] = desc.low[a] + desc.reach * (one_in(dice, 12) ? 1e12 : PICK(dice, lengths));
        desc.wrap[a] = one_in(dice, 2) && desc.reach <= (desc.high[a] - desc.low[a]) / 2;
    }
    return desc;
}

static void probe(weft_ctx *ctx, size_t begin, size_t end, void *arg) {
    (void)end, (void)arg;
    static const uint32_t ks[] = {0, 1, 3, 8, 33, 100, UINT32_MAX};
    uint64_t dice = seed * PROBES + begin;
    const spot at = random_spot(&dice);
    const double radius = cloud.desc.reach * (begin % 3 ? 1 : begin ? fraction(&dice) : 0);
    const uint32_t k = PICK(&dice, ks);
    const weft_found near = weft_ctx_nearest(ctx, cloud.space, &at, radius, 1);
    const weft_entity except =
        near.count ? weft_ctx_points(ctx, cloud.space)->entities[near.points[0]] : 0;
    fx.n[IN_RADIUS] += (int64_t)cloud_check(ctx, &at, radius, k, except);
}

static void probe_all(weft_ctx *ctx) {
    weft_ctx_for(ctx, PROBES, 1, probe, NULL);
    const struct index *const index = space_at(fx.world, handle_index(cloud.space.id))->index;
    fx.n[index->starts ? DENSE_INDEXES : SPARSE_INDEXES]++;
    const weft_points *const points = weft_ctx_points(ctx, cloud.space);
    for (size_t j = 0; j < points->count; j++) observe(points->entities[j]);
}

static void search_random_space(size_t count) {
    uint64_t dice = seed;
    cloud_open(random_space(&dice));
    // An odd multiplier keeps the keys apart.
    const weft_key scatter = one_in(&dice, 3) ? 1 : stir(&dice, 0) | 1;
    while (cloud.count < count) {
        const weft_key key = (cloud.count + 1) * scatter & (((weft_key)1 << 48) - 1);
        cloud_add(random_spot(&dice), cloud.desc.keyed ? key : 0);
    }
    ADD(.name = "probe", .access = {weft_searches(cloud.space)}, .run = probe_all);
    TICK(1);
}

Test(search, small_random_spaces_equal_brute_force) {
    static const size_t counts[] = {0, 1, 2, 30, 200, 200, 400};
    int64_t totals[3] = {0};
    for (seed = 1; seed <= (UNDER_TSAN ? 40 : 700); seed++) {
        fixture_open(NULL);
        search_random_space(counts[seed % 7]);
        for (int i = 0; i < 3; i++) totals[i] += fx.n[i];
        fixture_close();
    }
    CHECK(totals[IN_RADIUS] > 500 && totals[DENSE_INDEXES] > 3 && totals[SPARSE_INDEXES] > 3);
}

static void search_large_space(void) {
    search_random_space(9000);
}

Test(search, large_random_spaces_have_one_order_on_any_workers) {
    for (seed = 1; seed <= (UNDER_TSAN ? 2 : 8); seed++)
        fixture_compare(&(fixture_desc){.world.chunk_size = 8192}, search_large_space);
}

static const weft_space_desc torus = {
    .dimensions = 2, .type = WEFT_F32, .high = {10, 10}, .wrap = {true, true}, .reach = 2};

/// Traces each point as its Alpha and its x.
static void trace_found(weft_ctx *ctx, weft_found found) {
    const weft_points *const points = weft_ctx_points(ctx, cloud.space);
    for (size_t n = 0; n < found.count; n++) {
        trace("%d@%g", (int)WEFT_CARRIED(points, int64_t, 0)[found.points[n]],
              ((const float *)points->axes[0])[found.points[n]]);
    }
}

static void search_at_the_edges(weft_ctx *ctx) {
    trace_found(ctx, weft_ctx_within(ctx, cloud.space, (float[]){0, 5}, 2));
    trace("|");
    trace_found(ctx, weft_ctx_within(ctx, cloud.space, (float[]){10, 5}, 2));
    trace("|");
    trace_found(ctx, weft_ctx_nearest_except(ctx, cloud.space, (float[]){0, 5}, 2, 2, fx.e[0]));
}

SCENARIO(search, the_upper_edge_counts_as_the_lower_and_the_radius_is_left_out) {
    cloud_open(torus);
    fx.e[0] = cloud_add(spot_at(10 - 1e-9, 5, 0), 0);
    const double xs[] = {0, 9, 2, 8, 1};
    for (size_t i = 0; i < 5; i++) cloud_add(spot_at(xs[i], 5, 0), 0);
    ADD(.name = "look", .access = {weft_searches(cloud.space)}, .run = search_at_the_edges);
    TICK(1);
    CHECK_TRACE("2@-1 0@0 1@0 5@1 | 2@9 0@10 1@10 5@11 | 1@0 2@-1");
}

static void walk_with_jumps(weft_ctx *ctx) {
    const weft_points *const points = weft_ctx_points(ctx, cloud.space);
    const float at[] = {5, 5};
    WEFT_EACH_CANDIDATE(points, at, 2, j) {
        if (j == 0) continue;
        int inner = 0;
        WEFT_EACH_CANDIDATE(points, at, 2, i) inner++;
        trace("%u:%d:%zu", j, inner, weft_ctx_within(ctx, cloud.space, at, 1.5).count);
        if (j == 2) break;
    }
}

WORLD_TEST(search, a_walk_nests_and_breaks_like_one_loop) {
    cloud_open(torus);
    for (int y = 3; y <= 7; y++) cloud_add(spot_at(5, y, 0), 0);
    ADD(.name = "walk", .access = {weft_searches(cloud.space)}, .run = walk_with_jumps);
    TICK(1);
    CHECK_TRACE("1:5:3 2:5:3");
}

static void trace_index(weft_ctx *ctx) {
    const weft_points *const points = weft_ctx_points(ctx, cloud.space);
    for (size_t j = 0; j < points->count; j++)
        trace("%d=%d", slot_of(points->entities[j]), (int)WEFT_CARRIED(points, int64_t, 0)[j]);
}

SCENARIO(search, the_filter_chooses_and_a_missing_value_is_carried_as_zeros) {
    weft_space_desc desc = torus;
    desc.filter[0] = weft_not_tagged(fx.cold);
    cloud_open(desc);
    for (int i = 0; i < 7; i++) fx.e[i] = cloud_add(spot_at(5, 5, 0), 0);
    CHECK_OK(weft_tag_add(fx.world, fx.e[1], fx.cold));
    CHECK_OK(weft_set_active(fx.world, fx.e[2], false));
    CHECK_OK(weft_disable(fx.world, fx.e[3], cloud.desc.position));
    CHECK_OK(weft_disable(fx.world, fx.e[4], fx.a));
    CHECK_OK(weft_remove(fx.world, fx.e[6], fx.a));
    ADD(.name = "list", .access = {weft_searches(cloud.space)}, .run = trace_index);
    TICK(1);
    CHECK_TRACE("0=0 4=0 5=5 6=0");
}

static void count_and_leave(weft_ctx *ctx, const weft_view *view) {
    spot *const at = WEFT_WRITE(view, spot, 0);
    WEFT_EACH_ROW(view, i) {
        const weft_entity self = weft_view_entity(view, i);
        fx.n[0] += (int64_t)weft_ctx_within_except(ctx, cloud.space, &at[i], 1, self).count;
        at[i] = spot_at(9, 9, 0);
    }
}

SCENARIO(search, a_parallel_system_may_move_what_it_searches) {
    cloud_open(torus);
    for (int i = 0; i < MANY; i++) cloud_add(spot_at(i % 2 ? 2 : 5, 5, 0), 0);
    ADD(.name = "leave", .query = {weft_writes(cloud.desc.position)},
        .access = {weft_searches(cloud.space)}, .each = count_and_leave, .parallel = true);
    TICK(1);
    CHECK_EQ(fx.n[0], MANY * (MANY / 2 - 1));
    TICK(1);
    CHECK_EQ(fx.n[0], MANY * (MANY / 2 - 1) + MANY * (MANY - 1));
}

WORLD_TEST(search, memory_follows_the_points_and_a_steady_tick_takes_none) {
    cloud_open((weft_space_desc){
        .dimensions = 3, .type = WEFT_F64, .high = {1e9, 1e9, 1e9}, .wrap = {true}, .reach = 1});
    uint64_t dice = 1;
    for (int i = 0; i < 1000; i++) cloud_add(random_spot(&dice), 0);
    const size_t before = fx.memory.live_bytes;
    TICK(2);
    CHECK(fx.memory.live_bytes - before < 1 << 20);
    const size_t calls = fx.memory.calls;
    TICK(3);
    CHECK_EQ(fx.memory.calls, calls);
}

static void fill_scratch(weft_ctx *ctx) {
    const size_t size = 64 << weft_ctx_tick(ctx) % 8;
    memset(weft_ctx_scratch(ctx, size), 0xff, size);
}

static void search_from_view(weft_ctx *ctx, const weft_view *view) {
    (void)view;
    fx.n[0] += (int64_t)cloud_check(ctx, &cloud.points[0].at, 1, 2, 0);
}

// A tiny system keeps its ctx from tick to tick, but the memory of its searches ends with each.
WORLD_TEST(search, a_system_that_keeps_its_view_searches_afresh_in_each_tick) {
    ADD(.name = "fill", .stage = -1, .access = {weft_no_access()}, .run = fill_scratch);
    cloud_open((weft_space_desc){.dimensions = 2, .type = WEFT_F32, .high = {8, 8}, .reach = 1});
    cloud_add(spot_at(1, 1, 0), 0);
    cloud_add(spot_at(1.5, 1, 0), 0);
    ADD(.name = "look", .query = {weft_reads(fx.a)}, .access = {weft_searches(cloud.space)},
        .each = search_from_view);
    for (int i = 0; i < 40; i++) CHECK_OK(try_tick());
    CHECK_EQ(fx.n[0], 80);
}

enum { HALVES = 200 };

static size_t times_found(weft_found found, const weft_points *points, weft_entity entity) {
    size_t times = 0;
    for (size_t n = 0; n < found.count; n++) times += points->entities[found.points[n]] == entity;
    return times;
}

static void search_from_opposite(weft_ctx *ctx) {
    const weft_points *const points = weft_ctx_points(ctx, cloud.space);
    const double reach = cloud.desc.reach;
    for (const struct cloud_point *point = cloud.points; point < cloud.points + HALVES; point++) {
        const spot at = spot_at(spot_axis(&point->at, 0) - reach, 0, 0);
        fx.n[0] +=
            times_found(weft_ctx_within(ctx, cloud.space, &at, reach), points, point->entity) == 2;
        CHECK(!times_found(weft_ctx_within_except(ctx, cloud.space, &at, reach, point->entity),
                           points, point->entity));
    }
}

WORLD_TEST(search, an_exception_holds_for_a_point_that_rounding_puts_on_both_sides) {
    cloud_open((weft_space_desc){.dimensions = 2,
                                 .type = WEFT_F32,
                                 .low = {100.4, 0},
                                 .high = {102.1, 1},
                                 .wrap = {true},
                                 .reach = (102.1 - 100.4) / 2});
    for (int i = 0; i < HALVES; i++) cloud_add(spot_at(101.3 + i * 0.003, 0, 0), 0);
    ADD(.name = "search", .run = search_from_opposite, .access = {weft_searches(cloud.space)});
    TICK(1);
    CHECK(fx.n[0] > 0);
}
