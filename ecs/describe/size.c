// The memory that a snapshot holds beyond another. Where sharing is unknown, a block is counted.
#include "ecs/core/buffer.h"
#include "ecs/private_api.h"
#include "ecs/snapshot/image.h"
#include "ecs/storage/tags.h"

static size_t spilled_bytes(const struct type *type, const char *values, size_t count) {
    size_t bytes = 0;
    for (size_t i = 0; type->desc.element_size && i < count; i++) {
        const struct buffer_head *const head = (const void *)(values + i * type->size);
        bytes += head->capacity * type->desc.element_size;
    }
    return bytes;
}

/// `old` may be NULL.
static size_t chunk_bytes(const weft_world *types, const struct snapshot_chunk *stored,
                          const struct snapshot_chunk *old) {
    if (!stored || stored == old) return 0;
    const struct archetype *const layout = stored->chunk.archetype;
    size_t bytes = stored->shared.bytes;
    if (stored->chunk.tags)
        bytes += (size_t)stored->chunk.tags->capacity * (tag_words(layout) + 1) * sizeof(uint64_t);
    for (uint32_t i = 0; i < stored->marks.count; i++) {
        const size_t words = stored->marks.at[i].stamped ? stored->chunk.count : 2 * layout->words;
        bytes += words * sizeof(uint64_t);
    }
    for (uint32_t i = 0; stored->held && i < layout->column_count; i++) {
        const struct held_column *const held = stored->held[i];
        const bool shared =
            old && old->held && i < old->chunk.archetype->column_count && old->held[i] == held;
        if (!held || shared) continue;
        bytes += held->shared.bytes +
                 spilled_bytes(column_type(types, layout, i), held->values, held->held);
    }
    return bytes;
}

static size_t array_bytes(const weft_snapshot *snapshot, const struct type *type,
                          const struct snapshot_array *array) {
    const size_t bytes = array->shared.bytes + (array->timers ? array->timers->shared.bytes : 0);
    if (!array->pairs) return bytes + spilled_bytes(type, array->values, array->held);
    return bytes + array->count * (sizeof(struct pair) + type->size) +
           (size_t)snapshot->slots * sizeof(struct pair_heads);
}

size_t weft_snapshot_bytes(const weft_snapshot *snapshot, const weft_snapshot *base) {
    static const weft_snapshot nothing;
    if (!snapshot || snapshot == base) return 0;
    if (!base) base = &nothing;
    const weft_world *const types = snapshot->schema_world;
    size_t bytes = sizeof *snapshot +
                   ((size_t)snapshot->chunks.count * 2 + snapshot->pages.count) * sizeof(void *);
    for (uint32_t id = 0; id < snapshot->chunks.count; id++) {
        bytes += chunk_bytes(types, snapshot->chunks.at[id],
                             id < base->chunks.count ? base->chunks.at[id] : NULL);
    }
    for (uint32_t i = 0; i < snapshot->pages.count; i++) {
        if (i >= base->pages.count || base->pages.at[i] != snapshot->pages.at[i])
            bytes += snapshot->pages.at[i]->shared.bytes;
    }
    for (enum kind kind = 0; kind < KIND_COUNT; kind++) {
        for (uint32_t i = 0; i < snapshot->arrays[kind].count; i++) {
            const struct snapshot_array *const array = array_at(snapshot, kind, i);
            if (array && array != array_at(base, kind, i))
                bytes += array_bytes(snapshot, type_at(types, kind, i), array);
        }
    }
    for (uint32_t i = 0; i < snapshot->states.count; i++) bytes += snapshot->states.at[i]->bytes;
    return bytes;
}
