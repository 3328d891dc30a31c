// Calls' outputs, from the first byte that one writes to the moment that they take effect.
#include "ecs/call/output.h"

#include "ecs/storage/stream.h"

enum { FIRST_RUN_SIZE = 192, LARGEST_RUN_SIZE = 8000 };

void *weft__ctx_take(weft_ctx *ctx, size_t size, size_t alignment) {
    void *const memory = weft__tape_take(&ctx->lane->tape, size, alignment);
    if (LIKELY(memory)) return memory;
    share_flag(&ctx->actor->starved);
    if (!ctx->status) ctx->status = WEFT_ERR_NO_MEMORY;
    return NULL;
}

struct output *weft__output_of(weft_ctx *ctx) {
    if (ctx->output) return ctx->output;
    ctx->output = weft__ctx_take(ctx, sizeof *ctx->output, _Alignof(struct output));
    if (ctx->output) *ctx->output = (struct output){.actor = ctx->actor};
    return ctx->output;
}

struct run *weft__run_open(weft_ctx *ctx, enum run_kind kind, size_t item_size,
                           const struct run *previous) {
    struct output *const output = weft__output_of(ctx);
    if (!output) return NULL;
    const size_t wanted =
        previous ? (size_t)(previous->end - run_bytes(previous)) * 2 : FIRST_RUN_SIZE;
    const size_t size = max_size(min_size(wanted, LARGEST_RUN_SIZE) / item_size, 1) * item_size;
    struct run *const run = weft__ctx_take(ctx, sizeof *run + size, _Alignof(struct run));
    if (!run) return NULL;
    *run = (struct run){
        .output = output, .next = run_bytes(run), .end = run_bytes(run) + size, .kind = kind};
    runs_append(&output->runs, run, run);
    return run;
}

void weft__emitter_close(weft_ctx *ctx) {
    struct run *const run = ctx->head.emitter.end ? ctx->output->events[0] : NULL;
    if (run) run->next = ctx->head.emitter.next;
    ctx->head.emitter.next = ctx->head.emitter.end = NULL;
}

static void close_output(weft_ctx *ctx) {
    struct output *const output = ctx->output;
    weft__emitter_close(ctx);
    struct run *const last = output->runs.last;
    if (last) {
        tape_give_back(&ctx->lane->tape, last->next, last->end);
        last->end = last->next; // It may become its caller's last too, and gives back only once.
    }
    if (output->spawn_count) {
        output->spawned =
            weft__ctx_take(ctx, output->spawn_count * sizeof(weft_entity), sizeof(weft_entity));
    }
    output->status = ctx->status;
}

void weft__hand_in(weft_ctx *ctx, struct gather *gather, uint64_t order) {
    if (weft__output_of(ctx)) {
        close_output(ctx);
        ctx->output->link.key = order;
        link_push(&gather->outputs, &ctx->output->link);
    } else {
        STORE(gather->starved, true);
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
        if (output->partial && total) {
            if (started) {
                reduce->fold(total, output->partial, user);
            } else {
                memcpy(total, output->partial, reduce->size);
            }
            started = true;
        }
        if (ctx->output) {
            runs_append(&ctx->output->runs, output->runs.first, output->runs.last);
        } else if (output->runs.first) {
            // With no memory for an output, the caller fails and reuses this one, so that owned
            // values in its commands are still let go.
            ctx->output = TAPE_NEW(&ctx->lane->tape, struct output, 1);
            if (!ctx->output) share_flag(&ctx->actor->starved);
            if (!ctx->output && !status) status = WEFT_ERR_NO_MEMORY;
            if (!ctx->output) ctx->output = output;
            *ctx->output =
                (struct output){.link = output->link, .runs = output->runs, .actor = ctx->actor};
        }
    }
    if (!status && gather->starved) status = WEFT_ERR_NO_MEMORY;
    if (!ctx->status) ctx->status = status;
    ctx->rows += gather->rows;
    return status;
}

struct runs weft__ctx_finish(weft_ctx *ctx) {
    struct runs kept = {0};
    if (!ctx->output) return kept;
    close_output(ctx);
    uint64_t order = (uint64_t)ctx->actor->rank << 40;
    for (struct run *run = ctx->output->runs.first, *next; run; run = next) {
        next = run_after(run);
        if (run->kind != RUN_EVENTS) {
            if (run->kind == RUN_COMMANDS && ctx->status) run->kind = RUN_DROPPED_COMMANDS;
            runs_append(&kept, run, run);
        } else if (!ctx->status) {
            run->link.key = order++;
            link_push(&queue_stream(ctx->world, run->detail)->pending, &run->link);
            share_flag(&ctx->world->events_pending);
        }
    }
    return kept;
}

void weft__file_runs(weft_world *world, struct runs runs, struct actor *actor, weft_status status,
                     struct runs *commands) {
    const char *const culprit = world->culprit, *told = NULL;
    bool explained = !status, starved = actor->starved;
    actor->starved = false;
    world->culprit = NULL;
    for (struct run *run = runs.first, *next; run; run = next) {
        next = run_after(run);
        if (run->kind != RUN_MESSAGE) {
            runs_append(commands, run, run);
        } else if (!told || strcmp(told, run_bytes(run)) != 0) { // Every view may say the same.
            told = run_bytes(run);
            explained |= (weft_status)run->detail == status;
            starved &= (weft_status)run->detail != WEFT_ERR_NO_MEMORY;
            weft__fail(world, (weft_status)run->detail, "%s", told);
        }
    }
    if (!explained || starved) {
        world->culprit = actor->name;
        weft__no_memory(world, "keep commands, events or scratch");
    }
    world->culprit = culprit;
}

weft_status weft__ctx_finish_owned(weft_ctx *ctx) {
    weft_world *const world = ctx->world;
    if (!ctx->output && !ctx->status) return WEFT_OK;
    const struct runs runs = weft__ctx_finish(ctx);
    weft__file_runs(world, runs, ctx->actor, ctx->status, &world->queued);
    const weft_status status = weft__merge_all_events(world);
    return ctx->status ? ctx->status : status;
}

bool weft__merge_events(weft_world *world, struct stream *stream) {
    bool whole = true;
    spin_acquire(&stream->lock);
    for (const struct link *link = weft__links_sort(stream->pending); link; link = link->next) {
        const struct run *const run = (const struct run *)link;
        const size_t count = (size_t)(run->next - run_bytes(run)) / stream->stride;
        whole &= weft__stream_append(world, stream, run_bytes(run), count);
    }
    stream->pending = NULL;
    spin_release(&stream->lock);
    return whole;
}

weft_status weft__merge_all_events(weft_world *world) {
    if (!world->events_pending) return WEFT_OK;
    world->events_pending = false;
    bool whole = true;
    for (uint32_t i = 0; i < world->registries[KIND_QUEUE].items.count; i++) {
        if (queue_stream(world, i)->pending)
            whole &= weft__merge_events(world, queue_stream(world, i));
    }
    return whole ? WEFT_OK : weft__no_memory(world, "queue events");
}
