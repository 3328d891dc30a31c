// Inputs waiting for a tick, in two buffers of fixed size: senders fill one while the tick reads
// the other. The caller provides the lock.
#ifndef WEFT_RUNTIME_INBOX_H
#define WEFT_RUNTIME_INBOX_H

#include "runtime/env.h"

#include <weft/replay.h>

struct input_buffer {
    weft_input *inputs; ///< Their events follow the array.
    size_t count, bytes;
    bool overflowed;
};

struct inbox {
    size_t capacity, byte_capacity;
    struct input_buffer filling, taken;
};

/// Returns false if there is no memory. An inbox that failed, or is zeroed, may be freed.
bool weft__inbox_init(struct inbox *inbox, const struct env *env, size_t capacity,
                      size_t byte_capacity);
void weft__inbox_free(struct inbox *inbox, const struct env *env);

/// Copies the input, or returns false and sets `filling.overflowed`.
bool weft__inbox_put(struct inbox *inbox, const weft_input *input);

/// Swaps the buffers, and returns the filled one. It may be read without the lock until the next
/// take.
const struct input_buffer *weft__inbox_take(struct inbox *inbox);

#endif
