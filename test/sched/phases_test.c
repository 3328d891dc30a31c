// Commands in phases leave what commands one by one do, which is how linear mode applies them.

#include "test/support/fixture.h"

typedef struct Link {
    weft_entity to;
    int64_t number;
} Link;

enum { KNOWN = 600, TAGS = 12 };
static weft_component link;
static weft_tag tags[TAGS];
static weft_relation owns;
static weft_entity known[KNOWN]; // Some are dead.
static uint32_t rarity;          // One command in so many cannot be applied in phases; 0 for none.

static void give_a_command(weft_ctx *ctx, weft_entity entity, weft_entity other, uint64_t bits) {
    const weft_component components[] = {fx.b, fx.c, fx.red, link};
    const weft_component component = components[bits >> 8 & 3];
    const int64_t number = (int64_t)(bits >> 32);
    const Link value = {other, number};
    switch (bits % 13) {
    case 0: weft_cmd_set(ctx, entity, INT(fx.a, number)); break;
    case 1: weft_cmd_set(ctx, entity, INT(fx.b, number)); break;
    case 2: weft_cmd_set(ctx, entity, WEFT_VALUE(link, value)); break;
    case 3: weft_cmd_add(ctx, entity, component); break;
    case 4: weft_cmd_remove(ctx, entity, component); break;
    case 5: weft_cmd_disable(ctx, entity, bits >> 10 & 1 ? component : fx.a); break;
    case 6: weft_cmd_enable(ctx, entity, fx.a); break;
    case 7: weft_cmd_set_active(ctx, entity, bits >> 8 & 3); break;
    case 8: weft_cmd_tag_add(ctx, entity, tags[(bits >> 8) % TAGS]); break;
    case 9: weft_cmd_tag_remove(ctx, entity, tags[(bits >> 8) % TAGS]); break;
    case 10: weft_cmd_relate(ctx, fx.relation, entity, other, &value, sizeof value); break;
    case 11: weft_cmd_unrelate(ctx, fx.relation, other, entity); break;
    default:
        if (bits >> 8 & 1) weft_cmd_despawn(ctx, entity);
    }
    if (!rarity || (bits >> 16) % rarity) return;
    if (bits >> 40 & 1) {
        weft_cmd_relate(ctx, owns, entity, other, NULL, 0);
    } else {
        weft_cmd_add(ctx, entity, fx.blue);
    }
}

// Each row gives a few commands: to itself, to any known entity, or to one that it spawns.
static void give_commands(weft_ctx *ctx, const weft_view *view) {
    WEFT_EACH_ROW(view, i) {
        const weft_entity own = weft_view_entity(view, i);
        const uint64_t bits = weft_ctx_random(ctx, own, 0);
        weft_entity entities[] = {own, known[(bits >> 8) % KNOWN], own};
        const Link value = {entities[1], 1};
        if (bits % 8 == 0) entities[2] = WEFT_CMD_SPAWN(ctx, INT(fx.a, 1), WEFT_VALUE(link, value));
        for (uint32_t n = 1; n <= 3; n++) {
            const uint64_t more = weft_ctx_random(ctx, own, n);
            give_a_command(ctx, entities[(more >> 50) % 3], entities[(more >> 56) % 3], more);
        }
    }
}

static void observe_rows(weft_ctx *ctx, const weft_view *view) {
    WEFT_EACH_ROW(view, i) {
        const weft_entity entity = weft_view_entity(view, i);
        observe(entity);
        observe(weft_view_is_new(view, i) * 2 + weft_view_was_written(view, i));
        observe(weft_ctx_stamp(ctx, entity, fx.b));
    }
}

static void observe_outside(weft_ctx *ctx, const weft_view *view) {
    (void)ctx;
    WEFT_EACH_ROW(view, i) {
        const weft_entity entity = weft_view_entity(view, i);
        observe(weft_query_stamp(fx.query, entity));
        known[entity % KNOWN] = entity;
    }
}

static void observe_hook(weft_ctx *ctx, weft_entity entity) {
    observe(entity + weft_world_hash(weft_ctx_world(ctx)));
}

static bool observe_bytes(void *user, const void *bytes, size_t size) {
    (void)user;
    for (size_t i = 0; i < size; i++) observe(((const unsigned char *)bytes)[i]);
    return true;
}

