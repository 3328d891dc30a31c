// A segment in the host's hands. Each node's state says who may touch it next, and the states of
// its sources order it after them, whatever the host's own graph does.
#ifndef WEFT_SCHED_RUN_HOST_H
#define WEFT_SCHED_RUN_HOST_H

#include <weft/graph.h>

#include "sched/core/workers.h"

enum node_state { WAITING, STARTING, OPEN, ENDING, ENDED, TAKEN_BACK };

enum { SPARE_BUMPS = 64 };

struct node {
    _Atomic enum node_state state;
    bool running; // Its conditions let it.
    uintptr_t thread_id;
    size_t parts;
    atomic_size_t parts_done;
    spin_lock lock;
    bool *claimed; // For each part, under the lock.
    bool only_part;
    uint64_t opened_ns;
    weft_ctx ctx;
    struct pass pass;
    struct worker worker;
};

struct host_segment {
    atomic_bool handed; // The host has `segment`. Unlike the phase, a refused call leaves it set.
    weft_segment segment;
    uintptr_t thread_id;
    struct node *nodes;
    uint32_t node_capacity;
    VEC(const weft_system_report *) systems;
    VEC(weft_edge) edges;
    VEC(uint32_t) first_edges; // For each node, and one more.
    // Part-used bump allocators, so that a block serves more than one host task.
    spin_lock lock;
    uint32_t bump_count;
    struct bump bumps[SPARE_BUMPS];
};

#endif
