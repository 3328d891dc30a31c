// Running a segment's systems. It starts as a loop on the ticking thread, and becomes a graph on
// the workers at the first system that is worth it, so small ticks wake nobody.
#include "sched/run/dispatch.h"

#include "sched/plan/edges.h"
#include "sched/run/chain_run.h"
#include "sched/run/quick.h"
#include "sched/run/segment.h"
#include "sched/run/turn.h"

static struct system *node_of(struct work *work) {
    return (struct system *)(void *)((char *)work - offsetof(struct system, work));
}

static bool is_fused(const struct system *node) {
    const struct system *const second = node->chain ? chain_system(node->chain, 1) : node;
    return second != node && second->node == node;
}

/// Counts down, and returns whether that reached 0.
static bool is_last(atomic_uint *waiting) {
    // Acquire and release: whoever counts to 0 has seen the work of every predecessor.
    return atomic_fetch_sub_explicit(waiting, 1, memory_order_acq_rel) == 1;
}

/// Adds the nodes that were waiting only for `node` to a list. A join has no node, and is followed
/// only by systems.
static struct work **release(const weft_sched *sched, const struct system *node, uint32_t first,
                             uint32_t count, struct work **tail) {
    for (uint32_t i = 0; i < count; i++) {
        const uint32_t successor = sched->plan.successors.at[first + i];
        if (successor >= sched->systems.count) {
            struct join *const join = &sched->plan.joins.at[successor - sched->systems.count];
            if (is_last(&join->waiting))
                tail = release(sched, NULL, join->first_successor, join->successor_count, tail);
            continue;
        }
        struct system *const next = sched->systems.at[successor]->node;
        if (next == node || !is_last(&next->waiting)) continue;
        *tail = &next->work;
        tail = &next->work.next;
    }
    *tail = NULL;
    return tail;
}

static struct work **release_successors(const weft_sched *sched, const struct system *system,
                                        struct work **tail) {
    return release(sched, system->node, system->first_successor, system->successor_count, tail);
}

/// Keeps one of the ready nodes for this worker, if it may run one, and posts the rest.
static struct work *keep_one(struct work *ready, const struct worker *worker) {
    struct work **kept = &ready;
    while (*kept && (*kept)->pinned != !worker->index) kept = &(*kept)->next;
    if (!*kept && !worker->index) kept = &ready;
    struct work *const work = *kept;
    if (work) *kept = work->next;
    if (ready) weft__workers_post(worker->workers, ready);
    return work;
}

static void run_nodes(struct work *work, struct worker *worker) {
    while (work) {
        struct system *const node = node_of(work);
        WEFT_ASSERT(!node->waiting && (!node->pinned || !worker->index));
        const weft_sched *const sched = node->sched;
        struct work *ready = NULL, **tail = &ready;
        if (is_fused(node)) {
            weft__chain_run(sched, node->chain, &worker->thread);
            for (uint32_t i = 0; i < node->chain->members.count; i++) {
                tail = release_successors(sched, chain_system(node->chain, i), tail);
            }
        } else {
            run_system(sched, node, &worker->thread);
            release_successors(sched, node, tail);
        }
        work = keep_one(ready, worker);
    }
}

/// Runs the systems from a position in the sequence on; those before it have ended.
static void run_graph(weft_sched *sched, const struct segment *segment, uint32_t from) {
    struct system *const *const sequence = sched->plan.sequence.at;
    for (uint32_t index = segment->first_join; index < segment->end_join; index++) {
        struct join *const join = &sched->plan.joins.at[index];
        uint32_t waiting = 0;
        for (uint32_t i = 0; i < join->source_count; i++)
            waiting += source_of(sched, join, i)->position >= from;
        atomic_store_explicit(&join->waiting, waiting, memory_order_relaxed);
    }
    bool fused =
        false; // The latest chain runs as one node. Its members are together in the sequence.
    for (uint32_t at = segment->begin; at < segment->end; at++) {
        struct system *const system = sequence[at];
        struct system *const head = system->chain ? chain_system(system->chain, 0) : system;
        system->node = system;
        if (at < from) continue;
        if (head == system)
            fused = system->chain && !system->admitted && weft__chain_prepare(sched, system->chain);
        if (fused) system->node = head;
        atomic_store_explicit(&system->waiting, 0, memory_order_relaxed);
        uint32_t waiting = atomic_load_explicit(&system->node->waiting, memory_order_relaxed);
        for (uint32_t i = 0; i < system->edge_count; i++) {
            const struct system *const source =
                sched->systems.at[sched->plan.edges.at[system->first_edge + i].from];
            waiting += source->position >= from && source->node != system->node;
        }
        for (uint32_t n = 0; n < system->wait_count; n++)
            waiting += atomic_load_explicit(&join_of(sched, system, n)->waiting,
                                            memory_order_relaxed) != 0;
        atomic_store_explicit(&system->node->waiting, waiting, memory_order_relaxed);
        system->work = (struct work){.run = run_nodes, .pinned = system->pinned};
    }
    struct work *ready = NULL, **tail = &ready;
    for (uint32_t at = from; at < segment->end; at++) {
        struct system *const system = sequence[at];
        if (system->node != system || atomic_load_explicit(&system->waiting, memory_order_relaxed))
            continue;
        *tail = &system->work;
        tail = &system->work.next;
    }
    weft__workers_work(sched->workers, keep_one(ready, sched->worker));
}

static bool is_worth_a_graph(uint64_t cost_ns, uint32_t others) {
    return cost_ns >= SPREAD_ABOVE_NS + (uint64_t)others * NODE_NS && others;
}

void weft__dispatch(weft_sched *sched, const struct segment *segment) {
    const bool serial = is_serial(sched), may_graph = sched->workers && !serial;
    const uint32_t end = segment->end;
    if (may_graph && end - segment->begin > 1 && (segment->spread || sched->always_spread)) {
        run_graph(sched, segment, segment->begin);
        return;
    }
    struct system *const *const systems = serial ? sched->systems.at : sched->plan.sequence.at;
    struct thread_state *const thread = &sched->worker->thread;
    for (uint32_t at = segment->begin; at < end; at++) {
        if (systems[at]->quick && !sched->report.timed) {
            at = weft__run_quickly(sched, systems, at, end);
            if (at == end) return;
        }
        struct system *const system = systems[at];
        struct chain *const chain = system->chain;
        if (UNLIKELY(chain) && !serial && chain_system(chain, 0) == system &&
            weft__chain_prepare(sched, chain)) {
            if (may_graph &&
                is_worth_a_graph(weft__chain_cost(chain), end - at - chain->members.count)) {
                run_graph(sched, segment, at);
                return;
            }
            weft__chain_run(sched, chain, thread);

            at += chain->members.count - 1;
        } else if (!admit(sched, system, thread, true)) {
            continue;
        } else if (UNLIKELY(is_worth_a_graph(system->state.cost_ns, end - at - 1)) && may_graph) {
            system->admitted = true;
            run_graph(sched, segment, at);
            return;
        } else {
            perform(sched, system, thread);
            if (system->each && system->state.cost_ns < SPREAD_ABOVE_NS && !thread->profiler)
                weft__keep_view(sched, system);
        }
    }
}
