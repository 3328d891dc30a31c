// Event queues and removal logs. Every reader gets every entry once, in order.
//
// Calls that take a world or a reader follow the thread rules in world.h. Events are copied.
#ifndef WEFT_EVENTS_H
#define WEFT_EVENTS_H

#include <string.h>
#include <weft/ctx_head.h>
#include <weft/term.h>

WEFT_BEGIN_C

#define WEFT_MAX_QUEUE_CAPACITY 0x40000000u

/// Events are plain bytes; see weft_component_desc for the first four members.
typedef struct weft_queue_desc {
    const char *name;
    size_t size, alignment;
    weft_field fields[WEFT_MAX_FIELDS];
    /// The most unread events that are kept; default 1,048,576. Beyond it the oldest go, and each
    /// reader is told how many it lost.
    size_t capacity;
    const weft_detail *details; ///< See weft_component_desc.
} weft_queue_desc;

WEFT_API weft_queue weft_queue_register_sized(weft_world *world, const weft_queue_desc *desc,
                                              size_t desc_size);

/// Returns a null handle if the descriptor is bad or its name is taken.
WEFT_INLINE weft_queue weft_queue_register(weft_world *world, const weft_queue_desc *desc) {
    return weft_queue_register_sized(world, desc, sizeof *desc);
}

/// Registers a queue with no fields and the default capacity. WEFT_QUEUE names it after its type.
WEFT_API weft_queue weft_queue_register_plain(weft_world *world, const char *name, size_t size,
                                              size_t alignment);
#define WEFT_QUEUE(world, Type)                                                                    \
    weft_queue_register_plain(WEFT_PLAIN_TYPE(Type, world), #Type, sizeof(Type), WEFT_ALIGNOF(Type))

/// These act as their namesakes for components.
WEFT_API weft_queue weft_queue_find(const weft_world *world, const char *name);
WEFT_API weft_queue weft_queue_at(const weft_world *world, size_t index);
WEFT_API const weft_component_desc *weft_queue_describe(const weft_world *world, weft_queue queue);

/// How many events the queue holds for its slowest reader.
WEFT_API size_t weft_queue_depth(const weft_world *world, weft_queue queue);

/// Appends an event from outside a system. A reader made before the next tick still gets it.
WEFT_API weft_status weft_emit(weft_world *world, weft_queue queue, const void *event, size_t size);

/// Appends an event under weft_emits(). Readers later in the plan get it in this tick, and the
/// others in the next. The queue is never full. A pending entity of this call, in a WEFT_ENTITY
/// field, becomes the real one when its spawn applies; a reader before that gets a dead id.
WEFT_API weft_status weft_ctx_emit(weft_ctx *ctx, weft_queue queue, const void *event, size_t size);

/// A batch of entries, oldest first.
typedef struct weft_events {
    const void *values;
    const weft_entity *entities; ///< Whose values they were, in a removal log; else NULL.
    size_t count;
    uint64_t lost; ///< How many went over the queue's capacity since this reader last read.
} weft_events;

/// What has arrived since the system last ran; the same for all of its calls in a tick, and valid
/// until it ends. Running consumes the entries, whether or not it asks for them. A refused call
/// gives none.
WEFT_API weft_events weft_ctx_events(weft_ctx *ctx, weft_queue queue, size_t size);
WEFT_API weft_events weft_ctx_removed(weft_ctx *ctx, weft_component component, size_t size);

/// The host's place in a queue or a removal log. It does not affect systems or the hash.
typedef struct weft_reader weft_reader;

/// Takes weft_consumes() or weft_consumes_removed(). The reader lasts until it or its world is
/// destroyed. Logging the removals of a component with hooks needs its `copy`. NULL on failure.
WEFT_API weft_reader *weft_reader_create(weft_world *world, weft_term source);

/// Refused inside a hook or an iteration. NULL is ignored.
WEFT_API void weft_reader_destroy(weft_reader *reader);

/// Consumes what has arrived. It lasts until the next tick, restore, compaction or take from the
/// same source.
WEFT_API weft_events weft_reader_take(weft_reader *reader, size_t size);

/// For WEFT_EMIT alone: weft_ctx_emit(), without a call while there is room.
WEFT_INLINE weft_status weft_ctx_emit_inline(weft_ctx *ctx, weft_queue queue, const void *event,
                                             size_t size) {
    weft_emitter *const emitter = &((weft_ctx_head *)(void *)ctx)->emitter;
    char *const next = emitter->next;
    if (next == emitter->end || emitter->queue != queue.id || emitter->size != size) {
        return weft_ctx_emit(ctx, queue, event, size);
    }
    memcpy(next, event, size);
    emitter->next = next + size;
    return WEFT_OK;
}

WEFT_END_C

// WEFT_EMIT(ctx, queue, event) takes a variable or a literal.
#ifdef __cplusplus
extern "C++" {
template <class Type>
inline weft_status weft_ctx_emit_inline(weft_ctx *ctx, weft_queue queue, const Type &event) {
    return weft_ctx_emit_inline(ctx, queue, &event, sizeof event);
}
}
#define WEFT_EMIT(ctx, queue, ...) weft_ctx_emit_inline(ctx, queue, WEFT_PLAIN_VALUE(__VA_ARGS__))
#else
#define WEFT_EMIT(ctx, queue, ...)                                                                 \
    weft_ctx_emit_inline(ctx, queue, &(__VA_ARGS__), sizeof(__VA_ARGS__))
#endif

/// As WEFT_COMPONENT_OF, in C.
#define WEFT_QUEUE_OF(world, Type, type, ...)                                                      \
    weft_queue_register(                                                                           \
        world,                                                                                     \
        &(weft_queue_desc){WEFT_LAYOUT(Type), .fields = {WEFT_FIELDS(Type, type, __VA_ARGS__)}})

#endif
