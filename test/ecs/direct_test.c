// The short cuts to a value (caches, edges, calls for many ids, permits) agree with the long way
// round.
#include "test/support/fixture.h"

#include <stdio.h>

enum { WIDE = 20, CROWD = 5000 };

static weft_entity crowd[CROWD];

// Only every 64th component is used, so that all compete for one entry of each table.
WORLD_TEST(direct, every_component_of_a_wide_entity_is_its_own) {
    weft_component parts[WIDE];
    const weft_entity entity = SPAWN(INT(fx.a, -1));
    for (int i = 0; i < WIDE; i++) {
        char name[16];
        for (int unused = 0; unused < 64; unused++) {
            (void)snprintf(name, sizeof name, "Part%d", i * 64 + unused);
            parts[i] = weft_component_register_plain(fx.world, name, sizeof(int64_t), 8);
        }
        CHECK_EQ(value_of(entity, parts[i]), MISSING);
        CHECK_OK(weft_set(fx.world, entity, INT(parts[i], i)));
    }
    for (int i = 0; i < WIDE; i++) *WEFT_EDIT(fx.world, entity, int64_t, parts[i]) += 100;
    for (int i = 0; i < WIDE; i++) CHECK_EQ(value_of(entity, parts[i]), i + 100);
    for (int i = 0; i < WIDE; i += 3) CHECK_OK(weft_disable(fx.world, entity, parts[i]));
    for (int i = 0; i < WIDE; i++) CHECK_EQ(value_of(entity, parts[i]), i % 3 ? i + 100 : MISSING);
    CHECK_FAILS(!weft_get(fx.world, entity, (weft_component){0}, 0), WEFT_ERR_INVALID, "null");
    for (uint64_t id = 1; id < 70; id++) // What unused entries hold.
        CHECK_FAILS(!weft_get(fx.world, entity, (weft_component){id}, 0), WEFT_ERR_FOREIGN,
                    "world");
    for (int i = 0; i < 2 * WIDE; i++) {
        CHECK_OK(weft_remove(fx.world, entity, parts[i % WIDE]));
        CHECK_EQ(value_of(entity, parts[i % WIDE]), MISSING);
        CHECK_OK(weft_set(fx.world, entity, INT(parts[i % WIDE], -i)));
    }
    for (int i = 0; i < WIDE; i++) CHECK_EQ(value_of(entity, parts[i]), -i - WIDE);
}

WORLD_TEST(direct, spawns_in_ever_new_orders_are_right_and_take_bounded_memory) {
    weft_component parts[WIDE];
    for (int i = 0; i < WIDE; i++) {
        const char name[] = {'P', (char)('a' + i), 0};
        parts[i] = weft_component_register_plain(fx.world, name, sizeof(int64_t), 8);
    }
    int64_t numbers[WIDE];
    weft_value values[WIDE];
    for (int i = 0; i < WIDE; i++) values[i] = WEFT_VALUE(parts[i], numbers[i]);
    uint64_t dice = 1;
    for (int round = 0; round < CROWD; round++) {
        dice = dice * 6364136223846793005U + 1;
        const weft_value swapped = values[round % WIDE];
        values[round % WIDE] = values[(dice >> 40) % WIDE];
        values[(dice >> 40) % WIDE] = swapped;
        for (int i = 0; i < WIDE; i++) numbers[i] = round + i;
        const weft_entity entity = weft_spawn(fx.world, values, WIDE);
        for (int i = 0; i < WIDE; i++) CHECK_EQ(value_of(entity, parts[i]), round + i);
        CHECK_OK(weft_despawn(fx.world, entity));
    }
    CHECK(fx.memory.live_blocks < CROWD / 4);
    values[3].size = 4;
    CHECK_FAILS(!weft_spawn(fx.world, values, WIDE), WEFT_ERR_SIZE, "4 bytes");
    values[3] = values[4];
    CHECK_FAILS(!weft_spawn(fx.world, values, WIDE), WEFT_ERR_DUPLICATE, "twice");
}

