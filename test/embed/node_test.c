// What a segment shows, what each kind of node allows, and which calls are refused.
#include "test/support/fixture.h"

#include <pthread.h>
#include <sched.h>
#include <string.h>
#include <weft/graph.h>

static const weft_segment *next_segment(void) {
    const weft_segment *segment;
    CHECK_OK(weft_sched_next_segment(fx.sched, &segment));
    return segment;
}

static const weft_segment *first_segment(void) {
    CHECK_OK(weft_sched_begin(fx.sched, 1.0));
    return next_segment();
}

static void add_writer(const char *name, weft_component component, int32_t stage) {
    ADD(.name = name, .stage = stage, .query = {weft_writes(component)}, .each = increment,
        .parallel = true);
}

/// A world cannot be hashed while the host has its nodes.
#define CHECK_OUT_OF_ORDER(call, culprit)                                                          \
    (CHECK_EQ(call, WEFT_ERR_ORDER), CHECK_REPORTED(WEFT_ERR_ORDER, culprit))

struct call {
    pthread_t thread;
    weft_status (*function)(weft_sched *sched, uint32_t node);
    uint32_t node;
    weft_status status;
};

static void *make_call(void *arg) {
    struct call *call = arg;
    call->status = call->function(fx.sched, call->node);
    return NULL;
}

static void start_call(struct call *call) {
    CHECK(!pthread_create(&call->thread, NULL, make_call, call));
}

static weft_status join_call(struct call *call) {
    CHECK(!pthread_join(call->thread, NULL));
    return call->status;
}

static weft_status elsewhere(weft_status (*function)(weft_sched *, uint32_t), uint32_t node) {
    struct call call = {.function = function, .node = node};
    start_call(&call);
    return join_call(&call);
}

TestSuite(node, .timeout = 120);

POOL_TEST(node, a_segment_shows_names_access_and_edges, 1) {
    populate(MANY, fx.b);
    add_writer("first", fx.a, 0);
    add_writer("apart", fx.b, 0);
    ADD(.name = "reader", .run = run_nothing, .access = {weft_reads(fx.a)}, .pinned = true);
    ADD(.name = "alone", .run = run_nothing, .exclusive = true);
    const weft_segment *segment = first_segment();
    CHECK(segment->first_node == 0 && segment->node_count == 3 && segment->edge_count == 1);
    CHECK(segment->edges[0].from == 0 && segment->edges[0].to == 2);
    const weft_system_report *apart = segment->systems[1], *reader = segment->systems[2];
    CHECK(!strcmp(apart->name, "apart") && apart->parallel && apart->query_count == 1);
    CHECK(apart->query[0].kind == WEFT_TERM_WRITES && apart->query[0].id == fx.b.id);
    CHECK(reader->pinned && reader->access_count == 1 && reader->access[0].id == fx.a.id);
    for (uint32_t node = 0; node < 3; node++) CHECK_OK(weft_node_run(fx.sched, node));
    segment = next_segment();
    CHECK(segment->first_node == 3 && segment->node_count == 1 && segment->systems[0]->alone);
    CHECK_OK(weft_node_run(fx.sched, 3));
    CHECK(!next_segment());
    CHECK(!next_segment());
    CHECK_OK(weft_sched_end(fx.sched));
    CHECK_EQ(last_tick()->systems_run, 4);
}

static void meet(weft_ctx *ctx, const weft_view *view) {
    fx.n[0]++;
    CHECK(await_count(&fx.n[0], 2));
    increment(ctx, view);
}

POOL_TEST(node, independent_nodes_overlap, 1) {
    populate(1, fx.b);
    ADD(.name = "left", .query = {weft_writes(fx.a)}, .each = meet);
    ADD(.name = "right", .query = {weft_writes(fx.b)}, .each = meet);
    CHECK_EQ(first_segment()->edge_count, 0);
    struct call left = {.function = weft_node_run};
    start_call(&left);
    CHECK_OK(elsewhere(weft_node_run, 1));
    CHECK_OK(join_call(&left));
    CHECK_OK(weft_sched_end(fx.sched));
    CHECK(sum_of(fx.a) == 1 && sum_of(fx.b) == 1);
}

static weft_status run_first_part(weft_sched *sched, uint32_t node) {
    return weft_node_run_parts(sched, node, 0, 1);
}

