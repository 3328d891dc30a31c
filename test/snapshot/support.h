// Sample worlds that use the fixture's allocator and log, and checks on what they save.
#ifndef WEFT_TEST_SNAPSHOT_SUPPORT_H
#define WEFT_TEST_SNAPSHOT_SUPPORT_H

#include "test/snapshot/sample_world.h"
#include "test/support/fixture.h"

void open_sample_world(sample_world *sw, sample_world_desc desc);

/// The last one to close checks that no Name is left.
void close_sample_world(sample_world *sw);
void tick_sample_world(sample_world *sw, int times);

/// An empty world with the fixture's allocator and log.
weft_world *bare_world(void);

weft_snapshot *take(weft_world *world);

// The caller frees the buffers.
weft_buffer bytes_of(weft_world *world);
weft_buffer delta_of(const weft_delta_desc *desc);
weft_buffer export_of(weft_world *world, const weft_selection *selection);

weft_status send_delta(weft_replica *replica, const weft_delta_desc *desc);
weft_status load_bytes(weft_world *world, weft_buffer bytes);
weft_status import_bytes(weft_world *world, weft_buffer bytes);

/// Hashes the saved bytes, which cover more than the world's hash does.
uint64_t state_of(weft_world *world);

#endif
