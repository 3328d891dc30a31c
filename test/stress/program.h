// A random program, as plain data that follows from its seed alone.
#ifndef WEFT_STRESS_PROGRAM_H
#define WEFT_STRESS_PROGRAM_H

#include <weft/sched.h>

enum {
    COMPONENTS = 7, // At most; a program may use fewer.
    TAGS = 3,
    RESOURCES = 2,
    QUEUES = 2,
    RELATIONS = 2,
    QUERIES = 3, // Standalone. All but the last, which has `.changed`, serve as further queries.
    SCHEDS = 2,
    SYSTEMS = 12,
    TERMS = 6,
    MOST_ENTITIES = 400,
    LARGEST_VALUE = 192,
};

enum value_kind { PLAIN, LINKED, OWNING }; // Bytes; fields and padding; hooks and a pointer.

struct layout {
    enum value_kind value_kind;
    uint32_t size, alignment;
};

/// A term, with an index in place of a handle.
struct clause {
    weft_term_kind kind;
    uint32_t index;
};

struct clauses {
    uint32_t count;
    struct clause at[TERMS];
};

/// A query. Sets of components are masks.
struct shape {
    struct clauses terms;
    uint32_t changed;
    bool hooked, hooks_change; // It has membership hooks, and they make changes.
    bool include_inactive;
};

enum form { SERIAL, PARALLEL, PIPELINE, CALLBACK, HOSTED, EXCLUSIVE, UNKNOWN };

/// A system.
struct system_spec {
    enum form form;
    struct shape query;
    struct clauses access; // An UNKNOWN system uses it without declaring it.
    uint32_t sched;
    int32_t stage;
    uint32_t after, before; // Masks of systems.
    uint32_t grain, every, offset;
    uint32_t command_odds, violation_odds; // One call or row in so many; 0 for never.
    bool ordinals, reduces, flush, pinned, gated, writes_by_row, has_lifecycle;
    bool ignore_own_changes, drop_skipped_events, disabled;
    bool late;     // Not there at first.
    bool anchored; // Another's order names it.
};

struct program {
    uint64_t seed;
    uint32_t component_count, system_count, sched_count, steps;
    uint32_t population, max_entities, first_generation;
    uint64_t first_stamp;
    size_t chunk_size;
    struct layout components[COMPONENTS];
    size_t capacities[QUEUES];
    bool despawn_sources[RELATIONS];
    struct shape queries[QUERIES];
    struct system_spec specs[SYSTEMS];
};

void program_generate(struct program *program, uint64_t seed);
void program_print(const struct program *program);

/// The components that a query writes or toggles, and all that it names.
uint32_t shape_writes(const struct shape *shape);
uint32_t shape_names(const struct shape *shape);

bool system_is_alone(const struct system_spec *spec);

#endif
