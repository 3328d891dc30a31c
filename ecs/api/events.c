// The public calls that send and read events and removals, and that set and cancel timed events.
#include "ecs/api/events.h"

#include <inttypes.h>

#include "ecs/call/output.h"
#include "ecs/call/violation.h"
#include "ecs/storage/stream.h"
#include "ecs/storage/timers.h"

struct weft_reader {
    weft_world *world;
    struct cursor *cursor;
};

size_t weft_queue_depth(const weft_world *world, weft_queue queue) {
    if (check_handle(world, KIND_QUEUE, queue.id, __func__)) return 0;
    const struct stream *const stream = queue_stream(world, handle_index(queue.id));
    size_t depth = stream->cursors.count ? 0 : stream->end - stream->settled;
    for (uint32_t i = 0; i < stream->cursors.count; i++) {
        depth = max_size(depth, stream->end - stream->cursors.at[i]->next);
    }
    return min_size(depth, stream->end - stream->first);
}

weft_status weft_emit(weft_world *world, weft_queue queue, const void *event, size_t size) {
    weft_status status = check_entry(world, __func__);
    if (!status) status = check_data(world, KIND_QUEUE, queue.id, event, size, __func__);
    if (status) return status;
    struct stream *const stream = queue_stream(world, handle_index(queue.id));
    return weft__stream_append(world, stream, event, 1) ? WEFT_OK
                                                        : weft__no_memory(world, "queue an event");
}

static bool is_block_for(const struct output_block *block, enum output_kind kind, uint32_t queue) {
    return block && block->detail == queue && block->kind == kind;
}

/// Brings the call's block for a queue to the front, with room for an item.
static struct output_block *event_block(weft_ctx *ctx, enum output_kind kind, uint32_t queue,
                                        size_t stride) {
    struct output *const output = weft__output_of(ctx);
    if (!output) return NULL;
    weft__emitter_close(ctx);
    uint32_t at = 0;
    while (at < OPEN_QUEUES - 1 && output->events[at] &&
           !is_block_for(output->events[at], kind, queue))
        at++;
    struct output_block *block =
        is_block_for(output->events[at], kind, queue) ? output->events[at] : NULL;
    if (!block || block->next == block->end)
        block = weft__output_block_open(ctx, kind, stride, block);
    if (!block) return NULL;
    block->detail = queue;
    for (; at; at--) output->events[at] = output->events[at - 1];
    return output->events[0] = block;
}

weft_status weft_ctx_emit(weft_ctx *ctx, weft_queue queue, const void *event, size_t size) {
    const weft_status status = check_right(ctx, KIND_QUEUE, queue.id, MAY_WRITE);
    if (status) return status;
    const struct stream *const stream = queue_stream(ctx->world, handle_index(queue.id));
    if (!fits(stream->type, event, size)) return weft__violate_size(ctx, stream->type, size);
    struct output_block *const block =
        event_block(ctx, OUTPUT_EVENTS, handle_index(queue.id), stream->stride);
    if (!block) return WEFT_ERR_NO_MEMORY;
    if (event && size) {
        memcpy(block->next, event, size);
    } else {
        memset(block->next, 0, stream->stride);
    }
    block->next += stream->stride;
    if (stream->type->size)
        ctx->head.emitter = (weft_emitter){queue.id, stream->stride, block->next, block->end};
    return WEFT_OK;
}

#define LONG_DELAY "a delay of %" PRIu64 " ticks; the limit is WEFT_MAX_DELAY, %" PRIu64

weft_status weft__request_timer(weft_ctx *ctx, weft_queue queue, uint64_t ticks, uint64_t id,
                                char **value) {
    if (ticks > WEFT_MAX_DELAY)
        return weft__violate(ctx, WEFT_ERR_LIMIT, "gave " LONG_DELAY, ticks, WEFT_MAX_DELAY);
    const size_t size = timer_request_size(queue_stream(ctx->world, handle_index(queue.id)));
    struct output_block *const block =
        event_block(ctx, OUTPUT_TIMERS, handle_index(queue.id), size);
    if (!block) return WEFT_ERR_NO_MEMORY;
    struct timer_request *const request = memset(block->next, 0, size);
    block->next += size;
    request->ticks = ticks;
    request->id = id;
    *value = (char *)(request + 1);
    return WEFT_OK;
}

weft_status weft_ctx_emit_after(weft_ctx *ctx, weft_queue queue, uint64_t ticks, uint64_t id,
                                const void *event, size_t size) {
    if (!ticks) return weft_ctx_emit(ctx, queue, event, size);
    weft_status status = check_right(ctx, KIND_QUEUE, queue.id, MAY_WRITE);
    if (status) return status;
    const struct type *const type = queue_stream(ctx->world, handle_index(queue.id))->type;
    if (!fits(type, event, size)) return weft__violate_size(ctx, type, size);
    char *value = NULL;
    status = weft__request_timer(ctx, queue, ticks, id, &value);
    if (value && event) copy_value(value, event, size);
    return status;
}

weft_status weft_ctx_cancel_events(weft_ctx *ctx, weft_queue queue, uint64_t id) {
    const weft_status status = check_right(ctx, KIND_QUEUE, queue.id, MAY_WRITE);
    char *value;
    return status ? status : weft__request_timer(ctx, queue, 0, id, &value);
}

