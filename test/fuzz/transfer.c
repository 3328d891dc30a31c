// Fuzzes the reader of transfers.
#include "test/fuzz/support/receiver.h"

static weft_status receive(sample_world *sw, weft_replica *replica, const void *bytes,
                           size_t size) {
    (void)replica;
    return weft_world_import(sw->world, &(weft_import_desc){.bytes = bytes, .size = size});
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    fuzz_receiver(receive, data, size);
    return 0;
}
