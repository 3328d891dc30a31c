// The scheduler: systems, their plan, and ticks that leave exactly what linear mode would.
//
// A scheduler is used by one thread at a time, and its systems change only between ticks. Several
// may share a world, one ticking at a time. Failures go to the world's diagnostic callback; a
// tick's arrive at its end, on the ticking thread.
#ifndef WEFT_SCHED_H
#define WEFT_SCHED_H

#include <weft/ecs.h>
#include <weft/executor.h>

WEFT_BEGIN_C

#define WEFT_MAX_SYSTEMS 65536 ///< In one scheduler.
#define WEFT_MAX_ORDERS 32     ///< In `.after`, and in `.before`.

/// Any integer is a stage; these leave room between them.
enum {
    WEFT_STAGE_FIRST = -2000,
    WEFT_STAGE_PRE_UPDATE = -1000,
    WEFT_STAGE_UPDATE = 0,
    WEFT_STAGE_POST_UPDATE = 1000,
    WEFT_STAGE_LAST = 2000,
};

typedef struct weft_sched weft_sched;

/// Names a system in one scheduler; an `id` of 0 is null. Once it is removed, WEFT_ERR_STALE.
typedef struct weft_system {
    uint64_t id;
} weft_system;

typedef struct weft_sched_desc {
    weft_executor executor; ///< It must outlive the scheduler's ticks.
    /// Runs the systems one after another in plan order, on the caller, with no conflict analysis.
    bool linear;
    bool no_chains;     ///< Never takes a chunk through several systems at once.
    bool always_spread; ///< Offers even tiny work to other workers; for tests.
    bool time_all;      ///< Times every tick, not a sample of them.
    weft_profiler profiler;
    /// Tells the schedulers of one world apart in snapshots; equal names match in order of
    /// creation.
    const char *name;
} weft_sched_desc;

WEFT_API weft_sched *weft_sched_create_sized(weft_world *world, const weft_sched_desc *desc,
                                             size_t desc_size);

/// Returns a scheduler, to be destroyed before its world, or NULL.
WEFT_INLINE weft_sched *weft_sched_create(weft_world *world, const weft_sched_desc *desc) {
    return weft_sched_create_sized(world, desc, sizeof *desc);
}

/// Removes every system, in plan order. Never waits for the executor's unstarted tasks. Refused
/// while the world ticks or a room holds the scheduler. Close its recorder first. NULL is ignored.
WEFT_API void weft_sched_destroy(weft_sched *sched);

typedef struct weft_system_desc {
    const char *name; ///< Unique in the scheduler.
    int32_t stage;
    const char *after[WEFT_MAX_ORDERS], *before[WEFT_MAX_ORDERS]; ///< May name later additions.

    weft_term query[WEFT_MAX_TERMS];   ///< Also gives access, within its archetypes.
    weft_term access[WEFT_MAX_ACCESS]; ///< All other access.

    weft_each_fn *each; ///< Called for each view of the query; or else
    weft_run_fn *run;   ///< called once, to make its own passes.
    void *user;

    bool parallel;  ///< Spreads `each` over the workers.
    uint32_t grain; ///< The most rows in a view; default: a chunk. Keeps it out of chains.
    bool ordinals;  ///< See weft_pass_desc. Keeps it out of chains.
    weft_reduce reduce;

    bool exclusive; ///< Runs alone on the ticking thread, with the whole world. Takes no query.
    bool flush;     ///< Applies the commands so far before it runs.
    bool pinned;    ///< Runs on the ticking thread.
    bool hosted;    ///< A node that the host runs (graph.h); `run` is then optional.

    // Gates, in order: enabled, rate, should_run, then changes and consumed events.
    bool disabled;
    uint32_t every, offset; ///< Runs in the ticks whose number is `offset` modulo `every`.
    /// Called once a tick, on any worker. It may read resources and locals, and change nothing.
    bool (*should_run)(weft_ctx *ctx);
    /// Narrows the query to rows that began to match, or had one of these written, since the
    /// system last ran, and skips it when there are none. Null handles at its end are unused
    /// entries, so register the components first.
    weft_component changed[WEFT_MAX_TERMS];
    bool ignore_own_changes;  ///< Its writes and commands do not count for its next run.
    bool drop_skipped_events; ///< A skip consumes its events.

    /// State that is kept for it: zeroed at first, aligned to 64, and saved in snapshots.
    size_t locals_size;

    weft_hook_fn *on_enter, *on_exit; ///< See weft_query_desc.
    /// Run once, with the whole world: when it is added, before its entries, and when it goes,
    /// after its exits. If `on_init` fails, the system is not added.
    weft_run_fn *on_init, *on_shutdown;
    weft_run_fn *on_restore;

    /// Entries and exits that a tick's commands cause fire once all of those have been applied, as
    /// parallel calls, and only for the net change. An exit then cannot read the entity's last
    /// values.
    bool defer_hooks;
    /// The fields of its locals, which a null name ends, and their details (field.h). The detail
    /// for WEFT_TYPE_ITSELF also gives the system's former names. Either may be NULL.
    const weft_field *locals_fields;
    const weft_detail *details;
} weft_system_desc;

