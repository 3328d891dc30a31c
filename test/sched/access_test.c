// Declared access is enforced, the same way on any number of workers.
#include "test/support/fixture.h"

#define CHECK_NOT_ADDED(status, culprit, ...) CHECK_FAILS(!TRY_ADD(__VA_ARGS__).id, status, culprit)

// The system is accepted, but its tick fails by its name and changes nothing.
#define CHECK_VIOLATES(status, culprit, ...)                                                       \
    do {                                                                                           \
        const weft_system rogue = ADD(.name = "rogue", __VA_ARGS__);                               \
        CHECK_REFUSED(try_tick(), status, "rogue|" culprit);                                       \
        CHECK_EQ(report_of("rogue")->outcome, WEFT_FAILED);                                        \
        CHECK_OK(weft_sched_remove(fx.sched, rogue));                                              \
    } while (0)

#define NOTHING .access = {weft_no_access()}
#define IN_PARALLEL(function, ...) .each = (function), .parallel = true, .query = {__VA_ARGS__}

WORLD_TEST(access, malformed_systems_are_refused) {
    const weft_term reads = weft_reads(fx.a);
    CHECK_NOT_ADDED(WEFT_ERR_INVALID, "name", .run = run_nothing);
    CHECK_NOT_ADDED(WEFT_ERR_INVALID, "idle", .name = "idle");
    CHECK_NOT_ADDED(WEFT_ERR_INVALID, "both", .name = "both", .query = {reads}, .run = run_nothing,
                    .each = each_nothing);
    CHECK_NOT_ADDED(WEFT_ERR_INVALID, "blind|query", .name = "blind", .each = each_nothing);
    CHECK_NOT_ADDED(WEFT_ERR_INVALID, "greedy|query", .name = "greedy", .exclusive = true,
                    .query = {reads}, .run = run_nothing);
    CHECK_NOT_ADDED(WEFT_ERR_INVALID, "watch|query", .name = "watch", .changed = {fx.a},
                    .run = run_nothing);
    CHECK_NOT_ADDED(WEFT_ERR_INVALID, "hole|null", .name = "hole",
                    .query = {reads, weft_reads((weft_component){0})}, .each = each_nothing);
    CHECK_NOT_ADDED(WEFT_ERR_INVALID, "hole|null", .name = "hole",
                    .access = {weft_emits((weft_queue){0})}, .run = run_nothing);
    CHECK_NOT_ADDED(WEFT_ERR_INVALID, "filter", .name = "filter", .access = {weft_excluded(fx.a)},
                    .run = run_nothing);
    CHECK_EQ(weft_sched_count(fx.sched), 0);
}

WORLD_TEST(access, handles_of_other_worlds_and_schedulers_are_refused) {
    weft_world *world = weft_world_create(NULL);
    const weft_component stranger = weft_component_register_plain(world, "Alpha", 8, 8);
    CHECK_NOT_ADDED(WEFT_ERR_FOREIGN, "lost", .name = "lost", .query = {weft_reads(stranger)},
                    .each = each_nothing);
    CHECK_NOT_ADDED(WEFT_ERR_FOREIGN, "lost", .name = "lost",
                    .access = {weft_uses_query(weft_query_create(world, NULL))},
                    .run = run_nothing);
    weft_world_destroy(world);

    weft_sched *other = weft_sched_create(fx.world, &(weft_sched_desc){.name = "other"});
    const weft_system theirs =
        weft_sched_add(other, &(weft_system_desc){.name = "theirs", .run = run_nothing});
    ADD(.name = "ours", .run = run_nothing);
    CHECK_REFUSED(weft_sched_remove(fx.sched, theirs), WEFT_ERR_FOREIGN, "scheduler");
    weft_sched_destroy(other);
}

