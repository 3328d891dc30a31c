// What a world once held costs nothing later, and changes no result.

#include "test/support/fixture.h"

enum { MARKERS = 8, ARCHETYPES = 1 << MARKERS };
static weft_component markers[MARKERS];

static weft_entity spawn_in(unsigned archetype, int64_t alpha) {
    weft_value values[MARKERS + 1] = {INT(fx.a, alpha)};
    size_t count = 1;
    for (unsigned i = 0; i < MARKERS; i++) {
        if (archetype >> i & 1) values[count++] = weft_zeroed(markers[i]);
    }
    return weft_spawn(fx.world, values, count);
}

static void make_and_empty_archetypes(void) {
    for (unsigned i = 0; i < MARKERS; i++) {
        const char name[] = {'M', (char)('0' + i), 0};
        if (!(markers[i] = weft_component_find(fx.world, name)).id)
            markers[i] = weft_component_register_plain(fx.world, name, 0, 0);
    }
    for (unsigned i = 1; i < ARCHETYPES; i++) CHECK_OK(weft_despawn(fx.world, spawn_in(i, 0)));
}

static void spawn_in_the_ticks_archetype(weft_ctx *ctx) {
    spawn_in((unsigned)weft_ctx_tick(ctx) * 37 % ARCHETYPES, 0);
    fx.n[0] = (int64_t)weft_ctx_count(ctx, fx.query);
}

SCENARIO(history, emptied_archetypes_are_visited_again_once_they_have_rows) {
    populate(MANY, ALPHA_ONLY);
    fx.query = QUERY(.terms = {weft_reads(fx.a)});
    ADD(.name = "spawn", .run = spawn_in_the_ticks_archetype, .exclusive = true);
    ADD(.name = "one", .query = {weft_writes(fx.a)}, .each = increment, .parallel = true);
    ADD(.name = "two", .query = {weft_writes(fx.a)}, .each = increment, .parallel = true);
    ADD(.name = "changed", .query = {weft_reads(fx.a)}, .changed = {fx.a}, .each = each_nothing);
    make_and_empty_archetypes();
    for (int tick = 1; tick <= 6; tick++) {
        const int64_t sum = sum_of(fx.a);
        TICK(1);
        CHECK_EQ(fx.n[0], MANY + tick);
        CHECK_EQ(sum_of(fx.a) - sum, 2 * (MANY + tick));
        CHECK_EQ(report_of("changed")->rows, MANY + tick);
        CHECK(!last_tick()->fell_back && (tick == 1 || !last_tick()->compiled));
        if (tick == 3) make_and_empty_archetypes();
    }
}

SCENARIO(history, a_restore_fills_archetypes_that_ticks_have_stopped_visiting) {
    make_and_empty_archetypes();
    fx.e[0] = spawn_in(5, 10);
    ADD(.name = "one", .query = {weft_writes(fx.a)}, .each = increment, .parallel = true);
    weft_snapshot *const snapshot = weft_snapshot_take(fx.world);
    CHECK_OK(weft_despawn(fx.world, fx.e[0]));
    TICK(1);
    CHECK_OK(weft_world_restore(fx.world, snapshot));
    TICK(1);
    CHECK_EQ(value_of(fx.e[0], fx.a), 11);
    weft_snapshot_release(snapshot);
}

WORLD_TEST(history, compaction_gives_back_the_memory_of_emptied_archetypes) {
    make_and_empty_archetypes();
    fx.e[0] = spawn_in(0, 1);
    fx.query = QUERY(.terms = {weft_reads(fx.a)});
    CHECK_OK(weft_world_compact(fx.world));
    CHECK_OK(weft_despawn(fx.world, fx.e[0]));
    CHECK_OK(weft_world_compact(fx.world));
    const size_t before = fx.memory.live_bytes;

    make_and_empty_archetypes();
    fx.e[0] = spawn_in(0, 7); // Its chunk is the last in the world's table.
    weft_snapshot *const snapshot = weft_snapshot_take(fx.world);
    const uint64_t hash = weft_world_hash(fx.world);
    CHECK_OK(weft_world_compact(fx.world));
    CHECK(weft_world_hash(fx.world) == hash && value_of(fx.e[0], fx.a) == 7);
    CHECK_OK(weft_despawn(fx.world, fx.e[0]));
    CHECK_OK(weft_world_restore(fx.world, snapshot));
    CHECK(weft_world_hash(fx.world) == hash && value_of(fx.e[0], fx.a) == 7);
    weft_snapshot_release(snapshot);
    CHECK_OK(weft_world_compact(fx.world));
    CHECK(fx.memory.live_bytes < before + 2048);
}