static void count_rows(weft_ctx *ctx, const weft_view *view) {
    (void)ctx;
    fx.n[0] += (int64_t)weft_view_count(view);
}

SCENARIO(direct, calls_for_many_act_as_single_ones) {
    const weft_value zeros = weft_zeroed(fx.a);
    CHECK_OK(weft_spawn_many(fx.world, MANY, &zeros, 1, crowd));
    ADD(.name = "watch", .query = {weft_reads(fx.a)}, .changed = {fx.a}, .each = count_rows,
        .parallel = true);
    CHECK_OK(weft_despawn(fx.world, crowd[3]));
    CHECK_OK(weft_disable(fx.world, crowd[40], fx.a));
    CHECK_OK(weft_remove(fx.world, crowd[41], fx.a));
    crowd[42] = 0;
    crowd[43] = UINT64_MAX;
    TICK(1);

    const void *read[MANY];
    CHECK_OK(weft_get_many(fx.world, crowd, MANY, fx.a, sizeof(int64_t), read));
    for (int i = 0; i < MANY; i++) CHECK(read[i] == WEFT_GET(fx.world, crowd[i], int64_t, fx.a));
    fx.n[0] = 0;
    TICK(1);
    CHECK_EQ(fx.n[0], 0);

    void *edited[100];
    CHECK_OK(weft_edit_many(fx.world, crowd, 100, fx.a, sizeof(int64_t), edited));
    for (int i = 0; i < 100; i++) CHECK(edited[i] == read[i]);
    TICK(1);
    CHECK_EQ(fx.n[0], 95);
}

WORLD_TEST(direct, calls_for_many_refuse_bad_arguments) {
    populate(2, ALPHA_ONLY);
    void *edited[2] = {NULL, NULL};
    const void *read[2] = {NULL, NULL};
    CHECK_REFUSED(weft_edit_many(fx.world, fx.e, 2, fx.a, 4, edited), WEFT_ERR_SIZE, "Alpha");
    CHECK_REFUSED(weft_get_many(fx.world, fx.e, 2, (weft_component){0}, 8, read), WEFT_ERR_INVALID,
                  "weft_get_many");
    CHECK_REFUSED(weft_get_many(fx.world, NULL, 2, fx.a, 8, read), WEFT_ERR_INVALID, "no array");
    CHECK_REFUSED(weft_edit_many(fx.world, fx.e, 2, fx.a, 8, NULL), WEFT_ERR_INVALID, "no array");
    CHECK(!edited[0] && !read[0]);
    CHECK_OK(weft_get_many(fx.world, NULL, 0, fx.a, 8, NULL));
}

static void check_crowd(int count) {
    for (int i = 0; i < count; i++) {
        CHECK_EQ(*WEFT_GET_RAW(fx.world, crowd[i], int64_t, fx.a), i);
        CHECK_EQ(value_of(crowd[i], fx.b), i % 7 ? -i : MISSING);
    }
}

// The first slab doubles six times, more follow it, and compaction undoes both.
WORLD_TEST(direct, values_and_bits_survive_the_moves_of_their_slab) {
    for (int i = 0; i < CROWD; i++) {
        crowd[i] = SPAWN(INT(fx.a, i), INT(fx.b, -i));
        if (i % 7 == 0) CHECK_OK(weft_disable(fx.world, crowd[i], fx.b));
    }
    check_crowd(CROWD);
    const int64_t *const first = WEFT_GET(fx.world, crowd[0], int64_t, fx.a);
    CHECK(WEFT_GET(fx.world, crowd[MANY], int64_t, fx.a) == first + MANY);
    for (int count = CROWD; count > 1; count /= 3) {
        const size_t bytes = fx.memory.live_bytes;
        CHECK_OK(weft_despawn_many(fx.world, crowd + count / 3, (size_t)(count - count / 3)));
        CHECK_OK(weft_world_compact(fx.world));
        CHECK(count < 50 || fx.memory.live_bytes < bytes);
        check_crowd(count / 3);
    }
}

