// A link keeps its packets in the order they were sent, and gives the first that is due.
#include "perf/scenes/lossy_link.h"

#include "perf/scenes/dice.h"
#include <stdlib.h>

static bool hold(lossy_link *link, uint64_t due, weft_packet packet) {
    if (link->count == link->capacity) {
        link_packet *const grown = realloc(link->packets, (link->capacity + 1) * sizeof *grown);
        if (!grown) return false;
        link->packets = grown;
        grown[link->capacity++] = (link_packet){0};
    }
    link_packet *const held = &link->packets[link->count];
    held->due = due;
    held->bytes.size = 0;
    const weft_sink sink = weft_buffer_sink(&held->bytes);
    if (!sink.write(sink.user, packet.bytes, packet.size)) return false;
    link->count++;
    return true;
}

bool link_send(lossy_link *link, uint64_t now, weft_packet packet) {
    if (!packet.size || dice_fraction(&link->dice) < link->loss) return true;
    const uint64_t due = now + link->lag + (dice_fraction(&link->dice) < link->reorder ? 2 : 0);
    if (!hold(link, due, packet)) return false;
    return dice_fraction(&link->dice) >= link->repeat ||
           hold(link, due + dice_roll(&link->dice) % 8, packet);
}

bool link_receive(lossy_link *link, uint64_t now, weft_packet *packet) {
    for (size_t i = 0; i < link->count; i++) {
        const link_packet held = link->packets[i];
        if (held.due > now) continue;
        memmove(link->packets + i, link->packets + i + 1, (--link->count - i) * sizeof held);
        link->packets[link->count] = held;
        *packet = (weft_packet){held.bytes.bytes, held.bytes.size};
        return true;
    }
    return false;
}

void link_free(lossy_link *link) {
    for (size_t i = 0; i < link->capacity; i++) weft_buffer_free(&link->packets[i].bytes);
    free(link->packets);
}
