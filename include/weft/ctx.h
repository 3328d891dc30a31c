// What a running system may do through its ctx.
//
// Undeclared access and bad arguments fail the system for this tick: its other views still run, but
// its commands and events are dropped. A parallel call is a view or a range of parallel work. It
// may write only its own rows, and may not read by id what its pass writes.
//
// A ctx lasts for the call that got it, on that call's thread, and is never NULL: that is not
// checked. A `size` is that of the registered type, and is checked; the macros supply it.
#ifndef WEFT_CTX_H
#define WEFT_CTX_H

#include <weft/ctx_head.h>
#include <weft/entity.h>
#include <weft/query.h>

WEFT_BEGIN_C

/// The `user` of the system, pass, query or iteration that made this call.
WEFT_INLINE void *weft_ctx_user(const weft_ctx *ctx) {
    return ((const weft_ctx_head *)(const void *)ctx)->user;
}

/// The tick's time step. This and the tick number are 0 in a ctx that belongs to no system.
WEFT_API double weft_ctx_dt(const weft_ctx *ctx);

/// The sum of the time steps since the system last ran, this tick's included.
WEFT_API double weft_ctx_elapsed(const weft_ctx *ctx);

/// The scheduler's tick number, from 0.
WEFT_API uint64_t weft_ctx_tick(const weft_ctx *ctx);

/// Fails the system for this tick. The message is copied.
WEFT_API void weft_ctx_fail(weft_ctx *ctx, const char *message);

/// The world, in the serial part of an exclusive phase and in hooks. Elsewhere this is a violation,
/// and the world that it returns refuses every call.
WEFT_API weft_world *weft_ctx_world(weft_ctx *ctx);

/// 64 random bits that depend only on the world's seed, the tick, the system's name, the entity
/// (or any other key) and `draw`, which tells several numbers for one entity apart.
WEFT_API uint64_t weft_ctx_random(const weft_ctx *ctx, weft_entity entity, uint32_t draw);

/// Uninitialised memory, aligned to 64, that lasts until the tick ends. Returns NULL, and fails the
/// system, if there is none.
WEFT_API void *weft_ctx_scratch(weft_ctx *ctx, size_t size);

/// The system's locals, aligned to 64. Editing is refused in parallel calls and in `should_run`. A
/// refused call here or for a resource returns scratch memory, even once the allocator has none.
WEFT_API const void *weft_ctx_locals(weft_ctx *ctx, size_t size);
WEFT_API void *weft_ctx_edit_locals(weft_ctx *ctx, size_t size);
#define WEFT_LOCALS(ctx, Type) ((const Type *)weft_ctx_locals(ctx, sizeof(Type)))
#define WEFT_EDIT_LOCALS(ctx, Type) ((Type *)weft_ctx_edit_locals(ctx, sizeof(Type)))

/// A declared resource. The parallel passes and ranges of a `.run` system may edit disjoint parts;
/// a parallel query system may edit only in its `.reduce.finish`.
WEFT_API const void *weft_ctx_resource(weft_ctx *ctx, weft_resource resource, size_t size);
WEFT_API void *weft_ctx_edit_resource(weft_ctx *ctx, weft_resource resource, size_t size);
#define WEFT_CTX_RESOURCE(ctx, Type, resource)                                                     \
    ((const Type *)weft_ctx_resource_inline(ctx, resource, sizeof(Type), false))
#define WEFT_CTX_EDIT_RESOURCE(ctx, Type, resource)                                                \
    ((Type *)weft_ctx_resource_inline(ctx, resource, sizeof(Type), true))

/// For those two macros alone: it saves the call, which is much of a tiny system's cost.
WEFT_INLINE void *weft_ctx_resource_inline(weft_ctx *ctx, weft_resource resource, size_t size,
                                           bool edit) {
    const weft_permit *permit = ((const weft_ctx_head *)(const void *)ctx)->permits;
    do {
        if (permit->resource == resource.id && size &&
            size == (edit ? permit->edit_size : permit->read_size))
            return permit->value;
    } while (permit++->resource);
    return edit ? weft_ctx_edit_resource(ctx, resource, size)
                : (void *)(uintptr_t)weft_ctx_resource(ctx, resource, size);
}

// By id, under world-wide access in `.access`. These act as their namesakes in entity.h. A
// query's terms do not count here, even for its own rows.

WEFT_API const void *weft_ctx_get(weft_ctx *ctx, weft_entity entity, weft_component component,
                                  size_t size);
WEFT_API const void *weft_ctx_get_raw(weft_ctx *ctx, weft_entity entity, weft_component component,
                                      size_t size);
WEFT_API void *weft_ctx_edit(weft_ctx *ctx, weft_entity entity, weft_component component,
                             size_t size);
#define WEFT_CTX_GET(ctx, entity, Type, component)                                                 \
    ((const Type *)weft_ctx_get(ctx, entity, component, sizeof(Type)))
#define WEFT_CTX_GET_RAW(ctx, entity, Type, component)                                             \
    ((const Type *)weft_ctx_get_raw(ctx, entity, component, sizeof(Type)))
#define WEFT_CTX_EDIT(ctx, entity, Type, component)                                                \
    ((Type *)weft_ctx_edit(ctx, entity, component, sizeof(Type)))

WEFT_API weft_presence weft_ctx_presence_of(weft_ctx *ctx, weft_entity entity,
                                            weft_component component);
