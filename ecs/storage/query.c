// Making queries, and matching them with archetypes. A query is filed under its first necessary
// component, so a new archetype is tried only against the queries that could match it.
#include "ecs/storage/query.h"

#include "ecs/core/archetype_order.h"
#include "ecs/core/check.h"
#include "ecs/storage/pair_lists.h"
#include "ecs/storage/stream.h"
#include "ecs/storage/watch.h"

uint32_t weft__term_rights(weft_term_kind kind) {
    switch (kind) {
    case WEFT_TERM_READS:
    case WEFT_TERM_OPTIONAL_READS: return MAY_TEST | MAY_READ;
    case WEFT_TERM_WRITES:
    case WEFT_TERM_OPTIONAL_WRITES: return MAY_TEST | MAY_READ | MAY_WRITE;
    case WEFT_TERM_TOGGLES: return MAY_TEST | MAY_READ | MAY_TOGGLE;
    case WEFT_TERM_REQUIRED:
    case WEFT_TERM_DISABLED:
    case WEFT_TERM_ANY_OF: return MAY_TEST;
    default: return 0;
    }
}

uint32_t weft__query_rights(const weft_query *query, uint32_t component) {
    uint32_t rights = 0;
    for (uint32_t i = 0; i < query->term_count; i++) {
        if (query->terms[i].index == component) rights |= weft__term_rights(query->terms[i].kind);
    }
    return rights;
}

static enum kind kind_of_term(weft_term_kind kind) {
    if (is_relation_term(kind)) return KIND_RELATION;
    return is_tag_term(kind) ? KIND_TAG : kind == WEFT_TERM_OPENS ? KIND_MAILBOX : KIND_COMPONENT;
}

static bool is_necessary(weft_term_kind kind) {
    return kind == WEFT_TERM_READS || kind == WEFT_TERM_WRITES || kind == WEFT_TERM_TOGGLES ||
           kind == WEFT_TERM_REQUIRED;
}

static struct component *first_necessary(const weft_query *query) {
    for (uint32_t i = 0; i < query->term_count; i++) {
        if (is_necessary(query->terms[i].kind))
            return component_at(query->world, query->terms[i].index);
    }
    return NULL;
}

static bool is_hidden_prefab(const weft_query *query, const struct archetype *archetype) {
    const struct component *const prefab = query->world->hierarchy.prefab;
    if (!prefab || column_of(archetype, prefab->type.named.index) == NO_COLUMN) return false;
    return !weft__query_rights(query, prefab->type.named.index);
}

bool weft__query_accepts(const weft_query *query, const struct archetype *archetype) {
    if (is_hidden_prefab(query, archetype)) return false;
    bool wants_any = false, has_any = false;
    for (uint32_t i = 0; i < query->term_count; i++) {
        const struct query_term term = query->terms[i];
        if (kind_of_term(term.kind) != KIND_COMPONENT) continue;
        const bool present = column_of(archetype, term.index) != NO_COLUMN;
        if (present ? term.kind == WEFT_TERM_EXCLUDED : is_necessary(term.kind)) return false;
        wants_any |= term.kind == WEFT_TERM_ANY_OF;
        has_any |= term.kind == WEFT_TERM_ANY_OF && present;
    }
    return wants_any == has_any;
}

/// Only a query with terms on relations has `others`.
static size_t query_size(const weft_query *query) {
    return query->pair_terms | query->target_terms ? sizeof *query : offsetof(weft_query, others);
}

static size_t match_size(const weft_query *query) {
    return sizeof(struct match) + query->term_count * sizeof(struct term_column);
}

static void match_destroy(struct match *match) {
    weft_world *const world = match->query->world;
    if (match->query->watching) weft__watch_end(match);
    weft__release(&world->memory, match, match_size(match->query));
}

