// Whole ticks driven through the graph calls, in any order and on any threads that the edges allow.
#include "test/embed/scene.h"

#include <weft/graph.h>

enum { MOST_NODES = 16 };

typedef struct driver {
    bool split;       // Opens each node and runs its parts last first.
    uint32_t threads; // Of the host's job system, for which a pool stands; 0 is none.
    bool nested;      // The scheduler has the same pool as its executor.
    bool linear;
} driver;

struct node {
    weft_sched *sched;
    uint32_t id;
    bool split;
    weft_pool *pool;
};

static void run_parts(size_t begin, size_t end, void *arg) {
    const struct node *node = arg;
    CHECK_OK(weft_node_run_parts(node->sched, node->id, begin, end));
}

static void run_node(void *arg) {
    struct node *node = arg;
    if (!node->split) {
        CHECK_OK(weft_node_run(node->sched, node->id));
        return;
    }
    size_t parts;
    CHECK_OK(weft_node_open(node->sched, node->id, &parts));
    if (node->pool && parts > 1) {
        fx.n[0]++;
        CHECK_OK(weft_pool_for(node->pool, parts, 2, run_parts, node));
    } else {
        for (; parts; parts--) run_parts(parts - 1, parts, node);
    }
    CHECK_OK(weft_node_close(node->sched, node->id));
}

/// Each node's wave is the first after those of its sources. Edges come in the order of their ends.
static void number_waves(const weft_segment *segment, uint32_t waves[MOST_NODES]) {
    CHECK(segment->node_count <= MOST_NODES);
    for (size_t i = 0; i < segment->edge_count; i++) {
        const uint32_t from = segment->edges[i].from - segment->first_node;
        const uint32_t to = segment->edges[i].to - segment->first_node;
        CHECK(from < to && to < segment->node_count);
        if (waves[to] <= waves[from]) waves[to] = waves[from] + 1;
    }
}

static void run_segment(const weft_segment *segment, struct node model) {
    uint32_t waves[MOST_NODES] = {0};
    struct node nodes[MOST_NODES];
    number_waves(segment, waves);
    for (uint32_t wave = 0; wave < segment->node_count; wave++) {
        weft_group group = {0};
        for (uint32_t n = segment->node_count; n--;) {
            if (waves[n] != wave) continue;
            nodes[n] = model;
            nodes[n].id = segment->first_node + n;
            if (model.pool && !segment->systems[n]->pinned) {
                CHECK_OK(weft_pool_submit(model.pool, &group, run_node, &nodes[n]));
            } else {
                run_node(&nodes[n]);
            }
        }
        if (model.pool) CHECK_OK(weft_pool_wait(model.pool, &group));
    }
}

static void drive_tick(scene *s, struct node model) {
    const weft_segment *segment;
    CHECK_OK(weft_sched_begin(s->sched, 1.0));
    for (;;) {
        CHECK_OK(weft_sched_next_segment(s->sched, &segment));
        if (!segment) break;
        run_segment(segment, model);
    }
    scene_note(s, weft_sched_end(s->sched));
}

static void compare_with_linear(driver how) {
    fx.workers = how.threads;
    weft_pool *pool =
        how.threads ? weft_pool_create(&(weft_pool_desc){.workers = how.threads}) : NULL;
    scene s;
    scene_open(&s, 2,
               (weft_sched_desc){.executor = weft_pool_executor(how.nested ? pool : NULL),
                                 .linear = how.linear});
    for (int tick = 0; tick < SCENE_TICKS; tick++) {
        drive_tick(&s, (struct node){.sched = s.sched, .split = how.split, .pool = pool});
        CHECK_EQ(weft_sched_last_tick(s.sched)->fell_back,
                 tick == SCENE_FALLBACK_TICK && !how.linear);
    }
    CHECK(scene_close(&s) == scene_linear_digest(2));
    weft_pool_destroy(pool);
}

TestSuite(graph, .timeout = 120);

Test(graph, nodes_may_run_latest_first) {
    compare_with_linear((driver){0});
    compare_with_linear((driver){.linear = true});
}

Test(graph, parts_may_run_latest_first) {
    compare_with_linear((driver){.split = true});
    compare_with_linear((driver){.split = true, .linear = true});
}