SCENARIO(node, parts_of_a_parallel_node_overlap) {
    populate(2, ALPHA_ONLY);
    ADD(.name = "split", .query = {weft_writes(fx.a)}, .each = meet, .parallel = true, .grain = 1);
    size_t parts;
    first_segment();
    CHECK_OK(weft_node_open(fx.sched, 0, &parts));
    CHECK_EQ(parts, 2);
    struct call first = {.function = run_first_part};
    start_call(&first);
    CHECK_OK(weft_node_run_parts(fx.sched, 0, 1, 2));
    CHECK_OK(join_call(&first));
    CHECK_OK(elsewhere(weft_node_close, 0));
    CHECK_OK(weft_sched_end(fx.sched));
    CHECK_EQ(sum_of(fx.a), 3);
}

static void step_physics(weft_ctx *ctx) {
    *WEFT_CTX_EDIT(ctx, fx.e[0], int64_t, fx.a) *= 10;
    WEFT_CMD_SPAWN(ctx, INT(fx.a, 7));
    WEFT_EMIT(ctx, fx.hits, (int64_t){5});
}

static void count_hits(weft_ctx *ctx) {
    *WEFT_CTX_EDIT_RESOURCE(ctx, int64_t, fx.score) +=
        (int64_t)weft_ctx_events(ctx, fx.hits, sizeof(int64_t)).count;
}

// In linear mode the same code is an ordinary system.
SCENARIO(node, a_hosted_node_gives_the_host_a_ctx) {
    populate(MANY, ALPHA_ONLY);
    add_writer("before", fx.a, 0);
    ADD(.name = "physics", .hosted = fx.workers, .run = fx.workers ? NULL : step_physics,
        .access = {weft_writes(fx.a), weft_emits(fx.hits)});
    add_writer("after", fx.a, 0);
    ADD(.name = "count", .run = count_hits,
        .access = {weft_consumes(fx.hits), weft_writes_resource(fx.score)});
    CHECK_OK(weft_sched_begin(fx.sched, 1.0));
    if (fx.workers) {
        size_t parts;
        next_segment();
        CHECK_OK(weft_node_run(fx.sched, 0));
        CHECK_OK(weft_node_open(fx.sched, 1, &parts));
        CHECK_EQ(parts, 0);
        step_physics(weft_node_ctx(fx.sched, 1));
        CHECK_OK(weft_node_close(fx.sched, 1));
    }
    CHECK_OK(weft_sched_end(fx.sched));
    CHECK_EQ(value_of(fx.e[0], fx.a), 11);
    CHECK_EQ(*score(), 1);
    CHECK_EQ(weft_world_count(fx.world), MANY + 1);
}

SCENARIO(node, a_hosted_node_is_held_to_its_access_and_gates) {
    populate(1, ALPHA_ONLY);
    ADD(.name = "physics", .hosted = true, .access = {weft_reads(fx.a)});
    ADD(.name = "sound", .hosted = true, .access = {weft_no_access()}, .after = {"physics"});
    first_segment();
    CHECK_OK(weft_node_open(fx.sched, 0, NULL));
    weft_ctx *ctx = weft_node_ctx(fx.sched, 0);
    CHECK_OK(weft_cmd_despawn(ctx, fx.e[0]));
    CHECK(!WEFT_CTX_EDIT(ctx, fx.e[0], int64_t, fx.a));
    CHECK_OK(weft_node_close(fx.sched, 0));
    CHECK_OK(weft_node_open(fx.sched, 1, NULL));
    CHECK(!weft_node_ctx(fx.sched, 1));
    CHECK_OK(weft_node_close(fx.sched, 1));
    CHECK_EQ(fx.log.count, 0);
    CHECK_EQ(weft_sched_end(fx.sched), WEFT_ERR_ACCESS);
    CHECK_REPORTED(WEFT_ERR_ACCESS, "physics|Alpha");
    CHECK_EQ(report_of("sound")->outcome, WEFT_SKIPPED_AFTER_FAILURE);
    CHECK(weft_alive(fx.world, fx.e[0]));
}

SCENARIO(node, an_exclusive_node_has_the_world_on_the_thread_that_opened_it) {
    ADD(.name = "editor", .hosted = true, .exclusive = true);
    first_segment();
    CHECK_OK(weft_node_open(fx.sched, 0, NULL));
    CHECK(WEFT_SPAWN(weft_ctx_world(weft_node_ctx(fx.sched, 0)), INT(fx.a, 4)));
    CHECK_OUT_OF_ORDER(elsewhere(weft_node_close, 0), "editor|exclusive");
    CHECK_OK(weft_node_close(fx.sched, 0));
    CHECK_OK(weft_sched_end(fx.sched));
    CHECK_EQ(sum_of(fx.a), 4);
}

