// Batches: new entities that refer to each other, with their pairs, spawned whole or not at all.
// This is what a loader of scenes or levels stands on.
#ifndef WEFT_BATCH_H
#define WEFT_BATCH_H

#include <weft/describe.h>

WEFT_BEGIN_C

/// Stands for the batch's nth entity, in its parts and in their WEFT_ENTITY fields. Anywhere else
/// it is dead.
#define WEFT_BATCH_ENTITY(nth) ((weft_entity)0xfffffffeu << 32 | (uint32_t)(nth))

typedef enum weft_batch_form {
    /// As for weft_set(). A resource is overwritten as by an edit, with no hooks.
    WEFT_BATCH_VALUE,
    WEFT_BATCH_COPY,     ///< A value for the type's `copy` hook.
    WEFT_BATCH_SAVED,    ///< Bytes for its `load` hook.
    WEFT_BATCH_ELEMENTS, ///< The only form for a buffer: its elements.
} weft_batch_form;

/// A component or a tag of one of the batch's entities, a pair of which one is the source, or the
/// new value of a resource. An entity may be given a component once, and so may a resource a value.
typedef struct weft_batch_part {
    weft_kind kind;
    weft_batch_form form;
    uint64_t id;        ///< That of the handle.
    weft_entity entity; ///< A WEFT_BATCH_ENTITY; 0 for a resource.
    weft_entity target; ///< A pair's: one of those, or a living entity.
    const void *data;   ///< NULL, with size 0, is zeros.
    size_t size;        ///< In bytes.
    bool disabled;
} weft_batch_part;

typedef struct weft_batch_desc {
    size_t count;                 ///< Of entities, which get their ids in order.
    const bool *inactive;         ///< One for each; NULL: none is.
    const weft_batch_part *parts; ///< Pairs are made in this order.
    size_t part_count;
    weft_entity *entities; ///< Gets the ids, unless it is NULL or nothing is spawned.
    /// Translates the WEFT_ENTITY fields of what a `load` hook has made, maybe to the batch's
    /// entities; default: they stay. It must not change the world.
    weft_entity (*resolve)(weft_entity saved, void *user);
    void *user;
} weft_batch_desc;

WEFT_API weft_status weft_spawn_batch_sized(weft_world *world, const weft_batch_desc *desc,
                                            size_t desc_size);

/// Call it between ticks. Entry hooks fire once all is in place; their failure is returned, but
/// undoes nothing. After any other failure nothing has changed.
WEFT_INLINE weft_status weft_spawn_batch(weft_world *world, const weft_batch_desc *desc) {
    return weft_spawn_batch_sized(world, desc, sizeof *desc);
}

WEFT_END_C

#endif
