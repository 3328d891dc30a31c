// Bits in bytes, the lowest first, and the codes for whole numbers (docs/packets.md).
#ifndef WEFT_ECS_NET_BIT_STREAM_H
#define WEFT_ECS_NET_BIT_STREAM_H

#include "ecs/base/memory.h"

enum {
    MOST_BITS = 56,   // In one put or get.
    WRITER_SLACK = 8, // A writer stores this many bytes past its last whole one.
    NUMBER_BITS = 76, // The longest put_number().
};

typedef VEC(uint8_t) byte_vec;

/// It checks no bound. Going back to a copy undoes what was put since.
struct bit_writer {
    uint8_t *start, *next;
    uint64_t held; // The bits of the unfinished byte.
    uint32_t used;
};

/// Past its end it gives zeros, and fails.
struct bit_reader {
    const uint8_t *start;
    size_t size, at; // In bytes, and in bits.
    bool failed;
};

static inline uint64_t little_endian(uint64_t bits) {
    return __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__ ? bits : __builtin_bswap64(bits);
}

static inline uint32_t bit_length(uint64_t value) {
    return value ? 64 - (uint32_t)__builtin_clzll(value) : 0;
}

static inline uint64_t low_bits(uint32_t count) {
    return count < 64 ? ((uint64_t)1 << count) - 1 : UINT64_MAX;
}

static inline uint64_t zigzag(uint64_t twos_complement) {
    return twos_complement << 1 ^ (0 - (twos_complement >> 63));
}

static inline uint64_t unzigzag(uint64_t code) {
    return code >> 1 ^ (0 - (code & 1));
}

static inline struct bit_writer writer_at(uint8_t *start) {
    return (struct bit_writer){start, start, 0, 0};
}

static inline size_t bits_written(const struct bit_writer *writer) {
    return (size_t)(writer->next - writer->start) * 8 + writer->used;
}

/// The value has no bits above `count`.
ALWAYS_INLINE void put_bits(struct bit_writer *writer, uint64_t value, uint32_t count) {
    const uint64_t held = writer->held | value << writer->used, stored = little_endian(held);
    const uint32_t used = writer->used + count;
    uint8_t *const next = writer->next;
    memcpy(next, &stored, sizeof stored);
    writer->next = next + used / 8;
    writer->held = held >> (used & ~7U);
    writer->used = used % 8;
}

ALWAYS_INLINE void put_wide(struct bit_writer *writer, uint64_t value, uint32_t count) {
    if (count > MOST_BITS) {
        put_bits(writer, (uint32_t)value, 32);
        value >>= 32;
        count -= 32;
    }
    put_bits(writer, value, count);
}

/// Elias's gamma code, for a value from 1 to 65,535.
ALWAYS_INLINE void put_gamma(struct bit_writer *writer, uint32_t value) {
    const uint32_t rest = bit_length(value >> 1);
    put_bits(writer, ((value & low_bits(rest)) << 1 | 1) << rest, 2 * rest + 1);
}

static inline void put_number(struct bit_writer *writer, uint64_t value) {
    const uint32_t length = bit_length(value);
    put_gamma(writer, length + 1);
    if (length) put_wide(writer, value & low_bits(length - 1), length - 1);
}

/// Pads to a whole byte, and returns how many bytes there are.
static inline size_t end_byte(struct bit_writer *writer) {
    put_bits(writer, 0, -writer->used % 8);
    return (size_t)(writer->next - writer->start);
}

static inline void put_bytes(struct bit_writer *writer, const void *bytes, size_t size) {
    end_byte(writer);
    memcpy(writer->next, bytes, size);
    writer->next += size;
}

static inline size_t bits_left(const struct bit_reader *reader) {
    return reader->size * 8 - reader->at;
}

/// Fails the reader unless the condition holds, and returns whether all is well so far.
static inline bool expect(struct bit_reader *reader, bool holds) {
    reader->failed |= !holds;
    return !reader->failed;
}

static inline uint64_t get_bits(struct bit_reader *reader, uint32_t count) {
    if (!expect(reader, count <= bits_left(reader))) return 0;
    const size_t byte = reader->at / 8;
    uint64_t stored = 0;
    if (reader->size - byte >= sizeof stored) {
        memcpy(&stored, reader->start + byte, sizeof stored);
    } else {
        memcpy(&stored, reader->start + byte, reader->size - byte);
    }
    const uint64_t value = little_endian(stored) >> reader->at % 8 & low_bits(count);
    reader->at += count;
    return value;
}

static inline uint32_t get_word(struct bit_reader *reader) {
    return (uint32_t)get_bits(reader, 32);
}

static inline uint64_t get_wide(struct bit_reader *reader, uint32_t count) {
    if (count <= MOST_BITS) return get_bits(reader, count);
    const uint64_t low = get_bits(reader, 32);
    return low | get_bits(reader, count - 32) << 32;
}

static inline uint32_t get_gamma(struct bit_reader *reader) {
    uint32_t rest = 0;
    while (!get_bits(reader, 1)) {
        if (!expect(reader, ++rest < 16)) return 1;
    }
    return 1U << rest | (uint32_t)get_bits(reader, rest);
}

/// A number above `most` fails the reader, and gives 0.
static inline uint64_t get_number(struct bit_reader *reader, uint64_t most) {
    const uint32_t length = get_gamma(reader) - 1;
    if (!expect(reader, length <= 64) || !length) return 0;
    const uint64_t value = (uint64_t)1 << (length - 1) | get_wide(reader, length - 1);
    return expect(reader, value <= most) ? value : 0;
}

/// Skips to a whole byte, and then returns `size` of them, or NULL.
static inline const uint8_t *get_bytes(struct bit_reader *reader, size_t size) {
    reader->at = align_up(reader->at, 8);
    if (!expect(reader, size <= bits_left(reader) / 8)) return NULL;
    reader->at += size * 8;
    return reader->start + reader->at / 8 - size;
}

/// Whether all has been read, and was well.
static inline bool expect_end(struct bit_reader *reader) {
    return expect(reader, bits_left(reader) < 8);
}

#endif
