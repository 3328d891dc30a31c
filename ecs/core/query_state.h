// The structs of queries (query.c) and of what they watch (watch.c).
#ifndef WEFT_ECS_CORE_QUERY_STATE_H
#define WEFT_ECS_CORE_QUERY_STATE_H

#include <weft/ecs.h>

#include "ecs/core/storage_state.h"

struct stream;
struct system_state;

/// A term, resolved in one archetype.
struct term_column {
    uint32_t size;
    uint16_t column; // NO_COLUMN for a tag or an absent component.
    uint8_t kind;    // weft_term_kind
    uint8_t rights;
};

/// What a system with `.changed` knows of 64 rows.
struct word_marks {
    uint64_t seen;           // Rows that have matched without a break since the system last ran.
    uint64_t written;        // Rows that were written since the system last ran.
    uint64_t fresh, touched; // The running system's changed set; valid only in captured words.
};

/// What a watcher knows of a chunk. The arrays share one block, and are NULL where the query has no
/// use for them. Bits past the chunk's count are clear.
struct chunk_marks {
    uint64_t dirty;    // Words that may hold a written row, or one that matches and is not seen.
    uint64_t captured; // Words that hold some of the running system's changed set.
    struct word_marks *words;
    uint64_t *members;     // Rows that have entered the query and not yet left it.
    uint64_t *stamps;      // The stamp of each row's latest change.
    uint64_t *word_stamps; // For each 64 rows, an upper bound on their stamps.
    uint64_t newest;       // An upper bound on all the chunk's stamps.
    void *block;
};

/// A query in one archetype.
struct match {
    struct archetype *archetype;
    weft_query *query;
    VEC(struct chunk_marks) marks; // One for each of the archetype's chunks, if the query watches.
    bool plain;                    // A row with no mask bit and no tag matches.
    struct term_column terms[];
};

enum watching {
    WATCH_HOOKS = 1,   // on_enter or on_exit.
    WATCH_CHANGES = 2, // A system's `.changed`.
    WATCH_SINCE = 4,   // A standalone `.changed`: stamps of writes and entries, on the outer clock.
    WATCH_STAMPS = 8,  // A component's stamps, for systems.
};

struct query_term {
    weft_term_kind kind;
    uint32_t index; // Of the component, tag, mailbox or relation.
};

struct weft_query {
    VEC(struct match *) matches; // In the order of their archetypes, but for the last `unsorted`.
    VEC(struct match *) active;  // The matches that are not dormant. It has room for all.
    uint64_t active_epoch;       // Counts the changes to `active`.
    uint32_t unsorted;
    bool outdated; // It is in the world's `outdated_queries`.
    uint32_t term_count, changed_count;
    uint32_t opening_terms; // A bit for each weft_opens() term.
    uint32_t pair_terms;    // Likewise for those that select by a relation.
    uint32_t target_terms;  // And for each weft_reads_target().
    uint32_t watching;
    bool include_inactive;
    uint64_t write_bloom; // A bloom_bit() for each component that it writes or toggles.
    uint64_t test_bloom;  // The same for the enable bits and tags that it tests.
    weft_world *world;
    uint64_t serial;             // Creation order.
    uint64_t matched_epoch;      // The world's `archetype_epoch` when `matches` last changed.
    struct system_state *system; // The system that owns it, or NULL.
    uint32_t users; // The number of systems that use it, which keep it from being destroyed.
    weft_query *next_outdated;
    weft_hook_fn *on_enter, *on_exit;
    struct stream
        *exits; // With deferred hooks: the members that have left its archetypes. Else NULL.
    weft_run_fn *on_restore;
    void *user;
    struct query_term terms[WEFT_MAX_TERMS];
    uint32_t changed[WEFT_MAX_TERMS];
    uint64_t others[WEFT_MAX_TERMS]; // By term: see `struct relation_term`. It must stay last.
};

struct relation_term {
    weft_term_kind kind;
    uint32_t index;
    uint64_t other; // Its target, or the handle's id of the component to read there.
};

static inline struct relation_term relation_term_at(const weft_query *query, size_t term) {
    return (struct relation_term){query->terms[term].kind, query->terms[term].index,
                                  query->others[term]};
}

#endif
