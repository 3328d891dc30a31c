// Filling a column cache, by linear probing from the low bits of each handle's id.
#include "ecs/storage/column_cache.h"

void weft__column_cache_fill(struct archetype *archetype) {
    const uint32_t size = column_cache_size(archetype->lookup_mask + 1, archetype->column_count);
    for (uint32_t nth = 0; nth < size; nth++) {
        archetype->column_cache[nth] =
            (struct cached_column){.component = nth + 1, .column = NO_COLUMN};
    }
    for (uint32_t i = 0; i < archetype->column_count; i++) {
        const struct column *const column = &archetype->columns[i];
        const uint64_t id = archetype->world->registries[KIND_COMPONENT].base + column->component;
        struct cached_column *cached = &archetype->column_cache[id & archetype->lookup_mask];
        while (cached->column != NO_COLUMN) cached++;
        *cached = (struct cached_column){.component = id,
                                         .size = column->size,
                                         .offset = column->offset,
                                         .mask = i * archetype->words,
                                         .column = (uint16_t)i,
                                         .watched = column->watched,
                                         .owns = column->owns,
                                         .resident = column->resident,
                                         .toggles_quietly =
                                             !column->resident && !archetype->watches.count};
    }
}
