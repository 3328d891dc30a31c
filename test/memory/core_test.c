// What the random programs are too small for, or lack.
#include "test/memory/idle_profiler.h"
#include "test/memory/refusals.h"
#include "test/support/fixture.h"
#include "test/support/game.h"

enum { FRAMES = 6 };

/// Makes the call with refusals on. If it fails it has said why and changed nothing, and it then
/// succeeds.
#define TRY_TWICE(succeeded)                                                                       \
    do {                                                                                           \
        const uint64_t hash_ = weft_world_hash(fx.world);                                          \
        refusals_on();                                                                             \
        const bool succeeded_ = (succeeded);                                                       \
        const bool refused_ = refusals_off();                                                      \
        if (succeeded_) break;                                                                     \
        CHECK(refused_ &&weft_world_hash(fx.world) == hash_);                                      \
        CHECK_REPORTED(WEFT_ERR_NO_MEMORY, "memory");                                              \
        CHECK((succeeded));                                                                        \
    } while (0)

#define WORLD_SWEEP(name, ...)                                                                     \
    FIXTURE_TEST_(                                                                                 \
        core, name, SWEEP(ONCE, FRAMES) {                                                          \
            fixture_open(&(fixture_desc){.workers = 0, __VA_ARGS__});                              \
            name();                                                                                \
            fixture_close();                                                                       \
        })

static bool refuse_task(void *user, void (*task)(void *arg), void *arg) {
    (void)user, (void)task, (void)arg;
    return false;
}

/// Work is divided as for two, but stays on one thread, so that every run is alike.
static const weft_executor two_workers = {.submit = refuse_task, .workers = 2};

static void divide_ticks(void) {
    const weft_sched_desc desc = {
        .executor = two_workers, .always_spread = true, .profiler = idle_profiler()};
    weft_sched_destroy(fx.sched);
    TRY_TWICE(fx.sched = weft_sched_create(fx.world, &desc));
}

/// A tick that fails for memory is followed by one that does not.
static void tick_twice_at_most(void) {
    refusals_on();
    const weft_status status = weft_sched_tick(fx.sched, 1);
    if (!refusals_off()) CHECK_OK(status);
    if (!status) return;
    CHECK_REPORTED(WEFT_ERR_NO_MEMORY, "memory");
    TICK(1);
}

WORLD_SWEEP(registering_what_has_details) {
    const weft_field *const fields = WEFT_MEMBERS(WEFT_FIELD(Damage, amount, WEFT_I64));
    const weft_detail *const details =
        WEFT_DETAILS({WEFT_TYPE_ITSELF, .formerly = {"Blow"}}, {"amount", .default_value = 3});
    const weft_mailbox_desc box = {WEFT_LAYOUT(Damage), .fields = {*fields}, .details = details};
    TRY_TWICE(weft_mailbox_register(fx.world, &box).id);
    TRY_TWICE(TRY_ADD("tally", .run = run_nothing, .locals_size = sizeof(Damage),
                      .locals_fields = fields, .details = details)
                  .id);
    TRY_TWICE(!weft_tag_formerly(fx.world, fx.hot, "warm"));
    TRY_TWICE(!weft_declare_dropped(fx.world, "Ghost"));
}

WORLD_SWEEP(planning_joins_afresh_and_after_a_new_archetype) {
    enum { GROUP = 16 }; // The fewest that meet through a join.
    divide_ticks();
    populate(2, ALPHA_ONLY);
    for (int i = 0; i <= 2 * GROUP; i++) {
        const char name[] = {(char)('A' + i), 0};
        ADD(name, .each = each_nothing, .query = {weft_reads(fx.a)},
            .access = {i < GROUP ? weft_emits(fx.hits) : weft_receives(fx.hits)});
    }
    TRY_TWICE(!weft_sched_compile(fx.sched));
    populate(1, fx.b);
    TRY_TWICE(!weft_sched_compile(fx.sched));
    CHECK_EQ(weft_sched_system_at(fx.sched, 2 * GROUP)->batch, 1);
}

