// Writing bytes that grow, and reading bytes that nobody trusts. A failure of either is kept, so
// callers check once, at the end. Numbers are little-endian.
#ifndef WEFT_CLUSTER_BYTES_H
#define WEFT_CLUSTER_BYTES_H

#include <weft/world.h>

#include "ecs/base/memory.h"
#include "ecs/base/text.h"

/// They are aligned to 16, so they also serve as an array of structs.
struct bytes {
    char *at;
    size_t size, capacity;
    const weft_allocator *memory;
    uint32_t idle; // How many times in a row it was cleared with most of its room unused.
    bool failed;   // There was no memory for something.
};

#define ITEMS(bytes, Type) ((Type *)(void *)(bytes).at)
#define ITEM_COUNT(bytes, Type) ((bytes).size / sizeof(Type))
#define PUT_ITEM(bytes, Type, ...) put_bytes(bytes, &(Type){__VA_ARGS__}, sizeof(Type))

bool weft__bytes_grow(struct bytes *bytes, size_t more);

/// Empties them, and gives back room that has long been unused.
void weft__bytes_clear(struct bytes *bytes);
void weft__bytes_free(struct bytes *bytes);
weft_sink weft__bytes_sink(struct bytes *bytes);

/// Appends a string and its terminator.
PRINTF(2) void weft__bytes_print(struct bytes *bytes, const char *format, ...);

/// Returns `size` more bytes, which is not 0, or NULL.
static inline char *extend(struct bytes *bytes, size_t size) {
    if (UNLIKELY(size > bytes->capacity - bytes->size) && !weft__bytes_grow(bytes, size))
        return NULL;
    bytes->size += size;
    return bytes->at + bytes->size - size;
}

static inline void put_bytes(struct bytes *bytes, const void *from, size_t size) {
    char *const to = size ? extend(bytes, size) : NULL;
    if (to) memcpy(to, from, size);
}

/// Overwrites a number that was put at that offset.
static inline void patch_number(struct bytes *bytes, size_t offset, uint64_t number, size_t size) {
    for (size_t i = 0; !bytes->failed && i < size; i++)
        bytes->at[offset + i] = (char)(number >> 8 * i);
}

static inline void put_number(struct bytes *bytes, uint64_t number, size_t size) {
    if (extend(bytes, size)) patch_number(bytes, bytes->size - size, number, size);
}

/// A block is a size of 8 bytes, and then so many. Ending takes what beginning returned.
static inline size_t begin_block(struct bytes *bytes) {
    put_number(bytes, 0, 8);
    return bytes->size;
}

static inline void end_block(struct bytes *bytes, size_t start) {
    patch_number(bytes, start - 8, bytes->size - start, 8);
}

static inline void put_block(struct bytes *bytes, const void *from, size_t size) {
    put_number(bytes, size, 8);
    put_bytes(bytes, from, size);
}

struct reader {
    const char *at;
    size_t left;
    bool failed;
};

static inline struct reader reader_of(const struct bytes *bytes) {
    return (struct reader){bytes->at, bytes->size, false};
}

/// Returns whether the reader is still good.
static inline bool expect(struct reader *reader, bool holds) {
    if (!holds) *reader = (struct reader){.failed = true};
    return !reader->failed;
}

/// NULL after a failure.
static inline const char *take_bytes(struct reader *reader, uint64_t size) {
    if (!expect(reader, size <= reader->left)) return NULL;
    if (!size) return "";
    reader->at += size;
    reader->left -= size;
    return reader->at - size;
}

/// Gives zeros after a failure.
static inline bool take_item(struct reader *reader, void *to, size_t size) {
    const char *const from = take_bytes(reader, size);
    from ? memcpy(to, from, size) : memset(to, 0, size);
    return from;
}

static inline uint64_t take_number(struct reader *reader, size_t size) {
    const char *const from = take_bytes(reader, size);
    uint64_t number = 0;
    for (size_t i = 0; from && i < size; i++) number |= (uint64_t)(unsigned char)from[i] << 8 * i;
    return number;
}

/// A number that must be below `limit`.
static inline uint32_t take_index(struct reader *reader, size_t size, uint32_t limit) {
    const uint64_t number = take_number(reader, size);
    return expect(reader, number < limit) ? (uint32_t)number : 0;
}

static inline struct reader take_block(struct reader *reader) {
    const uint64_t size = take_number(reader, 8);
    const char *const at = take_bytes(reader, size);
    return (struct reader){at, at ? size : 0, !at};
}

/// A string with its terminator; "" after a failure.
static inline const char *take_string(struct reader *reader) {
    const char *const start = reader->at, *const end =
                                              reader->left ? memchr(start, 0, reader->left) : NULL;
    return expect(reader, end) && take_bytes(reader, (size_t)(end - start) + 1) ? start : "";
}

#endif
