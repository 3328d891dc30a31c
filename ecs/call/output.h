// What calls leave behind: commands, events, messages and partial results. Each call writes runs of
// its own, and the runs are chained in linear mode's order before any takes effect.
#ifndef WEFT_ECS_CALL_OUTPUT_H
#define WEFT_ECS_CALL_OUTPUT_H

#include "ecs/call/ctx.h"

enum run_kind { RUN_COMMANDS, RUN_DROPPED_COMMANDS, RUN_EVENTS, RUN_MESSAGE };

/// Its bytes follow it.
struct run {
    struct link link;
    struct output *output;
    char *next, *end;
    enum run_kind kind;
    uint32_t detail; // The queue of events, or the status of a message.
};

enum { OPEN_QUEUES = 3 };

struct output {
    struct link link;
    struct runs runs;
    struct actor *actor;
    struct run *commands;            // The run that is being filled.
    struct run *events[OPEN_QUEUES]; // Likewise, latest first. The ctx's emitter fills the first.
    void *partial;
    weft_entity *spawned; // What its pending entities became.
    uint32_t spawn_count;
    uint32_t pending_generation; // That of its pending entities.
    weft_status status;
};

/// The outputs of a pass's calls, which any worker may add to.
struct gather {
    struct link *outputs;
    uint64_t rows;
    bool starved; // A call failed, and had no memory to say so.
};

static inline char *run_bytes(const struct run *run) {
    return (char *)(run + 1);
}

static inline struct run *run_after(const struct run *run) {
    return (struct run *)run->link.next;
}

static inline void runs_append(struct runs *runs, struct run *first, struct run *last) {
    if (!first) return;
    if (runs->first) {
        runs->last->link.next = &first->link;
    } else {
        runs->first = first;
    }
    runs->last = last;
    last->link.next = NULL;
}

// These fail the call when they return NULL.

struct output *weft__output_of(weft_ctx *ctx);
void *weft__ctx_take(weft_ctx *ctx, size_t size, size_t alignment);

/// Starts a run with room for at least one item, and for more than `previous`, which may be NULL.
struct run *weft__run_open(weft_ctx *ctx, enum run_kind kind, size_t item_size,
                           const struct run *previous);

/// Writes the emitter's position back to its run, and closes the emitter.
void weft__emitter_close(weft_ctx *ctx);

void weft__hand_in(weft_ctx *ctx, struct gather *gather, uint64_t order);

/// Ends one call of a pass, and leaves the ctx ready for the next.
ALWAYS_INLINE void end_call(weft_ctx *ctx, struct gather *gather, uint64_t order) {
    if (ctx->output || ctx->status) weft__hand_in(ctx, gather, order);
    ctx->passes = 0;
}

/// Adds a finished pass's outputs to its caller's, in order, and returns their first failure. With
/// `reduce`, also folds their partials into `total`.
weft_status weft__collect(weft_ctx *ctx, struct gather *gather, const weft_reduce *reduce,
                          void *total, void *user);

/// Ends a call that is nobody's pass. Its events go to their queues' pending lists, unless it
/// failed. Returns its messages and commands. Any thread may call this.
struct runs weft__ctx_finish(weft_ctx *ctx);

/// For the world's owner: reports a finished call's messages, and adds its commands to `commands`.
void weft__file_runs(weft_world *world, struct runs runs, struct actor *actor, weft_status status,
                     struct runs *commands);

/// Ends a call made by the world's owner: its events take effect, and its commands are queued.
weft_status weft__ctx_finish_owned(weft_ctx *ctx);

/// Appends a queue's pending events to it, in plan order. Its readers may call this together.
bool weft__merge_events(weft_world *world, struct stream *stream);

/// For the world's owner: merges every queue's, and reports a failure.
weft_status weft__merge_all_events(weft_world *world);

#endif
