// Running a job for a call, and a job of numbered ranges.
#include "ecs/pass/parallel.h"

#include "ecs/call/hooks.h"
#include "ecs/call/output.h"
#include "ecs/call/violation.h"
#include "ecs/change/apply.h"
#include "ecs/core/archetype_order.h"

enum { DEFAULT_RANGES = 256 };

void weft__job_run(struct job *job, struct thread_state *thread, size_t begin, size_t end) {
    WEFT_ASSERT(begin < end && end <= job->count);
    if (!job->timed) {
        job->run(job, thread, begin, end);
        return;
    }
    const uint64_t start = weft__now_ns();
    job->run(job, thread, begin, end);
    const uint64_t took = weft__now_ns() - start, each = took / (end - begin);
    __atomic_fetch_add(&job->work_ns, took, __ATOMIC_RELAXED);
    uint64_t longest = LOAD(job->span_ns);
    while (longest < each && !__atomic_compare_exchange_n(&job->span_ns, &longest, each, true,
                                                          __ATOMIC_RELAXED, __ATOMIC_RELAXED)) {
    }
}

/// An exclusive phase stops owning the world while its parallel calls run.
static uintptr_t parallel_begin(weft_ctx *ctx) {
    if (!(ctx->mode & CTX_OWNER)) return OWNER_SYSTEMS;
    sort_archetypes(ctx->world);
    advance_clock(ctx->world, 1); // The stamp of all that the calls write.
    return atomic_exchange(&ctx->world->owner, OWNER_SYSTEMS);
}

static void parallel_end(weft_ctx *ctx, uintptr_t owner) {
    if (!(ctx->mode & CTX_OWNER)) return;
    atomic_store(&ctx->world->owner, owner);
    weft__settle_toggles(ctx->world);
}

void weft__spread(weft_ctx *ctx, struct job *job) {
    const uintptr_t owner = parallel_begin(ctx);
    struct system_state *const system = ctx->system;
    job->timed = system->timed && !(ctx->mode & CTX_PARALLEL);
    const uint64_t start = job->timed ? weft__now_ns() : 0;
    if (job->count > 1 && worth_spreading(ctx)) {
        ctx->thread->spread(ctx->thread, job, system->cost_ns);
    } else if (job->count) {
        weft__job_run(job, ctx->thread, 0, job->count);
    }
    if (job->timed) {
        system->parallel_time.wall_ns += weft__now_ns() - start;
        system->parallel_time.work_ns += job->work_ns;
        system->parallel_time.span_ns += job->span_ns;
    }
    parallel_end(ctx, owner);
}

struct ranges {
    struct job job;
    const weft_ctx *ctx;
    weft_ctx_range_fn *range;
    void *arg;
    size_t count, grain;
    uint32_t mode;
    struct gather gather;
};

static void run_ranges(struct job *job, struct thread_state *thread, size_t begin, size_t end) {
    struct ranges *const ranges = (struct ranges *)job;
    weft_ctx ctx;
    child_init(&ctx, ranges->ctx, thread, ranges->ctx->head.user, ranges->mode);
    for (size_t index = begin; index < end; index++) {
        const size_t first = index * ranges->grain;
        ctx.identity = index;
        ranges->range(&ctx, first, first + min_size(ranges->grain, ranges->count - first),
                      ranges->arg);
        end_call(&ctx, &ranges->gather, index);
    }
    if (ctx.rows) __atomic_fetch_add(&ranges->gather.rows, ctx.rows, __ATOMIC_RELAXED);
}

static size_t divide_up(size_t count, size_t by) {
    return count / by + (count % by != 0);
}

weft_status weft__for(weft_ctx *ctx, size_t count, size_t grain, weft_ctx_range_fn *range,
                      void *arg, uint32_t mode) {
    if (!count) return WEFT_OK;
    if (!grain) grain = divide_up(count, DEFAULT_RANGES);
    if (divide_up(count, grain) > UINT32_MAX) {
        return weft__violate(ctx, WEFT_ERR_LIMIT,
                             "asked for more than 2^32 - 1 ranges; raise the grain");
    }
    struct ranges ranges = {
        .job = {.run = run_ranges, .count = divide_up(count, grain), .name = ctx->system->name},
        .ctx = ctx,
        .range = range,
        .arg = arg,
        .count = count,
        .grain = grain,
        .mode = parallel_mode(ctx) | mode,
    };
    ctx->passes++;
    weft__spread(ctx, &ranges.job);
    if (ctx->mode & CTX_OWNER) weft__drain(ctx->world);
    return weft__collect(ctx, &ranges.gather, NULL, NULL, NULL);
}
