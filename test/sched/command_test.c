// Commands: when they apply, in what order, and pending entities.
#include "test/support/fixture.h"

#define NOTHING .access = {weft_no_access()}

static void spawn_one(weft_ctx *ctx) {
    CHECK(WEFT_CMD_SPAWN(ctx, INT(fx.a, 0)));
}

SCENARIO(command, applies_at_the_end_of_the_stage_or_before_a_flush) {
    const weft_term reads = weft_reads(fx.a);
    ADD(.name = "spawn", .run = spawn_one, NOTHING);
    ADD(.name = "alone", .run = spawn_one, .exclusive = true);
    ADD(.name = "same stage", .query = {reads}, .each = each_nothing);
    ADD(.name = "flushed", .query = {reads}, .each = each_nothing, .flush = true);
    ADD(.name = "spawn again", .run = spawn_one, NOTHING);
    ADD(.name = "next stage", .query = {reads}, .each = each_nothing, .stage = 1);
    TICK(1);
    CHECK_EQ(report_of("same stage")->rows, 0);
    CHECK_EQ(report_of("flushed")->rows, 2);
    CHECK_EQ(report_of("next stage")->rows, 3);
    CHECK_EQ(last_tick()->commands_applied, 3);
}

static void spawn_two_per_row(weft_ctx *ctx, const weft_view *view) {
    const int64_t *base = weft_ctx_user(ctx), *alpha = WEFT_READ(view, int64_t, 0);
    WEFT_EACH_ROW(view, i) {
        WEFT_CMD_SPAWN(ctx, INT(fx.b, *base + 2 * alpha[i]));
        WEFT_CMD_SPAWN(ctx, INT(fx.b, *base + 2 * alpha[i] + 1));
    }
}

static void check_ascending(weft_ctx *ctx, const weft_view *view) {
    (void)ctx;
    const int64_t *values = WEFT_READ(view, int64_t, 0);
    WEFT_EACH_ROW(view, i) CHECK_EQ(values[i], fx.n[0]++);
}

static void check_betas_count_up_to(int64_t count) {
    CHECK_OK(weft_query_each(QUERY(.terms = {weft_reads(fx.b)}), check_ascending, NULL));
    CHECK_EQ(fx.n[0], count);
}

SCENARIO(command, order_is_plan_then_view_then_recording) {
    populate(MANY, ALPHA_ONLY);
    ADD(.name = "late", .query = {weft_reads(fx.a)}, .each = spawn_two_per_row, .parallel = true,
        .user = &(int64_t){2 * MANY}, .grain = 5);
    ADD(.name = "early", .query = {weft_reads(fx.a)}, .each = spawn_two_per_row, .parallel = true,
        .user = &(int64_t){0}, .before = {"late"});
    TICK(1);
    check_betas_count_up_to(4 * MANY);
}

static void spawn_leaves(weft_ctx *ctx, size_t begin, size_t end, void *arg) {
    const int64_t *base = arg;
    for (size_t i = begin; i < end; i++) WEFT_CMD_SPAWN(ctx, INT(fx.b, *base + (int64_t)i));
}

static void spawn_branches(weft_ctx *ctx, size_t begin, size_t end, void *arg) {
    (void)arg;
    for (size_t i = begin; i < end; i++) {
        const int64_t base = 1 + 12 * (int64_t)i;
        WEFT_CMD_SPAWN(ctx, INT(fx.b, base));
        CHECK_OK(weft_ctx_for(ctx, 10, 3, spawn_leaves, &(int64_t){base + 1}));
        WEFT_CMD_SPAWN(ctx, INT(fx.b, base + 11));
    }
}

static void spawn_tree(weft_ctx *ctx) {
    WEFT_CMD_SPAWN(ctx, INT(fx.b, 0));
    CHECK_OK(weft_ctx_for(ctx, 20, 2, spawn_branches, NULL));
    WEFT_CMD_SPAWN(ctx, INT(fx.b, 241));
}

SCENARIO(command, nested_work_records_in_index_order) {
    ADD(.name = "tree", .run = spawn_tree, NOTHING);
    TICK(1);
    check_betas_count_up_to(242);
}