static struct match *match_create(weft_query *query, struct archetype *archetype) {
    weft_world *const world = query->world;
    struct match *const match =
        weft__allocate_zeroed(&world->memory, match_size(query), _Alignof(struct match));
    if (!match) return NULL;
    match->archetype = archetype;
    match->query = query;
    match->plain = true;
    for (uint32_t i = 0; i < query->term_count; i++) {
        const struct query_term term = query->terms[i];
        const bool stored = kind_of_term(term.kind) == KIND_COMPONENT;
        const struct term_column resolved = {
            .size = stored ? component_at(world, term.index)->type.size : 0,
            .column = (uint16_t)(stored ? column_of(archetype, term.index) : NO_COLUMN),
            .kind = (uint8_t)term.kind,
            .rights = (uint8_t)weft__term_rights(term.kind),
        };
        match->terms[i] = resolved;
        if (term.kind == WEFT_TERM_TAGGED || term.kind == WEFT_TERM_OPENS ||
            is_relation_term(term.kind) ||
            (term.kind == WEFT_TERM_DISABLED && resolved.column != NO_COLUMN)) {
            match->plain = false;
        }
    }
    if (!query->watching || weft__watch_begin(match)) return match;
    match_destroy(match);
    return NULL;
}

static bool add_match(weft_query *query, struct archetype *archetype) {
    if (!weft__query_accepts(query, archetype)) return true;
    if (!VEC_ROOM(&query->world->memory, query->matches) ||
        !VEC_RESERVE(&query->world->memory, query->active, query->matches.capacity))
        return false;
    struct match *const match = match_create(query, archetype);
    if (match) query->matches.at[query->matches.count++] = match;
    return match;
}

static bool was_matched(const weft_query *query, const struct archetype *archetype) {
    return query->matches.count &&
           query->matches.at[query->matches.count - 1]->archetype == archetype;
}

static bool undo_match(weft_query *query, struct archetype *archetype) {
    if (was_matched(query, archetype)) match_destroy(query->matches.at[--query->matches.count]);
    return true;
}

static bool confirm_match(weft_query *query, struct archetype *archetype) {
    weft_world *const world = query->world;
    if (!was_matched(query, archetype)) return true;
    query->matched_epoch = world->archetype_epoch;
    query->unsorted++;
    weft__outdate_query(query);
    return true;
}

static bool each_candidate(weft_world *world, struct archetype *archetype,
                           bool (*visit)(weft_query *, struct archetype *)) {
    for (uint32_t i = 0; i < world->loose_queries.count; i++) {
        if (!visit(world->loose_queries.at[i], archetype)) return false;
    }
    for (uint32_t column = 0; column < archetype->column_count; column++) {
        const struct component *const component =
            component_at(world, archetype->columns[column].component);
        for (uint32_t i = 0; i < component->queries.count; i++) {
            if (!visit(component->queries.at[i], archetype)) return false;
        }
    }
    return true;
}

bool weft__queries_match(weft_world *world, struct archetype *archetype) {
    const bool matched = each_candidate(world, archetype, add_match);
    each_candidate(world, archetype, matched ? confirm_match : undo_match);
    return matched;
}

static bool outdate_if_matched(weft_query *query, struct archetype *archetype) {
    if (!query->outdated && weft__query_accepts(query, archetype)) weft__outdate_query(query);
    return true;
}

static void set_dormant(weft_world *world, struct archetype *archetype, bool dormant) {
    archetype->dormant = dormant;
    world->outdated = true;
    each_candidate(world, archetype, outdate_if_matched);
}

void weft__archetype_filled(struct archetype *archetype) {
    weft_world *const world = (weft_world *)archetype->world;
    if (archetype->dormant) {
        set_dormant(world, archetype, false);
    } else {
        world->active_empty--;
    }
}

void weft__archetypes_make_dormant(weft_world *world) {
    sort_archetypes(world);
    for (uint32_t i = 0; i < world->active.count; i++) {
        if (!world->active.at[i]->count) set_dormant(world, world->active.at[i], true);
    }
    world->active_empty = 0;
}

uint32_t weft__archetypes_since(const weft_world *world, uint64_t epoch, struct archetype **found,
                                uint32_t room) {
    WEFT_ASSERT(!world->unsorted);
    const uint64_t changes = world->archetype_epoch - epoch;
    uint32_t count = 0;
    for (uint32_t i = 0; changes <= room && i < world->archetypes.count; i++) {
        if (world->archetypes.at[i]->born > epoch) found[count++] = world->archetypes.at[i];
    }
    return count == changes ? count : 0;
}

