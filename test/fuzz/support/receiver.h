// A world that takes a fuzzer's bytes, past their checksum. It aborts if refused bytes change it,
// or accepted ones leave it unsound.
#ifndef WEFT_TEST_FUZZ_RECEIVER_H
#define WEFT_TEST_FUZZ_RECEIVER_H

#include "test/snapshot/sample_world.h"

typedef weft_status receive_fn(sample_world *sw, weft_replica *replica, const void *bytes,
                               size_t size);

/// The world starts as a replica of sample_world_make_saved_state().
void fuzz_receiver(receive_fn *receive, const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

#endif
