// Fuzzes a sender's reader with a run of packets. None may make it allocate, or upset a write.
#include "test/net/rig.h"
#include <stdlib.h>

enum { MOST_PACKETS = 40 };

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static rig r;
    if (!r.sender) {
        rig_open(&r, &(rig_desc){.seed = 1, .packet_size = WEFT_NET_MIN_PACKET});
        for (int i = 0; i < 60; i++) rig_change(&r);
    }
    weft_sender_destroy(r.sender);
    r.sender = weft_sender_create(r.server.world, &r.server.net);
    if (weft_sender_add(r.sender, 1, r.clients[0].side.net.session_key)) abort();
    weft_packet packet;
    for (uint64_t tick = 0; tick < MOST_PACKETS && rig_next_packet(&r, &data, &size, &packet);
         tick++) {
        if (weft_sender_set_interest(r.sender, 1,
                                     &(weft_interest){.everything = tick % 16 != 15}) ||
            weft_emit(r.server.world, r.server.events[TO_ALL], NULL, 0) ||
            weft_sender_capture(r.sender, tick) || weft_sender_write(r.sender) ||
            weft_sender_packet(r.sender, 1).size > WEFT_NET_MIN_PACKET) {
            abort();
        }
        const size_t calls = r.memory.calls;
        (void)weft_sender_receive(r.sender, 1, packet.bytes, packet.size);
        const weft_events inputs = weft_sender_take_inputs(r.sender, tick);
        if (r.memory.calls != calls || inputs.count > WEFT_NET_INPUTS_PER_TICK) abort();
        for (size_t i = 0; i < inputs.count; i++) {
            if (((const Notice *)inputs.values)[i].client != 1) abort();
        }
    }
    return 0;
}
