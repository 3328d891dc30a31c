// Routing: each move is listed under the bucket of its destination. The rows that fill holes become
// moves too.
#include "ecs/phases/route.h"

#include "ecs/storage/chunk.h"
#include "ecs/storage/packed_row.h"
#include "ecs/storage/stream.h"
#include "ecs/storage/tags.h"

/// The first arrivals that one worker has found, to be added to the window's all at once.
struct arrivals {
    struct move *first[MOST_BUCKETS], *last[MOST_BUCKETS];
};

static void add_arrivals(struct move **list, struct move *first, struct move *last) {
    // Relaxed: the list is read only after the phase has ended.
    last->next_arriving = __atomic_exchange_n(list, first, __ATOMIC_RELAXED);
}

static void route(struct window *window, struct arrivals *arrivals, struct move *move, uint32_t row,
                  uint32_t round) {
    move->destination = place_of_row(move->to, row);
    const uint32_t bucket = bucket_of(window, move->destination);
    if (move->tags &&
        !has_room_for_all_tags(window->world, unpack_place(window->world, move->destination).chunk))
        share_flag(&window->needs_tag_room);
    if (round) {
        add_arrivals(&window->arrivals[round * window->bucket_count + bucket], move, move);
    } else {
        *(arrivals->first[bucket] ? &arrivals->last[bucket]->next_arriving
                                  : &arrivals->first[bucket]) = move;
        arrivals->last[bucket] = move;
    }
}

static void route_bucket(struct window *window, struct arrivals *arrivals,
                         const struct bucket *bucket) {
    for (struct move *first = bucket->leaving; first; first = first->next_leaving) {
        if (!first->from)
            *(weft_entity *)(void *)packed_row_of(first) =
                resolve(first->step->command->entity, first->step->output);
        uint32_t round = 0;
        for (struct move *move = first; move && move->to; move = move->then)
            route(window, arrivals, move, window->joined_rows[move->step - window->steps], round++);
    }
}

static void route_tail(struct window *window, struct thread_state *thread,
                       struct arrivals *arrivals, struct tail *tail) {
    const weft_world *const world = window->world;
    const struct archetype_plan *const plan = tail->plan;
    struct archetype *const archetype = plan->archetype;
    struct chunk *const chunk = chunk_at(world, archetype, tail->index);
    const uint32_t first = tail->index * archetype->rows_per_chunk;
    for (uint32_t row = (uint32_t)max_size(first, plan->lowest); row < first + chunk->count;
         row++) {
        const uint32_t to = plan->rows[row - plan->low];
        if (to == row || to == NO_INDEX) continue;
        // It may be given any of the tags that the chunk has been promised.
        const uint32_t tags = !chunk->tags ? 0
                              : has_room_for_all_tags(world, chunk)
                                  ? count_of_kind(world, KIND_TAG)
                                  : weft__tags_on((struct place){chunk, row - first}) +
                                        window->promised_tags[chunk - world->chunks.at];
        struct move *const move =
            window_take(window, thread, sizeof *move + weft__packed_size(archetype, tags));
        if (!move) return;
        *move = (struct move){.from = archetype,
                              .to = archetype,
                              .next_leaving = tail->leaving,
                              .stay = row,
                              .tags = tags,
                              .column = NO_INDEX};
        tail->leaving = move;
        route(window, arrivals, move, to, 0);
    }
}

static void route_item(struct window *window, struct thread_state *thread, uint32_t item) {
    struct arrivals arrivals;
    memset((void *)arrivals.first, 0, window->bucket_count * sizeof *arrivals.first);
    route_bucket(window, &arrivals, &window->buckets[item]);
    for (struct tail *tail = window->buckets[item].tails; tail; tail = tail->next)
        route_tail(window, thread, &arrivals, tail);
    for (uint32_t bucket = 0; bucket < window->bucket_count; bucket++) {
        if (arrivals.first[bucket])
            add_arrivals(&window->arrivals[bucket], arrivals.first[bucket], arrivals.last[bucket]);
    }
}

static void reserve_tags(struct window *window, struct thread_state *thread, uint32_t bucket) {
    (void)thread;
    for (uint32_t round = 0; round < window->rounds; round++) {
        for (const struct move *move = window->arrivals[round * window->bucket_count + bucket];
             move; move = move->next_arriving) {
            if (move->tags)
                weft__promise_tags(window, unpack_place(window->world, move->destination).chunk,
                                   move->tags);
        }
    }
}

/// Gives a bucket to each chunk that gains rows or may fill holes, and lists the latter there. Such
/// a chunk is much work.
static bool list_tails(struct window *window) {
    uint32_t count = 0;
    EACH_PLAN(plan, window) {
        const struct archetype *const archetype = plan->archetype;
        const size_t end = max_size(archetype->count, (size_t)plan->count + plan->passing);
        for (uint32_t index = plan->lowest / archetype->rows_per_chunk;
             plan->lowest < end && (size_t)index * archetype->rows_per_chunk < end; index++) {
            uint8_t *const home = home_of(window, archetype->chunks.at[index] << ROW_BITS);
            if (!*home) *home = (uint8_t)(early_bucket(window, count++) + 1);
            if (plan->lowest == archetype->count || index >= archetype->used_chunks) continue;
            struct bucket *const bucket = &window->buckets[*home - 1];
            struct tail *const tail = WINDOW_NEW(window, window->thread, struct tail, 1);
            if (!tail) return false;
            *tail = (struct tail){plan, index, NULL, bucket->tails};
            bucket->tails = tail;
        }
    }
    return true;
}

static bool reserve_log(weft_world *world, struct stream *log) {
    return weft__stream_reserve(world, log, log->reserved);
}

static bool reserve_storage(struct window *window) {
    weft_world *const world = window->world;
    bool reserved = weft__records_reserve(world, window->ids.slots) &&
                    VEC_RESERVE(&world->memory, world->recent_slots,
                                (size_t)window->ids.recent + window->freed_count) &&
                    weft__each_log(world, reserve_log);
    world->change.silent = true;
    EACH_PLAN(plan, window)
        reserved = reserved && !weft__chunks_reserve(world, plan->archetype,
                                                     (size_t)plan->count + plan->passing);
    world->change.silent = false;
    return reserved;
}

bool weft__route(struct window *window) {
    const uint32_t chunks = window->world->chunks.count;
    if (!reserve_storage(window) || !weft__grow_promises(window, chunks)) return false;
    window->rounds = 1;
    for (uint32_t i = 0; i < window->bucket_count; i++)
        window->rounds = (uint32_t)max_size(window->rounds, window->buckets[i].rounds);
    const size_t lists = (size_t)window->rounds * window->bucket_count;
    window->arrivals = WINDOW_NEW(window, window->thread, struct move *, lists);
    if (window->failed || !list_tails(window)) return false;
    memset((void *)window->arrivals, 0, lists * sizeof *window->arrivals);
    return weft__run_phase(window, route_item, window->bucket_count) &&
           (!window->needs_tag_room || weft__run_phase(window, reserve_tags, window->bucket_count));
}
