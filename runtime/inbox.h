// Inputs waiting for a tick, in two trays of fixed size: senders fill one while the tick reads the
// other. The caller provides the lock.
#ifndef WEFT_RUNTIME_INBOX_H
#define WEFT_RUNTIME_INBOX_H

#include "runtime/owner.h"

#include <weft/replay.h>

typedef struct Tray {
    weft_input *inputs; ///< Their events follow the array.
    size_t count, bytes;
    bool overflowed;
} Tray;

typedef struct Inbox {
    size_t capacity, byte_capacity;
    Tray filling, taken;
} Inbox;

/// After a failure, and when zeroed, it can be freed.
bool weft__inbox_init(Inbox *inbox, const Owner *owner, size_t capacity, size_t byte_capacity);
void weft__inbox_free(Inbox *inbox, const Owner *owner);

/// Copies the input, or returns false and sets `filling.overflowed`.
bool weft__inbox_put(Inbox *inbox, const weft_input *input);

/// Empties the inbox into a tray that lasts, without the lock, until the next take.
const Tray *weft__inbox_take(Inbox *inbox);

#endif
