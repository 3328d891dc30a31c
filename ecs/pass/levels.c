// Each pass finds the runs of rows that have one depth, and sorts those. It keeps nothing, so rows
// and pairs may change between passes at no cost. A view is all of a chunk's runs of one depth.
#include "ecs/pass/levels.h"

#include "ecs/call/violation.h"
#include "ecs/storage/tree_nodes.h"

struct run {
    uint32_t depth;
    uint32_t nth, chunk; // Among the query's matches, and among that one's chunks.
    uint16_t begin, end;
};

struct chunk_runs {
    uint32_t nth, chunk;
    struct run *runs;
    uint32_t count, deepest;
};

struct levels {
    struct job job;
    struct pass *pass;
    const struct relation *relation;
    struct chunk_runs *chunks;
    size_t chunk_count;
    bool out_of_memory;
    struct run *runs; // By depth, and then in the query's order.
    uint32_t *ends;   // Where each depth's runs end.
    uint32_t *views;  // Where each view of the present depth starts, and one more.
    uint32_t depths;
};

static const struct chunk *chunk_of(const struct levels *levels, uint32_t nth, uint32_t index) {
    const weft_query *const query = levels->pass->query;
    return chunk_at(query->world, query->active.at[nth]->archetype, index);
}

static bool find_runs(const struct levels *levels, struct chunk_runs *found, struct bump *bump) {
    const struct chunk *const chunk = chunk_of(levels, found->nth, found->chunk);
    const weft_entity *const entities = entities_of(chunk);
    const struct tree_node *const nodes = levels->relation->nodes.at;
    const uint32_t slots = levels->relation->nodes.capacity, rows = chunk->count;
    uint16_t starts[WEFT_MAX_CHUNK_ROWS + 1];
    uint32_t count = 0;
    for (uint32_t row = 0, previous = NO_INDEX; row < rows; row++) {
        const uint32_t slot = (uint32_t)entities[row];
        const uint32_t depth = LIKELY(slot < slots) ? nodes[slot].depth : 0;
        starts[count] = (uint16_t)row;
        count += depth != previous;
        previous = depth;
    }
    starts[count] = (uint16_t)rows;
    found->runs = BUMP_NEW(bump, struct run, count);
    for (; found->runs && found->count < count; found->count++) {
        const uint16_t *const start = &starts[found->count];
        const uint32_t depth = node_of(levels->relation, entities[*start]).depth;
        found->runs[found->count] =
            (struct run){depth, found->nth, found->chunk, start[0], start[1]};
        found->deepest = (uint32_t)max_size(found->deepest, depth);
    }
    return found->runs;
}

static void scan_chunks(struct job *job, struct thread_state *thread, size_t begin, size_t end) {
    struct levels *const levels = (struct levels *)job;
    const bool captured = levels->pass->scope.kind == CAPTURED_ROWS;
    for (struct chunk_runs *found = levels->chunks + begin; found < levels->chunks + end; found++) {
        const struct match *const match = levels->pass->query->active.at[found->nth];
        if (captured && !match->marks.at[found->chunk].captured) continue;
        if (!find_runs(levels, found, &thread->bump)) share_flag(&levels->out_of_memory);
    }
}

static bool list_chunks(struct levels *levels, struct bump *bump) {
    const weft_query *const query = levels->pass->query;
    for (uint32_t nth = 0; nth < query->active.count; nth++)
        levels->chunk_count += query->active.at[nth]->archetype->used_chunks;
    struct chunk_runs *next = levels->chunks =
        BUMP_NEW(bump, struct chunk_runs, levels->chunk_count);
    levels->views = BUMP_NEW(bump, uint32_t, levels->chunk_count + 1);
    for (uint32_t nth = 0; next && nth < query->active.count; nth++) {
        for (uint32_t index = 0; index < query->active.at[nth]->archetype->used_chunks; index++)
            *next++ = (struct chunk_runs){.nth = nth, .chunk = index};
    }
    return levels->chunks && levels->views;
}

