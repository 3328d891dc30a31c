// Fuzzes the replay reader. The first byte says what the rest is: a whole log; or edits to a good
// one, whose records are then sealed again so that they get past the checksums; or the payload of
// one more tick.
#include "runtime/log.h"

#include <stdlib.h>
#include <weft/weft.h>

enum { WHOLE, EDITS, EXTRA_TICK, MODES };
enum { TICKS = 4, FRAME_SIZE = RECORD_HEAD_SIZE + RECORD_TAIL_SIZE };

typedef struct scene {
    weft_world *world;
    weft_sched *sched;
    weft_component value;
    weft_queue nudges;
} scene;

static void ignore(void *user, weft_status status, const char *message) {
    if (user || status == WEFT_OK || !*message) abort();
}

static void absorb(weft_ctx *ctx, const weft_view *view) {
    const weft_events nudges = weft_ctx_events(ctx, ((scene *)weft_ctx_user(ctx))->nudges, 4);
    uint32_t *value = WEFT_WRITE(view, uint32_t, 0);
    WEFT_EACH_ROW(view, i) value[i] += nudges.count ? *(const uint32_t *)nudges.values : 1;
}

static void open_scene(scene *self) {
    self->world =
        weft_world_create(&(weft_world_desc){.max_entities = 4096, .diagnostics.report = ignore});
    self->sched = weft_sched_create(self->world, NULL);
    self->value = WEFT_COMPONENT(self->world, uint32_t);
    self->nudges = weft_queue_register_plain(self->world, "Nudge", 4, 4);
    for (const char *name = "a\0b\0"; *name; name += 2)
        weft_sched_add(self->sched, &(weft_system_desc){.name = name,
                                                        .query = {weft_writes(self->value)},
                                                        .access = {weft_receives(self->nudges)},
                                                        .each = absorb,
                                                        .user = self});
}

static void close_scene(const scene *self) {
    weft_sched_destroy(self->sched);
    weft_world_destroy(self->world);
}

// Has inputs, a disabled system, a removed one and a direct edit.
static void record_good_log(weft_buffer *log) {
    scene live;
    open_scene(&live);
    WEFT_SPAWN(live.world, weft_zeroed(live.value));
    weft_recorder *recorder = weft_recorder_create(
        live.sched, &(weft_recorder_desc){.sink = weft_buffer_sink(log), .hash_every = 2});
    for (uint32_t tick = 0; tick < TICKS; tick++) {
        if (tick == 1) weft_sched_set_enabled(live.sched, weft_sched_find(live.sched, "a"), false);
        if (tick == 3) weft_sched_remove(live.sched, weft_sched_find(live.sched, "b"));
        if (weft_recorder_tick(recorder, 1, &(weft_input){live.nudges, &tick, sizeof tick}, 1) !=
            WEFT_OK)
            abort();
    }
    if (weft_recorder_close(recorder) != WEFT_OK) abort();
    close_scene(&live);
}

static void reseal(weft_buffer *log) {
    for (size_t at = LOG_HEADER_SIZE; log->size - at >= FRAME_SIZE;) {
        unsigned char *head = log->bytes + at;
        const uint64_t size = log_load(head + RECORD_SIZE_AT, 8);
        log_store(head + RECORD_CHECK_AT, 4, log_head_check(head));
        if (size > log->size - at - FRAME_SIZE) return;
        log_seal(head, size);
        at += FRAME_SIZE + size;
    }
}

static void make_log(weft_buffer *log, unsigned mode, const uint8_t *data, size_t size) {
    static weft_buffer good;
    if (!good.size) record_good_log(&good);
    const weft_sink sink = weft_buffer_sink(log);
    sink.write(sink.user, mode == WHOLE ? data : good.bytes, mode == WHOLE ? size : good.size);
    if (mode == EDITS) {
        for (; size >= 3; data += 3, size -= 3) log->bytes[log_load(data, 2) % log->size] = data[2];
    } else if (mode == EXTRA_TICK) {
        // The closing record, which is empty, becomes the tick.
        unsigned char *head = log->bytes + log->size - FRAME_SIZE;
        log_store(head, 4, RECORD_TICK);
        log_store(head + RECORD_SIZE_AT, 8, size);
        log->size -= RECORD_TAIL_SIZE;
        sink.write(sink.user, data, size);
        sink.write(sink.user, good.bytes, RECORD_TAIL_SIZE);
    }
    if (mode != WHOLE) reseal(log);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    if (size < 2) return 0;
    weft_buffer log = {0};
    make_log(&log, data[0] % MODES, data + 1, size - 1);
    // An exact copy, so that a read past its end is seen.
    void *exact = malloc(log.size);
    if (!exact) abort();
    weft_replay *replay =
        weft_replay_open(&(weft_replay_desc){.bytes = memcpy(exact, log.bytes, log.size),
                                             .size = log.size,
                                             .diagnostics.report = ignore});
    if (replay) {
        scene again;
        open_scene(&again);
        const weft_status status = weft_replay_run(replay, again.sched, UINT64_MAX);
        const weft_replay_report *report = weft_replay_get_report(replay);
        if (report->ended != (status == WEFT_OK) ||
            report->diverged != (status == WEFT_ERR_DIVERGED))
            abort();
        if (!weft_world_hash(again.world)) abort();
        close_scene(&again);
    }
    weft_replay_close(replay);
    free(exact);
    weft_buffer_free(&log);
    return 0;
}
