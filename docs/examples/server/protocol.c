// Checks what comes off the network. Nothing here allocates, so no length can ask for memory.
#include "protocol.h"

#include <math.h>
#include <string.h>

void list_replicated(const arena_scene *arena, weft_component components[REPLICATED_COUNT]) {
    const weft_component list[REPLICATED_COUNT] = {
        arena->position,   arena->health, arena->shield, arena->faction[0],
        arena->faction[1], arena->shot,   arena->pickup, arena->comet};
    memcpy(components, list, sizeof list);
}

bool parse_request(const unsigned char *frame, size_t size, bool first, request *parsed) {
    if (size != sizeof *parsed) return false;
    memcpy(parsed, frame, size);
    if (first) return parsed->verb == HELLO;
    return (parsed->verb == ARENA_STEER || parsed->verb == ARENA_FIRE) &&
           isfinite(parsed->direction.x) && isfinite(parsed->direction.y);
}

bool framer_take(framer *in, size_t count, frame_fn *handle, void *user) {
    const unsigned char *next = in->bytes;
    size_t left = in->size + count;
    for (uint32_t length; left >= sizeof length;) {
        memcpy(&length, next, sizeof length);
        if (length > in->capacity - sizeof length) return false;
        if (length > left - sizeof length) break;
        if (!handle(user, next + sizeof length, length)) return false;
        next += sizeof length + length;
        left -= sizeof length + length;
    }
    memmove(in->bytes, next, left);
    in->size = left;
    return true;
}