weft_status weft_emit_after(weft_world *world, weft_queue queue, uint64_t ticks, uint64_t id,
                            const void *event, size_t size) {
    weft_status status = check_entry(world, __func__);
    if (!status) status = check_data(world, KIND_QUEUE, queue.id, event, size, __func__);
    if (status) return status;
    if (!ticks) return weft_emit(world, queue, event, size);
    if (ticks > WEFT_MAX_DELAY)
        return weft__fail(world, WEFT_ERR_LIMIT, "%s got " LONG_DELAY, __func__, ticks,
                          WEFT_MAX_DELAY);
    struct stream *const stream = queue_stream(world, handle_index(queue.id));
    if (timer_count(stream) == WEFT_MAX_TIMERS)
        return weft__fail(world, WEFT_ERR_LIMIT, "queue %s already has WEFT_MAX_TIMERS timers",
                          stream->type->named.name);
    if (!weft__timers_reserve(world, stream, timer_count(stream) + 1))
        return weft__no_memory(world, "set a timer");
    (void)weft__timer_add(stream->timers, ticks, id, event);
    return WEFT_OK;
}

weft_status weft_cancel_events(weft_world *world, weft_queue queue, uint64_t id) {
    const weft_status status = check_handle(world, KIND_QUEUE, queue.id, __func__);
    if (status) return status;
    const struct stream *const stream = queue_stream(world, handle_index(queue.id));
    if (stream->addressed)
        return weft__fail(world, WEFT_ERR_INVALID,
                          "%s got the queue of mailbox %s; use weft_ctx_cancel_mail()", __func__,
                          stream->type->named.name);
    weft__timers_cancel(stream->timers, id, NULL);
    return WEFT_OK;
}

size_t weft_queue_timers(const weft_world *world, weft_queue queue) {
    if (check_handle(world, KIND_QUEUE, queue.id, __func__)) return 0;
    return timer_count(queue_stream(world, handle_index(queue.id)));
}

static weft_events window_of(weft_ctx *ctx, enum kind kind, uint64_t id, size_t size) {
    const struct grant *const grant = grant_for(ctx->system, id);
    if (!is_handle(ctx->world, kind, id)) {
        weft__violate_handle(ctx, kind, id);
    } else if (ctx->mode & CTX_SHOULD_RUN) {
        weft__violate_should_run(ctx);
    } else if (!grant || !grant->cursor) {
        weft__violate(ctx, WEFT_ERR_ACCESS,
                      "read the %s %s without declaring it; add weft_%s() to its .access",
                      kind == KIND_QUEUE ? "queue" : "removals of",
                      named_at(ctx->world, kind, handle_index(id))->name,
                      kind == KIND_QUEUE ? "consumes" : "consumes_removed");
    } else if (size != grant->cursor->stream->type->size) {
        weft__violate_size(ctx, grant->cursor->stream->type, size);
    } else {
        return ctx->mode & CTX_RUNNING ? grant->cursor->window : (weft_events){0};
    }
    return (weft_events){0};
}

weft_events weft_ctx_events(weft_ctx *ctx, weft_queue queue, size_t size) {
    return window_of(ctx, KIND_QUEUE, queue.id, size);
}

weft_events weft_ctx_removed(weft_ctx *ctx, weft_component component, size_t size) {
    return window_of(ctx, KIND_COMPONENT, component.id, size);
}

weft_reader *weft_reader_create(weft_world *world, weft_term source) {
    if (weft__check_settled(world, __func__)) return NULL;
    const bool removals = source.kind == WEFT_TERM_CONSUMES_REMOVED;
    if (!removals && source.kind != WEFT_TERM_CONSUMES) {
        weft__fail(world, WEFT_ERR_INVALID, "%s takes weft_consumes() or weft_consumes_removed()",
                   __func__);
        return NULL;
    }
    if (check_handle(world, removals ? KIND_COMPONENT : KIND_QUEUE, source.id, __func__))
        return NULL;
    weft_reader *const reader =
        VEC_ROOM(&world->memory, world->readers) ? NEW(&world->memory, weft_reader, 1) : NULL;
    if (!reader) {
        weft__no_memory(world, "make a reader");
        return NULL;
    }
    *reader = (weft_reader){world, weft__cursor_create(world, source, true)};
    if (reader->cursor) return world->readers.at[world->readers.count++] = reader;
    DELETE(&world->memory, reader, 1);
    return NULL;
}

void weft_reader_destroy(weft_reader *reader) {
    if (!reader || weft__check_settled(reader->world, __func__)) return;
    weft_world *const world = reader->world;
    weft__cursor_destroy(world, reader->cursor);
    VEC_ERASE(world->readers, reader);
    DELETE(&world->memory, reader, 1);
}

weft_events weft_reader_take(weft_reader *reader, size_t size) {
    if (check_entry(reader ? reader->world : NULL, __func__) || !reader) return (weft_events){0};
    struct stream *const stream = reader->cursor->stream;
    if (size != stream->type->size) {
        weft__bad_size(reader->world, stream->type, size, __func__);
        return (weft_events){0};
    }
    if (!reader->world->scheds.count) weft__stream_settle_taken(stream);
    // During a tick, the running system's own window may lie in the same array.
    if (!reader->world->callers) weft__stream_tidy(reader->world, stream);
    weft__cursor_take(reader->cursor);
    return reader->cursor->window;
}
