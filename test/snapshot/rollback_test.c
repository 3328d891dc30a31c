// Restoring a snapshot, after which the ticks repeat exactly.
#include "test/snapshot/support.h"

enum { TICKS = 14 };

static void record_ticks(sample_world *sw, uint64_t states[TICKS]) {
    for (int i = 0; i < TICKS; i++) {
        tick_sample_world(sw, 1);
        states[i] = state_of(sw->world);
    }
}

static void check_repeats(sample_world *sw, const uint64_t states[TICKS]) {
    uint64_t again[TICKS];
    record_ticks(sw, again);
    for (int i = 0; i < TICKS; i++) CHECK(again[i] == states[i]);
}

WORLD_TEST(rollback, ticks_repeat_exactly_at_any_worker_count) {
    static const uint32_t workers[] = {0, 1, 2, 7, 64};
    uint64_t linear[TICKS];
    for (size_t i = 0; i < sizeof workers / sizeof *workers; i++) {
        sample_world sw;
        open_sample_world(&sw, (sample_world_desc){.workers = workers[i], .world.seed = 3});
        sample_world_populate(&sw, 250);
        tick_sample_world(&sw, 11);
        const uint64_t state = state_of(sw.world);
        weft_snapshot *const snapshot = take(sw.world);
        if (i == 0) record_ticks(&sw, linear);
        tick_sample_world(&sw, (int)i);
        for (int compact = 0; compact < 2; compact++) {
            if (compact) CHECK_OK(weft_world_compact(sw.world));
            const int64_t hook_calls = sw.hook_calls;
            CHECK_OK(weft_world_restore(sw.world, snapshot));
            CHECK(sw.hook_calls == hook_calls && sw.restores == compact + 1);
            CHECK_EQ(weft_sched_next_tick(sw.sched), 11);
            CHECK(state_of(sw.world) == state);
            check_repeats(&sw, linear);
        }
        weft_snapshot_release(snapshot);
        close_sample_world(&sw);
    }
}

WORLD_TEST(rollback, goes_back_and_forth_among_many_snapshots) {
    enum { KEPT = 16 };
    sample_world sw;
    open_sample_world(&sw, (sample_world_desc){.world.first_generation = UINT32_MAX - 2});
    sample_world_populate(&sw, 30);
    weft_snapshot *snapshots[KEPT];
    uint64_t states[KEPT + 1];
    for (int i = 0; i < KEPT; i++) {
        snapshots[i] = take(sw.world);
        states[i] = state_of(sw.world);
        tick_sample_world(&sw, 3);
    }
    states[KEPT] = state_of(sw.world);
    for (int i = 0; i < 4 * KEPT; i++) {
        const int nth = (i * 7 + i / KEPT) % KEPT;
        CHECK_OK(weft_world_restore(sw.world, snapshots[nth]));
        CHECK(state_of(sw.world) == states[nth]);
        if (i % 3 == 0) continue;
        tick_sample_world(&sw, 3);
        CHECK(state_of(sw.world) == states[nth + 1]);
    }
    for (int i = 0; i < KEPT; i++) weft_snapshot_release(snapshots[i]);
    close_sample_world(&sw);
}

WORLD_TEST(rollback, ids_come_again_across_pages_of_records) {
    enum { MORE = 9000 };
    populate(4000, ALPHA_ONLY);
    weft_despawn_many(fx.world, fx.e, 5);
    weft_snapshot *const small = take(fx.world);
    static weft_entity first[MORE], second[MORE];
    CHECK_OK(weft_spawn_many(fx.world, MORE, (weft_value[]){weft_zeroed(fx.b)}, 1, first));
    weft_snapshot *const large = take(fx.world);
    const uint64_t state = state_of(fx.world);
    CHECK_OK(weft_world_restore(fx.world, small));
    CHECK(!weft_alive(fx.world, first[0]) && !weft_alive(fx.world, first[MORE - 1]));
    CHECK_OK(weft_spawn_many(fx.world, MORE, (weft_value[]){weft_zeroed(fx.c)}, 1, second));
    CHECK(memcmp(first, second, sizeof first) == 0);
    CHECK_OK(weft_world_restore(fx.world, large));
    CHECK(state_of(fx.world) == state);
    for (int i = 0; i < MORE; i++) CHECK_EQ(value_of(first[i], fx.b), 0);
    weft_snapshot_release(small);
    weft_snapshot_release(large);
}