WEFT_API weft_status weft_ctx_enable(weft_ctx *ctx, weft_entity entity, weft_component component);
WEFT_API weft_status weft_ctx_disable(weft_ctx *ctx, weft_entity entity, weft_component component);

/// Under weft_reads_stamp(): when the value was last written, or 0 if it is absent. Values older
/// than the component's first stamp reader carry the stamp of its arrival.
WEFT_API uint64_t weft_ctx_stamp(weft_ctx *ctx, weft_entity entity, weft_component component);

/// The stamp that this system's writes get in this tick.
WEFT_API uint64_t weft_ctx_own_stamp(const weft_ctx *ctx);

// Under weft_reads_topology(). A component that is present counts, enabled or not.

WEFT_API bool weft_ctx_alive(weft_ctx *ctx, weft_entity entity);
WEFT_API bool weft_ctx_active(weft_ctx *ctx, weft_entity entity);
WEFT_API bool weft_ctx_present(weft_ctx *ctx, weft_entity entity, weft_component component);
WEFT_API bool weft_ctx_has_tag(weft_ctx *ctx, weft_entity entity, weft_tag tag);

// Commands need no declaration. They apply at the end of the stage, or before a system that sets
// `.flush`, in (plan, view, recording) order. One on a dead entity is dropped and counted. Values
// are copied. The status is that of recording; a failure to apply is the tick's.

/// Returns a pending entity, or 0. It is good for this call's later commands, also inside their
/// values' WEFT_ENTITY fields, and for its events, letters and timers. Anywhere else it is dead.
WEFT_API weft_entity weft_cmd_spawn(weft_ctx *ctx, const weft_value *values, size_t value_count);
#define WEFT_CMD_SPAWN(ctx, ...) WEFT_WITH_VALUES(weft_cmd_spawn, ctx, __VA_ARGS__)

/// For weft_cmd_set() alone.
WEFT_API weft_status weft_cmd_set_unpacked(weft_ctx *ctx, weft_entity entity,
                                           weft_component component, const void *data, size_t size);

WEFT_API weft_status weft_cmd_despawn(weft_ctx *ctx, weft_entity entity);
WEFT_INLINE weft_status weft_cmd_set(weft_ctx *ctx, weft_entity entity, weft_value value) {
    return weft_cmd_set_unpacked(ctx, entity, value.component, value.data, value.size);
}
WEFT_API weft_status weft_cmd_add(weft_ctx *ctx, weft_entity entity, weft_component component);
WEFT_API weft_status weft_cmd_remove(weft_ctx *ctx, weft_entity entity, weft_component component);
WEFT_API weft_status weft_cmd_enable(weft_ctx *ctx, weft_entity entity, weft_component component);
WEFT_API weft_status weft_cmd_disable(weft_ctx *ctx, weft_entity entity, weft_component component);
WEFT_API weft_status weft_cmd_set_active(weft_ctx *ctx, weft_entity entity, bool active);
WEFT_API weft_status weft_cmd_tag_add(weft_ctx *ctx, weft_entity entity, weft_tag tag);
WEFT_API weft_status weft_cmd_tag_remove(weft_ctx *ctx, weft_entity entity, weft_tag tag);

/// Folds the views' partials (weft_view_partial()) in view order, so that a float sum has the same
/// bits at any worker count. The total starts as the first partial, or zeroed if there is none.
/// Partials and the total are aligned to 64.
typedef struct weft_reduce {
    size_t size;
    void (*fold)(void *total, const void *partial, void *user);
    /// Called once after the last view, not in parallel. Optional in a pass.
    void (*finish)(weft_ctx *ctx, const void *total);
} weft_reduce;

typedef struct weft_pass_desc {
    weft_each_fn *each;
    const weft_query *query; ///< Default: the system's own; else one named by weft_uses_query().
    void *user;              ///< weft_ctx_user() in the pass; default: the caller's.
    bool parallel;
    bool ordinals;  ///< Counts the rows first, so that parallel views know weft_view_ordinal().
    uint32_t grain; ///< The most rows in a view; default: the system's, else a chunk.
    weft_reduce reduce;
    void *total; ///< Gets the reduction's result, unless it is NULL.
} weft_pass_desc;

WEFT_API weft_status weft_ctx_pass_sized(weft_ctx *ctx, const weft_pass_desc *desc,
                                         size_t desc_size);

/// Visits a query's matches, and returns when all views have ended, with their first failure.
WEFT_INLINE weft_status weft_ctx_pass(weft_ctx *ctx, const weft_pass_desc *desc) {
    return weft_ctx_pass_sized(ctx, desc, sizeof *desc);
}

/// The number of rows that a pass over the query (NULL: the system's own) would visit now.
WEFT_API size_t weft_ctx_count(weft_ctx *ctx, const weft_query *query);

typedef void weft_ctx_range_fn(weft_ctx *ctx, size_t begin, size_t end, void *arg);

/// Calls `range` in parallel for runs of `grain` indices (0: a 256th of the count), each with a ctx
/// of its own, and returns when all have ended. Their commands and events take effect in index
/// order.
WEFT_API weft_status weft_ctx_for(weft_ctx *ctx, size_t count, size_t grain,
                                  weft_ctx_range_fn *range, void *arg);

WEFT_END_C

#endif
