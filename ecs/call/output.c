// Calls' outputs, from the first byte that one writes to the moment that they take effect.
#include "ecs/call/output.h"

#include "ecs/core/check.h"
#include "ecs/core/tiling.h"
#include "ecs/storage/delivery.h"
#include "ecs/storage/stream.h"
#include "ecs/storage/timers.h"

enum { FIRST_BLOCK_SIZE = 192, LARGEST_BLOCK_SIZE = 8000 };

void *weft__ctx_take(weft_ctx *ctx, size_t size, size_t alignment) {
    void *const memory = weft__bump_take(&ctx->thread->bump, size, alignment);
    if (LIKELY(memory)) return memory;
    share_flag(&ctx->system->out_of_memory);
    if (!ctx->status) ctx->status = WEFT_ERR_NO_MEMORY;
    return NULL;
}

struct output *weft__output_of(weft_ctx *ctx) {
    if (ctx->output) return ctx->output;
    ctx->output = weft__ctx_take(ctx, sizeof *ctx->output, _Alignof(struct output));
    if (ctx->output) *ctx->output = (struct output){.system = ctx->system};
    return ctx->output;
}

/// Lengthens a block in place by up to `size` bytes, if that makes room for an item.
static bool extend(struct bump *bump, struct output_block *block, size_t size, size_t item_size) {
    const size_t length = (size_t)(block->end - block_bytes(block));
    if (bump->next != block->end || length >= LARGEST_BLOCK_SIZE) return false;
    size = min_size(min_size(size, LARGEST_BLOCK_SIZE - length),
                    (size_t)(bump->end - bump->next) & ~(size_t)7);
    if (size < item_size) return false;
    block->end = bump->next += size;
    return true;
}

struct output_block *weft__output_block_open(weft_ctx *ctx, enum output_kind kind, size_t item_size,
                                             const struct output_block *previous) {
    struct output *const output = weft__output_of(ctx);
    if (!output) return NULL;
    const size_t wanted =
        previous ? (size_t)(previous->end - block_bytes(previous)) * 2 : FIRST_BLOCK_SIZE;
    const size_t size = max_size(min_size(wanted, LARGEST_BLOCK_SIZE) / item_size, 1) * item_size;
    if (kind == OUTPUT_COMMANDS && previous && output->commands &&
        extend(&ctx->thread->bump, output->commands, size, item_size))
        return output->commands;
    struct output_block *const block =
        weft__ctx_take(ctx, sizeof *block + size, _Alignof(struct output_block));
    if (!block) return NULL;
    *block = (struct output_block){.output = output,
                                   .next = block_bytes(block),
                                   .end = block_bytes(block) + size,
                                   .kind = kind};
    blocks_append(kind == OUTPUT_COMMANDS ? &output->command_blocks : &output->other_blocks,
                  list_of(block));
    output->latest = block;
    return block;
}

void weft__emitter_close(weft_ctx *ctx) {
    struct output_block *const block = ctx->head.emitter.end ? ctx->output->events[0] : NULL;
    if (block) block->next = ctx->head.emitter.next;
    ctx->head.emitter.next = ctx->head.emitter.end = NULL;
}

static void close_output(weft_ctx *ctx) {
    struct output *const output = ctx->output;
    weft__emitter_close(ctx);
    if (output->latest)
        bump_give_back(&ctx->thread->bump, output->latest->next, output->latest->end);
    if (output->spawn_count) {
        output->spawned =
            weft__ctx_take(ctx, output->spawn_count * sizeof(weft_entity), sizeof(weft_entity));
        // Its events are resolved even if its commands are dropped.
        if (output->spawned && output->other_blocks.first)
            memset(output->spawned, 0, output->spawn_count * sizeof(weft_entity));
    }
    output->status = ctx->status;
}