static void set_up(size_t entities) {
    link = weft_component_register(
        fx.world,
        &(weft_component_desc){WEFT_LAYOUT(Link), .fields = {WEFT_FIELD(Link, to, WEFT_ENTITY),
                                                             WEFT_FIELD(Link, number, WEFT_I64)}});
    fx.relation = weft_relation_register(
        fx.world,
        &(weft_relation_desc){WEFT_LAYOUT(Link), .fields = {WEFT_FIELD(Link, to, WEFT_ENTITY),
                                                            WEFT_FIELD(Link, number, WEFT_I64)}});
    owns = weft_relation_register(fx.world,
                                  &(weft_relation_desc){.name = "Owns", .despawn_sources = true});
    for (int i = 0; i < TAGS; i++) tags[i] = weft_tag_named(fx.world, (char[]){(char)('a' + i), 0});
    for (size_t i = 0; i < entities; i++) known[i % KNOWN] = SPAWN(INT(fx.a, (int64_t)i));
    fx.query =
        QUERY(.terms = {weft_reads(fx.a), weft_not_tagged(tags[0])}, .changed = {fx.a, fx.b});
    ADD(.name = "give", .query = {weft_reads(fx.a)}, .each = give_commands, .parallel = true);
    ADD(.name = "give too", .query = {weft_reads(fx.b)}, .changed = {fx.b},
        .ignore_own_changes = true, .each = give_commands, .parallel = true);
    ADD(.name = "watch", .query = {weft_reads(fx.b), weft_tagged(tags[1])}, .changed = {fx.a, fx.b},
        .access = {weft_reads_stamp(fx.b)}, .each = observe_rows, .every = 2);
    ADD(.name = "removed", .access = {weft_consumes_removed(link), weft_consumes_removed(fx.a)},
        .run = run_nothing, .every = 3);
}

/// Returns the share of the commands that were applied in phases, in percent.
static uint64_t tick_and_observe(int ticks) {
    uint64_t all = 0, in_phases = 0;
    while (ticks--) {
        weft_snapshot *const earlier =
            weft_snapshot_take(fx.world); // So that the save needs the dirty flags.
        TICK(1);
        all += last_tick()->commands_applied + last_tick()->commands_dropped;
        in_phases += last_tick()->commands_in_phases;
        CHECK_OK(weft_query_each(fx.query, observe_outside, NULL));
        CHECK_OK(weft_world_save(fx.world, (weft_sink){observe_bytes, NULL}));
        weft_snapshot_release(earlier);
    }
    return in_phases * 100 / all;
}

SCENARIO_WITH(phases, clashing_commands_of_every_kind, .world.chunk_size = 2048) {
    set_up(UNDER_TSAN ? 3000 : 5000);
    tick_and_observe(2); // These make the archetypes.
    const uint64_t share = tick_and_observe(5);
    CHECK(fx.workers ? share > 60 : share == 0);
}

SCENARIO(phases, hooks_and_cascades_cut_the_commands_and_see_what_came_before) {
    set_up(KNOWN);
    rarity = 150;
    QUERY(.terms = {weft_reads(fx.blue)}, .on_enter = observe_hook, .on_exit = observe_hook);
    const uint64_t share = tick_and_observe(8);
    CHECK(fx.workers < 1 || fx.workers == 3 || share > 50);
}

SCENARIO_WITH(phases, slots_that_retire_are_left_to_the_other_way,
              .world.first_generation = UINT32_MAX - 2) {
    set_up(KNOWN);
    tick_and_observe(8);
}

static void spawn_one_each(weft_ctx *ctx, const weft_view *view) {
    WEFT_EACH_ROW(view, i) WEFT_CMD_SPAWN(ctx, INT(fx.a, 1));
}

SCENARIO_WITH(phases, spawns_stop_at_the_limit, .world.max_entities = MANY + 10) {
    populate(MANY, ALPHA_ONLY);
    ADD(.name = "spawn", .query = {weft_reads(fx.a)}, .each = spawn_one_each, .parallel = true);
    CHECK_EQ(try_tick(), WEFT_ERR_LIMIT);
    CHECK_REPORTED(WEFT_ERR_LIMIT, "spawn|limit");
    CHECK_EQ(weft_world_count(fx.world), MANY + 10);
}

static void spawn_and_guess(weft_ctx *ctx) {
    WEFT_CMD_SPAWN(ctx, INT(fx.a, 1));
    weft_cmd_set(ctx, fx.e[0] + 1, INT(fx.a, 2));
}

