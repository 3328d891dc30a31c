// The workers of one scheduler: a queue of ready work, and executor tasks that come to empty it.
//
// The team is the reference-counted ticket that tasks hold. A task that finds nothing ready
// returns, and one that starts after the scheduler is gone finds nothing, so nobody ever waits for
// a task that has not started.
#ifndef WEFT_SCHED_CORE_WORKERS_H
#define WEFT_SCHED_CORE_WORKERS_H

#include <weft/executor.h>

#include "ecs/core/state.h"

/// A lane that can call on a team.
struct seat {
    _Alignas(CACHE_LINE) struct lane lane;
    struct team *team;
    uint32_t index;
    bool taken;
    uintptr_t thread; // The last to sit here, which gets the same chunks again.
};

/// A node of the plan, which one worker takes, or an invitation to share a job.
struct work {
    struct work *next, *previous;
    void (*run)(struct work *work, struct seat *seat);
    uint32_t seats;     // How many more may take it.
    atomic_uint inside; // Of a shared job: who has taken it, and has not left.
    bool shared;
    bool pinned;        // For the ticking thread only.
    weft_latch *waiter; // Of a shared job: its owner, if asleep.
};

/// Every seat's lane is a copy of `lane`. Returns NULL if there is no memory.
struct team *weft__team_create(const weft_executor *executor, const struct lane *lane);
void weft__team_release(struct team *team);

/// The ticking thread's.
struct seat *weft__team_first_seat(struct team *team);
uint32_t weft__team_size(const struct team *team);

/// Queues a list of nodes, linked by `next`.
void weft__team_post(struct team *team, struct work *nodes);

/// For the ticking thread: runs `first`, which may be NULL, then works until no node is queued or
/// running.
void weft__team_work(struct team *team, struct work *first);

/// Runs the work here and on up to `work->seats` other workers, and returns when all have left it.
void weft__team_share(struct seat *seat, struct work *work);

/// A lane's `spread` (spread.c).
void weft__team_spread(struct lane *lane, struct job *job, uint64_t cost_ns);

#endif
