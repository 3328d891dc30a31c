// Events join their queues before their call's spawns apply, and are rewritten there afterwards, so
// a spawn changes neither their order nor when they arrive.
#include "ecs/change/pending_ids.h"

#include "ecs/change/resolve.h"
#include "ecs/storage/stream.h"
#include "ecs/storage/timers.h"

static void resolve_events(const struct stream *stream, const struct output_block *block) {
    const uint64_t first = block->link.key;
    const uint64_t end = first + (size_t)(block->next - block_bytes(block)) / stream->stride;
    for (uint64_t number = first > stream->first ? first : stream->first; number < end; number++)
        resolve_fields(stream->type, stream_value(stream, number), block->output);
}

static void resolve_timers(const struct stream *stream, const struct output_block *block) {
    for (const char *at = block_bytes(block); at < block->next; at += timer_request_size(stream)) {
        const struct timer_request *const request = (const struct timer_request *)(const void *)at;
        struct timer *const timer =
            request->serial ? timer_at(stream->timers, request->slot) : NULL;
        if (timer && timer->serial == request->serial)
            weft__timer_map(stream->timers, timer, resolve, block->output);
    }
}

void weft__resolve_events(weft_world *world, bool of_systems) {
    for (int owned = !of_systems; owned < 2; owned++) {
        for (const struct link *link = world->unresolved[owned]; link; link = link->next) {
            const struct output_block *const block = (const struct output_block *)link;
            const struct stream *const stream = queue_stream(world, block->detail);
            (block->kind == OUTPUT_EVENTS ? resolve_events : resolve_timers)(stream, block);
        }
        world->unresolved[owned] = NULL;
    }
}
