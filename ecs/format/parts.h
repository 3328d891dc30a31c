// Encoding the parts of a message on several threads, into the bytes that one thread would write.
#ifndef WEFT_ECS_FORMAT_PARTS_H
#define WEFT_ECS_FORMAT_PARTS_H

#include <weft/executor.h>

#include "ecs/format/encoder.h"

/// Writes one part. It may be called twice for the same, and at once for different ones.
typedef void put_part_fn(struct encoder *encoder, const void *arg, size_t part);

/// Writes the parts in order. Definitions, hooks, reports and the sink stay on the calling thread.
void weft__put_parts(struct encoder *encoder, const weft_executor *executor, size_t count,
                     put_part_fn *put_part, const void *arg);

#endif
