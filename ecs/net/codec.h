// How one field's elements are rounded, compared and written. A value that its range or precision
// cannot hold goes whole, so nothing is ever clamped.
#ifndef WEFT_ECS_NET_CODEC_H
#define WEFT_ECS_NET_CODEC_H

#include <math.h>
#include <weft/world.h>

#include "ecs/net/bit_stream.h"

enum coding {
    CODING_RAW,
    CODING_UNSIGNED,
    CODING_SIGNED,
    CODING_BOOL,
    CODING_ENTITY,
    CODING_STEPS,  // A count of steps, of any size.
    CODING_RANGED, // A count of steps from `low`, in `bits`.
};

struct codec {
    uint32_t offset, count; // Of the elements.
    uint8_t type, width, coding, bits;
    uint8_t fine_bits; // The lowest of `bits`, which may go without the coarse rest; or 0.
    bool rounds;       // An exact record has it raw.
    int64_t low;
    uint64_t span;
    double scale, precision; // Steps in a unit, and the reverse.
};

#define NO_STEPS INT64_MIN

struct codec weft__codec_of(const weft_field *field, const weft_detail *detail);

/// The most bits that the field can take.
uint64_t weft__codec_most_bits(const struct codec *codec);

double weft__codec_number(const struct codec *codec, const char *element);

/// The nearest count of steps, or NO_STEPS.
ALWAYS_INLINE int64_t nearest_steps(const struct codec *codec, const char *element) {
    float narrow = 0;
    if (codec->type == WEFT_F32) memcpy(&narrow, element, sizeof narrow);
    const double steps =
        (codec->type == WEFT_F32 ? narrow : weft__codec_number(codec, element)) * codec->scale;
    return fabs(steps) < 0x1p51 ? (int64_t)(steps + copysign(0.5, steps)) : NO_STEPS;
}

/// Of a ranged element. It is above `span` if the range does not hold the element.
ALWAYS_INLINE uint64_t code_of(const struct codec *codec, const char *element) {
    return (uint64_t)nearest_steps(codec, element) - (uint64_t)codec->low;
}

// Each of these takes whole values, in which the field lies at its offset.

void weft__field_put(struct bit_writer *writer, const struct codec *codec, const char *value,
                     bool exact);
void weft__field_get(struct bit_reader *reader, const struct codec *codec, char *value, bool exact);

// These two are for a field that same_coarse_bits() holds for. Getting keeps those of `value`.
void weft__fine_bits_put(struct bit_writer *writer, const struct codec *codec, const char *value);
void weft__fine_bits_get(struct bit_reader *reader, const struct codec *codec, char *value);

bool weft__field_same(const struct codec *codec, const char *a, const char *b, bool exact);

/// Whether the two are no further apart than so many steps.
bool weft__field_near(const struct codec *codec, const char *a, const char *b, double steps);

/// Moves a float field of `value` by this share of the way to `to`.
void weft__field_blend(const struct codec *codec, char *value, const char *to, double share);

/// If the field is a lone number within its range, gives the `bits` that weft__field_put() would
/// put in a record that is not exact.
ALWAYS_INLINE bool find_code(const struct codec *codec, const char *value, uint64_t *code) {
    if (codec->coding != CODING_RANGED || codec->count != 1) return false;
    *code = code_of(codec, value + codec->offset);
    return *code <= codec->span;
}

/// Whether each element is within the range in both, and differs in its fine bits at most.
ALWAYS_INLINE bool same_coarse_bits(const struct codec *codec, const char *a, const char *b) {
    for (size_t i = 0, at = codec->offset; i < codec->count; i++, at += codec->width) {
        const uint64_t left = code_of(codec, a + at), right = code_of(codec, b + at);
        if (left > codec->span || right > codec->span || (left ^ right) >> codec->fine_bits)
            return false;
    }
    return true;
}

/// weft__field_same(), without a call for one element of four bytes.
ALWAYS_INLINE bool same_field(const struct codec *codec, const char *a, const char *b, bool exact) {
    if (codec->width != 4 || codec->count != 1) return weft__field_same(codec, a, b, exact);
    if (memcmp(a + codec->offset, b + codec->offset, 4) == 0) return true;
    if (!codec->rounds || exact) return false;
    const int64_t steps = nearest_steps(codec, a + codec->offset);
    return steps != NO_STEPS && steps == nearest_steps(codec, b + codec->offset);
}

#endif