WORLD_TEST(access, a_parallel_system_that_would_race_with_itself_is_refused) {
    const weft_term writes = weft_writes(fx.a);
    CHECK_NOT_ADDED(WEFT_ERR_ACCESS, "racy|Alpha", .name = "racy", IN_PARALLEL(increment, writes),
                    .access = {weft_reads(fx.a)});
    CHECK_NOT_ADDED(WEFT_ERR_ACCESS, "racy|Alpha", .name = "racy", IN_PARALLEL(increment, writes),
                    .access = {weft_reads_stamp(fx.a)});
    CHECK_NOT_ADDED(WEFT_ERR_ACCESS, "racy|Alpha", .name = "racy",
                    IN_PARALLEL(increment, weft_toggles(fx.a)), .access = {weft_reads(fx.a)});
    CHECK_NOT_ADDED(WEFT_ERR_ACCESS, "racy|Beta", .name = "racy", IN_PARALLEL(increment, writes),
                    .access = {weft_writes(fx.b)});
    CHECK_NOT_ADDED(WEFT_ERR_ACCESS, "racy|Beta", .name = "racy", IN_PARALLEL(increment, writes),
                    .access = {weft_toggles(fx.b)});
    CHECK_NOT_ADDED(WEFT_ERR_ACCESS, "racy|Score", .name = "racy", IN_PARALLEL(increment, writes),
                    .access = {weft_writes_resource(fx.score)});
    ADD(.name = "serial", .each = increment, .query = {writes}, .access = {weft_reads(fx.a)});
}

static void write_one_row(weft_ctx *ctx, const weft_view *view) {
    (void)ctx;
    *WEFT_WRITE_ROW(view, int64_t, 0, 0) = 666;
}

static void read_column(weft_ctx *ctx, const weft_view *view) {
    const size_t *term = weft_ctx_user(ctx);
    WEFT_READ(view, int64_t, *term);
    CHECK_EQ(weft_view_count(view), 0);
}

static void write_too_wide(weft_ctx *ctx, const weft_view *view) {
    typedef struct wide {
        int64_t numbers[100];
    } wide;
    (void)ctx;
    *WEFT_WRITE_ROW(view, wide, 0, 0) = (wide){{666}};
}

static void disable_first(weft_ctx *ctx, const weft_view *view) {
    (void)ctx;
    CHECK_EQ(weft_view_disable(view, 0, 0), WEFT_ERR_ACCESS);
}

SCENARIO(access, a_refused_column_empties_the_view_or_gives_scratch) {
    populate(MANY, fx.b);
    const weft_term reads = weft_reads(fx.a), writes = weft_writes(fx.a);
    CHECK_VIOLATES(WEFT_ERR_ACCESS, "Alpha|weft_writes", IN_PARALLEL(increment, reads));
    CHECK_VIOLATES(WEFT_ERR_ACCESS, "Alpha", IN_PARALLEL(increment, weft_toggles(fx.a)));
    CHECK_VIOLATES(WEFT_ERR_ACCESS, "Alpha", IN_PARALLEL(write_one_row, reads));
    CHECK_VIOLATES(WEFT_ERR_SIZE, "Alpha", IN_PARALLEL(write_too_wide, writes));
    CHECK_VIOLATES(WEFT_ERR_ACCESS, "Alpha|weft_toggles", IN_PARALLEL(disable_first, writes));
    CHECK_VIOLATES(WEFT_ERR_ACCESS, "Beta", IN_PARALLEL(read_column, reads, weft_required(fx.b)),
                   .user = &(size_t){1});
    CHECK_VIOLATES(WEFT_ERR_ACCESS, "99", IN_PARALLEL(read_column, reads), .user = &(size_t){99});
}

static void get_alpha(weft_ctx *ctx) {
    CHECK(!WEFT_CTX_GET(ctx, fx.e[0], int64_t, fx.a));
}

static void edit_alpha(weft_ctx *ctx) {
    int64_t *alpha = WEFT_CTX_EDIT(ctx, fx.e[0], int64_t, fx.a);
    if (alpha) *alpha = 666;
}

static void disable_alpha(weft_ctx *ctx) {
    weft_ctx_disable(ctx, fx.e[0], fx.a);
}

