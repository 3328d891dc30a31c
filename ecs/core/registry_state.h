// The structs of registered things (registry.c).
#ifndef WEFT_ECS_CORE_REGISTRY_STATE_H
#define WEFT_ECS_CORE_REGISTRY_STATE_H

#include <weft/ecs.h>

#include "ecs/base/hash_table.h"
#include "ecs/base/list.h"

struct accessor;
struct archetype;
struct stream;

/// A handle's id is its registry's base plus its index. The base tells worlds and kinds apart.
enum { HANDLE_INDEX_BITS = 24 };

struct named {
    const char *name;
    uint64_t hash; // Of the name.
    uint32_t index;
};

/// A name that files may have for an item.
struct former_name {
    struct named named;
    struct named *item; // NULL if the name is declared dropped.
};

struct registry {
    uint64_t base;
    VEC(struct named *) items;
    struct hash_table names;
    bool detailed; // Some item's type is.
    VEC(struct former_name *) formers;
    struct hash_table former_names;
};

/// What hashes and files hold of a value.
enum coverage { COVER_NOTHING, COVER_BYTES, COVER_FIELDS, COVER_SAVE, COVER_ELEMENTS };

struct kept_block;

struct type {
    struct named named;
    uint32_t size, alignment, field_count;
    enum coverage coverage;
    bool owns;         // It has a hook.
    bool has_entities; // It has a WEFT_ENTITY field.
    bool detailed;     // It has what format 1 cannot describe.
    /// NULL unless it is a buffer. The fields in `desc` are then this one's, and `field_count` is
    /// 0.
    const struct type *element;
    const weft_allocator *memory; // Its world's.
    weft_component_desc desc;     // As weft_component_describe() gives it.
    struct kept_block *kept;      // What `desc` points to (fields.c).
};

struct component {
    struct type type;
    VEC(struct archetype *) archetypes; // Those that have it.
    LIST(weft_query *) queries;         // Those whose first necessary component it is.
    struct stream *removals;            // NULL while nobody reads them.
    weft_query *stamps;                 // NULL while no system reads them.
    struct accessor *_Atomic accessor;  // NULL until it is first asked for.
};

struct resource {
    struct type type;
    void *value;
};

#endif
