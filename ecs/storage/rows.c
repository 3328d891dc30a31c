// What travels with a row besides its values.
#include "ecs/storage/rows.h"

#include "ecs/storage/watch.h"

static void move_masks(struct place to, struct place from) {
    const struct archetype *const source = from.chunk->archetype;
    const uint32_t columns = source->column_count, words = source->words;
    uint64_t *word = &from.chunk->masks[from.row / 64];
    for (uint32_t column = 0; column <= columns; column++, word += words) {
        if (LIKELY(!(*word & row_bit(from.row)))) continue;
        put_bit(word, from.row, false);
        from.chunk->masked--;
        if (!to.chunk) continue;
        const struct archetype *const target = to.chunk->archetype;
        const uint32_t kept = column == source->column_count
                                  ? target->column_count
                                  : column_of(target, source->columns[column].component);
        if (kept == NO_COLUMN) continue;
        put_bit(&mask_of(to.chunk, kept)[to.row / 64], to.row, true);
        to.chunk->masked++;
    }
}

void weft__move_extras(weft_world *world, struct place to, struct place from) {
    if (from.chunk->masked) move_masks(to, from);
    if (has_tags(from.chunk)) weft__tags_move(to, from);
    if (from.chunk->archetype->watches.count) weft__marks_move(world, to, from);
}
