// Plan order, conflicts, batches, reuse and the serial fallback.
#include "test/support/fixture.h"

#include <string.h>

#define SAY(word, ...) ADD(.name = (word), .user = (word), .run = trace_user, __VA_ARGS__)
#define OVER(label, ...) ADD(.name = (label), .each = each_nothing, .query = {__VA_ARGS__})
#define USING(label, ...) ADD(.name = (label), .run = run_nothing, .access = {__VA_ARGS__})

SCENARIO(plan, stages_come_first_then_the_earliest_ready_system) {
    SAY("last", .stage = INT32_MAX);
    SAY("a", .after = {"c"});
    SAY("b", .stage = WEFT_STAGE_UPDATE);
    SAY("c", .after = {"first"}, .before = {"last"});
    SAY("d", .before = {"b"});
    SAY("e", .stage = WEFT_STAGE_UPDATE);
    SAY("first", .stage = INT32_MIN);
    TICK(1);
    CHECK_TRACE("first c a d b e last");
    CHECK(strcmp(weft_sched_system_at(fx.sched, 1)->name, "c") == 0);
    CHECK(!weft_sched_system_at(fx.sched, 7));
}

SCENARIO(plan, a_duplicate_name_is_refused_when_added) {
    SAY("twin", .stage = 0);
    CHECK_FAILS(!TRY_ADD(.name = "twin", .run = run_nothing).id, WEFT_ERR_DUPLICATE, "twin");
    TICK(1);
    CHECK_TRACE("twin");
}

SCENARIO(plan, a_cycle_runs_nothing_until_it_is_broken) {
    SAY("bystander", .stage = WEFT_STAGE_FIRST);
    SAY("hen", .after = {"egg"});
    const weft_system egg = SAY("egg", .after = {"hen"});
    CHECK_REFUSED(weft_sched_compile(fx.sched), WEFT_ERR_CYCLE, "hen|egg");
    CHECK_REFUSED(try_tick(), WEFT_ERR_CYCLE, "hen|egg");
    CHECK_TRACE("");
    CHECK_OK(weft_sched_remove(fx.sched, egg));
    CHECK_REFUSED(try_tick(), WEFT_ERR_UNKNOWN, "hen|egg");
    SAY("egg", .stage = 0);
    TICK(1);
    CHECK_TRACE("bystander egg hen");
}

SCENARIO(plan, an_order_against_the_stages_is_an_error) {
    SAY("dawn", .stage = WEFT_STAGE_FIRST, .after = {"dusk"});
    SAY("dusk", .stage = WEFT_STAGE_LAST);
    CHECK_REFUSED(try_tick(), WEFT_ERR_ORDER, "dawn|dusk");
    CHECK_TRACE("");
}

SCENARIO(plan, of_several_bad_orders_every_tick_names_the_first_added) {
    SAY("dusk", .stage = WEFT_STAGE_LAST, .after = {"ghost"});
    SAY("dawn", .stage = WEFT_STAGE_FIRST, .after = {"dusk"});
    for (int i = 0; i < 3; i++) CHECK_REFUSED(try_tick(), WEFT_ERR_UNKNOWN, "dusk|ghost");
}

SCENARIO(plan, names_are_copied) {
    char name[] = "late", other[] = "soon";
    ADD(.name = name, .after = {other}, .run = trace_user, .user = "late");
    name[0] = other[0] = '?';
    SAY("soon", .stage = 0);
    TICK(1);
    CHECK_TRACE("soon late");
    CHECK(weft_sched_find(fx.sched, "late").id && !weft_sched_find(fx.sched, name).id);
}

SCENARIO(plan, systems_come_and_go_between_ticks) {
    const weft_system one = SAY("one", .stage = 0), two = SAY("two", .disabled = true);
    TICK(1);
    CHECK_OK(weft_sched_set_enabled(fx.sched, two, true));
    TICK(1);
    CHECK_OK(weft_sched_remove(fx.sched, one));
    SAY("one", .stage = 0);
    CHECK_REFUSED(weft_sched_remove(fx.sched, one), WEFT_ERR_STALE, "system");
    CHECK_REFUSED(weft_sched_set_enabled(fx.sched, one, false), WEFT_ERR_STALE, "system");
    TICK(1);
    CHECK_TRACE("one one two two one");
}

