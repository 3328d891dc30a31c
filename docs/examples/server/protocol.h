// What the server and its clients say to each other: frames, each a 32-bit length and that many
// bytes. A client sends a hello and then inputs; the server sends an update each tick.
#ifndef SERVER_PROTOCOL_H
#define SERVER_PROTOCOL_H

#include "perf/scenes/arena.h"

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "messages are little-endian structs");

enum { HELLO = 0x54464557 }; ///< "WEFT"

/// Every frame from a client. The first has the verb HELLO; the others, ARENA_STEER or ARENA_FIRE.
typedef struct request {
    uint32_t verb;
    uint32_t room; ///< For a hello.
    arena_vec direction;
} request;

/// The start of every frame from the server. A delta follows.
typedef struct update {
    uint64_t tick;
    weft_entity ship; ///< The client's, or 0 until it has one.
    uint64_t hash;    ///< Of what the replica holds after the delta.
} update;

enum { REPLICATED_COUNT = 8 };

/// Lists the components that clients see.
void list_replicated(const arena_scene *arena, weft_component components[REPLICATED_COUNT]);

/// Returns false unless the frame is a request that may come first, or one that may come later.
bool parse_request(const unsigned char *frame, size_t size, bool first, request *parsed);

/// Collects a stream's bytes in a fixed buffer, which must fit the longest frame and its length.
typedef struct framer {
    unsigned char *bytes;
    size_t capacity, size;
} framer;

typedef bool frame_fn(void *user, const unsigned char *frame, size_t size);

/// Counts `count` bytes that were put at `bytes + size`, and hands over each whole frame. Returns
/// false if one is too long or is refused; otherwise there is room for more.
bool framer_take(framer *in, size_t count, frame_fn *handle, void *user);

#endif
