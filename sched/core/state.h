// The structs of a scheduler, its systems and its plan.
#ifndef WEFT_SCHED_CORE_STATE_H
#define WEFT_SCHED_CORE_STATE_H

#include <weft/graph.h>

#include "sched/core/workers.h"
#include "sched/private_api.h"

#define UNKNOWN_COST UINT64_MAX

enum {
    SPREAD_ABOVE_NS = 20000,   // About twice what waking a worker costs.
    LEAST_PHASED_STEPS = 4096, // Fewer commands are not worth the phases' barriers.
    NODE_NS = 250,             // What a system costs more as a node of a graph than in a loop.
};

/// What a system's next turn is expected to be, if it can be a quick one (quick.c).
enum quick { QUICK_NEVER, QUICK_RUN, QUICK_SKIP, QUICK_EACH };

struct system {
    _Alignas(CACHE_LINE) enum quick quick;
    union {
        weft_run_fn *run;
        weft_each_fn *each;
        bool (*should_run)(weft_ctx *ctx);
    } quick_call;
    struct system_state state;

    // What every turn reads.
    weft_run_fn *run;
    bool (*should_run)(weft_ctx *ctx);
    weft_each_fn *each;
    bool conditional; // It has something to check before it runs.
    bool enabled, parallel, ordinals, alone, pinned, hosted, flush, drop_skipped_events;
    bool reactive; // It has `.changed` or consumes something.
    struct chain *chain;

    // This tick.
    bool asked;    // Its `should_run` has said yes.
    bool admitted; // It has passed its conditions, and has yet to run.
    weft_outcome outcome;
    uint64_t rows, events_lost;
    struct call_result output;
    uint64_t work_ns, serial_ns, span_ns; // If it was timed.
    uint64_t conditions_ns;   // In a timed tick: `should_run`, merging its events and capturing its
                              // changes.
    bool needs_timing;        // It was skipped in a timed tick, so its next turn is timed.
    uint64_t earliest_end_ns; // In its segment, on unlimited workers.

    weft_reduce reduce;
    uint32_t every, offset;
    VEC(struct system *) predecessors; // By `.after` and `.before`.

    // In the plan.
    uint32_t batch;
    uint32_t first_edge, edge_count;           // The plan's edges that end at this system.
    uint32_t first_wait, wait_count;           // In the plan's `waits`.
    uint32_t first_successor, successor_count; // In the plan's `successors`.
    uint32_t position;                         // In the plan's `sequence`.
    // While the plan is compiled.
    uint32_t unplaced;     // Predecessors that have no place in plan order yet.
    uint32_t latest_edge;  // The index of the latest edge that starts here.
    bool unvisited;        // By weft__each_edge().
    uint64_t sequence_key; // What the sequence is sorted by.

    // As a node of a running graph.
    struct work work;
    struct system *node; // Itself, or the first of its chain if that runs as one.
    atomic_uint waiting;

    weft_sched *sched;
    int32_t stage;
    uint32_t serial;
    VEC(char *) after, before;
    VEC(weft_term) terms; // Its query's, then its access.
    weft_run_fn *on_shutdown;
    weft_system_report report;
    struct kept_view kept_view; // For a QUICK_EACH turn.
};

_Static_assert(offsetof(struct system, state.permits[1]) <= CACHE_LINE,
               "all that a quick turn reads lies in one cache line");

static inline struct system *system_of(const struct system_state *state) {
    return (struct system *)(void *)((char *)state - offsetof(struct system, state));
}

/// How a system uses a thing. Two uses conflict unless both read or both append.
enum use { USE_NONE, USE_READ, USE_APPEND, USE_WRITE };

enum cause {
    CAUSE_ORDER,
    CAUSE_VALUE, // What a registered thing holds.
    CAUSE_BITS,  // A component's enable bits.
};

/// A direct dependency within a segment, with the first reason that was found for it.
struct edge {
    uint32_t from; // A rank.
    enum cause cause;
    enum kind kind;                    // The kind of the thing that is contended.
    uint32_t subject;                  // That thing's index.
    const struct archetype *archetype; // NULL if the conflict is world-wide.
    bool from_writes, to_writes;
    bool own_rows; // Every reason is a conflict between the two systems' own queries.
    bool by_value; // Some reason is a component's value.
};