// Whether a system with the first descriptor delays one with the second, which it must do
// in both orders or in neither.
static bool conflict(weft_system_desc first, weft_system_desc second) {
    uint32_t batches[2];
    first.name = "first", second.name = "second";
    first.run = second.run = run_nothing;
    for (int swapped = 0; swapped < 2; swapped++) {
        const weft_system early = weft_sched_add(fx.sched, swapped ? &second : &first);
        const weft_system late = weft_sched_add(fx.sched, swapped ? &first : &second);
        batches[swapped] = batch_of(swapped ? "first" : "second");
        CHECK_OK(weft_sched_remove(fx.sched, early));
        CHECK_OK(weft_sched_remove(fx.sched, late));
    }
    CHECK_EQ(batches[0], batches[1]);
    return batches[0] == 1;
}

#define SCOPED(...) ((weft_system_desc){.query = {__VA_ARGS__}})
#define GLOBAL(...) ((weft_system_desc){.access = {__VA_ARGS__}})

POOL_TEST(plan, scoped_access_conflicts_only_in_a_shared_archetype, 2) {
    populate(1, fx.red), populate(1, fx.blue), populate(1, fx.b);
    const weft_term writes = weft_writes(fx.a), reads = weft_reads(fx.a);
    CHECK(conflict(SCOPED(writes), SCOPED(reads)));
    CHECK(conflict(SCOPED(writes), SCOPED(writes)));
    CHECK(conflict(SCOPED(weft_optional_writes(fx.a)), SCOPED(weft_optional_reads(fx.a))));
    CHECK(!conflict(SCOPED(reads), SCOPED(reads)));
    CHECK(!conflict(SCOPED(writes), SCOPED(weft_writes(fx.b))));
    CHECK(!conflict(SCOPED(writes, weft_required(fx.red)), SCOPED(writes, weft_required(fx.blue))));
    CHECK(!conflict(SCOPED(writes, weft_required(fx.red)), SCOPED(writes, weft_excluded(fx.red))));
    CHECK(conflict(SCOPED(writes, weft_tagged(fx.hot)), SCOPED(writes, weft_not_tagged(fx.hot))));
    CHECK(conflict(SCOPED(writes, weft_required(fx.b)), SCOPED(writes, weft_disabled(fx.b))));
    CHECK(conflict(GLOBAL(reads), SCOPED(writes, weft_required(fx.red))));
    CHECK(conflict(GLOBAL(writes), SCOPED(reads, weft_required(fx.red))));
    const weft_query *reds = QUERY(.terms = {writes, weft_required(fx.red)});
    CHECK(conflict(GLOBAL(weft_uses_query(reds)), SCOPED(reads)));
    CHECK(!conflict(GLOBAL(weft_uses_query(reds)), SCOPED(reads, weft_required(fx.blue))));
}

POOL_TEST(plan, filters_read_bits_and_changed_reads_stamps, 2) {
    populate(1, fx.b);
    const weft_system_desc toggler = SCOPED(weft_toggles(fx.a));
    CHECK(conflict(toggler, SCOPED(weft_required(fx.a))));
    CHECK(conflict(toggler, SCOPED(weft_disabled(fx.a))));
    CHECK(conflict(toggler, SCOPED(weft_any_of(fx.a))));
    CHECK(conflict(toggler, SCOPED(weft_reads(fx.a))));
    CHECK(conflict(toggler, GLOBAL(weft_reads_stamp(fx.a))));
    CHECK(conflict(SCOPED(weft_writes(fx.a)), GLOBAL(weft_reads_stamp(fx.a))));
    const weft_system_desc watcher = {.query = {weft_reads(fx.b)}, .changed = {fx.a}};
    CHECK(conflict(watcher, SCOPED(weft_writes(fx.a))));
    CHECK(!conflict(watcher, SCOPED(weft_reads(fx.a))));
}

POOL_TEST(plan, shared_things_conflict_as_declared, 2) {
    const weft_resource socket = weft_resource_register_plain(fx.world, "Socket", 0, 0);
    const weft_term reads = weft_reads_resource(fx.score), writes = weft_writes_resource(fx.score);
    CHECK(conflict(GLOBAL(writes), GLOBAL(reads)));
    CHECK(!conflict(GLOBAL(reads), GLOBAL(reads)));
    CHECK(!conflict(GLOBAL(writes), GLOBAL(weft_writes_resource(socket))));
    CHECK(conflict(GLOBAL(weft_writes_resource(socket)), GLOBAL(weft_writes_resource(socket))));
    CHECK(!conflict(GLOBAL(weft_emits(fx.hits)), GLOBAL(weft_emits(fx.hits))));
    CHECK(!conflict(GLOBAL(weft_consumes(fx.hits)), GLOBAL(weft_receives(fx.hits))));
    CHECK(conflict(GLOBAL(weft_emits(fx.hits)), GLOBAL(weft_consumes(fx.hits))));
    CHECK(!conflict(GLOBAL(weft_reads_topology()), GLOBAL(weft_writes(fx.a))));
}

