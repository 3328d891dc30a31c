// Terms: what a query matches, and what a system may touch.
#ifndef WEFT_TERM_H
#define WEFT_TERM_H

#include <weft/world.h>

WEFT_BEGIN_C

#define WEFT_MAX_TERMS 32  ///< In a query, and in a list of changed components.
#define WEFT_MAX_ACCESS 64 ///< In a system's `.access`.

typedef struct weft_query weft_query;

typedef enum weft_term_kind {
    WEFT_TERM_NONE, ///< An unused entry. No term may follow one.
    WEFT_TERM_READS,
    WEFT_TERM_WRITES,
    WEFT_TERM_TOGGLES,
    WEFT_TERM_OPTIONAL_READS,
    WEFT_TERM_OPTIONAL_WRITES,
    WEFT_TERM_REQUIRED,
    WEFT_TERM_EXCLUDED,
    WEFT_TERM_DISABLED,
    WEFT_TERM_ANY_OF,
    WEFT_TERM_TAGGED,
    WEFT_TERM_NOT_TAGGED,
    WEFT_TERM_NO_ACCESS,
    WEFT_TERM_READS_TOPOLOGY,
    WEFT_TERM_READS_STAMP,
    WEFT_TERM_READS_RESOURCE,
    WEFT_TERM_WRITES_RESOURCE,
    WEFT_TERM_EMITS,
    WEFT_TERM_CONSUMES,
    WEFT_TERM_RECEIVES,
    WEFT_TERM_CONSUMES_REMOVED,
    WEFT_TERM_READS_RELATION,
    WEFT_TERM_WRITES_RELATION,
    WEFT_TERM_ADDS,
    WEFT_TERM_REMOVES,
    WEFT_TERM_SPAWNS,
    WEFT_TERM_DESPAWNS,
    WEFT_TERM_USES_QUERY,
    WEFT_TERM_SEARCHES,
    WEFT_TERM_SENDS,
    WEFT_TERM_OPENS,
    WEFT_TERM_BUILDS,   ///< In a sync's report: one of its spaces.
    WEFT_TERM_DELIVERS, ///< Likewise, one of its mailboxes.
    WEFT_TERM_RELATED,
    WEFT_TERM_RELATED_TO,
    WEFT_TERM_NOT_RELATED,
    WEFT_TERM_READS_TARGET,
} weft_term_kind;

/// Made by the functions below. A term made from a null handle is an error where it is used.
typedef struct weft_term {
    weft_term_kind kind;
    uint64_t id;       ///< Of the handle that it was made from.
    uint64_t reserved; ///< What else it was made from: an entity, or the id of a component.
} weft_term;

WEFT_INLINE weft_term weft_term_of(weft_term_kind kind, uint64_t id) {
    const weft_term term = {kind, id, 0};
    return term;
}

// In a query these match, and give access within the query's archetypes. In a system's `.access`,
// weft_reads, weft_writes and weft_toggles give access to any entity, by id.

/// Matches where enabled, and reads.
WEFT_INLINE weft_term weft_reads(weft_component component) {
    return weft_term_of(WEFT_TERM_READS, component.id);
}

/// Matches where enabled, and reads and writes.
WEFT_INLINE weft_term weft_writes(weft_component component) {
    return weft_term_of(WEFT_TERM_WRITES, component.id);
}

/// Matches where present, enabled or not; reads, enables and disables.
WEFT_INLINE weft_term weft_toggles(weft_component component) {
    return weft_term_of(WEFT_TERM_TOGGLES, component.id);
}

// For queries only.

/// Match anything; weft_view_has() tells where the component is enabled.
WEFT_INLINE weft_term weft_optional_reads(weft_component component) {
    return weft_term_of(WEFT_TERM_OPTIONAL_READS, component.id);
}

WEFT_INLINE weft_term weft_optional_writes(weft_component component) {
    return weft_term_of(WEFT_TERM_OPTIONAL_WRITES, component.id);
}

/// Matches where enabled, with no access to the value.
WEFT_INLINE weft_term weft_required(weft_component component) {
    return weft_term_of(WEFT_TERM_REQUIRED, component.id);
}

/// Matches where absent.
WEFT_INLINE weft_term weft_excluded(weft_component component) {
    return weft_term_of(WEFT_TERM_EXCLUDED, component.id);
}

/// Matches where disabled or absent.
WEFT_INLINE weft_term weft_disabled(weft_component component) {
    return weft_term_of(WEFT_TERM_DISABLED, component.id);
}

/// At least one of a query's any-of components must be enabled. No access to the value.
WEFT_INLINE weft_term weft_any_of(weft_component component) {
    return weft_term_of(WEFT_TERM_ANY_OF, component.id);
}

/// Matches where the tag is on the entity.
WEFT_INLINE weft_term weft_tagged(weft_tag tag) {
    return weft_term_of(WEFT_TERM_TAGGED, tag.id);
}

