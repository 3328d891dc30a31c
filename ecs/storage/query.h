// Queries' matches, kept up to date as archetypes come and go.
#ifndef WEFT_ECS_STORAGE_QUERY_H
#define WEFT_ECS_STORAGE_QUERY_H

#include "ecs/core/query_state.h"
#include "ecs/core/state.h"

/// What a query term lets its holder do; MAY_TEST means that it reads the enable bits.
uint32_t weft__term_rights(weft_term_kind kind);

static inline bool is_tag_term(weft_term_kind kind) {
    return kind == WEFT_TERM_TAGGED || kind == WEFT_TERM_NOT_TAGGED;
}

static inline bool is_relation_term(weft_term_kind kind) {
    return kind >= WEFT_TERM_RELATED && kind <= WEFT_TERM_READS_TARGET;
}

/// The rights that the query's terms give to a component.
uint32_t weft__query_rights(const weft_query *query, uint32_t component);

/// Makes a query, but fires no entries. `changes` is the `watching` flag that its `.changed` means.
/// `owner` names it in messages. Returns NULL on failure.
weft_query *weft__query_create(weft_world *world, const weft_query_desc *desc,
                               enum watching changes, const char *owner);

/// Fires no exits.
void weft__query_destroy(weft_query *query);

bool weft__query_accepts(const weft_query *query, const struct archetype *archetype);

/// Lists the archetypes that were made after an epoch, in order, and returns their number. Returns
/// 0 if they do not fit, or if any may have been freed since.
uint32_t weft__archetypes_since(const weft_world *world, uint64_t epoch, struct archetype **found,
                                uint32_t room);

/// Adds a new archetype to every query that it matches, or to none.
bool weft__queries_match(weft_world *world, struct archetype *archetype);

/// Takes the empty archetypes out of every query.
void weft__queries_drop_empty(weft_world *world);

/// Call these when an archetype gets its first row, and when it loses its last.
void weft__archetype_filled(struct archetype *archetype);
static inline void archetype_emptied(const struct archetype *archetype) {
    ((weft_world *)archetype->world)->active_empty++;
}

/// Waking one costs about a walk of all, so a few empty archetypes are left active.
static inline bool has_many_empty_archetypes(const weft_world *world) {
    return world->active_empty > 8 + world->active.count / 4;
}

void weft__archetypes_make_dormant(weft_world *world);

/// A resident component is absent where its bit is set. The term's handle must be good.
static inline weft_term_kind tested_as(const weft_world *world, weft_term term) {
    return term.kind == WEFT_TERM_EXCLUDED &&
                   component_at(world, handle_index(term.id))->type.desc.resident
               ? WEFT_TERM_DISABLED
               : term.kind;
}

#endif
