// The host's calls on the nodes of its segment, from any threads. A refused call changes nothing.
#include "ecs/base/float_mode.h"
#include "sched/run/host.h"
#include "sched/run/turn.h"

static void borrow_worker(weft_sched *sched, struct worker *worker) {
    struct host_segment *const host = sched->host;
    const struct thread_state *const model = &sched->worker->thread;
    *worker = (struct worker){.thread = {.bump = world_bump(sched->world),
                                         .profiler = model->profiler,
                                         .spread = model->spread,
                                         .spread_above_ns = model->spread_above_ns},
                              .workers = sched->workers};
    spin_acquire(&host->lock);
    if (host->bump_count) worker->thread.bump = host->bumps[--host->bump_count];
    spin_release(&host->lock);
}

static void return_worker(struct host_segment *host, const struct worker *worker) {
    if (!worker->thread.bump.next) return;
    spin_acquire(&host->lock);
    if (host->bump_count < SPARE_BUMPS) host->bumps[host->bump_count++] = worker->thread.bump;
    spin_release(&host->lock);
}

/// Finds a node of the host's segment that is in the state that a call needs.
static weft_status find_node(weft_sched *sched, uint32_t rank, enum node_state needed,
                             struct node **node, const char *call) {
    if (!sched) return check_between_ticks(sched, call);
    const struct host_segment *const host = __atomic_load_n(&sched->host, __ATOMIC_ACQUIRE);
    if (!host || !atomic_load(&host->handed) ||
        rank - host->segment.first_node >= host->segment.node_count) {
        weft__fail(sched->world, WEFT_ERR_ORDER,
                   "%s got node %u, which is not in a segment that the host has; "
                   "ask weft_sched_next_segment()",
                   call, rank);
        return WEFT_ERR_ORDER;
    }
    *node = &host->nodes[rank - host->segment.first_node];
    const enum node_state state = atomic_load(&(*node)->state);
    const struct system *const system = sched->systems.at[rank];
    const uintptr_t home = system->pinned                   ? host->thread_id
                           : state == OPEN && system->alone ? (*node)->thread_id
                                                            : 0;
    const char *fault = NULL;
    if (state != needed) {
        fault = needed == WAITING ? "has already been started; run each node once"
                                  : "is not open; open it first";
    } else if (home && home != weft__thread_id()) {
        fault = system->pinned ? "is pinned; run it on the thread that asked for the segment"
                               : "is an exclusive phase; stay on the thread that opened it";
    }
    return fault ? weft__fail(sched->world, WEFT_ERR_ORDER, "%s got node \"%s\", which %s", call,
                              system->state.name, fault)
                 : WEFT_OK;
}

static weft_status claim(weft_sched *sched, uint32_t rank, struct node *node, enum node_state from,
                         const char *call) {
    if (atomic_compare_exchange_strong(&node->state, &from, from == WAITING ? STARTING : ENDING))
        return WEFT_OK;
    return weft__fail(sched->world, WEFT_ERR_ORDER,
                      "%s got node \"%s\", which another thread has; run each node once", call,
                      sched->systems.at[rank]->state.name);
}

static weft_status start(weft_sched *sched, uint32_t rank, struct node **node, const char *call) {
    weft_status status = find_node(sched, rank, WAITING, node, call);
    if (status) return status;
    const struct host_segment *const host = sched->host;
    const uint32_t first = host->segment.first_node;
    const uint32_t *const edges = &host->first_edges.at[rank - first];
    for (uint32_t i = edges[0]; i < edges[1]; i++) {
        const uint32_t from = host->edges.at[i].from;
        if (atomic_load(&host->nodes[from - first].state) == ENDED) continue;
        return weft__fail(sched->world, WEFT_ERR_ORDER,
                          "%s got node \"%s\" before \"%s\" ended; follow the segment's edges",
                          call, sched->systems.at[rank]->state.name,
                          sched->systems.at[from]->state.name);
    }
    status = claim(sched, rank, *node, WAITING, call);
    if (status) return status;
    borrow_worker(sched, &(*node)->worker);
    const uint64_t own_mode = swap_float_mode(sched->float_mode);
    (*node)->running = admit(sched, sched->systems.at[rank], &(*node)->worker.thread, true);
    swap_float_mode(own_mode);
    return WEFT_OK;
}

static void finish(weft_sched *sched, struct node *node) {
    return_worker(sched->host, &node->worker);
    atomic_store(&node->state, ENDED);
}

weft_status weft_node_run(weft_sched *sched, uint32_t rank) {
    struct node *node = NULL;
    const weft_status status = start(sched, rank, &node, __func__);
    if (status) return status;
    const uint64_t own_mode = swap_float_mode(sched->float_mode);
    if (node->running) perform(sched, sched->systems.at[rank], &node->worker.thread);
    swap_float_mode(own_mode);
    finish(sched, node);
    return WEFT_OK;
}

