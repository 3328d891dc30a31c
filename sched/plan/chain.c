// Finding chains. A chain's members may wait for an outside system only if its batch is below all
// of theirs. Every path that leaves the chain climbs in batch, so none can come back to it, and
// chains can run in the order of their first batches.
#include "sched/plan/chain.h"

#include <stdlib.h>

#include "sched/plan/edges.h"

/// Union-find over ranks. All but `parent` is valid in roots.
struct group {
    uint32_t parent, size;
    uint32_t first_batch;
    uint32_t outside_batches; // One more than the highest batch that it waits for; 0 for none.
    struct chain *chain;
};

static bool is_chainable(const struct system *system) {
    // Whether a reactive member runs is known only at the end, too late to leave its events unread.
    const struct system_state *const state = &system->state;
    return system->parallel && !system->alone && !system->pinned && !system->ordinals &&
           !state->grain && !(state->query->changed_count && state->cursor_count);
}

static uint32_t root_of(struct group *groups, uint32_t rank) {
    while (groups[rank].parent != rank)
        rank = groups[rank].parent = groups[groups[rank].parent].parent;
    return rank;
}

/// Whether the edge is to become an inner one, when the system joins group `only`, or all it can.
static bool is_link(const weft_sched *sched, struct group *groups, const struct edge *edge,
                    uint32_t only) {
    // A reduction's finish may visit the query, so it must come before any later writer's rows.
    const struct system *const from = sched->systems.at[edge->from];
    return edge->own_rows && is_chainable(from) && !from->reduce.size &&
           (only == NO_INDEX || root_of(groups, edge->from) == only);
}

static bool try_joining(const weft_sched *sched, struct group *groups, const struct system *system,
                        uint32_t only) {
    const struct edge *const edges = sched->plan.edges.at + system->first_edge;
    struct group joined = {.parent = system->state.rank, .first_batch = system->batch};
    for (uint32_t i = 0; i < system->edge_count; i++) {
        uint32_t outside = sched->systems.at[edges[i].from]->batch + 1;
        if (is_link(sched, groups, &edges[i], only)) {
            const uint32_t root = root_of(groups, edges[i].from);
            outside = groups[root].outside_batches;
            joined.first_batch = (uint32_t)min_size(joined.first_batch, groups[root].first_batch);
            joined.parent = (uint32_t)min_size(joined.parent, root);
        }
        joined.outside_batches = (uint32_t)max_size(joined.outside_batches, outside);
    }
    for (uint32_t n = 0; n < system->wait_count; n++)
        joined.outside_batches =
            (uint32_t)max_size(joined.outside_batches, join_of(sched, system, n)->batch_after);
    if (joined.outside_batches > joined.first_batch) return false;
    for (uint32_t i = 0; i < system->edge_count; i++) {
        if (is_link(sched, groups, &edges[i], only))
            groups[root_of(groups, edges[i].from)].parent = joined.parent;
    }
    groups[system->state.rank].parent = joined.parent;
    groups[joined.parent] = joined;
    return true;
}

static void join_group(const weft_sched *sched, struct group *groups, const struct system *system) {
    const uint32_t rank = system->state.rank;
    groups[rank] = (struct group){
        .parent = rank, .first_batch = system->batch, .outside_batches = system->batch};
    if (sched->no_chains || !system->edge_count || !is_chainable(system)) return;
    if (try_joining(sched, groups, system, NO_INDEX)) return;
    uint32_t latest = NO_INDEX;
    for (uint32_t i = 0; i < system->edge_count; i++) {
        const struct edge *const edge = &sched->plan.edges.at[system->first_edge + i];
        if (!is_link(sched, groups, edge, NO_INDEX)) continue;
        const uint32_t root = root_of(groups, edge->from);
        if (latest == NO_INDEX || groups[root].first_batch > groups[latest].first_batch)
            latest = root;
    }
    if (latest != NO_INDEX) (void)try_joining(sched, groups, system, latest);
}

