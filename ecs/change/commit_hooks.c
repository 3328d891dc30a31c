// A commit's held hooks. Each fires with the clock that its own change left, since its stamp and
// its random numbers come from that.
#include "ecs/change/commit_hooks.h"

#include "ecs/call/hooks.h"

static size_t hooked_queries_of(const struct archetype *archetype) {
    size_t count = 0;
    for (uint32_t i = 0; archetype && i < archetype->watches.count; i++) {
        count += (archetype->watches.at[i]->query->watching & WATCH_HOOKS) != 0;
    }
    return count;
}

bool weft__commit_reserve_hooks(struct commit *commit, const struct archetype *from,
                                const struct archetype *to) {
    commit->most_hooks += hooked_queries_of(to) + (from == to ? 0 : hooked_queries_of(from));
    return VEC_RESERVE(&commit->world->memory, commit->hooks, commit->most_hooks);
}

void weft__commit_hold_hooks(struct commit *commit, weft_entity entity) {
    weft_world *const world = commit->world;
    WEFT_ASSERT(commit->hooks.count + world->change.firing.count <= commit->hooks.capacity);
    for (uint32_t i = 0; i < world->change.firing.count; i++) {
        commit->hooks.at[commit->hooks.count++] =
            (struct held_hook){world->change.firing.at[i], entity, world->clock};
    }
    world->change.firing.count = 0;
}

void weft__commit_fire_hooks(struct commit *commit) {
    weft_world *const world = commit->world;
    const uint64_t end = world->clock;
    uint64_t taken = 0; // Stamps that the hooks' own writes have used.
    for (uint32_t i = 0; i < commit->hooks.count;) {
        const struct held_hook first = commit->hooks.at[i];
        for (; i < commit->hooks.count && commit->hooks.at[i].entity == first.entity; i++) {
            world->change.firing.at[world->change.firing.count++] = commit->hooks.at[i].firing;
        }
        world->clock = first.clock + taken;
        weft__fire(world, first.entity);
        taken = world->clock - first.clock;
    }
    world->clock = end + taken;
    commit->hooks.count = 0;
}

static bool hears_of(const weft_query *query, uint32_t component) {
    for (uint32_t i = 0; query->watching & WATCH_HOOKS && i < query->term_count; i++) {
        const struct query_term term = query->terms[i];
        const bool on_tag = term.kind == WEFT_TERM_TAGGED || term.kind == WEFT_TERM_NOT_TAGGED;
        if (!on_tag && term.index == component) return true;
    }
    return false;
}

void weft__commit_fire_before_removal(struct commit *commit, uint32_t component) {
    const weft_world *const world = commit->world;
    for (uint32_t i = 0; commit->hooks.count && i < world->queries.count; i++) {
        if (hears_of(world->queries.at[i], component)) weft__commit_fire_hooks(commit);
    }
}
