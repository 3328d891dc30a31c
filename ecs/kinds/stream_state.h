// The state of a queue or a removal log: the entries that some system has yet to read.
#ifndef WEFT_ECS_KINDS_STREAM_STATE_H
#define WEFT_ECS_KINDS_STREAM_STATE_H

#include "ecs/core/state.h"

struct hasher;
struct taking;
struct restoring;

// These are as in `struct kind_info`. A null stream holds nothing.
bool weft__stream_hash(struct hasher *hasher, const struct stream *stream);
weft_status weft__stream_take(const struct taking *taking, const struct stream *stream);
weft_status weft__stream_prepare_restore(struct restoring *restoring, struct stream *stream);
void weft__stream_restore(struct restoring *restoring, struct stream *stream);

#endif
