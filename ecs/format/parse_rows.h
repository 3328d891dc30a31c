// Reading a snapshot's entities.
#ifndef WEFT_ECS_FORMAT_PARSE_ROWS_H
#define WEFT_ECS_FORMAT_PARSE_ROWS_H

#include "ecs/format/decoder.h"
#include "ecs/snapshot/saved_state.h"

/// Reads the dead slots and the archetypes into a snapshot that knows its `slots` and `alive`.
void weft__get_rows(struct decoder *decoder, weft_snapshot *snapshot,
                    const struct saved_keys *keys);

#endif
