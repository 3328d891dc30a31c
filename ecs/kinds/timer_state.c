// Hashing, taking and restoring timers. A snapshot hangs them on their queue's array.
#include "ecs/kinds/timer_state.h"

#include "ecs/snapshot/restore_values.h"
#include "ecs/snapshot/take.h"
#include "ecs/storage/hash.h"
#include "ecs/storage/timers.h"

bool weft__timers_hash(struct hasher *hasher, const struct stream *stream) {
    const struct timers *const timers = stream->timers;
    const size_t count = weft__timers_list(timers, NULL);
    if (!count) return false;
    weft__hash_numbers(hasher, (const uint64_t[]){0, count}, 2); // No list of events starts with 0.
    for (size_t i = 0; i < count; i++) {
        const struct timer *const timer = timers->listed[i].timer;
        weft__hash_numbers(hasher, (const uint64_t[]){timer->due - timers->now, timer->id}, 2);
        weft__hash_values(hasher, stream->type, timer_value(timer), 1);
    }
    return true;
}

weft_status weft__timers_take(const struct taking *taking, const struct stream *stream) {
    const struct timers *const timers = stream->timers;
    const struct type *const type = stream->type;
    const size_t count = weft__timers_list(timers, NULL);
    if (!count) return WEFT_OK;
    struct snapshot_array *array = array_at(taking->snapshot, KIND_QUEUE, type->named.index);
    if (!array) array = add_array(taking, KIND_QUEUE, type, 0);
    // Like a pair, a timer has two numbers beside its value.
    if (array) array->timers = weft__array_create(taking->world, KIND_RELATION, type, count);
    if (!array || !array->timers) return take_no_memory(taking);
    for (size_t i = 0; i < count; i++) {
        const struct timer *const timer = timers->listed[i].timer;
        array->timers->entities[2 * i] = timer->due - timers->now;
        array->timers->entities[2 * i + 1] = timer->id;
        copy_value(array->timers->values + i * type->size, timer_value(timer), type->size);
    }
    return WEFT_OK;
}

static const struct snapshot_array *timers_for(const struct restoring *restoring,
                                               const struct stream *stream) {
    const struct snapshot_array *const array = array_for(restoring, KIND_QUEUE, stream->type);
    return array ? array->timers : NULL;
}

weft_status weft__timers_prepare_restore(const struct restoring *restoring, struct stream *stream) {
    const struct snapshot_array *const saved = timers_for(restoring, stream);
    return !saved || weft__timers_reserve(restoring->world, stream, saved->count)
               ? WEFT_OK
               : weft__restore_no_memory(restoring);
}

void weft__timers_restore(const struct restoring *restoring, const struct stream *stream) {
    if (!stream->timers) return;
    weft__timers_clear(stream->timers);
    const struct snapshot_array *const saved = timers_for(restoring, stream);
    for (size_t i = 0; saved && i < saved->count; i++) {
        (void)weft__timer_add(stream->timers, saved->entities[2 * i], saved->entities[2 * i + 1],
                              saved->values + i * stream->type->size);
    }
}
