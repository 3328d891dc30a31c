// Messages that arrive once and in order, as a stream of bytes of which each packet has a segment.
#ifndef WEFT_ECS_NET_CHANNEL_H
#define WEFT_ECS_NET_CHANNEL_H

#include "ecs/net/bit_stream.h"

enum { SEGMENT_HEAD_BYTES = 7, MOST_MESSAGE = 1 << 28 };

/// Positions in the stream wrap round at 2^32.
struct outgoing {
    byte_vec bytes;
    uint32_t head;         // Where the unconfirmed bytes start.
    uint32_t confirmed;    // Their position.
    uint32_t cursor, sent; // From there: the next byte to send, and the end of all that was sent.
    uint32_t rewound;      // The first frame since the cursor last went back.
};

struct incoming {
    byte_vec bytes;
    uint32_t checked;  // The bytes before this are whole messages that are known to be good.
    uint32_t received; // The position of the end.
    bool gap;          // The last segment began after that.
};

static inline uint32_t unconfirmed(const struct outgoing *channel) {
    return channel->bytes.count - channel->head;
}

/// Returns false if there is no memory.
bool weft__channel_send(const weft_allocator *memory, struct outgoing *channel, const void *message,
                        uint32_t size);

/// Puts a segment of at most `room` bytes, which may be empty, and its head.
void weft__segment_put(struct bit_writer *writer, struct outgoing *channel, size_t room,
                       uint32_t frame);

/// Whether the receiver can have that much.
bool weft__channel_may_confirm(const struct outgoing *channel, uint32_t received);

/// Takes what the receiver said after the frame `seen`.
void weft__channel_confirm(struct outgoing *channel, uint32_t received, bool gap, uint32_t seen);

/// Reads a segment. Its new bytes go after the channel's, and count only in `*next`, the state that
/// the channel takes if the whole packet is good. Returns false if there is no memory.
bool weft__segment_get(const weft_allocator *memory, struct bit_reader *reader,
                       struct incoming *channel, struct incoming *next);

/// Starts a reader on the message at `*at` and moves past it, if all of it has come. A message that
/// is too long gives a reader that has failed.
bool weft__channel_next(const struct incoming *channel, uint32_t *at, struct bit_reader *message);

/// Forgets the messages before `end`.
void weft__channel_drop(const weft_allocator *memory, struct incoming *channel, uint32_t end);

#endif
