// Finding conflicts without comparing systems in pairs. Each thing that can be contended is a cell,
// which remembers its latest group of users that agree, and the group before. A new user depends on
// whichever of those it disagrees with; all earlier users follow from that.
//
// A column of an archetype is a cell for scoped access. World-wide access meets scoped access in
// two more cells for each component, in which scoped users never disagree with each other.
//
// An archetype's cells depend on no other's. So when a few archetypes are all that is new, only
// their cells are visited, and the plan's earlier findings are repeated between theirs, each where
// a whole search would have made it. The edges, their order and their reasons come out the same.
#include "sched/plan/conflict.h"

struct cell {
    uint32_t latest, earlier; // Lists of users; 0 ends one.
    uint32_t segment;         // The cell is empty in any other. Counted from 1.
    enum use use;             // Of `latest`.
    uint32_t latest_count, earlier_count;
    uint32_t join; // One more than the index of the join of `earlier`, or 0.
};

struct user {
    uint32_t rank, next;
    bool writes, own_rows;
};

// A component's world-wide cells, for its values and again for its enable bits.
enum { MEETS_SCOPED_WRITES, MEETS_SCOPED_READS, CELLS_PER_ASPECT, CELLS_PER_COMPONENT = 4 };

enum { MOST_NEW_ARCHETYPES = 256 }; // For more, the search starts afresh.

struct earlier_join {
    uint32_t first_source, source_count;
    uint32_t join; // One more than its index in the new plan, or 0.
};

struct finder {
    weft_sched *sched;
    struct cell *cells;
    size_t first_cell[KIND_COUNT];
    VEC(struct user) users;
    uint32_t segment;
    struct system *system; // Whose edges are being found.
    uint32_t step;         // Counts that system's declarations.
    struct findings earlier;
    VEC(struct earlier_join) earlier_joins;
    VEC(struct join_source) earlier_sources;
    uint32_t repeated;  // How many of `earlier` have been.
    uint32_t new_count; // 0 in a whole search.
    struct archetype **new_archetypes;
    bool out_of_memory;
};

/// Adds a further reason to an edge, and returns whether it is the first of its sort.
static bool add_reason(struct edge *old, struct edge edge) {
    const bool own_rows = old->own_rows && edge.own_rows;
    const bool decides = own_rows != old->own_rows || (edge.by_value && !old->by_value);
    if (old->cause == CAUSE_BITS && edge.by_value) *old = edge; // The plainer reason.
    old->own_rows = own_rows;
    old->by_value |= edge.by_value;
    return decides;
}

/// Two systems have at most one edge between them.
static void add_edge(struct finder *finder, struct edge edge, uint32_t step) {
    struct plan *const plan = &finder->sched->plan;
    struct system *const from = finder->sched->systems.at[edge.from];
    if (from == finder->system) return;
    WEFT_ASSERT(edge.from < finder->system->state.rank);
    edge.by_value = edge.cause == CAUSE_VALUE && edge.kind == KIND_COMPONENT;
    const uint32_t known = from->latest_edge;
    if (known >= finder->system->first_edge && known < plan->edges.count) {
        if (!add_reason(&plan->edges.at[known], edge)) return;
    } else {
        from->latest_edge = plan->edges.count;
        finder->out_of_memory |= !VEC_PUSH(memory_of(finder->sched), plan->edges, edge);
    }
    finder->out_of_memory |=
        !VEC_PUSH(memory_of(finder->sched), plan->findings,
                  (struct finding){edge, finder->system->state.rank, step, false});
}

static void push_wait(struct finder *finder, struct edge edge, uint32_t step) {
    struct plan *const plan = &finder->sched->plan;
    const weft_allocator *const memory = memory_of(finder->sched);
    finder->out_of_memory |=
        !VEC_PUSH(memory, plan->waits, edge) ||
        !VEC_PUSH(memory, plan->findings,
                  (struct finding){edge, finder->system->state.rank, step, true});
}

static void repeat_wait(struct finder *finder, struct edge edge, uint32_t step) {
    struct plan *const plan = &finder->sched->plan;
    const weft_allocator *const memory = memory_of(finder->sched);
    struct earlier_join *const earlier = &finder->earlier_joins.at[edge.from];
    if (!earlier->join) {
        const struct join join = {.first_source = plan->sources.count,
                                  .source_count = earlier->source_count};
        const struct join_source *const sources =
            finder->earlier_sources.at + earlier->first_source;
        for (uint32_t i = 0; i < join.source_count; i++)
            finder->out_of_memory |= !VEC_PUSH(memory, plan->sources, sources[i]);
        finder->out_of_memory |= !VEC_PUSH(memory, plan->joins, join);
        earlier->join = plan->joins.count;
    }
    edge.from = earlier->join - 1;
    push_wait(finder, edge, step);
}