WORLD_TEST(rollback, another_world_carries_on_from_a_snapshot_or_its_bytes) {
    for (int from_bytes = 0; from_bytes < 2; from_bytes++) {
        sample_world sw, other;
        open_sample_world(
            &sw, (sample_world_desc){.world = {.seed = 9, .first_generation = UINT32_MAX}});
        open_sample_world(&other, (sample_world_desc){.workers = 3, .reversed = true});
        sample_world_populate(&sw, 250);
        sample_world_populate(&other, 70);
        tick_sample_world(&sw, 14);
        tick_sample_world(&other, 5);
        weft_snapshot *const snapshot = take(sw.world);
        weft_buffer bytes = bytes_of(sw.world);
        CHECK_OK(from_bytes ? load_bytes(other.world, bytes)
                            : weft_world_restore(other.world, snapshot));
        CHECK(state_of(other.world) == state_of(sw.world));
        uint64_t states[TICKS];
        record_ticks(&sw, states);
        check_repeats(&other, states);
        weft_buffer_free(&bytes);
        weft_snapshot_release(snapshot);
        close_sample_world(&sw);
        close_sample_world(&other);
    }
}

static void count_rows(weft_ctx *ctx, const weft_view *view) {
    *WEFT_EDIT_LOCALS(ctx, int64_t) += (int64_t)weft_view_count(view);
    *(_Atomic int64_t *)weft_ctx_user(ctx) = *WEFT_LOCALS(ctx, int64_t);
}

static void add_counter(const char *name, int slot) {
    ADD(.name = name, .query = {weft_reads(fx.a)}, .changed = {fx.a}, .each = count_rows,
        .locals_size = sizeof(int64_t), .user = (void *)&fx.n[slot]);
}

SCENARIO(rollback, systems_match_by_name_and_an_unmatched_one_starts_as_new) {
    populate(MANY, ALPHA_ONLY);
    add_counter("old", 0);
    TICK(1);
    weft_set(fx.world, fx.e[0], INT(fx.a, 7));
    weft_snapshot *const snapshot = take(fx.world);
    CHECK_OK(weft_sched_remove(fx.sched, weft_sched_find(fx.sched, "old")));
    add_counter("new", 1);
    add_counter("old", 0);
    TICK(2);
    for (int round = 0; round < 2; round++) {
        CHECK_OK(weft_world_restore(fx.world, snapshot));
        fx.n[0] = fx.n[1] = 0;
        TICK(1);
        CHECK_EQ(fx.n[0], MANY + 1);
        CHECK_EQ(fx.n[1], MANY);
    }
    weft_snapshot_release(snapshot);
}

WORLD_TEST(rollback, each_scheduler_gets_its_own_tick_back) {
    weft_sched *const slow = weft_sched_create(fx.world, &(weft_sched_desc){.name = "slow"});
    TICK(3);
    CHECK_OK(weft_sched_tick(slow, 1));
    weft_snapshot *const snapshot = take(fx.world);
    weft_sched *const late = weft_sched_create(fx.world, &(weft_sched_desc){.name = "late"});
    TICK(1);
    CHECK_OK(weft_sched_tick(slow, 1));
    CHECK_OK(weft_sched_tick(late, 1));
    CHECK_OK(weft_world_restore(fx.world, snapshot));
    CHECK_EQ(weft_sched_next_tick(fx.sched), 3);
    CHECK_EQ(weft_sched_next_tick(slow), 1);
    CHECK_EQ(weft_sched_next_tick(late), 0);
    CHECK_EQ(weft_snapshot_next_tick(snapshot, "slow"), 1);
    weft_snapshot_release(snapshot);
    weft_sched_destroy(slow);
    weft_sched_destroy(late);
}

WORLD_TEST(rollback, a_removed_system_leaves_no_trace_in_shared_chunks) {
    populate(MANY, ALPHA_ONLY);
    const uint64_t state = state_of(fx.world);
    add_counter("brief", 0);
    weft_snapshot *const held = take(fx.world);
    CHECK_OK(weft_sched_remove(fx.sched, weft_sched_find(fx.sched, "brief")));
    CHECK(state_of(fx.world) == state);
    weft_snapshot_release(held);
}