/// A structural system must keep the world on one thread, so it is not split.
static bool is_split(const struct system *system) {
    return system->parallel && !system->alone;
}

static void open_turn(struct node *node, struct system *system) {
    weft__turn_begin(&node->ctx, system, &node->worker.thread);
    node->parts = system->each || system->run;
    node->claimed = &node->only_part;
    if (is_split(system)) {
        turn_pass_init(&node->pass, &node->ctx, system);
        (void)weft__pass_divide(&node->pass);
        node->pass.job.timed = system->state.timed;
        node->claimed = weft__ctx_take(&node->ctx, node->pass.job.count * sizeof *node->claimed,
                                       sizeof *node->claimed);
        node->parts = node->claimed ? node->pass.job.count : 0;
    }
    for (size_t part = 0; part < node->parts; part++) node->claimed[part] = false;
}

weft_status weft_node_open(weft_sched *sched, uint32_t rank, size_t *parts) {
    if (parts) *parts = 0;
    struct node *node = NULL;
    const weft_status status = start(sched, rank, &node, __func__);
    if (status) return status;
    node->thread_id = weft__thread_id();
    node->parts = 0;
    atomic_store(&node->parts_done, 0);
    node->opened_ns = weft__now_ns();
    if (node->running) open_turn(node, sched->systems.at[rank]);
    if (parts) *parts = node->parts;
    atomic_store(&node->state, OPEN);
    return WEFT_OK;
}

static bool claim_parts(struct node *node, size_t begin, size_t end) {
    if (begin > end || end > node->parts) return false;
    if (begin == end) return true;
    spin_acquire(&node->lock);
    const bool untouched = !memchr(node->claimed + begin, true, end - begin);
    if (untouched) memset(node->claimed + begin, true, end - begin);
    spin_release(&node->lock);
    return untouched;
}

weft_status weft_node_run_parts(weft_sched *sched, uint32_t rank, size_t begin, size_t end) {
    struct node *node = NULL;
    const weft_status status = find_node(sched, rank, OPEN, &node, __func__);
    if (status) return status;
    const struct system *const system = sched->systems.at[rank];
    if (!claim_parts(node, begin, end)) {
        return weft__fail(sched->world, WEFT_ERR_ORDER,
                          "%s got parts %zu up to %zu of node \"%s\", which has %zu; "
                          "run each of them once",
                          __func__, begin, end, system->state.name, node->parts);
    }
    if (begin == end) return WEFT_OK;
    const uint64_t token =
        zone_begin(node->worker.thread.profiler, WEFT_ZONE_SYSTEM, system->state.name, 0);
    const uint64_t own_mode = swap_float_mode(sched->float_mode);
    if (is_split(system)) {
        struct worker worker;
        borrow_worker(sched, &worker);
        weft__job_run(&node->pass.job, &worker.thread, begin, end);
        return_worker(sched->host, &worker);
    } else {
        make_calls(&node->ctx, system);
    }
    swap_float_mode(own_mode);
    zone_end(node->worker.thread.profiler, token);
    atomic_fetch_add(&node->parts_done, end - begin);
    return WEFT_OK;
}

weft_ctx *weft_node_ctx(weft_sched *sched, uint32_t rank) {
    struct node *node = NULL;
    if (find_node(sched, rank, OPEN, &node, __func__)) return NULL;
    if (sched->systems.at[rank]->hosted) return node->running ? &node->ctx : NULL;
    weft__fail(sched->world, WEFT_ERR_INVALID,
               "%s got node \"%s\", which is not the host's; set its .hosted", __func__,
               sched->systems.at[rank]->state.name);
    return NULL;
}

static void close_turn(struct node *node, struct system *system) {
    if (is_split(system)) {
        node->opened_ns = weft__now_ns();
        system->state.parallel_time =
            (struct parallel_time){0, node->pass.job.work_ns, node->pass.job.span_ns};
        (void)weft__pass_end(&node->pass, NULL);
    }
    weft__turn_end(&node->ctx, system, node->opened_ns);
}

weft_status weft_node_close(weft_sched *sched, uint32_t rank) {
    struct node *node = NULL;
    weft_status status = find_node(sched, rank, OPEN, &node, __func__);
    if (status) return status;
    struct system *const system = sched->systems.at[rank];
    const size_t done = atomic_load(&node->parts_done);
    if (done != node->parts) {
        return weft__fail(sched->world, WEFT_ERR_ORDER,
                          "%s got node \"%s\" with %zu of its %zu parts done; run the rest first",
                          __func__, system->state.name, done, node->parts);
    }
    status = claim(sched, rank, node, OPEN, __func__);
    if (status) return status;
    const uint64_t own_mode = swap_float_mode(sched->float_mode);
    if (node->running) close_turn(node, system);
    swap_float_mode(own_mode);
    finish(sched, node);
    return WEFT_OK;
}