/// A reason for an edge that decided something about it, or a wait (conflict.c).
struct finding {
    struct edge edge;
    uint32_t to;   // A rank.
    uint32_t step; // Which of that system's declarations led to it.
    bool waits;    // It is one of the plan's `waits`.
};

struct findings {
    struct finding *at;
    uint32_t count, capacity;
};

/// A system that a join waits for.
struct join_source {
    uint32_t rank;
    bool writes;
};

/// A large group of systems that others all depend on. With it, many writers and many readers of
/// one thing need an edge each, and not one for each pair.
struct join {
    uint32_t first_source, source_count;       // In the plan's `sources`.
    uint32_t first_successor, successor_count; // In the plan's `successors`.
    uint32_t batch_after;                      // One more than the highest of its sources' batches.
    uint64_t earliest_end_ns;
    atomic_uint waiting;
};

/// Systems between two divides: a stage's end, a flush, or either side of an exclusive phase.
struct segment {
    uint32_t begin, end; // Ranks.
    uint32_t first_join, end_join;
    bool applies; // Commands apply after it.

    bool spread; // When it was last timed, its systems were worth running side by side.
};

static inline struct system *chain_system(const struct chain *chain, uint32_t nth) {
    return system_of(chain->members.at[nth].system);
}

struct plan {
    bool ordered, valid;
    uint64_t epoch;         // The world's epoch when the plan was compiled.
    uint64_t checked_epoch; // The world's epoch when the plan was last found to hold.
    uint32_t batches;
    VEC(struct segment) segments;
    VEC(struct edge) edges;
    struct findings findings; // In the order they were found.
    VEC(struct join) joins;
    VEC(struct join_source) sources;
    VEC(struct edge) waits;        // Edges whose `from` is a join's index.
    VEC(uint32_t) successors;      // Ranks; or for a join, its index plus the number of systems.
    VEC(struct system *) sequence; // An order for one thread, with each chain's members together.
    VEC(struct chain *) chains;
};

enum phase {
    PHASE_IDLE,
    PHASE_WORKING, // Inside one of the calls that advance a tick.
    PHASE_BETWEEN, // In a tick, between segments.
    PHASE_HANDED,  // The host has a segment.
};

struct host_segment;

struct weft_sched {
    struct sched_state state; // First, for its `rank` callback.
    weft_world *world;
    VEC(struct system *) systems; // By rank.
    struct plan plan;
    struct workers *workers; // NULL with one worker.
    struct worker *worker;   // The ticking thread's: the first of `workers`, or `only_worker`.
    uint32_t worker_count;
    bool linear, no_chains, always_spread, time_all;

    // This tick.
    _Atomic enum phase phase;
    uint32_t segment;     // The next, or the running one.
    bool has_output;      // Some system of the segment left output, or failed.
    bool may_have_failed; // `has_output` was set in some segment of this tick.
    uint32_t skipped, failed;
    struct output_list commands;
    uint64_t float_mode; // That of the thread that began it, which all others take.
    uint64_t started_ns;
    uint32_t untimed_ticks; // How many ticks pass before the next timed one.
    bool follows_timed;
    uint64_t applied_before, dropped_before;
    weft_tick_report report;
    struct host_segment *host; // Made when the host first asks for a segment.

    atomic_bool held;          // By weft_sched_set_held().
    struct hash_table names;   // Of `struct system_state`.
    struct hash_table handles; // Of `struct system`.
    uint64_t identity;
    uint32_t serial;
    struct phase_tuning tuning;
    weft_profiler profiler;
    weft_observer observer;
    bool observed; // Its `before_tick` has been called for the next tick.
    char fallback_reason[512];
    struct worker only_worker;
};

static inline struct system *system_named(const weft_sched *sched, const char *name) {
    const struct system_state *const state = weft__table_find_name(&sched->names, name);
    return state ? system_of(state) : NULL;
}

static inline const weft_allocator *memory_of(const weft_sched *sched) {
    return world_memory(sched->world);
}

/// The scheduler must exist, and its world be between ticks.
static inline weft_status check_between_ticks(const weft_sched *sched, const char *call) {
    if (sched) return weft__check_idle(sched->world, call);
    weft__fail(NULL, WEFT_ERR_INVALID, "%s got a null scheduler", call);
    return WEFT_ERR_INVALID;
}

#endif
