// A prefix sum gives each block its place in the queue, so the copies write disjoint memory.
#include "ecs/pass/merge.h"

#include "ecs/call/output.h"
#include "ecs/pass/parallel.h"
#include "ecs/storage/stream.h"

enum { BYTES_PER_NS = 4 };

struct copy_job {
    struct job job;
    const struct stream *stream;
    struct output_block **blocks; // The key of each is the number of its first event.
};

static size_t used_bytes(const struct output_block *block) {
    return (size_t)(block->next - block_bytes(block));
}

static void copy_blocks(struct job *job, struct thread_state *thread, size_t begin, size_t end) {
    (void)thread;
    const struct copy_job *const copy = (const struct copy_job *)job;
    for (size_t i = begin; i < end; i++) {
        const struct output_block *const block = copy->blocks[i];
        memcpy(stream_value(copy->stream, block->link.key), block_bytes(block), used_bytes(block));
    }
}

static void merge(weft_world *world, struct stream *stream, struct thread_state *thread) {
    size_t blocks = 0, bytes = 0;
    for (const struct link *link = stream->pending; link; link = link->next) {
        const struct output_block *const block = (const struct output_block *)link;
        blocks += block->kind == OUTPUT_EVENTS;
        bytes += block->kind == OUTPUT_EVENTS ? used_bytes(block) : 0;
    }
    const size_t count = bytes / stream->stride;
    // A queue that overflows drops events as it goes, and so never holds them all.
    if (blocks < 2 || bytes / BYTES_PER_NS < thread->spread_above_ns || count > stream->bound)
        return;
    struct copy_job copy = {{.run = copy_blocks, .name = "events"},
                            stream,
                            BUMP_NEW(&thread->bump, struct output_block *, blocks)};
    if (!copy.blocks || !weft__stream_reserve(world, stream, count)) return;
    stream->pending = weft__links_sort(stream->pending);
    for (struct link **link = &stream->pending; *link;) {
        struct output_block *const block = (struct output_block *)*link;
        if (block->kind != OUTPUT_EVENTS) {
            link = &block->link.next;
            continue;
        }
        *link = block->link.next;
        copy.blocks[copy.job.count++] = block;
        block->link.key = stream->end;
        stream->end += used_bytes(block) / stream->stride;
        if (block->output->spawned && stream->type->has_entities)
            link_push(&world->unresolved[block->owned], &block->link);
    }
    thread->spread(thread, &copy.job, bytes / BYTES_PER_NS);
    if (stream->end - stream->first > stream->bound) stream->first = stream->end - stream->bound;
}

void weft__merge_ahead(weft_world *world, struct thread_state *thread) {
    if (!thread->spread || !world->events_pending) return;
    for (struct link *link = world->busy_queues; link; link = link->next)
        merge(world, (struct stream *)link, thread);
}

void weft__merge_ahead_for(weft_world *world, const struct system_state *system,
                           struct thread_state *thread) {
    for (uint32_t i = 0; thread->spread && i < system->grants.count; i++) {
        const struct cursor *const cursor = system->grants.at[i].cursor;
        if (cursor && cursor->stream->cursors.count == 1 && cursor->stream->pending)
            merge(world, cursor->stream, thread);
    }
}