SCENARIO(node, a_pinned_node_is_refused_on_another_thread) {
    ADD(.name = "draw", .run = trace_user, .user = "drawn", .pinned = true);
    first_segment();
    CHECK_OUT_OF_ORDER(elsewhere(weft_node_run, 0), "draw|pinned");
    CHECK_TRACE("");
    CHECK_OK(weft_node_run(fx.sched, 0));
    CHECK_TRACE("drawn");
    CHECK_OK(weft_sched_end(fx.sched));
}

static void join_the_two_kinds(weft_ctx *ctx) {
    if (weft_ctx_tick(ctx) == 0) WEFT_SPAWN(weft_ctx_world(ctx), INT(fx.a, 0), INT(fx.b, 0));
}

POOL_TEST(node, segments_after_a_new_archetype_form_a_line, 1) {
    populate(1, ALPHA_ONLY);
    ADD(.name = "spawn", .run = join_the_two_kinds, .exclusive = true);
    add_writer("a", fx.a, 0);
    add_writer("b", fx.b, 0);
    add_writer("c", fx.c, 0);
    for (size_t tick = 0; tick < 2; tick++) {
        first_segment();
        CHECK_OK(elsewhere(weft_node_run, 0));
        CHECK_EQ(next_segment()->edge_count, tick ? 0 : 2);
        if (!tick) CHECK_OUT_OF_ORDER(weft_node_run(fx.sched, 2), "\"b\" before \"a\"");
        CHECK_OK(weft_sched_end(fx.sched));
        CHECK_EQ(last_tick()->fell_back, !tick);
        CHECK_CONTAINS(last_tick()->fallback_reason, tick ? "" : "spawn");
    }
    CHECK_EQ(sum_of(fx.b), 2);
}

SCENARIO(node, a_node_run_too_early_or_twice_is_refused) {
    populate(MANY, ALPHA_ONLY);
    add_writer("first", fx.a, 0);
    add_writer("second", fx.a, 0);
    add_writer("later", fx.a, 1);
    const weft_segment *segment;
    CHECK_OUT_OF_ORDER(weft_node_run(fx.sched, 0), "weft_sched_next_segment");
    CHECK_OUT_OF_ORDER(weft_sched_next_segment(fx.sched, &segment), "weft_sched_begin");
    first_segment();
    CHECK_OUT_OF_ORDER(weft_node_run(fx.sched, 1), "second|first");
    CHECK_OUT_OF_ORDER(weft_node_run(fx.sched, 2), "node 2");
    CHECK_OUT_OF_ORDER(weft_node_close(fx.sched, 0), "first|not open");
    CHECK_OK(weft_node_run(fx.sched, 0));
    CHECK_OUT_OF_ORDER(weft_node_run(fx.sched, 0), "first|once");
    CHECK_OUT_OF_ORDER(weft_node_open(fx.sched, 0, NULL), "first|once");
    CHECK_OUT_OF_ORDER(weft_sched_next_segment(fx.sched, &segment), "second");
    CHECK_OK(weft_node_run(fx.sched, 1));
    next_segment();
    CHECK_OUT_OF_ORDER(weft_node_run(fx.sched, 1), "node 1");
    CHECK_OK(weft_sched_end(fx.sched));
    CHECK_OUT_OF_ORDER(weft_node_run(fx.sched, 2), "node 2");
    CHECK_EQ(value_of(fx.e[0], fx.a), 3);
}

SCENARIO(node, a_part_left_out_or_run_twice_is_refused) {
    populate(MANY, ALPHA_ONLY);
    add_writer("split", fx.a, 0);
    size_t parts;
    first_segment();
    CHECK_OUT_OF_ORDER(weft_node_run_parts(fx.sched, 0, 0, 1), "split|not open");
    CHECK_OK(weft_node_open(fx.sched, 0, &parts));
    CHECK(!weft_node_ctx(fx.sched, 0));
    CHECK_REPORTED(WEFT_ERR_INVALID, "split|.hosted");
    CHECK_OK(weft_node_run_parts(fx.sched, 0, 2, parts));
    CHECK_OUT_OF_ORDER(weft_node_run_parts(fx.sched, 0, 0, 3), "split|once");
    CHECK_OUT_OF_ORDER(weft_node_run_parts(fx.sched, 0, parts, parts + 1), "split");
    CHECK_OUT_OF_ORDER(weft_node_run_parts(fx.sched, 0, 1, 0), "split");
    CHECK_OUT_OF_ORDER(weft_node_close(fx.sched, 0), "split|run the rest");
    CHECK_OUT_OF_ORDER(weft_sched_end(fx.sched), "split");
    CHECK_OK(weft_node_run_parts(fx.sched, 0, 0, 2));
    CHECK_OK(weft_node_close(fx.sched, 0));
    CHECK_OK(weft_sched_end(fx.sched));
    CHECK_EQ(sum_of(fx.a), MANY * (MANY + 1) / 2);
}

