// Event queues and removal logs: numbered entries, and cursors into them.
#ifndef WEFT_ECS_STORAGE_STREAM_H
#define WEFT_ECS_STORAGE_STREAM_H

#include "ecs/core/state.h"

static inline struct stream *queue_stream(const weft_world *world, uint32_t index) {
    return &((struct queue *)named_at(world, KIND_QUEUE, index))->stream;
}

static inline char *stream_value(const struct stream *stream, uint64_t number) {
    return stream->values + (number - stream->base) * stream->stride;
}

/// Call it before a queue gets entries or pending events. Running systems may call it together.
static inline void mark_busy(weft_world *world, struct stream *stream) {
    if (!stream->is_log && !LOAD(stream->busy) &&
        !__atomic_exchange_n(&stream->busy, true, __ATOMIC_RELAXED))
        link_push(&world->busy_queues, &stream->link);
}

/// The first entry that a system has yet to read, or that a new one would.
uint64_t weft__stream_unread(const struct stream *stream);

/// Makes room for `count` more entries at `end`.
bool weft__stream_reserve(weft_world *world, struct stream *stream, size_t count);

/// Appends events, and drops the oldest beyond the bound.
bool weft__stream_append(weft_world *world, struct stream *stream, const void *events,
                         size_t count);

/// Drops the entries before `number`, detaching a log's values.
void weft__stream_drop(struct stream *stream, uint64_t number);

/// Drops what every reader has read, and ends the life of earlier windows.
void weft__stream_tidy(weft_world *world, struct stream *stream);

void weft__stream_free(weft_world *world, struct stream *stream);

/// Tidies every stream. When a tick ends, its events are no longer owed to readers to come.
void weft__streams_tidy(weft_world *world, bool tick_ended);

/// Gives back a tidy stream's spare memory.
void weft__stream_trim(weft_world *world, struct stream *stream);
/// For a world with no scheduler, where no tick ends: once all readers have taken many events,
/// those are no longer owed to readers to come.
void weft__stream_settle_taken(struct stream *stream);

/// Opens a cursor for a term that reads a queue or a component's removals, whose handle is valid.
/// Reports a failure, and returns NULL. A log exists while it has a cursor.
struct cursor *weft__cursor_create(weft_world *world, weft_term source, bool outside);
void weft__cursor_destroy(weft_world *world, struct cursor *cursor);

/// Sets the cursor's window to what it has not read, and moves past that.
void weft__cursor_take(struct cursor *cursor);

#endif
