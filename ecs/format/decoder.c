// No read passes the end of the body, and no body is read unless its checksum holds.
#include "ecs/format/decoder.h"

#include <xxhash.h>

static const char *message_name(unsigned message) {
    switch (message) {
    case MESSAGE_SNAPSHOT: return "snapshot";
    case MESSAGE_DELTA: return "delta";
    case MESSAGE_TRANSFER: return "transfer";
    default: return "message of another kind";
    }
}

/// Weft's other files start as an envelope does, and a manifest even as a transfer.
static const char *other_file_name(const unsigned char *bytes) {
    if (memcmp(bytes, "WEFTLOG\n", 8) == 0) return "replay log";
    if (memcmp(bytes, "WEFTTILE", 8) == 0) return "cluster's manifest";
    return NULL;
}

static weft_status check_envelope(struct decoder *decoder, enum message message,
                                  const unsigned char *bytes, size_t size) {
    const weft_world *const world = decoder->world;
    const char *const subject = decoder->subject;
    if (size && memcmp(bytes, WIRE_MAGIC, min_size(size, MAGIC_SIZE)) != 0) {
        return weft__fail(world, WEFT_ERR_FORMAT, "%s was not written by Weft", subject);
    }
    if (size < MAGIC_SIZE + 2 + CHECKSUM_SIZE) {
        return weft__fail(world, WEFT_ERR_FORMAT, "%s is truncated: it has %zu bytes", subject,
                          size);
    }
    const char *const other = other_file_name(bytes);
    if (other || bytes[MAGIC_SIZE] != message) {
        return weft__fail(world, WEFT_ERR_FORMAT, "%s is a %s, not a %s", subject,
                          other ? other : message_name(bytes[MAGIC_SIZE]), message_name(message));
    }
    const unsigned version = decoder->version = bytes[MAGIC_SIZE + 1];
    if (version > WEFT_FORMAT_VERSION) {
        return weft__fail(world, WEFT_ERR_VERSION,
                          "%s has format %u, and this Weft reads up to %d; upgrade the library",
                          subject, version, WEFT_FORMAT_VERSION);
    }
    copy_ordered(&decoder->checksum, bytes + size - CHECKSUM_SIZE, CHECKSUM_SIZE, CHECKSUM_SIZE);
    if (version && decoder->checksum == XXH64(bytes, size - CHECKSUM_SIZE, 0)) return WEFT_OK;
    return weft__fail(world, WEFT_ERR_FORMAT,
                      "%s is truncated or corrupted: its checksum is wrong; use another copy",
                      subject);
}

void weft__decoder_begin(struct decoder *decoder, enum message message, const void *bytes,
                         size_t size) {
    decoder->status = check_envelope(decoder, message, bytes, bytes ? size : 0);
    if (decoder->status) return;
    decoder->start = bytes;
    decoder->next = decoder->start + MAGIC_SIZE + 2;
    decoder->end = decoder->start + size - CHECKSUM_SIZE;
}

struct decoder_block {
    struct decoder_block *next;
    size_t size;
    _Alignas(max_align_t) char bytes[];
};

void *weft__decoder_take(struct decoder *decoder, size_t size) {
    if (decoder->status) return NULL;
    struct decoder_block *const block = weft__allocate_zeroed(
        &decoder->world->memory, sizeof *block + size, _Alignof(struct decoder_block));
    if (!require_memory(decoder, block)) return NULL;
    block->next = decoder->blocks;
    block->size = sizeof *block + size;
    decoder->blocks = block;
    return block->bytes;
}

void weft__decoder_free(struct decoder *decoder) {
    const weft_allocator *const memory = &decoder->world->memory;
    for (struct decoder_block *block; (block = decoder->blocks);) {
        decoder->blocks = block->next;
        weft__release(memory, block, block->size);
    }
    VEC_FREE(memory, decoder->definitions);
}

void weft__malformed(struct decoder *decoder, const char *fault) {
    if (decoder->status) return;
    decoder->status = weft__fail(decoder->world, WEFT_ERR_FORMAT, "%s is malformed at byte %td: %s",
                                 decoder->subject, decoder->next - decoder->start, fault);
}

const void *weft__get_bytes(struct decoder *decoder, size_t size) {
    if (!require_room(decoder, size, 1)) return NULL;
    decoder->next += size;
    return decoder->next - size;
}

bool weft__get_u64s(struct decoder *decoder, uint64_t *to, size_t count) {
    const void *const from = weft__get_bytes(decoder, count * sizeof *to);
    if (from) copy_ordered(to, from, count * sizeof *to, sizeof *to);
    return from != NULL;
}

uint64_t weft__get_number(struct decoder *decoder, uint64_t most) {
    uint64_t number = 0;
    for (unsigned shift = 0; require(decoder, shift < 63, "a number is too long"); shift += 7) {
        const unsigned char *const byte = weft__get_bytes(decoder, 1);
        if (!byte) break;
        number |= (uint64_t)(*byte & 127) << shift;
        if (*byte < 128) {
            return require(decoder, number <= most, "a number is past its limit") ? number : 0;
        }
    }
    return 0;
}

const char *weft__get_name(struct decoder *decoder) {
    if (decoder->status) return NULL;
    const unsigned char *const end =
        memchr(decoder->next, 0, min_size(bytes_left(decoder), WEFT_MAX_NAME + 1));
    if (!require(decoder, end, "a name has no end")) return NULL;
    return weft__get_bytes(decoder, (size_t)(end - decoder->next) + 1);
}
