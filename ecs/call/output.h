// What calls leave behind: commands, events, messages and partial results. Each call writes blocks
// of its own, and the blocks are linked in linear mode's order before any takes effect.
#ifndef WEFT_ECS_CALL_OUTPUT_H
#define WEFT_ECS_CALL_OUTPUT_H

#include "ecs/call/ctx.h"

enum output_kind {
    OUTPUT_COMMANDS,
    OUTPUT_DROPPED_COMMANDS,
    OUTPUT_EVENTS,
    OUTPUT_TIMERS,
    OUTPUT_MESSAGE
};

/// Its bytes follow it. Small blocks of commands that follow each other form a group, so that a
/// list can be divided among workers without a visit to each block.
struct output_block {
    struct link link;
    struct output *output;
    char *next, *end;
    enum output_kind kind;
    uint32_t detail; // The queue of events or timers, or the status of a message.
    // In the first block of a group:
    struct output_block *next_group;
    uint32_t steps; // One for each command, and two for one that has two entities.
    bool owned;     // Events or timers of a call whose commands are queued, not a turn's.
};

/// An item of an OUTPUT_TIMERS block. Room for an event follows it.
struct timer_request {
    uint64_t ticks; // 0 cancels.
    uint64_t id;
    // Those of the timer, once it has been set.
    uint64_t serial;
    uint32_t slot;
};

static inline size_t timer_request_size(const struct stream *stream) {
    return sizeof(struct timer_request) + align_up(stream->type->size, 8);
}

enum { MOST_GROUP_STEPS = 1000 };

enum { OPEN_QUEUES = 3 };

struct output {
    struct link link;
    struct output_list command_blocks, other_blocks;
    struct system_state *system;
    struct output_block *latest;   // The last block that was opened.
    struct output_block *commands; // The block that is being filled.
    struct output_block
        *events[OPEN_QUEUES]; // Likewise, latest first. The ctx's emitter fills the first.
    void *partial;
    // The outputs of a worker's later calls are added to its first, but each keeps its own partial.
    struct output *next_partial, *last_partial;
    weft_entity *spawned; // What its pending entities became; 0 until they have.
    uint32_t spawn_count, spawns_applied;
    uint32_t pending_generation; // That of its pending entities.
    weft_status status;
};

/// The outputs of a pass's calls, which any worker may add to.
struct gather {
    struct link *outputs;
    uint64_t rows;
    bool out_of_memory; // A call failed, and had no memory to say so.
};

static inline char *block_bytes(const struct output_block *block) {
    return (char *)(block + 1);
}

static inline struct output_block *block_after(const struct output_block *block) {
    return (struct output_block *)block->link.next;
}

static inline struct output_list list_of(struct output_block *block) {
    block->link.next = NULL;
    return (struct output_list){block, block, block};
}

static inline void blocks_append(struct output_list *list, struct output_list more) {
    if (!more.first) return;
    if (!list->first) {
        *list = more;
        return;
    }
    list->last->link.next = &more.first->link;
    list->last_group->next_group = more.first;
    list->last = more.last;
    list->last_group = more.last_group;
}

// These fail the call when they return NULL.

struct output *weft__output_of(weft_ctx *ctx);
void *weft__ctx_take(weft_ctx *ctx, size_t size, size_t alignment);
#define CTX_NEW(ctx, Type, count)                                                                  \
    ((Type *)weft__ctx_take(ctx, sizeof(Type) * (size_t)(count), CACHE_LINE))

/// Starts a block with room for at least one item, and for more than `previous`, which may be NULL.
struct output_block *weft__output_block_open(weft_ctx *ctx, enum output_kind kind, size_t item_size,
                                             const struct output_block *previous);

/// Writes the emitter's position back to its block, and closes the emitter.
void weft__emitter_close(weft_ctx *ctx);

void weft__gather_output(weft_ctx *ctx, struct gather *gather, uint64_t key);

/// Ends one call of a pass, and leaves the ctx ready for the next. No other call of the pass may
/// come between two that one ctx makes.
ALWAYS_INLINE void end_call(weft_ctx *ctx, struct gather *gather, uint64_t key) {
    if (ctx->output || ctx->status) weft__gather_output(ctx, gather, key);
    ctx->passes = 0;
}

/// Adds a finished pass's outputs to its caller's, in order, and returns their first failure. With
/// `reduce`, also folds their partials into `total`.
weft_status weft__collect(weft_ctx *ctx, struct gather *gather, const weft_reduce *reduce,
                          void *total, void *user);

/// Ends a call that is nobody's pass. Its events go to their queues' pending lists, unless it
/// failed. Returns its messages and commands. Any thread may call this.
struct call_result weft__ctx_finish(weft_ctx *ctx);

/// For the world's owner: reports a finished call's messages, and adds its commands to `commands`.
void weft__output_report(weft_world *world, struct call_result result, struct system_state *system,
                         weft_status status, struct output_list *commands);

/// Ends a call made by the world's owner: its events take effect, and its commands are queued.
weft_status weft__ctx_finish_owned(weft_ctx *ctx);

/// Appends a queue's pending events to it, in plan order. Its readers may call this together.
bool weft__merge_events(weft_world *world, struct stream *stream);

/// For the world's owner: merges every queue's, and reports a failure.
weft_status weft__merge_all_events(weft_world *world);

#endif
