// One call's context: whose it is, what it may do, and where its output goes.
#ifndef WEFT_ECS_CALL_CTX_H
#define WEFT_ECS_CALL_CTX_H

#include "ecs/storage/watch.h"

enum ctx_mode {
    CTX_WHOLE = 1,       // Needs no declarations.
    CTX_OWNER = 2,       // Nothing else is running, and this thread owns the world.
    CTX_PARALLEL = 4,    // Other calls of the same system may be running.
    CTX_OWN_ROWS = 8,    // Within a parallel query system's view.
    CTX_SHOULD_RUN = 16, // In `should_run`.
    CTX_BY_DEPTH = 32,   // Within a pass by depth; `source` and `target` are set.
    CTX_RUNNING = 64,    // Within a system's turn in a tick, not one of its hooks.
    CTX_BY_LEVEL = 128,  // Within a view of a pass by depth; `tree` and `depth` are set.
};

struct output;
struct searcher;

struct weft_ctx {
    weft_ctx_head head;
    weft_world *world;
    struct system_state *system;
    struct thread_state *thread;
    const weft_ctx *parent;  // The call whose pass or range this is.
    const weft_query *query; // Whose view this call has, or NULL.
    struct output *output;   // Made when first needed.
    struct output *gathered; // In a pass: the first that this ctx handed in.
    uint64_t identity;       // Tells it from its parent's other calls, on any number of workers.
    uint64_t rows;           // Visited by its passes.
    uint32_t passes;
    uint32_t mode;
    weft_status status;          // Its first failure.
    uint32_t found_room;         // In its searcher's list; 0 until it has one.
    struct searcher *searcher;   // The memory of its searches.
    const weft_entity *entities; // Its view's, if it has a query; the first is its identity.
    union {
        struct {
            weft_entity source, target; // The end of a pair that it may edit, and the other.
        };
        struct {
            const struct relation *tree;
            uint32_t depth;
        };
    };
};

/// `should_run` and parallel views get none, since they may not edit what their system may.
ALWAYS_INLINE const weft_permit *permits_for(const struct system_state *system, uint32_t mode) {
    return system->permits + (mode & (CTX_SHOULD_RUN | CTX_OWN_ROWS) ? PERMITS : 0);
}

/// Leaves `searcher`, `entities` and what follows that unset.
ALWAYS_INLINE void ctx_init(weft_ctx *ctx, weft_world *world, struct system_state *system,
                            struct thread_state *thread, void *user, uint32_t mode) {
    ctx->head.emitter.next = ctx->head.emitter.end = NULL;
    ctx->world = world;
    ctx->system = system;
    ctx->thread = thread;
    ctx->head.user = user;
    ctx->head.permits = permits_for(system, mode);
    ctx->parent = NULL;
    ctx->query = NULL;
    ctx->output = NULL;
    ctx->identity = ctx->rows = 0;
    ctx->passes = 0;
    ctx->mode = mode;
    ctx->status = WEFT_OK;
    ctx->found_room = 0;
}

/// Makes a ctx for any number of a pass's or a job's calls on one thread.
ALWAYS_INLINE void child_init(weft_ctx *child, const weft_ctx *parent, struct thread_state *thread,
                              void *user, uint32_t mode) {
    ctx_init(child, parent->world, parent->system, thread, user, mode);
    child->parent = parent;
    child->gathered = NULL;
}

static inline uint64_t tick_of(const weft_ctx *ctx) {
    return ctx->system->sched ? ctx->system->sched->tick : 0;
}

/// The mode of the calls that a parallel pass or range of this ctx makes.
static inline uint32_t parallel_mode(const weft_ctx *ctx) {
    return (ctx->mode & ~(uint32_t)(CTX_OWNER | CTX_BY_DEPTH | CTX_BY_LEVEL)) | CTX_PARALLEL;
}

static inline const struct grant *grant_for(const struct system_state *system, uint64_t id) {
    for (uint32_t i = 0; i < system->grants.count; i++) {
        if (system->grants.at[i].id == id) return &system->grants.at[i];
    }
    return NULL;
}

static inline uint64_t stamp_of(const weft_ctx *ctx) {
    return ctx->mode & CTX_WHOLE ? ctx->world->clock
                                 : ctx->system->sched->stamp_base + ctx->system->rank;
}

/// Describes a write that the call is about to make.
static inline struct writer writer_of(const weft_ctx *ctx) {
    const struct system_state *const system = ctx->system;
    if (ctx->mode & CTX_OWNER) advance_clock(ctx->world, 1);
    return (struct writer){stamp_of(ctx), system->ignore_own_changes ? system->query : NULL, true,
                           0};
}

#endif
