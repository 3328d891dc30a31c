// Room for entity records.
#include "ecs/storage/ids.h"

#include "ecs/storage/accessor.h"

bool weft__records_reserve(weft_world *world, size_t slots) {
    // The pages must cover the records' whole capacity, which is at most twice what is asked for.
    const bool reserved =
        slots < NO_INDEX &&
        VEC_RESERVE(&world->memory, world->dirty_pages, (slots * 2 >> RECORD_PAGE_BITS) + 1) &&
        VEC_RESERVE(&world->memory, world->records, slots);
    weft__accessors_follow_records(world);
    return reserved;
}

bool weft__ids_reserve(weft_world *world, size_t count) {
    if (world->records.count + count <= world->records.capacity) return true;
    if (!world->may_have_retired) return weft__records_reserve(world, world->alive + count);
    struct id_cursor cursor = first_id(world);
    for (; count && (is_reused(cursor)); count--) (void)next_id(world, &cursor);
    return weft__records_reserve(world, world->records.count + count);
}
