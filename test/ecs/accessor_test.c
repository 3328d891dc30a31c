// An accessor finds what weft_get() does, whatever has happened since it was made.
#include "test/support/fixture.h"

#include "ecs/storage/place.h"

enum { CROWD = 3000 };

static weft_entity crowd[CROWD];

/// Returns how many it found.
static int check_all(const weft_accessor *accessor, weft_component component) {
    int found = 0;
    for (int i = 0; i < CROWD; i++) {
        const void *const value = weft_accessor_get(accessor, crowd[i]);
        CHECK(value == WEFT_GET(fx.world, crowd[i], int64_t, component));
        found += value != NULL;
        // The generation that a dead slot holds, and that a pending entity may have.
        CHECK(!crowd[i] || !weft_accessor_get(accessor, crowd[i] + ((weft_entity)1 << 32)));
    }
    CHECK(!weft_accessor_get(accessor, 0) && !weft_accessor_get(accessor, UINT64_MAX));
    return found;
}

WORLD_TEST(accessor, follows_every_change) {
    const weft_accessor *const alphas = WEFT_ACCESSOR(fx.world, int64_t, fx.a);
    CHECK(alphas && alphas == WEFT_ACCESSOR(fx.world, int64_t, fx.a));
    CHECK_EQ(check_all(alphas, fx.a), 0);
    weft_snapshot *const empty = weft_snapshot_take(fx.world);
    for (int i = 0; i < CROWD; i++) {
        crowd[i] = SPAWN(INT(i % 3 ? fx.a : fx.b, i));
        if (i < 70 || i % 500 == 0) CHECK_EQ(check_all(alphas, fx.a), i - i / 3);
    }
    CHECK_EQ(*(const int64_t *)weft_accessor_get(alphas, crowd[2999]), 2999);
    const weft_accessor *const betas = WEFT_ACCESSOR(fx.world, int64_t, fx.b);
    CHECK_OK(weft_disable(fx.world, crowd[1], fx.a));
    CHECK_OK(weft_set_active(fx.world, crowd[2], false));
    CHECK_OK(weft_remove(fx.world, crowd[4], fx.a));
    CHECK_OK(weft_set_many(fx.world, crowd, 30, weft_zeroed(fx.b)));
    CHECK(check_all(alphas, fx.a) == 1998 && check_all(betas, fx.b) == 1020);
    weft_snapshot *const full = weft_snapshot_take(fx.world);

    CHECK_OK(weft_despawn_many(fx.world, crowd + 60, CROWD - 60));
    CHECK_OK(weft_world_compact(fx.world));
    CHECK_EQ(check_all(alphas, fx.a), 38);
    for (int i = 60; i < CROWD; i++)
        SPAWN(INT(fx.c, i)); // In the slots and chunks that were freed.
    CHECK_EQ(check_all(alphas, fx.a), 38);
    CHECK_OK(weft_world_restore(fx.world, full));
    CHECK(check_all(alphas, fx.a) == 1998 && check_all(betas, fx.b) == 1020);
    CHECK_OK(weft_world_restore(fx.world, empty));
    CHECK_EQ(check_all(alphas, fx.a), 0);
    weft_snapshot_release(empty);
    weft_snapshot_release(full);
}

WORLD_TEST(accessor, survives_each_refused_allocation) {
    const weft_accessor *alphas = NULL;
    for (size_t after = 0; !alphas; after++) {
        test_allocator_refuse(&fx.memory, after, 1);
        alphas = WEFT_ACCESSOR(fx.world, int64_t, fx.a);
        if (!alphas) CHECK_REPORTED(WEFT_ERR_NO_MEMORY, "accessor");
    }
    CHECK(fx.memory.refused);
    for (int i = 0; i < MANY; i++) {
        for (size_t after = 0; !crowd[i]; after++) {
            test_allocator_refuse(&fx.memory, after, 1);
            crowd[i] = SPAWN(INT(fx.a, i));
            if (crowd[i]) break;
            CHECK_REPORTED(WEFT_ERR_NO_MEMORY, "memory");
            CHECK_EQ(check_all(alphas, fx.a), i);
        }
    }
    test_allocator_refuse(&fx.memory, 0, 0);
    CHECK_EQ(check_all(alphas, fx.a), MANY);
}

WORLD_TEST(accessor, bad_arguments_are_refused) {
    CHECK_FAILS(!WEFT_ACCESSOR(fx.world, int32_t, fx.a), WEFT_ERR_SIZE, "Alpha");
    CHECK_FAILS(!WEFT_ACCESSOR(fx.world, int64_t, (weft_component){0}), WEFT_ERR_INVALID, "null");
    CHECK(!weft_accessor_get(NULL, SPAWN(INT(fx.a, 1))));
}

