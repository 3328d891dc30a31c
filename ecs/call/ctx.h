// One call's context: whose it is, what it may do, and where its output goes.
#ifndef WEFT_ECS_CALL_CTX_H
#define WEFT_ECS_CALL_CTX_H

#include "ecs/core/check.h"
#include "ecs/storage/watch.h"

enum ctx_mode {
    CTX_WHOLE = 1,       // Needs no declarations.
    CTX_OWNER = 2,       // Nothing else is running, and this thread owns the world.
    CTX_PARALLEL = 4,    // Other calls of the same system may be running.
    CTX_OWN_ROWS = 8,    // Within a parallel query system's view.
    CTX_SHOULD_RUN = 16, // In `should_run`.
    CTX_BY_DEPTH = 32,   // Within a pass by depth; `source` and `target` are set.
    CTX_RUNNING = 64,    // Within a system's turn in a tick, not one of its hooks.
};

struct weft_ctx {
    weft_ctx_head head;
    weft_world *world;
    struct system_state *system;
    struct thread_state *thread;
    const weft_ctx *parent;  // The call whose pass or range this is.
    const weft_query *query; // Whose view this call has, or NULL.
    struct output *output;   // Made when first needed.
    uint64_t identity;       // Tells it from its parent's other calls, on any number of workers.
    uint64_t rows;           // Visited by its passes.
    uint32_t passes;
    uint32_t mode;
    weft_status status;          // Its first failure.
    const weft_entity *entities; // Its view's, if it has a query; the first is its identity.
    weft_entity source, target;
};

/// `should_run` and parallel views get none, since they may not edit what their system may.
ALWAYS_INLINE const weft_permit *permits_for(const struct system_state *system, uint32_t mode) {
    return system->permits + (mode & (CTX_SHOULD_RUN | CTX_OWN_ROWS) ? PERMITS : 0);
}

/// Leaves `entities`, `source` and `target` unset.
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
}

/// The mode of the calls that a parallel pass or range of this ctx makes.
static inline uint32_t parallel_mode(const weft_ctx *ctx) {
    return (ctx->mode & ~(uint32_t)(CTX_OWNER | CTX_BY_DEPTH)) | CTX_PARALLEL;
}

/// Fails the call, and returns the status. The message follows the system's name.
COLD PRINTF(3) weft_status
    weft__violate(weft_ctx *ctx, weft_status status, const char *format, ...);
COLD weft_status weft__violate_size(weft_ctx *ctx, const struct type *type, size_t size);
COLD weft_status weft__violate_handle(weft_ctx *ctx, enum kind kind, uint64_t id);
COLD weft_status weft__violate_should_run(weft_ctx *ctx);

/// Zeroed memory for a refused call to return, since its caller will not check.
COLD void *weft__dummy_buffer(weft_ctx *ctx, size_t size);

static inline const struct grant *grant_for(const struct system_state *system, uint64_t id) {
    for (uint32_t i = 0; i < system->grants.count; i++) {
        if (system->grants.at[i].id == id) return &system->grants.at[i];
    }
    return NULL;
}

COLD weft_status weft__refuse(weft_ctx *ctx, enum kind kind, uint64_t id, enum right right);

/// Checks that the handle is good, and that the system declares the right to it.
static inline weft_status check_right(weft_ctx *ctx, enum kind kind, uint64_t id,
                                      enum right right) {
    const struct grant *const grant = grant_for(ctx->system, id);
    if (LIKELY(grant && grant->rights & right && grant->kind == kind &&
               !(ctx->mode & CTX_SHOULD_RUN)))
        return WEFT_OK;
    if (ctx->mode & CTX_WHOLE && !(ctx->mode & CTX_SHOULD_RUN) && is_handle(ctx->world, kind, id))
        return WEFT_OK;
    return weft__refuse(ctx, kind, id, right);
}

/// Whether a parallel pass around this call has any of these rights to the component.
bool weft__pass_holds(const weft_ctx *ctx, uint32_t component, uint32_t rights);

static inline uint64_t stamp_of(const weft_ctx *ctx) {
    return ctx->mode & CTX_WHOLE ? ctx->world->clock
                                 : ctx->system->sched->stamp_base + ctx->system->rank;
}

/// Describes a write that the call is about to make.
static inline struct writer writer_of(const weft_ctx *ctx) {
    const struct system_state *const system = ctx->system;
    if (ctx->mode & CTX_OWNER) ctx->world->clock++;
    return (struct writer){stamp_of(ctx), system->ignore_own_changes ? system->query : NULL, true};
}

/// A direct toggle of a present component, which has been checked.
weft_status weft__ctx_toggle(weft_ctx *ctx, struct place place, uint32_t column, bool enable);

#endif
