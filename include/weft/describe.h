// Listing all that a world or a snapshot holds, for tools that know none of its types beforehand
// (docs/describing.md).
//
// Each call follows the thread rules of the world or the snapshot that it reads. Names and types
// last as long as that does; a world's values, until its next structural change. A visitor must not
// change the world.
#ifndef WEFT_DESCRIBE_H
#define WEFT_DESCRIBE_H

#include <weft/events.h>
#include <weft/relation.h>
#include <weft/snapshot.h>
#include <weft/space.h>

WEFT_BEGIN_C

/// What is read: a world or a snapshot. Just one is set.
typedef struct weft_contents {
    const weft_world *world;
    const weft_snapshot *snapshot;
} weft_contents;

WEFT_INLINE weft_contents weft_world_contents(const weft_world *world) {
    const weft_contents contents = {world, NULL};
    return contents;
}

WEFT_INLINE weft_contents weft_snapshot_contents(const weft_snapshot *snapshot) {
    const weft_contents contents = {NULL, snapshot};
    return contents;
}

/// New kinds are added at the end.
typedef enum weft_kind {
    WEFT_KIND_COMPONENT,
    WEFT_KIND_TAG,
    WEFT_KIND_RESOURCE,
    WEFT_KIND_QUEUE,
    WEFT_KIND_RELATION,
    WEFT_KIND_SPACE,
    WEFT_KIND_MAILBOX,
} weft_kind;

/// Returns a static, lower-case noun, or NULL past the last kind.
WEFT_API const char *weft_kind_name(weft_kind kind);

/// Something that is registered. It is null if its `id` is 0.
typedef struct weft_item {
    weft_kind kind;
    uint64_t id; ///< That of its handle: (weft_relation){item.id}.
    const char *name;
    /// As from weft_component_describe(); NULL for a tag and a space.
    const weft_component_desc *type;
} weft_item;

/// Lists a kind in the order of registration; null past the last.
WEFT_API weft_item weft_item_at(weft_contents contents, weft_kind kind, size_t index);

/// Returns a null item, quietly, if nothing has or had the name.
WEFT_API weft_item weft_item_find(weft_contents contents, weft_kind kind, const char *name);

/// Counts the entities that have a component or a tag, disabled and inactive ones too; for another
/// kind, what weft_item_each_entry() visits.
WEFT_API size_t weft_item_count(weft_contents contents, weft_item item);

/// The living entity in the next slot after that of `previous`, or with 0 the first; 0 at the end.
WEFT_API weft_entity weft_contents_next_entity(weft_contents contents, weft_entity previous);

/// A component that an entity has.
typedef struct weft_entity_value {
    weft_item component;
    const void *value;
    bool enabled;
} weft_entity_value;

/// Lists an entity's components in name order. Past the last, and for a dead entity, it is null.
WEFT_API weft_entity_value weft_entity_value_at(weft_contents contents, weft_entity entity,
                                                size_t index);

/// The entity's next tag by name after the one with this id, or with 0 its first; null at the end.
WEFT_API weft_item weft_entity_next_tag(weft_contents contents, weft_entity entity,
                                        uint64_t previous);

/// Members may be added at the end.
typedef struct weft_entry {
    weft_entity entity; ///< A pair's source, or whose value was removed; else 0.
    weft_entity target; ///< A pair's; else 0.
    const void *value;
    uint64_t ticks, id; ///< A timer's: how long it has yet to wait, and what cancels it.
} weft_entry;

typedef void weft_entry_fn(const weft_entry *entry, void *user);

/// Visits, oldest first, a resource's value, a relation's pairs, or the entries of a queue or of a
/// component's removal log that a system has yet to read. A mailbox's waiting letters are in the
/// queue of its name. With an `entity`, only entries that have it are visited: in a world its pairs
/// as a source and then as a target, at no further cost, but in a snapshot by a search of all.
WEFT_API weft_status weft_item_each_entry(weft_contents contents, weft_item item,
                                          weft_entity entity, weft_entry_fn *visit, void *user);

/// Visits a queue's waiting timers, in the order that they will fire. A mailbox's are its queue's.
WEFT_API weft_status weft_item_each_timer(weft_contents contents, weft_item queue,
                                          weft_entry_fn *visit, void *user);

/// The entities that have one set of components. Members may be added at the end.
typedef struct weft_archetype_report {
    weft_entity first; ///< One of them, which gives the components.
    size_t entities, chunks;
    size_t bytes; ///< Of their ids and values.
} weft_archetype_report;

typedef void weft_archetype_fn(const weft_archetype_report *archetype, void *user);

/// Visits the archetypes that have entities.
WEFT_API weft_status weft_contents_each_archetype(weft_contents contents, weft_archetype_fn *visit,
                                                  void *user);

/// What a snapshot keeps of a scheduler or a system. Members may be added at the end.
typedef struct weft_saved_system {
    const char *sched;  ///< The scheduler's name, which may be empty.
    const char *name;   ///< NULL for the scheduler itself.
    uint64_t next_tick; ///< The scheduler's.
    double elapsed;     ///< The steps of the ticks that have skipped the system since it last ran.
    const void *locals;
    size_t locals_size;
    const weft_component_desc *locals_type; ///< NULL unless they declare fields.
} weft_saved_system;

typedef void weft_saved_system_fn(const weft_saved_system *system, void *user);

/// Visits each scheduler and then its systems, in an order that depends only on their names.
WEFT_API weft_status weft_snapshot_each_system(const weft_snapshot *snapshot,
                                               weft_saved_system_fn *visit, void *user);

/// The seed that weft_ctx_random() has there.
WEFT_API uint64_t weft_contents_seed(weft_contents contents);

/// These two return the descriptor with its defaults resolved, or NULL. It lasts as long as the
/// world. Fields and details are as from weft_component_describe().
WEFT_API const weft_relation_desc *weft_relation_describe(const weft_world *world,
                                                          weft_relation relation);
WEFT_API const weft_space_desc *weft_space_describe(const weft_world *world, weft_space space);

/// The most unread events that the queue keeps.
WEFT_API size_t weft_queue_capacity(const weft_world *world, weft_queue queue);

WEFT_END_C

#endif