WORLD_SWEEP(copying_trees_with_buffers_and_overrides) {
    const weft_component bag = weft_component_register(
        fx.world, &(weft_component_desc){WEFT_BUFFER_LAYOUT(Bag),
                                         .fields = {WEFT_FIELD(Stack, maker, WEFT_ENTITY)}});
    const weft_relation needs =
        weft_relation_register(fx.world, &(weft_relation_desc){"Needs", .acyclic = true});
    Bag full = {0};
    CHECK(WEFT_SPLICE(fx.world, &full, 0, 0, NULL, 5));
    const weft_entity part = WEFT_PREFAB(fx.world, INT(fx.a, 1));
    CHECK(WEFT_PUSH(fx.world, &full, (Stack){.maker = part}));
    const weft_entity root = WEFT_PREFAB(fx.world, WEFT_VALUE(bag, full));
    WEFT_CLEAR(&full);
    TRY_TWICE(!weft_set_parent(fx.world, part, root));
    TRY_TWICE(!weft_relate(fx.world, needs, root, part, NULL, 0));
    const weft_copy_desc desc = {.overrides = &(weft_override){.value = INT(fx.b, 2)},
                                 .override_count = 1};
    weft_entity copies[3];
    TRY_TWICE(!weft_instantiate_many(fx.world, root, 3, &desc, copies));
    for (int i = 0; i < 3; i++) {
        weft_pairs children = weft_children_of(fx.world, copies[i]);
        CHECK(weft_pairs_next(&children) && value_of(children.source, fx.a) == 1);
        CHECK_EQ(WEFT_ELEMENTS(WEFT_GET(fx.world, copies[i], Bag, bag))[5].maker, children.source);
    }
    CHECK(sum_of(fx.a) == 3 && sum_of(fx.b) == 6);
}

WORLD_SWEEP(adding_deferred_hooks_and_an_accessor) {
    populate(2, ALPHA_ONLY);
    TRY_TWICE(TRY_ADD("greet", .query = {weft_reads(fx.a)}, .each = each_nothing,
                      .on_exit = trace_exit, .defer_hooks = true)
                  .id);
    const weft_accessor *alpha;
    TRY_TWICE(alpha = weft_accessor_of(fx.world, fx.a, sizeof(int64_t)));
    CHECK_EQ(*(const int64_t *)weft_accessor_get(alpha, fx.e[1]), 1);
}

static void count_rows(weft_ctx *ctx, const weft_view *view) {
    (void)ctx;
    fx.n[0] += (int64_t)weft_view_count(view);
}

static void count_pair(weft_ctx *ctx, weft_entity source, weft_entity target, const void *payload,
                       void *arg) {
    (void)ctx, (void)source, (void)target, (void)payload, (void)arg;
    fx.n[1]++;
}

static void pass_by_depth(weft_ctx *ctx) {
    fx.n[0] = fx.n[1] = 0;
    (void)weft_ctx_pass_by_depth_with(ctx,
                                      &(weft_depth_pass_desc){fx.relation, .each = count_rows});
    (void)weft_ctx_pass_by_depth(ctx, fx.relation, count_pair, NULL);
}

WORLD_SWEEP(passing_by_depth_over_a_tree_that_changes) {
    populate(FIXTURE_SLOTS, ALPHA_ONLY);
    fx.relation = weft_parent_relation(fx.world);
    ADD("descend", .run = pass_by_depth, .query = {weft_reads(fx.a)},
        .access = {weft_reads_relation(fx.relation)});
    for (int i = 1; i < FIXTURE_SLOTS; i++) {
        TRY_TWICE(!weft_set_parent(fx.world, fx.e[i], fx.e[i > 2]));
        if (i == 12) TRY_TWICE(!weft_set_parent(fx.world, fx.e[1], fx.e[2]));
        tick_twice_at_most();
        CHECK(fx.n[0] == FIXTURE_SLOTS && fx.n[1] == i);
    }
}