enum { EDITS = 600, EDIT_KINDS = 9 };

// The same seeded edits, by command if there is a ctx, and else at once.
static void edit_randomly(weft_ctx *ctx) {
    weft_world *world = fx.world;
    const weft_component components[] = {fx.a, fx.b, fx.red};
    uint64_t state = 1;
    for (int edit = 0; edit < EDITS; edit++) {
        state = state * 6364136223846793005u + 1442695040888963407u;
        const weft_entity entity = fx.e[state >> 60];
        const weft_component component = components[(state >> 50 & 255) % 3];
        const weft_value value = weft_value_of(fx.b, &state, sizeof state);
        const bool on = state >> 49 & 1;
        switch ((state >> 33 & 0xFFFF) % EDIT_KINDS) {
        case 0: ctx ? weft_cmd_spawn(ctx, &value, 1) : weft_spawn(world, &value, 1); break;
        case 1:
        case 2: ctx ? weft_cmd_set(ctx, entity, value) : weft_set(world, entity, value); break;
        case 3:
            ctx ? weft_cmd_add(ctx, entity, component) : weft_add(world, entity, component);
            break;
        case 4:
            ctx ? weft_cmd_remove(ctx, entity, component) : weft_remove(world, entity, component);
            break;
        case 5:
            ctx ? weft_cmd_disable(ctx, entity, component) : weft_disable(world, entity, component);
            break;
        case 6:
            ctx ? weft_cmd_set_active(ctx, entity, on) : weft_set_active(world, entity, on);
            break;
        case 7:
            ctx ? weft_cmd_tag_add(ctx, entity, fx.hot) : weft_tag_add(world, entity, fx.hot);
            break;
        default:
            ctx ? weft_cmd_tag_remove(ctx, entity, fx.hot) : weft_tag_remove(world, entity, fx.hot);
        }
    }
}

static uint64_t digest_of_edits(bool by_command, bool hooked) {
    fixture_open(NULL);
    populate(100, ALPHA_ONLY);
    if (hooked)
        CHECK(QUERY(.terms = {weft_reads(fx.b), weft_not_tagged(fx.hot)}, .on_enter = trace_enter,
                    .on_exit = trace_exit));
    if (by_command)
        CHECK_OK(weft_world_run(fx.world, edit_randomly, NULL));
    else
        edit_randomly(NULL);
    CHECK_EQ(weft_world_get_stats(fx.world)->commands_applied, by_command ? EDITS : 0);
    return fixture_close();
}

Test(command, leaves_what_the_same_edits_would_one_by_one) {
    CHECK(digest_of_edits(true, false) == digest_of_edits(false, false));
    CHECK(digest_of_edits(true, true) == digest_of_edits(false, true));
}

static void despawn_rows(weft_ctx *ctx, const weft_view *view) {
    WEFT_EACH_ROW(view, i) CHECK_OK(weft_cmd_despawn(ctx, weft_view_entity(view, i)));
}

SCENARIO(command, on_a_dead_entity_is_dropped_counted_and_attributed) {
    populate(MANY, ALPHA_ONLY);
    ADD(.name = "killer", .query = {weft_reads(fx.a)}, .each = despawn_rows, .parallel = true);
    ADD(.name = "too late", .query = {weft_reads(fx.a)}, .each = despawn_rows, .parallel = true);
    TICK(1);
    CHECK_EQ(weft_world_count(fx.world), 0);
    CHECK_EQ(report_of("killer")->commands_dropped, 0);
    CHECK_EQ(report_of("too late")->commands_dropped, MANY);
    CHECK_EQ(last_tick()->commands_dropped, MANY);
    CHECK_EQ(weft_world_get_stats(fx.world)->commands_dropped, MANY);
}

static void enable_beta(weft_ctx *ctx) {
    for (int i = 0; i < 2; i++) weft_cmd_enable(ctx, fx.e[i], fx.b);
}