static void read_stamp(weft_ctx *ctx) {
    weft_ctx_stamp(ctx, fx.e[0], fx.a);
}

static void ask_alive(weft_ctx *ctx) {
    weft_ctx_alive(ctx, fx.e[0]);
}

static void take_the_world(weft_ctx *ctx) {
    CHECK(!WEFT_SPAWN(weft_ctx_world(ctx), INT(fx.a, 666)));
}

SCENARIO(access, by_id_needs_world_wide_access) {
    populate(1, ALPHA_ONLY);
    CHECK_VIOLATES(WEFT_ERR_ACCESS, "Alpha", .run = get_alpha, NOTHING);
    CHECK_VIOLATES(WEFT_ERR_ACCESS, "Alpha", .run = get_alpha, .query = {weft_reads(fx.a)});
    CHECK_VIOLATES(WEFT_ERR_ACCESS, "Alpha", .run = edit_alpha, .access = {weft_reads(fx.a)});
    CHECK_VIOLATES(WEFT_ERR_ACCESS, "Alpha", .run = disable_alpha, .access = {weft_reads(fx.a)});
    CHECK_VIOLATES(WEFT_ERR_ACCESS, "Alpha", .run = read_stamp, NOTHING);
    CHECK_VIOLATES(WEFT_ERR_ACCESS, "topology", .run = ask_alive, NOTHING);
    CHECK_VIOLATES(WEFT_ERR_ACCESS, "exclusive", .run = take_the_world, NOTHING);
}

static void read_score(weft_ctx *ctx) {
    fx.n[0] += *WEFT_CTX_RESOURCE(ctx, char, fx.score);
}

static void edit_score(weft_ctx *ctx) {
    *WEFT_CTX_EDIT_RESOURCE(ctx, int64_t, fx.score) = 666;
}

static void emit_hit(weft_ctx *ctx) {
    WEFT_EMIT(ctx, fx.hits, (int64_t){666});
}

static void emit_short_hit(weft_ctx *ctx) {
    emit_hit(ctx);
    WEFT_EMIT(ctx, fx.hits, (int32_t){666});
}

static void read_hits(weft_ctx *ctx) {
    CHECK_EQ(weft_ctx_events(ctx, fx.hits, sizeof(int64_t)).count, 0);
}

static void read_removals(weft_ctx *ctx) {
    CHECK_EQ(weft_ctx_removed(ctx, fx.a, sizeof(int64_t)).count, 0);
}

static void set_short_value(weft_ctx *ctx) {
    CHECK_EQ(weft_cmd_set(ctx, fx.e[0], WEFT_VALUE(fx.a, (int32_t){1})), WEFT_ERR_SIZE);
}

static void edit_locals_in_view(weft_ctx *ctx, const weft_view *view) {
    (void)view;
    *WEFT_EDIT_LOCALS(ctx, int64_t) = 666;
}

SCENARIO(access, resources_queues_and_locals_need_their_declarations) {
    populate(MANY, ALPHA_ONLY);
    const weft_term reads = weft_reads_resource(fx.score), emits = weft_emits(fx.hits);
    ADD(.name = "listen", .run = read_hits, .access = {weft_receives(fx.hits)}, .stage = 1);
    CHECK_VIOLATES(WEFT_ERR_ACCESS, "Score", .run = edit_score, NOTHING);
    CHECK_VIOLATES(WEFT_ERR_ACCESS, "Score", .run = edit_score, .access = {reads});
    CHECK_VIOLATES(WEFT_ERR_SIZE, "Score", .run = read_score, .access = {reads});
    CHECK_VIOLATES(WEFT_ERR_ACCESS, "Hit", .run = emit_hit, NOTHING);
    CHECK_VIOLATES(WEFT_ERR_SIZE, "Hit", .run = emit_short_hit, .access = {emits});
    CHECK_VIOLATES(WEFT_ERR_ACCESS, "Hit", .run = read_hits, .access = {emits});
    CHECK_VIOLATES(WEFT_ERR_ACCESS, "Alpha", .run = read_removals, NOTHING);
    CHECK_VIOLATES(WEFT_ERR_SIZE, "Alpha", .run = set_short_value, NOTHING);
    CHECK_VIOLATES(WEFT_ERR_ACCESS, "locals", IN_PARALLEL(edit_locals_in_view, weft_reads(fx.a)),
                   .locals_size = 8);
}