static void check_alignment(weft_ctx *ctx, const weft_view *view) {
    (void)ctx;
    CHECK_EQ((uintptr_t)WEFT_READ(view, int32_t, 0) % 64, 0);
    fx.n[0]++;
}

// 31 rows a chunk, whose 4-byte column ends in the middle of a cache line.
SCENARIO_WITH(direct, columns_beside_a_large_one_stay_aligned, .world.chunk_size = 1 << 15) {
    const weft_value values[] = {
        weft_zeroed(weft_component_register_plain(fx.world, "Small", 4, 4)),
        weft_zeroed(weft_component_register_plain(fx.world, "Large", 1024, 4))};
    CHECK_OK(weft_spawn_many(fx.world, 31 * 4, values, 2, NULL));
    ADD(.name = "check", .query = {weft_reads(values[0].component)}, .each = check_alignment);
    TICK(1);
    CHECK_EQ(fx.n[0], 4);
}

WORLD_TEST(direct, bulk_spawns_reuse_slots_as_single_ones_do) {
    const weft_value zeros = weft_zeroed(fx.a);
    CHECK_OK(weft_spawn_many(fx.world, CROWD, &zeros, 1, crowd));
    static weft_entity freed[CROWD], reused[CROWD];
    for (int i = 0; i < CROWD; i++) freed[i] = crowd[i < 50 ? 49 - i : i];
    CHECK_OK(weft_despawn_many(fx.world, freed, CROWD));
    CHECK_OK(weft_spawn_many(fx.world, CROWD, &zeros, 1, reused));
    for (int i = 0; i < CROWD; i++) {
        CHECK(reused[i] == freed[CROWD - 1 - i] + ((weft_entity)2 << 32));
        CHECK_EQ(value_of(reused[i], fx.a), 0);
    }
}

enum { RESOURCES = 6 };
static weft_resource resources[RESOURCES];

static void pass_along(weft_ctx *ctx) {
    for (int i = 0; i < RESOURCES; i += 2) {
        *WEFT_CTX_EDIT_RESOURCE(ctx, int64_t, resources[i + 1]) +=
            *WEFT_CTX_RESOURCE(ctx, int64_t, resources[i]);
    }
    if (fx.n[0] == 1) *WEFT_CTX_EDIT_RESOURCE(ctx, int64_t, resources[0]) = 0;
    if (fx.n[0] == 2) *WEFT_CTX_EDIT_RESOURCE(ctx, int32_t, resources[1]) = 0;
}

// More resources than a system has permits for, and enough ticks for its turns to get quick.
SCENARIO(direct, permits_allow_only_what_is_declared) {
    weft_system_desc desc = {.name = "pass", .run = pass_along};
    for (int i = 0; i < RESOURCES; i++) {
        const char name[] = {'R', (char)('0' + i), 0};
        resources[i] = weft_resource_register_plain(fx.world, name, sizeof(int64_t), 8);
        *WEFT_EDIT_RESOURCE(fx.world, int64_t, resources[i]) = i % 2 ? 0 : i + 1;
        desc.access[i] = (i % 2 ? weft_writes_resource : weft_reads_resource)(resources[i]);
    }
    CHECK(weft_sched_add(fx.sched, &desc).id);
    TICK(10);
    fx.n[0] = 1;
    CHECK_EQ(try_tick(), WEFT_ERR_ACCESS);
    CHECK_REPORTED(WEFT_ERR_ACCESS, "R0");
    fx.n[0] = 2;
    CHECK_EQ(try_tick(), WEFT_ERR_SIZE);
    CHECK_REPORTED(WEFT_ERR_SIZE, "R1");
    for (int i = 0; i < RESOURCES; i++)
        CHECK_EQ(*WEFT_EDIT_RESOURCE(fx.world, int64_t, resources[i]), i % 2 ? 12 * i : i + 1);
}
