// Walking a query's views. Where they begin and end depends only on the chunks and the grain, and
// each call's output is keyed by its place, so it does not matter who makes which call.
#include "ecs/pass/pass.h"

#include "ecs/change/apply.h"
#include "ecs/core/archetype_order.h"

ALWAYS_INLINE void call(struct pass *pass, struct view *view, uint32_t nth) {
    weft_ctx *const ctx = view->ctx;
    const weft_profiler *const profiler = ctx->thread->profiler;
    WEFT_ASSERT(view->rows.count && view->begin < view->end && view->end <= view->chunk->count);
    view->rows.entities = entities_of(view->chunk) + view->begin;
    ctx->entities = view->rows.entities;
    const uint64_t token =
        zone_begin(profiler, WEFT_ZONE_VIEW, ctx->system->name, view->rows.count);
    pass->each(ctx, &view->rows);
    zone_end(profiler, token);
    end_call(ctx, &pass->gather,
             (uint64_t)nth << 32 | view->chunk->index << ROW_BITS | view->begin);
}

ALWAYS_INLINE size_t call_with(struct pass *pass, struct view *view, uint32_t nth,
                               const struct selection *selection, const uint16_t *rows) {
    if (!selection->count) return 0;
    const bool all = selection->count == view->end - view->begin;
    view->rows.count = selection->count;
    view->rows.rows = all ? NULL : rows;
    view->selection = all ? NULL : selection;
    call(pass, view, nth);
    view->rows.rows = NULL;
    view->selection = NULL;
    return selection->count;
}

NO_INLINE static size_t visit_selected(struct pass *pass, struct view *view, uint32_t nth) {
    struct selection selection;
    uint16_t rows[WEFT_MAX_CHUNK_ROWS + ROW_LIST_SLACK];
    weft__select_and_list(&selection, view->match, view->chunk, pass->scope, view->begin, view->end,
                          rows);
    return call_with(pass, view, nth, &selection, rows);
}

NO_INLINE static size_t visit_among(struct pass *pass, struct view *view, uint32_t nth,
                                    const uint64_t *among) {
    struct selection selection;
    uint16_t rows[WEFT_MAX_CHUNK_ROWS + ROW_LIST_SLACK];
    weft__select(&selection, view->match, view->chunk, pass->scope, view->begin, view->end);
    weft__narrow_and_list(&selection, among, view->begin, rows);
    return call_with(pass, view, nth, &selection, rows);
}

/// Makes the call for the view's match, chunk and rows, if any of them match. Returns how many do.
ALWAYS_INLINE size_t visit(struct pass *pass, struct view *view, uint32_t nth) {
    if (pass->scope.kind == CAPTURED_ROWS && !view->match->marks.at[view->chunk->index].captured)
        return 0;
    if (pass->scope.kind != ALL_ROWS || !is_plain(view->chunk) || !view->match->plain) {
        return visit_selected(pass, view, nth);
    }
    view->rows.count = view->end - view->begin;
    call(pass, view, nth);
    return view->end - view->begin;
}

size_t weft__pass_visit(struct pass *pass, struct view *view, uint32_t nth, const uint64_t *among) {
    return among ? visit_among(pass, view, nth, among) : visit(pass, view, nth);
}

/// A small archetype's rows take less time than finding them does, which is five cache misses in a
/// row. So each match asks for one step of each of the next five.
ALWAYS_INLINE void fetch_matches(const weft_query *query, uint32_t nth) {
    if (nth + 5 >= query->active.count) return;
    struct match *const *const matches = query->active.at + nth;
    __builtin_prefetch(matches[5]);
    __builtin_prefetch(matches[5]->terms);
    __builtin_prefetch(matches[4]->archetype);
    __builtin_prefetch(matches[4]->archetype->columns);
    __builtin_prefetch(matches[3]->archetype->chunks.at);
    const struct archetype *const later = matches[2]->archetype;
    const struct archetype *const next = matches[1]->archetype;
    if (later->used_chunks) __builtin_prefetch(chunk_at(query->world, later, 0));
    const char *const slab = next->used_chunks ? chunk_at(query->world, next, 0)->slab : NULL;
    for (uint32_t term = 0; term < min_size(query->term_count, 4); term++) {
        const uint32_t column = matches[2]->terms[term].column;
        if (column != NO_COLUMN) __builtin_prefetch(&later->columns[column]);
        const struct term_column resolved = matches[1]->terms[term];
        if (!slab || resolved.column == NO_COLUMN || !(resolved.rights & MAY_READ)) continue;
        const char *const values = slab + next->columns[resolved.column].offset;
        __builtin_prefetch(values);
        if ((size_t)next->count * resolved.size > CACHE_LINE)
            __builtin_prefetch(values + CACHE_LINE);
    }
}

