// Running a chain chunk by chunk: one worker takes a chunk through every member while it is in
// cache. Each member still has a pass of its own, keyed as if it had run by itself.
#include "sched/run/chain_run.h"

#include "sched/run/turn.h"

bool weft__chain_prepare(const weft_sched *sched, struct chain *chain) {
    size_t chunks = 0;
    for (uint32_t i = 0; i < chain->archetypes.count; i++) {
        chain->first_chunks.at[i] = chunks;
        chunks += chain->archetypes.at[i]->used_chunks;
    }
    chain->first_chunks.at[chain->archetypes.count] = chain->job.count = chunks;
    // With fewer chunks than workers, members that could overlap would leave workers idle.
    return chunks >= max_size(sched->worker_count, 2);
}

uint64_t weft__chain_cost(const struct chain *chain) {
    uint64_t cost = 0;
    for (uint32_t i = 0; i < chain->members.count; i++) {
        const struct system *const system = chain->members.at[i].system;
        if (system->state.cost_ns != UNKNOWN_COST) {
            cost += system->state.cost_ns;
        } else if (system->outcome == WEFT_NOT_TICKED || system->admitted) {
            return UNKNOWN_COST;
        }
    }
    return cost;
}

enum {
    TALLIED_MEMBERS = 64,
    FETCH_ABOVE_BYTES = 1 << 20, // A chain over less finds its chunks in the second-level cache.
};

struct piece {
    struct thread_state *thread;
    uint64_t columns;             // Worth fetching ahead,
    uint32_t steps;               // in so many shares.
    const struct chunk *next;     // To fetch, or NULL.
    bool clocked;                 // The members' shares of the time are sampled on this chunk.
    size_t rows[TALLIED_MEMBERS]; // So that the members' own counts are not touched for each chunk.
};

/// Finds the columns that the members who visit every row will use, among the first 64.
static void plan_fetching(const struct chain *chain, struct piece *piece, size_t row) {
    const uint32_t *const matches = chain->matches.at + row * chain->members.count;
    piece->columns = piece->steps = 0;
    if (chain->job.count * chain->archetypes.at[row]->world->chunk_size <= FETCH_ABOVE_BYTES)
        return;
    for (uint32_t i = 0; i < chain->members.count; i++) {
        const struct member *const member = &chain->members.at[i];
        if (!member->running || matches[i] == NO_INDEX || member->pass.scope.kind != ALL_ROWS)
            continue;
        const struct match *const match = member->pass.query->matches.at[matches[i]];
        for (uint32_t term = 0; term < match->query->term_count; term++) {
            const struct term_column resolved = match->terms[term];
            if (resolved.column < 64 && resolved.size <= CACHE_LINE &&
                resolved.rights & (MAY_READ | MAY_WRITE))
                piece->columns |= row_bit(resolved.column);
        }
        piece->steps++;
    }
    if (piece->steps < 2) piece->columns = 0;
}

/// Memory would idle while the later members compute, so each first fetches a share of the next
/// chunk.
/// Inline, since gcc drops a call to a function that only prefetches.
ALWAYS_INLINE void fetch_share(const struct piece *piece, const struct chunk *next, uint32_t step) {
    const uint32_t share = (next->count + piece->steps - 1) / piece->steps;
    const size_t begin = min_size((size_t)share * step, next->count),
                 end = min_size(begin + share, next->count);
    EACH_BIT(column, piece->columns) {
        const char *const last = value_at(next, (uint32_t)column, end);
        const char *const first = value_at(next, (uint32_t)column, begin);
        for (ptrdiff_t at = 0; at < last - first; at += CACHE_LINE) __builtin_prefetch(first + at);
    }
}

static void run_chunk(struct chain *chain, struct piece *piece, size_t row, struct chunk *chunk) {
    const uint32_t *const matches = chain->matches.at + row * chain->members.count;
    uint64_t clock = piece->clocked ? weft__now_ns() : 0;
    for (uint32_t i = 0, step = 0; i < chain->members.count; i++) {
        struct member *const member = &chain->members.at[i];
        if (!member->running || matches[i] == NO_INDEX) continue;
        if (member->pass.scope.kind == CAPTURED_ROWS) {
            if (!weft__capture_chunk(member->pass.query->matches.at[matches[i]], chunk)) continue;
            share_flag(&member->captured);
        } else if (piece->next) {
            fetch_share(piece, piece->next, step++);
        }
        const size_t rows = weft__pass_chunk(&member->pass, piece->thread, matches[i], chunk);
        if (i < TALLIED_MEMBERS) {
            piece->rows[i] += rows;
        } else {
            __atomic_fetch_add(&member->pass.gather.rows, rows, __ATOMIC_RELAXED);
        }
        if (!piece->clocked) continue;
        const uint64_t before = clock;
        clock = weft__now_ns();
        __atomic_fetch_add(&member->work_ns, clock - before, __ATOMIC_RELAXED);
    }
}

