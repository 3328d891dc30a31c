// An entry points at a chunk's own values and mask, so it changes only when the chunk's memory
// does.
#include "ecs/storage/accessor.h"

#include "ecs/storage/place.h"

_Static_assert(ROW_BITS == 12 && sizeof(struct record) == 2 * sizeof(uint32_t) &&
                   offsetof(struct record, place) == sizeof(uint32_t),
               "weft_accessor_get() reads records inline");

struct accessor {
    weft_accessor shown;
    VEC(weft_accessor_chunk) chunks; // By chunk id; `count` is unused.
    uint32_t component;
    struct accessor *next;
};

#define FOUR_TIMES(...) __VA_ARGS__, __VA_ARGS__, __VA_ARGS__, __VA_ARGS__
static const uint64_t every_row[] = {FOUR_TIMES(FOUR_TIMES(FOUR_TIMES(UINT64_MAX)))};
_Static_assert(sizeof every_row == MAX_WORDS * sizeof(uint64_t), "a bit for each row of a chunk");

static void follow_chunk(const weft_world *world, struct accessor *accessor,
                         const struct chunk *chunk) {
    const uint32_t column = column_of(chunk->archetype, accessor->component);
    accessor->chunks.at[chunk - world->chunks.at] =
        column == NO_COLUMN
            ? (weft_accessor_chunk){every_row, NULL}
            : (weft_accessor_chunk){mask_of(chunk, column), value_at(chunk, column, 0)};
}

static bool reserve(weft_world *world, struct accessor *accessor) {
    if (!VEC_RESERVE(&world->memory, accessor->chunks, world->chunks.count + 1)) return false;
    accessor->shown.chunks = accessor->chunks.at;
    return true;
}

static struct accessor *create(weft_world *world, uint32_t component) {
    struct accessor *const accessor = NEW(&world->memory, struct accessor, 1);
    if (!accessor || !reserve(world, accessor)) {
        DELETE(&world->memory, accessor, 1);
        return NULL;
    }
    accessor->component = component;
    accessor->shown.slot_count = &world->records.count;
    accessor->shown.records = (const uint32_t *)world->records.at;
    accessor->shown.size = component_at(world, component)->type.size;
    for (uint32_t id = 0; id < world->chunks.count; id++) {
        if (world->chunks.at[id].archetype) follow_chunk(world, accessor, &world->chunks.at[id]);
    }
    accessor->next = world->accessors;
    world->accessors = accessor;
    return accessor;
}

const weft_accessor *weft__accessor_of(weft_world *world, uint32_t component) {
    struct accessor *_Atomic *const kept = &component_at(world, component)->accessor;
    struct accessor *accessor = atomic_load_explicit(kept, memory_order_acquire);
    if (LIKELY(accessor)) return &accessor->shown;
    spin_acquire(&world->accessors_lock);
    accessor = atomic_load_explicit(kept, memory_order_relaxed);
    if (!accessor) {
        accessor = create(world, component);
        atomic_store_explicit(kept, accessor, memory_order_release);
    }
    spin_release(&world->accessors_lock);
    return accessor ? &accessor->shown : NULL;
}

bool weft__accessors_reserve(weft_world *world) {
    for (struct accessor *accessor = world->accessors; accessor; accessor = accessor->next) {
        if (!reserve(world, accessor)) return false;
    }
    return true;
}

void weft__accessors_follow_chunk(const weft_world *world, const struct chunk *chunk) {
    for (struct accessor *accessor = world->accessors; accessor; accessor = accessor->next)
        follow_chunk(world, accessor, chunk);
}

void weft__accessors_follow_records(const weft_world *world) {
    for (struct accessor *accessor = world->accessors; accessor; accessor = accessor->next)
        accessor->shown.records = (const uint32_t *)world->records.at;
}

void weft__accessors_free(weft_world *world) {
    while (world->accessors) {
        struct accessor *const accessor = world->accessors;
        world->accessors = accessor->next;
        VEC_FREE(&world->memory, accessor->chunks);
        DELETE(&world->memory, accessor, 1);
    }
}