SCENARIO(phases, an_id_that_is_yet_to_be_given_out_finds_its_entity) {
    populate(1, ALPHA_ONLY);
    ADD(.name = "guess", .run = spawn_and_guess, .access = {weft_no_access()});
    TICK(1);
    CHECK_EQ(value_of(fx.e[0] + 1, fx.a), 2);
}

// If it was the phases that asked, the commands are applied one by one, and the tick succeeds.
Test(phases, any_one_allocation_may_fail) {
    uint64_t wanted = 0;
    size_t quiet = 0;
    for (size_t granted = 0, calls = 1; granted <= calls; granted++) {
        fixture_open(&(fixture_desc){.workers = 1});
        set_up(60);
        for (int tick = 0; tick < 2; tick++) CHECK_OK(weft_sched_tick(fx.sched, 1));
        CHECK_OK(weft_world_compact(fx.world));
        CHECK_OK(weft_sched_compile(fx.sched));
        const size_t before = fx.memory.calls;
        if (granted) test_allocator_refuse(&fx.memory, granted - 1, 1);
        const weft_status status = weft_sched_tick(fx.sched, 1);
        test_allocator_refuse(&fx.memory, 0, 0);
        if (!granted) {
            calls = fx.memory.calls - before;
            wanted = weft_world_hash(fx.world);
        } else if (status) {
            CHECK(recorder_has(&fx.log, WEFT_ERR_NO_MEMORY, "memory"));
            recorder_clear(&fx.log);
        } else {
            CHECK(weft_world_hash(fx.world) == wanted);
            quiet++;
        }
        fixture_close();
    }
    cr_assert(quiet > 10);
}

static void emit_entry(weft_ctx *ctx, weft_entity entity) {
    CHECK(WEFT_CTX_GET(ctx, entity, int64_t, fx.b));
    WEFT_EMIT(ctx, fx.hits, (int64_t){(int64_t)entity});
    fx.n[0]++;
}

static void emit_exit(weft_ctx *ctx, weft_entity entity) {
    WEFT_EMIT(ctx, fx.hits, (int64_t){-(int64_t)entity});
    fx.n[0]--;
}

static void observe_hits(weft_ctx *ctx) {
    const weft_events hits = weft_ctx_events(ctx, fx.hits, sizeof(int64_t));
    observe_bytes(NULL, hits.values, hits.count * sizeof(int64_t));
}

SCENARIO_WITH(phases, deferred_hooks_cut_nothing_and_keep_count, .world.chunk_size = 2048) {
    set_up(3000);
    const weft_system system =
        ADD(.name = "members", .query = {weft_reads(fx.b), weft_not_tagged(tags[2])},
            .each = each_nothing, .on_enter = emit_entry, .on_exit = emit_exit,
            .defer_hooks = true);
    ADD(.name = "hits", .access = {weft_consumes(fx.hits)}, .run = observe_hits, .stage = 1);
    tick_and_observe(2);
    for (int tick = 0; tick < 3; tick++) {
        const uint64_t share = tick_and_observe(1);
        CHECK(!fx.workers || share > 60);
        CHECK(fx.n[0] > 100);
        CHECK_EQ(fx.n[0], weft_query_count(weft_sched_query(fx.sched, system)));
    }
}

static void come_and_go(weft_ctx *ctx) {
    weft_cmd_add(ctx, fx.e[0], fx.b); // It enters,
    weft_cmd_add(ctx, fx.e[1], fx.b); // it passes through,
    weft_cmd_remove(ctx, fx.e[1], fx.b);
    weft_cmd_despawn(ctx, fx.e[3]);       // it dies,
    weft_cmd_disable(ctx, fx.e[2], fx.b); // it stops matching,
    weft_cmd_disable(ctx, fx.e[4], fx.b); // it stops and starts,
    weft_cmd_enable(ctx, fx.e[4], fx.b);
    weft_cmd_remove(ctx, fx.e[5], fx.b); // and it gets a new value.
    weft_cmd_add(ctx, fx.e[5], fx.b);
}

static void log_entry(weft_ctx *ctx, weft_entity entity) {
    WEFT_EMIT(ctx, fx.hits, (int64_t){(int64_t)slot_of(entity) + 10});
}

static void log_exit(weft_ctx *ctx, weft_entity entity) {
    WEFT_EMIT(ctx, fx.hits, (int64_t){(int64_t)slot_of(entity)});
}

static void trace_hits(weft_ctx *ctx) {
    const weft_events hits = weft_ctx_events(ctx, fx.hits, sizeof(int64_t));
    for (size_t i = 0; i < hits.count; i++) {
        const int64_t hit = ((const int64_t *)hits.values)[i];
        trace("%c%d", hit < 10 ? '-' : '+', (int)(hit % 10));
    }
}

