// Stored and fuzzed packets. With a right checksum, whatever is in them reaches the readers.
#include "ecs/net/packet.h"
#include "test/net/rig.h"

bool rig_next_packet(const rig *r, const uint8_t **bytes, size_t *size, weft_packet *packet) {
    static uint8_t copy[1 << 16];
    if (*size < 2) return false;
    const size_t length = min_size((*bytes)[0] | (size_t)(*bytes)[1] << 8, *size - 2);
    // At the end, so that a sanitizer sees a read past it.
    uint8_t *const start = memcpy(copy + sizeof copy - length, *bytes + 2, length);
    if (length >= sizeof(uint64_t))
        weft__packet_seal(start, length, r->clients[0].side.net.session_key);
    *packet = (weft_packet){start, length};
    *bytes += 2 + length;
    *size -= 2 + length;
    return true;
}
