// Listing entities, what each has, and their archetypes.
#include "ecs/core/check.h"
#include "ecs/describe/contents.h"
#include "ecs/storage/tags.h"

static struct place place_in(weft_contents contents, weft_entity entity) {
    return contents.snapshot ? locate_in_snapshot(contents.snapshot, entity)
                             : locate(contents.world, entity);
}

weft_entity weft_contents_next_entity(weft_contents contents, weft_entity previous) {
    const weft_world *types;
    if (weft__contents_check(contents, &types, __func__)) return 0;
    const weft_snapshot *const snapshot = contents.snapshot;
    const uint32_t slots = snapshot ? snapshot->slots : types->records.count;
    for (uint64_t slot = previous ? (previous & UINT32_MAX) + 1 : 0; slot < slots; slot++) {
        const weft_entity generation = snapshot ? record_at(snapshot, (uint32_t)slot)->generation
                                                : types->records.at[slot].generation;
        if (generation & 1) return generation << 32 | slot;
    }
    return 0;
}

weft_entity_value weft_entity_value_at(weft_contents contents, weft_entity entity, size_t index) {
    const weft_world *types;
    if (weft__contents_check(contents, &types, __func__)) return (weft_entity_value){0};
    const struct place place = place_in(contents, entity);
    const uint32_t count = place.chunk ? place.chunk->archetype->column_count : 0;
    for (uint32_t i = 0; index < count && i <= index && place.chunk->masked; i++)
        index += is_vacant(place, i);
    if (index >= count) return (weft_entity_value){0};
    const uint32_t column = (uint32_t)index;
    const struct type *const type = column_type(types, place.chunk->archetype, column);
    return (weft_entity_value){weft__item_of(types, KIND_COMPONENT, &type->named),
                               value_at(place.chunk, column, place.row),
                               !is_masked(place.chunk, column, place.row)};
}

weft_item weft_entity_next_tag(weft_contents contents, weft_entity entity, uint64_t previous) {
    const weft_world *types;
    const struct named *after = NULL;
    const weft_item tag = {.kind = WEFT_KIND_TAG, .id = previous};
    if (weft__contents_check(contents, &types, __func__) ||
        (previous && (weft__item_check(contents, tag, &after, __func__) || !after))) {
        return (weft_item){0};
    }
    const struct place place = place_in(contents, entity);
    return weft__item_of(types, KIND_TAG,
                         place.chunk ? weft__tag_after(types, place, after) : NULL);
}

static uint32_t count_archetypes(weft_contents contents) {
    return contents.snapshot ? contents.snapshot->groups.count : contents.world->archetypes.count;
}

/// Returns NULL past the archetype's last chunk that has rows.
static const struct chunk *chunk_in(weft_contents contents, uint32_t archetype, uint32_t nth) {
    if (contents.snapshot) {
        const struct group group = contents.snapshot->groups.at[archetype];
        return nth < group.chunk_count
                   ? &snapshot_chunk_at(contents.snapshot, group.first + nth)->chunk
                   : NULL;
    }
    const struct archetype *const rows = contents.world->archetypes.at[archetype];
    return rows->count && nth < rows->used_chunks ? chunk_at(contents.world, rows, nth) : NULL;
}

weft_status weft_contents_each_archetype(weft_contents contents, weft_archetype_fn *visit,
                                         void *user) {
    const weft_world *types;
    const weft_status status = weft__contents_check(contents, &types, __func__);
    if (status) return status;
    if (!visit) return weft__check_given(types, NULL, "visitor", __func__);
    for (uint32_t i = 0; i < count_archetypes(contents); i++) {
        const struct chunk *const first = chunk_in(contents, i, 0);
        if (!first) continue;
        weft_archetype_report report = {.first = *entities_of(first)};
        for (const struct chunk *chunk; (chunk = chunk_in(contents, i, (uint32_t)report.chunks));) {
            report.entities += chunk->count;
            report.chunks++;
        }
        size_t row_size = sizeof(weft_entity);
        for (uint32_t column = 0; column < first->archetype->column_count; column++)
            row_size += first->archetype->columns[column].size;
        report.bytes = report.entities * row_size;
        visit(&report, user);
    }
    return WEFT_OK;
}

/// `mask` may be NULL.
static size_t count_rows(const struct chunk *chunk, const uint64_t *mask) {
    size_t count = 0;
    for (uint32_t word = 0; mask && word < words_for(chunk->count); word++)
        count += count_bits(mask[word]);
    return count;
}

static size_t count_in_chunk(const struct chunk *chunk, weft_kind kind, uint32_t index) {
    if (kind == WEFT_KIND_TAG) return count_rows(chunk, weft__tag_mask(chunk, index));
    const uint32_t column = column_of(chunk->archetype, index);
    if (column == NO_COLUMN) return 0;
    const bool resident = chunk->archetype->columns[column].resident;
    return chunk->count - (resident ? count_rows(chunk, mask_of(chunk, column)) : 0);
}

static void count_entry(const weft_entry *entry, void *count) {
    (void)entry;
    ++*(size_t *)count;
}

size_t weft_item_count(weft_contents contents, weft_item item) {
    const struct named *named;
    size_t count = 0;
    if (weft__item_check(contents, item, &named, __func__) || !named) return 0;
    if (item.kind != WEFT_KIND_COMPONENT && item.kind != WEFT_KIND_TAG) {
        (void)weft_item_each_entry(contents, item, 0, count_entry, &count);
        return count;
    }
    for (uint32_t i = 0; i < count_archetypes(contents); i++) {
        const struct chunk *chunk;
        for (uint32_t nth = 0; (chunk = chunk_in(contents, i, nth)); nth++)
            count += count_in_chunk(chunk, item.kind, named->index);
    }
    return count;
}