static void trace_restored(weft_ctx *ctx) {
    (void)ctx;
    trace("restored");
}

WORLD_TEST(rollback, pairing_starts_again_from_the_restored_members) {
    populate(3, ALPHA_ONLY);
    weft_disable(fx.world, fx.e[2], fx.a);
    weft_snapshot *const snapshot = take(fx.world);
    QUERY(.terms = {weft_reads(fx.a)}, .on_enter = trace_enter, .on_exit = trace_exit,
          .on_restore = trace_restored);
    weft_despawn(fx.world, fx.e[0]);
    weft_enable(fx.world, fx.e[2], fx.a);
    CHECK_TRACE("+0 +1 -0 +2");
    CHECK_OK(weft_world_restore(fx.world, snapshot));
    weft_despawn(fx.world, fx.e[0]);
    weft_despawn(fx.world, fx.e[2]);
    CHECK_TRACE("restored -0");
    weft_snapshot_release(snapshot);
}

static void tally(weft_ctx *ctx, const weft_view *view) {
    *(size_t *)weft_ctx_user(ctx) += weft_view_count(view);
}

WORLD_TEST(rollback, outside_watchers_are_not_state_and_see_everything_anew) {
    sample_world sw, watched;
    open_sample_world(&sw, (sample_world_desc){0});
    open_sample_world(&watched, (sample_world_desc){0});
    const weft_query *const query =
        weft_query_create(watched.world, &(weft_query_desc){.terms = {weft_reads(watched.body)},
                                                            .changed = {watched.body}});
    weft_reader *const hits = weft_reader_create(watched.world, weft_consumes(watched.hits));
    weft_reader_create(watched.world, weft_consumes_removed(watched.body));
    sample_world_populate(&sw, 100);
    sample_world_populate(&watched, 100);
    tick_sample_world(&sw, 9);
    tick_sample_world(&watched, 9);
    CHECK(state_of(sw.world) == state_of(watched.world));

    weft_snapshot *const snapshot = take(watched.world);
    tick_sample_world(&watched, 3);
    const uint64_t stamp = weft_world_stamp(watched.world);
    CHECK_OK(weft_world_restore(watched.world, snapshot));
    CHECK(state_of(sw.world) == state_of(watched.world));
    size_t rows = 0;
    CHECK_OK(weft_query_each_since(query, stamp, tally, &rows));
    CHECK(rows > 50 && rows == weft_query_count(query));
    CHECK_EQ(weft_reader_take(hits, sizeof(uint64_t)).count, 0);
    weft_emit(watched.world, watched.hits, &stamp, sizeof stamp);
    CHECK_EQ(weft_reader_take(hits, sizeof(uint64_t)).count, 1);
    weft_snapshot_release(snapshot);
    close_sample_world(&sw);
    close_sample_world(&watched);
}

static void count_attach(void *value, weft_entity entity, void *user) {
    (void)value, (void)entity;
    ++*(int *)user;
}

static void count_detach(void *value, weft_entity entity, void *user) {
    (void)value, (void)entity;
    --*(int *)user;
}

WORLD_TEST(rollback, what_is_transient_or_newer_comes_back_zeroed) {
    static int attached;
    const weft_component handle =
        weft_component_register(fx.world, &(weft_component_desc){.name = "Handle",
                                                                 .size = 8,
                                                                 .transient = true,
                                                                 .on_attach = count_attach,
                                                                 .on_detach = count_detach,
                                                                 .user = &attached});
    const weft_entity on = SPAWN(INT(handle, 5)), off = SPAWN(INT(handle, 6));
    weft_disable(fx.world, off, handle);
    const uint64_t hash = weft_world_hash(fx.world);
    weft_snapshot *const snapshot = take(fx.world);
    CHECK_OK(weft_world_restore(fx.world, snapshot));
    CHECK(weft_world_hash(fx.world) == hash && attached == 2);
    CHECK_EQ(value_of(on, handle), 0);
    CHECK_EQ(weft_presence_of(fx.world, off, handle), WEFT_DISABLED);

    const weft_resource late = weft_resource_register_plain(fx.world, "Late", 8, 0);
    *WEFT_EDIT_RESOURCE(fx.world, int64_t, late) = 4;
    CHECK_OK(weft_world_restore(fx.world, snapshot));
    CHECK_EQ(*WEFT_EDIT_RESOURCE(fx.world, int64_t, late), 0);
    weft_snapshot_release(snapshot);
}

