// The ways to run a tick. The two seeded ones use one thread, and take ready work in any order that
// the interfaces allow.
#include <weft/graph.h>
#include <weft/jobs.h>

#include "test/stress/trial.h"

static void run_late_task(struct trial *trial) {
    const uint32_t index = roll(&trial->manner.dice, trial->task_count);
    const struct task task = trial->tasks[index];
    trial->tasks[index] = trial->tasks[--trial->task_count];
    reach(trial, REACHED_LATE_TASKS, 1);
    task.run(task.arg);
}

void driver_yield(struct trial *trial) {
    if (trial->task_count && one_in(&trial->manner.dice, 4)) run_late_task(trial);
}

void driver_drain(struct trial *trial) {
    while (trial->task_count) run_late_task(trial);
}

static bool submit(void *user, void (*task)(void *arg), void *arg) {
    struct trial *const trial = user;
    const uint32_t handling = roll(&trial->manner.dice, 8);
    if (!handling || trial->task_count == MOST_TASKS) {
        reach(trial, REACHED_REFUSED_TASKS, 1);
        return false;
    }
    if (handling < 3) {
        reach(trial, REACHED_INLINE_TASKS, 1);
        task(arg);
    } else {
        trial->tasks[trial->task_count++] = (struct task){task, arg};
    }
    return true;
}

static uint64_t on_zone(void *user, const weft_zone *zone) {
    reach(user, REACHED_CHAINS, zone->kind == WEFT_ZONE_SYSTEM && zone->detail);
    return 0;
}

static void on_zone_end(void *user, uint64_t token) {
    (void)user, (void)token;
}

weft_executor driver_executor(struct trial *trial) {
    const struct manner *const manner = &trial->manner;
    if (manner->driver == POOL) return weft_pool_executor(manner->pool);
    if (manner->driver != HOST_TASKS) return (weft_executor){0};
    return (weft_executor){.submit = submit, .user = trial, .workers = manner->workers};
}

weft_sched_desc driver_desc(struct trial *trial) {
    const struct manner *const manner = &trial->manner;
    weft_sched_desc desc = {.linear = manner->driver == LINEAR,
                            .no_chains = manner->no_chains,
                            .always_spread = manner->always_spread,
                            .time_all = manner->time_all};
    if (manner->profiled) desc.profiler = (weft_profiler){on_zone, on_zone_end, trial};
    desc.executor = driver_executor(trial);
    return desc;
}

struct progress {
    enum { WAITING, OPEN, ENDED } state;
    size_t parts, done;
    size_t first, stride; // The order of its parts; the stride is a prime above their number.
};

static bool is_ready(const weft_segment *segment, const struct progress *nodes, uint32_t node) {
    for (size_t i = 0; i < segment->edge_count; i++) {
        const weft_edge edge = segment->edges[i];
        if (edge.to == node && nodes[edge.from - segment->first_node].state != ENDED) return false;
    }
    return true;
}

static weft_status advance(struct trial *trial, weft_sched *sched, uint32_t node,
                           struct progress *progress) {
    static const size_t primes[] = {7919, 10007, 65537, 99991};
    uint64_t *const dice = &trial->manner.dice;
    if (progress->state == WAITING && one_in(dice, 4)) {
        progress->state = ENDED;
        return weft_node_run(sched, node);
    }
    if (progress->state == WAITING) {
        *progress = (struct progress){OPEN, .first = roll(dice, MOST_ENTITIES)};
        progress->stride = PICK(dice, primes);
        return weft_node_open(sched, node, &progress->parts);
    }
    if (progress->done == progress->parts) {
        progress->state = ENDED;
        return weft_node_close(sched, node);
    }
    const size_t part = (progress->first + progress->done++ * progress->stride) % progress->parts;
    reach(trial, REACHED_PARTS, 1);
    return weft_node_run_parts(sched, node, part, part + 1);
}

static void run_segment(struct trial *trial, weft_sched *sched, const weft_segment *segment) {
    struct progress nodes[SYSTEMS + MOST_ADDED_SYSTEMS] = {0};
    for (uint32_t left = segment->node_count; left;) {
        const uint32_t nth = roll(&trial->manner.dice, segment->node_count);
        const uint32_t node = segment->first_node + nth;
        if (nodes[nth].state == ENDED) continue;
        if (nodes[nth].state == WAITING && !is_ready(segment, nodes, node)) continue;
        if (advance(trial, sched, node, &nodes[nth])) fault(trial, "node %u was refused", node);
        left -= nodes[nth].state == ENDED;
    }
}

weft_status driver_finish_tick(struct trial *trial, weft_sched *sched) {
    const weft_segment *segment = NULL;
    weft_status status = WEFT_OK;
    while (trial->manner.driver == HOST_GRAPH &&
           !(status = weft_sched_next_segment(sched, &segment)) && segment)
        run_segment(trial, sched, segment);
    const weft_status ended = weft_sched_end(sched);
    return status ? status : ended;
}