/// Matches where it is not.
WEFT_INLINE weft_term weft_not_tagged(weft_tag tag) {
    return weft_term_of(WEFT_TERM_NOT_TAGGED, tag.id);
}

/// Matches the sources of the relation's pairs.
WEFT_INLINE weft_term weft_related(weft_relation relation) {
    return weft_term_of(WEFT_TERM_RELATED, relation.id);
}

/// Matches the sources of its pairs to this entity.
WEFT_INLINE weft_term weft_related_to(weft_relation relation, weft_entity target) {
    const weft_term term = {WEFT_TERM_RELATED_TO, relation.id, target};
    return term;
}

/// Matches an entity that is the source of none.
WEFT_INLINE weft_term weft_not_related(weft_relation relation) {
    return weft_term_of(WEFT_TERM_NOT_RELATED, relation.id);
}

/// Matches anything, and reads a component of the row's target in an exclusive relation, with
/// weft_view_read_targets(). The plan counts that as a read of every entity's. To a query with
/// `.changed`, a row that gains, changes or loses its target has been written.
WEFT_INLINE weft_term weft_reads_target(weft_relation relation, weft_component component) {
    const weft_term term = {WEFT_TERM_READS_TARGET, relation.id, component.id};
    return term;
}

// For a system's `.access` only.

/// Says that a system needs nothing. One that declares nothing at all runs alone.
WEFT_INLINE weft_term weft_no_access(void) {
    return weft_term_of(WEFT_TERM_NO_ACCESS, 0);
}

/// Asks which entities exist, and what components and tags they have.
WEFT_INLINE weft_term weft_reads_topology(void) {
    return weft_term_of(WEFT_TERM_READS_TOPOLOGY, 0);
}

/// Allows weft_ctx_stamp().
WEFT_INLINE weft_term weft_reads_stamp(weft_component component) {
    return weft_term_of(WEFT_TERM_READS_STAMP, component.id);
}

/// Allows weft_ctx_resource().
WEFT_INLINE weft_term weft_reads_resource(weft_resource resource) {
    return weft_term_of(WEFT_TERM_READS_RESOURCE, resource.id);
}

/// Also allows weft_ctx_edit_resource().
WEFT_INLINE weft_term weft_writes_resource(weft_resource resource) {
    return weft_term_of(WEFT_TERM_WRITES_RESOURCE, resource.id);
}

/// Allows WEFT_EMIT. Writers of a queue do not conflict with each other.
WEFT_INLINE weft_term weft_emits(weft_queue queue) {
    return weft_term_of(WEFT_TERM_EMITS, queue.id);
}

/// Reads a queue, and lets the system be skipped while there is nothing to read.
WEFT_INLINE weft_term weft_consumes(weft_queue queue) {
    return weft_term_of(WEFT_TERM_CONSUMES, queue.id);
}

/// Reads a queue without affecting when the system runs.
WEFT_INLINE weft_term weft_receives(weft_queue queue) {
    return weft_term_of(WEFT_TERM_RECEIVES, queue.id);
}

/// Consumes the last values of a component that was removed or despawned.
WEFT_INLINE weft_term weft_consumes_removed(weft_component component) {
    return weft_term_of(WEFT_TERM_CONSUMES_REMOVED, component.id);
}

/// Allows weft_ctx_pairs_of() and the passes by depth.
WEFT_INLINE weft_term weft_reads_relation(weft_relation relation) {
    return weft_term_of(WEFT_TERM_READS_RELATION, relation.id);
}

/// Also allows editing payloads. Pairs are made and ended by command.
WEFT_INLINE weft_term weft_writes_relation(weft_relation relation) {
    return weft_term_of(WEFT_TERM_WRITES_RELATION, relation.id);
}

/// These four make a system structural: it runs alone, and may use weft_ctx_world().
WEFT_INLINE weft_term weft_adds(weft_component component) {
    return weft_term_of(WEFT_TERM_ADDS, component.id);
}

WEFT_INLINE weft_term weft_removes(weft_component component) {
    return weft_term_of(WEFT_TERM_REMOVES, component.id);
}

WEFT_INLINE weft_term weft_spawns(void) {
    return weft_term_of(WEFT_TERM_SPAWNS, 0);
}

WEFT_INLINE weft_term weft_despawns(void) {
    return weft_term_of(WEFT_TERM_DESPAWNS, 0);
}

/// Gives a further query's scoped access, for weft_ctx_pass(). The query must have no `.changed`,
/// and cannot be destroyed while the system exists.
WEFT_INLINE weft_term weft_uses_query(const weft_query *query) {
    return weft_term_of(WEFT_TERM_USES_QUERY, (uintptr_t)query);
}

WEFT_END_C

#endif
