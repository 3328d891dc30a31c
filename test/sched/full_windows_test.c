// Several full windows of commands in a tick, at the sizes that real programs get, in a world that
// uses every feature which a command can meet. Linear mode gives the right result.

#include "test/support/fixture.h"

typedef struct Note {
    weft_entity about;
} Note;

typedef WEFT_BUFFER(int64_t, 1) Bag;

enum { ROWS = 9000, KNOWN = 1024, WORKERS = 2, WINDOW = 4096 * WORKERS, RARITY = 20000 };

static struct {
    weft_component status, bag, note;
    weft_relation follows, watched;
    weft_queue notes;
    weft_entity prefab, known[KNOWN];
} game;

/// One that ends a window.
static void give_a_rare_command(weft_ctx *ctx, weft_entity entity, weft_entity other,
                                uint64_t bits) {
    switch (bits % 4) {
    case 0: weft_cmd_relate(ctx, game.watched, entity, other, NULL, 0); break;
    case 1: weft_cmd_set_parent(ctx, WEFT_CMD_SPAWN(ctx, INT(fx.d, 1)), entity); break;
    case 2: weft_cmd_add(ctx, weft_cmd_instantiate(ctx, game.prefab, NULL), fx.b); break;
    default: weft_cmd_add(ctx, game.known[0], game.bag);
    }
}

static void give_a_command(weft_ctx *ctx, weft_entity entity, weft_entity other, uint64_t bits) {
    const Note note = {other};
    switch (bits % 12) {
    case 0: weft_cmd_set(ctx, entity, INT(fx.a, (int64_t)(bits >> 32))); break;
    case 1: weft_cmd_set(ctx, entity, INT(fx.b, (int64_t)(bits >> 32))); break;
    case 2: weft_cmd_remove(ctx, entity, fx.b); break;
    case 3: weft_cmd_set(ctx, entity, INT(game.status, (int64_t)(bits >> 32))); break;
    case 4: weft_cmd_add(ctx, entity, game.status); break;
    case 5: weft_cmd_remove(ctx, entity, game.status); break;
    case 6: weft_cmd_set(ctx, entity, WEFT_VALUE(game.note, note)); break;
    case 7: weft_cmd_disable(ctx, entity, fx.b); break;
    case 8: weft_cmd_tag_add(ctx, entity, fx.hot); break;
    case 9: weft_cmd_tag_remove(ctx, entity, fx.hot); break;
    case 10: weft_cmd_relate(ctx, game.follows, entity, other, NULL, 0); break;
    default: WEFT_EMIT(ctx, game.notes, note); WEFT_EMIT_AFTER(ctx, game.notes, 1, bits, note);
    }
    if ((bits >> 8) % RARITY == 0) give_a_rare_command(ctx, entity, other, bits >> 40);
}

static void give_commands(weft_ctx *ctx, const weft_view *view) {
    WEFT_EACH_ROW(view, i) {
        const weft_entity own = weft_view_entity(view, i);
        const uint64_t bits = weft_ctx_random(ctx, own, 0);
        weft_entity entities[] = {own, game.known[(bits >> 8) % KNOWN], own};
        if (bits % 16 == 0) entities[2] = WEFT_CMD_SPAWN(ctx, INT(fx.a, 1));
        for (uint32_t n = 1; n <= 4; n++) {
            const uint64_t more = weft_ctx_random(ctx, own, n);
            give_a_command(ctx, entities[(more >> 50) % 3], entities[(more >> 56) % 3], more);
        }
        if (bits % 16 == 1 && !weft_ctx_present(ctx, own, game.bag)) weft_cmd_despawn(ctx, own);
    }
}

static void fill_bags(weft_ctx *ctx, const weft_view *view) {
    WEFT_EACH_ROW(view, i) {
        const weft_entity own = weft_view_entity(view, i);
        if (weft_ctx_random(ctx, own, 0) % 64) continue;
        Bag *const bag = WEFT_WRITE_ROW(view, Bag, 0, i);
        CHECK(WEFT_PUSH(ctx, bag, (int64_t)own));
    }
}

static void observe_rows(weft_ctx *ctx, const weft_view *view) {
    WEFT_EACH_ROW(view, i) {
        const weft_entity entity = weft_view_entity(view, i);
        observe(entity + weft_view_is_new(view, i) + weft_ctx_stamp(ctx, entity, fx.a));
    }
}

static void observe_notes(weft_ctx *ctx) {
    const weft_events events = weft_ctx_events(ctx, game.notes, sizeof(Note));
    for (size_t i = 0; i < events.count; i++) observe(((const Note *)events.values)[i].about);
}

static void note_member(weft_ctx *ctx, weft_entity entity) {
    WEFT_EMIT(ctx, game.notes, (Note){entity});
}

