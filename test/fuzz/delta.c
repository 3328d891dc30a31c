// Fuzzes the reader of deltas.
#include "test/fuzz/support/receiver.h"

static weft_status receive(sample_world *sw, weft_replica *replica, const void *bytes,
                           size_t size) {
    (void)sw;
    return weft_replica_apply(replica, bytes, size);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    fuzz_receiver(receive, data, size);
    return 0;
}
