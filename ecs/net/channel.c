// While all that is unconfirmed fits in a segment, each packet repeats it. Otherwise the sender
// runs on through it, and goes back at its end or when the receiver tells of a gap.
#include "ecs/net/channel.h"

enum { LONG_MESSAGE = 255, MESSAGE_HEAD_BYTES = 5, KEPT_BYTES = 1 << 14 };

bool weft__channel_send(const weft_allocator *memory, struct outgoing *channel, const void *message,
                        uint32_t size) {
    byte_vec *const bytes = &channel->bytes;
    if (channel->head && channel->head >= unconfirmed(channel)) {
        memmove(bytes->at, bytes->at + channel->head, unconfirmed(channel));
        bytes->count -= channel->head;
        channel->head = 0;
    }
    const size_t needed = (size_t)bytes->count + MESSAGE_HEAD_BYTES + size + WRITER_SLACK;
    if (bytes->capacity > KEPT_BYTES) VEC_SHRINK_TO(memory, *bytes, max_size(needed, KEPT_BYTES));
    if (!VEC_RESERVE(memory, *bytes, needed)) return false;
    struct bit_writer writer = writer_at(bytes->at + bytes->count);
    put_bits(&writer, min_size(size, LONG_MESSAGE), 8);
    if (size >= LONG_MESSAGE) put_bits(&writer, size, 32);
    put_bytes(&writer, message, size);
    bytes->count += (uint32_t)end_byte(&writer);
    return true;
}

void weft__segment_put(struct bit_writer *writer, struct outgoing *channel, size_t room,
                       uint32_t frame) {
    const uint32_t waiting = unconfirmed(channel);
    put_bits(writer, waiting && room, 1);
    if (!waiting || !room) return;
    if (waiting <= room || channel->cursor >= waiting) channel->cursor = 0;
    if (!channel->cursor) channel->rewound = frame;
    const uint32_t size = (uint32_t)min_size(room, waiting - channel->cursor);
    put_bits(writer, (uint32_t)(channel->confirmed + channel->cursor), 32);
    put_bits(writer, size, 16);
    put_bytes(writer, channel->bytes.at + channel->head + channel->cursor, size);
    channel->cursor += size;
    if (channel->cursor > channel->sent) channel->sent = channel->cursor;
}

static bool is_behind(uint32_t position, uint32_t other) {
    return position - other > INT32_MAX;
}

bool weft__channel_may_confirm(const struct outgoing *channel, uint32_t received) {
    return is_behind(received, channel->confirmed) ||
           received - channel->confirmed <= channel->sent;
}

void weft__channel_confirm(struct outgoing *channel, uint32_t received, bool gap, uint32_t seen) {
    if (is_behind(received, channel->confirmed)) return;
    const uint32_t more = received - channel->confirmed;
    channel->confirmed = received;
    channel->head += more;
    channel->sent -= more;
    const bool rewinds = gap && seen >= channel->rewound;
    channel->cursor = rewinds || channel->cursor < more ? 0 : channel->cursor - more;
}

bool weft__segment_get(const weft_allocator *memory, struct bit_reader *reader,
                       struct incoming *channel, struct incoming *next) {
    *next = *channel;
    if (!get_bits(reader, 1)) return true;
    const uint32_t position = get_word(reader), size = (uint32_t)get_bits(reader, 16);
    const uint8_t *const bytes = get_bytes(reader, size);
    const uint32_t known = channel->received - position;
    next->gap = is_behind(channel->received, position);
    if (!bytes || known >= size) return true;
    if (!VEC_RESERVE(memory, channel->bytes, (size_t)channel->bytes.count + size)) return false;
    next->bytes = channel->bytes;
    memcpy(next->bytes.at + next->bytes.count, bytes + known, size - known);
    next->bytes.count += size - known;
    next->received += size - known;
    return true;
}

bool weft__channel_next(const struct incoming *channel, uint32_t *at, struct bit_reader *message) {
    if (*at == channel->bytes.count) return false;
    struct bit_reader reader = {channel->bytes.at + *at, channel->bytes.count - *at, 0, false};
    size_t size = get_bits(&reader, 8);
    if (size == LONG_MESSAGE) size = get_word(&reader);
    if (size > MOST_MESSAGE) {
        *message = (struct bit_reader){reader.start, 0, 0, true};
        return true;
    }
    const uint8_t *const bytes = get_bytes(&reader, size);
    if (!bytes) return false;
    *message = (struct bit_reader){bytes, size, 0, false};
    *at += (uint32_t)(reader.at / 8);
    return true;
}

void weft__channel_drop(const weft_allocator *memory, struct incoming *channel, uint32_t end) {
    if (!end) return;
    byte_vec *const bytes = &channel->bytes;
    memmove(bytes->at, bytes->at + end, bytes->count - end);
    bytes->count -= end;
    channel->checked -= end;
    if (bytes->capacity > KEPT_BYTES)
        VEC_SHRINK_TO(memory, *bytes, max_size(bytes->count, KEPT_BYTES));
}
