// What a world knows of being a tile. The cluster that owns it fills this in.
#ifndef WEFT_ECS_CORE_TILING_H
#define WEFT_ECS_CORE_TILING_H

#include <weft/key.h>

struct stream;

/// A timer that a system has set or cancelled, whose letter is addressed by key.
struct keyed_timer {
    weft_key key;
    uint64_t id;
    uint64_t serial; // 0 for a cancel.
    uint64_t place;  // The system's, in the plan.
};

struct tiling {
    uint64_t key_seed;  // The cluster's, for weft_ctx_random_key().
    weft_key first_key; // Of those that the tile gives out.
    /// Runs in place of a lone world's sync.
    void (*sync)(weft_ctx *ctx);
    /// Calls for different streams may come at once. Returns false if there is no memory.
    bool (*note_timer)(struct tiling *tiling, const struct stream *stream,
                       struct keyed_timer timer);
};

#endif