Test(graph, nodes_may_run_on_any_threads) {
    for (uint32_t threads = 1; threads <= 7; threads += 3) {
        compare_with_linear((driver){.threads = threads});
        compare_with_linear((driver){.threads = threads, .nested = true});
    }
}

Test(graph, parts_may_run_on_any_threads) {
    for (uint32_t threads = 1; threads <= 7; threads += 3) {
        compare_with_linear((driver){.threads = threads, .split = true});
        compare_with_linear((driver){.threads = threads, .split = true, .nested = true});
    }
    CHECK(fx.n[0] > 0);
}

Test(graph, ending_a_tick_runs_what_the_host_left) {
    scene s;
    scene_open(&s, 2, (weft_sched_desc){0});
    for (int tick = 0; tick < SCENE_TICKS; tick++) {
        const weft_segment *segment;
        CHECK_OK(weft_sched_begin(s.sched, 1.0));
        CHECK_OK(weft_sched_next_segment(s.sched, &segment));
        for (uint32_t n = 0; n < segment->node_count && n < (uint32_t)tick; n++)
            CHECK_OK(weft_node_run(s.sched, n));
        if (tick % 2) CHECK_OK(weft_sched_run_stage(s.sched, WEFT_STAGE_UPDATE));
        scene_note(&s, weft_sched_end(s.sched));
    }
    CHECK(scene_close(&s) == scene_linear_digest(2));
}

Test(graph, stages_may_run_one_at_a_time) {
    weft_pool *pool = weft_pool_create(&(weft_pool_desc){.workers = 3});
    scene s;
    scene_open(&s, 2, (weft_sched_desc){.executor = weft_pool_executor(pool)});
    for (int tick = 0; tick < SCENE_TICKS; tick++) {
        CHECK_OK(weft_sched_begin(s.sched, 1.0));
        for (int32_t stage = WEFT_STAGE_FIRST; stage <= WEFT_STAGE_LAST; stage += 1000)
            CHECK_OK(weft_sched_run_stage(s.sched, stage));
        scene_note(&s, weft_sched_end(s.sched));
    }
    CHECK(scene_close(&s) == scene_linear_digest(2));
    weft_pool_destroy(pool);
}

Test(graph, a_segment_that_had_no_memory_can_be_asked_for_again) {
    for (size_t granted = 0;; granted++) {
        scene s;
        const weft_segment *segment;
        scene_open(&s, 2, (weft_sched_desc){0});
        CHECK_OK(weft_sched_begin(s.sched, 1.0));
        test_allocator_refuse(&s.memory, granted, 1);
        const weft_status status = weft_sched_next_segment(s.sched, &segment);
        test_allocator_refuse(&s.memory, 0, 0);
        if (status) {
            CHECK(status == WEFT_ERR_NO_MEMORY && !segment);
            CHECK_OK(weft_sched_next_segment(s.sched, &segment));
        }
        run_segment(segment, (struct node){.sched = s.sched});
        scene_note(&s, weft_sched_end(s.sched));
        CHECK_EQ(recorder_has(&s.log, WEFT_ERR_NO_MEMORY, "segment"), status != WEFT_OK);
        recorder_clear(&s.log);
        scene_tick(&s, SCENE_TICKS - 1);
        CHECK(scene_close(&s) == scene_linear_digest(2));
        if (status) continue;
        CHECK(granted > 0);
        return;
    }
}

Test(graph, a_steady_tick_allocates_nothing) {
    fixture_open(NULL);
    populate(MANY, fx.b);
    ADD(.name = "a", .query = {weft_writes(fx.a)}, .each = increment, .parallel = true);
    ADD(.name = "b", .query = {weft_writes(fx.b)}, .each = increment, .parallel = true);
    scene s = {.world = fx.world, .sched = fx.sched};
    size_t calls = 0;
    for (int tick = 0; tick < 200; tick++) {
        if (tick == 2) calls = fx.memory.calls;
        drive_tick(&s, (struct node){.sched = fx.sched, .split = true});
    }
    CHECK_EQ(fx.memory.calls, calls);
    fixture_close();
}
