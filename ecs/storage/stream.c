// A stream's entries lie in one array, so that a reader gets them as one. An array that was lent to
// a reader is retired, never moved, until the stream is next tidied.
#include "ecs/storage/stream.h"

#include "ecs/core/check.h"
#include "ecs/core/registry.h"

enum { KEPT_WITHOUT_TICKS = 1024 };

/// Heads each array, so that retiring one needs no memory.
struct retired {
    struct retired *next;
    size_t size;
};

static size_t header_size(const struct stream *stream) {
    return max_size(sizeof(struct retired), stream->type->alignment);
}

static void free_retired(weft_world *world, struct stream *stream) {
    while (stream->retired) {
        struct retired *const array = stream->retired;
        stream->retired = array->next;
        weft__release(&world->memory, array, array->size);
    }
}

static void retire(struct stream *stream) {
    if (!stream->values) return;
    struct retired *const array = (struct retired *)(void *)(stream->values - header_size(stream));
    array->next = stream->retired;
    stream->retired = array;
}

static void move_entries(struct stream *stream, char *values, weft_entity *entities) {
    const size_t count = stream->end - stream->first;
    if (count) memmove(values, stream_value(stream, stream->first), count * stream->stride);
    if (count && entities) {
        memmove(entities, stream->entities + (stream->first - stream->base),
                count * sizeof *entities);
    }
    stream->values = values;
    stream->entities = entities;
    stream->base = stream->first;
}

static bool move_to_new_array(weft_world *world, struct stream *stream, size_t room) {
    const size_t header = header_size(stream);
    const size_t values_end = align_up(header + room * stream->stride, sizeof(weft_entity));
    const size_t size = values_end + (stream->is_log ? room * sizeof(weft_entity) : 0);
    char *const array = weft__allocate(&world->memory, size, header);
    if (!array) return false;
    ((struct retired *)(void *)array)->size = size;
    struct retired *const earlier = stream->retired;
    retire(stream);
    move_entries(stream, array + header,
                 stream->is_log ? (weft_entity *)(void *)(array + values_end) : NULL);
    if (!stream->lent && stream->retired != earlier) {
        weft__release(&world->memory, stream->retired, stream->retired->size);
        stream->retired = earlier;
    }
    stream->room = room;
    stream->lent = false;
    return true;
}

bool weft__stream_reserve(weft_world *world, struct stream *stream, size_t count) {
    if (stream->end - stream->base + count <= stream->room) return true;
    const size_t needed = stream->end - stream->first + count;
    if (!stream->lent && needed <= stream->room - stream->room / 4) {
        move_entries(stream, stream->values, stream->entities);
        return true;
    }
    return move_to_new_array(world, stream, max_size(needed * 2, max_size(stream->room, 8)));
}

bool weft__stream_append(weft_world *world, struct stream *stream, const void *events,
                         size_t count) {
    if (!count) return true;
    mark_busy(world, stream);
    if (!weft__stream_reserve(world, stream, count)) return false;
    if (events && stream->type->size) {
        memcpy(stream_value(stream, stream->end), events, count * stream->stride);
    } else {
        memset(stream_value(stream, stream->end), 0, count * stream->stride);
    }
    stream->end += count;
    if (stream->end - stream->first > stream->bound) stream->first = stream->end - stream->bound;
    return true;
}

void weft__stream_drop(struct stream *stream, uint64_t number) {
    WEFT_ASSERT(stream->base <= stream->first && number <= stream->end);
    for (uint64_t at = stream->first; stream->type->owns && at < number; at++) {
        detach(stream->type, stream_value(stream, at), stream->entities[at - stream->base]);
    }
    if (number > stream->first) stream->first = number;
}

static uint64_t slowest(const struct stream *stream, bool outside_too) {
    uint64_t least = stream->is_log ? stream->end : stream->settled;
    for (uint32_t i = 0; i < stream->cursors.count; i++) {
        const struct cursor *const cursor = stream->cursors.at[i];
        if ((outside_too || !cursor->outside) && cursor->next < least) least = cursor->next;
    }
    return least > stream->first ? least : stream->first;
}

uint64_t weft__stream_unread(const struct stream *stream) {
    return slowest(stream, false);
}

void weft__stream_tidy(weft_world *world, struct stream *stream) {
    weft__stream_drop(stream, slowest(stream, true));
    free_retired(world, stream);
    stream->lent = false;
    // Moving no more than was dropped keeps the cost for each entry constant.
    if (stream->end - stream->first <= stream->first - stream->base) {
        move_entries(stream, stream->values, stream->entities);
    }
}

