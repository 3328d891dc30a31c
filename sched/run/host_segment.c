// Handing segments to the host and taking them back. A segment closes only when each of its nodes
// has had its turn, once.
#include "sched/core/system.h"
#include "sched/run/host.h"
#include "sched/run/turn.h"

static bool make_room(weft_sched *sched, uint32_t count) {
    const weft_allocator *const memory = memory_of(sched);
    // Release: a node call that comes too early finds it zeroed.
    if (!sched->hosting)
        __atomic_store_n(&sched->hosting, NEW(memory, struct hosting, 1), __ATOMIC_RELEASE);
    struct hosting *const hosting = sched->hosting;
    if (hosting && count > hosting->node_capacity) {
        DELETE(memory, hosting->nodes, hosting->node_capacity);
        hosting->nodes = NEW(memory, struct node, count);
        hosting->node_capacity = hosting->nodes ? count : 0;
    }
    return hosting && hosting->nodes && VEC_RESERVE(memory, hosting->systems, count) &&
           VEC_RESERVE(memory, hosting->first_edges, count + 1) &&
           VEC_RESERVE(memory, hosting->edges, max_size(sched->plan.edges.count, count));
}

static void hand_out(weft_sched *sched, const struct segment *segment) {
    struct hosting *const hosting = sched->hosting;
    uint32_t edges = 0;
    for (uint32_t rank = segment->begin; rank < segment->end; rank++) {
        struct system *const system = sched->systems.at[rank];
        const uint32_t nth = rank - segment->begin;
        atomic_store_explicit(&hosting->nodes[nth].state, WAITING, memory_order_relaxed);
        hosting->systems.at[nth] = weft__report_of(system);
        hosting->first_edges.at[nth] = edges;
        if (is_serial(sched) && nth) hosting->edges.at[edges++] = (weft_edge){rank - 1, rank};
        for (uint32_t i = 0; !is_serial(sched) && i < system->edge_count; i++) {
            hosting->edges.at[edges++] =
                (weft_edge){sched->plan.edges.at[system->first_edge + i].from, rank};
        }
    }
    hosting->first_edges.at[segment->end - segment->begin] = edges;
    hosting->thread = weft__thread_id();
    hosting->segment = (weft_segment){segment->begin, segment->end - segment->begin,
                                      hosting->systems.at, hosting->edges.at, edges};
    atomic_store(&hosting->handed, true);
}

/// Gives the segment back to the host.
static weft_status refuse(weft_sched *sched, uint32_t nth, const char *call) {
    const weft_status status =
        weft__fail(sched->world, WEFT_ERR_ORDER,
                   "%s was called before node \"%s\" ended; run or close it first", call,
                   sched->hosting->systems.at[nth]->name);
    atomic_store(&sched->phase, PHASE_HANDED);
    return status;
}

static weft_status check_nodes(weft_sched *sched, enum state allowed, const char *call) {
    const struct hosting *const hosting = sched->hosting;
    for (uint32_t nth = 0; nth < hosting->segment.node_count; nth++) {
        const enum state state = atomic_load(&hosting->nodes[nth].state);
        if (state != ENDED && state != allowed) return refuse(sched, nth, call);
    }
    return WEFT_OK;
}

/// Takes all the nodes that have not started, or none if a thread of the host has just begun one.
static weft_status take_back(weft_sched *sched, const char *call) {
    struct hosting *const hosting = sched->hosting;
    for (uint32_t nth = 0; nth < hosting->segment.node_count; nth++) {
        enum state state = WAITING;
        if (atomic_compare_exchange_strong(&hosting->nodes[nth].state, &state, TAKEN_BACK) ||
            state == ENDED) {
            continue;
        }
        for (uint32_t i = 0; i < nth; i++) {
            state = TAKEN_BACK;
            atomic_compare_exchange_strong(&hosting->nodes[i].state, &state, WAITING);
        }
        return refuse(sched, nth, call);
    }
    atomic_store(&hosting->handed, false);
    return WEFT_OK;
}

weft_status weft__hosting_finish(weft_sched *sched, const char *call) {
    weft_status status = check_nodes(sched, WAITING, call);
    if (!status) status = take_back(sched, call);
    if (status) return status;
    const weft_segment *const segment = &sched->hosting->segment;
    for (uint32_t nth = 0; nth < segment->node_count; nth++) {
        struct system *const system = sched->systems.at[segment->first_node + nth];
        if (atomic_load(&sched->hosting->nodes[nth].state) == TAKEN_BACK &&
            admit(sched, system, &sched->seat->lane, true)) {
            perform(sched, system, &sched->seat->lane);
        }
        sched->skipped += system->outcome > WEFT_FAILED;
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
    if (!status && handed) status = weft__hosting_finish(sched, __func__);
    if (status) return status;
    if (sched->segment < sched->plan.segments.count) {
        const struct segment *const next = &sched->plan.segments.at[sched->segment];
        if (make_room(sched, next->end - next->begin)) {
            weft__segment_open(sched);
            hand_out(sched, next);
            *segment = &sched->hosting->segment;
        } else {
            status = weft__no_memory(sched->world, "hand out a segment");
        }
    }
    atomic_store(&sched->phase, *segment ? PHASE_HANDED : PHASE_BETWEEN);
    return status;
}

void weft__hosting_free(weft_sched *sched) {
    struct hosting *const hosting = sched->hosting;
    if (!hosting) return;
    DELETE(memory_of(sched), hosting->nodes, hosting->node_capacity);
    VEC_FREE(memory_of(sched), hosting->systems);
    VEC_FREE(memory_of(sched), hosting->edges);
    VEC_FREE(memory_of(sched), hosting->first_edges);
    DELETE(memory_of(sched), hosting, 1);
}
