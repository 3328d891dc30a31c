// Writing the pieces of docs/formats.md. The first failure is reported and kept, and nothing
// reaches the sink after it, so callers check only at the end.
#ifndef WEFT_ECS_FORMAT_ENCODER_H
#define WEFT_ECS_FORMAT_ENCODER_H

#include <xxhash.h>

#include "ecs/format/wire.h"

struct encoder {
    const weft_world *schema_world;
    const struct encoder *message; // In a draft, the encoder of the whole; otherwise NULL.
    const char *call;
    weft_sink sink;
    unsigned version; // Of the format.
    weft_status status;
    struct hash_table references; // From the address of a type or tag to its number, plus 1.
    VEC(char) saved;              // What a `save` hook is writing.
    XXH64_state_t checksum;
    uint64_t digest; // The checksum that it ended with.
    size_t used;
    unsigned char buffer[4096];
};

/// The oldest format that can describe all of the world's types.
unsigned weft__format_needed(const weft_world *schema_world);

/// Begins a message in that format, or in a later one.
void weft__encoder_begin_as(struct encoder *encoder, unsigned version,
                            const weft_world *schema_world, enum message message, weft_sink sink,
                            const char *call);
void weft__encoder_begin(struct encoder *encoder, const weft_world *schema_world,
                         enum message message, weft_sink sink, const char *call);

/// Writes the checksum, and frees the encoder's memory.
weft_status weft__encoder_end(struct encoder *encoder);

/// A draft writes a part of a message apart, on any thread, while the message's encoder rests. It
/// reports nothing, and gives up where it would have to define something or call a hook. Ending
/// returns whether the sink got the whole part.
void weft__draft_begin(struct encoder *draft, const struct encoder *message, weft_sink sink);
bool weft__draft_end(struct encoder *draft);

/// Whether the encoder may call a type's hooks. A draft gives up instead.
static inline bool may_call_hooks(struct encoder *encoder) {
    if (encoder->message) encoder->status = WEFT_ERR_BUSY;
    return !encoder->message;
}

COLD void weft__encoder_no_memory(struct encoder *encoder);

void weft__put_bytes(struct encoder *encoder, const void *bytes, size_t size);

/// Writes native integers or floats of `element` bytes each.
void weft__put_elements(struct encoder *encoder, const void *elements, size_t size, size_t element);
void weft__put_number(struct encoder *encoder, uint64_t number);
void weft__put_name(struct encoder *encoder, const char *name);

static inline void put_u64(struct encoder *encoder, uint64_t value) {
    weft__put_elements(encoder, &value, sizeof value, sizeof value);
}

/// Writes the form of a type's values.
void weft__put_layout(struct encoder *encoder, const struct type *type);

/// Writes a reference to a tag or a type, and at its first use its definition.
void weft__put_reference(struct encoder *encoder, enum kind kind, const struct named *item);

/// The type must have been referred to.
void weft__put_values(struct encoder *encoder, const struct type *type, const char *values,
                      size_t count);

#endif