SCENARIO(phases, deferred_hooks_tell_the_net_change_with_exits_first) {
    populate(6, ALPHA_ONLY);
    for (int i = 2; i < 6; i++) CHECK_OK(weft_add(fx.world, fx.e[i], fx.b));
    ADD(.name = "members", .query = {weft_reads(fx.b)}, .each = each_nothing, .on_enter = log_entry,
        .on_exit = log_exit, .defer_hooks = true);
    ADD(.name = "change", .run = come_and_go, .access = {weft_no_access()});
    ADD(.name = "hits", .access = {weft_consumes(fx.hits)}, .run = trace_hits, .stage = 1);
    TICK(1);
    CHECK_TRACE("+2 +3 +4 +5 -3 -5 -2 +0 +5");
    CHECK_FAILS(!TRY_ADD(.name = "none", .run = run_nothing, .defer_hooks = true).id,
                WEFT_ERR_INVALID, ".defer_hooks");
}

static void toggle_round_many_sets(weft_ctx *ctx) {
    weft_cmd_disable(ctx, fx.e[0], fx.b);
    for (int i = 0; i < 300; i++) weft_cmd_set(ctx, fx.e[0], INT(fx.a, i));
    weft_cmd_enable(ctx, fx.e[0], fx.b);
}

static void tick_in_phases(weft_run_fn *run) {
    ADD(.name = "command", .run = run, .access = {weft_no_access()});
    TICK(1);
    CHECK(!fx.workers || fx.workers == 3 || last_tick()->commands_in_phases);
}

SCENARIO(phases, a_bit_is_right_after_hundreds_of_other_changes) {
    populate(1, fx.b);
    tick_in_phases(toggle_round_many_sets);
    CHECK(value_of(fx.e[0], fx.a) == 299 && value_of(fx.e[0], fx.b) == 0);
}

static void adopt_and_die(weft_ctx *ctx) {
    weft_cmd_relate(ctx, owns, fx.e[1], fx.e[0], NULL, 0);
    weft_cmd_despawn(ctx, fx.e[0]);
}

SCENARIO(phases, a_despawn_takes_a_source_that_was_related_just_before) {
    populate(3, ALPHA_ONLY);
    owns = weft_relation_register(fx.world,
                                  &(weft_relation_desc){.name = "Owns", .despawn_sources = true});
    tick_in_phases(adopt_and_die);
    CHECK_EQ(weft_world_count(fx.world), 1);
}

static void despawn_two(weft_ctx *ctx) {
    weft_cmd_set(ctx, fx.e[2], INT(fx.a, 0));
    for (int i = 0; i < 2; i++) weft_cmd_despawn(ctx, fx.e[i]);
}

SCENARIO(phases, a_despawn_logs_no_resident_that_is_absent) {
    const weft_component resident =
        weft_component_register(fx.world, &(weft_component_desc){"Resident", 8, .resident = true});
    populate(3, resident);
    CHECK_OK(weft_remove(fx.world, fx.e[0], resident));
    weft_reader *const reader = weft_reader_create(fx.world, weft_consumes_removed(resident));
    tick_in_phases(despawn_two);
    const weft_events removed = weft_reader_take(reader, 8);
    CHECK(removed.count == 1 && removed.entities[0] == fx.e[1]);
}

static void give_beta_to_the_next(weft_ctx *ctx) {
    weft_cmd_add(ctx, fx.e[fx.n[0]++], fx.b);
}

static void keep_a_pending_id(weft_ctx *ctx, weft_entity entity) {
    fx.e[2 + slot_of(entity)] = WEFT_CMD_SPAWN(ctx, INT(fx.c, 0));
}

SCENARIO(phases, two_rounds_of_deferred_hooks_get_different_pending_ids) {
    populate(2, ALPHA_ONLY);
    ADD(.name = "members", .query = {weft_reads(fx.b)}, .each = each_nothing,
        .on_enter = keep_a_pending_id, .defer_hooks = true);
    ADD(.name = "early", .run = give_beta_to_the_next, .access = {weft_no_access()});
    ADD(.name = "late", .run = give_beta_to_the_next, .access = {weft_no_access()}, .stage = 1);
    TICK(1);
    CHECK(fx.e[2] && fx.e[3] && fx.e[2] != fx.e[3]);
}
