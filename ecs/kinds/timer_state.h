// The state of a queue's timers: each one's ticks to go, id and value, in the order of firing.
#ifndef WEFT_ECS_KINDS_TIMER_STATE_H
#define WEFT_ECS_KINDS_TIMER_STATE_H

#include "ecs/core/state.h"

struct hasher;
struct taking;
struct restoring;

// These are as in `struct kind_info`. Each follows its namesake for the queue's stream.
bool weft__timers_hash(struct hasher *hasher, const struct stream *stream);
weft_status weft__timers_take(const struct taking *taking, const struct stream *stream);
weft_status weft__timers_prepare_restore(const struct restoring *restoring, struct stream *stream);
void weft__timers_restore(const struct restoring *restoring, const struct stream *stream);

#endif
