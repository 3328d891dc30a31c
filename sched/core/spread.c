// Sharing one job among workers. Each worker starts on the same range of the items in every tick,
// so chunks stay in one worker's cache, and takes from the far end of the others' when it runs out.
#include "sched/core/spread.h"

#include "sched/core/workers.h"

enum {
    PIECE_NS = 3000, // The least work that is worth one atomic claim.
    SHARE_NS = 8000, // The least that is worth calling another worker for.
};

struct item_range {
    _Alignas(CACHE_LINE) _Atomic uint64_t items; // The first that is unclaimed << 32 | the end.
};

struct spread {
    struct work work;
    struct job *job;
    struct item_range *ranges;
    uint32_t range_count;
    size_t least_piece;
    const struct worker *owner;
};

/// Claims and runs a piece, or returns false. Pieces shrink as the range does.
static bool run_piece(const struct spread *spread, struct item_range *range, struct worker *worker,
                      bool own) {
    uint64_t items = atomic_load_explicit(&range->items, memory_order_relaxed);
    for (;;) {
        const size_t begin = items >> 32, end = (uint32_t)items, left = end - begin;
        if (!left) return false;
        const size_t piece = min_size(left, max_size(spread->least_piece, left / (own ? 8 : 4)));
        const uint64_t rest = own ? items + ((uint64_t)piece << 32) : items - piece;
        // Relaxed: a claim publishes nothing, and the workers order the work itself.
        if (atomic_compare_exchange_weak_explicit(&range->items, &items, rest, memory_order_relaxed,
                                                  memory_order_relaxed)) {
            const size_t first = own ? begin : end - piece;
            weft__job_run(spread->job, &worker->thread, first, first + piece);
            return true;
        }
    }
}

static void run_share(struct work *work, struct worker *worker) {
    const struct spread *const spread = (struct spread *)work;
    const weft_profiler *const profiler = worker == spread->owner ? NULL : worker->thread.profiler;
    const uint64_t token = zone_begin(profiler, WEFT_ZONE_SYSTEM, spread->job->name, 0);
    for (uint32_t step = 0; step < spread->range_count; step++) {
        const uint32_t index = (worker->index + step) % spread->range_count;
        bool took = false;
        while (run_piece(spread, &spread->ranges[index], worker, !step)) took = true;
        if (step && took)
            zone_end(worker->thread.profiler,
                     zone_begin(worker->thread.profiler, WEFT_ZONE_STEAL, "steal", index));
    }
    zone_end(profiler, token);
}

void weft__workers_spread(struct thread_state *thread, struct job *job, uint64_t cost_ns) {
    struct worker *const worker = (struct worker *)thread;
    if (!thread->spread_above_ns) cost_ns = UINT64_MAX;
    const size_t count = job->count;
    const size_t sharers = min_size(min_size(weft__workers_count(worker->workers), count),
                                    max_size(cost_ns / SHARE_NS, 2));
    struct spread spread = {
        .work = {.run = run_share, .wanted = (uint32_t)sharers - 1},
        .job = job,
        .ranges = BUMP_NEW(&thread->bump, struct item_range, sharers),
        .range_count = (uint32_t)sharers,
        .least_piece = max_size(count * PIECE_NS / max_size(cost_ns, 1), 1),
        .owner = worker,
    };
    if (!spread.ranges) {
        weft__job_run(job, thread, 0, count);
        return;
    }
    for (size_t i = 0; i < sharers; i++) {
        atomic_init(&spread.ranges[i].items,
                    (uint64_t)(count * i / sharers) << 32 | count * (i + 1) / sharers);
    }
    weft__workers_share(worker, &spread.work);
}
