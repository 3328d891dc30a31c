// Systems and schedulers, as far as the world knows them (system_state.c).
#ifndef WEFT_ECS_CORE_SCHEDULER_STATE_H
#define WEFT_ECS_CORE_SCHEDULER_STATE_H

#include <weft/ecs.h>

#include "ecs/base/memory.h"
#include "ecs/core/kind.h"

struct cursor;
struct locals_type;

/// World-wide access to one registered thing.
struct grant {
    uint64_t id;
    enum kind kind;
    uint32_t rights;
    void *value;           // A resource's value, or NULL.
    uint32_t size;         // The size of that value.
    struct cursor *cursor; // For a queue that it reads, or a component whose removals it does.
    bool wakes;            // Unread entries make it run.
};

/// How long a system's parallel work took, when it is timed.
struct parallel_time {
    uint64_t wall_ns, work_ns, span_ns;
};

enum { MAX_SYNC_ITEMS = 8 };

struct sync_total {
    weft_resource part, sum;
    void (*fold)(void *total, const void *part, void *user);
};

/// What a sync builds, delivers and folds (sync.c).
struct sync {
    uint32_t space_count, mailbox_count, total_count;
    weft_space spaces[MAX_SYNC_ITEMS];
    weft_mailbox mailboxes[MAX_SYNC_ITEMS];
    struct sync_total totals[MAX_SYNC_ITEMS];
};

enum { PERMITS = 3 };

/// A system's identity, rights and lasting state. The scheduler embeds it.
struct system_state {
    // A quick turn reads only up to the first permit.
    const char *name;
    void *user;
    double elapsed; // The time steps of the ticks that have skipped it since it last ran.

    weft_permit permits[PERMITS + 1]; // For its first few resources; the last is always empty.
    weft_query *query;                // May be NULL.
    VEC(struct grant) grants;
    uint32_t mode; // The `enum ctx_mode` flags of its calls.
    uint32_t grain;
    uint32_t rank; // Its place in the plan.
    uint32_t cursor_count;
    uint64_t cost_ns;   // The work of its last timed turn; UINT64_MAX until there is one.
    weft_status status; // Its first failure in this tick, or its commands'.
    uint64_t commands_dropped;
    bool timed;         // The present turn is being timed.
    bool out_of_memory; // Some call found no memory, which another failure must not hide.
    bool ignore_own_changes;
    bool reads_topology;
    VEC(weft_query *) queries; // Those that it declares with weft_uses_query().
    struct sched_state *sched;
    uint64_t name_hash;
    void *locals;
    size_t locals_size;
    struct locals_type *locals_type; // A reference; NULL unless it has fields or details.
    weft_run_fn *on_restore;
    struct sync *sync; // NULL unless it is one.
    struct parallel_time parallel_time;
};

/// A scheduler, as far as the world knows it.
struct sched_state {
    const char *name;
    uint64_t serial; // Its place in the creation order of the world's queries and schedulers.
    uint64_t tick;
    double dt;
    uint64_t stamp_base; // The stamp of a running system's writes is this plus its rank.
    VEC(struct system_state *) systems; // In the order they were added.
    bool unranked;                      // Call `rank` before relying on the systems' ranks.
    weft_status (*rank)(struct sched_state *sched);
};

#endif
