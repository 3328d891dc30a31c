// While commands are applied, a deferred query's `members` bits only travel with their rows, and
// the members that leave its archetypes are listed. The difference is then told in three parallel
// steps, so that one entity's exit never runs beside its entry.
#include "ecs/phases/deferred.h"

#include "ecs/call/hooks.h"
#include "ecs/change/apply.h"
#include "ecs/core/archetype_order.h"
#include "ecs/pass/parallel.h"
#include "ecs/storage/filter.h"
#include "ecs/storage/stream.h"

enum { LISTED_GRAIN = 256, CHUNK_GRAIN = 4, SPREAD_ABOVE_CALLS = 1000 };

bool weft__defer_hooks(weft_query *query) {
    static const struct type no_value = {.alignment = 1};
    query->exits = NEW(&query->world->memory, struct stream, 1);
    if (!query->exits) return false;
    *query->exits =
        (struct stream){.type = &no_value, .is_log = true, .stride = 1, .bound = UINT64_MAX};
    query->world->deferred_queries++;
    return true;
}

struct firing_step {
    const weft_query *query;
    const size_t *first_chunks; // For each active match, and one more.
    bool enter;
};

static void tell_listed(weft_ctx *ctx, size_t begin, size_t end, void *arg) {
    const weft_query *const query = ((const struct firing_step *)arg)->query;
    const struct stream *const exits = query->exits;
    for (size_t i = begin; i < end; i++)
        query->on_exit(ctx, exits->entities[exits->first - exits->base + i]);
}

static void tell_chunk(weft_ctx *ctx, const struct firing_step *step, const struct match *match,
                       uint32_t index) {
    weft_hook_fn *const hook = step->enter ? step->query->on_enter : step->query->on_exit;
    const struct chunk *const chunk = chunk_at(ctx->world, match->archetype, index);
    uint64_t *const members = match->marks.at[index].members;
    struct filter filter;
    filter_init(&filter, match, chunk);
    for (uint32_t word = 0; word < words_for(chunk->count); word++) {
        const uint64_t matching = filter_word(&filter, word);
        const uint64_t changed = (members[word] ^ matching) & (step->enter ? matching : ~matching);
        if (!changed) continue;
        members[word] ^= changed;
        EACH_BIT(bit, hook ? changed : 0) hook(ctx, entities_of(chunk)[word * 64 + bit]);
    }
}

static void tell_chunks(weft_ctx *ctx, size_t begin, size_t end, void *arg) {
    const struct firing_step *const step = arg;
    size_t nth = last_not_above(step->first_chunks, step->query->active.count, begin);
    for (size_t index = begin; index < end; index++) {
        while (step->first_chunks[nth + 1] <= index) nth++;
        tell_chunk(ctx, step, step->query->active.at[nth],
                   (uint32_t)(index - step->first_chunks[nth]));
    }
}

static void tell(weft_ctx *ctx, const weft_query *query) {
    const size_t listed = query->exits->end - query->exits->first;
    size_t *const first_chunks =
        weft__ctx_take(ctx, (query->active.count + (size_t)1) * sizeof(size_t), sizeof(size_t));
    struct firing_step step = {query, first_chunks, false};
    if (query->on_exit) (void)weft__for(ctx, listed, LISTED_GRAIN, tell_listed, &step, 0);
    if (!first_chunks) {
        // Entries and exits must still alternate, so they fire on this thread.
        for (int enter = 0; enter < 2; enter++) {
            step.enter = enter;
            for (uint32_t nth = 0; nth < query->active.count; nth++) {
                for (uint32_t index = 0; index < query->active.at[nth]->archetype->used_chunks;
                     index++)
                    tell_chunk(ctx, &step, query->active.at[nth], index);
            }
        }
        return;
    }
    first_chunks[0] = 0;
    for (uint32_t nth = 0; nth < query->active.count; nth++)
        first_chunks[nth + 1] = first_chunks[nth] + query->active.at[nth]->archetype->used_chunks;
    for (int enter = 0; enter < 2; enter++) {
        step.enter = enter;
        (void)weft__for(ctx, first_chunks[query->active.count], CHUNK_GRAIN, tell_chunks, &step, 0);
    }
}

/// The calls are the system's, but their cost is not that of its turns.
static void fire(weft_world *world, struct thread_state *thread, struct system_state *system,
                 struct parallel_time *time) {
    const struct system_state before = *system;
    system->cost_ns =
        world->alive + system->query->exits->end - system->query->exits->first > SPREAD_ABOVE_CALLS
            ? UINT64_MAX
            : 0;
    system->timed = time;
    if (time) system->parallel_time = *time;

    weft_ctx ctx;
    ctx_init(&ctx, world, system, thread, system->query->user, CTX_WHOLE | CTX_OWNER);
    ctx.identity = world->clock;
    world->change.hook = &ctx;
    tell(&ctx, system->query);
    world->change.hook = NULL;

    if (time) *time = system->parallel_time;
    system->cost_ns = before.cost_ns;
    system->timed = before.timed;
    system->parallel_time = before.parallel_time;
    weft__stream_drop(system->query->exits, system->query->exits->end);
    note_error(world, weft__ctx_finish_owned(&ctx));
}

void weft__fire_deferred(weft_world *world, struct thread_state *thread,
                         struct parallel_time *time) {
    sort_archetypes(world);
    for (uint32_t i = 0; i < world->queries.count; i++) {
        if (world->queries.at[i]->exits) fire(world, thread, world->queries.at[i]->system, time);
    }
    (void)weft__finish_change(world, WEFT_OK);
}