static void check_diff(sample_world *sw, const weft_snapshot *before, weft_difference_kind kind,
                       weft_entity entity, const char *text) {
    weft_snapshot *const after = take(sw->world);
    weft_difference difference;
    for (int turn = 0; turn < 2; turn++) {
        CHECK_OK(weft_snapshot_diff(turn ? before : after, turn ? after : before, &difference));
        CHECK_EQ(difference.kind, kind);
        CHECK_CONTAINS(difference.text, text);
    }
    CHECK(difference.entity == entity);
    weft_snapshot_release(after);
    CHECK_OK(weft_world_restore(sw->world, before));
}

WORLD_TEST(diff, names_the_first_difference_between_two_worlds) {
    sample_world sw, other;
    weft_entity e[6];
    open_sample_world(&other, (sample_world_desc){.reversed = true});
    open_sample_world(&sw, (sample_world_desc){0});
    sample_world_make_saved_state(&other, e);
    sample_world_make_saved_state(&sw, e);
    weft_snapshot *const before = take(other.world);
    check_diff(&sw, before, WEFT_SAME, 0, "same");
    WEFT_EDIT(sw.world, e[2], Body, sw.body)->kind++;
    WEFT_EDIT(sw.world, e[1], Body, sw.body)->position[1]++;
    ++*WEFT_EDIT(sw.world, e[1], int64_t, sw.count);
    check_diff(&sw, before, WEFT_DIFFERS_VALUE, e[1], "Body.position");
    WEFT_EDIT(sw.world, e[1], Name, sw.name)->text[0] = 'u';
    check_diff(&sw, before, WEFT_DIFFERS_VALUE, e[1], "Name");
    weft_despawn(sw.world, e[3]);
    check_diff(&sw, before, WEFT_DIFFERS_ALIVE, e[3], "alive");
    weft_set_active(sw.world, e[3], true);
    check_diff(&sw, before, WEFT_DIFFERS_ACTIVE, e[3], "active");
    weft_enable(sw.world, e[2], sw.count);
    check_diff(&sw, before, WEFT_DIFFERS_PRESENCE, e[2], "Count");
    weft_remove(sw.world, e[2], sw.cache);
    check_diff(&sw, before, WEFT_DIFFERS_PRESENCE, e[2], "Cache");
    weft_add(sw.world, e[0], sw.mark);
    check_diff(&sw, before, WEFT_DIFFERS_PRESENCE, e[0], "Mark");
    weft_tag_add(sw.world, e[3], sw.tags[1]);
    check_diff(&sw, before, WEFT_DIFFERS_TAG, e[3], "green");
    weft_add(sw.world, e[0], sw.mark);
    weft_remove(sw.world, e[0], sw.mark);
    check_diff(&sw, before, WEFT_DIFFERS_ORDER, e[0], "order");
    weft_despawn(sw.world, sample_world_spawn(&sw, 0));
    check_diff(&sw, before, WEFT_DIFFERS_IDS, 0, "ids");
    ++*WEFT_EDIT_RESOURCE(sw.world, uint64_t, sw.ledger);
    check_diff(&sw, before, WEFT_DIFFERS_RESOURCE, 0, "Ledger");
    weft_relate(sw.world, sw.follows, e[0], e[1], NULL, 0);
    check_diff(&sw, before, WEFT_DIFFERS_RELATION, e[0], "Follows");
    weft_emit(sw.world, sw.pings, NULL, 0);
    check_diff(&sw, before, WEFT_DIFFERS_EVENTS, 0, "Ping");
    weft_sched_remove(sw.sched, weft_sched_find(sw.sched, "flicker"));
    check_diff(&sw, before, WEFT_DIFFERS_SYSTEM, 0, "flicker");
    weft_snapshot_release(before);
    close_sample_world(&sw);
    close_sample_world(&other);
}