/// Repeats the system's earlier findings that come before a new archetype's in the present step, or
/// with NULL all that are left.
static void repeat_findings(struct finder *finder, const struct archetype *until) {
    for (; finder->repeated < finder->earlier.count; finder->repeated++) {
        const struct finding *const finding = &finder->earlier.at[finder->repeated];
        const struct archetype *const archetype = finding->edge.archetype;
        if (finding->to != finder->system->state.rank) return;
        if (until && finding->step > finder->step) return;
        if (until && finding->step == finder->step && archetype &&
            weft__archetype_compare(until->world, archetype, until) > 0)
            return;
        (finding->waits ? repeat_wait : add_edge)(finder, finding->edge, finding->step);
    }
}

/// Groups with at least so many users on both sides of a conflict meet through a join.
enum { LEAST_JOINED = 16 };

static void add_wait(struct finder *finder, struct cell *cell, struct edge edge) {
    struct plan *const plan = &finder->sched->plan;
    const weft_allocator *const memory = memory_of(finder->sched);
    if (!cell->join) {
        const struct join join = {.first_source = plan->sources.count,
                                  .source_count = cell->earlier_count};
        for (uint32_t at = cell->earlier; at; at = finder->users.at[at].next) {
            const struct user user = finder->users.at[at];
            finder->out_of_memory |=
                !VEC_PUSH(memory, plan->sources, (struct join_source){user.rank, user.writes});
        }
        finder->out_of_memory |= !VEC_PUSH(memory, plan->joins, join);
        cell->join = plan->joins.count;
    }
    edge.from = cell->join - 1;
    push_wait(finder, edge, finder->step);
}

/// `edge` describes the use, but for its source.
static void use_cell(struct finder *finder, size_t index, enum use use, struct edge edge) {
    struct cell *const cell = &finder->cells[index];
    if (cell->segment != finder->segment) *cell = (struct cell){.segment = finder->segment};
    if (cell->use != use || use == USE_WRITE)
        *cell = (struct cell){.earlier = cell->latest,
                              .earlier_count = cell->latest_count,
                              .segment = cell->segment,
                              .use = use};
    const struct user user = {finder->system->state.rank, cell->latest, edge.to_writes,
                              edge.own_rows};
    // Ranks ascend, so a system that is in the earlier group itself is its head.
    const bool joins = cell->latest_count >= LEAST_JOINED && cell->earlier_count >= LEAST_JOINED &&
                       !edge.own_rows && finder->users.at[cell->earlier].rank != user.rank;
    if (joins) add_wait(finder, cell, edge);
    for (uint32_t at = joins ? 0 : cell->earlier; at; at = finder->users.at[at].next) {
        edge.from = finder->users.at[at].rank;
        edge.from_writes = finder->users.at[at].writes;
        edge.own_rows = user.own_rows && finder->users.at[at].own_rows;
        add_edge(finder, edge, finder->step);
    }
    if (VEC_PUSH(memory_of(finder->sched), finder->users, user)) {
        cell->latest = finder->users.count - 1;
        cell->latest_count++;
    } else {
        finder->out_of_memory = true;
    }
}

/// How rights to a component use its values (CAUSE_VALUE) or its bits. A toggle marks the value
/// written, so it writes both.
static enum use use_of(uint32_t rights, enum cause aspect) {
    if (rights & MAY_TOGGLE || (aspect == CAUSE_VALUE && rights & MAY_WRITE)) return USE_WRITE;
    return rights & (aspect == CAUSE_VALUE ? MAY_READ | MAY_STAMP : MAY_TEST) ? USE_READ : USE_NONE;
}

static size_t world_cell(uint32_t component, enum cause aspect) {
    return (size_t)component * CELLS_PER_COMPONENT + (aspect == CAUSE_BITS ? CELLS_PER_ASPECT : 0);
}

/// A query, with the new archetypes that it matches.
struct visited {
    const weft_query *query;
    uint32_t new_count;
    const struct archetype *new_archetypes[MOST_NEW_ARCHETYPES];
};

