// Walking a chain's chunks. Each member has a pass of its own, whose output is keyed as if it had
// run by itself.
//
// The chunks are taken in tiles, each of which fits a second-level cache. A tile goes through the
// members whole, or chunk by chunk while the next chunk is prefetched. Which is faster depends on
// the processor and on the members, so now and then two tiles are timed, one each way.
#include "ecs/pass/chain_pass.h"

/// An archetype's `chain_index` is its index in the chain, if the chain has it there.
static bool is_listed(const struct chain *chain, const struct archetype *archetype) {
    return archetype->chain_index < chain->archetypes.count &&
           chain->archetypes.at[archetype->chain_index] == archetype;
}

bool weft__chain_reserve(const weft_allocator *memory, struct chain *chain) {
    chain->active_epochs = chain->archetypes.count = 0;
    for (uint32_t i = 0; i < chain->members.count; i++) {
        const weft_query *const query = chain->members.at[i].system->query;
        for (uint32_t nth = 0; nth < query->matches.count; nth++) {
            struct archetype *const archetype = query->matches.at[nth]->archetype;
            if (is_listed(chain, archetype)) continue;
            archetype->chain_index = chain->archetypes.count;
            if (!VEC_PUSH(memory, chain->archetypes, archetype)) return false;
        }
    }
    const size_t count = chain->archetypes.count;
    return VEC_RESERVE(memory, chain->matches, count * chain->members.count) &&
           VEC_RESERVE(memory, chain->first_chunks, count + 1);
}

/// Lists the archetypes of the members' active matches, if those have changed.
static void update_archetypes(struct chain *chain) {
    const size_t width = chain->members.count;
    uint64_t epochs = 0;
    for (size_t i = 0; i < width; i++) epochs += chain->members.at[i].system->query->active_epoch;
    if (epochs == chain->active_epochs) return;
    chain->active_epochs = epochs;
    chain->archetypes.count = 0;
    for (size_t i = 0; i < width; i++) {
        const weft_query *const query = chain->members.at[i].system->query;
        for (uint32_t nth = 0; nth < query->active.count; nth++) {
            struct archetype *const archetype = query->active.at[nth]->archetype;
            if (!is_listed(chain, archetype)) {
                // It has room for all the matches that the plan was made for.
                WEFT_ASSERT(chain->archetypes.count < chain->archetypes.capacity);
                archetype->chain_index = chain->archetypes.count;
                chain->archetypes.at[chain->archetypes.count++] = archetype;
                memset(chain->matches.at + archetype->chain_index * width, 0xff,
                       width * sizeof(uint32_t));
            }
            chain->matches.at[archetype->chain_index * width + i] = nth;
        }
    }
}

enum {
    TALLIED_MEMBERS = 64,
    TILE_BYTES = 256 << 10,
    // A chain over so little finds most of it in the second-level cache, so tiles and prefetching
    // only cost.
    CACHED_BYTES = 2 << 20,
    TRIAL_TILES = 4,
    TILES_PER_TRIAL = 64,
    MOST_VOTES = 4,         // So that a few trials can overturn any number of earlier ones.
    CHUNKS_PER_SAMPLE = 64, // Of the members' shares of the time.
};

/// The chunks that one worker has claimed, in the archetype that it has reached.
struct piece {
    struct thread_state *thread;
    const struct archetype *archetype;
    const uint32_t *matches;      // By member.
    uint64_t columns;             // The columns that are worth prefetching.
    uint32_t steps;               // How many members share the prefetching.
    uint32_t end;                 // Of its chunks in the archetype.
    size_t rows[TALLIED_MEMBERS]; // So that the members' own counts are not touched for each chunk.
};

