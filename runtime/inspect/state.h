// What the inspector's threads and the ticking ones share. A subject is one thing that is shown: a
// scheduler, a room or a save. Whoever has its world does what requests have left for it, and never
// waits for a request, except when the subject ends.
#ifndef WEFT_INSPECT_STATE_H
#define WEFT_INSPECT_STATE_H

#include <stdatomic.h>
#include <sys/queue.h>
#include <uv.h>
#include <weft/inspect.h>
#include <weft/space.h>

#include "runtime/inspect/drawing/traced_tick.h"

#define MILLISECOND UINT64_C(1000000)

enum { CHART_TICKS = 240 };

enum sample_kind { SAMPLE_WORLD, SAMPLE_PLAN, SAMPLE_TIMELINE, SAMPLE_KINDS };

/// A copy that was made between ticks. It has the members of its kind.
struct sample {
    uint64_t version; // The subject's, then.
    uint64_t tick;    // The next.
    bool failed;
    weft_snapshot *snapshot;
    weft_space_desc *spaces; // In the order of the snapshot's.
    size_t space_count;
    struct plan_copy plan;
    weft_tick_report report;
    weft_trace *trace;
};

struct sampler {
    bool wanted;
    uint64_t asked_ns;
    uint64_t due_ns;        // Until then, a running subject is not asked again.
    struct sample *fresh;   // Made, and not yet picked up.
    struct sample *current; // Under the subject's turn, and not the lock.
};

struct kept_tick {
    weft_snapshot *snapshot;
    size_t bytes; // Beyond those of the one before it.
};

/// Consecutive ticks, in a ring. Only whoever has the world changes it, under the lock.
struct history {
    bool on;
    const char *problem; // Why it went off, or NULL.
    struct kept_tick *ring;
    size_t oldest, count, bytes;
    uint64_t first_tick;
    uint64_t version; // The subject's, at the newest.
};

/// Work for whoever has the world. It is on the stack of the request that waits for it.
struct task {
    void (*run)(void *user);
    void *user;
    bool done;
};

/// A tick that is being traced. The program's own profiler still gets its zones.
struct tracing {
    weft_trace *trace; // NULL if there is none.
    weft_profiler own;
    uint64_t tick_token;
    struct token_pair *tokens;
    atomic_size_t token_count;
};

struct subject {
    struct hub *hub;
    char *name;        // Valid UTF-8.
    weft_sched *sched; // NULL for a save.
    weft_room room;    // Null unless it is one.

    /// Held by the one request that is using the subject, and taken before the hub's lock.
    uv_mutex_t turn;

    // Whoever has the world writes these, and any thread reads them.
    _Atomic uint64_t version; // Rises whenever the world may have changed.
    _Atomic uint64_t ticks_run, next_tick, entities, period_ns;
    atomic_bool paused, overloaded;
    _Atomic float tick_ms[CHART_TICKS], late_ms[CHART_TICKS]; // By `ticks_run`.

    atomic_bool attention;      // The next hook must take the lock. Written under it.
    _Atomic uint64_t unused_ns; // When its samples are to be dropped; 0 if it has none.

    // Under the hub's lock.
    TAILQ_ENTRY(subject) link;
    size_t references;
    atomic_bool ended; // A long request reads it without the lock.
    bool awaited;
    bool held; // A scheduler is to wait before its ticks, but for `steps` of them.
    uint64_t steps;
    struct task *task;
    struct sampler samplers[SAMPLE_KINDS];
    struct history history;

    // These belong to whoever has the world.
    bool edited;
    uint64_t began_ns;
    struct tracing tracing;
};

/// The inspector and each subject hold a reference, since rooms let go after it is destroyed.
struct hub {
    weft_runtime *runtime; // May be NULL. It must not be used once the hub is closed.
    bool starts_history;
    size_t history_bytes;

    uv_mutex_t lock;
    uv_cond_t changed;
    size_t references;
    bool closed;
    TAILQ_HEAD(, subject) subjects;
    size_t subject_count;
    atomic_size_t histories; // That are on, and share `history_bytes`.
};

#endif