WEFT_API weft_system weft_sched_add_sized(weft_sched *sched, const weft_system_desc *desc,
                                          size_t desc_size);

/// Returns a null handle if the system is refused. Its orders are checked when the plan compiles.
WEFT_INLINE weft_system weft_sched_add(weft_sched *sched, const weft_system_desc *desc) {
    return weft_sched_add_sized(sched, desc, sizeof *desc);
}

#define WEFT_MAX_SYNC_ITEMS 8

/// Two resources of one size, without hooks. A sync sets `sum` to the first world's `part`, and
/// folds in those of a cluster's other tiles, in order. `fold` gets the sync's `user`.
typedef struct weft_total {
    weft_resource part, sum;
    void (*fold)(void *total, const void *part, void *user);
} weft_total;

/// A sync is a system that runs first in its stage. It gives out keys, builds its spaces, delivers
/// its mail and folds its totals, in that order, with the workers' help. Null entries end a list.
typedef struct weft_sync_desc {
    const char *name;
    int32_t stage;
    weft_space spaces[WEFT_MAX_SYNC_ITEMS];
    weft_mailbox mailboxes[WEFT_MAX_SYNC_ITEMS];
    weft_total totals[WEFT_MAX_SYNC_ITEMS];
    void *user;
} weft_sync_desc;

WEFT_API weft_system weft_sched_add_sync_sized(weft_sched *sched, const weft_sync_desc *desc,
                                               size_t desc_size);

/// Returns a null handle if the sync is refused.
WEFT_INLINE weft_system weft_sched_add_sync(weft_sched *sched, const weft_sync_desc *desc) {
    return weft_sched_add_sync_sized(sched, desc, sizeof *desc);
}

/// Fires its exits, then its `on_shutdown`, and frees its locals.
WEFT_API weft_status weft_sched_remove(weft_sched *sched, weft_system system);

/// Returns a null handle, quietly, if there is none of that name.
WEFT_API weft_system weft_sched_find(const weft_sched *sched, const char *name);

/// A disabled system keeps its place in the plan, its hooks, and its unread changes and events.
WEFT_API weft_status weft_sched_set_enabled(weft_sched *sched, weft_system system, bool enabled);

WEFT_API weft_status weft_sched_reload_sized(weft_sched *sched, const weft_system_desc *desc,
                                             size_t desc_size);

/// Replaces all the functions and the `user` of the system of that name, keeping its locals and
/// cursors. It must have the same kinds of function, and the same `reduce.size`, as before,
/// `on_init` aside. `query` and `changed` must each be empty, or as before. Other members are
/// ignored.
WEFT_INLINE weft_status weft_sched_reload(weft_sched *sched, const weft_system_desc *desc) {
    return weft_sched_reload_sized(sched, desc, sizeof *desc);
}

/// The system's query, to count or list its matches, or NULL. It lasts as long as the system.
WEFT_API const weft_query *weft_sched_query(const weft_sched *sched, weft_system system);

/// Brings the plan up to date, as a tick would. Reports cycles, unknown names and orders against
/// the stages.
WEFT_API weft_status weft_sched_compile(weft_sched *sched);