static bool sort_runs(struct levels *levels, struct bump *bump) {
    const struct chunk_runs *const end = levels->chunks + levels->chunk_count;
    size_t count = 0;
    for (const struct chunk_runs *found = levels->chunks; found < end; found++) {
        count += found->count;
        levels->depths = (uint32_t)max_size(levels->depths, found->deepest + (size_t)1);
    }
    levels->runs = BUMP_NEW(bump, struct run, count);
    uint32_t *const next = levels->ends = BUMP_NEW(bump, uint32_t, levels->depths + (size_t)1);
    if (!levels->runs || !next) return false;
    memset(next, 0, (levels->depths + (size_t)1) * sizeof *next);
    for (const struct chunk_runs *found = levels->chunks; found < end; found++) {
        for (uint32_t i = 0; i < found->count; i++) next[found->runs[i].depth + 1]++;
    }
    for (uint32_t depth = 1; depth < levels->depths; depth++) next[depth] += next[depth - 1];
    for (const struct chunk_runs *found = levels->chunks; found < end; found++) {
        for (uint32_t i = 0; i < found->count; i++)
            levels->runs[next[found->runs[i].depth]++] = found->runs[i];
    }
    return true;
}

static size_t visit_runs(const struct levels *levels, struct view *view, const struct run *first,
                         const struct run *last) {
    view->match = levels->pass->query->active.at[first->nth];
    view->chunk = (struct chunk *)chunk_of(levels, first->nth, first->chunk);
    view->begin = first->begin;
    view->end = last->end;
    view->ctx->depth = first->depth;
    if (first == last) return weft__pass_visit(levels->pass, view, first->nth, NULL);
    uint64_t among[MAX_WORDS];
    memset(among, 0, words_for(last->end) * sizeof *among);
    for (const struct run *run = first; run <= last; run++) {
        for (uint32_t word = run->begin / 64U; word < words_for(run->end); word++)
            among[word] |= rows_in_word(word, run->begin, run->end);
    }
    return weft__pass_visit(levels->pass, view, first->nth, among);
}

static void visit_views(struct job *job, struct thread_state *thread, size_t begin, size_t end) {
    const struct levels *const levels = (struct levels *)job;
    weft_ctx ctx;
    struct view view;
    walker_init(&view, &ctx, levels->pass, thread);
    ctx.tree = levels->relation;
    size_t rows = 0;
    for (size_t i = begin; i < end; i++) {
        rows += visit_runs(levels, &view, levels->runs + levels->views[i],
                           levels->runs + levels->views[i + 1] - 1);
    }
    __atomic_fetch_add(&levels->pass->gather.rows, rows + ctx.rows, __ATOMIC_RELAXED);
}

static weft_status visit_depth(struct levels *levels, uint32_t depth) {
    struct pass *const pass = levels->pass;
    const uint32_t first = depth ? levels->ends[depth - 1] : 0, end = levels->ends[depth];
    size_t count = 0;
    for (uint32_t at = first; at < end; at++) {
        const struct run *const run = &levels->runs[at];
        if (at == first || run->chunk != run[-1].chunk || run->nth != run[-1].nth)
            levels->views[count++] = at;
    }
    if (!count) return WEFT_OK;
    levels->views[count] = end;
    levels->job = (struct job){.run = visit_views, .count = count, .name = pass->ctx->system->name};
    pass->gather = (struct gather){0};
    pass->ctx->passes++;
    weft__spread(pass->ctx, &levels->job);
    return weft__pass_end(pass, NULL);
}

weft_status weft__pass_levels(struct pass *pass, struct relation *relation, bool upward) {
    weft_ctx *const ctx = pass->ctx;
    struct levels levels = {.pass = pass, .relation = relation};
    pass->mode |= CTX_BY_LEVEL;
    weft__settle_depths(relation);
    levels.out_of_memory = !list_chunks(&levels, &ctx->thread->bump);
    levels.job =
        (struct job){.run = scan_chunks, .count = levels.chunk_count, .name = ctx->system->name};
    if (!levels.out_of_memory) weft__spread(ctx, &levels.job);
    if (levels.out_of_memory || !sort_runs(&levels, &ctx->thread->bump)) {
        return weft__violate(ctx, WEFT_ERR_NO_MEMORY, "had no memory to order %s by depth",
                             relation->type.named.name);
    }
    weft_status status = WEFT_OK;
    for (uint32_t i = 0; i < levels.depths; i++) {
        const weft_status result = visit_depth(&levels, upward ? levels.depths - 1 - i : i);
        if (!status) status = result;
    }
    return status;
}