static void run_chunks(struct job *job, struct thread_state *thread, size_t begin, size_t end) {
    struct chain *const chain = (struct chain *)job;
    const weft_world *const world = chain->members.at[0].system->sched->world;
    const size_t tallied = min_size(chain->members.count, TALLIED_MEMBERS);
    struct piece piece;
    piece.thread = thread;
    memset(piece.rows, 0, tallied * sizeof *piece.rows);
    size_t row = last_not_above(chain->first_chunks.at, chain->archetypes.count, begin);
    for (size_t index = begin; index < end; index++) {
        while (chain->first_chunks.at[row + 1] <= index) row++;
        const uint32_t nth = (uint32_t)(index - chain->first_chunks.at[row]);
        const struct archetype *const archetype = chain->archetypes.at[row];
        if (index == begin || !nth) plan_fetching(chain, &piece, row);
        piece.next = piece.columns && index + 1 < end && nth + 1 < archetype->used_chunks
                         ? chunk_at(world, archetype, nth + 1)
                         : NULL;
        if (piece.next && !is_plain(piece.next)) piece.next = NULL;
        piece.clocked = job->timed && nth % 16 == 0;
        run_chunk(chain, &piece, row, chunk_at(world, archetype, nth));
    }
    for (size_t i = 0; i < tallied; i++) {
        if (piece.rows[i])
            __atomic_fetch_add(&chain->members.at[i].pass.gather.rows, piece.rows[i],
                               __ATOMIC_RELAXED);
    }
}

/// Returns the first member that is to run, or NULL.
static const struct system *admit_members(const weft_sched *sched, struct chain *chain,
                                          struct thread_state *thread) {
    const struct system *first = NULL;
    for (uint32_t i = 0; i < chain->members.count; i++) {
        struct member *const member = &chain->members.at[i];
        struct system *const system = member->system;
        member->running = admit(sched, system, thread, false);
        member->work_ns = 0;
        if (!member->running) continue;
        turn_ctx_init(&member->ctx, sched->world, system, thread);
        turn_pass_init(&member->pass, &member->ctx, system);
        member->captured = member->pass.scope.kind != CAPTURED_ROWS;
        chain->job.timed |= system->state.timed && member->captured;
        system->admitted = member->captured;
        if (!first) first = system;
    }
    return first;
}

static void end_member(const struct chain *chain, struct member *member, uint64_t sampled_ns) {
    struct system *const system = member->system;
    system->admitted = false;
    if (!member->captured) {
        weft__skip(system, WEFT_SKIPPED_UNCHANGED);
        return;
    }
    const uint64_t start = chain->job.timed ? weft__now_ns() : 0;
    (void)weft__pass_end(&member->pass, NULL);
    end_turn(system, &member->ctx);
    if (!chain->job.timed) return;
    const double share = (double)member->work_ns / (double)max_size(sampled_ns, 1);
    system->state.parallel_time.work_ns += (uint64_t)(share * (double)chain->job.work_ns);
    system->state.parallel_time.span_ns += (uint64_t)(share * (double)chain->job.span_ns);
    weft__keep_time(system, weft__now_ns() - start);
}

void weft__chain_run(const weft_sched *sched, struct chain *chain, struct thread_state *thread) {
    struct job *const job = &chain->job;
    *job = (struct job){.run = run_chunks, .count = job->count, .timed = sched->report.timed};
    const struct system *const first = admit_members(sched, chain, thread);
    if (!first) return;
    job->name = first->state.name;
    const uint64_t token = zone_begin(thread->profiler, WEFT_ZONE_SYSTEM, job->name, chain->number);
    const uint64_t cost_ns = weft__chain_cost(chain);
    if (thread->spread && cost_ns >= thread->spread_above_ns) {
        thread->spread(thread, job, cost_ns);
    } else {
        weft__job_run(job, thread, 0, job->count);
    }
    uint64_t sampled_ns = 0;
    for (uint32_t i = 0; i < chain->members.count; i++) sampled_ns += chain->members.at[i].work_ns;
    for (uint32_t i = 0; i < chain->members.count; i++) {
        if (chain->members.at[i].running) end_member(chain, &chain->members.at[i], sampled_ns);
    }
    zone_end(thread->profiler, token);
}