SCENARIO(command, enabling_an_absent_component_is_an_error_and_the_rest_apply) {
    fx.e[0] = SPAWN(INT(fx.a, 0));
    fx.e[1] = SPAWN(INT(fx.b, 7));
    CHECK_OK(weft_disable(fx.world, fx.e[1], fx.b));
    ADD(.name = "hopeful", .run = enable_beta, NOTHING);
    CHECK_EQ(try_tick(), WEFT_ERR_ABSENT);
    CHECK_REPORTED(WEFT_ERR_ABSENT, "hopeful|Beta");
    CHECK_EQ(weft_presence_of(fx.world, fx.e[0], fx.b), WEFT_ABSENT);
    CHECK_EQ(value_of(fx.e[1], fx.b), 7);
}

typedef struct links {
    weft_entity to[2];
} links;

static void spawn_linked_pair(weft_ctx *ctx, const weft_view *view) {
    const weft_component *link = weft_ctx_user(ctx);
    const int64_t *alpha = WEFT_READ(view, int64_t, 0);
    WEFT_EACH_ROW(view, i) {
        const weft_entity owner = weft_view_entity(view, i);
        const weft_entity hull = WEFT_CMD_SPAWN(ctx, INT(fx.b, alpha[i]));
        const weft_entity turret = WEFT_CMD_SPAWN(ctx, WEFT_VALUE(*link, (links){{owner, hull}}));
        weft_cmd_tag_add(ctx, turret, fx.hot);
        weft_cmd_set(ctx, owner, WEFT_VALUE(*link, (links){{hull, turret}}));
    }
}

SCENARIO(command, a_pending_entity_works_in_later_commands_and_their_fields) {
    weft_component link = weft_component_register(
        fx.world,
        &(weft_component_desc){WEFT_LAYOUT(links), .fields = {WEFT_FIELD(links, to, WEFT_ENTITY)}});
    populate(MANY, ALPHA_ONLY);
    ADD(.name = "build", .query = {weft_reads(fx.a)}, .each = spawn_linked_pair, .parallel = true,
        .grain = 3, .user = &link);
    TICK(1);
    CHECK_EQ(count_of(weft_tagged(fx.hot)), MANY);
    for (int i = 0; i < FIXTURE_SLOTS; i++) {
        const links *own = WEFT_GET(fx.world, fx.e[i], links, link);
        CHECK_EQ(value_of(own->to[0], fx.b), i);
        const links *turret = WEFT_GET(fx.world, own->to[1], links, link);
        CHECK(turret && turret->to[0] == fx.e[i] && turret->to[1] == own->to[0]);
    }
}

static void keep_pending(weft_ctx *ctx, const weft_view *view) {
    weft_entity *kept = WEFT_WRITE(view, weft_entity, 0);
    WEFT_EACH_ROW(view, i) {
        const weft_entity last_ticks = kept[i];
        kept[i] = WEFT_CMD_SPAWN(ctx, INT(fx.c, 0));
        CHECK(kept[i] && !weft_ctx_alive(ctx, kept[i]));
        if (last_ticks) weft_cmd_despawn(ctx, last_ticks);
    }
}

static void despawn_kept(weft_ctx *ctx, const weft_view *view) {
    const weft_entity *kept = WEFT_READ(view, weft_entity, 0);
    WEFT_EACH_ROW(view, i) {
        WEFT_CMD_SPAWN(ctx, INT(fx.c, 0));
        weft_cmd_despawn(ctx, kept[i]);
    }
}

// The pending bits are stored in Beta, so the hashes show that they are the same on any worker.
SCENARIO(command, a_pending_entity_is_dead_anywhere_else) {
    populate(MANY, fx.b);
    ADD(.name = "keep", .query = {weft_writes(fx.b)}, .each = keep_pending, .parallel = true,
        .access = {weft_reads_topology()});
    ADD(.name = "borrow", .query = {weft_reads(fx.b)}, .each = despawn_kept, .parallel = true);
    TICK(2);
    CHECK_EQ(report_of("keep")->commands_dropped, MANY);
    CHECK_EQ(report_of("borrow")->commands_dropped, MANY);
    CHECK_EQ(count_of(weft_reads(fx.c)), 4 * MANY);
    CHECK(!weft_alive(fx.world, (weft_entity)value_of(fx.e[0], fx.b)));
}
