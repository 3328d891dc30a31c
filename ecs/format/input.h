// Reading a source's bytes into memory.
#ifndef WEFT_ECS_FORMAT_INPUT_H
#define WEFT_ECS_FORMAT_INPUT_H

#include "ecs/core/state.h"

/// Bytes in the world's memory.
struct input {
    char *bytes;
    size_t size, capacity;
};

/// Reads to the end, or until it is past `most` bytes, or plainly not Weft's. The source's
/// failure is WEFT_ERR_FAILED, and the caller's to report.
weft_status weft__read_source(const weft_world *world, weft_source source, uint64_t most,
                              struct input *input);

COLD weft_status weft__too_long(const weft_world *world, uint64_t most);

#endif