/// Finds the columns that the members who visit every row will use, among the first 64.
static void plan_fetching(const struct chain *chain, struct piece *piece) {
    const uint32_t *const matches = piece->matches;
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

static bool capture(const struct match *match, uint32_t begin, uint32_t end) {
    bool any = false;
    for (uint32_t index = begin; index < end; index++)
        any |= weft__capture_chunk(match, chunk_at(match->query->world, match->archetype, index));
    return any;
}

/// Takes some chunks through each member in turn. `next` is a chunk to prefetch, or NULL.
static void run_members(struct chain *chain, struct piece *piece, uint32_t begin, uint32_t end,
                        const struct chunk *next, bool clocked) {
    uint64_t clock = clocked ? weft__now_ns() : 0;
    for (uint32_t i = 0, step = 0; i < chain->members.count; i++) {
        struct chain_member *const member = &chain->members.at[i];
        const uint32_t nth = piece->matches[i];
        if (!member->running || nth == NO_INDEX) continue;
        if (member->pass.scope.kind == CAPTURED_ROWS) {
            if (!capture(member->pass.query->active.at[nth], begin, end)) continue;
            share_flag(&member->captured);
        } else if (next) {
            fetch_share(piece, next, step++);
        }
        const size_t rows = weft__pass_chunks(&member->pass, piece->thread, nth, begin, end);
        if (i < TALLIED_MEMBERS) {
            piece->rows[i] += rows;
        } else {
            __atomic_fetch_add(&member->pass.gather.rows, rows, __ATOMIC_RELAXED);
        }
        if (!clocked) continue;
        const uint64_t before = clock;
        clock = weft__now_ns();
        __atomic_fetch_add(&member->work_ns, clock - before, __ATOMIC_RELAXED);
    }
}

static void run_tile(struct chain *chain, struct piece *piece, uint32_t begin, uint32_t end,
                     bool fetching) {
    const bool clocked = chain->job.timed && -begin % CHUNKS_PER_SAMPLE < end - begin;
    if (!fetching) {
        run_members(chain, piece, begin, end, NULL, clocked);
        return;
    }
    for (uint32_t index = begin; index < end; index++) {
        const struct chunk *const next =
            index + 1 < piece->end ? chunk_at(piece->archetype->world, piece->archetype, index + 1)
                                   : NULL;
        run_members(chain, piece, index, index + 1, next && is_plain(next) ? next : NULL, clocked);
    }
}

/// Runs TRIAL_TILES tiles, and votes for the faster way. Each way is timed on its second tile,
/// since the first finds the caches as the other way left them.
static void run_trial(struct chain *chain, struct piece *piece, uint32_t begin, bool fetching) {
    uint64_t took[2];
    for (int way = 0; way < 2; way++, begin += 2 * chain->tile_chunks) {
        const uint32_t middle = begin + chain->tile_chunks;
        fetching = !fetching;
        run_tile(chain, piece, begin, middle, fetching);
        const uint64_t start = weft__now_ns();
        run_tile(chain, piece, middle, middle + chain->tile_chunks, fetching);
        took[fetching] = weft__now_ns() - start;
    }
    // A vote that another worker overwrites is no loss.
    const int votes = LOAD(chain->fetch_votes) + (took[true] < took[false] ? 1 : -1);
    if (-MOST_VOTES < votes && votes <= MOST_VOTES) STORE(chain->fetch_votes, votes);
}

static void run_tiles(struct chain *chain, struct piece *piece, uint32_t begin) {
    const uint32_t tile = chain->tile_chunks;
    piece->columns = piece->steps = 0;
    if (piece->end - begin > 1 &&
        chain->job.count * piece->archetype->world->chunk_size > CACHED_BYTES)
        plan_fetching(chain, piece);
    while (begin < piece->end) {
        const bool fetching = piece->columns && LOAD(chain->fetch_votes) > 0;
        if (piece->columns && (begin / tile + chain->turns) % TILES_PER_TRIAL == 0 &&
            piece->end - begin >= TRIAL_TILES * tile) {
            run_trial(chain, piece, begin, fetching);
            begin += TRIAL_TILES * tile;
            continue;
        }
        const uint32_t end = (uint32_t)min_size(begin + tile, piece->end);
        run_tile(chain, piece, begin, end, fetching);
        begin = end;
    }
}

static void run_chunks(struct job *job, struct thread_state *thread, size_t begin, size_t end) {
    struct chain *const chain = (struct chain *)job;
    const size_t tallied = min_size(chain->members.count, TALLIED_MEMBERS);
    const size_t *const firsts = chain->first_chunks.at;
    struct piece piece;
    piece.thread = thread;
    memset(piece.rows, 0, tallied * sizeof *piece.rows);
    const size_t first = last_not_above(firsts, chain->archetypes.count, begin),
                 last = last_not_above(firsts, chain->archetypes.count, end - 1);
    for (size_t nth = 0; nth <= last - first; nth++) {
        // Every second turn goes backwards, and so begins with what is still in cache.
        const size_t row = chain->turns % 2 ? first + nth : last - nth;
        piece.archetype = chain->archetypes.at[row];
        piece.matches = chain->matches.at + row * chain->members.count;
        piece.end = (uint32_t)(min_size(end, firsts[row + 1]) - firsts[row]);
        run_tiles(chain, &piece, (uint32_t)(max_size(begin, firsts[row]) - firsts[row]));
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
    const weft_world *const world = chain->members.at[0].system->query->world;
    const size_t tile = chunks * world->chunk_size <= CACHED_BYTES ? CACHED_BYTES : TILE_BYTES;
    chain->tile_chunks = (uint32_t)max_size(tile / world->chunk_size, 1);
    chain->turns++;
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
