// Handing segments to the host and taking them back. A segment closes only when each of its nodes
// has had its turn, once.
#include "sched/run/host_segment.h"

#include "ecs/base/float_mode.h"
#include "sched/core/system.h"
#include "sched/plan/edges.h"
#include "sched/run/host.h"
#include "sched/run/segment.h"
#include "sched/run/turn.h"

static size_t most_edges(const weft_sched *sched) {
    size_t count = sched->plan.edges.count;
    for (uint32_t i = 0; i < sched->plan.joins.count; i++)
        count +=
            (size_t)sched->plan.joins.at[i].source_count * sched->plan.joins.at[i].successor_count;
    return count;
}

static bool make_room(weft_sched *sched, uint32_t count) {
    const weft_allocator *const memory = memory_of(sched);
    // Release: a node call that comes too early finds it zeroed.
    if (!sched->host)
        __atomic_store_n(&sched->host, NEW(memory, struct host_segment, 1), __ATOMIC_RELEASE);
    struct host_segment *const host = sched->host;
    if (host && count > host->node_capacity) {
        DELETE(memory, host->nodes, host->node_capacity);
        host->nodes = NEW(memory, struct node, count);
        host->node_capacity = host->nodes ? count : 0;
    }
    return host && host->nodes && VEC_RESERVE(memory, host->systems, count) &&
           VEC_RESERVE(memory, host->first_edges, count + 1) &&
           VEC_RESERVE(memory, host->edges, max_size(most_edges(sched), count));
}

static void add_edge(const struct edge *edge, const struct system *to, void *user) {
    struct host_segment *const host = user;
    host->edges.at[host->edges.count++] = (weft_edge){edge->from, to->state.rank};
}

static void hand_out(weft_sched *sched, const struct segment *segment) {
    struct host_segment *const host = sched->host;
    host->edges.count = 0;
    for (uint32_t rank = segment->begin; rank < segment->end; rank++) {
        struct system *const system = sched->systems.at[rank];
        const uint32_t nth = rank - segment->begin;
        atomic_store_explicit(&host->nodes[nth].state, WAITING, memory_order_relaxed);
        host->systems.at[nth] = weft__report_of(system);
        host->first_edges.at[nth] = host->edges.count;
        if (is_serial(sched) && nth)
            host->edges.at[host->edges.count++] = (weft_edge){rank - 1, rank};
        if (!is_serial(sched)) weft__each_edge(sched, system, add_edge, host);
    }
    host->first_edges.at[segment->end - segment->begin] = host->edges.count;
    host->thread_id = weft__thread_id();
    host->segment = (weft_segment){segment->begin, segment->end - segment->begin, host->systems.at,
                                   host->edges.at, host->edges.count};
    atomic_store(&host->handed, true);
}

/// Gives the segment back to the host.
static weft_status refuse(weft_sched *sched, uint32_t nth, const char *call) {
    const weft_status status =
        weft__fail(sched->world, WEFT_ERR_ORDER,
                   "%s was called before node \"%s\" ended; run or close it first", call,
                   sched->host->systems.at[nth]->name);
    atomic_store(&sched->phase, PHASE_HANDED);
    return status;
}

static weft_status check_nodes(weft_sched *sched, enum node_state allowed, const char *call) {
    const struct host_segment *const host = sched->host;
    for (uint32_t nth = 0; nth < host->segment.node_count; nth++) {
        const enum node_state state = atomic_load(&host->nodes[nth].state);
        if (state != ENDED && state != allowed) return refuse(sched, nth, call);
    }
    return WEFT_OK;
}

/// Takes all the nodes that have not started, or none if a thread of the host has just begun one.
static weft_status take_back(weft_sched *sched, const char *call) {
    struct host_segment *const host = sched->host;
    for (uint32_t nth = 0; nth < host->segment.node_count; nth++) {
        enum node_state state = WAITING;
        if (atomic_compare_exchange_strong(&host->nodes[nth].state, &state, TAKEN_BACK) ||
            state == ENDED) {
            continue;
        }
        for (uint32_t i = 0; i < nth; i++) {
            state = TAKEN_BACK;
            atomic_compare_exchange_strong(&host->nodes[i].state, &state, WAITING);
        }
        return refuse(sched, nth, call);
    }
    atomic_store(&host->handed, false);
    return WEFT_OK;
}

weft_status weft__host_segment_finish(weft_sched *sched, const char *call) {
    weft_status status = check_nodes(sched, WAITING, call);
    if (!status) status = take_back(sched, call);
    if (status) return status;
    const weft_segment *const segment = &sched->host->segment;
    for (uint32_t nth = 0; nth < segment->node_count; nth++) {
        struct system *const system = sched->systems.at[segment->first_node + nth];
        if (atomic_load(&sched->host->nodes[nth].state) == TAKEN_BACK)
            run_system(sched, system, &sched->worker->thread);
    }
    weft__segment_close(sched);
    return WEFT_OK;
}

weft_status weft_sched_next_segment(weft_sched *sched, const weft_segment **segment) {
    if (!segment)
        return weft__fail(sched ? sched->world : NULL, WEFT_ERR_INVALID,
                          "%s got nowhere to put the segment", __func__);
    *segment = NULL;
    bool handed = false;
    weft_status status = weft__tick_enter(sched, &handed, __func__);
    if (!status && handed) status = check_nodes(sched, ENDED, __func__);
    if (!status && handed) {
        const uint64_t own_mode = swap_float_mode(sched->float_mode);
        status = weft__host_segment_finish(sched, __func__);
        swap_float_mode(own_mode);
    }
    if (status) return status;
    if (sched->segment < sched->plan.segments.count) {
        const struct segment *const next = &sched->plan.segments.at[sched->segment];
        if (make_room(sched, next->end - next->begin)) {
            weft__segment_open(sched);
            hand_out(sched, next);
            *segment = &sched->host->segment;
        } else {
            status = weft__no_memory(sched->world, "hand out a segment");
        }
    }
    atomic_store(&sched->phase, *segment ? PHASE_HANDED : PHASE_BETWEEN);
    return status;
}

void weft__host_segment_free(weft_sched *sched) {
    struct host_segment *const host = sched->host;
    if (!host) return;
    DELETE(memory_of(sched), host->nodes, host->node_capacity);
    VEC_FREE(memory_of(sched), host->systems);
    VEC_FREE(memory_of(sched), host->edges);
    VEC_FREE(memory_of(sched), host->first_edges);
    DELETE(memory_of(sched), host, 1);
}
