// What the writers and readers of docs/formats.md agree on. These numbers never change.
#ifndef WEFT_ECS_FORMAT_WIRE_H
#define WEFT_ECS_FORMAT_WIRE_H

#include "ecs/snapshot/image.h"

#define WIRE_MAGIC "WEFT"
enum { MAGIC_SIZE = 4, CHECKSUM_SIZE = 8 };

enum message { MESSAGE_SNAPSHOT = 'S', MESSAGE_DELTA = 'D', MESSAGE_TRANSFER = 'T' };

/// How a type's values are written. The last two are of format 2.
enum form { FORM_NONE, FORM_RAW, FORM_FIELDS, FORM_SAVED, FORM_DETAILED, FORM_BUFFER };

/// The parts that a field's detail has.
enum {
    DETAIL_DEFAULT = 1,
    DETAIL_TEXT = 2,
    DETAIL_RANGE = 4,
    DETAIL_PRECISION = 8,
    DETAIL_ENUM = 16,
    DETAIL_ALL = 31,
};

/// In place of a queue's lag, in format 2.
#define TIMERS_FOLLOW (MAX_LAG + 1)

/// Format 1 has arrays of only the kinds before this one.
#define FIRST_LATER_KIND (KIND_TAG + 1)

/// What an entry of a delta or a transfer says of its entity.
enum { ENTRY_LEAVES, ENTRY_ENTERS, ENTRY_CHANGES, ENTRY_INACTIVE = 4 };

enum edit {
    EDIT_END,
    EDIT_SET,
    EDIT_SET_DISABLED,
    EDIT_ENABLE,
    EDIT_DISABLE,
    EDIT_REMOVE,
    EDIT_TAG,
    EDIT_UNTAG,
};

enum { WIRE_IS_NATIVE = __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__ };

/// Copies elements between the native byte order and the wire's.
static inline void copy_ordered(void *to, const void *from, size_t size, size_t element) {
    if (WIRE_IS_NATIVE) {
        copy_value(to, from, size);
        return;
    }
    for (size_t i = 0; i < size; i++) ((char *)to)[i] = ((const char *)from)[i ^ (element - 1)];
}

/// One bit for each row: a mask, by column, or a half of the nth marks.
struct bitmap {
    enum { BITMAP_MASK, BITMAP_SEEN, BITMAP_WRITTEN } kind;
    uint32_t nth;
};

static inline uint64_t *bitmap_words(const struct snapshot_chunk *stored, struct bitmap bitmap) {
    if (bitmap.kind == BITMAP_MASK) return mask_of(&stored->chunk, bitmap.nth);
    return stored->marks.at[bitmap.nth].words +
           (bitmap.kind == BITMAP_WRITTEN ? words_for(stored->chunk.count) : 0);
}

#endif