static void edit_alpha_in_range(weft_ctx *ctx, size_t begin, size_t end, void *arg) {
    (void)begin, (void)end, (void)arg;
    edit_alpha(ctx);
}

static void fork_edits(weft_ctx *ctx) {
    CHECK_EQ(weft_ctx_for(ctx, 8, 1, edit_alpha_in_range, NULL), WEFT_ERR_ACCESS);
}

static void get_alpha_in_view(weft_ctx *ctx, const weft_view *view) {
    (void)view;
    get_alpha(ctx);
}

static void pass_reading_by_id(weft_ctx *ctx) {
    weft_ctx_pass(ctx, &(weft_pass_desc){.each = get_alpha_in_view,
                                         .parallel = true,
                                         .query = weft_ctx_user(ctx)});
}

SCENARIO(access, nested_parallel_work_may_not_race_either) {
    populate(MANY, ALPHA_ONLY);
    const weft_term writes = weft_writes(fx.a);
    CHECK_VIOLATES(WEFT_ERR_ACCESS, "Alpha", .run = fork_edits, .access = {writes});
    CHECK_VIOLATES(WEFT_ERR_ACCESS, "Alpha", .run = pass_reading_by_id, .query = {writes},
                   .access = {weft_reads(fx.a)});
    CHECK_VIOLATES(WEFT_ERR_ACCESS, "query", .run = pass_reading_by_id, NOTHING,
                   .user = QUERY(.terms = {writes}));
}

static bool peek_at_alpha(weft_ctx *ctx) {
    get_alpha(ctx);
    return false;
}

static bool record_a_command(weft_ctx *ctx) {
    weft_cmd_despawn(ctx, fx.e[0]);
    return true;
}

static bool change_the_score(weft_ctx *ctx) {
    edit_score(ctx);
    return false;
}

SCENARIO(access, should_run_may_only_read_resources) {
    populate(1, ALPHA_ONLY);
    CHECK_VIOLATES(WEFT_ERR_ACCESS, "should_run", .run = run_nothing, .should_run = peek_at_alpha,
                   .access = {weft_reads(fx.a)});
    CHECK_VIOLATES(WEFT_ERR_ACCESS, "should_run", .run = run_nothing,
                   .should_run = record_a_command, NOTHING);
    CHECK_VIOLATES(WEFT_ERR_ACCESS, "should_run", .run = run_nothing,
                   .should_run = change_the_score, .access = {weft_writes_resource(fx.score)});
}

static void use_everything_by_id(weft_ctx *ctx) {
    *WEFT_CTX_EDIT(ctx, fx.e[0], int64_t, fx.a) += *WEFT_CTX_GET(ctx, fx.e[2], int64_t, fx.a);
    CHECK(!WEFT_CTX_GET(ctx, fx.e[1], int64_t, fx.a) &&
          !WEFT_CTX_EDIT(ctx, fx.e[1], int64_t, fx.a));
    CHECK_OK(weft_ctx_disable(ctx, fx.e[0], fx.b));
    CHECK_EQ(weft_ctx_presence_of(ctx, fx.e[0], fx.b), WEFT_DISABLED);
    CHECK(WEFT_CTX_GET_RAW(ctx, fx.e[0], int64_t, fx.b) &&
          !WEFT_CTX_GET(ctx, fx.e[0], int64_t, fx.b));
    CHECK(weft_ctx_alive(ctx, fx.e[0]) && !weft_ctx_alive(ctx, fx.e[1]) &&
          weft_ctx_active(ctx, fx.e[0]));
    CHECK(weft_ctx_present(ctx, fx.e[0], fx.b) && !weft_ctx_present(ctx, fx.e[0], fx.c));
    CHECK(weft_ctx_has_tag(ctx, fx.e[2], fx.hot) && !weft_ctx_has_tag(ctx, fx.e[0], fx.hot));
}

