// What the packets of both directions share (docs/packets.md): the checksum, the head, and the list
// of types with which two sides that differ find out where.
#ifndef WEFT_ECS_NET_PACKET_H
#define WEFT_ECS_NET_PACKET_H

#include "ecs/net/protocol.h"

// These numbers are in packets.
enum side { SIDE_SERVER, SIDE_CLIENT };
/// The last, which is the usual one, is a 1 bit. The others are a 0 bit, and then two.
enum record_kind { RECORD_END, RECORD_OWNED_CHANGES, RECORD_WHOLE, RECORD_LEAVES, RECORD_CHANGES };
enum { CHANNEL_EVENTS, CHANNEL_LARGE, CHANNEL_COUNT };
enum { ACK_BITS = 32 };
#define MOST_TICK ((uint64_t)1 << 62)

/// One end of a session.
struct endpoint {
    const struct protocol *protocol;
    uint64_t key;
    enum side side;
    bool agreed;        // A good packet has come.
    bool disagreed;     // One has come that was made for other types.
    uint8_t reports;    // Of refusals, since this end last made a packet.
    uint32_t next_hash; // Where its next list of types starts.
};

/// Until a good packet has come, one for other types is answered with a list of types.
static inline bool must_list_types(const struct endpoint *endpoint) {
    return endpoint->disagreed && !endpoint->agreed;
}

/// `bytes` has room for the packet, and for a writer's slack.
struct bit_writer weft__packet_begin(const struct endpoint *endpoint, uint8_t *bytes);

/// Adds the checksum, and returns the size.
size_t weft__packet_end(struct endpoint *endpoint, struct bit_writer *writer);

size_t weft__packet_of_types(struct endpoint *endpoint, uint8_t *bytes);

/// Checks a packet from the other side, and starts the reader after its head. Like the next, it
/// reports the first few failures after each packet that this end makes.
weft_status weft__packet_open(struct endpoint *endpoint, const void *bytes, size_t size,
                              struct bit_reader *reader);
COLD weft_status weft__packet_malformed(struct endpoint *endpoint);

/// Gives the bytes the checksum of a packet with this key. There must be at least 8.
void weft__packet_seal(uint8_t *bytes, size_t size, uint64_t key);

#endif
