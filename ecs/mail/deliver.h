// Delivering a mailbox's letters, and dropping them when the tick ends.
#ifndef WEFT_ECS_MAIL_DELIVER_H
#define WEFT_ECS_MAIL_DELIVER_H

#include "ecs/mail/directory.h"
#include "ecs/storage/delivery.h"
#include "ecs/storage/stream.h"

static inline bool has_waiting_letters(const struct mailbox *box) {
    return box->cursor.next != box->cursor.stream->end;
}

struct waiting {
    char *letters;
    size_t count;
};

static inline struct waiting waiting_letters(const struct mailbox *box) {
    const struct stream *const stream = box->cursor.stream;
    const uint64_t first = box->cursor.next > stream->first ? box->cursor.next : stream->first;
    if (first == stream->end) return (struct waiting){0};
    return (struct waiting){stream_value(stream, first), stream->end - first};
}

/// Also counts those that went over the queue's capacity.
static inline void take_waiting_letters(struct mailbox *box) {
    const struct stream *const stream = box->cursor.stream;
    if (stream->first > box->cursor.next) box->dropped += stream->first - box->cursor.next;
    box->cursor.next = stream->end;
}

/// For a sync. The new delivery starts with what is unopened of an earlier one in this tick. With
/// no memory, the ctx fails and the letters go on waiting.
void weft__deliver(weft_ctx *ctx, struct mailbox *box, const struct directory *directory);

/// The same for letters that do not wait in the mailbox. Returns false if there is no memory.
bool weft__deliver_letters(weft_ctx *ctx, struct mailbox *box, const struct directory *directory,
                           const char *letters, size_t count);

enum { OPENED = 1 };

/// Adds to this tick's delivery the letters that came with entities from another tile. Each is
/// addressed to its entity, with the key 0 or OPENED. Returns false if there is no memory.
bool weft__add_delivered(weft_ctx *ctx, struct mailbox *box, const char *letters, size_t count);

/// Follows the tidying of the streams, and comes before the block pool is rewound.
void weft__mail_end_tick(weft_world *world);

#endif
