// Sharing one job among workers. Each seat starts on the same stretch of the items in every tick,
// so chunks stay in one worker's cache, and takes from the far end of the others' when it runs out.
#include "ecs/pass/pass.h"
#include "sched/core/workers.h"

enum {
    PIECE_NS = 3000, // The least work that is worth one atomic claim.
    SHARE_NS = 8000, // The least that is worth calling another worker for.
};

struct stretch {
    _Alignas(CACHE_LINE) _Atomic uint64_t items; // The first that is unclaimed << 32 | the end.
};

struct spread {
    struct work work;
    struct job *job;
    struct stretch *stretches;
    uint32_t stretch_count;
    size_t least_piece;
    const struct seat *owner;
};

/// Claims and runs a piece, or returns false. Pieces shrink as the stretch does.
static bool run_piece(const struct spread *spread, struct stretch *stretch, struct seat *seat,
                      bool own) {
    uint64_t items = atomic_load_explicit(&stretch->items, memory_order_relaxed);
    for (;;) {
        const size_t begin = items >> 32, end = (uint32_t)items, left = end - begin;
        if (!left) return false;
        const size_t piece = min_size(left, max_size(spread->least_piece, left / (own ? 8 : 4)));
        const uint64_t rest = own ? items + ((uint64_t)piece << 32) : items - piece;
        // Relaxed: a claim publishes nothing, and the team's lock orders the work itself.
        if (atomic_compare_exchange_weak_explicit(&stretch->items, &items, rest,
                                                  memory_order_relaxed, memory_order_relaxed)) {
            const size_t first = own ? begin : end - piece;
            weft__job_run(spread->job, &seat->lane, first, first + piece);
            return true;
        }
    }
}

static void run_share(struct work *work, struct seat *seat) {
    const struct spread *const spread = (struct spread *)work;
    const weft_profiler *const profiler = seat == spread->owner ? NULL : seat->lane.profiler;
    const uint64_t token = zone_begin(profiler, WEFT_ZONE_SYSTEM, spread->job->name, 0);
    for (uint32_t step = 0; step < spread->stretch_count; step++) {
        const uint32_t index = (seat->index + step) % spread->stretch_count;
        bool took = false;
        while (run_piece(spread, &spread->stretches[index], seat, !step)) took = true;
        if (step && took)
            zone_end(seat->lane.profiler,
                     zone_begin(seat->lane.profiler, WEFT_ZONE_STEAL, "steal", index));
    }
    zone_end(profiler, token);
}

void weft__team_spread(struct lane *lane, struct job *job, uint64_t cost_ns) {
    struct seat *const seat = (struct seat *)lane;
    if (!lane->spread_above_ns) cost_ns = UINT64_MAX;
    const size_t count = job->count;
    const size_t sharers =
        min_size(min_size(weft__team_size(seat->team), count), max_size(cost_ns / SHARE_NS, 2));
    struct spread spread = {
        .work = {.run = run_share, .seats = (uint32_t)sharers - 1},
        .job = job,
        .stretches = TAPE_NEW(&lane->tape, struct stretch, sharers),
        .stretch_count = (uint32_t)sharers,
        .least_piece = max_size(count * PIECE_NS / max_size(cost_ns, 1), 1),
        .owner = seat,
    };
    if (!spread.stretches) {
        weft__job_run(job, lane, 0, count);
        return;
    }
    for (size_t i = 0; i < sharers; i++) {
        atomic_init(&spread.stretches[i].items,
                    (uint64_t)(count * i / sharers) << 32 | count * (i + 1) / sharers);
    }
    weft__team_share(seat, &spread.work);
}