void weft__queries_drop_empty(weft_world *world) {
    for (uint32_t q = 0; q < world->queries.count; q++) {
        weft_query *const query = world->queries.at[q];
        uint32_t kept = 0;
        for (uint32_t i = 0; i < query->matches.count; i++) {
            struct match *const match = query->matches.at[i];
            if (match->archetype->count) {
                query->matches.at[kept++] = match;
            } else {
                match_destroy(match);
                query->matched_epoch = world->archetype_epoch;
            }
        }
        query->matches.count = kept;
        VEC_SHRINK(&world->memory, query->matches);
        VEC_SHRINK_TO(&world->memory, query->active, kept);
        weft__sort_matches(query);
    }
}

static weft_status check_id(const weft_world *world, enum kind kind, uint64_t id, const char *owner,
                            const char *list, uint32_t index) {
    if (is_handle(world, kind, id)) return WEFT_OK;
    char phrase[64];
    const weft_status status = weft__explain_handle(kind, id, phrase);
    return weft__fail(world, status, "%s has %s as %s %u; use a handle that this world returned",
                      owner, phrase, list, index);
}

static bool is_query_term(weft_term_kind kind) {
    return (unsigned)kind <= WEFT_TERM_NOT_TAGGED || kind == WEFT_TERM_OPENS ||
           is_relation_term(kind);
}

/// Checks what a term on a relation has beside it.
static weft_status read_relation_term(weft_query *query, weft_term term, const char *owner,
                                      uint32_t i) {
    const weft_world *const world = query->world;
    const struct relation *const relation = relation_at(world, handle_index(term.id));
    const bool reads = term.kind == WEFT_TERM_READS_TARGET;
    query->others[i] = term.reserved;
    *(reads ? &query->target_terms : &query->pair_terms) |= (uint32_t)1 << i;
    if (term.kind == WEFT_TERM_RELATED_TO && !term.reserved) {
        return weft__fail(world, WEFT_ERR_INVALID,
                          "%s has a query term %u with no target; give one, or use weft_related()",
                          owner, i);
    }
    if (reads && !relation->exclusive) {
        return weft__fail(
            world, WEFT_ERR_INVALID,
            "%s reads through %s, where a row may have several targets; register it as exclusive",
            owner, relation->type.named.name);
    }
    return reads ? check_id(world, KIND_COMPONENT, term.reserved, owner, "query term", i) : WEFT_OK;
}

/// Adds the query's terms to their relations' `watchers`, or takes them away.
static void count_watchers(const weft_query *query, bool present) {
    EACH_BIT(term, query->watching ? query->pair_terms | query->target_terms : 0)
        relation_at(query->world, query->terms[term].index)->watchers += present ? 1 : UINT32_MAX;
}

static weft_status read_terms(weft_query *query, const weft_query_desc *desc, const char *owner) {
    for (uint32_t i = 0; i < WEFT_MAX_TERMS; i++) {
        const weft_term term = desc->terms[i];
        if (!term.kind) continue;
        if (i != query->term_count || !is_query_term(term.kind)) {
            return weft__fail(
                query->world, WEFT_ERR_INVALID, "%s has a query term %u that %s", owner, i,
                i != query->term_count ? "follows an empty one; close the gap"
                                       : "belongs in a system's .access; move it there");
        }
        const enum kind kind = kind_of_term(term.kind);
        weft_status status = check_id(query->world, kind, term.id, owner, "query term", i);
        if (!status && kind == KIND_RELATION) status = read_relation_term(query, term, owner, i);
        if (status) return status;
        const weft_term_kind tested = tested_as(query->world, term);
        const uint32_t index = handle_index(term.id), rights = weft__term_rights(tested);
        query->opening_terms |= (uint32_t)(kind == KIND_MAILBOX) << i;
        query->terms[query->term_count++] = (struct query_term){tested, index};
        if (rights & (MAY_WRITE | MAY_TOGGLE)) query->write_bloom |= bloom_bit(index);
        if (rights & MAY_TEST || kind == KIND_TAG) query->test_bloom |= bloom_bit(index);
    }
    return WEFT_OK;
}