static void use_column(struct finder *finder, const struct archetype *archetype, enum use use,
                       struct edge edge) {
    const uint32_t column = column_of(archetype, edge.subject);
    if (column == NO_COLUMN) return;
    edge.archetype = archetype;
    use_cell(finder, archetype->first_cell + (size_t)column * 2 + (edge.cause == CAUSE_BITS), use,
             edge);
}

static void use_scoped(struct finder *finder, const struct visited *visited, uint32_t component,
                       uint32_t rights) {
    const weft_query *const query = visited->query;
    const bool whole = !finder->new_count;
    for (enum cause aspect = CAUSE_VALUE; aspect <= CAUSE_BITS; aspect++) {
        const enum use use = use_of(rights, aspect);
        if (!use) continue;
        struct edge edge = {.cause = aspect,
                            .kind = KIND_COMPONENT,
                            .subject = component,
                            .to_writes = use == USE_WRITE};
        if (whole) {
            use_cell(finder,
                     world_cell(component, aspect) +
                         (edge.to_writes ? MEETS_SCOPED_WRITES : MEETS_SCOPED_READS),
                     edge.to_writes ? USE_APPEND : USE_READ, edge);
        }
        edge.own_rows = query == finder->system->state.query;
        for (uint32_t i = 0; whole && i < query->matches.count; i++)
            use_column(finder, query->matches.at[i]->archetype, use, edge);
        for (uint32_t i = 0; i < visited->new_count; i++) {
            repeat_findings(finder, visited->new_archetypes[i]);
            use_column(finder, visited->new_archetypes[i], use, edge);
        }
        finder->step++;
    }
}

static void use_query(struct finder *finder, const weft_query *query) {
    struct visited visited;
    visited.query = query;
    visited.new_count = 0;
    const bool gained = query->matched_epoch > finder->sched->plan.epoch;
    for (uint32_t i = 0; gained && i < finder->new_count; i++) {
        if (weft__query_accepts(query, finder->new_archetypes[i]))
            visited.new_archetypes[visited.new_count++] = finder->new_archetypes[i];
    }
    for (uint32_t i = 0; i < query->term_count; i++) {
        use_scoped(finder, &visited, query->terms[i].index,
                   weft__term_rights(query->terms[i].kind));
    }
    for (uint32_t i = 0; i < query->changed_count; i++) {
        if (!(weft__query_rights(query, query->changed[i]) & MAY_READ))
            use_scoped(finder, &visited, query->changed[i], MAY_STAMP);
    }
}

static void use_world_wide(struct finder *finder, uint32_t component, uint32_t rights) {
    for (enum cause aspect = CAUSE_VALUE; aspect <= CAUSE_BITS; aspect++) {
        const enum use use = use_of(rights, aspect);
        const struct edge edge = {.cause = aspect,
                                  .kind = KIND_COMPONENT,
                                  .subject = component,
                                  .to_writes = use == USE_WRITE};
        if (use) use_cell(finder, world_cell(component, aspect) + MEETS_SCOPED_WRITES, use, edge);
        if (edge.to_writes)
            use_cell(finder, world_cell(component, aspect) + MEETS_SCOPED_READS, USE_WRITE, edge);
    }
}

/// A row's target may be in any archetype.
static void use_targets(struct finder *finder, const weft_query *query) {
    EACH_BIT(term, query ? query->target_terms : 0)
        use_world_wide(finder, handle_index(query->others[term]), MAY_TEST | MAY_READ);
}

static void use_grant(struct finder *finder, const struct grant *grant) {
    const uint32_t index = handle_index(grant->id);
    if (grant->kind == KIND_COMPONENT) {
        use_world_wide(finder, index, grant->rights);
        return;
    }
    const bool writes = grant->rights & MAY_WRITE;
    const bool appends = weft__kinds[grant->kind]->writers_append && !(grant->rights & MAY_READ);
    const enum use use = !writes ? USE_READ : appends ? USE_APPEND : USE_WRITE;
    use_cell(finder, finder->first_cell[grant->kind] + index, use,
             (struct edge){
                 .cause = CAUSE_VALUE, .kind = grant->kind, .subject = index, .to_writes = writes});
}

