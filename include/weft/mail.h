// Mail: any system sends a value to any entity, and a later one opens each row's own letters.
//
// A letter waits for its mailbox's next sync (sched.h), and can be opened from then until that tick
// ends. An entity's letters are in (plan, view, sending) order. Waiting letters are the events of a
// queue with the mailbox's name, so the hash, snapshots and files cover them.
#ifndef WEFT_MAIL_H
#define WEFT_MAIL_H

#include <weft/events.h>
#include <weft/key.h>
#include <weft/view.h>

WEFT_BEGIN_C

/// An `id` of 0 is null.
typedef struct weft_mailbox {
    uint64_t id;
} weft_mailbox;

/// Letters are plain bytes; see weft_component_desc.
typedef struct weft_mailbox_desc {
    const char *name; ///< No queue may have it.
    size_t size, alignment;
    weft_field fields[WEFT_MAX_FIELDS]; ///< The address takes two, so the last two must be unused.
    const weft_detail *details;
} weft_mailbox_desc;

WEFT_API weft_mailbox weft_mailbox_register_sized(weft_world *world, const weft_mailbox_desc *desc,
                                                  size_t desc_size);

/// Returns a null handle if the descriptor is bad or its name is taken. Refused during a tick.
WEFT_INLINE weft_mailbox weft_mailbox_register(weft_world *world, const weft_mailbox_desc *desc) {
    return weft_mailbox_register_sized(world, desc, sizeof *desc);
}

/// Registers a mailbox with no fields. WEFT_MAILBOX names it after its type.
WEFT_API weft_mailbox weft_mailbox_register_plain(weft_world *world, const char *name, size_t size,
                                                  size_t alignment);
#define WEFT_MAILBOX(world, Type)                                                                  \
    weft_mailbox_register_plain(WEFT_PLAIN_TYPE(Type, world), #Type, sizeof(Type),                 \
                                WEFT_ALIGNOF(Type))

/// Returns a null handle, quietly, if there is none of that name.
WEFT_API weft_mailbox weft_mailbox_find(const weft_world *world, const char *name);

/// Counts the letters that had no living recipient, or were unopened when their tick ended, since
/// the mailbox was registered. A restore does not change it.
WEFT_API uint64_t weft_mailbox_dropped(const weft_world *world, weft_mailbox box);

/// For a system's `.access`: allows sending. Senders conflict only with the mailbox's syncs.
WEFT_INLINE weft_term weft_sends(weft_mailbox box) {
    return weft_term_of(WEFT_TERM_SENDS, box.id);
}

/// For a query with neither hooks nor `.changed`: matches where letters have been delivered. If no
/// sync delivers them before the system, compiling the plan reports WEFT_ERR_ORDER, but succeeds.
WEFT_INLINE weft_term weft_opens(weft_mailbox box) {
    return weft_term_of(WEFT_TERM_OPENS, box.id);
}

/// Sends a copy of the value to an entity, or to the one that has the key when the letter is
/// delivered. Like its events, a failed system's letters are never sent. A pending entity of this
/// call becomes the real one, as the recipient or in a WEFT_ENTITY field.
WEFT_API weft_status weft_ctx_send(weft_ctx *ctx, weft_mailbox box, weft_entity to,
                                   const void *value, size_t size);
WEFT_API weft_status weft_ctx_send_key(weft_ctx *ctx, weft_mailbox box, weft_key to,
                                       const void *value, size_t size);

/// Opens a row's letters, for a weft_opens() term. They last until the tick ends, and every system
/// that opens them gets them all. A refused call gives none.
WEFT_API weft_events weft_view_mail(const weft_view *view, size_t term, size_t row, size_t size);

/// For WEFT_SEND and WEFT_SEND_KEY alone: it saves the call while there is room. One of `entity`
/// and `key` is 0.
WEFT_INLINE weft_status weft_ctx_send_inline(weft_ctx *ctx, weft_mailbox box, weft_entity entity,
                                             weft_key key, const void *value, size_t size) {
    weft_emitter *const emitter = &((weft_ctx_head *)(void *)ctx)->emitter;
    char *const next = emitter->next;
    if (next == emitter->end || emitter->queue != box.id || emitter->size != size) {
        return key ? weft_ctx_send_key(ctx, box, key, value, size)
                   : weft_ctx_send(ctx, box, entity, value, size);
    }
    const uint64_t address[2] = {entity, key};
    memcpy(next, address, sizeof address);
    memcpy(next + sizeof address, value, size);
    emitter->next = next + sizeof address + size;
    return WEFT_OK;
}

WEFT_END_C

// WEFT_SEND(ctx, box, entity, value) and WEFT_SEND_KEY(ctx, box, key, value) take a variable or a
// literal.
#ifdef __cplusplus
extern "C++" {
template <class Type>
inline weft_status weft_ctx_send_inline(weft_ctx *ctx, weft_mailbox box, weft_entity entity,
                                        weft_key key, const Type &value) {
    return weft_ctx_send_inline(ctx, box, entity, key, &value, sizeof value);
}
}
#define WEFT_SEND(ctx, box, entity, ...)                                                           \
    weft_ctx_send_inline(ctx, box, entity, 0, WEFT_PLAIN_VALUE(__VA_ARGS__))
#define WEFT_SEND_KEY(ctx, box, key, ...)                                                          \
    weft_ctx_send_inline(ctx, box, 0, key, WEFT_PLAIN_VALUE(__VA_ARGS__))
#else
#define WEFT_SEND(ctx, box, entity, ...)                                                           \
    weft_ctx_send_inline(ctx, box, entity, 0, &(__VA_ARGS__), sizeof(__VA_ARGS__))
#define WEFT_SEND_KEY(ctx, box, key, ...)                                                          \
    weft_ctx_send_inline(ctx, box, 0, key, &(__VA_ARGS__), sizeof(__VA_ARGS__))
#endif

/// As WEFT_COMPONENT_OF, in C.
#define WEFT_MAILBOX_OF(world, Type, type, ...)                                                    \
    weft_mailbox_register(                                                                         \
        world,                                                                                     \
        &(weft_mailbox_desc){WEFT_LAYOUT(Type), .fields = {WEFT_FIELDS(Type, type, __VA_ARGS__)}})

#endif
