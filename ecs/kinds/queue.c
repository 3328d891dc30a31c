// Event queues as registered things.
#include "ecs/kinds/queue.h"

#include "ecs/kinds/stream_state.h"
#include "ecs/kinds/timer_state.h"
#include "ecs/snapshot/restore_values.h"
#include "ecs/snapshot/take.h"
#include "ecs/storage/stream.h"
#include "ecs/storage/timers.h"

enum { DEFAULT_CAPACITY = 1 << 20 };

weft_queue weft_queue_register_sized(weft_world *world, const weft_queue_desc *given,
                                     size_t desc_size) {
    const char *const call = "weft_queue_register";
    weft_queue_desc desc;
    if (weft__check_settled(world, call) ||
        weft__read_desc(world, &desc, sizeof desc, given, desc_size, call)) {
        return (weft_queue){0};
    }
    if (desc.capacity > WEFT_MAX_QUEUE_CAPACITY) {
        weft__fail(world, WEFT_ERR_LIMIT, "a queue's capacity is at most %u events, not %zu",
                   WEFT_MAX_QUEUE_CAPACITY, desc.capacity);
        return (weft_queue){0};
    }
    weft_component_desc layout =
        weft__plain_desc(desc.name, desc.size, desc.alignment, desc.fields);
    layout.details = desc.details;
    struct queue *const queue = (struct queue *)weft__type_create(world, KIND_QUEUE, &layout);
    if (!queue) return (weft_queue){0};
    queue->stream.type = &queue->type;
    queue->stream.stride = max_size(desc.size, 1);
    queue->stream.bound = desc.capacity ? desc.capacity : DEFAULT_CAPACITY;
    return (weft_queue){weft__register(world, KIND_QUEUE, &queue->type.named)};
}

weft_queue weft_queue_register_plain(weft_world *world, const char *name, size_t size,
                                     size_t alignment) {
    return weft_queue_register(
        world, &(weft_queue_desc){.name = name, .size = size, .alignment = alignment});
}

weft_queue weft_queue_find(const weft_world *world, const char *name) {
    return (weft_queue){weft__find(world, KIND_QUEUE, name, __func__)};
}

weft_queue weft_queue_at(const weft_world *world, size_t index) {
    return (weft_queue){weft__handle_at(world, KIND_QUEUE, index, __func__)};
}

const weft_component_desc *weft_queue_describe(const weft_world *world, weft_queue queue) {
    return weft__describe(world, KIND_QUEUE, queue.id, __func__);
}

static bool hash(struct hasher *hasher, const struct named *item) {
    const struct stream *const stream = &((const struct queue *)item)->stream;
    const bool has_events = weft__stream_hash(hasher, stream);
    return weft__timers_hash(hasher, stream) || has_events;
}

static weft_status take(const struct taking *taking, struct named *item) {
    const struct stream *const stream = &((struct queue *)item)->stream;
    const weft_status status = weft__stream_take(taking, stream);
    return status ? status : weft__timers_take(taking, stream);
}

static weft_status prepare_restore(struct restoring *restoring, struct named *item) {
    struct stream *const stream = &((struct queue *)item)->stream;
    const weft_status status = weft__stream_prepare_restore(restoring, stream);
    return status ? status : weft__timers_prepare_restore(restoring, stream);
}

static void restore(struct restoring *restoring, struct named *item) {
    weft__stream_restore(restoring, &((struct queue *)item)->stream);
    weft__timers_restore(restoring, &((struct queue *)item)->stream);
}

static void compact(weft_world *world, struct named *item) {
    weft__stream_trim(world, &((struct queue *)item)->stream);
    weft__timers_trim(world, ((struct queue *)item)->stream.timers);
}

static void free_queue(weft_world *world, struct named *item) {
    struct stream *const stream = &((struct queue *)item)->stream;
    if (stream->type) weft__stream_free(world, stream);
    weft__timers_free(world, stream->timers);
}

const struct kind_info weft__queue_kind = {
    .name = "queue",
    .item_size = sizeof(struct queue),
    .max_items = WEFT_MAX_COMPONENTS,
    .typed = true,
    .max_value_size = WEFT_MAX_VALUE_SIZE,
    .terms =
        {
            {WEFT_TERM_EMITS, .rights = MAY_WRITE},
            {WEFT_TERM_CONSUMES, .rights = MAY_READ, .cursor = true, .wakes = true},
            {WEFT_TERM_RECEIVES, .rights = MAY_READ, .cursor = true},
        },
    .read_term = "consumes",
    .write_term = "emits",
    .write_verb = "emits",
    .writers_append = true,
    .has_unsettled = true,
    .difference = WEFT_DIFFERS_EVENTS,
    .hash = hash,
    .take = take,
    .prepare_restore = prepare_restore,
    .restore = restore,
    .compact = compact,
    .free = free_queue,
};