/// The usual case, kept short because memory idles between one view's loop and the next. It visits
/// the match's chunks from `index` up to `end`, and returns how many rows it selected.
ALWAYS_INLINE size_t visit_chunks(struct pass *pass, struct view *view, uint32_t nth,
                                  uint32_t index, uint32_t end) {
    weft_ctx *const ctx = view->ctx;
    struct chunk *const chunks = ctx->world->chunks.at;
    const uint32_t *const ids = view->match->archetype->chunks.at;
    weft_each_fn *const each = pass->each;
    struct ready_column ready[READY_TERMS];
    view->ready = ready;
    const uint32_t writable = end - index > 1 ? make_ready(view->match, ready, &view->readable) : 0;
    const bool plain = view->match->plain;
    size_t rows = 0;
    view->begin = 0;
    for (struct chunk *next = &chunks[ids[index]]; index < end;) {
        struct chunk *const chunk = view->chunk = next;
        const uint64_t key = (uint64_t)nth << 32 | index++ << ROW_BITS;
        if (index < end) __builtin_prefetch(next = &chunks[ids[index]]);
        view->writable = LOAD(chunk->dirty) ? writable : 0;
        view->end = chunk->count;
        if (UNLIKELY(!plain || !is_plain(chunk))) {
            rows += visit_selected(pass, view, nth);
            continue;
        }
        rows += view->rows.count = view->end;
        ctx->entities = view->rows.entities = entities_of(chunk);
        each(ctx, &view->rows);
        end_call(ctx, &pass->gather, key);
    }
    view->readable = view->writable = 0;
    view->ready = NULL;
    return rows;
}

/// Whether visit_chunks() serves the pass.
static bool is_usual(const struct pass *pass, const struct thread_state *thread) {
    return pass->parallel && !pass->grain && !pass->ordinals && pass->scope.kind == ALL_ROWS &&
           !thread->profiler;
}

ALWAYS_INLINE void walk_all(struct pass *pass) {
    weft_ctx ctx;
    struct view view;
    walker_init(&view, &ctx, pass, pass->ctx->thread);
    const weft_query *const query = pass->query;
    const uint32_t grain = pass->grain ? pass->grain : WEFT_MAX_CHUNK_ROWS;
    const bool ordinals = pass->ordinals || !pass->parallel, usual = is_usual(pass, ctx.thread);
    size_t rows = 0;
    for (uint32_t nth = 0; nth < query->active.count; nth++) {
        fetch_matches(query, nth);
        view.match = query->active.at[nth];
        const struct archetype *const archetype = view.match->archetype;
        const uint32_t used = archetype->used_chunks;
        if (usual && used) {
            rows += visit_chunks(pass, &view, nth, 0, used);
            continue;
        }
        for (uint32_t index = 0; index < used; index++) {
            view.chunk = chunk_at(ctx.world, archetype, index);
            const uint32_t count = view.chunk->count;
            for (view.begin = 0; view.begin < count; view.begin = view.end) {
                view.end = count - view.begin < grain ? count : view.begin + grain;
                if (ordinals) view.ordinal = rows;
                rows += visit(pass, &view, nth);
            }
        }
    }
    pass->gather.rows = rows + ctx.rows;
}

size_t weft__pass_chunks(struct pass *pass, struct thread_state *thread, uint32_t nth,
                         uint32_t begin, uint32_t end) {
    weft_ctx ctx;
    struct view view;
    walker_init(&view, &ctx, pass, thread);
    view.match = pass->query->active.at[nth];
    size_t rows = 0;
    if (is_usual(pass, thread)) {
        rows = visit_chunks(pass, &view, nth, begin, end);
        return rows + ctx.rows;
    }
    view.begin = 0;
    for (uint32_t index = begin; index < end; index++) {
        view.chunk = chunk_at(ctx.world, view.match->archetype, index);
        view.end = view.chunk->count;
        rows += visit(pass, &view, nth);
    }
    return rows + ctx.rows;
}

static uint32_t rows_per_view(const struct pass *pass, const struct archetype *archetype) {
    return pass->grain && pass->grain < archetype->rows_per_chunk ? pass->grain
                                                                  : archetype->rows_per_chunk;
}

static size_t views_in(const struct pass *pass, const struct archetype *archetype, uint32_t rows) {
    const uint32_t grain = rows_per_view(pass, archetype);
    return (rows + grain - 1) / grain;
}

/// Points the view at the pass's `index`th, moving `*nth` forward to its match.
ALWAYS_INLINE void seek(const struct pass *pass, struct view *view, size_t index, uint32_t *nth) {
    while (pass->first_views[*nth + 1] <= index) fetch_matches(pass->query, ++*nth);
    view->match = pass->query->active.at[*nth];
    const struct archetype *const archetype = view->match->archetype;
    uint32_t chunk = (uint32_t)(index - pass->first_views[*nth]);
    const uint32_t grain = rows_per_view(pass, archetype);
    view->begin = 0;
    if (pass->grain) {
        const uint32_t per_chunk = (uint32_t)views_in(pass, archetype, archetype->rows_per_chunk);
        view->begin = chunk % per_chunk * grain;
        chunk /= per_chunk;
    }
    view->chunk = chunk_at(pass->ctx->world, archetype, chunk);
    view->end = (uint32_t)min_size(view->chunk->count, view->begin + grain);
}

