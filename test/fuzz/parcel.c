// Rank 0 of two hears what rank 1 said in a real run, with the input's edits. Whatever comes, its
// calls end, and all memory comes back.
#include <stdlib.h>

#include "test/cluster/herd.h"
#include "test/cluster/ranks.h"
#include "test/support/alloc.h"

enum { MOST_EXCHANGES = 64, TICKS = 3 };

/// Those of a run whose tiles stay, and of one whose tiles move.
static weft_buffer recorded[2][MOST_EXCHANGES];

struct edit {
    uint8_t exchange, kind, value, offset[2];
};

struct playback {
    bool moves;
    const uint8_t *edits;
    size_t count, exchange;
};

static void append(weft_buffer *to, const void *bytes, size_t size) {
    const weft_sink sink = weft_buffer_sink(to);
    if (size && !sink.write(sink.user, bytes, size)) abort();
}

static void ignore_message(void *user, weft_status status, const char *message) {
    (void)user, (void)status, (void)message;
}

static void play(weft_transport transport, bool moves) {
    static const herd_options options = {.seed = 2, .animals = 24, .tiles = {3, 1}};
    test_allocator memory = {0};
    weft_cluster_desc desc = herd_desc(&options);
    desc.transport = transport;
    desc.always_move = moves;
    desc.mixed_builds = true;
    desc.allocator = test_allocator_hooks(&memory);
    desc.diagnostics.report = ignore_message;
    weft_cluster *const cluster = weft_cluster_create(&desc);
    for (int tick = 0; cluster && tick < TICKS; tick++) (void)weft_cluster_tick(cluster, 1);
    if (cluster) (void)herd_by_key(cluster), (void)weft_cluster_hash(cluster);
    weft_cluster_destroy(cluster);
    if (!test_allocator_clean(&memory)) abort();
}

static void note_message(rank *self, uint32_t sender, weft_buffer *message) {
    if (self->exchanges > MOST_EXCHANGES) abort();
    if (sender == 1)
        append(&recorded[*(const bool *)self->arg][self->exchanges - 1], message->bytes,
               message->size);
}

static void record(rank *self) {
    self->tamper = note_message;
    play(self->transport, *(const bool *)self->arg);
}

static void apply(struct edit edit, weft_buffer *message) {
    const size_t at = (size_t)(edit.offset[0] | edit.offset[1] << 8) % message->size;
    switch (edit.kind % 8) {
    case 0: message->size = at; break;
    case 1: memmove(message->bytes + at, message->bytes + at + 1, --message->size - at); break;
    case 2: append(message, &edit.value, 1); break;
    case 3:
    case 4: message->bytes[at] ^= (uint8_t)(1 << edit.value % 8); break;
    default: message->bytes[at] = edit.value;
    }
}

static bool play_back(void *user, const weft_buffer *to, weft_buffer *from) {
    (void)to;
    struct playback *const playback = user;
    const size_t exchange = playback->exchange++;
    if (exchange >= MOST_EXCHANGES) return false;
    append(&from[1], recorded[playback->moves][exchange].bytes,
           recorded[playback->moves][exchange].size);
    for (size_t i = 0; i < playback->count && from[1].size; i++) {
        struct edit edit;
        memcpy(&edit, playback->edits + i * sizeof edit, sizeof edit);
        if (edit.exchange % MOST_EXCHANGES == exchange) apply(edit, &from[1]);
    }
    return true;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    for (int moves = 0; moves < 2; moves++) {
        if (!recorded[moves][0].size) free(run_ranks(2, record, &(bool){moves}));
    }
    if (!size) return 0;
    struct playback playback = {
        .moves = data[0] % 4 == 0, .edits = data + 1, .count = (size - 1) / sizeof(struct edit)};
    play((weft_transport){0, 2, &playback, play_back}, playback.moves);
    return 0;
}