/// Adds the blocks of a call that has ended to those that come just before them.
static void absorb(struct output *output, const struct output *next) {
    struct output_list *const commands = &output->command_blocks;
    struct output_block *const group = commands->last_group, *const head =
                                                                 next->command_blocks.first;
    blocks_append(commands, next->command_blocks);
    blocks_append(&output->other_blocks, next->other_blocks);
    if (!group || !head || group->steps + head->steps > MOST_GROUP_STEPS) return;
    group->steps += head->steps;
    group->next_group = head->next_group;
    if (commands->last_group == head) commands->last_group = group;
}

void weft__gather_output(weft_ctx *ctx, struct gather *gather, uint64_t key) {
    if (weft__output_of(ctx)) {
        close_output(ctx);
        struct output *const output = ctx->output, *const first =
                                                       LOAD(gather->outputs) ? ctx->gathered : NULL;
        if (first) {
            absorb(first, output);
            if (!first->status) first->status = output->status;
            if (output->partial) first->last_partial = first->last_partial->next_partial = output;
        } else {
            ctx->gathered = output->last_partial = output;
            output->link.key = key;
            link_push(&gather->outputs, &output->link);
        }
    } else {
        STORE(gather->out_of_memory, true);
    }
    ctx->output = NULL;
    ctx->status = WEFT_OK;
}

weft_status weft__collect(weft_ctx *ctx, struct gather *gather, const weft_reduce *reduce,
                          void *total, void *user) {
    weft_status status = WEFT_OK;
    bool started = false;
    struct link *link = weft__links_sort(gather->outputs);
    if (link && ctx->output) {
        // What the caller records from here on must follow what the pass did.
        weft__emitter_close(ctx);
        ctx->output->commands = NULL;
        memset((void *)ctx->output->events, 0, sizeof ctx->output->events);
    }
    for (; link; link = link->next) {
        struct output *const output = (struct output *)link;
        if (!status) status = output->status;
        for (const struct output *call = output; total && call; call = call->next_partial) {
            if (!call->partial) continue;
            if (started) {
                reduce->fold(total, call->partial, user);
            } else {
                memcpy(total, call->partial, reduce->size);
            }
            started = true;
        }
        if (ctx->output) {
            absorb(ctx->output, output);
        } else if (output->command_blocks.first || output->other_blocks.first) {
            // With no memory for an output, the caller fails and reuses this one, so that owned
            // values in its commands are still let go.
            ctx->output = BUMP_NEW(&ctx->thread->bump, struct output, 1);
            if (!ctx->output) share_flag(&ctx->system->out_of_memory);
            if (!ctx->output && !status) status = WEFT_ERR_NO_MEMORY;
            if (!ctx->output) ctx->output = output;
            *ctx->output = (struct output){.link = output->link,
                                           .command_blocks = output->command_blocks,
                                           .other_blocks = output->other_blocks,
                                           .system = ctx->system};
        }
    }
    if (!status && gather->out_of_memory) status = WEFT_ERR_NO_MEMORY;
    if (!ctx->status) ctx->status = status;
    ctx->rows += gather->rows;
    return status;
}

static struct call_result finish(weft_ctx *ctx, bool owned) {
    struct call_result kept = {0};
    if (!ctx->output) return kept;
    close_output(ctx);
    kept.commands = ctx->output->command_blocks;
    for (struct output_block *block = kept.commands.first; ctx->status && block;
         block = block_after(block))
        block->kind = OUTPUT_DROPPED_COMMANDS;

    uint64_t key = (uint64_t)ctx->system->rank << 40;
    for (struct output_block *block = ctx->output->other_blocks.first, *next; block; block = next) {
        next = block_after(block);
        if (block->kind == OUTPUT_MESSAGE) {
            blocks_append(&kept.messages, list_of(block));
        } else if (!ctx->status) {
            block->link.key = key++;
            block->owned = owned;
            struct stream *const stream = queue_stream(ctx->world, block->detail);
            mark_busy(ctx->world, stream);
            link_push(&stream->pending, &block->link);
            share_flag(&ctx->world->events_pending);
        }
    }
    return kept;
}

struct call_result weft__ctx_finish(weft_ctx *ctx) {
    return finish(ctx, false);
}

