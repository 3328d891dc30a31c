// The start of every ctx, which the inline functions of other headers read. Programs have no need
// of it. Its layout is permanent.
#ifndef WEFT_CTX_HEAD_H
#define WEFT_CTX_HEAD_H

#include <weft/base.h>

/// Where the next event for the queue that the call last emitted to would go.
typedef struct weft_emitter {
    uint64_t queue;
    size_t size;
    char *next, *end;
} weft_emitter;

/// A resource that the call may use with no check but that of its size.
typedef struct weft_permit {
    uint64_t resource;             ///< 0 ends a list.
    uint32_t read_size, edit_size; ///< Each is the resource's size, or 0 if it may not.
    void *value;
} weft_permit;

typedef struct weft_ctx_head {
    void *user;
    weft_emitter emitter;
    const weft_permit *permits; ///< Not always all of them.
} weft_ctx_head;

#endif
