// Fuzzes a client's reader with a run of packets. One that is refused must change nothing.
#include "test/net/rig.h"
#include <stdlib.h>

static void predict_mine(rig_side *side) {
    side->net.predicted = side->mine;
    side->net.spawn_key = side->c[PLAIN];
}

/// Its checksum covers all that the client has confirmed.
static uint64_t answer_of(weft_client *client) {
    uint64_t checksum;
    memcpy(&checksum, weft_client_packet(client).bytes, sizeof checksum);
    return checksum;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static rig r;
    static weft_snapshot *empty;
    rig_client *const one = r.clients;
    if (!empty) {
        rig_open(&r, &(rig_desc){.adjust = predict_mine});
        one->sched = weft_sched_create(one->side.world, &(weft_sched_desc){.linear = true});
        empty = weft_snapshot_take(one->side.world);
    }
    weft_client_destroy(one->client);
    if (weft_world_restore(one->side.world, empty)) abort();
    weft_client *const client = one->client = weft_client_create(one->side.world, &one->side.net);
    for (weft_packet packet; rig_next_packet(&r, &data, &size, &packet);) {
        const weft_client_stats before = *weft_client_get_stats(client);
        const uint64_t answer = before.states ? answer_of(client) : 0;
        if (weft_client_receive(client, packet.bytes, packet.size) && before.states &&
            (answer_of(client) != answer ||
             weft_client_get_stats(client)->confirmed_tick != before.confirmed_tick)) {
            abort();
        }
        (void)weft_client_input(client, NULL, 0);
        if (weft_client_predict(client, one->sched, 1)) abort();
        Spot spot;
        (void)weft_client_interpolate(client, weft_client_local(client, (weft_entity)1 << 32),
                                      one->side.c[SPOT], weft_client_get_stats(client)->view_tick,
                                      &spot, sizeof spot);
    }
    return 0;
}