WORLD_TEST(node, null_arguments_are_refused) {
    CHECK_REFUSED(weft_sched_next_segment(fx.sched, NULL), WEFT_ERR_INVALID, "segment");
}

static weft_status ask_too_early(weft_sched *sched, uint32_t node) {
    const weft_segment *segment;
    (void)node;
    while (!fx.n[1]) {
        CHECK_EQ(weft_sched_next_segment(sched, &segment), WEFT_ERR_ORDER);
        fx.n[0]++;
    }
    return WEFT_OK;
}

POOL_TEST(node, a_refused_call_does_not_disturb_the_other_threads, 1) {
    enum { PARTS = 2000 };
    populate(PARTS, ALPHA_ONLY);
    ADD(.name = "split", .query = {weft_writes(fx.a)}, .each = increment, .parallel = true,
        .grain = 1);
    first_segment();
    CHECK_OK(weft_node_open(fx.sched, 0, NULL));
    struct call impatient = {.function = ask_too_early};
    start_call(&impatient);
    int refused = 0;
    for (size_t part = 0; part < PARTS; part++) {
        if (part % 20 == 0) CHECK(await_count(&fx.n[0], fx.n[0] + 1));
        refused += weft_node_run_parts(fx.sched, 0, part, part + 1) != WEFT_OK;
    }
    fx.n[1] = 1;
    join_call(&impatient);
    CHECK_EQ(refused, 0);
    CHECK_REPORTED(WEFT_ERR_ORDER, "split");
    CHECK_OK(weft_node_close(fx.sched, 0));
    CHECK_OK(weft_sched_end(fx.sched));
}

SCENARIO(node, the_host_has_the_world_between_stages_and_not_between_nodes) {
    populate(MANY, ALPHA_ONLY);
    add_writer("early", fx.a, WEFT_STAGE_PRE_UPDATE);
    add_writer("late", fx.a, WEFT_STAGE_POST_UPDATE);
    CHECK_OK(weft_sched_begin(fx.sched, 1.0));
    CHECK_OK(weft_sched_run_stage(fx.sched, WEFT_STAGE_UPDATE));
    CHECK_EQ(value_of(fx.e[0], fx.a), 1);
    const weft_entity added = SPAWN(INT(fx.a, 50), INT(fx.b, 0));
    next_segment();
    CHECK_EQ(weft_despawn(fx.world, added), WEFT_ERR_BUSY);
    CHECK_REPORTED(WEFT_ERR_BUSY, "weft_despawn");
    CHECK_OK(weft_sched_end(fx.sched));
    CHECK_EQ(last_tick()->fell_back, fx.workers != 0);
    CHECK(value_of(fx.e[0], fx.a) == 2 && value_of(added, fx.a) == 51);
}

static weft_status announce_and_run(weft_sched *sched, uint32_t node) {
    fx.n[0] = 1;
    return weft_node_run(sched, node);
}

POOL_TEST(node, a_node_that_starts_as_the_tick_ends_runs_once, 1) {
    populate(1, ALPHA_ONLY);
    add_writer("contested", fx.a, 0);
    for (int tick = 1; tick <= 50; tick++) {
        first_segment();
        struct call late = {.function = announce_and_run};
        fx.n[0] = 0;
        start_call(&late);
        while (!fx.n[0]) sched_yield();
        const weft_status ended = weft_sched_end(fx.sched), ran = join_call(&late);
        CHECK(ended == WEFT_OK || (ended == WEFT_ERR_ORDER && ran == WEFT_OK));
        if (ended) CHECK_OK(weft_sched_end(fx.sched));
        if (ended || ran) CHECK_REPORTED(WEFT_ERR_ORDER, "node");
        CHECK_EQ(value_of(fx.e[0], fx.a), tick);
    }
}
