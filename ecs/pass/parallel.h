// Jobs: work in independent items, which other workers may share.
#ifndef WEFT_ECS_PASS_PARALLEL_H
#define WEFT_ECS_PASS_PARALLEL_H

#include "ecs/call/ctx.h"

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

/// Runs a job for a ctx, and returns when it is done.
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

/// Calls `range` for each run of `grain` indices, in parallel, and collects their outputs. `mode`
/// is added to the calls'.
weft_status weft__for(weft_ctx *ctx, size_t count, size_t grain, weft_ctx_range_fn *range,
                      void *arg, uint32_t mode);

#endif