static weft_status read_changed(weft_query *query, const weft_query_desc *desc, const char *owner) {
    uint32_t count = WEFT_MAX_TERMS;
    while (count && !desc->changed[count - 1].id) count--;
    for (uint32_t i = 0; i < count; i++) {
        const uint64_t id = desc->changed[i].id;
        const weft_status status =
            check_id(query->world, KIND_COMPONENT, id, owner, ".changed entry", i);
        if (status) return status;
        query->changed[query->changed_count++] = handle_index(id);
    }
    return WEFT_OK;
}

static bool add_to_world(weft_query *query) {
    weft_world *const world = query->world;
    struct component *const necessary = first_necessary(query);
    if (!LIST_PUSH(&world->memory, world->queries, query) ||
        !VEC_RESERVE(&world->memory, world->change.firing, world->queries.count) ||
        !(necessary ? LIST_PUSH(&world->memory, necessary->queries, query)
                    : LIST_PUSH(&world->memory, world->loose_queries, query))) {
        return false;
    }
    struct archetype *const *const candidates =
        necessary ? necessary->archetypes.at : world->archetypes.at;
    const uint32_t count = necessary ? necessary->archetypes.count : world->archetypes.count;
    for (uint32_t i = 0; i < count; i++) {
        if (!add_match(query, candidates[i])) return false;
    }
    query->unsorted = query->matches.count;
    weft__sort_matches(query);
    return true;
}

weft_query *weft__query_create(weft_world *world, const weft_query_desc *desc,
                               enum watching changes, const char *owner) {
    weft_query checked = {
        .world = world,
        .serial = ++world->serial,
        .include_inactive = desc->include_inactive,
        .on_enter = desc->on_enter,
        .on_exit = desc->on_exit,
        .on_restore = desc->on_restore,
        .user = desc->user,
    };
    if (read_terms(&checked, desc, owner) || read_changed(&checked, desc, owner)) return NULL;
    for (uint32_t i = 0; changes != WATCH_STAMPS && i < checked.term_count; i++) {
        if (checked.terms[i].kind != WEFT_TERM_TOGGLES) continue;
        const struct type *const type = &component_at(world, checked.terms[i].index)->type;
        if (!type->desc.resident) continue;
        weft__fail(world, WEFT_ERR_INVALID,
                   "%s toggles %s, which is resident and so cannot be disabled; add and remove it",
                   owner, type->named.name);
        return NULL;
    }
    checked.watching = (checked.changed_count ? (uint32_t)changes : 0U) |
                       (desc->on_enter || desc->on_exit ? (uint32_t)WATCH_HOOKS : 0U);
    if (checked.opening_terms && checked.watching) {
        weft__fail(world, WEFT_ERR_INVALID,
                   "%s has weft_opens() beside hooks or .changed; open mail in a system of its own",
                   owner);
        return NULL;
    }
    weft_query *const query =
        weft__allocate(&world->memory, query_size(&checked), _Alignof(weft_query));
    if (query) {
        memcpy(query, &checked, query_size(&checked));
        count_watchers(query, true);
        if (add_to_world(query)) return query;
        weft__query_destroy(query);
    }
    weft__no_memory(world, "make a query");
    return NULL;
}

void weft__query_destroy(weft_query *query) {
    weft_world *const world = query->world;
    struct component *const necessary = first_necessary(query);
    count_watchers(query, false);
    sort_archetypes(world); // Takes it off the list of the outdated.
    for (uint32_t i = 0; i < query->matches.count; i++) match_destroy(query->matches.at[i]);
    VEC_FREE(&world->memory, query->matches);
    VEC_FREE(&world->memory, query->active);
    if (query->exits) {
        weft__stream_free(world, query->exits);
        DELETE(&world->memory, query->exits, 1);
        world->deferred_queries--;
    }
    LIST_ERASE(world->queries, query);
    if (necessary) {
        LIST_ERASE(necessary->queries, query);
    } else {
        LIST_ERASE(world->loose_queries, query);
    }
    weft__release(&world->memory, query, query_size(query));
}
