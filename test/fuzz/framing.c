// Fuzzes what the example server does with a client's bytes. However the stream is split into
// reads, it must give the same requests, and the arena must tick on them without a failure.
#include "docs/examples/server/protocol.c" // NOLINT(bugprone-suspicious-include): no library has it.

#include <stdlib.h>

enum { CAPACITY = 64, MAX_REQUESTS = 32 };

typedef struct session {
    request requests[MAX_REQUESTS];
    size_t count;
    bool dropped;
} session;

static bool keep(void *user, const unsigned char *frame, size_t size) {
    session *self = user;
    if (self->count == MAX_REQUESTS) return false;
    if (!parse_request(frame, size, self->count == 0, &self->requests[self->count])) return false;
    self->count++;
    return true;
}

static session listen_to(const uint8_t *data, size_t size, size_t most_a_read) {
    unsigned char bytes[CAPACITY];
    framer in = {.bytes = bytes, .capacity = sizeof bytes};
    session heard = {0};
    while (size && !heard.dropped) {
        if (in.size >= in.capacity) abort();
        size_t count = size < most_a_read ? size : most_a_read;
        if (count > in.capacity - in.size) count = in.capacity - in.size;
        memcpy(bytes + in.size, data, count);
        heard.dropped = !framer_take(&in, count, keep, &heard);
        data += count;
        size -= count;
    }
    return heard;
}

static void play(const session *heard) {
    weft_world *world = weft_world_create(NULL);
    weft_sched *sched = weft_sched_create(world, &(weft_sched_desc){.linear = true});
    arena_scene arena;
    if (!arena_register(&arena, world) || !arena_add_systems(&arena, sched) ||
        !arena_populate(&arena, 10, 1))
        abort();
    for (size_t i = 0; i < heard->count; i++) {
        const arena_input input = {0, i ? heard->requests[i].verb : ARENA_JOIN,
                                   heard->requests[i].direction};
        if (weft_emit(world, arena.input, &input, sizeof input) != WEFT_OK ||
            weft_sched_tick(sched, ARENA_DT) != WEFT_OK)
            abort();
    }
    weft_sched_destroy(sched);
    weft_world_destroy(world);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    if (size == 0) return 0;
    const session whole = listen_to(data + 1, size - 1, SIZE_MAX);
    const session split = listen_to(data + 1, size - 1, data[0] % CAPACITY + 1u);
    if (whole.dropped != split.dropped || whole.count != split.count ||
        memcmp(whole.requests, split.requests, whole.count * sizeof(request)) != 0)
        abort();
    if (whole.count > 1) play(&whole);
    return 0;
}
