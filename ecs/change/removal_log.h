// Logging removed values. A copy is first staged past the log's end, where no reader sees it, so
// that a change which fails later can take it back.
#ifndef WEFT_ECS_CHANGE_REMOVAL_LOG_H
#define WEFT_ECS_CHANGE_REMOVAL_LOG_H

#include "ecs/storage/place.h"

/// Makes the `nth` staged entry of a log that has room for it, and reports a failure.
weft_status weft__removal_stage(weft_world *world, struct stream *log, uint32_t nth,
                                weft_entity entity, const void *value);
/// Makes the first `count` staged entries part of the log or, unless `keep`, drops them.
void weft__removals_end(struct stream *log, uint32_t count, bool keep);

/// Whether a removal that is made now may have to be logged.
static inline bool logs_removals(const weft_world *world) {
    return world->logs.count && !world->change.removals_logged;
}

/// Logs the row's values in columns `begin` up to `end`, or after a failure none of them.
weft_status weft__log_removals(weft_world *world, struct place place, uint32_t begin, uint32_t end);

#endif
