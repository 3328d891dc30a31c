// Delivering a mailbox's letters, and dropping them when the tick ends.
#ifndef WEFT_ECS_MAIL_DELIVER_H
#define WEFT_ECS_MAIL_DELIVER_H

#include "ecs/mail/directory.h"
#include "ecs/storage/delivery.h"

static inline bool has_waiting_letters(const struct mailbox *box) {
    return box->cursor.next != box->cursor.stream->end;
}

/// For a sync. The new delivery starts with what is unopened of an earlier one in this tick. With
/// no memory, the ctx fails and the letters go on waiting.
void weft__deliver(weft_ctx *ctx, struct mailbox *box, const struct directory *directory);

/// Follows the tidying of the streams, and comes before the block pool is rewound.
void weft__mail_end_tick(weft_world *world);

#endif
