// The replay log's layout (docs/formats.md), for its writer and its reader. Numbers are
// little-endian on every machine.
#ifndef WEFT_RUNTIME_LOG_H
#define WEFT_RUNTIME_LOG_H

#include <stddef.h>
#include <stdint.h>
#include <xxhash.h>

#define LOG_MAGIC "WEFTLOG\n"

enum {
    LOG_MAGIC_SIZE = 8,
    LOG_HEADER_SIZE = 12, ///< The magic, then the version.
    /// A record: kind (4), check (4), payload size (8); the payload; its checksum (8).
    RECORD_CHECK_AT = 4,
    RECORD_SIZE_AT = 8,
    RECORD_HEAD_SIZE = 16,
    RECORD_TAIL_SIZE = 8,
};

enum record_kind { RECORD_START = 1, RECORD_TICK, RECORD_END, RECORD_REMOVALS };

static inline uint64_t log_load(const unsigned char *bytes, size_t width) {
    uint64_t value = 0;
    while (width--) value = value << 8 | bytes[width];
    return value;
}

static inline void log_store(unsigned char *bytes, size_t width, uint64_t value) {
    for (size_t i = 0; i < width; i++) bytes[i] = (unsigned char)(value >> 8 * i);
}

/// Covers the kind and the size, so that a damaged size does not pass for a log cut short.
static inline uint32_t log_head_check(const unsigned char *head) {
    return (uint32_t)XXH3_64bits_withSeed(head + RECORD_SIZE_AT, 8, log_load(head, 4));
}

/// Fills in the check and the checksum of a record whose kind and payload are in place.
static inline void log_seal(unsigned char *head, size_t payload_size) {
    unsigned char *payload = head + RECORD_HEAD_SIZE;
    log_store(head + RECORD_SIZE_AT, 8, payload_size);
    log_store(head + RECORD_CHECK_AT, 4, log_head_check(head));
    log_store(payload + payload_size, 8, XXH3_64bits(payload, payload_size));
}

#endif
