// Reading the pieces of docs/formats.md from bytes that nobody trusts. The first failure is
// reported and kept, and every read after it gives zeros or NULL.
#ifndef WEFT_ECS_FORMAT_DECODER_H
#define WEFT_ECS_FORMAT_DECODER_H

#include "ecs/core/check.h"
#include "ecs/format/wire.h"

struct definition;
struct decoder_block;

/// The entities whose values are about to be read, `stride` apart; NULL if they have none.
struct owners {
    const weft_entity *at;
    size_t stride;
};

struct decoder {
    const weft_world *world; // Its types, allocator and diagnostics are used.
    const char *subject;     // What messages call the bytes.
    bool strict;             // A loss is a failure.
    /// A type that the world lacks is registered there as the bytes describe it. The world must be
    /// a schema world that is not yet shared.
    bool adopts;
    void (*on_change)(const weft_load_change *change, void *user);
    void *user;

    weft_status status;
    unsigned version;
    const unsigned char *start, *next, *end;
    uint64_t checksum;
    VEC(struct definition *) definitions;
    struct decoder_block *blocks;
    struct owners owners; // For the next weft__get_values() alone.
    uint64_t unfit;       // Values that did not fit.
    size_t tag_bytes, mask_bytes, watcher_bytes, system_bytes; // What those took of a snapshot.
};

/// Checks all that surrounds the body. The decoder has its `world` and `subject`.
void weft__decoder_begin(struct decoder *decoder, enum message message, const void *bytes,
                         size_t size);

void weft__decoder_free(struct decoder *decoder);

/// Zeroed memory that lasts as long as the decoder; NULL after any failure.
void *weft__decoder_take(struct decoder *decoder, size_t size);

COLD void weft__malformed(struct decoder *decoder, const char *fault);

/// These return whether the decoder is still good.
static inline bool require(struct decoder *decoder, bool holds, const char *fault) {
    if (!holds) weft__malformed(decoder, fault);
    return holds && !decoder->status;
}

static inline bool require_memory(struct decoder *decoder, bool granted) {
    if (!granted && !decoder->status)
        decoder->status = weft__no_memory(decoder->world, "read saved entities");
    return granted && !decoder->status;
}

static inline size_t bytes_left(const struct decoder *decoder) {
    return (size_t)(decoder->end - decoder->next);
}

/// Adds what has been read since `*left` was bytes_left() to `*total`, and starts again.
static inline void count_bytes(const struct decoder *decoder, size_t *left, size_t *total) {
    *total += *left - bytes_left(decoder);
    *left = bytes_left(decoder);
}

/// Requires that `count` things of at least `size` bytes each could still follow.
static inline bool require_room(struct decoder *decoder, uint64_t count, size_t size) {
    return require(decoder, !size || count <= bytes_left(decoder) / size,
                   "a size is greater than what follows it");
}

const void *weft__get_bytes(struct decoder *decoder, size_t size);
bool weft__get_u64s(struct decoder *decoder, uint64_t *to, size_t count);
uint64_t weft__get_number(struct decoder *decoder, uint64_t most);
const char *weft__get_name(struct decoder *decoder);

static inline uint64_t get_u64(struct decoder *decoder) {
    uint64_t value;
    return weft__get_u64s(decoder, &value, 1) ? value : 0;
}

/// A count of things that follow, each of at least `size` bytes.
static inline uint32_t get_count(struct decoder *decoder, uint32_t most, size_t size) {
    const uint64_t count = weft__get_number(decoder, most);
    return require_room(decoder, count, size) ? (uint32_t)count : 0;
}

#endif
