// Firing membership hooks. A hook changes nothing itself: what it asks for waits in the world's
// queue, until the change that fired it is complete.
#include "ecs/call/hooks.h"

#include <stdlib.h>

#include "ecs/call/output.h"
#include "ecs/core/archetype_order.h"
#include "ecs/storage/filter.h"

static uint64_t rank_of(const weft_query *query) {
    if (!query->system) return query->serial << 20;
    struct sched_state *const sched = query->system->sched;
    if (sched->unranked && sched->rank(sched) == WEFT_ERR_NO_MEMORY)
        note_error(query->world, WEFT_ERR_NO_MEMORY);
    return sched->serial << 20 | query->system->rank;
}

static int by_rank(const void *a, const void *b) {
    const uint64_t left = ((const struct firing *)a)->rank,
                   right = ((const struct firing *)b)->rank;
    return (left > right) - (left < right);
}

static void sort_firing(weft_world *world) {
    struct firing *const firing = world->change.firing.at;
    const uint32_t count = world->change.firing.count;
    bool sorted = true;
    for (uint32_t i = 0; count > 1 && i < count; i++) {
        firing[i].rank = rank_of(firing[i].query);
        sorted &= !i || firing[i - 1].rank < firing[i].rank;
    }
    if (!sorted) qsort(firing, count, sizeof *firing, by_rank);
}

static void call_hook(weft_world *world, const weft_query *query, weft_hook_fn *hook,
                      weft_entity entity) {
    WEFT_ASSERT(!world->change.hook);
    weft_ctx ctx;
    struct system_state *const system = query->system ? query->system : &world->host;
    ctx_init(&ctx, world, system, &world->thread, query->user, CTX_WHOLE | CTX_OWNER);
    ctx.identity = hash_combine(world->clock, entity);
    world->change.hook = &ctx;
    hook(&ctx, entity);
    world->change.hook = NULL;
    note_error(world, weft__ctx_finish_owned(&ctx));
}

void weft__fire(weft_world *world, weft_entity entity) {
    const weft_query *const ignored_watcher = world->change.ignored_watcher;
    world->change.ignored_watcher = NULL;
    sort_firing(world);
    for (uint32_t i = 0; i < world->change.firing.count; i++) {
        const struct firing firing = world->change.firing.at[i];
        call_hook(world, firing.query,
                  firing.enter ? firing.query->on_enter : firing.query->on_exit, entity);
    }
    world->change.firing.count = 0;
    world->change.ignored_watcher = ignored_watcher;
}

void weft__set_members(weft_query *query, bool present, bool silent) {
    if (!(query->watching & (WATCH_HOOKS | WATCH_SINCE))) return;
    sort_archetypes(query->world);
    weft_hook_fn *const hook = present ? query->on_enter : query->on_exit;
    for (uint32_t i = 0; i < query->matches.count; i++) {
        const struct match *const match = query->matches.at[i];
        for (uint32_t index = 0; index < match->marks.count; index++) {
            const struct chunk *const chunk = chunk_at(query->world, match->archetype, index);
            struct filter filter;
            filter_init(&filter, match, chunk);
            for (uint32_t word = 0; word < match->archetype->words; word++) {
                uint64_t *const member = &match->marks.at[index].members[word];
                const uint64_t changed = *member ^ (present ? filter_word(&filter, word) : 0);
                *member ^= changed;
                if (!hook || silent) continue;
                EACH_BIT(bit, changed)
                    call_hook(query->world, query, hook, entities_of(chunk)[word * 64 + bit]);
            }
        }
    }
}

/// The rows of a word about which some watcher is out of date.
static uint64_t stale_rows(const struct chunk *chunk, size_t word) {
    uint64_t stale = 0;
    for (uint32_t i = 0; i < chunk->archetype->watches.count; i++) {
        const struct match *const match = chunk->archetype->watches.at[i];
        const struct chunk_marks *const marks = &match->marks.at[chunk->index];
        struct filter filter;
        filter_init(&filter, match, chunk);
        const uint64_t matching = filter_word(&filter, word);
        if (marks->words) stale |= marks->words[word].seen & ~matching;
        if (marks->members) stale |= marks->members[word] ^ matching;
    }
    return stale;
}

static void settle_chunk(weft_world *world, struct chunk *chunk) {
    EACH_BIT(word, chunk->toggled) {
        EACH_BIT(bit, stale_rows(chunk, word)) {
            const uint32_t row = (uint32_t)(word * 64 + bit);
            weft__update_membership(world, (struct place){chunk, row}, EVERY_WATCHER);
            fire_due(world, entities_of(chunk)[row]);
        }
    }
    chunk->toggled = 0;
}

void weft__settle_toggles(weft_world *world) {
    if (!world->toggled || world->change.hook) return;
    world->toggled = false;
    sort_archetypes(world);
    for (uint32_t i = 0; i < world->active.count; i++) {
        struct archetype *const archetype = world->active.at[i];
        for (uint32_t index = 0; archetype->toggled && index < archetype->used_chunks; index++) {
            settle_chunk(world, chunk_at(world, archetype, index));
        }
        archetype->toggled = false;
    }
}