/// Runs one tick, and returns its first failure in plan order. The world stays usable. If `dt` is
/// not finite, or the plan does not compile, nothing runs.
WEFT_API weft_status weft_sched_tick(weft_sched *sched, double dt);

/// A tick in parts: begin, run up to the end of any stages, and end, which runs the rest. In
/// between, the thread of the last call may use the world as an exclusive system would.
WEFT_API weft_status weft_sched_begin(weft_sched *sched, double dt);
WEFT_API weft_status weft_sched_run_stage(weft_sched *sched, int32_t stage);
WEFT_API weft_status weft_sched_end(weft_sched *sched);

/// The number of the next tick. Snapshots keep it.
WEFT_API uint64_t weft_sched_next_tick(const weft_sched *sched);

WEFT_API weft_world *weft_sched_world(const weft_sched *sched);

typedef struct weft_tick_report {
    uint64_t tick;
    weft_status status;
    uint32_t workers;
    uint32_t batches; ///< Of the plan that the tick began with; in linear mode, one a system.
    bool compiled;    ///< The plan was made for this tick.
    bool fell_back;   ///< Archetypes changed mid-tick, and the rest ran one system at a time.
    const char *fallback_reason; ///< Empty if it did not.
    uint32_t systems_run, systems_skipped;
    uint32_t systems_failed; ///< Among those that ran.
    uint64_t commands_applied, commands_dropped;
    bool timed; ///< This tick was timed; the times are those of the last one that was.
    uint64_t wall_ns;
    uint64_t work_ns;   ///< Summed over the workers.
    uint64_t serial_ns; ///< The work outside parallel calls, with commands and the merge of events.
    uint64_t commands_ns;      ///< The serial part of applying commands, with their hooks.
    uint64_t critical_path_ns; ///< The least that the tick could take on unlimited workers.
    /// Calls that took the world while it ticked, from ordinary systems or other threads. They did
    /// nothing, and leave `status` alone.
    uint64_t calls_refused;
    /// The commands that were applied in parallel. Unlike the counts above, it depends on the
    /// scheduler.
    uint64_t commands_in_phases;
} weft_tick_report;

/// The report belongs to the scheduler, and changes with each tick.
WEFT_API const weft_tick_report *weft_sched_last_tick(const weft_sched *sched);

typedef enum weft_outcome {
    WEFT_NOT_TICKED,
    WEFT_RAN,
    WEFT_FAILED,
    WEFT_SKIPPED_DISABLED,
    WEFT_SKIPPED_RATE,
    WEFT_SKIPPED_SHOULD_RUN,
    WEFT_SKIPPED_UNCHANGED,     ///< It had no changes and no events.
    WEFT_SKIPPED_AFTER_FAILURE, ///< It is ordered after one that failed, or was skipped for that.
} weft_outcome;

/// A system's place in the plan, and what it did in the last tick.
typedef struct weft_system_report {
    weft_system system;
    const char *name;
    int32_t stage;
    uint32_t batch;
    uint32_t chain; ///< Equal for the members of a chain; 0 for none.
    bool alone;     ///< It is an exclusive phase.
    bool parallel, pinned, hosted;
    const weft_term *query, *access; ///< As declared.
    size_t query_count, access_count;

    weft_outcome outcome;
    weft_status status;
    uint64_t rows;             ///< Visited, over all of its passes.
    uint64_t commands_dropped; ///< Their entities were dead.
    uint64_t events_lost;      ///< They went over a queue's capacity before it read them.
    /// Summed over the workers, in the last timed tick. If that tick skipped the system, it is 0
    /// until the system next runs, and then that turn's.
    uint64_t work_ns;
} weft_system_report;

/// Counts the systems, disabled ones too.
WEFT_API size_t weft_sched_count(const weft_sched *sched);

/// Lists the systems in the order of the last compiled plan, later additions last; NULL past the
/// end. The report lasts until the system is removed, and is refreshed by this call.
WEFT_API const weft_system_report *weft_sched_system_at(weft_sched *sched, size_t index);

WEFT_END_C

#endif
