// Walking a chain's chunks. Each member has a pass of its own, whose output is keyed as if it had
// run by itself.
#include "ecs/pass/chain_pass.h"

/// Lists the archetypes of the members' active matches, or with `all` of all their matches. An
/// archetype's `chain_index` is its index in the chain, if the chain has it there.
static bool list_archetypes(const weft_allocator *memory, struct chain *chain, bool all) {
    chain->archetypes.count = 0;

    const size_t width = chain->members.count;
    for (size_t member = 0; member < width; member++) {
        const weft_query *const query = chain->members.at[member].system->query;
        for (uint32_t nth = 0; nth < (all ? query->matches.count : query->active.count); nth++) {
            struct archetype *const archetype =
                (all ? query->matches.at : query->active.at)[nth]->archetype;
            if (archetype->chain_index >= chain->archetypes.count ||
                chain->archetypes.at[archetype->chain_index] != archetype) {
                archetype->chain_index = chain->archetypes.count;
                if (!VEC_PUSH(memory, chain->archetypes, archetype) ||
                    !VEC_RESERVE(memory, chain->matches, chain->archetypes.count * width)) {
                    return false;
                }
                memset(chain->matches.at + archetype->chain_index * width, 0xff,
                       width * sizeof(uint32_t));
            }
            chain->matches.at[archetype->chain_index * width + member] = nth;
        }
    }
    return VEC_RESERVE(memory, chain->first_chunks, chain->archetypes.count + 1);
}

bool weft__chain_reserve(const weft_allocator *memory, struct chain *chain) {
    chain->active_epochs = 0;
    return list_archetypes(memory, chain, true);
}

static void update_archetypes(struct chain *chain) {
    uint64_t epochs = 0;
    for (uint32_t i = 0; i < chain->members.count; i++)
        epochs += chain->members.at[i].system->query->active_epoch;
    if (epochs == chain->active_epochs) return;
    chain->active_epochs = epochs;
    const bool listed =
        list_archetypes(&chain->members.at[0].system->query->world->memory, chain, false);
    WEFT_ASSERT(listed); // It has room for all the matches that the plan was made for.
}

enum {
    TALLIED_MEMBERS = 64,
    FETCH_ABOVE_BYTES = 1 << 20, // A chain over less finds its chunks in the second-level cache.
};

struct piece {
    struct thread_state *thread;
    uint64_t columns;             // The columns that are worth prefetching.
    uint32_t steps;               // How many members share the prefetching.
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
        const struct chain_member *const member = &chain->members.at[i];
        if (!member->running || matches[i] == NO_INDEX || member->pass.scope.kind != ALL_ROWS)
            continue;
        const struct match *const match = member->pass.query->active.at[matches[i]];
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
        struct chain_member *const member = &chain->members.at[i];
        if (!member->running || matches[i] == NO_INDEX) continue;
        if (member->pass.scope.kind == CAPTURED_ROWS) {
            if (!weft__capture_chunk(member->pass.query->active.at[matches[i]], chunk)) continue;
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
    const weft_world *const world = chain->members.at[0].system->query->world;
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

void weft__chain_divide(struct chain *chain) {
    update_archetypes(chain);
    size_t chunks = 0;
    for (uint32_t i = 0; i < chain->archetypes.count; i++) {
        chain->first_chunks.at[i] = chunks;
        chunks += chain->archetypes.at[i]->used_chunks;
    }
    chain->first_chunks.at[chain->archetypes.count] = chunks;
    chain->job = (struct job){.run = run_chunks, .count = chunks};
}

void weft__chain_free(const weft_allocator *memory, struct chain *chain) {
    weft__release_string(memory, chain->name);
    VEC_FREE(memory, chain->members);
    VEC_FREE(memory, chain->archetypes);
    VEC_FREE(memory, chain->matches);
    VEC_FREE(memory, chain->first_chunks);
    DELETE(memory, chain, 1);
}
