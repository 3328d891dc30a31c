// Recording a timer, for the calls on queues and on mailboxes.
#ifndef WEFT_ECS_API_EVENTS_H
#define WEFT_ECS_API_EVENTS_H

#include "ecs/call/ctx.h"

/// Records the setting of a timer, or with `ticks` 0 a cancellation, for a queue that the call may
/// emit to. `*value` gets zeroed room for an event.
weft_status weft__request_timer(weft_ctx *ctx, weft_queue queue, uint64_t ticks, uint64_t id,
                                char **value);

#endif
