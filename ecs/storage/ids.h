// Giving out entity ids, and taking them back. The slot that was freed last is used first.
#ifndef WEFT_ECS_STORAGE_IDS_H
#define WEFT_ECS_STORAGE_IDS_H

#include "ecs/core/state.h"

/// A position in the sequence of ids to come. Moving it changes nothing until take_ids().
struct id_cursor {
    uint32_t recent, older_slot, slots;
};

ALWAYS_INLINE struct id_cursor first_id(const weft_world *world) {
    return (struct id_cursor){world->recent_slots.count, world->older_slot, world->records.count};
}

/// Whether the next id is that of a slot which has been used before.
ALWAYS_INLINE bool is_reused(struct id_cursor cursor) {
    return cursor.recent || cursor.older_slot != NO_INDEX;
}

/// Every id comes from here.
ALWAYS_INLINE weft_entity next_id(const weft_world *world, struct id_cursor *cursor) {
    uint32_t slot;
    if (cursor->recent) {
        slot = world->recent_slots.at[--cursor->recent];
    } else if (cursor->older_slot != NO_INDEX) {
        slot = cursor->older_slot;
        cursor->older_slot = world->records.at[slot].place;
    } else {
        return (weft_entity)world->first_generation << 32 | cursor->slots++;
    }
    return (weft_entity)(world->records.at[slot].generation + 1) << 32 | slot;
}

/// The id that next_id() gives when this entity's slot is the latest to have been freed.
ALWAYS_INLINE weft_entity id_after(weft_entity entity) {
    return entity + ((weft_entity)2 << 32);
}

/// Uses up the `count` ids that the cursor has passed. There must be room for their records, which
/// the caller sets.
ALWAYS_INLINE void take_ids(weft_world *world, struct id_cursor cursor, uint32_t count) {
    WEFT_ASSERT(cursor.slots <= world->records.capacity &&
                count <= world->max_entities - world->alive);
    world->recent_slots.count = cursor.recent;
    world->older_slot = cursor.older_slot;
    world->records.count = cursor.slots;
    world->alive += count;
}

/// The head of the list of free slots, or NO_INDEX.
ALWAYS_INLINE uint32_t first_free_slot(const weft_world *world) {
    const uint32_t recent = world->recent_slots.count;
    return recent ? world->recent_slots.at[recent - 1] : world->older_slot;
}

/// For when the records hold another list, which starts at `first`.
static inline void set_free_slots(weft_world *world, uint32_t first) {
    world->recent_slots.count = 0;
    world->older_slot = first;
}

ALWAYS_INLINE void put_record(weft_world *world, uint32_t slot, struct record record) {
    world->records.at[slot] = record;
    // Workers share these few cache lines, so a flag that is set is only read.
    if (!LOAD(world->dirty_pages.at[slot >> RECORD_PAGE_BITS]))
        STORE(world->dirty_pages.at[slot >> RECORD_PAGE_BITS], true);
}

/// Ends a living entity's id. A slot whose generations have run out is never used again.
ALWAYS_INLINE void free_id(weft_world *world, weft_entity entity) {
    const uint32_t slot = (uint32_t)entity, generation = (uint32_t)(entity >> 32) + 1;
    WEFT_ASSERT(world->alive && world->records.at[slot].generation + 1 == generation);
    put_record(world, slot,
               (struct record){generation, generation ? first_free_slot(world) : NO_INDEX});
    world->alive--;
    if (UNLIKELY(!generation)) {
        world->may_have_retired = true;
    } else if (UNLIKELY(!VEC_PUSH(&world->memory, world->recent_slots, slot))) {
        set_free_slots(world, slot); // The list serves without the array.
    }
}

/// Whether one more id can be given out with no more memory.
ALWAYS_INLINE bool has_id(const weft_world *world) {
    return world->alive < world->max_entities &&
           (is_reused(first_id(world)) || world->records.count < world->records.capacity);
}

enum { RECORDS_AHEAD = 32 };

/// Asks for the record of the entity well ahead of the nth, and at the start for all up to it.
ALWAYS_INLINE void fetch_records(const weft_world *world, const weft_entity *entities, size_t count,
                                 size_t nth) {
    for (size_t i = nth ? nth + RECORDS_AHEAD : 0; i < count && i <= nth + RECORDS_AHEAD; i++) {
        const uint32_t slot = (uint32_t)entities[i];
        if (slot < world->records.count) __builtin_prefetch(&world->records.at[slot]);
    }
}

/// Makes room for `slots` entity records in all.
bool weft__records_reserve(weft_world *world, size_t slots);

/// Makes room for the records of the next `count` ids.
bool weft__ids_reserve(weft_world *world, size_t count);

#endif
