// Reading a snapshot from bytes.
#ifndef WEFT_ECS_FORMAT_PARSE_H
#define WEFT_ECS_FORMAT_PARSE_H

#include "ecs/format/decoder.h"

/// Reads `desc->bytes` into a snapshot with the world's handles, and reports a failure. `restores`
/// says that the world's schedulers will get its state, so what they lack is a loss.
weft_status weft__parse(weft_world *world, const weft_load_desc *desc, const char *subject,
                        bool restores, weft_snapshot **snapshot);

/// Reads a snapshot with the caller's decoder, which has its `subject` and options, and leaves the
/// world unchanged. Afterwards the decoder's world is the given one again; the caller frees the
/// decoder, whose definitions' types last as long as the snapshot.
weft_status weft__parse_with(const weft_world *world, struct decoder *decoder, const void *bytes,
                             size_t size, weft_snapshot **snapshot);

#endif