POOL_TEST(plan, exclusive_structural_and_unknown_systems_conflict_with_everything, 2) {
    const weft_system_desc idle = GLOBAL(weft_no_access());
    CHECK(!conflict(idle, idle));
    CHECK(conflict(idle, (weft_system_desc){.exclusive = true}));
    CHECK(conflict(idle, (weft_system_desc){0}));
    CHECK(conflict(idle, GLOBAL(weft_adds(fx.a))));
    CHECK(conflict(idle, GLOBAL(weft_removes(fx.a))));
    CHECK(conflict(idle, GLOBAL(weft_spawns())));
    CHECK(conflict(idle, GLOBAL(weft_despawns())));
}

POOL_TEST(plan, a_batch_is_one_more_than_the_highest_before_it, 2) {
    USING("0", weft_writes(fx.a));
    USING("1", weft_reads(fx.a), weft_writes(fx.b));
    USING("0 free", weft_writes(fx.c));
    USING("2", weft_reads(fx.b), weft_reads(fx.c));
    ADD(.name = "1 ordered", .run = run_nothing, .access = {weft_no_access()}, .after = {"0 free"});
    ADD(.name = "3 flush", .run = run_nothing, .access = {weft_no_access()}, .flush = true);
    USING("3 past the flush", weft_no_access());
    ADD(.name = "4 stage", .run = run_nothing, .access = {weft_no_access()}, .stage = 1);
    TICK(1);
    for (size_t i = 0; i < weft_sched_count(fx.sched); i++) {
        const weft_system_report *report = weft_sched_system_at(fx.sched, i);
        CHECK_EQ(report->batch, report->name[0] - '0');
    }
    CHECK_EQ(last_tick()->batches, 5);
    CHECK_EQ(last_tick()->workers, 2);
}

static bool refuse_to_submit(void *user, void (*task)(void *), void *arg) {
    (void)user, (void)task, (void)arg;
    fx.n[0]++;
    return false;
}

Test(plan, linear_mode_uses_no_executor_and_reports_one_worker) {
    fixture_open(&(fixture_desc){.sched.executor = {.submit = refuse_to_submit, .workers = 8}});
    populate(MANY, ALPHA_ONLY);
    ADD(.name = "count", .query = {weft_writes(fx.a)}, .each = increment, .parallel = true);
    USING("idle", weft_no_access());
    TICK(1);
    CHECK_EQ(fx.n[0], 0);
    CHECK_EQ(last_tick()->workers, 1);
    CHECK_EQ(last_tick()->batches, 2);
    fixture_close();
}

static void add_factions(void) {
    populate(MANY, fx.red), populate(MANY, fx.blue);
    ADD(.name = "reds", .query = {weft_writes(fx.a), weft_required(fx.red)}, .each = increment,
        .parallel = true);
    ADD(.name = "blues", .query = {weft_writes(fx.a), weft_required(fx.blue)}, .each = increment,
        .parallel = true);
}

static weft_entity spawn_traitor(weft_world *world) {
    return WEFT_SPAWN(world, INT(fx.a, 0), weft_zeroed(fx.red), weft_zeroed(fx.blue));
}

POOL_TEST(plan, is_reused_until_systems_or_their_archetypes_change, 2) {
    add_factions();
    TICK(1);
    CHECK(last_tick()->compiled);
    populate(MANY, fx.red);
    CHECK(SPAWN(INT(fx.d, 0)));
    CHECK_OK(weft_tag_add(fx.world, fx.e[0], fx.hot));
    TICK(1);
    CHECK(!last_tick()->compiled);
    CHECK(spawn_traitor(fx.world));
    TICK(1);
    CHECK(last_tick()->compiled && !last_tick()->fell_back);
    USING("newcomer", weft_no_access());
    TICK(1);
    CHECK(last_tick()->compiled);
}

POOL_TEST(plan, compaction_restores_a_batch_that_a_dead_archetype_split, 2) {
    add_factions();
    CHECK_EQ(batch_of("blues"), 0);
    CHECK_OK(weft_despawn(fx.world, spawn_traitor(fx.world)));
    TICK(1);
    CHECK_EQ(last_tick()->batches, 2);
    CHECK_OK(weft_world_compact(fx.world));
    TICK(1);
    CHECK_EQ(last_tick()->batches, 1);
}

