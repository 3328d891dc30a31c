// Parallel loops by halving, so that a thief gets half of what is left and no counter is shared.
// The ranges depend only on the count and the grain.
#include "jobs/report.h"
#include "jobs/submit.h"

enum { DEFAULT_RANGES = 256, MOST_HALVINGS = 64 };

struct loop {
    weft_pool *pool;
    size_t count, grain;
    weft_range_fn *body;
    void *arg;
    struct float_mode mode; ///< The caller's, in which every range starts.
};

/// Some of a loop's ranges, by number.
struct span {
    const struct loop *loop;
    size_t first, end;
};

static void run_span(void *arg) {
    struct span span = *(const struct span *)arg, halves[MOST_HALVINGS];
    const struct loop *loop = span.loop;
    weft_group group = {0};
    for (struct span *half = halves; span.end - span.first > 1; half++) {
        *half = (struct span){loop, span.first + (span.end - span.first) / 2, span.end};
        // What cannot be queued runs below.
        if (!weft__pool_try_submit(loop->pool, &group, run_span, half)) break;
        span.end = half->first;
    }
    for (size_t range = span.first; range < span.end; range++) {
        size_t begin = range * loop->grain, left = loop->count - begin;
        float_mode_ensure(&loop->mode);
        loop->body(begin, begin + (left < loop->grain ? left : loop->grain), loop->arg);
    }
    float_mode_ensure(&loop->mode);
    weft_pool_wait(loop->pool, &group);
}

weft_status weft_pool_for(weft_pool *pool, size_t count, size_t grain, weft_range_fn *body,
                          void *arg) {
    if (!pool || !body) return weft__pool_refuse_null(pool, "weft_pool_for", "pool and body");
    if (count == 0) return WEFT_OK;
    struct loop loop = {pool, count, grain ? grain : (count - 1) / DEFAULT_RANGES + 1,
                        body, arg,   float_mode_get()};
    run_span(&(struct span){&loop, 0, (count - 1) / loop.grain + 1});
    return WEFT_OK;
}