static void find_edges(struct finder *finder, const struct segment *segment,
                       struct system *system) {
    const struct system_state *const state = &system->state;
    finder->system = system;
    system->latest_edge = NO_INDEX;
    system->first_edge = finder->sched->plan.edges.count;
    system->first_wait = finder->sched->plan.waits.count;
    finder->step = 0;
    const bool whole = !finder->new_count;
    for (uint32_t i = 0; whole && i < system->predecessors.count; i++) {
        const uint32_t rank = system->predecessors.at[i]->state.rank;
        if (rank >= segment->begin)
            add_edge(finder, (struct edge){.from = rank, .cause = CAUSE_ORDER}, 0);
    }
    if (segment->end - segment->begin > 1) {
        if (state->query) use_query(finder, state->query);
        for (uint32_t i = 0; i < state->queries.count; i++) use_query(finder, state->queries.at[i]);
        for (uint32_t i = 0; whole && i < state->grants.count; i++)
            use_grant(finder, &state->grants.at[i]);
        if (whole) use_targets(finder, state->query);
        for (uint32_t i = 0; whole && i < state->queries.count; i++)
            use_targets(finder, state->queries.at[i]);
    }
    repeat_findings(finder, NULL);
    system->edge_count = finder->sched->plan.edges.count - system->first_edge;
    system->wait_count = finder->sched->plan.waits.count - system->first_wait;
}

static size_t number_new_cells(const struct finder *finder) {
    size_t count = 1; // Never none, for an archetype may have no columns.
    for (uint32_t i = 0; i < finder->new_count; i++) {
        finder->new_archetypes[i]->first_cell = (uint32_t)count;
        count += (size_t)finder->new_archetypes[i]->column_count * 2;
    }
    return count;
}

static size_t number_cells(struct finder *finder) {
    const weft_world *const world = finder->sched->world;
    size_t count = (size_t)world_count(world, KIND_COMPONENT) * CELLS_PER_COMPONENT;
    for (enum kind kind = 0; kind < KIND_COUNT; kind++) {
        if (kind == KIND_COMPONENT || !weft__kinds[kind]->terms[0].term) continue;
        finder->first_cell[kind] = count;
        count += world_count(world, kind);
    }
    return weft__number_columns(world, count, 2);
}

static bool keep_joins(struct finder *finder) {
    const struct plan *const plan = &finder->sched->plan;
    const weft_allocator *const memory = memory_of(finder->sched);
    if (!VEC_RESERVE(memory, finder->earlier_joins, plan->joins.count) ||
        !VEC_RESERVE(memory, finder->earlier_sources, plan->sources.count))
        return false;
    for (uint32_t i = 0; i < plan->joins.count; i++) {
        finder->earlier_joins.at[i] = (struct earlier_join){plan->joins.at[i].first_source,
                                                            plan->joins.at[i].source_count, 0};
    }
    for (uint32_t i = 0; i < plan->sources.count; i++)
        finder->earlier_sources.at[i] = plan->sources.at[i];
    return true;
}

bool weft__find_conflicts(weft_sched *sched, bool same_systems) {
    const weft_allocator *const memory = memory_of(sched);
    struct archetype *new_archetypes[MOST_NEW_ARCHETYPES];
    struct finder finder = {.sched = sched, .new_archetypes = new_archetypes};
    if (same_systems) {
        finder.new_count = weft__archetypes_since(sched->world, sched->plan.epoch, new_archetypes,
                                                  MOST_NEW_ARCHETYPES);
    }
    if (finder.new_count) {
        finder.earlier = sched->plan.findings;
        sched->plan.findings = (struct findings){0};
    }
    const size_t cell_count = finder.new_count ? number_new_cells(&finder) : number_cells(&finder);
    finder.cells = NEW(memory, struct cell, cell_count);
    finder.out_of_memory = !finder.cells || !VEC_PUSH(memory, finder.users, (struct user){0}) ||
                           !VEC_RESERVE(memory, sched->plan.findings, finder.earlier.count) ||
                           (finder.new_count && !keep_joins(&finder));
    sched->plan.edges.count = sched->plan.findings.count = 0;
    sched->plan.joins.count = sched->plan.sources.count = sched->plan.waits.count = 0;
    for (uint32_t i = 0; !finder.out_of_memory && i < sched->plan.segments.count; i++) {
        struct segment *const segment = &sched->plan.segments.at[i];
        segment->first_join = sched->plan.joins.count;
        finder.segment = i + 1;
        finder.users.count = 1;
        for (uint32_t rank = segment->begin; rank < segment->end; rank++) {
            find_edges(&finder, segment, sched->systems.at[rank]);
        }
        segment->end_join = sched->plan.joins.count;
    }
    DELETE(memory, finder.cells, cell_count);
    VEC_FREE(memory, finder.users);
    VEC_FREE(memory, finder.earlier);
    VEC_FREE(memory, finder.earlier_joins);
    VEC_FREE(memory, finder.earlier_sources);
    return !finder.out_of_memory;
}
