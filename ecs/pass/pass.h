// Passes: a call for each view of a query, or each range of a count, here or on many workers.
#ifndef WEFT_ECS_PASS_PASS_H
#define WEFT_ECS_PASS_PASS_H

#include "ecs/call/output.h"
#include "ecs/storage/filter.h"

/// Both do nothing without a profiler.
static inline uint64_t zone_begin(const weft_profiler *profiler, weft_zone_kind kind,
                                  const char *name, uint64_t detail) {
    return UNLIKELY(profiler) ? profiler->begin(profiler->user, &(weft_zone){kind, name, detail})
                              : 0;
}

static inline void zone_end(const weft_profiler *profiler, uint64_t token) {
    if (UNLIKELY(profiler)) profiler->end(profiler->user, token);
}

/// Work in `count` independent items. `run` may be called from several threads at once.
struct job {
    void (*run)(struct job *job, struct thread_state *thread, size_t begin, size_t end);
    size_t count;
    const char *name; // For the profiler.
    bool timed;
    uint64_t work_ns, span_ns; // If timed: all of its items, and the longest.
};

/// Runs some items, with the timing that the job asks for.
void weft__job_run(struct job *job, struct thread_state *thread, size_t begin, size_t end);

/// Whether a job of this ctx would be offered to other workers.
static inline bool worth_spreading(const weft_ctx *ctx) {
    return ctx->thread->spread && ctx->system->cost_ns >= ctx->thread->spread_above_ns;
}

/// Bracket the parallel calls of a ctx. An exclusive phase stops owning the world in between.
uintptr_t weft__parallel_begin(weft_ctx *ctx);
void weft__parallel_end(weft_ctx *ctx, uintptr_t owner);

/// Runs a job for a ctx, with that bracket, and returns when it is done.
void weft__spread(weft_ctx *ctx, struct job *job);

/// The index of the last of `count` ascending numbers, the first being 0, that is at most `value`.
static inline size_t last_not_above(const size_t *numbers, size_t count, size_t value) {
    size_t low = 0;
    while (count - low > 1) {
        const size_t middle = (low + count) / 2;
        *(numbers[middle] <= value ? &low : &count) = middle;
    }
    return low;
}

#define NO_ORDINAL SIZE_MAX

struct pass {
    struct job job;
    weft_ctx *ctx;
    const weft_query *query;
    weft_each_fn *each;
    void *user;
    const weft_reduce *reduce; // NULL if there is none.
    void *sum; // Its total, which until the end serves as the dummy buffer for a partial that finds
               // no memory.
    struct scope scope;
    uint32_t mode; // Of its calls.
    uint32_t grain;
    bool parallel, ordinals;
    struct gather gather;
    size_t *first_views; // For each match, and one more.
    size_t *first_rows;  // For each view, if it has ordinals.
};

enum { READY_TERMS = 8 };

/// A term's column, found ahead of a run of calls.
struct ready_column {
    uint32_t offset, size;
};

struct view {
    weft_view rows;
    // A bit for each term that is ready, and that needs no check but that of its size.
    uint32_t readable, writable;
    struct ready_column ready[READY_TERMS];
    weft_ctx *ctx;
    const struct pass *pass;
    const struct match *match;
    struct chunk *chunk;
    uint32_t begin, end;               // The chunk's rows that it was selected from.
    const struct selection *selection; // NULL if it has them all.
    size_t ordinal;
};

/// A running system with `.changed` sees only its changed set. Its hooks see every match.
static inline struct scope scope_of(const weft_ctx *ctx, const weft_query *query) {
    const bool captured =
        query->watching & WATCH_CHANGES && query == ctx->system->query && ctx->mode & CTX_RUNNING;
    return (struct scope){captured ? CAPTURED_ROWS : ALL_ROWS, 0};
}

static inline bool is_reduce_valid(const weft_reduce *reduce) {
    return reduce->size ? reduce->fold != NULL : !reduce->fold && !reduce->finish;
}

/// Starts a pass with no reduction and no ordinals.
ALWAYS_INLINE void pass_init(struct pass *pass, weft_ctx *ctx, const weft_query *query,
                             weft_each_fn *each, bool parallel) {
    pass->ctx = ctx;
    pass->query = query;
    pass->each = each;
    pass->user = ctx->head.user;
    pass->reduce = NULL;
    pass->scope = scope_of(ctx, query);
    pass->mode = parallel ? parallel_mode(ctx) : ctx->mode & ~(uint32_t)CTX_BY_DEPTH;
    pass->parallel = parallel;
    pass->grain = ctx->system->grain;
    pass->ordinals = false;
    pass->gather = (struct gather){0};
    ctx->passes++;
}

/// Gives a pass its reduction. With no memory for that, the ctx fails and the pass calls nothing.
void weft__pass_reduce(struct pass *pass, const weft_reduce *reduce);

/// Makes a ctx for any number of a pass's or a job's calls on one thread.
ALWAYS_INLINE void child_init(weft_ctx *child, const weft_ctx *parent, struct thread_state *thread,
                              void *user, uint32_t mode) {
    ctx_init(child, parent->world, parent->system, thread, user, mode);
    child->parent = parent;
}

/// Calls the pass for a whole chunk of its nth match, which has no grain. Returns the rows visited,
/// with those of nested passes; the caller adds them to the gather.
size_t weft__pass_chunk(struct pass *pass, struct thread_state *thread, uint32_t nth,
                        struct chunk *chunk);

/// Fills in the pass's job, whose items are its views. Returns false if there is no memory, which
/// fails the ctx.
bool weft__pass_divide(struct pass *pass);

/// Collects the calls' outputs and finishes the reduction. Returns the first failure.
weft_status weft__pass_end(struct pass *pass, void *total);

/// Makes every call, and ends the pass.
weft_status weft__pass_run(struct pass *pass, void *total);

/// Calls `range` for each run of `grain` indices, in parallel, and collects their outputs. `mode`
/// is added to the calls'.
weft_status weft__for(weft_ctx *ctx, size_t count, size_t grain, weft_ctx_range_fn *range,
                      void *arg, uint32_t mode);

#endif