static void free_array(weft_world *world, struct stream *stream) {
    retire(stream);
    free_retired(world, stream);
    stream->values = NULL;
    stream->entities = NULL;
    stream->room = 0;
    stream->base = stream->first;
}

void weft__stream_free(weft_world *world, struct stream *stream) {
    weft__stream_drop(stream, stream->end);
    free_array(world, stream);
    VEC_FREE(&world->memory, stream->cursors);
}

void weft__streams_tidy(weft_world *world, bool tick_ended) {
    for (struct link **link = &world->busy_queues; *link;) {
        struct stream *const queue = (struct stream *)*link;
        if (tick_ended) queue->settled = queue->end;
        weft__stream_tidy(world, queue);
        queue->busy = queue->first != queue->end || queue->settled != queue->end;
        if (queue->busy) {
            link = &queue->link.next;
        } else {
            *link = queue->link.next;
        }
    }
    for (uint32_t i = 0; i < world->logs.count; i++) weft__stream_tidy(world, world->logs.at[i]);
}

void weft__stream_trim(weft_world *world, struct stream *stream) {
    const size_t count = stream->end - stream->first;
    if (!count) free_array(world, stream);
    // Without the memory for a smaller array, the larger one serves.
    if (stream->room > count * 4 + 8) (void)move_to_new_array(world, stream, count * 2);
}

void weft__stream_settle_taken(struct stream *stream) {
    uint64_t taken = stream->end;
    for (uint32_t i = 0; i < stream->cursors.count; i++) {
        if (stream->cursors.at[i]->next < taken) taken = stream->cursors.at[i]->next;
    }
    if (taken > stream->settled + KEPT_WITHOUT_TICKS) stream->settled = taken;
}

static void close_unread_log(weft_world *world, struct stream *stream) {
    if (!stream->is_log || stream->cursors.count) return;
    component_at(world, stream->type->named.index)->removals = NULL;
    VEC_ERASE(world->logs, stream);
    weft__stream_free(world, stream);
    DELETE(&world->memory, stream, 1);
}

static struct stream *open_log(weft_world *world, struct component *component) {
    if (component->removals || !VEC_ROOM(&world->memory, world->logs)) return component->removals;
    struct stream *const log = NEW(&world->memory, struct stream, 1);
    if (!log) return NULL;
    log->type = &component->type;
    log->is_log = true;
    log->stride = max_size(component->type.size, 1);
    log->bound = UINT64_MAX;
    world->logs.at[world->logs.count++] = log;
    return component->removals = log;
}

struct cursor *weft__cursor_create(weft_world *world, weft_term source, bool outside) {
    struct stream *stream;
    if (source.kind == WEFT_TERM_CONSUMES_REMOVED) {
        struct component *const component = component_at(world, handle_index(source.id));
        if (component->type.owns && !component->type.desc.copy) {
            weft__fail(world, WEFT_ERR_INVALID,
                       "the removals of %s cannot be logged, since it has "
                       "hooks but no copy; give it one",
                       component->type.named.name);
            return NULL;
        }
        stream = open_log(world, component);
    } else {
        stream = queue_stream(world, handle_index(source.id));
    }
    struct cursor *const cursor = stream && VEC_ROOM(&world->memory, stream->cursors)
                                      ? NEW(&world->memory, struct cursor, 1)
                                      : NULL;
    if (!cursor) {
        if (stream) close_unread_log(world, stream);
        weft__no_memory(world, "make a reader");
        return NULL;
    }
    *cursor = (struct cursor){stream, stream->is_log ? stream->end : stream->settled, outside, {0}};
    stream->cursors.at[stream->cursors.count++] = cursor;
    return cursor;
}

void weft__cursor_destroy(weft_world *world, struct cursor *cursor) {
    VEC_ERASE(cursor->stream->cursors, cursor);
    close_unread_log(world, cursor->stream);
    DELETE(&world->memory, cursor, 1);
}

void weft__cursor_take(struct cursor *cursor) {
    WEFT_ASSERT(cursor->next <= cursor->stream->end);
    struct stream *const stream = cursor->stream;
    const uint64_t from = cursor->next > stream->first ? cursor->next : stream->first;
    cursor->window = (weft_events){.count = stream->end - from, .lost = from - cursor->next};
    cursor->next = stream->end;
    if (!cursor->window.count) return;
    cursor->window.values = stream_value(stream, from);
    if (stream->is_log) cursor->window.entities = stream->entities + (from - stream->base);
    // Readers of one stream may run together.
    if (!LOAD(stream->lent)) STORE(stream->lent, true);
}
