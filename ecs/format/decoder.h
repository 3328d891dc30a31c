// Reading the pieces of docs/formats.md from bytes that nobody trusts. The first failure is
// reported and kept, and every read after it gives zeros or NULL.
#ifndef WEFT_ECS_FORMAT_DECODER_H
#define WEFT_ECS_FORMAT_DECODER_H

#include "ecs/core/check.h"
#include "ecs/format/wire.h"

/// Bytes of a written value that go to a field.
struct step {
    uint32_t from, to, size, element;
};

/// A tag, or a type and the way from its written values to the world's.
struct definition {
    const char *name; // In the input.
    uint32_t number;  // Its place among the definitions.
    enum kind kind;
    const struct type *type; // NULL for a tag.
    enum form form;
    bool direct;       // Written values are the world's, byte for byte.
    size_t least_size; // Of a written value; its size, unless the form is FORM_SAVED.
    VEC(struct step) steps;
};

struct decoder {
    const weft_world *world; // Its types, allocator and diagnostics are used.
    const char *subject;     // What messages call the bytes.
    bool strict;             // A loss is a failure.
    weft_status status;
    const unsigned char *start, *next, *end;
    uint64_t checksum;
    VEC(struct definition *) definitions;
};

/// Checks all that surrounds the body. The decoder has its `world` and `subject`.
void weft__decoder_begin(struct decoder *decoder, enum message message, const void *bytes,
                         size_t size);

/// Checks that the body has been read to its end.
void weft__decoder_finish(struct decoder *decoder);
void weft__decoder_free(struct decoder *decoder);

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