static bool add_member(weft_sched *sched, struct group *group, struct system *system) {
    const weft_allocator *const memory = memory_of(sched);
    if (!group->chain) {
        group->chain = VEC_ROOM(memory, sched->plan.chains) ? NEW(memory, struct chain, 1) : NULL;
        if (!group->chain) return false;
        sched->plan.chains.at[sched->plan.chains.count++] = group->chain;
        group->chain->number = sched->plan.chains.count;
        if (!VEC_RESERVE(memory, group->chain->members, group->size)) return false;
    }
    group->chain->members.at[group->chain->members.count++].system = &system->state;
    system->chain = group->chain;
    return true;
}

static int by_sequence_key(const void *a, const void *b) {
    const uint64_t left = (*(struct system *const *)a)->sequence_key,
                   right = (*(struct system *const *)b)->sequence_key;
    return (left > right) - (left < right);
}

static bool chain_segment(weft_sched *sched, struct group *groups, const struct segment *segment) {
    struct system *const *const systems = sched->systems.at;
    const uint32_t chains_before = sched->plan.chains.count;
    for (uint32_t rank = segment->begin; rank < segment->end; rank++)
        join_group(sched, groups, systems[rank]);
    for (uint32_t rank = segment->begin; rank < segment->end; rank++) groups[rank].size = 0;
    for (uint32_t rank = segment->begin; rank < segment->end; rank++)
        groups[root_of(groups, rank)].size++;
    for (uint32_t rank = segment->begin; rank < segment->end; rank++) {
        const uint32_t root = root_of(groups, rank);
        sched->plan.sequence.at[rank] = systems[rank];
        systems[rank]->sequence_key =
            (uint64_t)groups[root].first_batch << 40 | (uint64_t)root << 20 | rank;
        if (groups[root].size == 1) continue;
        if (!add_member(sched, &groups[root], systems[rank])) return false;
    }
    if (sched->plan.chains.count > chains_before) {
        qsort((void *)(sched->plan.sequence.at + segment->begin), segment->end - segment->begin,
              sizeof(struct system *), by_sequence_key);
    }
    for (uint32_t at = segment->begin; at < segment->end; at++)
        sched->plan.sequence.at[at]->position = at;
    return true;
}

static bool name_chain(const weft_allocator *memory, struct chain *chain) {
    char name[WEFT_MAX_NAME + 1];
    size_t length = 0;
    for (uint32_t i = 0; i < chain->members.count && length + sizeof " + ..." < sizeof name; i++)
        length += weft__format(name + length, sizeof name - length, "%s%s", i ? " + " : "",
                               chain->members.at[i].system->name);
    chain->name = weft__copy_string(memory, name);
    return chain->name;
}

bool weft__find_chains(weft_sched *sched) {
    const weft_allocator *const memory = memory_of(sched);
    struct plan *const plan = &sched->plan;
    struct group *const groups = NEW(memory, struct group, sched->systems.count);
    bool whole = groups && VEC_RESERVE(memory, plan->sequence, sched->systems.count);
    for (uint32_t i = 0; whole && i < plan->segments.count; i++)
        whole = chain_segment(sched, groups, &plan->segments.at[i]);
    for (uint32_t i = 0; whole && i < plan->chains.count; i++)
        whole = weft__chain_reserve(memory, plan->chains.at[i]) &&
                (!sched->profiler.begin || name_chain(memory, plan->chains.at[i]));
    DELETE(memory, groups, sched->systems.count);
    return whole;
}

void weft__free_chains(weft_sched *sched) {
    const weft_allocator *const memory = memory_of(sched);
    for (uint32_t i = 0; sched->plan.chains.count && i < sched->systems.count; i++)
        sched->systems.at[i]->chain = NULL;
    while (sched->plan.chains.count) {
        struct chain *const chain = sched->plan.chains.at[--sched->plan.chains.count];
        weft__chain_free(memory, chain);
    }
}
