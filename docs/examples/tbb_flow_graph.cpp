// Runs a tick's systems as nodes of a oneTBB flow graph, one of them the host's own code.
#include <deque>
#include <oneapi/tbb/flow_graph.h>
#include <oneapi/tbb/parallel_for.h>

#include <weft/graph.h>

#include "sparks.hpp"

using tbb::flow::continue_msg;

/// The host's physics step. It reaches the world only through the ctx.
static void step_physics(weft_ctx *ctx) {
    weft_pass_desc pass{};
    pass.each = [](weft_ctx *, const weft_view *view) {
        Velocity *v = WEFT_WRITE(view, Velocity, 0);
        WEFT_EACH_ROW(view, i) v[i].y -= 0.25F;
    };
    weft_ctx_pass(ctx, &pass);
}

/// With no function, the node is left to the host.
static void add_physics(Sparks &sparks, weft_run_fn *run) {
    weft_system_desc desc{};
    desc.name = "physics";
    desc.query[0] = weft_writes(sparks.velocity);
    desc.run = run;
    desc.hosted = true;
    weft_sched_add(sparks.sched, &desc);
}

static void run_node(weft_sched *sched, uint32_t node, bool hosted) {
    size_t parts;
    weft_node_open(sched, node, &parts);
    if (weft_ctx *ctx = hosted ? weft_node_ctx(sched, node) : nullptr) step_physics(ctx);
    tbb::parallel_for(tbb::blocked_range<size_t>(0, parts), [=](const auto &range) {
        weft_node_run_parts(sched, node, range.begin(), range.end());
    });
    weft_node_close(sched, node);
}

static void run_segment(weft_sched *sched, const weft_segment &segment) {
    tbb::flow::graph graph;
    tbb::flow::broadcast_node<continue_msg> start(graph);
    std::deque<tbb::flow::continue_node<continue_msg>> nodes;
    for (uint32_t n = 0; n < segment.node_count; n++) {
        nodes.emplace_back(graph, [=](continue_msg) {
            run_node(sched, segment.first_node + n, segment.systems[n]->hosted);
        });
        make_edge(start, nodes.back());
    }
    for (size_t i = 0; i < segment.edge_count; i++) {
        const auto [from, to] = segment.edges[i];
        make_edge(nodes[from - segment.first_node], nodes[to - segment.first_node]);
    }
    start.try_put({});
    graph.wait_for_all();
}

int main() {
    Sparks sparks({}), linear(Sparks::linear());
    add_physics(sparks, nullptr);
    add_physics(linear, step_physics);

    for (int tick = 0; tick < Sparks::ticks; tick++) {
        const weft_segment *segment;
        if (weft_sched_begin(sparks.sched, Sparks::dt) != WEFT_OK) return 1;
        while (weft_sched_next_segment(sparks.sched, &segment) == WEFT_OK && segment)
            run_segment(sparks.sched, *segment);
        if (weft_sched_end(sparks.sched) != WEFT_OK) return 1;
    }
    return compare("a oneTBB flow graph", weft_world_hash(sparks.world), linear.run());
}