/// Each row's Alpha is its place in `crowd`.
static void add_a_neighbour(weft_ctx *ctx, const weft_view *view) {
    const weft_accessor *const betas = WEFT_CTX_ACCESSOR(ctx, int64_t, fx.b);
    const int64_t *const places = WEFT_READ(view, int64_t, 0);
    int64_t *const sums = WEFT_WRITE(view, int64_t, 1);
    WEFT_EACH_ROW(view, i) {
        const weft_entity other = crowd[(places[i] + 100) % MANY];
        const int64_t *const beta = weft_accessor_get(betas, other);
        CHECK(beta == WEFT_CTX_GET(ctx, other, int64_t, fx.b));
        sums[i] += beta ? *beta : 0;
    }
}

/// Disables the Betas of the odd rows in one tick, and enables them in the next.
static void flip_odd(weft_ctx *ctx, const weft_view *view) {
    const int64_t *const places = WEFT_READ(view, int64_t, 0);
    WEFT_EACH_ROW(view, i) {
        if (places[i] % 2)
            (weft_ctx_tick(ctx) % 2 ? weft_view_enable : weft_view_disable)(view, 1, i);
    }
}

SCENARIO(accessor, parallel_systems_read_between_toggles) {
    for (int i = 0; i < MANY; i++)
        crowd[i] = SPAWN(INT(fx.a, i), INT(fx.b, i), INT(fx.c, 0), INT(fx.d, 0));
    ADD(.name = "flip", .query = {weft_reads(fx.a), weft_toggles(fx.b)}, .each = flip_odd,
        .parallel = true, .grain = 2);
    ADD(.name = "read", .query = {weft_reads(fx.a), weft_writes(fx.c)},
        .access = {weft_reads(fx.b)}, .each = add_a_neighbour, .parallel = true);
    ADD(.name = "flip beside", .query = {weft_reads(fx.a), weft_toggles(fx.d)}, .each = flip_odd,
        .parallel = true);
    TICK(4);
    const int64_t all = MANY * (MANY - 1) / 2, even = (all - MANY / 2) / 2;
    CHECK_EQ(sum_of(fx.c), 2 * all + 2 * even);
    for (int i = 0; i < MANY; i++) CHECK_EQ(locate(fx.world, crowd[i]).chunk->masked, 0);
}

static void ask_for_alphas(weft_ctx *ctx, const weft_view *view) {
    (void)view;
    CHECK(!WEFT_CTX_ACCESSOR(ctx, int64_t, fx.a) && !WEFT_CTX_GET(ctx, fx.e[0], int64_t, fx.a));
}

static void ask_in_a_pair(weft_ctx *ctx, weft_entity source, weft_entity target,
                          const void *payload, void *arg) {
    (void)source, (void)payload, (void)arg;
    CHECK(WEFT_CTX_GET(ctx, target, int64_t, fx.a));
    CHECK(!WEFT_CTX_ACCESSOR(ctx, int64_t, fx.a));
}

static void ask_wrongly(weft_ctx *ctx) {
    if (fx.n[0] == 0) CHECK(!WEFT_CTX_ACCESSOR(ctx, int64_t, fx.b));
    if (fx.n[0] == 1) CHECK(!WEFT_CTX_ACCESSOR(ctx, int32_t, fx.a));
    if (fx.n[0] == 2) (void)weft_ctx_pass(ctx, &(weft_pass_desc){ask_for_alphas, .parallel = true});
    if (fx.n[0] == 3) (void)weft_ctx_pass_by_depth(ctx, fx.relation, ask_in_a_pair, NULL);
    if (fx.n[0] != 4) return;
    test_allocator_refuse(&fx.memory, 0, 1);
    CHECK(!WEFT_CTX_ACCESSOR(ctx, int64_t, fx.a));
}

SCENARIO(accessor, a_system_gets_only_what_it_may_read) {
    populate(2, fx.b);
    fx.relation = weft_relation_register(fx.world, &(weft_relation_desc){.name = "ChildOf"});
    CHECK_OK(weft_relate(fx.world, fx.relation, fx.e[1], fx.e[0], NULL, 0));
    ADD(.name = "ask", .query = {weft_writes(fx.a)},
        .access = {weft_writes(fx.a), weft_reads_relation(fx.relation)}, .run = ask_wrongly);
    const weft_status wanted[] = {WEFT_ERR_ACCESS, WEFT_ERR_SIZE, WEFT_ERR_ACCESS, WEFT_ERR_ACCESS,
                                  WEFT_ERR_NO_MEMORY};
    for (; fx.n[0] < 5; fx.n[0]++) {
        CHECK_EQ(try_tick(), wanted[fx.n[0]]);
        CHECK_REPORTED(wanted[fx.n[0]], fx.n[0] ? "Alpha" : "Beta");
    }
}
