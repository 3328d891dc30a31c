// Parallel work within a system: its passes and ranges, and the checks that keep them apart.
#include "ecs/call/hooks.h"
#include "ecs/core/archetype_order.h"
#include "ecs/pass/pass.h"
#include "ecs/storage/query.h"

enum { DEFAULT_RANGES = 256 };

void weft__job_run(struct job *job, struct thread_state *thread, size_t begin, size_t end) {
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

uintptr_t weft__parallel_begin(weft_ctx *ctx) {
    if (!(ctx->mode & CTX_OWNER)) return OWNER_SYSTEMS;
    sort_archetypes(ctx->world);
    ctx->world->clock++; // The stamp of all that the calls write.
    return atomic_exchange(&ctx->world->owner, OWNER_SYSTEMS);
}

void weft__parallel_end(weft_ctx *ctx, uintptr_t owner) {
    if (!(ctx->mode & CTX_OWNER)) return;
    atomic_store(&ctx->world->owner, owner);
    weft__settle_toggles(ctx->world);
}

void weft__spread(weft_ctx *ctx, struct job *job) {
    const uintptr_t owner = weft__parallel_begin(ctx);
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
    weft__parallel_end(ctx, owner);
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

weft_status weft_ctx_for(weft_ctx *ctx, size_t count, size_t grain, weft_ctx_range_fn *range,
                         void *arg) {
    if (ctx->mode & CTX_SHOULD_RUN) return weft__violate_should_run(ctx);
    if (!range) return weft__violate(ctx, WEFT_ERR_INVALID, "gave weft_ctx_for() no function");
    return weft__for(ctx, count, grain, range, arg, 0);
}

static bool may_use(const weft_ctx *ctx, const weft_query *query) {
    const struct system_state *const system = ctx->system;
    if (query == system->query) return true;
    for (uint32_t i = 0; i < system->queries.count; i++) {
        if (system->queries.at[i] == query) return true;
    }
    return ctx->mode & CTX_WHOLE && query->world == ctx->world;
}

/// Whether a parallel call could meet the writes of another in this query's rows.
static bool races(const weft_ctx *ctx, const weft_query *query) {
    if (query->write_bloom || (ctx->mode & CTX_OWN_ROWS && query == ctx->system->query))
        return true;
    bool by_depth = false;
    for (const weft_ctx *call = ctx; call; call = call->parent)
        by_depth |= (call->mode & CTX_BY_DEPTH) != 0;
    for (uint32_t i = 0; i < query->term_count; i++) {
        const uint32_t rights = weft__term_rights(query->terms[i].kind),
                       index = query->terms[i].index;
        const uint32_t against = rights & MAY_READ ? MAY_WRITE | MAY_TOGGLE : MAY_TOGGLE;
        if (!rights) continue;
        if (weft__pass_holds(ctx, index, against)) return true;
        if (!by_depth) continue;
        const struct grant *const grant =
            grant_for(ctx->system, ctx->world->registries[KIND_COMPONENT].base + index);
        if (ctx->mode & CTX_WHOLE || (grant && grant->rights & against)) return true;
    }
    return false;
}

/// Resolves the default query, and checks that the call may visit it.
static weft_status check_query(weft_ctx *ctx, const weft_query **query) {
    if (ctx->mode & CTX_SHOULD_RUN) return weft__violate_should_run(ctx);
    if (!*query) *query = ctx->system->query;
    if (!*query)
        return weft__violate(ctx, WEFT_ERR_INVALID, "made a pass, but has no query; give it one");
    if (!may_use(ctx, *query)) {
        return weft__violate(ctx, WEFT_ERR_ACCESS,
                             "visited a query without declaring it; add "
                             "weft_uses_query() to its .access");
    }
    if (!(ctx->mode & CTX_PARALLEL) || !races(ctx, *query)) return WEFT_OK;
    return weft__violate(ctx, WEFT_ERR_ACCESS,
                         "visited, in a parallel call, a query that other calls "
                         "may be writing; use a read-only query of other components");
}

weft_status weft_ctx_pass_sized(weft_ctx *ctx, const weft_pass_desc *given, size_t desc_size) {
    weft_pass_desc desc = {0};
    if (given) memcpy(&desc, given, min_size(desc_size, sizeof desc));
    if (given && sets_more_than(given, desc_size, sizeof desc)) {
        return weft__violate(ctx, WEFT_ERR_VERSION,
                             "made a pass that sets members of a newer Weft; upgrade the library");
    }
    if (!desc.each || !is_reduce_valid(&desc.reduce)) {
        return weft__violate(ctx, WEFT_ERR_INVALID, "made a pass with %s",
                             desc.each ? "a .reduce that lacks its size or its fold" : "no .each");
    }
    const weft_status status = check_query(ctx, &desc.query);
    if (status) return status;
    struct pass pass;
    pass_init(&pass, ctx, desc.query, desc.each, desc.parallel);
    if (desc.user) pass.user = desc.user;
    if (desc.grain) pass.grain = desc.grain;
    if (desc.reduce.size) weft__pass_reduce(&pass, &desc.reduce);
    pass.ordinals = desc.ordinals;
    return weft__pass_run(&pass, desc.total);
}

size_t weft_ctx_count(weft_ctx *ctx, const weft_query *query) {
    return check_query(ctx, &query) ? 0 : weft__count_rows(query, scope_of(ctx, query));
}
