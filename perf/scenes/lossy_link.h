// One direction of a simulated network, whose time goes in ticks. The same seed drops and delays
// the same packets.
#ifndef PERF_SCENES_LOSSY_LINK_H
#define PERF_SCENES_LOSSY_LINK_H

#include <weft/net.h>
#include <weft/save.h>

typedef struct link_packet {
    uint64_t due;
    weft_buffer bytes;
} link_packet;

/// Set the first five, and zero the rest.
typedef struct lossy_link {
    uint64_t lag;                 ///< Ticks.
    double loss, reorder, repeat; ///< Shares: dropped, held two more ticks, and sent twice.
    uint64_t dice;
    link_packet *packets; ///< In the order they were sent. Those past `count` keep their memory.
    size_t count, capacity;
} lossy_link;

/// Copies the packet. Returns false if there is no memory.
bool link_send(lossy_link *link, uint64_t now, weft_packet packet);

/// Gives a packet that is due, which lasts until the next call, or returns false.
bool link_receive(lossy_link *link, uint64_t now, weft_packet *packet);

void link_free(lossy_link *link);

#endif