SCENARIO(access, declared_and_exclusive_systems_work_by_id) {
    populate(3, fx.b);
    CHECK_OK(weft_despawn(fx.world, fx.e[1]));
    CHECK_OK(weft_tag_add(fx.world, fx.e[2], fx.hot));
    ADD(.name = "declared", .run = use_everything_by_id,
        .access = {weft_writes(fx.a), weft_toggles(fx.b), weft_reads_topology()});
    ADD(.name = "exclusive", .run = use_everything_by_id, .exclusive = true);
    TICK(1);
    CHECK_EQ(value_of(fx.e[0], fx.a), 4);
}

static void grow_at_once(weft_ctx *ctx) {
    weft_world *world = weft_ctx_world(ctx);
    CHECK_EQ(value_of(WEFT_SPAWN(world, INT(fx.a, 5)), fx.a), 5);
}

SCENARIO(access, every_kind_of_exclusive_phase_changes_the_world_at_once) {
    ADD(.name = "exclusive", .run = grow_at_once, .exclusive = true);
    ADD(.name = "structural", .run = grow_at_once, .access = {weft_spawns()});
    ADD(.name = "unknown", .run = grow_at_once);
    ADD(.name = "count", .each = increment, .query = {weft_writes(fx.a)});
    TICK(1);
    CHECK_EQ(sum_of(fx.a), 18);
}

static void despawn_under_own_view(weft_ctx *ctx, const weft_view *view) {
    CHECK_EQ(weft_despawn(weft_ctx_world(ctx), weft_view_entity(view, 0)), WEFT_ERR_BUSY);
}

SCENARIO(access, a_structural_system_cannot_change_what_it_iterates) {
    populate(3, ALPHA_ONLY);
    ADD(.name = "rogue", .each = despawn_under_own_view, .query = {weft_reads(fx.a)},
        .access = {weft_despawns()});
    CHECK_FAILS((try_tick(), weft_world_count(fx.world) == 3), WEFT_ERR_BUSY, "rogue|weft_cmd_");
}

static void use_a_captured_world(weft_ctx *ctx) {
    (void)ctx;
    CHECK_EQ(weft_despawn(fx.world, fx.e[0]), WEFT_ERR_BUSY);
}

static void change_the_scheduler(weft_ctx *ctx) {
    (void)ctx;
    CHECK_EQ(weft_sched_tick(fx.sched, 1), WEFT_ERR_BUSY);
    CHECK(!TRY_ADD(.name = "child", .run = run_nothing).id);
}

SCENARIO(access, a_system_cannot_go_around_its_ctx) {
    populate(1, ALPHA_ONLY);
    const weft_system captured = ADD(.name = "captured", .run = use_a_captured_world, NOTHING);
    CHECK_FAILS((try_tick(), weft_alive(fx.world, fx.e[0])), WEFT_ERR_BUSY, "tick");
    CHECK_OK(weft_sched_remove(fx.sched, captured));
    ADD(.name = "meddler", .run = change_the_scheduler, .exclusive = true);
    CHECK_FAILS((try_tick(), weft_sched_count(fx.sched) == 1), WEFT_ERR_BUSY, "tick");
}

WORLD_TEST(access, a_query_outlives_the_systems_that_use_it) {
    weft_query *query = QUERY(.terms = {weft_reads(fx.a)});
    const weft_system user =
        ADD(.name = "user", .run = run_nothing, .access = {weft_uses_query(query)});
    CHECK_REFUSED(weft_query_destroy(query), WEFT_ERR_BUSY, "system");
    CHECK_OK(weft_sched_remove(fx.sched, user));
    CHECK_OK(weft_query_destroy(query));
}