static void emit_rows(weft_ctx *ctx, const weft_view *view) {
    WEFT_EACH_ROW(view, i) WEFT_EMIT(ctx, fx.hits, (int64_t){1});
}

static void count_hits(weft_ctx *ctx) {
    fx.n[0] = (int64_t)weft_ctx_events(ctx, fx.hits, sizeof(int64_t)).count;
}

WORLD_SWEEP(chaining_systems_and_merging_their_events) {
    divide_ticks();
    ADD("one", .each = increment, .query = {weft_writes(fx.a)}, .parallel = true);
    ADD("again", .each = increment, .query = {weft_writes(fx.a)}, .parallel = true);
    ADD("two", .each = emit_rows, .query = {weft_reads(fx.a)}, .parallel = true,
        .access = {weft_emits(fx.hits)});
    ADD("count", .stage = 1, .run = count_hits, .access = {weft_consumes(fx.hits)});
    populate(100, ALPHA_ONLY);
    tick_twice_at_most();
    CHECK_EQ(fx.n[0], 100);
}

WORLD_SWEEP(growing_a_first_chunk_that_is_watched, .world.chunk_size = 1 << 14) {
    ADD("watch", .each = count_rows, .query = {weft_reads(fx.a)}, .changed = {fx.a});
    for (int i = 0; i < 100; i++) TRY_TWICE(SPAWN(INT(fx.a, i)));
    TICK(1);
    CHECK_EQ(fx.n[0], 100);
}

static weft_space plain;

static void search_origin(weft_ctx *ctx) {
    fx.n[0] = (int64_t)weft_ctx_within(ctx, plain, (float[2]){0}, 1).count;
}

WORLD_SWEEP(building_a_sparse_index) {
    plain = weft_space_register(
        fx.world, &(weft_space_desc){"plain", fx.a, 2, WEFT_F32, .high = {1e5, 1e5}, .reach = 1});
    for (int i = 0; i < 3; i++)
        SPAWN(WEFT_VALUE(fx.a, (float[2]){4e4F * (float)i, 4e4F * (float)i}));
    weft_sched_add_sync(fx.sched, &(weft_sync_desc){.name = "sync", .spaces = {plain}});
    ADD("search", .run = search_origin, .access = {weft_searches(plain)});
    tick_twice_at_most();
    CHECK_EQ(fx.n[0], 1);
}

WORLD_SWEEP(setting_a_timer_and_logging_a_cascade) {
    ADD("mourn", .run = run_nothing, .access = {weft_consumes_removed(fx.a)});
    populate(3, ALPHA_ONLY);
    CHECK_OK(weft_set_parent(fx.world, fx.e[1], fx.e[0]));
    TRY_TWICE(!weft_emit_after(fx.world, fx.hits, 2, 1, &(int64_t){1}, sizeof(int64_t)));
    TRY_TWICE(!weft_despawn(fx.world, fx.e[0]));
    CHECK(weft_world_count(fx.world) == 1 && weft_queue_timers(fx.world, fx.hits) == 1);
}

WORLD_SWEEP(compacting_after_most_archetypes_have_emptied) {
    fx.query = QUERY(.terms = {weft_reads(fx.a)});
    const weft_component others[] = {fx.b, fx.c, fx.d, fx.red, fx.blue};
    for (size_t i = 0; i < 5; i++) {
        populate(1, others[i]);
        CHECK_OK(weft_despawn(fx.world, fx.e[0]));
    }
    populate(3, ALPHA_ONLY);
    TRY_TWICE(!weft_world_compact(fx.world));
    CHECK_EQ(weft_query_count(fx.query), 3);
    weft_query_destroy(fx.query);
}