void weft__output_report(weft_world *world, struct call_result result, struct system_state *system,
                         weft_status status, struct output_list *commands) {
    const char *const current_system = world->change.current_system, *told = NULL;
    bool explained = !status, out_of_memory = system->out_of_memory;
    system->out_of_memory = false;
    world->change.current_system = NULL;
    blocks_append(commands, result.commands);
    for (const struct output_block *block = result.messages.first; block;
         block = block_after(block)) {
        if (!told || strcmp(told, block_bytes(block)) != 0) { // Every view may say the same.
            told = block_bytes(block);
            explained |= (weft_status)block->detail == status;
            out_of_memory &= (weft_status)block->detail != WEFT_ERR_NO_MEMORY;
            weft__fail(world, (weft_status)block->detail, "%s", told);
        }
    }
    if (!explained || out_of_memory) {
        world->change.current_system = system->name;
        weft__no_memory(world, "keep commands, events or scratch");
    }
    world->change.current_system = current_system;
}

weft_status weft__ctx_finish_owned(weft_ctx *ctx) {
    weft_world *const world = ctx->world;
    if (!ctx->output && !ctx->status) return WEFT_OK;
    const struct call_result result = finish(ctx, true);
    weft__output_report(world, result, ctx->system, ctx->status, &world->change.queued);
    const weft_status status = weft__merge_all_events(world);
    return ctx->status ? ctx->status : status;
}

/// Another tile may cancel a timer whose letter is addressed by key.
static bool tell_cluster(const weft_world *world, const struct stream *stream,
                         const struct output_block *block, const struct timer_request *request) {
    struct address address;
    memcpy(&address, request + 1, sizeof address);
    const struct keyed_timer timer = {address.key, request->id,
                                      request->ticks ? request->serial : 0,
                                      block->output->system->rank};
    return !address.key || world->tiling->note_timer(world->tiling, stream, timer);
}

static bool merge_timers(weft_world *world, struct stream *stream,
                         const struct output_block *block) {
    bool whole = true;
    for (char *at = block_bytes(block); at < block->next; at += timer_request_size(stream)) {
        struct timer_request *const request = (struct timer_request *)(void *)at;
        const void *const value = request + 1;
        if (!request->ticks) {
            weft__timers_cancel(stream->timers, request->id, stream->addressed ? value : NULL);
        } else if (weft__timers_reserve(world, stream, timer_count(stream) + 1)) {
            request->slot = weft__timer_add(stream->timers, request->ticks, request->id, value);
            request->serial = stream->timers->serial;
        } else {
            whole = false;
            continue;
        }
        if (UNLIKELY(world->tiling) && stream->addressed)
            whole &= tell_cluster(world, stream, block, request);
    }
    return whole;
}

static bool merge_block(weft_world *world, struct stream *stream, struct output_block *block) {
    const bool timers = block->kind == OUTPUT_TIMERS;
    const uint64_t first = stream->end;
    const bool whole =
        timers ? merge_timers(world, stream, block)
               : weft__stream_append(world, stream, block_bytes(block),
                                     (size_t)(block->next - block_bytes(block)) / stream->stride);
    if (block->output->spawned && (timers || (whole && stream->type->has_entities))) {
        block->link.key = first;
        link_push(&world->unresolved[block->owned], &block->link);
    }
    return whole;
}

bool weft__merge_events(weft_world *world, struct stream *stream) {
    bool whole = true;
    spin_acquire(&stream->lock);
    for (struct link *link = weft__links_sort(stream->pending), *next; link; link = next) {
        next = link->next;
        whole &= merge_block(world, stream, (struct output_block *)link);
    }
    stream->pending = NULL;
    spin_release(&stream->lock);
    return whole;
}

weft_status weft__merge_all_events(weft_world *world) {
    if (!world->events_pending) return WEFT_OK;
    world->events_pending = false;
    bool whole = true;
    for (struct link *link = world->busy_queues; link; link = link->next) {
        struct stream *const stream = (struct stream *)link;
        if (stream->pending) whole &= weft__merge_events(world, stream);
    }
    return whole ? WEFT_OK : weft__no_memory(world, "queue events");
}
