// Each input gets a new world, so that a crash repeats from its input alone.
#include "test/fuzz/support/receiver.h"

#include "test/support/game.h"

#include <assert.h>
#include <stdlib.h>

static void count_report(void *count, weft_status status, const char *message) {
    assert(status != WEFT_OK && *message);
    ++*(size_t *)count;
}

static const weft_buffer *sample_delta(void) {
    static weft_buffer delta;
    if (delta.size) return &delta;
    sample_world sw;
    weft_entity entities[6];
    sample_world_open(&sw, (sample_world_desc){0});
    sample_world_make_saved_state(&sw, entities);
    weft_snapshot *const snapshot = weft_snapshot_take(sw.world);
    weft_delta_write(&(weft_delta_desc){.to = snapshot}, weft_buffer_sink(&delta));
    weft_snapshot_release(snapshot);
    sample_world_close(&sw);
    return &delta;
}

static void check_sound(sample_world *sw, const game *g) {
    for (int i = 0; i < 4; i++) weft_sched_tick(sw->sched, 1);
    weft_sched_tick(g->sched, 1);
    const uint64_t hash = weft_world_hash(sw->world);
    weft_buffer bytes = {0};
    weft_status status = weft_world_save(sw->world, weft_buffer_sink(&bytes));
    assert(status == WEFT_OK);
    status =
        weft_world_load(sw->world, &(weft_load_desc){.bytes = bytes.bytes, .size = bytes.size});
    assert(status == WEFT_OK && weft_world_hash(sw->world) == hash);
    weft_buffer_free(&bytes);
}

void fuzz_receiver(receive_fn *receive, const uint8_t *data, size_t size) {
    if (!size) return;
    unsigned char *const bytes = memcpy(malloc(size), data, size);
    sample_world_reseal(bytes, size);
    sample_world sw;
    size_t reports = 0;
    sample_world_open(&sw, (sample_world_desc){.world.diagnostics = {count_report, &reports}});
    game g;
    game_open(&g, sw.world, GAME_VERSIONS);
    weft_replica *const replica = weft_replica_create(sw.world);
    weft_replica_apply(replica, sample_delta()->bytes, sample_delta()->size);
    assert(reports == 0);
    const uint64_t hash = weft_world_hash(sw.world), mirrors = weft_replica_hash(replica, NULL);
    if (receive(&sw, replica, bytes, size) == WEFT_OK) {
        check_sound(&sw, &g);
    } else {
        assert(reports && weft_world_hash(sw.world) == hash);
        assert(weft_replica_hash(replica, NULL) == mirrors);
    }
    weft_replica_destroy(replica);
    game_close(&g);
    sample_world_close(&sw);
    assert(sample_world_names == 0);
    free(bytes);
}
