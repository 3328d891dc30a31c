// Shorthands that fail the test when a call that should work does not.
#include "test/snapshot/support.h"

#include <xxhash.h>

static int open_worlds;

void open_sample_world(sample_world *sw, sample_world_desc desc) {
    desc.world.allocator = test_allocator_hooks(&fx.memory);
    desc.world.diagnostics = recorder_hooks(&fx.log);
    sample_world_open(sw, desc);
    open_worlds++;
}

void close_sample_world(sample_world *sw) {
    sample_world_close(sw);
    if (--open_worlds == 0) CHECK_EQ(sample_world_names, 0);
}

void tick_sample_world(sample_world *sw, int times) {
    while (times--) CHECK_OK(weft_sched_tick(sw->sched, 0.125));
}

weft_world *bare_world(void) {
    return weft_world_create(&(weft_world_desc){.allocator = test_allocator_hooks(&fx.memory),
                                                .diagnostics = recorder_hooks(&fx.log)});
}

weft_snapshot *take(weft_world *world) {
    weft_snapshot *const snapshot = weft_snapshot_take(world);
    CHECK(snapshot);
    return snapshot;
}

weft_buffer bytes_of(weft_world *world) {
    weft_buffer bytes = {0};
    CHECK_OK(weft_world_save(world, weft_buffer_sink(&bytes)));
    return bytes;
}

weft_buffer delta_of(const weft_delta_desc *desc) {
    weft_buffer bytes = {0};
    CHECK_OK(weft_delta_write(desc, weft_buffer_sink(&bytes)));
    return bytes;
}

weft_buffer export_of(weft_world *world, const weft_selection *selection) {
    weft_snapshot *const snapshot = take(world);
    weft_buffer bytes = {0};
    CHECK_OK(weft_snapshot_export(snapshot, selection, weft_buffer_sink(&bytes)));
    weft_snapshot_release(snapshot);
    return bytes;
}

weft_status send_delta(weft_replica *replica, const weft_delta_desc *desc) {
    weft_buffer bytes = delta_of(desc);
    const weft_status status = weft_replica_apply(replica, bytes.bytes, bytes.size);
    weft_buffer_free(&bytes);
    return status;
}

weft_status load_bytes(weft_world *world, weft_buffer bytes) {
    return weft_world_load(world, &(weft_load_desc){.bytes = bytes.bytes, .size = bytes.size});
}

weft_status import_bytes(weft_world *world, weft_buffer bytes) {
    return weft_world_import(world, &(weft_import_desc){.bytes = bytes.bytes, .size = bytes.size});
}

uint64_t state_of(weft_world *world) {
    weft_buffer bytes = bytes_of(world);
    const uint64_t hash = XXH64(bytes.bytes, bytes.size, weft_world_hash(world));
    weft_buffer_free(&bytes);
    return hash;
}