enum { BURST = 100000 };

static void emit(int64_t value) {
    CHECK_OK(weft_emit(fx.world, fx.hits, &value, sizeof value));
}

static void note_last_hit(weft_ctx *ctx) {
    const weft_events hits = weft_ctx_events(ctx, fx.hits, sizeof(int64_t));
    fx.n[0] = ((const int64_t *)hits.values)[hits.count - 1];
}

WORLD_TEST(history, compaction_shrinks_a_queue_that_still_has_an_event) {
    ADD(.name = "read", .access = {weft_consumes(fx.hits)}, .run = note_last_hit);
    const size_t before = fx.memory.live_bytes;
    for (int i = 0; i < BURST; i++) emit(i);
    TICK(1);
    emit(-1);
    CHECK_OK(weft_world_compact(fx.world));
    CHECK(fx.memory.live_bytes < before + 4096);
    TICK(1);
    CHECK_EQ(fx.n[0], -1);
}

WORLD_TEST(history, a_world_with_no_scheduler_forgets_the_events_that_were_taken) {
    weft_sched_destroy(fx.sched);
    fx.sched = NULL;
    weft_reader *const reader = weft_reader_create(fx.world, weft_consumes(fx.hits));
    const size_t before = fx.memory.live_bytes;
    for (int i = 0; i < BURST; i++) {
        emit(i);
        const weft_events hits = weft_reader_take(reader, sizeof(int64_t));
        CHECK(hits.count == 1 && *(const int64_t *)hits.values == i);
        if (i != 1000) continue;
        weft_reader *const late = weft_reader_create(fx.world, weft_consumes(fx.hits));
        CHECK_EQ(weft_reader_take(late, sizeof(int64_t)).count, 1001);
        weft_reader_destroy(late);
    }
    CHECK(fx.memory.live_bytes < before + 65536);
}

static void count_rows(weft_ctx *ctx, const weft_view *view) {
    (void)ctx;
    fx.n[0] += (int64_t)weft_view_count(view);
}

WORLD_TEST(history, watchers_may_go_in_any_order) {
    populate(1, ALPHA_ONLY);
    weft_query *queries[9];
    for (int i = 0; i < 9; i++) queries[i] = QUERY(.terms = {weft_reads(fx.a)}, .changed = {fx.a});
    const int order[] = {0, 2, 8, 1, 6, 3, 7, 5};
    for (int i = 0; i < 8; i++) {
        CHECK_OK(weft_query_destroy(queries[order[i]]));
        CHECK(QUERY(.terms = {weft_reads(fx.a)}, .changed = {fx.b}));
        const uint64_t stamp = weft_world_stamp(fx.world);
        CHECK_OK(weft_set(fx.world, fx.e[0], INT(fx.a, i)));
        CHECK_OK(weft_query_each_since(queries[4], stamp, count_rows, NULL));
        CHECK_EQ(fx.n[0], i + 1);
    }
}

WORLD_TEST(history, a_list_of_tags_follows_changes_between_its_calls) {
    populate(2, ALPHA_ONLY);
    CHECK_OK(weft_tag_add(fx.world, fx.e[0], fx.hot));
    CHECK_EQ(weft_entity_tag_at(fx.world, fx.e[0], 0).id, fx.hot.id);
    CHECK_EQ(weft_entity_tag_at(fx.world, fx.e[1], 0).id, 0);
    CHECK_EQ(weft_entity_tag_at(fx.world, fx.e[0], 1).id, 0);
    CHECK_OK(weft_tag_add(fx.world, fx.e[0], fx.cold));
    CHECK_EQ(weft_entity_tag_at(fx.world, fx.e[0], 1).id, fx.hot.id);
    CHECK_EQ(weft_entity_tag_at(fx.world, fx.e[0], 0).id, fx.cold.id);
}
