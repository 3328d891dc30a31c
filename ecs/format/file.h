// Reading a file.
#ifndef WEFT_ECS_FORMAT_FILE_H
#define WEFT_ECS_FORMAT_FILE_H

#include "ecs/format/input.h"

/// weft__read_source() from a file, and it reports every failure.
weft_status weft__read_file(const weft_world *world, const char *path, uint64_t most,
                            struct input *input);

#endif
