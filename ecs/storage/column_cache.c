// Filling a column cache. A handle's id and its index agree in their low bits, so each column has
// the position that it has in `lookup`.
#include "ecs/storage/column_cache.h"

void weft__column_cache_fill(struct archetype *archetype) {
    const uint64_t base = archetype->world->registries[KIND_COMPONENT].base;
    for (uint32_t nth = 0; nth <= archetype->lookup_mask; nth++) {
        const uint16_t index = archetype->lookup[nth].column;
        struct cached_column *const cached = &archetype->column_cache[nth];
        *cached = (struct cached_column){.component = nth + 1, .column = index};
        if (index == NO_COLUMN) continue;
        const struct column *const column = &archetype->columns[index];
        cached->component = base + column->component;
        cached->size = column->size;
        cached->offset = column->offset;
        cached->mask = index * archetype->words;
        cached->watched = column->watched;
        cached->owns = column->owns;
    }
}