static void walk_some(struct job *job, struct thread_state *thread, size_t begin, size_t end) {
    struct pass *const pass = (struct pass *)job;
    weft_ctx ctx;
    struct view view;
    walker_init(&view, &ctx, pass, thread);
    uint32_t nth = (uint32_t)last_not_above(pass->first_views, pass->query->active.count, begin);
    const bool usual = is_usual(pass, thread);
    size_t rows = 0;
    for (size_t index = begin; index < end;) {
        seek(pass, &view, index, &nth);
        if (usual) {
            const size_t first = pass->first_views[nth],
                         last = min_size(end, pass->first_views[nth + 1]);
            rows +=
                visit_chunks(pass, &view, nth, (uint32_t)(index - first), (uint32_t)(last - first));
            index = last;
            continue;
        }
        if (pass->first_rows) view.ordinal = pass->first_rows[index];
        rows += visit(pass, &view, nth);
        index++;
    }
    __atomic_fetch_add(&pass->gather.rows, rows + ctx.rows, __ATOMIC_RELAXED);
}

static bool number_rows(struct pass *pass) {
    pass->first_rows = weft__ctx_take(pass->ctx, pass->job.count * sizeof(size_t), sizeof(size_t));
    if (!pass->first_rows) return false;
    size_t rows = 0;
    uint32_t nth = 0;
    for (size_t index = 0; index < pass->job.count; index++) {
        struct view view;
        seek(pass, &view, index, &nth);
        pass->first_rows[index] = rows;
        rows += weft__count_selected(view.match, view.chunk, pass->scope, view.begin, view.end);
    }
    return true;
}

bool weft__pass_divide(struct pass *pass) {
    const weft_query *const query = pass->query;
    pass->job = (struct job){.run = walk_some, .name = pass->ctx->system->name};
    pass->first_rows = NULL;
    pass->first_views = weft__ctx_take(
        pass->ctx, (query->active.count + (size_t)1) * sizeof(size_t), sizeof(size_t));
    if (!pass->first_views) return false;
    size_t views = 0;
    for (uint32_t nth = 0; nth < query->active.count; nth++) {
        const struct archetype *const archetype = query->active.at[nth]->archetype;
        pass->first_views[nth] = views;
        if (!pass->grain) {
            views += archetype->used_chunks;
            continue;
        }
        const uint32_t full = archetype->rows_per_chunk;
        views += archetype->count / full * views_in(pass, archetype, full) +
                 views_in(pass, archetype, archetype->count % full);
    }
    pass->first_views[query->active.count] = pass->job.count = views;
    if (!pass->ordinals || number_rows(pass)) return true;
    pass->job.count = 0;
    return false;
}

static void do_nothing(weft_ctx *ctx, const weft_view *view) {
    (void)ctx, (void)view;
}

void weft__pass_reduce(struct pass *pass, const weft_reduce *reduce) {
    pass->reduce = reduce;
    pass->sum = weft__ctx_take(pass->ctx, reduce->size, CACHE_LINE);
    if (!pass->sum) pass->each = do_nothing;
}

weft_status weft__pass_end(struct pass *pass, void *total) {
    weft_ctx *const ctx = pass->ctx;
    const weft_reduce *const reduce = pass->reduce;
    if (!reduce) return weft__collect(ctx, &pass->gather, NULL, NULL, NULL);
    void *const sum = pass->sum;
    if (sum) memset(sum, 0, reduce->size);
    const weft_status status = weft__collect(ctx, &pass->gather, reduce, sum, pass->user);
    if (!sum) return WEFT_ERR_NO_MEMORY;
    if (total) memcpy(total, sum, reduce->size);
    if (reduce->finish) {
        void *const user = ctx->head.user;
        ctx->head.user = pass->user;
        reduce->finish(ctx, sum);
        ctx->head.user = user;
    }
    return status;
}

static weft_status run_in_full(struct pass *pass, void *total) {
    weft_ctx *const ctx = pass->ctx;
    weft_world *const world = ctx->world;
    const bool owner = ctx->mode & CTX_OWNER;
    bool whole = true;
    if (owner) {
        sort_archetypes(world);
        world->iterating++;
    }
    if (pass->parallel) {
        whole = weft__pass_divide(pass);
        weft__spread(ctx, &pass->job);
    } else {
        walk_all(pass);
    }
    if (owner) {
        world->iterating--;
        weft__drain(world);
    }
    const weft_status status = weft__pass_end(pass, total);
    return whole ? status : WEFT_ERR_NO_MEMORY;
}

weft_status weft__pass_run(struct pass *pass, void *total) {
    weft_ctx *const ctx = pass->ctx;
    if (ctx->mode & CTX_OWNER || pass->reduce ||
        (pass->parallel && (worth_spreading(ctx) || ctx->system->timed))) {
        return run_in_full(pass, total);
    }
    walk_all(pass);
    if (pass->gather.outputs || pass->gather.out_of_memory) return weft__pass_end(pass, NULL);
    ctx->rows += pass->gather.rows;
    return WEFT_OK;
}
