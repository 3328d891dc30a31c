// Passes: a call for each view of a query, here or on many workers.
#ifndef WEFT_ECS_PASS_PASS_H
#define WEFT_ECS_PASS_PASS_H

#include "ecs/call/output.h"
#include "ecs/pass/parallel.h"
#include "ecs/storage/filter.h"

#define NO_ORDINAL SIZE_MAX

struct pass {
    struct job job;
    weft_ctx *ctx;
    const weft_query *query;
    weft_each_fn *each;
    void *user;
    const weft_reduce *reduce; // NULL if there is none.
    void *sum;                 // Its total.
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
    const struct ready_column *ready; // By term.
    weft_ctx *ctx;
    const struct pass *pass;
    const struct match *match;
    struct chunk *chunk;
    uint32_t begin, end;               // The chunk's rows that it was selected from.
    const struct selection *selection; // NULL if it has them all.
    size_t ordinal;
    const void **targets; // An array of `target_rows` for each weft_reads_target() term.
    uint32_t target_rows; // 0 until one is read.
};

/// Sets up the view and the ctx with which one thread makes any number of a pass's calls.
ALWAYS_INLINE void walker_init(struct view *view, weft_ctx *ctx, const struct pass *pass,
                               struct thread_state *thread) {
    child_init(ctx, pass->ctx, thread, pass->user, pass->mode);
    ctx->query = pass->query;
    view->rows.rows = NULL;
    view->readable = view->writable = 0;
    view->ctx = ctx;
    view->pass = pass;
    view->selection = NULL;
    view->ordinal = NO_ORDINAL;
    view->target_rows = 0;
}

/// Finds the columns of the first READY_TERMS terms, and which are readable. Returns those that
/// will be writable in a chunk that is dirty already.
ALWAYS_INLINE uint32_t make_ready(const struct match *match, struct ready_column *ready,
                                  uint32_t *readable) {
    uint32_t reads = 0, writes = 0;
    for (uint32_t term = 0; term < min_size(match->query->term_count, READY_TERMS); term++) {
        const struct term_column resolved = match->terms[term];
        if (resolved.column == NO_COLUMN) continue;
        const struct column *const column = &match->archetype->columns[resolved.column];
        ready[term] = (struct ready_column){column->offset, resolved.size};
        reads |= (uint32_t)((resolved.rights & MAY_READ) != 0) << term;
        writes |= (uint32_t)(resolved.rights & MAY_WRITE && !column->watched && !column->owns)
                  << term;
    }
    *readable = reads;
    return writes;
}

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
    pass->mode =
        parallel ? parallel_mode(ctx) : ctx->mode & ~(uint32_t)(CTX_BY_DEPTH | CTX_BY_LEVEL);
    pass->parallel = parallel;
    pass->grain = ctx->system->grain;
    pass->ordinals = false;
    pass->gather = (struct gather){0};
    ctx->passes++;
}

/// Gives a pass its reduction. With no memory for that, the ctx fails and the pass calls nothing.
void weft__pass_reduce(struct pass *pass, const weft_reduce *reduce);

/// Calls a pass that has no grain for some chunks of its nth match. Returns the rows visited, with
/// those of nested passes; the caller adds them to the gather.
size_t weft__pass_chunks(struct pass *pass, struct thread_state *thread, uint32_t nth,
                         uint32_t begin, uint32_t end);

/// Makes the call for a view whose nth match, chunk and rows are set, if any of those match and,
/// unless `among` is NULL, have their bit set there. Returns how many do.
size_t weft__pass_visit(struct pass *pass, struct view *view, uint32_t nth, const uint64_t *among);

/// Fills in the pass's job, whose items are its views. Returns false if there is no memory, which
/// fails the ctx.
bool weft__pass_divide(struct pass *pass);

/// Collects the calls' outputs and finishes the reduction. Returns the first failure.
weft_status weft__pass_end(struct pass *pass, void *total);

/// Makes every call, and ends the pass.
weft_status weft__pass_run(struct pass *pass, void *total);

#endif