WORLD_SWEEP(committing_a_buffer_and_a_removal_that_is_read) {
    const weft_component bag =
        weft_component_register(fx.world, &(weft_component_desc){WEFT_BUFFER_LAYOUT(Bag)});
    ADD("mourn", .run = run_nothing, .access = {weft_consumes_removed(fx.b)});
    populate(1, fx.b);
    Bag full = {0};
    CHECK(WEFT_SPLICE(fx.world, &full, 0, 0, NULL, 5));
    weft_snapshot *const snapshot = weft_snapshot_take(fx.world);
    weft_transaction *transaction = NULL;
    TRY_TWICE(
        (weft_transaction_destroy(transaction), transaction = weft_transaction_create(snapshot)) &&
        !weft_transaction_expect(transaction, fx.e[0], fx.a) &&
        !weft_transaction_set(transaction, fx.e[0], WEFT_VALUE(bag, full)) &&
        !weft_transaction_remove(transaction, fx.e[0], fx.b) &&
        !weft_transaction_commit(transaction, fx.world));
    CHECK(WEFT_GET(fx.world, fx.e[0], Bag, bag)->count == 5 && value_of(fx.e[0], fx.b) == MISSING);
    weft_transaction_destroy(transaction);
    weft_snapshot_release(snapshot);
    WEFT_CLEAR(&full);
}

/// The world mirrors some of its own entities. A snapshot shares the mirrors meanwhile.
static void apply_delta(weft_replica *replica, weft_delta_desc desc) {
    weft_buffer usual = {0}, bytes = {0};
    CHECK_OK(weft_delta_write(&desc, weft_buffer_sink(&usual)));
    const weft_sink sink = weft_buffer_sink(&bytes);
    CHECK(sink.write(sink.user, usual.bytes, usual.size));
    desc.executor = two_workers;
    TRY_TWICE((bytes.size = 0, !weft_delta_write(&desc, sink)));
    CHECK(bytes.size == usual.size && !memcmp(bytes.bytes, usual.bytes, usual.size));
    weft_snapshot *sharer;
    TRY_TWICE(sharer = weft_snapshot_take(fx.world));
    TRY_TWICE(!weft_replica_apply(replica, bytes.bytes, bytes.size));
    CHECK(weft_replica_hash(replica, NULL) == weft_snapshot_hash(desc.to, NULL));
    weft_snapshot_release(sharer);
    weft_buffer_free(&usual);
    weft_buffer_free(&bytes);
}

WORLD_SWEEP(writing_deltas_in_parts_and_applying_them) {
    populate(60, ALPHA_ONLY);
    weft_snapshot *const before = weft_snapshot_take(fx.world);
    CHECK_OK(weft_despawn(fx.world, fx.e[0]));
    weft_snapshot *const after = weft_snapshot_take(fx.world);
    weft_replica *const replica = weft_replica_create(fx.world);
    apply_delta(replica, (weft_delta_desc){.to = before});
    apply_delta(replica, (weft_delta_desc){.from = before, .to = after});
    apply_delta(replica, (weft_delta_desc){.to = before});
    weft_replica_destroy(replica);
    weft_snapshot_release(before);
    weft_snapshot_release(after);
}

static uint64_t load_old_game(const weft_buffer *save, bool starved) {
    static recorder said;
    game g;
    game_open(&g, weft_world_create(&(weft_world_desc){.diagnostics = recorder_hooks(&said)}),
              GAME_VERSIONS);
    recorder_clear(&said);
    const weft_load_desc load = {save->bytes, save->size, .strict = false};
    const uint64_t before = weft_world_hash(g.world);
    if (starved) refusals_on();
    const weft_status status = weft_world_load(g.world, &load);
    const bool refused = refusals_off();
    if (status) {
        CHECK(refused && status == WEFT_ERR_NO_MEMORY && weft_world_hash(g.world) == before);
        CHECK_OK(weft_world_load(g.world, &load));
    }
    const uint64_t hash = weft_world_hash(g.world);
    game_close(&g);
    weft_world_destroy(g.world);
    return hash;
}

Test(core, loading_an_old_save_with_other_chunks) {
    weft_buffer save = game_save_as(2, 100);
    const uint64_t usual = load_old_game(&save, false);
    SWEEP(ONCE, FRAMES) CHECK(load_old_game(&save, true) == usual);
    weft_buffer_free(&save);
}
