// Hashing, taking and restoring streams. A restore renumbers their entries.
#include "ecs/kinds/stream_state.h"

#include "ecs/snapshot/restore_values.h"
#include "ecs/snapshot/take.h"
#include "ecs/snapshot/value.h"
#include "ecs/storage/hash.h"
#include "ecs/storage/stream.h"

bool weft__stream_hash(struct hasher *hasher, const struct stream *stream) {
    const uint64_t from = stream ? weft__stream_unread(stream) : 0;
    if (!stream || from == stream->end) return false;
    const uint64_t count = stream->end - from;
    weft__hash_numbers(hasher, &count, 1);
    weft__hash_values(hasher, stream->type, stream_value(stream, from), count);
    if (stream->is_log) weft__hash_numbers(hasher, stream->entities + (from - stream->base), count);
    return true;
}

weft_status weft__stream_take(const struct taking *taking, const struct stream *stream) {
    if (!stream) return WEFT_OK;
    const uint64_t from = weft__stream_unread(stream), count = stream->end - from;
    if (!count) return WEFT_OK;
    struct snapshot_array *const array =
        add_array(taking, stream->is_log ? KIND_COMPONENT : KIND_QUEUE, stream->type, count);
    if (!array) return take_no_memory(taking);
    if (stream->is_log) {
        memcpy(array->entities, stream->entities + (from - stream->base),
               count * sizeof *array->entities);
    } else {
        array->unsettled = behind_end(stream, stream->settled);
    }
    return weft__duplicate(taking->world, stream->type, array->values, stream_value(stream, from),
                           count, &array->held);
}

static const struct snapshot_array *entries_for(const struct restoring *restoring,
                                                const struct stream *stream) {
    return array_for(restoring, stream->is_log ? KIND_COMPONENT : KIND_QUEUE, stream->type);
}

weft_status weft__stream_prepare_restore(struct restoring *restoring, struct stream *stream) {
    const struct snapshot_array *const array = stream ? entries_for(restoring, stream) : NULL;
    if (!array) return WEFT_OK;
    if (stream->room < array->count &&
        !weft__stream_reserve(restoring->world, stream, array->count)) {
        return weft__restore_no_memory(restoring);
    }
    return weft__prepare_values(restoring, stream->type, array->values, array->count);
}

void weft__stream_restore(struct restoring *restoring, struct stream *stream) {
    if (!stream) return;
    const struct snapshot_array *const array = entries_for(restoring, stream);
    const size_t count = array ? array->count : 0;
    mark_busy(restoring->world, stream);
    weft__stream_drop(stream, stream->end);
    stream->end = MAX_LAG;
    stream->base = MAX_LAG - count;
    stream->first = MAX_LAG - min_size(count, stream->bound);
    stream->settled = MAX_LAG - (array ? array->unsettled : 0);
    for (uint32_t i = 0; i < stream->cursors.count; i++) {
        stream->cursors.at[i]->next = stream->settled;
        stream->cursors.at[i]->window = (weft_events){0};
    }
    if (!count) return;
    if (stream->is_log) memcpy(stream->entities, array->entities, count * sizeof(weft_entity));
    weft__install_values(restoring, stream->type, stream->values, array->values, stream->entities,
                         count);
}
