// Timers: events and letters that arrive a number of ticks later.
//
// What is given `ticks` joins its queue, or its mailbox's waiting letters, as the tick that many
// after this one begins. Between ticks, "this one" is the next. Every tick of any of the world's
// schedulers counts, and 0 is an ordinary event or letter. Timers that are due together keep the
// order in which they were set, and come before that tick's own events.
//
// A timer's `id` is any number that the caller chooses to cancel it by, such as an entity. Many may
// share one. Waiting timers cost a tick nothing. The hash, snapshots and files cover them.
#ifndef WEFT_TIMER_H
#define WEFT_TIMER_H

#include <weft/mail.h>

WEFT_BEGIN_C

#define WEFT_MAX_DELAY ((uint64_t)1 << 48) ///< Ticks.
#define WEFT_MAX_TIMERS 0x40000000u        ///< Waiting in one queue or mailbox.

/// Under weft_emits(). Setting and cancelling take effect in (plan, view, recording) order, unless
/// the system fails. A pending entity of this call becomes the real one, as an `id` too.
WEFT_API weft_status weft_ctx_emit_after(weft_ctx *ctx, weft_queue queue, uint64_t ticks,
                                         uint64_t id, const void *event, size_t size);

/// Cancels each of the queue's waiting timers that has the id. There need be none.
WEFT_API weft_status weft_ctx_cancel_events(weft_ctx *ctx, weft_queue queue, uint64_t id);

/// The same two from outside a system. They follow the thread rules in world.h.
WEFT_API weft_status weft_emit_after(weft_world *world, weft_queue queue, uint64_t ticks,
                                     uint64_t id, const void *event, size_t size);
WEFT_API weft_status weft_cancel_events(weft_world *world, weft_queue queue, uint64_t id);

/// Under weft_sends(). A letter whose recipient has died meanwhile is dropped and counted.
WEFT_API weft_status weft_ctx_send_after(weft_ctx *ctx, weft_mailbox box, uint64_t ticks,
                                         uint64_t id, weft_entity to, const void *value,
                                         size_t size);
WEFT_API weft_status weft_ctx_send_key_after(weft_ctx *ctx, weft_mailbox box, uint64_t ticks,
                                             uint64_t id, weft_key to, const void *value,
                                             size_t size);

/// Cancels the timed letters that have the id, among those that were addressed in just this way.
WEFT_API weft_status weft_ctx_cancel_mail(weft_ctx *ctx, weft_mailbox box, weft_entity to,
                                          uint64_t id);
WEFT_API weft_status weft_ctx_cancel_mail_key(weft_ctx *ctx, weft_mailbox box, weft_key to,
                                              uint64_t id);

/// These count the waiting timers, or give 0 on failure.
WEFT_API size_t weft_queue_timers(const weft_world *world, weft_queue queue);
WEFT_API size_t weft_mailbox_timers(const weft_world *world, weft_mailbox box);

WEFT_END_C

// WEFT_EMIT_AFTER(ctx, queue, ticks, id, event) and WEFT_SEND_AFTER(ctx, box, ticks, id, entity,
// value) take a variable or a literal.
#ifdef __cplusplus
extern "C++" {
template <class Type>
inline weft_status weft_ctx_emit_after(weft_ctx *ctx, weft_queue queue, uint64_t ticks, uint64_t id,
                                       const Type &event) {
    return weft_ctx_emit_after(ctx, queue, ticks, id, &event, sizeof event);
}
template <class Type>
inline weft_status weft_ctx_send_after(weft_ctx *ctx, weft_mailbox box, uint64_t ticks, uint64_t id,
                                       weft_entity to, const Type &value) {
    return weft_ctx_send_after(ctx, box, ticks, id, to, &value, sizeof value);
}
}
#define WEFT_EMIT_AFTER(ctx, queue, ticks, id, ...)                                                \
    weft_ctx_emit_after(ctx, queue, ticks, id, WEFT_PLAIN_VALUE(__VA_ARGS__))
#define WEFT_SEND_AFTER(ctx, box, ticks, id, entity, ...)                                          \
    weft_ctx_send_after(ctx, box, ticks, id, entity, WEFT_PLAIN_VALUE(__VA_ARGS__))
#else
#define WEFT_EMIT_AFTER(ctx, queue, ticks, id, ...)                                                \
    weft_ctx_emit_after(ctx, queue, ticks, id, &(__VA_ARGS__), sizeof(__VA_ARGS__))
#define WEFT_SEND_AFTER(ctx, box, ticks, id, entity, ...)                                          \
    weft_ctx_send_after(ctx, box, ticks, id, entity, &(__VA_ARGS__), sizeof(__VA_ARGS__))
#endif

#endif