static void register_types(void) {
    game.status = weft_component_register(
        fx.world,
        &(weft_component_desc){.name = "Status", .size = sizeof(int64_t), .resident = true});
    game.bag = weft_component_register(fx.world, &(weft_component_desc){WEFT_BUFFER_LAYOUT(Bag)});
    game.note = weft_component_register(
        fx.world, &(weft_component_desc){WEFT_LAYOUT(Note),
                                         .fields = {WEFT_FIELD(Note, about, WEFT_ENTITY)}});
    game.notes = weft_queue_register(
        fx.world, &(weft_queue_desc){.name = "Notes",
                                     .size = sizeof(Note),
                                     .fields = {WEFT_FIELD(Note, about, WEFT_ENTITY)}});
    game.follows = weft_relation_register(
        fx.world, &(weft_relation_desc){.name = "Follows", .exclusive = true});
    game.watched = weft_relation_register(fx.world, &(weft_relation_desc){.name = "Watched"});
}

/// Every third entity has a bag, and every fifth is a named child of one that never dies.
static void spawn_entities(void) {
    game.prefab = WEFT_PREFAB(fx.world, INT(fx.a, 7));
    for (int i = 0; i < ROWS; i++) {
        const weft_entity entity = game.known[i % KNOWN] = SPAWN(INT(fx.a, i));
        if (i % 3 == 0) CHECK_OK(weft_add(fx.world, entity, game.bag));
        if (i % 5) continue;
        CHECK_OK(weft_set_parent(fx.world, entity, SPAWN(INT(fx.d, i))));
        CHECK_OK(weft_set_name(fx.world, entity, "child"));
    }
}

static void add_systems(void) {
    ADD(.name = "fill", .query = {weft_writes(game.bag)}, .each = fill_bags, .parallel = true);
    ADD(.name = "give", .query = {weft_reads(fx.a)},
        .access = {weft_reads_topology(), weft_emits(game.notes)}, .each = give_commands,
        .parallel = true);
    ADD(.name = "watch", .query = {weft_reads(game.status), weft_not_related(game.watched)},
        .changed = {fx.a, game.status}, .access = {weft_reads_stamp(fx.a)}, .each = observe_rows,
        .stage = 1);
    ADD(.name = "members", .query = {weft_excluded(game.status), weft_reads(fx.b)},
        .each = each_nothing, .on_enter = note_member, .on_exit = note_member, .defer_hooks = true);
    ADD(.name = "notes", .access = {weft_consumes(game.notes), weft_consumes_removed(fx.b)},
        .run = observe_notes, .stage = 2);
}

static uint64_t play(uint32_t workers) {
    fixture_open(
        &(fixture_desc){.workers = workers, .default_spread = true, .world.chunk_size = 8192});
    register_types();
    spawn_entities();
    add_systems();
    TICK(2); // These make the archetypes.

    // The second snapshot shares whatever the tick has not marked as changed.
    weft_snapshot *const before = weft_snapshot_take(fx.world);
    TICK(1);
    CHECK(workers ? last_tick()->commands_in_phases > 3 * WINDOW
                  : last_tick()->commands_in_phases == 0);
    const uint64_t hash = weft_world_hash(fx.world);
    weft_snapshot *const after = weft_snapshot_take(fx.world);
    CHECK_OK(weft_world_restore(fx.world, before));
    CHECK_OK(weft_world_restore(fx.world, after));
    CHECK(weft_world_hash(fx.world) == hash);
    TICK(1);
    weft_snapshot_release(before);
    weft_snapshot_release(after);
    return fixture_close();
}

Test(phases, several_full_windows_leave_what_linear_mode_does) {
    cr_assert_eq(play(WORKERS), play(0));
}

static void set_one_value_often(weft_ctx *ctx) {
    for (int64_t i = 0; i < fx.n[0]; i++) weft_cmd_set(ctx, fx.e[i % 8], INT(fx.a, i));
}

WORLD_TEST(full_windows, no_count_of_commands_leaves_a_rest_to_go_one_by_one) {
    weft_pool *const pool = weft_pool_create(&(weft_pool_desc){.workers = 2});
    weft_sched *const sched =
        weft_sched_create(fx.world, &(weft_sched_desc){.executor = weft_pool_executor(pool)});
    populate(8, ALPHA_ONLY);
    CHECK(weft_sched_add(sched, &(weft_system_desc){.name = "set",
                                                    .access = {weft_no_access()},
                                                    .run = set_one_value_often})
              .id);
    for (fx.n[0] = 12000; fx.n[0] < 13000; fx.n[0] += 50) {
        CHECK_OK(weft_sched_tick(sched, 1));
        CHECK_EQ(weft_sched_last_tick(sched)->commands_in_phases, fx.n[0]);
    }
    weft_sched_destroy(sched);
    weft_pool_destroy(pool);
}