static void summon_at_once(weft_ctx *ctx) {
    if (weft_ctx_tick(ctx) == 1) fx.e[0] = spawn_traitor(weft_ctx_world(ctx));
}

static void summon_by_command(weft_ctx *ctx) {
    if (weft_ctx_tick(ctx) == 1)
        WEFT_CMD_SPAWN(ctx, INT(fx.a, 0), weft_zeroed(fx.red), weft_zeroed(fx.blue));
}

static void check_fallback_in_the_second_tick(void) {
    const int64_t sum = sum_of(fx.a);
    for (int tick = 0; tick < 4; tick++) {
        TICK(1);
        if (!fx.workers) continue;
        CHECK_EQ(last_tick()->fell_back, tick == 1);
        CHECK_EQ(last_tick()->fallback_reason[0] != '\0', tick == 1);
        CHECK_EQ(last_tick()->compiled, tick == 0 || tick == 2);
        CHECK_EQ(last_tick()->batches, tick < 2 ? 2 : 3);
    }
    CHECK_EQ(sum_of(fx.a) - sum, 4 * 2 * MANY + 3 * 2);
}

SCENARIO(fallback, happens_and_ends_after_an_exclusive_phase) {
    ADD(.name = "summon", .exclusive = true, .run = summon_at_once);
    add_factions();
    check_fallback_in_the_second_tick();
}

SCENARIO(fallback, happens_and_ends_after_commands) {
    ADD(.name = "summon", .stage = -1, .access = {weft_no_access()}, .run = summon_by_command);
    add_factions();
    check_fallback_in_the_second_tick();
}

POOL_TEST(fallback, follows_a_systems_further_queries_too, 2) {
    ADD(.name = "summon", .exclusive = true, .run = summon_at_once);
    USING("further", weft_uses_query(QUERY(.terms = {weft_writes(fx.a)})));
    TICK(2);
    CHECK(last_tick()->fell_back);
    CHECK_CONTAINS(last_tick()->fallback_reason, "further");
}

POOL_TEST(fallback, is_not_reported_when_no_system_was_left, 2) {
    ADD(.name = "summon", .access = {weft_no_access()}, .run = summon_by_command);
    add_factions();
    TICK(2);
    CHECK(!last_tick()->fell_back);
    TICK(1);
    CHECK(last_tick()->compiled);
    CHECK_EQ(last_tick()->batches, 2);
}

POOL_TEST(fallback, ignores_archetypes_that_no_system_matches, 2) {
    ADD(.name = "summon", .exclusive = true, .run = summon_at_once);
    OVER("elsewhere", weft_reads(fx.d));
    TICK(2);
    CHECK(fx.e[0] && !last_tick()->fell_back);
}

static void trace_edge(size_t from, size_t to, const char *reason, void *user) {
    (void)user;
    CHECK(reason[0]);
    trace("%zu>%zu", from, to);
}

POOL_TEST(plan, the_table_says_why_a_system_is_no_earlier, 2) {
    populate(1, fx.red);
    OVER("steer", weft_writes(fx.a));
    OVER("drag", weft_writes(fx.a), weft_required(fx.red));
    USING("tally", weft_writes_resource(fx.score));
    USING("show", weft_reads_resource(fx.score));
    const char *table = plan_text(WEFT_PLAN_TABLE);
    CHECK_CONTAINS(table, "after steer: both write Alpha in archetype [Alpha, Red]");
    CHECK_CONTAINS(table, "after tally: ");
    CHECK_CONTAINS(table, "Score");
    CHECK_OK(weft_sched_each_edge(fx.sched, trace_edge, NULL));
    CHECK_TRACE("0>1 2>3");
    CHECK_REFUSED(weft_sched_write_plan(fx.sched, WEFT_PLAN_TABLE, (weft_sink){0}),
                  WEFT_ERR_INVALID, "sink");
}

POOL_TEST(plan, names_stay_text_in_dot, 2) {
    USING("a\"];evil[\\", weft_writes(fx.a));
    USING("b", weft_reads(fx.a));
    const char *dot = plan_text(WEFT_PLAN_DOT);
    CHECK_CONTAINS(dot, "digraph");
    CHECK_CONTAINS(dot, "->");
    CHECK_CONTAINS(dot, "a\\\"];evil[\\\\");
    CHECK(!strstr(dot, "a\"];evil"));
}
